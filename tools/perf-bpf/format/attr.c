// SPDX-License-Identifier: GPL-2.0-only
#include "format/attr.h"

/* The one-bit flags have no address of their own. */
#define FLAGS_OFFSET (offsetof(struct perf_event_attr, read_format) + sizeof(u64))
#define FLAG_DEFER_CALLCHAIN 38

static u8 reverse_bits(u8 byte)
{
	u8 reversed = 0;

	for (int bit = 0; bit < 8; bit++)
		reversed |= (byte >> bit & 1) << (7 - bit);
	return reversed;
}

static void swap_attr(union full_attr *full)
{
	struct perf_event_attr *attr = &full->attr;
	u8 *flags = (u8 *)attr + FLAGS_OFFSET;

	swap_field(attr->type);
	swap_field(attr->size);
	swap_field(attr->config);
	swap_field(attr->sample_period);
	swap_field(attr->sample_type);
	swap_field(attr->read_format);
	swap_field(attr->wakeup_events);
	swap_field(attr->bp_type);
	swap_field(attr->config1);
	swap_field(attr->config2);
	swap_field(attr->branch_sample_type);
	swap_field(attr->sample_regs_user);
	swap_field(attr->sample_stack_user);
	swap_field(attr->clockid);
	swap_field(attr->sample_regs_intr);
	swap_field(attr->aux_watermark);
	swap_field(attr->sample_max_stack);
	swap_field(attr->aux_sample_size);
	swap_field(attr->sig_data);
	swap_field(full->config3);
	swap_field(full->config4);

	/* Bit-fields fill each byte from the other end, which also turns the two-bit one round. */
	for (size_t i = 0; i < sizeof(u64); i++)
		flags[i] = reverse_bits(flags[i]);
	attr->precise_ip = reverse_bits(attr->precise_ip) >> 6;
}

bool attr__read(union full_attr *full, struct cursor *in, u64 size)
{
	const void *bytes;

	if (size < PERF_ATTR_SIZE_VER0 || !cursor__bytes(in, size, &bytes))
		return false;

	memset(full, 0, sizeof(*full));
	memcpy(full, bytes, min(size, sizeof(*full)));
	if (in->swap)
		swap_attr(full);
	return true;
}

u32 attr__smallest_size(const union full_attr *full)
{
	u32 size = sizeof(*full);

	/* Never go below this size. Every perf that knows BPF programs accepts it. */
	while (size > PERF_ATTR_SIZE_VER5 && !load_u64((const u8 *)full + size - 8, false))
		size -= 8;
	return size;
}

void attr__write(const union full_attr *full, u32 size, struct buf *out)
{
	union full_attr sized = *full;

	sized.attr.size = size;
	buf__add(out, &sized, min(size, sizeof(sized)));
	buf__fill(out, 0, (s64)size - (s64)sizeof(sized));
}

/* Older headers have no name for this flag. */
bool attr__defers_callchain(const struct perf_event_attr *attr)
{
	u8 byte = ((const u8 *)attr)[FLAGS_OFFSET + FLAG_DEFER_CALLCHAIN / 8];

	return (HOST_IS_BIG_ENDIAN ? reverse_bits(byte) : byte) & BIT(FLAG_DEFER_CALLCHAIN % 8);
}

const char *attr__generic_name(u32 type, u64 config)
{
	static const char *const hardware[] = {
		"cycles",
		"instructions",
		"cache-references",
		"cache-misses",
		"branches",
		"branch-misses",
		"bus-cycles",
		"stalled-cycles-frontend",
		"stalled-cycles-backend",
		"ref-cycles",
	};
	static const char *const software[] = {
		"cpu-clock",	    "task-clock",   "page-faults",  "context-switches",
		"cpu-migrations",   "minor-faults", "major-faults", "alignment-faults",
		"emulation-faults", "dummy",	    "bpf-output",   "cgroup-switches",
	};

	if (type == PERF_TYPE_HARDWARE && config < ARRAY_SIZE(hardware))
		return hardware[config];
	if (type == PERF_TYPE_SOFTWARE && config < ARRAY_SIZE(software))
		return software[config];
	return NULL;
}

static void name_cache_event(u64 config, struct buf *out)
{
	static const char *const caches[] = { "L1-dcache", "L1-icache", "LLC", "dTLB",
					      "iTLB",	   "branch",	"node" };
	static const char *const accesses[] = { "loads", "stores", "prefetches" };
	static const char *const misses[] = { "load-misses", "store-misses", "prefetch-misses" };
	u8 cache = config, op = config >> 8, result = config >> 16;

	if (cache >= ARRAY_SIZE(caches) || op >= ARRAY_SIZE(accesses))
		buf__puts(out, "unknown-ext-hardware-cache-type");
	else
		buf__printf(out, "%s-%s", caches[cache], result ? misses[op] : accesses[op]);
}

static void name_modifiers(const struct perf_event_attr *attr, struct buf *out)
{
	bool has_level = attr->exclude_kernel || attr->exclude_user || attr->exclude_hv;
	bool guest_is_excluded_by_default = has_level || attr->precise_ip;
	bool has_side = attr->exclude_host || attr->exclude_guest == guest_is_excluded_by_default;

	if (!has_level && !attr->precise_ip && !has_side)
		return;

	buf__putc(out, ':');
	if (has_level)
		buf__printf(out, "%s%s%s", attr->exclude_kernel ? "" : "k",
			    attr->exclude_user ? "" : "u", attr->exclude_hv ? "" : "h");
	buf__fill(out, 'p', attr->precise_ip);
	if (has_side)
		buf__printf(out, "%s%s", attr->exclude_host ? "" : "H",
			    attr->exclude_guest ? "" : "G");
}

void attr__name(const struct perf_event_attr *attr, struct buf *out)
{
	/* On hybrid machines, the upper half picks the PMU. */
	const char *generic = attr__generic_name(attr->type, (u32)attr->config);

	if (generic) {
		buf__puts(out, generic);
	} else if (attr->type == PERF_TYPE_HW_CACHE) {
		name_cache_event(attr->config, out);
	} else if (attr->type == PERF_TYPE_RAW) {
		buf__printf(out, "raw %#llx", (u64)attr->config);
	} else if (attr->type == PERF_TYPE_BREAKPOINT) {
		buf__printf(out, "mem:%#llx", (u64)attr->bp_addr);
	} else {
		if (attr->type == PERF_TYPE_TRACEPOINT)
			buf__puts(out, "unknown tracepoint");
		else
			buf__printf(out, "unknown attr type: %u", attr->type);
		return;
	}
	name_modifiers(attr, out);
}

/* @names has a word for each bit, from the lowest. Bits beyond those are printed as a number. */
static void print_bits(struct buf *out, const char *field, u64 bits, const char *names)
{
	const char *separator = " = ";
	int nr_named = 0;

	if (bits)
		buf__printf(out, ", %s", field);
	for (; bits && *names; bits >>= 1, nr_named++) {
		int len = strcspn(names, " ");

		if (bits & 1) {
			buf__printf(out, "%s%.*s", separator, len, names);
			separator = "|";
		}
		names += len + !!names[len];
	}
	if (bits)
		buf__printf(out, "%s%#llx", separator, bits << nr_named);
}

static void print_number(struct buf *out, const char *field, u64 value, bool hex)
{
	if (value)
		buf__printf(out, hex ? ", %s = %#llx" : ", %s = %llu", field, value);
}

static void print_flags(const struct perf_event_attr *attr, struct buf *out)
{
#define FLAG(name) print_number(out, #name, attr->name, false)
	FLAG(disabled), FLAG(inherit), FLAG(pinned), FLAG(exclusive), FLAG(exclude_user);
	FLAG(exclude_kernel), FLAG(exclude_hv), FLAG(exclude_idle), FLAG(mmap), FLAG(comm);
	FLAG(freq), FLAG(inherit_stat), FLAG(enable_on_exec), FLAG(task), FLAG(watermark);
	FLAG(precise_ip), FLAG(mmap_data), FLAG(sample_id_all), FLAG(exclude_host);
	FLAG(exclude_guest), FLAG(exclude_callchain_kernel), FLAG(exclude_callchain_user);
	FLAG(mmap2), FLAG(comm_exec), FLAG(use_clockid), FLAG(context_switch);
	FLAG(write_backward), FLAG(namespaces), FLAG(ksymbol), FLAG(bpf_event), FLAG(aux_output);
	FLAG(cgroup), FLAG(text_poke), FLAG(build_id), FLAG(inherit_thread), FLAG(remove_on_exec);
	FLAG(sigtrap);
#undef FLAG
}

void attr__print(const union full_attr *full, struct buf *out)
{
	const struct perf_event_attr *attr = &full->attr;

	print_number(out, "type", attr->type, false);
	print_number(out, "size", attr->size, false);
	print_number(out, "config", attr->config, true);
	print_number(out, "{ sample_period, sample_freq }", attr->sample_period, false);
	print_bits(out, "sample_type", attr->sample_type,
		   "IP TID TIME ADDR READ CALLCHAIN ID CPU PERIOD STREAM_ID RAW BRANCH_STACK "
		   "REGS_USER STACK_USER WEIGHT DATA_SRC IDENTIFIER TRANSACTION REGS_INTR "
		   "PHYS_ADDR AUX CGROUP DATA_PAGE_SIZE CODE_PAGE_SIZE WEIGHT_STRUCT");
	print_bits(out, "read_format", attr->read_format,
		   "TOTAL_TIME_ENABLED TOTAL_TIME_RUNNING ID GROUP LOST");
	print_flags(attr, out);
	print_number(out, "{ wakeup_events, wakeup_watermark }", attr->wakeup_events, false);
	print_number(out, "bp_type", attr->bp_type, false);
	print_number(out, "{ bp_addr, config1 }", attr->config1, true);
	print_number(out, "{ bp_len, config2 }", attr->config2, true);
	print_bits(out, "branch_sample_type", attr->branch_sample_type,
		   "USER KERNEL HV ANY ANY_CALL ANY_RETURN IND_CALL ABORT_TX IN_TX NO_TX COND "
		   "CALL_STACK IND_JUMP CALL NO_FLAGS NO_CYCLES TYPE_SAVE HW_INDEX PRIV_SAVE "
		   "COUNTERS");
	print_number(out, "sample_regs_user", attr->sample_regs_user, true);
	print_number(out, "sample_stack_user", attr->sample_stack_user, false);
	print_number(out, "clockid", (u32)attr->clockid, false);
	print_number(out, "sample_regs_intr", attr->sample_regs_intr, true);
	print_number(out, "aux_watermark", attr->aux_watermark, false);
	print_number(out, "sample_max_stack", attr->sample_max_stack, false);
	print_number(out, "aux_sample_size", attr->aux_sample_size, false);
	print_number(out, "sig_data", attr->sig_data, false);
	print_number(out, "config3", full->config3, true);
	print_number(out, "config4", full->config4, true);
}

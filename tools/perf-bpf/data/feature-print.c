// SPDX-License-Identifier: GPL-2.0-only
/* The features that we keep as bytes, and read only to list them. */
#include <time.h>

#include "data/feature-ops.h"

#define print_line(out, ...)                    \
	do {                                    \
		struct buf *out__ = (out);      \
		buf__textf(out__, __VA_ARGS__); \
		buf__putc(out__, '\n');         \
	} while (0)

static void print_siblings(struct cursor *in, const char *label, struct buf *out)
{
	const char *cpus;
	u32 nr = 0;

	cursor__u32(in, &nr);
	while (nr-- && feature__read_string(in, &cpus))
		print_line(out, "# sibling %-8s: %s", label, cpus);
}

static void skip_siblings(struct cursor *in)
{
	struct buf unused __autobuf = {};

	print_siblings(in, "", &unused);
}

/*
 * perf added fields at the end of this section over the years, so we print in another order than we
 * read.
 */
void print_cpu_topology(const struct perf_env *env, struct cursor *in, struct buf *out)
{
	struct cursor threads, cores;
	u32 core, socket, die;

	print_siblings(in, "sockets", out);
	threads = *in;
	skip_siblings(in);
	cores = *in;
	if (cursor__skip(in, env->nr_cpus_available * 2ULL * sizeof(u32)))
		print_siblings(in, "dies", out);
	print_siblings(&threads, "threads", out);

	for (u32 cpu = 0; cpu < env->nr_cpus_available; cpu++) {
		if (!cursor__u32(&cores, &core) || !cursor__u32(&cores, &socket)) {
			print_line(out, "# Core ID and Socket ID information is not available");
			return;
		}
		buf__printf(out, "# CPU %u: Core ID %d, ", cpu, (int)core);
		if (cursor__u32(in, &die))
			buf__printf(out, "Die ID %d, ", (int)die);
		print_line(out, "Socket ID %d", (int)socket);
	}
}

void print_numa_topology(const struct perf_env *env __unused_arg, struct cursor *in,
			 struct buf *out)
{
	u64 total, unused;
	const char *cpus;
	u32 nr = 0, node;

	cursor__u32(in, &nr);
	while (nr-- && cursor__u32(in, &node) && cursor__u64(in, &total) &&
	       cursor__u64(in, &unused) && feature__read_string(in, &cpus)) {
		print_line(out, "# node%u meminfo  : total = %llu kB, free = %llu kB", node, total,
			   unused);
		print_line(out, "# node%u cpu list : %s", node, cpus);
	}
}

static bool bit_is_set(const u8 *words, u64 bit, bool swap)
{
	return load_u64(words + bit / 64 * sizeof(u64), swap) & BIT(bit % 64);
}

static void print_memory_node(u64 node, u64 block_size, const u8 *words, u64 nr_bits, bool swap,
			      struct buf *out)
{
	struct buf ranges __autobuf = {};
	const char *unit = "BKMG";
	u64 size = 0;

	for (u64 bit = 0, first = 0; bit < nr_bits; bit++) {
		if (!bit_is_set(words, bit, swap)) {
			first = bit + 1;
			continue;
		}
		size += block_size;
		if (bit + 1 < nr_bits && bit_is_set(words, bit + 1, swap))
			continue;
		buf__printf(&ranges, "%s%llu", ranges.len ? "," : "", first);
		if (bit > first)
			buf__printf(&ranges, "-%llu", bit);
	}

	for (; size > KiB && unit[1]; unit++)
		size /= KiB;
	print_line(out, "#  %3llu [%llu%c]: %s", node, size, *unit, buf__string(&ranges));
}

void print_mem_topology(const struct perf_env *env __unused_arg, struct cursor *in, struct buf *out)
{
	u64 version, block_size, nr, node, nr_bits;
	const void *words;

	if (!cursor__u64(in, &version) || !cursor__u64(in, &block_size) || !cursor__u64(in, &nr))
		return;

	print_line(out, "# memory nodes (nr %llu, block size %#llx):", nr, block_size);
	while (nr-- && cursor__u64(in, &node) && cursor__skip(in, sizeof(u64)) &&
	       cursor__u64(in, &nr_bits) &&
	       cursor__array(in, nr_bits / 64 + !!(nr_bits % 64), sizeof(u64), &words))
		print_memory_node(node, block_size, words, nr_bits, in->swap, out);
}

void print_caches(const struct perf_env *env __unused_arg, struct cursor *in, struct buf *out)
{
	const char *type, *size, *cpus;
	u32 version, nr, level;

	if (!cursor__u32(in, &version) || !cursor__u32(in, &nr))
		return;

	print_line(out, "# CPU cache info:");
	while (nr-- && cursor__u32(in, &level) && cursor__skip(in, 3 * sizeof(u32)) &&
	       feature__read_string(in, &type) && feature__read_string(in, &size) &&
	       feature__read_string(in, &cpus))
		print_line(out, "#  L%u %-15s %8s [%s]", level, type, size, cpus);
}

void print_hybrid_topology(const struct perf_env *env __unused_arg, struct cursor *in,
			   struct buf *out)
{
	const char *pmu, *cpus;
	u32 nr = 0;

	cursor__u32(in, &nr);
	print_line(out, "# hybrid cpu system:");
	while (nr-- && feature__read_string(in, &pmu) && feature__read_string(in, &cpus))
		print_line(out, "# %s cpu list : %s", pmu, cpus);
}

void print_pmu_mappings(const struct perf_env *env __unused_arg, struct cursor *in, struct buf *out)
{
	const char *name;
	u32 nr = 0, type;

	cursor__u32(in, &nr);
	buf__puts(out, nr ? "# pmu mappings:" : "# pmu mappings: not available");
	for (u32 i = 0; i < nr && cursor__u32(in, &type) && feature__read_string(in, &name); i++)
		buf__textf(out, "%s %s = %u", i ? "," : "", name, type);
	buf__putc(out, '\n');
}

static const char *read_caps(struct cursor *in, struct buf *caps)
{
	const char *name, *value;
	u32 nr = 0;

	cursor__u32(in, &nr);
	while (nr-- && feature__read_string(in, &name) && feature__read_string(in, &value))
		buf__printf(caps, "%s%s=%s", caps->len ? ", " : "", name, value);
	return caps->len ? buf__string(caps) : "not available";
}

void print_cpu_pmu_caps(const struct perf_env *env __unused_arg, struct cursor *in, struct buf *out)
{
	struct buf caps __autobuf = {};

	print_line(out, "# cpu pmu capabilities: %s", read_caps(in, &caps));
}

void print_pmu_caps(const struct perf_env *env __unused_arg, struct cursor *in, struct buf *out)
{
	u32 nr = 0;

	cursor__u32(in, &nr);
	while (nr--) {
		struct buf caps __autobuf = {};
		const char *pmu, *text = read_caps(in, &caps);

		if (!feature__read_string(in, &pmu))
			return;
		print_line(out, "# %s pmu capabilities: %s", pmu, text);
	}
}

void print_clockid(const struct perf_env *env __unused_arg, struct cursor *in, struct buf *out)
{
	u64 resolution_ns;

	if (cursor__u64(in, &resolution_ns))
		print_line(out, "# clockid frequency: %llu MHz", resolution_ns * 1000);
}

static const char *clock_name(u32 id)
{
	static const char *const names[] = {
		[CLOCK_REALTIME] = "realtime",
		[CLOCK_MONOTONIC] = "monotonic",
		[CLOCK_MONOTONIC_RAW] = "monotonic_raw",
		[CLOCK_BOOTTIME] = "boottime",
		[CLOCK_TAI] = "tai",
	};

	return id < ARRAY_SIZE(names) && names[id] ? names[id] : "(not found)";
}

void print_clock_data(const struct perf_env *env __unused_arg, struct cursor *in, struct buf *out)
{
	u64 wall_ns, clock_ns;
	char date[64] = "";
	u32 version, id;
	time_t seconds;
	struct tm tm;

	if (!cursor__u32(in, &version) || !cursor__u32(in, &id) || !cursor__u64(in, &wall_ns) ||
	    !cursor__u64(in, &clock_ns))
		return;

	seconds = wall_ns / NSEC_PER_SEC;
	if (localtime_r(&seconds, &tm))
		strftime(date, sizeof(date), "%F %T", &tm);
	wall_ns = wall_ns % NSEC_PER_SEC / NSEC_PER_USEC;

	print_line(out, "# clockid: %s (%u)", clock_name(id), id);
	print_line(out, "# reference time: %s.%06llu = %lld.%06llu (TOD) = %llu.%09llu (%s)", date,
		   wall_ns, (s64)seconds, wall_ns, clock_ns / NSEC_PER_SEC, clock_ns % NSEC_PER_SEC,
		   clock_name(id));
}

void print_compressed(const struct perf_env *env __unused_arg, struct cursor *in, struct buf *out)
{
	u32 version, type, level, ratio;

	if (cursor__u32(in, &version) && cursor__u32(in, &type) && cursor__u32(in, &level) &&
	    cursor__u32(in, &ratio))
		print_line(out, "# compressed : %s, level = %u, ratio = %u",
			   type == 1 ? "Zstd" : "Unknown", level, ratio);
}

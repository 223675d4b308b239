// SPDX-License-Identifier: GPL-2.0-only
#include "data/feature-ops.h"

#define STRING_ALIGN 64

bool feature__read_string(struct cursor *in, const char **text)
{
	const void *bytes;
	u32 size;

	if (!cursor__u32(in, &size) || !cursor__bytes(in, size, &bytes))
		return false;
	*text = size ? bytes : "";
	return !size || memchr(bytes, 0, size);
}

void feature__write_string(const char *text, struct buf *out)
{
	size_t len = strlen(text), size = round_up(len + 1, STRING_ALIGN);

	buf__u32(out, size);
	buf__add(out, text, len);
	buf__fill(out, 0, size - len);
}

static int read_nr_cpus(struct cursor *in, struct perf_env *env)
{
	if (!cursor__u32(in, &env->nr_cpus_available) || !cursor__u32(in, &env->nr_cpus_online))
		return cursor__fail(in, "CPU counts run past their section");
	return 0;
}

static bool write_nr_cpus(const struct perf_env *env, struct buf *out)
{
	buf__u32(out, env->nr_cpus_available);
	buf__u32(out, env->nr_cpus_online);
	return env->nr_cpus_available;
}

static void print_nr_cpus(const struct perf_env *env, struct cursor *in __unused_arg,
			  struct buf *out)
{
	buf__printf(out, "# nrcpus online : %u\n", env->nr_cpus_online);
	buf__printf(out, "# nrcpus avail : %u\n", env->nr_cpus_available);
}

static int read_memory(struct cursor *in, struct perf_env *env)
{
	if (!cursor__u64(in, &env->total_memory_kb))
		return cursor__fail(in, "memory size runs past its section");
	return 0;
}

static bool write_memory(const struct perf_env *env, struct buf *out)
{
	buf__u64(out, env->total_memory_kb);
	return env->total_memory_kb;
}

static void print_memory(const struct perf_env *env, struct cursor *in __unused_arg,
			 struct buf *out)
{
	buf__printf(out, "# total memory : %llu kB\n", env->total_memory_kb);
}

static int read_cmdline(struct cursor *in, struct perf_env *env)
{
	const char *word;
	u32 nr;

	word_list__deinit(&env->cmdline);
	if (!cursor__u32(in, &nr))
		return cursor__fail(in, "command line runs past its section");
	while (nr--) {
		if (!feature__read_string(in, &word))
			return cursor__fail(in, "command line runs past its section");
		if (word_list__add(&env->cmdline, word, strlen(word)))
			return -ENOMEM;
	}
	return 0;
}

static bool write_cmdline(const struct perf_env *env, struct buf *out)
{
	buf__u32(out, env->cmdline.words.nr);
	array__for_each(word, &env->cmdline.words)
		feature__write_string(*word, out);
	return env->cmdline.words.nr;
}

static void print_cmdline(const struct perf_env *env, struct cursor *in __unused_arg,
			  struct buf *out)
{
	buf__puts(out, "# cmdline : ");
	array__for_each(word, &env->cmdline.words)
		buf__textf(out, "%s ", *word);
	buf__putc(out, '\n');
}

static int read_sample_time(struct cursor *in, struct perf_env *env)
{
	if (!cursor__u64(in, &env->first_sample_time) || !cursor__u64(in, &env->last_sample_time))
		return cursor__fail(in, "sample times run past their section");
	return 0;
}

static bool write_sample_time(const struct perf_env *env, struct buf *out)
{
	buf__u64(out, env->first_sample_time);
	buf__u64(out, env->last_sample_time);
	return env->last_sample_time;
}

static void print_sample_time(const struct perf_env *env, struct cursor *in __unused_arg,
			      struct buf *out)
{
	u64 first = env->first_sample_time, last = env->last_sample_time;

	buf__printf(out, "# time of first sample : %llu.%06llu\n", first / NSEC_PER_SEC,
		    first % NSEC_PER_SEC / NSEC_PER_USEC);
	buf__printf(out, "# time of last sample : %llu.%06llu\n", last / NSEC_PER_SEC,
		    last % NSEC_PER_SEC / NSEC_PER_USEC);
	buf__printf(out, "# sample duration : %10.3f ms\n", (double)(last - first) / NSEC_PER_MSEC);
}

/* Without @read and @write, the section is one string if it has @string, or else kept as bytes. */
struct feature {
	enum feature_bit bit;
	const char *name;
	feature_read_fn *read;
	feature_write_fn *write;
	feature_print_fn *print;
	const char *label; /* of the string, or all there is to print */
	size_t string; /* its offset in perf_env */
	bool is_long;
};

/* clang-format off */
#define FEATURE(id, ...) \
	[FEATURE_##id] = { FEATURE_##id, #id, __VA_ARGS__ }
/* clang-format on */
#define STRING(field, text) .string = offsetof(struct perf_env, field), .label = (text)

static const struct feature features[FEATURE_BITS] = {
	FEATURE(TRACING_DATA),
	FEATURE(BUILD_ID, read_build_ids, write_build_ids),
	FEATURE(HOSTNAME, STRING(hostname, "hostname")),
	FEATURE(OSRELEASE, STRING(os_release, "os release")),
	FEATURE(VERSION, STRING(version, "perf version")),
	FEATURE(ARCH, STRING(arch, "arch")),
	FEATURE(NRCPUS, read_nr_cpus, write_nr_cpus, print_nr_cpus),
	FEATURE(CPUDESC, STRING(cpu_desc, "cpudesc")),
	FEATURE(CPUID, STRING(cpuid, "cpuid")),
	FEATURE(TOTAL_MEM, read_memory, write_memory, print_memory),
	FEATURE(CMDLINE, read_cmdline, write_cmdline, print_cmdline),
	FEATURE(EVENT_DESC, read_event_desc, write_event_desc, print_event_desc),
	FEATURE(CPU_TOPOLOGY, .print = print_cpu_topology, .is_long = true),
	FEATURE(NUMA_TOPOLOGY, .print = print_numa_topology, .is_long = true),
	FEATURE(BRANCH_STACK, .label = "contains samples with branch stack"),
	FEATURE(PMU_MAPPINGS, .print = print_pmu_mappings),
	FEATURE(GROUP_DESC, read_group_desc, write_group_desc, print_group_desc),
	FEATURE(AUXTRACE, .label = "contains AUX area data (e.g. instruction trace)"),
	FEATURE(STAT, .label = "contains stat data"),
	FEATURE(CACHE, .print = print_caches, .is_long = true),
	FEATURE(SAMPLE_TIME, read_sample_time, write_sample_time, print_sample_time),
	FEATURE(MEM_TOPOLOGY, .print = print_mem_topology, .is_long = true),
	FEATURE(CLOCKID, .print = print_clockid),
	FEATURE(DIR_FORMAT, .label = "directory data"),
	FEATURE(BPF_PROG_INFO, read_progs, write_progs, print_progs),
	FEATURE(BPF_BTF, read_btfs, write_btfs, print_btfs),
	FEATURE(COMPRESSED, .print = print_compressed),
	FEATURE(CPU_PMU_CAPS, .print = print_cpu_pmu_caps),
	FEATURE(CLOCK_DATA, .print = print_clock_data),
	FEATURE(HYBRID_TOPOLOGY, .print = print_hybrid_topology, .is_long = true),
	FEATURE(PMU_CAPS, .print = print_pmu_caps),
	FEATURE(JIT_FILES, read_jit_files, write_jit_files),
	FEATURE(BPF_INLINES, read_inlines, write_inlines),
};

const char *feature__name(u64 bit)
{
	return bit < FEATURE_BITS ? features[bit].name : NULL;
}

static const char *string_of(const struct feature *feature, const struct perf_env *env)
{
	return *(const char *const *)((const u8 *)env + feature->string);
}

static int read_string(const struct feature *feature, struct cursor *in, struct perf_env *env)
{
	const char **field = (const char **)((u8 *)env + feature->string);
	const char *text = "";

	if (cursor__left(in) && !feature__read_string(in, &text))
		return cursor__fail(in, "string runs past its section");
	*field = arena__strdup(&env->arena, text);
	return *field ? 0 : -ENOMEM;
}

static int keep_bytes(struct cursor *in, struct buf *section)
{
	section->len = 0;
	if (cursor__left(in))
		buf__add(section, in->data + in->at, cursor__left(in));
	return section->err;
}

int feature__read(u64 bit, struct cursor *in, struct perf_env *env)
{
	const struct feature *feature;
	int err;

	if (!feature__name(bit))
		return 0;

	feature = &features[bit];
	if (feature->read)
		err = feature->read(in, env);
	else if (feature->string)
		err = read_string(feature, in, env);
	else
		err = keep_bytes(in, &env->sections[bit]);

	if (!err && bit < NR_FEATURES)
		env->features |= BIT(bit);
	return err;
}

bool feature__write(enum feature_bit bit, const struct perf_env *env, struct buf *out)
{
	const struct feature *feature = &features[bit];
	size_t before = out->len;

	if (!feature->name)
		return false;

	/* It has no bytes: its bit says it all. */
	if (bit == FEATURE_BRANCH_STACK)
		return env->features & BIT(bit);

	if (feature->write) {
		if (!feature->write(env, out) && !out->err)
			out->len = before;
	} else if (!feature->string) {
		buf__add(out, env->sections[bit].data, env->sections[bit].len);
	} else if (string_of(feature, env)) {
		feature__write_string(string_of(feature, env), out);
	}
	return out->err || out->len != before;
}

static void print_feature(const struct feature *feature, const struct perf_env *env,
			  struct buf *out)
{
	const struct buf *section = &env->sections[feature->bit];
	struct cursor in = cursor__over(section->data, section->len, env->events.swap);

	if (feature->print) {
		feature->print(env, &in, out);
	} else if (feature->string) {
		buf__textf(out, "# %s : %s", feature->label, string_of(feature, env));
		buf__putc(out, '\n');
	} else if (feature->label) {
		buf__printf(out, "# %s\n", feature->label);
	}
}

void features__print(const struct perf_env *env, bool in_full, struct buf *out)
{
	for (int bit = 1; bit < NR_FEATURES; bit++) {
		if (!(env->features & BIT(bit)))
			continue;
		if (features[bit].is_long && !in_full)
			buf__printf(out, "# %s info available, use -I to display\n",
				    features[bit].name);
		else
			print_feature(&features[bit], env, out);
	}
	print_inlines(env, NULL, out);
	if (env->nr_missed_progs)
		buf__printf(out, "# missed bpf programs : %llu\n", env->nr_missed_progs);
}

// SPDX-License-Identifier: GPL-2.0-only
#include "capture/synth/host.h"

#include <fcntl.h>
#include <stdio.h>
#include <sys/sysinfo.h>
#include <sys/utsname.h>

#include "capture/event/pmu.h"
#include "capture/system/kernfs.h"
#include "capture/system/target.h"
#include "data/feature.h"

#define CPUS "/sys/devices/system/cpu"
#define NODES "/sys/devices/system/node"

/* The value in the first line of /proc/cpuinfo that has @key, or NULL. */
static const char *cpu_field(struct arena *arena, const char *cpuinfo, const char *key)
{
	for (const char *line = cpuinfo; *line; line = strchrnul(line, '\n'), line += !!*line) {
		const char *colon;

		if (!starts_with(line, key))
			continue;
		colon = line + strlen(key) + strspn(line + strlen(key), " \t");
		if (starts_with(colon, ": "))
			return arena__strndup(arena, colon + 2, strcspn(colon + 2, "\n"));
	}
	return NULL;
}

static void describe_cpu(struct perf_env *env)
{
	int fd __autoclose = open("/proc/cpuinfo", O_RDONLY | O_CLOEXEC);
	const char *vendor, *family, *model, *stepping;
	struct arena *arena = &env->arena;
	char text[1024] = {};

	/* The first CPU will do, and the kernel takes a while over each. */
	if (fd < 0 || read(fd, text, sizeof(text) - 1) < 0)
		return;

	env->cpu_desc = cpu_field(arena, text, "model name") ?: cpu_field(arena, text, "cpu");
	vendor = cpu_field(arena, text, "vendor_id");
	family = cpu_field(arena, text, "cpu family");
	model = cpu_field(arena, text, "model");
	stepping = cpu_field(arena, text, "stepping");

	if (vendor && family && model && stepping)
		env->cpuid = arena__printf(arena, "%s,%s,%s,%s", vendor, family, model, stepping);
	else if (!file__read_line(CPUS "/cpu0/regs/identification/midr_el1", text, sizeof(text)))
		env->cpuid = arena__strdup(arena, text);
}

static int count_cpus(struct perf_env *env)
{
	struct id_list online __cleanup(id_list__deinit) = {};
	struct id_list present __cleanup(id_list__deinit) = {};
	int err = cpus__online(&online);
	char line[4096];

	if (err)
		return err;
	env->nr_cpus_online = online.ids.nr;
	env->nr_cpus_available = online.ids.items[online.ids.nr - 1] + 1;
	if (!file__read_line(CPUS "/present", line, sizeof(line)) &&
	    !id_list__parse(&present, line))
		env->nr_cpus_available = present.ids.items[present.ids.nr - 1] + 1;
	return 0;
}

static void add_siblings(const struct perf_env *env, const char *file, struct buf *out)
{
	struct word_list sets __cleanup(word_list__deinit) = {};
	char line[4096];

	for (u32 cpu = 0; cpu < env->nr_cpus_available; cpu++) {
		if (!kernfs__read_line(AT_FDCWD, line, sizeof(line), CPUS "/cpu%u/topology/%s", cpu,
				       file) &&
		    !word_list__has(&sets, line) && word_list__add(&sets, line, strlen(line)))
			buf__fail(out, -ENOMEM);
	}
	buf__u32(out, sets.words.nr);
	array__for_each(set, &sets.words)
		feature__write_string(*set, out);
}

static u32 topology_id(u32 cpu, const char *file)
{
	char line[32];

	if (kernfs__read_line(AT_FDCWD, line, sizeof(line), CPUS "/cpu%u/topology/%s", cpu, file))
		return U32_MAX;
	return strtol(line, NULL, 10);
}

static int describe_topology(const struct perf_env *env, struct buf *out)
{
	add_siblings(env, "core_siblings_list", out);
	add_siblings(env, "thread_siblings_list", out);
	for (u32 cpu = 0; cpu < env->nr_cpus_available; cpu++) {
		buf__u32(out, topology_id(cpu, "core_id"));
		buf__u32(out, topology_id(cpu, "physical_package_id"));
	}
	add_siblings(env, "die_cpus_list", out);
	for (u32 cpu = 0; cpu < env->nr_cpus_available; cpu++)
		buf__u32(out, topology_id(cpu, "die_id"));
	return out->err;
}

static u64 memory_field(const char *meminfo, const char *key)
{
	const char *field = strstr(meminfo, key);

	return field ? strtoull(field + strlen(key), NULL, 10) : 0;
}

static int describe_nodes(struct buf *out)
{
	struct id_list nodes __cleanup(id_list__deinit) = {};
	char line[4096];

	if (file__read_line(NODES "/online", line, sizeof(line)) || id_list__parse(&nodes, line))
		return 0;

	buf__u32(out, nodes.ids.nr);
	array__for_each(node, &nodes.ids) {
		struct buf meminfo __autobuf = {};

		kernfs__read(AT_FDCWD, &meminfo, NODES "/node%u/meminfo", *node);
		if (kernfs__read_line(AT_FDCWD, line, sizeof(line), NODES "/node%u/cpulist", *node))
			line[0] = '\0';
		buf__u32(out, *node);
		buf__u64(out, memory_field(buf__string(&meminfo), "MemTotal:"));
		buf__u64(out, memory_field(buf__string(&meminfo), "MemFree:"));
		feature__write_string(line, out);
	}
	return out->err;
}

static int describe_pmus(struct buf *out)
{
	struct word_list names __cleanup(word_list__deinit) = {};
	int err = pmus__list(NULL, &names);

	if (names.words.nr)
		buf__u32(out, names.words.nr);
	array__for_each(name, &names.words) {
		struct pmu pmu;

		buf__u32(out, pmu__find(&pmu, NULL, *name) ? pmu.type : U32_MAX);
		feature__write_string(*name, out);
	}
	return err ?: out->err;
}

static int describe_command(struct word_list *words)
{
	struct buf text __autobuf = {};
	int err = file__read("/proc/self/cmdline", &text) == -ENOMEM ? -ENOMEM : 0;
	const char *word = buf__string(&text);

	for (size_t at = 0; !err && at < text.len; at += strlen(word + at) + 1)
		err = word_list__add(words, word + at, strlen(word + at));
	return err;
}

int perf_env__describe_host(struct perf_env *env)
{
	struct sysinfo system = {};
	struct utsname names = {};
	int err;

	uname(&names);
	sysinfo(&system);
	env->total_memory_kb = (u64)system.totalram * system.mem_unit / KiB;
	env->version = "perf-bpf " PERF_BPF_VERSION;
	env->hostname = arena__strdup(&env->arena, names.nodename);
	env->os_release = arena__strdup(&env->arena, names.release);
	env->arch = arena__strdup(&env->arena, names.machine);
	if (!env->hostname || !env->os_release || !env->arch)
		return -ENOMEM;

	describe_cpu(env);
	err = count_cpus(env);
	err = err ?: describe_command(&env->cmdline);
	err = err ?: describe_topology(env, &env->sections[FEATURE_CPU_TOPOLOGY]);
	err = err ?: describe_nodes(&env->sections[FEATURE_NUMA_TOPOLOGY]);
	return err ?: describe_pmus(&env->sections[FEATURE_PMU_MAPPINGS]);
}

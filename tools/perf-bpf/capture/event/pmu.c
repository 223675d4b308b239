// SPDX-License-Identifier: GPL-2.0-only
#include "capture/event/pmu.h"

#include <fcntl.h>

#include "capture/system/kernfs.h"

static bool read_file(const struct pmu *pmu, const char *folder, const char *name, char *line,
		      size_t size)
{
	return name[0] != '.' && !kernfs__read_line(AT_FDCWD, line, size, "%s/%s/%s/%s", pmu->root,
						    pmu->name, folder, name);
}

bool pmu__find(struct pmu *pmu, const char *root, const char *name)
{
	char line[32];
	u64 type;

	*pmu = (struct pmu){ .root = root ?: PMU_ROOT, .name = name };
	if (name[0] == '.' || !read_file(pmu, ".", "type", line, sizeof(line)) ||
	    !parse_u64(line, &type))
		return false;
	pmu->type = type;
	return true;
}

int pmus__list(const char *root, struct word_list *names)
{
	int err = kernfs__list(AT_FDCWD, names, "%s", root ?: PMU_ROOT);

	return err == -ENOMEM ? err : 0;
}

bool pmu__of_type(struct pmu *pmu, const char *root, u32 type, struct word_list *names)
{
	pmus__list(root, names);
	array__for_each(name, &names->words) {
		if (pmu__find(pmu, root, *name) && pmu->type == type)
			return true;
	}
	return false;
}

int pmus__list_hybrid(const char *root, struct word_list *names)
{
	struct word_list all __cleanup(word_list__deinit) = {};
	int err = pmus__list(root, &all);
	struct pmu pmu;
	char cpus[8];

	array__for_each(name, &all.words) {
		if (!err && pmu__find(&pmu, root, *name) &&
		    read_file(&pmu, ".", "cpus", cpus, sizeof(cpus)) && *cpus)
			err = word_list__add(names, *name, strlen(*name));
	}
	if (names->words.nr == 1)
		word_list__deinit(names);
	return err;
}

int pmu__cpus(const struct pmu *pmu, struct id_list *cpus)
{
	char line[4096];

	if (!read_file(pmu, ".", "cpus", line, sizeof(line)) &&
	    !read_file(pmu, ".", "cpumask", line, sizeof(line)))
		return 0;
	return id_list__parse(cpus, line) == -ENOMEM ? -ENOMEM : 0;
}

bool pmu__alias(const struct pmu *pmu, const char *name, char *terms, size_t size)
{
	return !ends_with(name, ".scale") && !ends_with(name, ".unit") &&
	       read_file(pmu, "events", name, terms, size);
}

__u64 *attr__config_field(union full_attr *full, const char *name)
{
	if (streq(name, "config"))
		return &full->attr.config;
	if (streq(name, "config1"))
		return &full->attr.config1;
	if (streq(name, "config2"))
		return &full->attr.config2;
	if (streq(name, "config3"))
		return &full->config3;
	return streq(name, "config4") ? &full->config4 : NULL;
}

/* A format is such as "config:0-7,32-35". The value's low bits go into the lowest. */
int pmu__set_term(const struct pmu *pmu, const char *term, u64 value, union full_attr *attr)
{
	struct id_list bits __cleanup(id_list__deinit) = {};
	char format[256], *ranges = format;
	__u64 *field;
	int err;

	if (!read_file(pmu, "format", term, format, sizeof(format)))
		return -ENOENT;

	field = attr__config_field(attr, strsep(&ranges, ":"));
	err = field && ranges ? id_list__parse(&bits, ranges) : -EINVAL;
	if (err)
		return err == -EINVAL ? -EOPNOTSUPP : err;

	array__for_each(bit, &bits.ids) {
		if (*bit >= 64)
			return -EOPNOTSUPP;
		*field = (*field & ~BIT(*bit)) | (value & 1) << *bit;
		value >>= 1;
	}
	return value ? -ERANGE : 0;
}

#define CACHE_READ(cache, result)                                         \
	(PERF_COUNT_HW_CACHE_##cache | PERF_COUNT_HW_CACHE_OP_READ << 8 | \
	 PERF_COUNT_HW_CACHE_RESULT_##result << 16)

/* What sysfs calls the architectural events that Arm's driver counts for the generic ones. */
static const struct {
	u32 type, config;
	const char *alias;
} arm_events[] = {
	{ PERF_TYPE_HARDWARE, PERF_COUNT_HW_CPU_CYCLES, "cpu_cycles" },
	{ PERF_TYPE_HARDWARE, PERF_COUNT_HW_INSTRUCTIONS, "inst_retired" },
	{ PERF_TYPE_HARDWARE, PERF_COUNT_HW_CACHE_REFERENCES, "l1d_cache" },
	{ PERF_TYPE_HARDWARE, PERF_COUNT_HW_CACHE_MISSES, "l1d_cache_refill" },
	{ PERF_TYPE_HARDWARE, PERF_COUNT_HW_BRANCH_INSTRUCTIONS, "br_retired" },
	{ PERF_TYPE_HARDWARE, PERF_COUNT_HW_BRANCH_INSTRUCTIONS, "pc_write_retired" },
	{ PERF_TYPE_HARDWARE, PERF_COUNT_HW_BRANCH_MISSES, "br_mis_pred" },
	{ PERF_TYPE_HARDWARE, PERF_COUNT_HW_BUS_CYCLES, "bus_cycles" },
	{ PERF_TYPE_HARDWARE, PERF_COUNT_HW_STALLED_CYCLES_FRONTEND, "stall_frontend" },
	{ PERF_TYPE_HARDWARE, PERF_COUNT_HW_STALLED_CYCLES_BACKEND, "stall_backend" },
	{ PERF_TYPE_HW_CACHE, CACHE_READ(L1D, ACCESS), "l1d_cache" },
	{ PERF_TYPE_HW_CACHE, CACHE_READ(L1D, MISS), "l1d_cache_refill" },
	{ PERF_TYPE_HW_CACHE, CACHE_READ(L1I, ACCESS), "l1i_cache" },
	{ PERF_TYPE_HW_CACHE, CACHE_READ(L1I, MISS), "l1i_cache_refill" },
	{ PERF_TYPE_HW_CACHE, CACHE_READ(LL, ACCESS), "ll_cache_rd" },
	{ PERF_TYPE_HW_CACHE, CACHE_READ(LL, MISS), "ll_cache_miss_rd" },
	{ PERF_TYPE_HW_CACHE, CACHE_READ(DTLB, ACCESS), "l1d_tlb" },
	{ PERF_TYPE_HW_CACHE, CACHE_READ(DTLB, MISS), "l1d_tlb_refill" },
	{ PERF_TYPE_HW_CACHE, CACHE_READ(ITLB, ACCESS), "l1i_tlb" },
	{ PERF_TYPE_HW_CACHE, CACHE_READ(ITLB, MISS), "l1i_tlb_refill" },
	{ PERF_TYPE_HW_CACHE, CACHE_READ(BPU, ACCESS), "br_pred" },
	{ PERF_TYPE_HW_CACHE, CACHE_READ(BPU, MISS), "br_mis_pred" },
};

bool attr__use_arm_event(struct perf_event_attr *attr, const char *root)
{
	struct word_list names __cleanup(word_list__deinit) = {};
	struct pmu pmu;
	char terms[64];
	u64 number;

	if (!pmu__of_type(&pmu, root, attr->config >> PERF_PMU_TYPE_SHIFT, &names))
		return false;

	for (size_t i = 0; i < ARRAY_SIZE(arm_events); i++) {
		if (arm_events[i].type == attr->type && arm_events[i].config == (u32)attr->config &&
		    pmu__alias(&pmu, arm_events[i].alias, terms, sizeof(terms)) &&
		    starts_with(terms, "event=") && parse_u64(terms + strlen("event="), &number)) {
			attr->type = pmu.type;
			attr->config = number;
			return true;
		}
	}
	return false;
}

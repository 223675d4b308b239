// SPDX-License-Identifier: GPL-2.0-only
#include <fcntl.h>

#include "base/log.h"
#include "capture/count/event-counter.h"
#include "capture/event/pmu.h"
#include "capture/system/kernfs.h"
#include "format/time-event.h"

/* The folder of the PMU that counts @spec, unless that is one of the kernel's fixed types. */
static int open_pmu(const struct event_spec *spec, const char *root)
{
	struct word_list names __cleanup(word_list__deinit) = {};
	struct buf path __autobuf = {};
	struct pmu pmu;

	if (spec->attr.type < PERF_TYPE_MAX || !pmu__of_type(&pmu, root, spec->attr.type, &names))
		return -1;
	buf__printf(&path, "%s/%s", pmu.root, pmu.name);
	return open(buf__string(&path), O_RDONLY | O_DIRECTORY | O_CLOEXEC);
}

bool event_spec__is_uncore(const struct event_spec *spec, const char *pmu_root)
{
	int pmu __autoclose = spec->cpus.ids.nr ? open_pmu(spec, pmu_root) : -1;

	return pmu >= 0 && !faccessat(pmu, "cpumask", F_OK, 0);
}

struct count_unit event_spec__unit(const struct event_spec *spec, const char *pmu_root)
{
	int pmu __autoclose = open_pmu(spec, pmu_root);
	const char *slash = strchr(spec->name, '/');
	const char *alias = slash ? slash + 1 : spec->name;
	int len = strcspn(alias, ",/:");
	struct count_unit unit = UNIT_NONE;
	char line[64];
	double scale;

	if (attr__time_event(&spec->attr))
		return (struct count_unit){ "ns", 1 };
	if (pmu < 0)
		return attr__is_clock(&spec->attr) ? UNIT_MSEC : unit;

	if (!kernfs__read_line(pmu, line, sizeof(line), "events/%.*s.scale", len, alias) &&
	    parse_double(line, &scale))
		unit.scale = scale;
	kernfs__read_line(pmu, unit.name, sizeof(unit.name), "events/%.*s.unit", len, alias);
	return unit;
}

static u32 pmu_type_of(const struct perf_event_attr *attr)
{
	if (attr->type == PERF_TYPE_HARDWARE || attr->type == PERF_TYPE_HW_CACHE)
		return attr->config >> PERF_PMU_TYPE_SHIFT;
	return attr->type;
}

static bool group_uses(const struct event_spec *leader, u32 type)
{
	for (u32 i = 0; i < max(leader->nr_members, 1U); i++) {
		if (pmu_type_of(&leader[i].attr) == type)
			return true;
	}
	return false;
}

static void drop_events_of(struct event_specs *specs, u32 type)
{
	bool is_dropped = false;
	size_t nr_kept = 0;

	array__for_each(spec, &specs->all) {
		if (!spec->is_member)
			is_dropped = group_uses(spec, type);
		if (is_dropped)
			continue;
		swap(specs->all.items[nr_kept], *spec);
		nr_kept++;
	}
	event_specs__truncate(specs, nr_kept);
}

int event_specs__keep_core_kind(struct event_specs *specs, const char *kind)
{
	struct word_list names __cleanup(word_list__deinit) = {};
	struct buf long_name __autobuf = {};
	int err = pmus__list_hybrid(specs->pmu_root, &names);
	struct pmu wanted, other;

	buf__printf(&long_name, "cpu_%s", kind);
	if (err || long_name.err)
		return err ?: long_name.err;
	if (!pmu__find(&wanted, specs->pmu_root, kind) &&
	    !pmu__find(&wanted, specs->pmu_root, buf__string(&long_name)))
		return pr_fail(-EINVAL,
			       "this machine has no core of the kind '%s'; " PMU_ROOT
			       " lists its PMUs",
			       kind);
	if (names.words.nr && !word_list__has(&names, wanted.name))
		return pr_fail(-EINVAL, "'%s' is no kind of core; try %s", kind,
			       names.words.items[0]);

	array__for_each(name, &names.words) {
		if (!streq(*name, wanted.name) && pmu__find(&other, specs->pmu_root, *name))
			drop_events_of(specs, other.type);
	}
	return 0;
}

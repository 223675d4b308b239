// SPDX-License-Identifier: GPL-2.0-only
#include <fcntl.h>

#include "capture/count/event-counter.h"
#include "capture/event/pmu.h"
#include "capture/system/kernfs.h"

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

	if (pmu < 0)
		return attr__is_clock(&spec->attr) ? UNIT_MSEC : unit;

	if (!kernfs__read_line(pmu, line, sizeof(line), "events/%.*s.scale", len, alias) &&
	    parse_double(line, &scale))
		unit.scale = scale;
	kernfs__read_line(pmu, unit.name, sizeof(unit.name), "events/%.*s.unit", len, alias);
	return unit;
}

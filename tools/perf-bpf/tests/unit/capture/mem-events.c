// SPDX-License-Identifier: GPL-2.0-only
/* The choice of memory events, on copies of what each kind of CPU has in sysfs. */
#include "capture/event/mem-events.h"

#include <stdio.h>
#include <sys/stat.h>

#include "base/buf.h"
#include "tests/support/unit.h"

#define LOAD PERF_MEM_OP_LOAD
#define STORE PERF_MEM_OP_STORE

static void put(const char *machine, const char *pmu, const char *file, const char *text)
{
	char path[256];
	FILE *out;

	snprintf(path, sizeof(path), "%s/%s/%s", machine, pmu, file);
	for (char *slash = path; (slash = strchr(slash, '/')); *slash++ = '/') {
		*slash = '\0';
		assert_true(!mkdir(path, 0700) || errno == EEXIST);
	}
	out = fopen(path, "w");
	assert_true(out && fprintf(out, "%s\n", text) > 0 && !fclose(out));
}

static void put_core(const char *machine, const char *pmu, const char *type)
{
	put(machine, "software", "type", "1");
	put(machine, pmu, "type", type);
	put(machine, pmu, "format/event", "config:0-7");
	put(machine, pmu, "format/umask", "config:8-15");
	put(machine, pmu, "events/cpu-cycles", "event=0x3c");
}

static void put_intel(const char *machine, const char *pmu, const char *type, const char *loads,
		      const char *stores)
{
	put_core(machine, pmu, type);
	put(machine, pmu, "format/ldlat", "config1:0-15");
	put(machine, pmu, "events/mem-loads", loads);
	if (stores)
		put(machine, pmu, "events/mem-stores", stores);
}

static int make_machines(void **state __unused_arg)
{
	const char *loads = "event=0xcd,umask=0x1,ldlat=3";

	put_core("guest", "cpu", "4");
	put_intel("nehalem", "cpu", "4", "event=0x0b,umask=0x10,ldlat=3", NULL);
	put_intel("skylake", "cpu", "4", loads, "event=0xd0,umask=0x82");

	put_intel("alderlake", "cpu_core", "4", loads, "event=0xcd,umask=0x2");
	put("alderlake", "cpu_core", "events/mem-loads-aux", "event=0x03,umask=0x82");
	put("alderlake", "cpu_core", "cpus", "0-1");
	put_intel("alderlake", "cpu_atom", "10", "event=0xd0,umask=0x5,ldlat=3",
		  "event=0xd0,umask=0x6");
	put("alderlake", "cpu_atom", "cpus", "2-5");

	for (const char *const *zen = (const char *const[]){ "zen3", "zen5", NULL }; *zen; zen++) {
		put_core(*zen, "cpu", "4");
		put(*zen, "ibs_fetch", "type", "10");
		put(*zen, "ibs_op", "type", "11");
		put(*zen, "ibs_op", "format/cnt_ctl", "config:19");
	}
	put("zen5", "ibs_op", "format/ldlat", "config1:0-11");

	put_core("power", "cpu", "4");
	put("power", "cpu", "events/mem-loads", "event=0xe0");
	put("power", "cpu", "events/mem-stores", "event=0xe1");
	return 0;
}

/* "TYPE:CONFIG:CONFIG1" for each, then P if precise, + in a group, and @ its number of CPUs. */
static void expect(const char *machine, struct mem_event_opts opts, int err, const char *wanted)
{
	struct event_specs specs __cleanup(event_specs__deinit) = { .pmu_root = machine };
	struct buf got __autobuf = {};

	assert_int_equal(mem_events__add(&specs, &opts), err);
	array__for_each(spec, &specs.all) {
		buf__printf(&got, "%s%u:%llx:%llu%s%s", got.len ? " " : "", spec->attr.type,
			    (u64)spec->attr.config, (u64)spec->attr.config1,
			    spec->wants_max_precision ? "P" : "", spec->is_member ? "+" : "");
		if (spec->cpus.ids.nr)
			buf__printf(&got, "@%zu", spec->cpus.ids.nr);
	}
	assert_string_equal(buf__string(&got), wanted);
}

#define OPTS(...) ((struct mem_event_opts){ __VA_ARGS__ })

TEST(none_without_a_pmu_that_has_them)
{
	expect("guest", OPTS(), 0, "");
	expect("guest", OPTS(LOAD, 50), 0, "");
	expect("no-sysfs", OPTS(), 0, "");
}

TEST(intel_loads_and_stores)
{
	expect("skylake", OPTS(), 0, "4:1cd:30P 4:82d0:0P");
	expect("skylake", OPTS(LOAD, 200), 0, "4:1cd:200P");
	expect("skylake", OPTS(STORE), 0, "4:82d0:0P");
	expect("skylake", OPTS(STORE, 200), -EOPNOTSUPP, "");
	expect("skylake", OPTS(LOAD, 65536), -EINVAL, "");
}

TEST(intel_without_stores)
{
	expect("nehalem", OPTS(), 0, "4:100b:30P");
	expect("nehalem", OPTS(STORE), -EOPNOTSUPP, "");
	expect("nehalem", OPTS(LOAD | STORE), -EOPNOTSUPP, "");
}

TEST(intel_hybrid_with_a_leader_on_the_big_cores)
{
	expect("alderlake", OPTS(), 0,
	       "10:5d0:30P@4 10:6d0:0P@4 4:8203:0P@2 4:1cd:30P+@2 4:2cd:0P@2");
	expect("alderlake", OPTS(STORE), 0, "10:6d0:0P@4 4:2cd:0P@2");
}

TEST(amd_ibs)
{
	expect("zen3", OPTS(), 0, "11:0:0");
	expect("zen3", OPTS(LOAD), 0, "11:0:0");
	expect("zen3", OPTS(0, 256), -EOPNOTSUPP, "");
	expect("zen5", OPTS(), 0, "11:0:0");
	expect("zen5", OPTS(0, 256), 0, "11:0:256");
}

TEST(power_has_no_threshold)
{
	expect("power", OPTS(), 0, "4:e0:0P 4:e1:0P");
	expect("power", OPTS(0, 50), -EOPNOTSUPP, "");
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(none_without_a_pmu_that_has_them),
		cmocka_unit_test(intel_loads_and_stores),
		cmocka_unit_test(intel_without_stores),
		cmocka_unit_test(intel_hybrid_with_a_leader_on_the_big_cores),
		cmocka_unit_test(amd_ibs),
		cmocka_unit_test(power_has_no_threshold),
	};

	return cmocka_run_group_tests(tests, make_machines, NULL);
}

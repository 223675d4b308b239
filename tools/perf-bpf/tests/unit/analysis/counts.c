// SPDX-License-Identifier: GPL-2.0-only
/* What only a machine with a PMU would show: multiplexing, hardware ratios, uncore events. */
#include <bpf_perf.h>
#include <stdio.h>
#include <sys/stat.h>

#include "capture/count/counters.h"
#include "output/stat/stat.h"
#include "tests/support/event-sources.h"
#include "tests/support/unit.h"

struct trial {
	struct counters_opts opts;
	struct counts counts;
};

static void trial__deinit(struct trial *trial)
{
	counters_opts__deinit(&trial->opts);
	array__deinit(&trial->counts.all);
}

#define __autotrial __cleanup(trial__deinit)

static void parse(struct trial *trial, const char *events)
{
	trial->opts.events.pmu_root = "pmus";
	assert_int_equal(event_specs__parse(&trial->opts.events, events), 0);

	array__for_each(spec, &trial->opts.events.all) {
		struct count count = { COUNT_EVENT,
				       SOURCE_OWN,
				       spec->name,
				       &spec->attr,
				       event_spec__unit(spec, "pmus"),
				       ANY_CPU };

		assert_int_equal(array__push(&trial->counts.all, count), 0);
	}
}

/* One more CPU's part of a count. */
static void add(struct trial *trial, size_t index, u64 value, u64 enabled, u64 running)
{
	count__advance(&trial->counts.all.items[index], &(struct counter_reading){},
		       (struct counter_reading){ value, enabled, running });
}

static void assert_prints(const struct trial *trial, enum stat_style style, bool scales,
			  const char *wanted)
{
	struct count_stats stats __cleanup(count_stats__deinit) = {};
	struct stat_view view = { style, ",", "'it'" };
	struct buf out __autobuf = {};

	assert_int_equal(count_stats__add_run(&stats, &trial->counts,
					      &(struct run_times){ 2 * NSEC_PER_SEC }, scales),
			 0);
	count_stats__derive_metrics(&stats);
	stat_view__print(&view, &stats, &out);
	assert_contains(buf__string(&out), wanted);
}

TEST(each_cpu_is_scaled_by_its_own_times)
{
	struct trial trial __autotrial = {};

	parse(&trial, "cycles,instructions,branches");
	add(&trial, 0, 1000, 100, 25);
	add(&trial, 0, 10, 100, 100);
	add(&trial, 1, 0, 100, 0);

	assert_prints(&trial, STAT_SEPARATED, true,
		      "4010,,cycles,125,62.50,,\n"
		      "<not counted>,,instructions,0,0.00,,\n"
		      "0,,branches,0,100.00,,\n");
	assert_prints(&trial, STAT_SEPARATED, false, "1010,,cycles,125,62.50,,\n");
	assert_prints(&trial, STAT_TEXT, true, "  (62.50%)\n");
}

TEST(ratios_are_between_events_of_one_scope)
{
	static const u64 values[] = { 1000000000, 3000000000, 500000000, 4500000000, 250000000,
				      2000000,	  50000,      800,	 100 };
	struct trial trial __autotrial = {};

	parse(&trial, "task-clock,cycles,cycles:k,instructions,instructions:k,branches,"
		      "branch-misses,L1-dcache-loads,L1-dcache-load-misses");
	for (size_t i = 0; i < ARRAY_SIZE(values); i++)
		add(&trial, i, values[i], 1, 1);

	assert_prints(&trial, STAT_TEXT, true,
		      "           1000.00 msec task-clock                       #    0.500 CPUs utilized\n"
		      "        3000000000      cycles                           #    3.000 GHz\n"
		      "         500000000      cycles:k                         #    0.500 GHz\n"
		      "        4500000000      instructions                     #    1.50  insn per cycle\n"
		      "         250000000      instructions:k                   #    0.50  insn per cycle\n"
		      "           2000000      branches                         #    2.000 M/sec\n"
		      "             50000      branch-misses                    #    2.50% of all branches\n"
		      "               800      L1-dcache-loads                  #  800.000 /sec\n"
		      "               100      L1-dcache-load-misses            #   12.50% of all L1-dcache");
}

static void write_file(const char *path, const char *text)
{
	FILE *file = fopen(path, "w");

	assert_non_null(file);
	assert_true(fputs(text, file) >= 0 && !fclose(file));
}

TEST(an_uncore_event_has_its_unit)
{
	struct trial trial __autotrial = {};

	assert_false(mkdir("pmus", 0777) || mkdir("pmus/power", 0777) ||
		     mkdir("pmus/power/events", 0777));
	write_file("pmus/power/type", "23\n");
	write_file("pmus/power/cpumask", "0\n");
	write_file("pmus/power/events/energy-pkg", "config=2\n");
	write_file("pmus/power/events/energy-pkg.scale", "2.3283064365386962890625e-10\n");
	write_file("pmus/power/events/energy-pkg.unit", "Joules\n");

	parse(&trial, "power/energy-pkg/,energy-pkg,cycles");
	assert_true(event_spec__is_uncore(&trial.opts.events.all.items[0], "pmus"));
	assert_false(event_spec__is_uncore(&trial.opts.events.all.items[2], "pmus"));

	add(&trial, 0, 3ULL << 31, 1, 1);
	add(&trial, 1, 1ULL << 32, 1, 1);
	assert_prints(&trial, STAT_SEPARATED, true,
		      "1.50,Joules,power/energy-pkg/,1,100.00,,\n1.00,Joules,energy-pkg,");
}

/* The answers are from "perf stat -vv" of perf 6.12. */
TEST(hardware_events_exclude_guests_when_perfs_do)
{
	static const bool excludes[] = { true, false, false, true, true, false, true, false };
	struct trial trial __autotrial = {};

	parse(&trial, "cycles,cycles:b,cycles:k,cycles:ub,cycles:Hb,cycles:G,cycles:pb,r1a8:b");
	trial.opts.shares_all = true;
	counters_opts__prepare(&trial.opts);
	for (size_t i = 0; i < ARRAY_SIZE(excludes); i++)
		assert_int_equal(trial.opts.events.all.items[i].attr.exclude_guest, excludes[i]);
}

TEST(cputype_drops_the_other_kinds_of_core)
{
	static const char *const kept[] = { "cpu_core/instructions/", "cs", "cpu_core/cycles/",
					    "cpu_core/r1a8/" };
	struct trial trial __autotrial = { .opts = { event_specs__on("hybrid"),
						     .cpu_type = "core" } };

	event_sources__make();
	assert_int_equal(event_specs__parse(&trial.opts.events, "instructions,cs,{cycles,r1a8}"),
			 0);
	assert_int_equal(counters_opts__prepare(&trial.opts), 0);

	assert_int_equal(trial.opts.events.all.nr, ARRAY_SIZE(kept));
	for (size_t i = 0; i < ARRAY_SIZE(kept); i++)
		assert_string_equal(trial.opts.events.all.items[i].name, kept[i]);
	assert_int_equal(trial.opts.events.all.items[2].nr_members, 2);
}

static void assert_refused(struct perf_event_attr attr, const void *opts, const char *why)
{
	struct bperf_error error;
	struct bperf *counter;

	assert_true(bperf__open(&counter, &attr, opts, &error) < 0);
	assert_null(counter);
	assert_int_equal(error.step, BPERF_STEP_ARGUMENTS);
	assert_contains(error.text, why);
	assert_true(bperf__open(&counter, &attr, opts, NULL) < 0);
}

TEST(libbperf_checks_its_arguments)
{
	const struct perf_event_attr good = { PERF_TYPE_SOFTWARE, sizeof(good) };
	const size_t sz = sizeof(struct bperf_opts);
	struct {
		struct bperf_opts opts;
		u64 later;
	} newer = { { sizeof(newer) }, 1 };
	const u32 huge = 1 << 20;

	assert_refused((struct perf_event_attr){ .size = 8 }, NULL, "attr.size");
	assert_refused((struct perf_event_attr){ .sample_period = 1 }, NULL, "cannot sample");
	assert_refused(good, &(struct bperf_opts){}, "opts.sz");
	assert_refused(good, &newer, "unknown members");
	assert_refused(good, &(struct bperf_opts){ sz, .flags = 1U << 31 }, "unknown bits");
	assert_refused(good, &(struct bperf_opts){ sz, .flags = BPERF_F_START_ON_EXEC }, "tasks");
	assert_refused(good, &(struct bperf_opts){ sz, .key_size = 4096 }, "key_size");
	assert_refused(good, &(struct bperf_opts){ sz, &huge, 1 }, "no CPU 1048576");
	assert_refused(good, &(struct bperf_opts){ sz, .pids = &huge, 1, .cgroup_fd = 3 }, "both");
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(each_cpu_is_scaled_by_its_own_times),
		cmocka_unit_test(ratios_are_between_events_of_one_scope),
		cmocka_unit_test(an_uncore_event_has_its_unit),
		cmocka_unit_test(hardware_events_exclude_guests_when_perfs_do),
		cmocka_unit_test(cputype_drops_the_other_kinds_of_core),
		cmocka_unit_test(libbperf_checks_its_arguments),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}

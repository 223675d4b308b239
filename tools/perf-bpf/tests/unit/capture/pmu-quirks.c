// SPDX-License-Identifier: GPL-2.0-only
/*
 * Opening events on hardware that refuses part of an attr. This program replaces syscall() and
 * ioctl(), so that a model of each machine's driver answers perf_event_open.
 */
#include <fcntl.h>
#include <sys/ioctl.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "base/buf.h"
#include "capture/event/fds.h"
#include "capture/event/mem-events.h"
#include "capture/event/sampling.h"
#include "format/count.h"
#include "tests/support/event-sources.h"
#include "tests/support/unit.h"

#define IBS_OP 11

/* Returns 0 or an errno. */
static int (*driver)(const struct perf_event_attr *attr, int cpu);

/* "TYPE:CONFIG@CPU" for each event that was opened, then its precision and H for host only. */
static struct buf opened;

long syscall(long number, ...)
{
	const struct perf_event_attr *attr;
	va_list args;
	int cpu;

	errno = ENOSYS;
	if (number != SYS_perf_event_open)
		return -1;
	va_start(args, number);
	attr = va_arg(args, const struct perf_event_attr *);
	va_arg(args, int);
	cpu = va_arg(args, int);
	va_end(args);

	errno = driver(attr, cpu);
	if (errno)
		return -1;
	buf__printf(&opened, "%s%u:%llx@%d%.*s%s", opened.len ? " " : "", attr->type,
		    (u64)attr->config, cpu, (int)attr->precise_ip, "ppp",
		    attr->exclude_guest ? "H" : "");
	return open(".", O_PATH | O_CLOEXEC);
}

int ioctl(int fd __unused_arg, unsigned long request __unused_arg, ...)
{
	return 0;
}

/* Precise cycles go to IBS, which has two levels of precision and can exclude nothing. */
static int amd(const struct perf_event_attr *attr, int cpu __unused_arg)
{
	if (attr->precise_ip > 2)
		return EOPNOTSUPP;
	return (attr->precise_ip || attr->type == IBS_OP) && attr->exclude_guest ? EINVAL : 0;
}

static int intel_on_linux_5_15(const struct perf_event_attr *attr, int cpu __unused_arg)
{
	if (attr->read_format & PERF_FORMAT_LOST)
		return EINVAL;
	return attr->precise_ip > 2 ? EOPNOTSUPP : 0;
}

static int arm_on_linux_6_6(const struct perf_event_attr *attr, int cpu __unused_arg)
{
	return attr->type == PERF_TYPE_SOFTWARE || !attr->precise_ip ? 0 : EOPNOTSUPP;
}

static int arm_on_linux_6_1(const struct perf_event_attr *attr, int cpu)
{
	return attr->config >> PERF_PMU_TYPE_SHIFT ? ENOENT : arm_on_linux_6_6(attr, cpu);
}

static struct event_specs on(const char *machine, typeof(driver) its_driver, const char *events)
{
	struct event_specs specs = event_specs__on(machine);

	driver = its_driver;
	buf__deinit(&opened);
	if (events)
		assert_int_equal(event_specs__parse(&specs, events), 0);
	return specs;
}

static struct target make_target(u32 tid, const char *cpus)
{
	struct target_thread thread = { tid, tid };
	struct target target = {};

	assert_int_equal(array__push(&target.threads, thread), 0);
	if (cpus)
		assert_int_equal(id_list__parse(&target.cpus, cpus), 0);
	else
		assert_int_equal(array__push(&target.cpus.ids, ANY_CPU), 0);
	return target;
}

static void expect_opened(struct event_specs *specs, struct target *target, int err,
			  const char *wanted)
{
	struct event_fds fds __cleanup(event_fds__close) = {};

	assert_int_equal(event_fds__try_open(&fds, specs, target), err);
	assert_string_equal(buf__string(&opened), wanted);
	event_specs__deinit(specs);
	target__deinit(target);
}

static void expect_sampled(struct event_specs specs, const char *cpus, const char *wanted)
{
	struct target target = make_target(ALL_THREADS, cpus);

	assert_int_equal(sampling__configure(&specs, &(struct sampling_opts){}, &target), 0);
	expect_opened(&specs, &target, 0, wanted);
}

/* As stat does for a command: on whichever CPU it runs. */
static void expect_counted(struct event_specs specs, int err, const char *wanted)
{
	struct target target = make_target(1, NULL);

	expect_opened(&specs, &target, err, wanted);
}

TEST(amd_keeps_its_precision_by_including_guests)
{
	expect_sampled(on("amd", amd, NULL), "0-1", "0:0@0pp 0:0@1pp");
	expect_sampled(on("amd", amd, "cycles:p"), "0", "0:0@0p");
	expect_counted(on("amd", amd, "cycles:P"), 0, "0:0@-1pp");
	expect_counted(on("amd", amd, "cycles"), 0, "0:0@-1H");
}

TEST(amd_samples_memory_by_ibs)
{
	struct event_specs specs = on("amd", amd, NULL);

	assert_int_equal(mem_events__add(&specs, &(struct mem_event_opts){}), 0);
	expect_sampled(specs, "0", "11:0@0");
}

TEST(guests_stay_excluded_when_something_else_was_refused)
{
	expect_sampled(on("plain", intel_on_linux_5_15, NULL), "0", "0:0@0ppH");
}

TEST(big_little_names_the_pmu_where_the_kernel_lets_it)
{
	expect_sampled(on("big-little", arm_on_linux_6_6, NULL), "1-2",
		       "0:800000000@1H 0:900000000@2H");
}

TEST(big_little_before_6_6_lets_the_cpu_choose_the_pmu)
{
	expect_sampled(on("big-little", arm_on_linux_6_1, NULL), "0-3",
		       "0:0@0H 0:0@1H 0:0@2H 0:0@3H");
	expect_sampled(on("big-little", arm_on_linux_6_1, "L1-icache-loads"), "1-2",
		       "3:1@1H 3:1@2H");
}

/* With neither a CPU nor a PMU, both events would count the same kind of core. */
TEST(big_little_before_6_6_counts_a_thread_by_each_pmus_own_events)
{
	expect_counted(on("big-little", arm_on_linux_6_1, "{cycles,instructions}"), 0,
		       "8:11@-1H 8:8@-1H 9:11@-1H 9:8@-1H");
	expect_counted(on("big-little", arm_on_linux_6_1, "bus-cycles"), -ENOENT, "");
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(amd_keeps_its_precision_by_including_guests),
		cmocka_unit_test(amd_samples_memory_by_ibs),
		cmocka_unit_test(guests_stay_excluded_when_something_else_was_refused),
		cmocka_unit_test(big_little_names_the_pmu_where_the_kernel_lets_it),
		cmocka_unit_test(big_little_before_6_6_lets_the_cpu_choose_the_pmu),
		cmocka_unit_test(big_little_before_6_6_counts_a_thread_by_each_pmus_own_events),
	};

	event_sources__make();
	return cmocka_run_group_tests(tests, NULL, NULL);
}

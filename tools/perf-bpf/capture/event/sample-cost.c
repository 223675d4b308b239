// SPDX-License-Identifier: GPL-2.0-only
/*
 * We sample our own thread with a copy of the event, and read the clock in a loop. Each sample
 * shows as a gap. The loop is in the kernel for half of its time, so that there are chains to unwind.
 */
#include "capture/event/sample-cost.h"

#include <sched.h>
#include <sys/syscall.h>

#include "base/file.h"
#include "capture/system/clock.h"
#include "format/count.h"

#define SPIN_NSEC (2 * NSEC_PER_MSEC)
#define CLOCK_PERIOD 100000
#define CYCLES_PERIOD 300000
#define MIN_GAPS 8
#define MAX_GAPS 64

/* A turn of the loop that takes so many times as long as the quickest was interrupted. */
#define GAP_FACTOR 4

static int compare_gaps(const void *a, const void *b)
{
	return compare(*(const u64 *)a, *(const u64 *)b);
}

static u64 typical_gap(void)
{
	u64 gaps[MAX_GAPS], least = U64_MAX / GAP_FACTOR, now = now_nsec(), end = now + SPIN_NSEC;
	size_t nr = 0;

	while (now < end && nr < MAX_GAPS) {
		u64 before = now;

		syscall(SYS_getppid);
		now = now_nsec();
		if (now - before > GAP_FACTOR * least)
			gaps[nr++] = now - before - least;
		least = min(least, now - before);
	}
	qsort(gaps, nr, sizeof(*gaps), compare_gaps);

	/* Other interrupts, and the hypervisor, only ever make a gap longer. */
	return nr < MIN_GAPS ? 0 : gaps[nr / 4];
}

static u64 gap_under(const struct perf_event_attr *attr, pid_t pid, int cpu)
{
	int fd __autoclose = syscall(SYS_perf_event_open, attr, pid, cpu, -1, PERF_FLAG_FD_CLOEXEC);

	return fd < 0 ? 0 : typical_gap();
}

u64 event_spec__sample_cost(const struct event_spec *spec)
{
	union full_attr copy = spec->full_attr;
	struct perf_event_attr *attr = &copy.attr;
	bool is_cycles = attr->type == PERF_TYPE_HARDWARE &&
			 (u32)attr->config == PERF_COUNT_HW_CPU_CYCLES;

	if (!is_cycles && !attr__is_clock(attr))
		return 0;
	attr->freq = attr->disabled = attr->enable_on_exec = attr->inherit = attr->cgroup = false;
	attr->sample_type &= ~PERF_SAMPLE_PERIOD;
	attr->sample_period = is_cycles ? CYCLES_PERIOD : CLOCK_PERIOD;

	/*
	 * The machine's first event on a task makes the kernel wait for an RCU grace period, some 20 ms.
	 * So we sample our CPU instead, unless we may not, or have moved to another one meanwhile.
	 */
	return gap_under(attr, -1, sched_getcpu()) ?: gap_under(attr, 0, -1);
}

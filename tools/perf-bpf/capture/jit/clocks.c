// SPDX-License-Identifier: GPL-2.0-only
#include "capture/jit/clocks.h"

#include <sys/mman.h>
#include <sys/syscall.h>

#include "base/file.h"
#include "capture/system/clock.h"

/* We may be preempted in any one try, so the quickest counts. */
#define NR_TRIES 4

/* The counter's rate is measured from the first reading, which must be this long ago. */
#define MIN_BASELINE_NSEC (2 * NSEC_PER_MSEC)

struct fault_sample {
	struct perf_event_header header;
	u64 time;
};

/* What a jitdump with JITDUMP_FLAGS_ARCH_TIMESTAMP goes by. */
static u64 read_counter(void)
{
	u64 value = 0;

#if defined(__x86_64__) || defined(__i386__)
	value = __builtin_ia32_rdtsc();
#elif defined(__aarch64__)
	__asm__ volatile("mrs %0, cntvct_el0" : "=r"(value));
#endif
	return value;
}

void clock_probe__deinit(struct clock_probe *probe)
{
	if (probe->ring)
		munmap(probe->ring, 2 * (size_t)getpagesize());
	if (probe->page)
		munmap(probe->page, getpagesize());
	*probe = (struct clock_probe){};
}

static void *map_or_null(size_t size, int flags, int fd)
{
	void *memory = mmap(NULL, size, PROT_READ | PROT_WRITE, flags, fd, 0);

	return memory == MAP_FAILED ? NULL : memory;
}

/* The mapping keeps the event open. */
static bool open_event(struct clock_probe *probe)
{
	struct perf_event_attr attr = {
		.type = PERF_TYPE_SOFTWARE,
		.size = PERF_ATTR_SIZE_VER3,
		.config = PERF_COUNT_SW_PAGE_FAULTS,
		.sample_period = 1,
		.sample_type = PERF_SAMPLE_TIME,
		.exclude_kernel = true,
		.exclude_hv = true,
		.use_clockid = probe->clock.is_set,
		.clockid = probe->clock.id,
	};
	int fd __autoclose = (int)syscall(SYS_perf_event_open, &attr, 0, -1, -1,
					  PERF_FLAG_FD_CLOEXEC);

	probe->page = map_or_null(getpagesize(), MAP_PRIVATE | MAP_ANONYMOUS, -1);
	if (probe->page && fd >= 0)
		probe->ring = map_or_null(2 * (size_t)getpagesize(), MAP_SHARED, fd);
	return probe->ring;
}

/* Returns how long it took, or U64_MAX if there was no sample. */
static u64 try_once(struct clock_probe *probe, struct jit_clocks *clocks)
{
	const u8 *data = (const u8 *)probe->ring + getpagesize();
	u64 head, before, after, counter;
	struct fault_sample sample;

	madvise(probe->page, getpagesize(), MADV_DONTNEED);
	head = __atomic_load_n(&probe->ring->data_head, __ATOMIC_ACQUIRE);
	__atomic_store_n(&probe->ring->data_tail, head, __ATOMIC_RELEASE);

	before = now_nsec();
	counter = read_counter();
	*(volatile char *)probe->page = 1;
	after = now_nsec();

	/* Another record, such as that of a loss, may have come as well. */
	if (__atomic_load_n(&probe->ring->data_head, __ATOMIC_ACQUIRE) != head + sizeof(sample))
		return U64_MAX;
	for (size_t i = 0; i < sizeof(sample); i++)
		((u8 *)&sample)[i] = data[(head + i) % getpagesize()];

	/* The kernel takes the sample as soon as the fault begins. */
	*clocks = (struct jit_clocks){ sample.time, before, counter };
	return after - before;
}

static struct jit_clocks best_reading(struct clock_probe *probe)
{
	struct jit_clocks best = probe->last, clocks;
	u64 quickest = U64_MAX;

	for (int i = 0; i < NR_TRIES; i++) {
		u64 took = try_once(probe, &clocks);

		if (took < quickest) {
			quickest = took;
			best = clocks;
		}
	}
	return best;
}

struct jit_clocks clock_probe__read(struct clock_probe *probe)
{
	const struct jit_clocks *first = &probe->first;
	struct jit_clocks *last = &probe->last;

	if (!probe->has_tried && open_event(probe)) {
		probe->first = best_reading(probe);
		nanosleep(&(struct timespec){ .tv_nsec = MIN_BASELINE_NSEC }, NULL);
	}
	probe->has_tried = true;
	if (!first->time)
		return *first;

	*last = best_reading(probe);
	if (last->time > first->time && last->counter > first->counter)
		last->counter_hz = (u64)((double)(last->counter - first->counter) * NSEC_PER_SEC /
					 (double)(last->time - first->time));
	return *last;
}

// SPDX-License-Identifier: GPL-2.0-only
/*
 * crowd IN OUT MIB CPUS THREADS MAPPINGS CGROUPS: makes up the recording of a larger machine. IN is
 * from 'record -a -g'. OUT has its programs, maps and kernel, but new samples, in rounds of 8 MiB for
 * each CPU. Half of them are in the programs, all equally. Each thread has a few dozen stacks.
 */
#include "base/parse.h"
#include "bench/tools/mapped-file.h"
#include "machine/session.h"

#define RING_SIZE (8 * MiB)
#define PERIOD 50000
#define FIRST_PID 5000000
#define FIRST_CGROUP 1000000000
#define THREADS_PER_PROCESS 10
#define STACKS_PER_THREAD 32
#define USER_BASE 0x7f0000000000
#define MAPPING_SIZE (64 * KiB)
#define KERNEL_DEPTH 6
#define USER_DEPTH 4

struct crowd {
	u64 mib, cpus, threads, mappings, cgroups;
	struct session session;
	const struct event *event;
	ARRAY(struct span) functions; /* of programs */
	u64 kernel_start, start_time;

	struct buf out, record;
	u64 data_size;
};

static void emit(struct crowd *crowd, const void *data, size_t size)
{
	buf__add(&crowd->out, data, size);
	crowd->data_size += size;
}

static int copy_record(void *ctx, const struct raw_record *record, __unused_arg u64 offset)
{
	struct crowd *crowd = ctx;
	struct sideband parsed;

	if (record->header.type == PERF_RECORD_SAMPLE)
		return 0;
	emit(crowd, record->data, record->header.size);
	if (record->header.type >= RECORD_FIRST_USER_TYPE ||
	    !sideband__parse(&parsed, &crowd->session.env.events, record->data,
			     record->header.size))
		return 0;

	crowd->start_time = max(crowd->start_time, parsed.id.time + 1);
	if (parsed.type == PERF_RECORD_MMAP && !crowd->kernel_start)
		crowd->kernel_start = parsed.mmap.start;
	if (parsed.type != PERF_RECORD_KSYMBOL || parsed.id.time)
		return 0;
	return array__push(&crowd->functions,
			   (struct span){ parsed.ksymbol.addr,
					  parsed.ksymbol.addr + parsed.ksymbol.len });
}

static struct buf *begin(struct crowd *crowd, u32 type, u16 misc)
{
	crowd->record.len = 0;
	buf__add(&crowd->record, &(struct perf_event_header){ type, misc }, RECORD_HEADER_SIZE);
	return &crowd->record;
}

static void end(struct crowd *crowd)
{
	if (crowd->record.err)
		errx(EXIT_FAILURE, "out of memory");
	((struct perf_event_header *)crowd->record.data)->size = crowd->record.len;
	emit(crowd, crowd->record.data, crowd->record.len);
}

/* Its sample_id is all zeroes, as for what existed before the recording. */
static void end_with_name(struct crowd *crowd, const char *prefix, u64 number)
{
	struct buf *record = &crowd->record;

	buf__printf(record, "%s%llu", prefix, number);
	buf__fill(record, 0, sizeof(u64) - record->len % sizeof(u64));
	buf__fill(record, 0, crowd->event->layout.trailer_size);
	end(crowd);
}

static u64 ids_of(u64 thread)
{
	return (FIRST_PID + thread) << 32 | (FIRST_PID + thread - thread % THREADS_PER_PROCESS);
}

static u64 nr_processes(const struct crowd *crowd)
{
	return max((crowd->threads + THREADS_PER_PROCESS - 1) / THREADS_PER_PROCESS, 1);
}

static void add_tasks(struct crowd *crowd)
{
	for (u64 i = 0; i < crowd->threads; i++) {
		buf__u64(begin(crowd, PERF_RECORD_COMM, 0), ids_of(i));
		end_with_name(crowd, "worker", i / THREADS_PER_PROCESS);
	}
	for (u64 i = 0; i < crowd->mappings; i++) {
		struct buf *record = begin(crowd, PERF_RECORD_MMAP, PERF_RECORD_MISC_USER);

		buf__u64(record, ids_of(i % nr_processes(crowd) * THREADS_PER_PROCESS));
		buf__u64(record, USER_BASE + i / nr_processes(crowd) * MAPPING_SIZE);
		buf__u64(record, MAPPING_SIZE);
		buf__u64(record, 0);
		end_with_name(crowd, "/made-up/library", i / THREADS_PER_PROCESS);
	}
	for (u64 i = 0; i < crowd->cgroups; i++) {
		buf__u64(begin(crowd, PERF_RECORD_CGROUP, 0), FIRST_CGROUP + i);
		end_with_name(crowd, "/made-up/pod", i);
	}
}

static u64 next_below(u64 *state, u64 limit)
{
	return hash_u64(++*state) % limit;
}

/* Returns the sampled address. */
static u64 add_chain(const struct crowd *crowd, u64 stack, struct buf *record)
{
	const struct span *function = &crowd->functions.items[stack / 2 % crowd->functions.nr];
	u64 state = stack << 8, mappings = max(crowd->mappings / nr_processes(crowd), 1);
	u64 ip = stack % 2 ? function->from + next_below(&state, function->until - function->from) :
			     crowd->kernel_start + next_below(&state, MiB);

	buf__u64(record, 2 + KERNEL_DEPTH + USER_DEPTH);
	buf__u64(record, PERF_CONTEXT_KERNEL);
	buf__u64(record, ip);
	for (int i = 1; i < KERNEL_DEPTH; i++)
		buf__u64(record, crowd->kernel_start + next_below(&state, 4) * 4 * KiB + i * MiB);
	buf__u64(record, PERF_CONTEXT_USER);
	for (int i = 0; i < USER_DEPTH; i++)
		buf__u64(record, USER_BASE + next_below(&state, mappings) * MAPPING_SIZE + i);
	return ip;
}

static void put(struct buf *record, size_t offset, u64 value)
{
	if (offset && !record->err)
		memcpy(record->data + offset, &value, sizeof(value));
}

static void add_sample(struct crowd *crowd, u64 cpu, u64 time, u64 thread)
{
	struct buf *record = begin(crowd, PERF_RECORD_SAMPLE, PERF_RECORD_MISC_KERNEL);
	const struct sample_layout *layout = &crowd->event->layout;
	u64 stack = thread * STACKS_PER_THREAD + hash_u64(time) % STACKS_PER_THREAD;

	buf__fill(record, 0, layout->fixed_size - RECORD_HEADER_SIZE);
	put(record, layout->ip, add_chain(crowd, stack, record));
	put(record, layout->tid, ids_of(thread));
	put(record, layout->time, time);
	put(record, layout->id, crowd->event->ids.items[0]);
	put(record, layout->cpu, cpu);
	put(record, layout->period, PERIOD);
	if (event__has(crowd->event, PERF_SAMPLE_CGROUP))
		buf__u64(record, FIRST_CGROUP + thread / THREADS_PER_PROCESS % crowd->cgroups);
	end(crowd);
}

/* A thread runs for 64 samples at a time. */
static void add_rounds(struct crowd *crowd)
{
	u64 size = crowd->data_size + crowd->mib * MiB, time = crowd->start_time, nr = 0;
	u64 ring_size = min(RING_SIZE, crowd->mib * MiB / crowd->cpus);

	for (; crowd->data_size < size && !crowd->out.err; time += nr * PERIOD) {
		for (u64 cpu = 0; cpu < crowd->cpus; cpu++) {
			u64 full = crowd->data_size + ring_size;

			for (nr = 0; crowd->data_size < full; nr++)
				add_sample(crowd, cpu, time + nr * PERIOD + cpu,
					   hash_u64(time + nr / 64 * PERIOD + cpu) %
						   crowd->threads);
		}
		begin(crowd, RECORD_FINISHED_ROUND, 0);
		end(crowd);
	}
}

int main(int argc, char **argv)
{
	static struct crowd crowd;
	u64 *const counts[] = { &crowd.mib, &crowd.cpus, &crowd.threads, &crowd.mappings,
				&crowd.cgroups };
	const struct visitor copier = { .reading = { .watch = copy_record, .ctx = &crowd } };
	const struct file_header *file;
	size_t size;

	for (size_t i = 0; i < ARRAY_SIZE(counts); i++) {
		if (argc != 3 + ARRAY_SIZE(counts) || !parse_u64(argv[3 + i], counts[i]) ||
		    !*counts[i])
			errx(EXIT_FAILURE, "usage: crowd IN OUT MIB CPUS THREADS MAPPINGS CGROUPS");
	}

	file = map_recording(argv[1], &size);
	crowd.out = begin_copy(argv[2], file);
	if (session__open(&crowd.session, source__of_path(argv[1]), 1) ||
	    session__run(&crowd.session, &copier))
		return EXIT_FAILURE;
	if (!crowd.functions.nr || !crowd.kernel_start)
		errx(EXIT_FAILURE, "%s has no programs, or no kernel", argv[1]);

	crowd.event = crowd.session.env.events.all.items[0];
	add_tasks(&crowd);
	add_rounds(&crowd);
	end_copy(&crowd.out, file, size, crowd.data_size);
	return 0;
}

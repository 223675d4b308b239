// SPDX-License-Identifier: GPL-2.0-only
#include "capture/record/off-cpu.h"

#include <bpf/bpf.h>
#include <sched.h>
#include <sys/mman.h>

#include "base/log.h"
#include "capture/bpf/embed.h"
#include "capture/record/off-cpu-abi.h"
#include "capture/synth/synth.h"
#include "capture/system/clock.h"
#include "format/record.h"

EMBED_BPF(off_cpu_bpf, "capture/record/off-cpu.bpf.o")

#define SAMPLE_FIELDS                                                                   \
	(PERF_SAMPLE_IDENTIFIER | PERF_SAMPLE_IP | PERF_SAMPLE_TID | PERF_SAMPLE_TIME | \
	 PERF_SAMPLE_CPU | PERF_SAMPLE_CGROUP)

#define BATCH_SIZE 256

/*
 * A sleep that goes on is written in parts, so that a killed recording has it. The pause between
 * the parts grows with the sleepers, to keep them below 1000 samples a second.
 */
#define PAUSE_NSEC (100 * NSEC_PER_MSEC)
#define PAUSE_NSEC_PER_SLEEPER NSEC_PER_MSEC

/* A sleep of which a part has been written. */
struct sleeper {
	u32 kernel_tid;
	u64 start, written_nsec;
	u64 scan; /* the time of the one that last saw it */
};

typedef ARRAY(struct sleeper) sleepers;

struct off_cpu {
	struct engine *engine;
	struct engine_sink sink;
	const struct event_spec *spec;
	bool is_on;

	struct bpf_object *object;
	struct bpf_link *link;
	struct off_cpu_state *state;
	struct off_cpu_slot *slots;
	u32 nr_slots;

	sleepers known, seen; /* by the last scan, sorted; by this one */
	u64 last_scan;
	u64 nr_dropped, nr_lost; /* by the program; of those, while it was on */
	s64 clock_offset; /* of the samples' clock from the programs' */

	struct buf record;
	u64 keys[BATCH_SIZE];
	struct off_cpu_sleep values[BATCH_SIZE];
};

/* The kernel writes nothing to it. Opening it only gives it an id. */
int off_cpu__add_event(struct engine_opts *opts)
{
	struct event_spec *spec;
	int err = opts->events.all.nr ? 0 : sampling__add_default_event(&opts->events);

	if (err)
		return err;
	spec = event_specs__add(&opts->events, OFF_CPU_EVENT, PERF_TYPE_SOFTWARE,
				PERF_COUNT_SW_DUMMY);
	if (!spec)
		return -ENOMEM;
	spec->attr.sample_period = 1;
	spec->call_graph.mode = CALL_GRAPH_NONE;

	if (!opts->sampling.clock.is_set)
		opts->sampling.clock.id = CLOCK_MONOTONIC;
	opts->sampling.clock.is_set = true;
	return 0;
}

/* Makes the attr say what perf's says, and what our samples have. */
static const struct event_spec *describe_event(struct event_specs *specs)
{
	struct event_spec *spec = specs->all.items + specs->all.nr;

	while (!streq((--spec)->name, OFF_CPU_EVENT))
		;
	spec->attr.config = PERF_COUNT_SW_BPF_OUTPUT;
	spec->attr.freq = true;
	spec->attr.sample_freq = 1;
	spec->attr.sample_type &= SAMPLE_FIELDS;
	spec->attr.sample_type |= PERF_SAMPLE_PERIOD | PERF_SAMPLE_CALLCHAIN;
	return spec;
}

static int map_fd(const struct off_cpu *off_cpu, const char *name)
{
	return bpf_object__find_map_fd_by_name(off_cpu->object, name);
}

static int load(struct off_cpu *off_cpu, const struct follower *follower)
{
	struct off_cpu_config config = { *follower__state(follower),
					 off_cpu->engine->target.cgroups.nr };
	struct bpf_object *object = off_cpu->object = off_cpu_bpf__open();
	int nr_cpus = libbpf_num_possible_cpus(), err;

	if (!object || nr_cpus < 0)
		return object ? nr_cpus : last_error();
	off_cpu->nr_slots = nr_cpus;

	err = bpf_map__set_initial_value(bpf_object__find_map_by_name(object, ".rodata.config"),
					 &config, sizeof(config));
	err = err   ?:
		      bpf_map__set_max_entries(bpf_object__find_map_by_name(object,
									    "off_cpu_slots"),
					       nr_cpus);
	err = err   ?:
		      bpf_map__reuse_fd(bpf_object__find_map_by_name(object, PERF_BPF_IGNORED),
					follower__map(follower));
	return err ?: bpf_object__load(object);
}

static void *map_memory(const struct off_cpu *off_cpu, const char *name, size_t size)
{
	void *memory = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_SHARED, map_fd(off_cpu, name),
			    0);

	return memory == MAP_FAILED ? NULL : memory;
}

static int choose_cpus(struct off_cpu *off_cpu)
{
	const struct id_list *cpus = &off_cpu->engine->opts->target.cpus;

	off_cpu->state = map_memory(off_cpu, "off_cpu_state", sizeof(*off_cpu->state));
	off_cpu->slots = map_memory(off_cpu, "off_cpu_slots",
				    off_cpu->nr_slots * sizeof(*off_cpu->slots));
	if (!off_cpu->state || !off_cpu->slots)
		return last_error();

	for (u32 cpu = 0; cpu < off_cpu->nr_slots; cpu++)
		off_cpu->slots[cpu].is_watched = !cpus->ids.nr || id_list__has(cpus, cpu);
	return 0;
}

/* Sleep in any of the cgroups counts, as in perf. */
static int choose_cgroups(struct off_cpu *off_cpu)
{
	u32 index = 0;

	array__for_each(fd, &off_cpu->engine->target.cgroups) {
		if (bpf_map_update_elem(map_fd(off_cpu, "off_cpu_cgroups"), &index, fd, BPF_ANY))
			return pr_fail(-EINVAL,
				       "--off-cpu takes up to %d cgroups, each named and of version 2; use -p or -a",
				       OFF_CPU_MAX_CGROUPS);
		index++;
	}
	return 0;
}

static int fail(int err)
{
	if (!err || err == -ENOMEM)
		return err;
	return pr_fail(err, "cannot measure off-CPU time with BPF: %s; -v says more",
		       strerror(-err));
}

int off_cpu__new(struct off_cpu **result, struct engine *engine, const struct follower *follower,
		 struct engine_sink sink)
{
	struct off_cpu *off_cpu = *result = calloc(1, sizeof(*off_cpu));

	if (!off_cpu)
		return -ENOMEM;
	off_cpu->engine = engine;
	off_cpu->sink = sink;
	off_cpu->spec = describe_event(&engine->opts->events);
	off_cpu->is_on = !engine->opts->sampling.is_delayed;
	return fail(load(off_cpu, follower) ?: choose_cpus(off_cpu)) ?: choose_cgroups(off_cpu);
}

void off_cpu__delete(struct off_cpu *off_cpu)
{
	if (!off_cpu)
		return;
	bpf_link__destroy(off_cpu->link);
	if (off_cpu->state)
		munmap(off_cpu->state, sizeof(*off_cpu->state));
	if (off_cpu->slots)
		munmap(off_cpu->slots, off_cpu->nr_slots * sizeof(*off_cpu->slots));
	bpf_object__close(off_cpu->object);
	array__deinit(&off_cpu->known);
	array__deinit(&off_cpu->seen);
	buf__deinit(&off_cpu->record);
	free(off_cpu);
}

int off_cpu__start(struct off_cpu *off_cpu)
{
	if (!off_cpu)
		return 0;
	off_cpu->link = bpf_program__attach(
		bpf_object__find_program_by_name(off_cpu->object, "perf_bpf_offcpu"));
	return off_cpu->link ? 0 : fail(last_error());
}

static const struct event *event_of(const struct off_cpu *off_cpu)
{
	const struct engine *engine = off_cpu->engine;

	return engine->env.events.all.items[off_cpu->spec - engine->opts->events.all.items];
}

static int add_record(struct off_cpu *off_cpu)
{
	struct buf *record = &off_cpu->record;
	int err = record->err ?: off_cpu->sink.add_record(off_cpu->sink.ctx, (void *)record->data);

	record->len = 0;
	return err;
}

/* Its time is the end of the sleep, when the thread still has the mappings that it slept with. */
static int add_sample(struct off_cpu *off_cpu, const struct off_cpu_sleep *sleep, u64 end, u64 nsec)
{
	const struct event *event = event_of(off_cpu);
	u64 depth = min(sleep->depth, (u64)OFF_CPU_MAX_DEPTH);
	struct buf *out = &off_cpu->record;

	if (!off_cpu->is_on || !nsec)
		return 0;

	record__begin(out, PERF_RECORD_SAMPLE, PERF_RECORD_MISC_USER);
	buf__u64(out, event->ids.items[0]);
	buf__u64(out, depth ? sleep->stack[0] : 0);
	buf__u32(out, sleep->pid);
	buf__u32(out, sleep->tid);
	if (event__has(event, PERF_SAMPLE_TIME))
		buf__u64(out, end + off_cpu->clock_offset);
	if (event__has(event, PERF_SAMPLE_CPU)) {
		buf__u32(out, sleep->cpu);
		buf__u32(out, 0);
	}
	buf__u64(out, nsec);
	buf__u64(out, depth + 1);
	buf__u64(out, PERF_CONTEXT_USER);
	buf__add(out, sleep->stack, depth * sizeof(u64));
	if (event__has(event, PERF_SAMPLE_CGROUP))
		buf__u64(out, sleep->cgroup);
	record__end(out, 0);
	return add_record(off_cpu);
}

static int compare_sleepers(const void *a, const void *b)
{
	return compare(((const struct sleeper *)a)->kernel_tid,
		       ((const struct sleeper *)b)->kernel_tid);
}

/* A sleep that spans a drain is its thread's first after it, and so the first in its sum. */
static u64 written_part(const struct off_cpu *off_cpu, const struct off_cpu_sleep *sleep)
{
	const struct sleeper *known = NULL, wanted = { sleep->kernel_tid };

	if (off_cpu->known.nr)
		known = bsearch(&wanted, off_cpu->known.items, off_cpu->known.nr, sizeof(wanted),
				compare_sleepers);
	return known && known->start == sleep->start ? known->written_nsec : 0;
}

static int add_sum(struct off_cpu *off_cpu, const struct off_cpu_sleep *sum)
{
	return add_sample(off_cpu, sum, sum->end,
			  sum->nsec - min(sum->nsec, written_part(off_cpu, sum)));
}

static int run_program(const struct off_cpu *off_cpu, const char *name,
		       struct bpf_test_run_opts *run)
{
	const struct bpf_program *program = bpf_object__find_program_by_name(off_cpu->object, name);

	return fail(bpf_prog_test_run_opts(bpf_program__fd(program), run));
}

/* It may have woken without the program's knowledge, and be running now. */
static int add_sleeper(struct off_cpu *off_cpu, const struct off_cpu_sleep *sleep)
{
	u64 now = off_cpu->state->swap_time, args[] = { sleep->task, sleep->runtime };
	LIBBPF_OPTS(bpf_test_run_opts, run, .ctx_in = args, .ctx_size_in = sizeof(args));
	u64 written = written_part(off_cpu, sleep), nsec = now - sleep->start;
	int err;

	if (sleep->start >= now)
		return 0;
	err = run_program(off_cpu, "perf_bpf_ran", &run);
	nsec = max(written, nsec - min(nsec, run.retval * NSEC_PER_USEC));

	err = err   ?:
		      array__push(&off_cpu->seen,
				  (struct sleeper){ sleep->kernel_tid, sleep->start, nsec, now });
	return err ?: add_sample(off_cpu, sleep, now, nsec - written);
}

static int read_map(struct off_cpu *off_cpu, const char *name, bool deletes,
		    int (*add)(struct off_cpu *, const struct off_cpu_sleep *))
{
	typeof(&bpf_map_lookup_batch) lookup = deletes ? bpf_map_lookup_and_delete_batch :
							 bpf_map_lookup_batch;
	int fd = map_fd(off_cpu, name), result = 0, err = 0;
	u64 position = 0;

	for (u64 *from = NULL; !err && !result; from = &position) {
		u32 nr = BATCH_SIZE;

		result = lookup(fd, from, &position, off_cpu->keys, off_cpu->values, &nr, NULL);
		if (result && result != -ENOENT)
			return fail(result);
		for (u32 i = 0; !err && i < nr; i++)
			err = add(off_cpu, &off_cpu->values[i]);
	}
	return err;
}

/* Turns the program to the other map of sums, and waits until no CPU is still in the first. */
static int swap_sums(struct off_cpu *off_cpu)
{
	LIBBPF_OPTS(bpf_test_run_opts, run);
	int err = run_program(off_cpu, "perf_bpf_swap", &run);

	for (u32 cpu = 0; cpu < off_cpu->nr_slots; cpu++) {
		__u64 *sequence = &off_cpu->slots[cpu].sequence;

		/* Unlike a load, this is ordered after the swap. ThreadSanitizer takes no fence. */
		u64 first = __atomic_fetch_add(sequence, 0, __ATOMIC_SEQ_CST);

		while (first % 2 && __atomic_load_n(sequence, __ATOMIC_ACQUIRE) == first)
			sched_yield();
	}

	if (off_cpu->spec->attr.clockid != CLOCK_MONOTONIC)
		off_cpu->clock_offset = clock_nsec(off_cpu->spec->attr.clockid) - now_nsec();
	return err;
}

/*
 * A sleeper may wake between the swap and the scan, and so be missed. Its sum comes with the next
 * drain, and must then still find what was written of it.
 */
static int keep_missed(struct off_cpu *off_cpu)
{
	size_t nr_seen = off_cpu->seen.nr;

	array__sort(&off_cpu->seen, compare_sleepers);
	array__for_each(old, &off_cpu->known) {
		if (old->scan != off_cpu->last_scan ||
		    (nr_seen &&
		     bsearch(old, off_cpu->seen.items, nr_seen, sizeof(*old), compare_sleepers)))
			continue;
		if (array__push(&off_cpu->seen, *old))
			return -ENOMEM;
	}
	array__sort(&off_cpu->seen, compare_sleepers);
	return 0;
}

static int scan_sleepers(struct off_cpu *off_cpu)
{
	int err;

	off_cpu->seen.nr = 0;
	err = read_map(off_cpu, "off_cpu_asleep", false, add_sleeper) ?: keep_missed(off_cpu);
	swap(off_cpu->known, off_cpu->seen);
	off_cpu->last_scan = off_cpu->state->swap_time;
	return err;
}

static int add_losses(struct off_cpu *off_cpu)
{
	struct sideband loss = { PERF_RECORD_LOST_SAMPLES };
	u64 nr = 0;

	for (u32 cpu = 0; cpu < off_cpu->nr_slots; cpu++)
		nr += __atomic_load_n(&off_cpu->slots[cpu].nr_dropped, __ATOMIC_RELAXED);
	loss.lost.count = nr - off_cpu->nr_dropped;
	loss.id.time = off_cpu->state->swap_time + off_cpu->clock_offset;
	off_cpu->nr_dropped = nr;
	if (!loss.lost.count || !off_cpu->is_on)
		return 0;

	off_cpu->nr_lost += loss.lost.count;
	synthesize(&loss, event_of(off_cpu), &off_cpu->record);
	return add_record(off_cpu);
}

static int take_sums(struct off_cpu *off_cpu)
{
	const char *name = off_cpu->state->active ? "off_cpu_sums1" : "off_cpu_sums0";

	return swap_sums(off_cpu) ?: read_map(off_cpu, name, true, add_sum) ?: add_losses(off_cpu);
}

int off_cpu__drain(struct off_cpu *off_cpu)
{
	int err = off_cpu ? take_sums(off_cpu) : 0;

	if (!off_cpu || err ||
	    off_cpu->state->swap_time - off_cpu->last_scan <
		    PAUSE_NSEC + off_cpu->known.nr * PAUSE_NSEC_PER_SLEEPER)
		return err;
	return scan_sleepers(off_cpu);
}

/* The second look at the sums finds those who woke during the scan. */
int off_cpu__switch(struct off_cpu *off_cpu, const char *name, bool on)
{
	int err;

	if (!off_cpu || off_cpu->is_on == on || (name && !streq(name, OFF_CPU_EVENT)))
		return 0;
	err = take_sums(off_cpu) ?: scan_sleepers(off_cpu) ?: take_sums(off_cpu);
	off_cpu->is_on = on;
	return err;
}

int off_cpu__stop(struct off_cpu *off_cpu)
{
	int err = off_cpu__switch(off_cpu, NULL, false);

	if (!off_cpu)
		return 0;
	bpf_link__destroy(take_pointer(off_cpu->link));
	if (off_cpu->nr_lost)
		pr_warn("%llu sleeps are missing from " OFF_CPU_EVENT
			", which has room for %d sleeping threads and %d stacks at a time; record fewer threads",
			off_cpu->nr_lost, OFF_CPU_MAX_SLEEPERS, OFF_CPU_MAX_SUMS);
	return err;
}

// SPDX-License-Identifier: GPL-2.0-only
#include "capture/count/run-timer.h"

#include <math.h>

#include "base/fd-limit.h"
#include "base/log.h"
#include "capture/bpf/embed.h"
#include "capture/bpf/info.h"
#include "capture/count/prog-choice.h"
#include "capture/count/prog-probes.h"
#include "capture/system/clock.h"

EMBED_BPF(run_timer, "capture/count/run-timer.bpf.o")
EMBED_BPF(stand_in, "capture/count/stand-in.bpf.o")

#define STAND_IN "perf_bpf_trial"

#ifdef __x86_64__
#define IS_X86 true
#else
#define IS_X86 false
#endif

/* An interrupt spoils a batch of test runs, so we take the quickest of several. */
#define NR_BATCHES 10
#define RUNS_PER_BATCH 200

struct timer {
	struct prog_probes probes;
	u64 misses; /* see count_misses() */
};

struct run_timers {
	struct prog_choice choice;
	struct timer *all; /* one for each in the choice */
	bool lets_tail_calls_loop;
	u64 started_at;
	struct latencies result;
};

static int load_timer(struct prog_probes *probes, const struct timer_config *config, int prog,
		      const char *func, struct buf *why)
{
	int err;

	probes->object = run_timer__open();
	if (!probes->object)
		return -ENOMEM;
	err = bpf_map__set_initial_value(prog_probes__map(probes, ".rodata"), config,
					 sizeof(*config));
	return err ?: prog_probes__load(probes, prog, func, why);
}

static int switch_timer(const struct prog_probes *probes, u32 is_on)
{
	return bpf_map_update_elem(bpf_map__fd(prog_probes__map(probes, ".bss")), &(u32){ 0 },
				   &is_on, BPF_ANY);
}

static int read_times(const struct prog_probes *probes, struct run_times *sum)
{
	int nr_cpus = libbpf_num_possible_cpus();
	struct run_times *by_cpu __autofree = nr_cpus < 0 ? NULL : calloc(nr_cpus, sizeof(*by_cpu));
	int map = bpf_map__fd(prog_probes__map(probes, "times"));
	int err = by_cpu ? bpf_map_lookup_elem(map, &(u32){ 0 }, by_cpu) : -ENOMEM;

	for (const struct run_times *part = by_cpu; !err && part < by_cpu + nr_cpus; part++) {
		sum->runs += part->runs;
		sum->sum_nsec += part->sum_nsec;
		sum->max_nsec = max(sum->max_nsec, part->max_nsec);
		sum->nr_above += part->nr_above;
		sum->nr_missed += part->nr_missed;
		for (u32 i = 0; i < NR_TIME_BUCKETS; i++)
			sum->buckets[i] += part->buckets[i];
	}
	return err;
}

static int test_run(int prog, enum stand_in_task task, u32 times, struct bpf_test_run_opts *run)
{
	static const char packet[STAND_IN_CALLS_ITSELF];

	*run = (struct bpf_test_run_opts){ sizeof(*run), .data_in = packet, .data_size_in = task,
					   .repeat = times };
	return bpf_prog_test_run_opts(prog, run);
}

static u64 time_empty_runs(int prog)
{
	struct bpf_test_run_opts run;
	u32 best = U32_MAX;

	for (int i = 0; i < NR_BATCHES; i++) {
		if (!test_run(prog, STAND_IN_RETURNS, RUNS_PER_BATCH, &run))
			best = min(best, run.duration);
	}
	return best;
}

/*
 * The time of a program that does nothing is our overhead. And the kernel counts tail calls in a register
 * or on the stack, where a faulty trampoline can lose the count, so that they never end.
 */
static int try_on(struct run_timers *timers, int stand_in, struct buf *why)
{
	struct prog_probes probes __cleanup(prog_probes__close) = {};
	struct run_times *times __autofree = calloc(1, sizeof(*times));
	u64 bare = time_empty_runs(stand_in), timed;
	struct bpf_test_run_opts calls;
	int err;

	if (!times)
		return -ENOMEM;
	err = load_timer(&probes, &(struct timer_config){}, stand_in, STAND_IN, why);
	err = err ?: prog_probes__attach(&probes, why) ?: switch_timer(&probes, true);
	if (err)
		return err;

	timed = time_empty_runs(stand_in);
	err = read_times(&probes, times) ?: test_run(stand_in, STAND_IN_CALLS_ITSELF, 1, &calls);
	if (err || !times->runs)
		return err ?: -ENODATA;

	timers->result.overhead_nsec = llround(run_times__percentile(times, 0.5));
	timers->result.added_nsec = timed - min(timed, bare);
	timers->lets_tail_calls_loop = calls.retval >= TOO_MANY_CALLS;
	return 0;
}

static int try_on_stand_in(struct run_timers *timers, struct buf *why)
{
	struct bpf_object *object = stand_in__open();
	int err = object ? bpf_object__load(object) : -ENOMEM;

	if (!err)
		err = try_on(timers,
			     bpf_program__fd(bpf_object__find_program_by_name(object, STAND_IN)),
			     why);
	bpf_object__close(object);
	if (err && !why->len)
		buf__printf(why, "a trial on a program of our own failed (%s)", strerror(-err));
	return err;
}

static int refuse(const struct chosen_prog *prog, int err, const char *why)
{
	if (err == -ENOMEM || err == -EMFILE)
		return err;
	return pr_fail(err, "cannot time %s (id %u): %s; 'perf bpf progs' gives its mean time",
		       *prog->name ? prog->name : "the program", prog->id, why);
}

static int prepare_timer(struct run_timers *timers, size_t index)
{
	const struct chosen_prog *prog = &timers->choice.all.items[index];
	const struct latencies *result = &timers->result;
	struct timer_config config = { result->overhead_nsec, result->above_nsec,
				       IS_X86 ? prog->addr : 0, prog->id, result->nr_slowest };
	struct buf why __autobuf = {};
	int err;

	if (prog->makes_tail_calls && timers->lets_tail_calls_loop)
		return refuse(prog, -EOPNOTSUPP,
			      "it makes tail calls, which this kernel would let loop for ever under fexit");
	err = fd_limit__check(1) ?:
		      load_timer(&timers->all[index].probes, &config, prog->fd, prog->name, &why);
	if (err)
		return refuse(prog, err, buf__string(&why));
	return array__push(&timers->result.progs, (struct timed_prog){ prog->id, prog->name });
}

int run_timers__new(struct run_timers **result, const struct run_timer_opts *opts)
{
	struct run_timers *timers = *result = calloc(1, sizeof(*timers));
	struct buf why __autobuf = {};
	int err;

	err = timers ? prog_choice__init(&timers->choice, &opts->selectors) : -ENOMEM;
	if (err)
		return err;
	timers->result.above_nsec = opts->above_nsec;
	timers->result.nr_slowest = opts->nr_slowest;
	timers->all = calloc(timers->choice.all.nr, sizeof(*timers->all));
	if (!timers->all)
		return -ENOMEM;

	array__for_each(prog, &timers->choice.all) {
		if (!prog->has_btf)
			return refuse(prog, -EOPNOTSUPP, WHY_PROG_HAS_NO_BTF);
	}
	err = try_on_stand_in(timers, &why);
	if (err)
		return refuse(timers->choice.all.items, err, buf__string(&why));

	for (size_t i = 0; !err && i < timers->choice.all.nr; i++)
		err = prepare_timer(timers, i);
	for (size_t i = 0; !err && i < timers->choice.all.nr; i++) {
		err = prog_probes__attach(&timers->all[i].probes, &why);
		if (err)
			return refuse(&timers->choice.all.items[i], err, buf__string(&why));
	}
	return err;
}

void run_timers__delete(struct run_timers *timers)
{
	if (!timers)
		return;
	for (size_t i = 0; timers->all && i < timers->choice.all.nr; i++)
		prog_probes__close(&timers->all[i].probes);
	free(timers->all);
	array__deinit(&timers->result.progs);
	prog_choice__deinit(&timers->choice);
	free(timers);
}

int run_timers__connect(struct run_timers *timers, const struct event_fds *fds, u32 event)
{
	int err = 0;

	for (size_t i = 0; !err && i < timers->choice.all.nr; i++)
		err = event_fds__connect(fds, event,
					 bpf_map__fd(prog_probes__map(&timers->all[i].probes,
								      "slow_runs")));
	return err;
}

/*
 * While one of our programs is interrupted or preempted, the kernel skips it for other runs on that CPU.
 * The exit itself counts the runs whose entry was skipped.
 */
static u64 count_misses(const struct prog_probes *probes)
{
	struct bpf_program *exit = bpf_object__find_program_by_name(probes->object,
								    "perf_bpf_leave");
	struct bpf_prog_info info = {};

	return bpf__get_info(bpf_program__fd(exit), &info) ? 0 : info.recursion_misses;
}

int run_timers__switch(struct run_timers *timers, bool is_on)
{
	for (struct timer *timer = timers->all; timer < timers->all + timers->choice.all.nr;
	     timer++) {
		int err = switch_timer(&timer->probes, is_on);

		if (err)
			return pr_fail(err, "cannot %s timing: %s", is_on ? "start" : "stop",
				       strerror(-err));
		timer->misses = count_misses(&timer->probes) - timer->misses;
	}
	if (is_on)
		timers->started_at = now_nsec();
	timers->result.nsec = now_nsec() - timers->started_at;
	return 0;
}

int run_timers__finish(struct run_timers *timers, const struct latencies **result)
{
	*result = &timers->result;
	timers->result.clock_offset = clock_nsec(CLOCK_REALTIME) - now_nsec();

	array__for_each(prog, &timers->result.progs) {
		struct timer *timer = &timers->all[prog - timers->result.progs.items];
		int err;

		prog_probes__detach(&timer->probes);
		err = read_times(&timer->probes, &prog->times);
		if (err)
			return refuse(&timers->choice.all.items[timer - timers->all], err,
				      strerror(-err));
		prog->times.nr_missed += timer->misses;
	}
	return 0;
}

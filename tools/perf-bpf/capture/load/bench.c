// SPDX-License-Identifier: GPL-2.0-only
#include "capture/load/bench.h"

#include <sched.h>

#include "base/file.h"
#include "base/log.h"
#include "capture/load/test-run.h"
#include "capture/system/clock.h"
#include "env/hook.h"

/* As many as there is time for. Fewer than the least would tell too little of their spread. */
#define MOST_TRIALS 24
#define LEAST_TRIALS 5

/*
 * A round is one run of each. The first rounds of a trial fill the caches, and do not count. The rest go
 * through all the packets a whole number of times, so that every trial has the same mix.
 */
#define WARM_ROUNDS 32
#define LEAST_ROUNDS 128
#define MOST_ROUNDS (256 * KiB)

/*
 * A run was interrupted if it takes so many times as long as nearly all of those with its result, and some
 * more. Its round does not count. Slow runs that are less rare than this are the program's own doing.
 */
#define OUTLIER_RARITY 500
#define OUTLIER_FACTOR 3
#define OUTLIER_NSEC 1000

/* The two versions, and then the empty program. */
#define EMPTY 2
#define NR_CONTENDERS 3

struct round {
	u32 nsec[NR_CONTENDERS];
	u8 result[NR_CONTENDERS]; /* an index into timed_version.results */
};

/* One program, from trial to trial. */
struct contest {
	struct timed_prog *prog;
	u64 nr_inputs, nr_ever; /* in this trial, and in all */
	u32 first_refused; /* the number of a packet that the kernel would not take, or 0 */
	struct test_run *runs; /* by contender; the fd of one that is absent is -1 */
	ARRAY(struct round) rounds;
};

static const struct object_prog *version_of(const struct bench *bench, u32 index, const char *name)
{
	return index < bench->nr_objects ? user_object__find(&bench->objects[index], name) : NULL;
}

static bool is_listed(const struct timings *timings, const char *name)
{
	array__for_each(prog, &timings->progs) {
		if (streq(prog->name, name))
			return true;
	}
	return false;
}

static int add_prog(struct bench *bench, const struct object_prog *prog)
{
	struct timed_prog timed = { prog->name, prog->type };

	for (u32 i = 0; i < bench->nr_objects; i++) {
		const struct object_prog *version = version_of(bench, i, prog->name);

		timed.versions[i].is_present = version && version->type == prog->type;
	}
	return array__push(&bench->timings.progs, timed);
}

/* The kernel will not test-run an XDP program that is meant for an entry of a map. */
static bool is_testable(const struct object_prog *prog)
{
	return prog_type__can_test_run(prog->type) &&
	       !(prog->type == BPF_PROG_TYPE_XDP &&
		 (prog->attach_type == BPF_XDP_DEVMAP || prog->attach_type == BPF_XDP_CPUMAP));
}

static int choose_progs(struct bench *bench)
{
	bool is_error = bench->objects->opts->progs.words.nr;
	const struct object_prog *untestable = NULL;

	for (u32 i = bench->nr_objects; i-- > 0;) {
		array__for_each(prog, &bench->objects[i].progs) {
			/* No program that we can run is able to tail-call one that we cannot. */
			prog->is_left_out = !is_testable(prog);
			if (!prog->is_wanted || is_listed(&bench->timings, prog->name))
				continue;
			if (prog->type == BPF_PROG_TYPE_UNSPEC)
				return pr_fail(-EINVAL,
					       "the section of %s does not tell its type; give that with --type, or choose others with --prog",
					       prog->name);
			if (prog->is_left_out)
				untestable = untestable ?: prog;
			else if (add_prog(bench, prog))
				return -ENOMEM;
		}
	}
	if (!untestable)
		return 0;

	is_error |= !bench->timings.progs.nr;
	log__print(is_error ? LOG_ERROR : LOG_WARNING,
		   "the kernel cannot test-run a %s program such as %s; attach it, and measure it with 'perf bpf progs'",
		   untestable->type == BPF_PROG_TYPE_XDP ? "devmap or cpumap" :
							   prog_type__name(untestable->type).text,
		   untestable->name);
	return is_error ? -EOPNOTSUPP : 0;
}

int bench__load(struct bench *bench, u32 index)
{
	struct user_object *object = &bench->objects[index];
	int err = user_object__load(object, map_data__set_globals, &bench->maps);

	if (err && err != -ENOLINK)
		return err;
	array__for_each(prog, &object->progs) {
		if (prog->err && (err || prog->is_wanted))
			return pr_fail(prog->err,
				       "the kernel refuses %s in %s; 'perf bpf verify' says why",
				       prog->name, object->path);
	}
	if (err)
		return pr_fail(err,
			       "a program array of %s holds programs that cannot be test-run; leave it out",
			       object->path);
	return map_data__fill(&bench->maps, object);
}

static u8 index_of(struct timed_version *version, u32 result)
{
	u32 i = 0;

	while (i < version->nr_results && version->results[i] != result)
		i++;
	if (i == version->nr_results && i < MAX_RESULTS)
		version->results[version->nr_results++] = result;
	return min(i, MAX_RESULTS - 1);
}

static void compare_runs(struct timed_prog *prog, const struct test_run *runs, u32 packet)
{
	prog->nr_pairs++;
	if (runs[0].result != runs[1].result) {
		prog->nr_other_results++;
		prog->first_other_result = prog->first_other_result ?: packet;
	}
	if (runs[0].out_size != runs[1].out_size ||
	    memcmp(runs[0].out, runs[1].out, runs[0].out_size) != 0) {
		prog->nr_other_packets++;
		prog->first_other_packet = prog->first_other_packet ?: packet;
	}
}

/* Returns 0, or the kernel's error. */
static int run_round(const struct bench *bench, struct contest *contest, struct round *round)
{
	u32 packet = contest->nr_inputs++ % bench->packets.all.nr;

	/* Each goes first, and follows each other, equally often. */
	u64 order = hash_u64(contest->nr_ever++);
	u32 first = order % NR_CONTENDERS, step = 1 + (order >> 32 & 1);

	for (u32 i = 0; i < NR_CONTENDERS; i++) {
		struct test_run *run = &contest->runs[(first + i * step) % NR_CONTENDERS];
		int err;

		run->packet = &bench->packets.all.items[packet];
		err = run->fd < 0 ? 0 : test_run__once(run);
		if (err) {
			contest->first_refused = contest->first_refused ?: packet + 1;
			return err;
		}
	}

	for (u32 i = 0; i < NR_CONTENDERS; i++) {
		round->nsec[i] = contest->runs[i].nsec;
		if (i != EMPTY && contest->runs[i].fd >= 0)
			round->result[i] = index_of(&contest->prog->versions[i],
						    contest->runs[i].result);
	}
	if (contest->runs[0].fd >= 0 && contest->runs[1].fd >= 0)
		compare_runs(contest->prog, contest->runs, packet + 1);
	return 0;
}

static int explain_refusal(const struct bench *bench, const struct timed_prog *prog, int err)
{
	const char *fix = "attach it, and measure it with 'perf bpf progs'";

	if (err == -EINVAL || err == -E2BIG || err == -ENOMEM)
		fix = bench->context.len ? "check the size and the fields of --context" :
		      prog_type__takes_packet(prog->type) ?
					   "give packets that are whole and fit in a page" :
					   "give it a --context";
	return pr_fail(-EINVAL, "the kernel will not test-run %s: %s; %s", prog->name,
		       strerror(-err), fix);
}

/* A capture can have packets that the kernel will not take, such as merged ones. They are skipped. */
static int run_rounds(const struct bench *bench, struct contest *contest, u64 nsec)
{
	size_t nr_packets = prog_type__takes_packet(contest->prog->type) ? bench->packets.all.nr :
									   1;
	u64 end = now_nsec() + nsec;
	u32 nr_refused = 0;

	contest->rounds.nr = contest->nr_inputs = 0;
	while (contest->rounds.nr < LEAST_ROUNDS ||
	       (contest->nr_inputs - WARM_ROUNDS) % nr_packets ||
	       (contest->rounds.nr < MOST_ROUNDS && now_nsec() < end)) {
		struct round round = {};
		int err = run_round(bench, contest, &round);

		nr_refused = err ? nr_refused + 1 : 0;
		if (nr_refused > nr_packets)
			return explain_refusal(bench, contest->prog, err);
		if (!err && contest->nr_inputs > WARM_ROUNDS &&
		    array__push(&contest->rounds, round))
			return -ENOMEM;
	}
	return 0;
}

static int compare_u32(const void *a, const void *b)
{
	return compare(*(const u32 *)a, *(const u32 *)b);
}

/* The longest that a run of contender @who with that result may take. @times has room for all. */
static u64 limit_for(const struct contest *contest, u32 who, u32 result, u32 *times)
{
	size_t nr = 0;

	array__for_each(round, &contest->rounds) {
		if (round->result[who] == result)
			times[nr++] = round->nsec[who];
	}
	qsort(times, nr, sizeof(*times), compare_u32);
	return nr ? (u64)OUTLIER_FACTOR * times[(nr - 1) * (OUTLIER_RARITY - 1) / OUTLIER_RARITY] +
			       OUTLIER_NSEC :
		    0;
}

static int add_trial(struct contest *contest)
{
	u32 *times __autofree = calloc(contest->rounds.nr + 1, sizeof(*times));
	u64 limits[NR_CONTENDERS][MAX_RESULTS];
	struct trial trials[EMPTY] = {};
	int err = 0;

	if (!times)
		return -ENOMEM;
	for (u32 who = 0; who < NR_CONTENDERS; who++) {
		for (u32 result = 0; result < MAX_RESULTS; result++)
			limits[who][result] = limit_for(contest, who, result, times);
	}

	array__for_each(round, &contest->rounds) {
		bool is_spoilt = false;

		for (u32 who = 0; who < NR_CONTENDERS; who++)
			is_spoilt |= round->nsec[who] > limits[who][round->result[who]];
		for (u32 who = 0; !is_spoilt && who < EMPTY; who++) {
			struct run_sum *sum = &trials[who].by_result[round->result[who]];

			sum->runs++;
			sum->nsec += (double)round->nsec[who] - round->nsec[EMPTY];
		}
	}
	for (u32 who = 0; !err && who < EMPTY; who++) {
		if (contest->prog->versions[who].is_present)
			err = array__push(&contest->prog->versions[who].trials, trials[who]);
	}
	return err;
}

static int run_trial(const struct bench *bench, struct contest *contest, u64 nsec)
{
	const struct timed_prog *prog = contest->prog;
	int empty __autoclose = -1;

	for (u32 who = 0; who < NR_CONTENDERS; who++) {
		struct test_run *run = &contest->runs[who];
		bool is_present = who != EMPTY && prog->versions[who].is_present;
		const struct bpf_program *handle =
			is_present ? version_of(bench, who, prog->name)->handle : NULL;

		if (handle && empty < 0)
			empty = test_run__load_empty(handle);
		run->fd = handle ? bpf_program__fd(handle) : who == EMPTY ? empty : -1;
		run->type = prog->type;
		run->context = &bench->context;
		run->nsec = 0;
	}
	if (empty < 0)
		return explain_refusal(bench, prog, empty);
	return run_rounds(bench, contest, nsec) ?: add_trial(contest);
}

static int run_trials(struct bench *bench, struct contest *contests)
{
	size_t nr = bench->timings.progs.nr;
	u64 end = now_nsec() + bench->nsec;
	int err = 0;

	for (u32 trial = 0;
	     !err && trial < MOST_TRIALS && (trial < LEAST_TRIALS || now_nsec() < end); trial++) {
		/* Memory is reused, so the one that is loaded first would always get the same places. */
		for (u32 i = 0; i < bench->nr_objects; i++)
			bpf_object__close(take_pointer(bench->objects[i].object));
		for (u32 i = 0; !err && i < bench->nr_objects; i++)
			err = bench__load(bench, (trial + i) % bench->nr_objects);
		for (size_t i = 0; !err && i < nr; i++)
			err = run_trial(bench, &contests[i], bench->nsec / MOST_TRIALS / nr);
	}
	return err;
}

static int isolate(const struct timings *timings)
{
	cpu_set_t cpus;

	CPU_ZERO(&cpus);
	CPU_SET(max(sched_getcpu(), 0), &cpus);
	sched_setaffinity(0, sizeof(cpus), &cpus);
	if (!unshare(CLONE_NEWNET))
		return 0;

	/* Only these have bpf_clone_redirect(). */
	array__for_each(prog, &timings->progs) {
		if (prog->type == BPF_PROG_TYPE_SCHED_CLS ||
		    prog->type == BPF_PROG_TYPE_SCHED_ACT || prog->type == BPF_PROG_TYPE_LWT_XMIT)
			return pr_fail(last_error(),
				       "%s could send real packets, and there can be no network namespace for it: %m; run as root",
				       prog->name);
	}
	return 0;
}

int bench__run(struct bench *bench)
{
	struct test_run *runs __autofree = calloc(NR_CONTENDERS, sizeof(*runs));
	struct contest *contests __autofree = NULL;
	int err = choose_progs(bench);
	size_t nr = bench->timings.progs.nr;

	if (err)
		return err;
	bench->timings.nr_objects = bench->nr_objects;
	contests = calloc(nr + 1, sizeof(*contests));
	if (!runs || !contests)
		return -ENOMEM;
	for (size_t i = 0; i < nr; i++)
		contests[i] = (struct contest){ &bench->timings.progs.items[i], .runs = runs };

	err = isolate(&bench->timings) ?: run_trials(bench, contests);
	for (size_t i = 0; i < nr; i++) {
		if (!err && contests[i].first_refused)
			pr_warn("skipped packets that the kernel will not give %s, such as number %u of %u bytes",
				contests[i].prog->name, contests[i].first_refused,
				bench->packets.all.items[contests[i].first_refused - 1].size);
		array__deinit(&contests[i].rounds);
	}
	return err;
}

int bench__exercise(struct bench *bench, u32 index, u64 turn)
{
	struct test_run *run __autofree = malloc(sizeof(*run));

	if (!run)
		return -ENOMEM;
	array__for_each(prog, &bench->timings.progs) {
		if (!prog->versions[index].is_present)
			continue;
		run->fd = bpf_program__fd(version_of(bench, index, prog->name)->handle);
		run->type = prog->type;
		run->context = &bench->context;
		for (u64 i = turn * LEAST_ROUNDS; i < (turn + 1) * LEAST_ROUNDS; i++) {
			run->packet = &bench->packets.all.items[i % bench->packets.all.nr];
			test_run__once(run);
		}
	}
	return 0;
}

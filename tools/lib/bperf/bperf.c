// SPDX-License-Identifier: (LGPL-2.1 OR BSD-2-Clause)
/* A shared counter: a follower, and a hold on its leader. */
#include "internal.h"

#define FIRST_OPTS_SIZE (offsetof(struct bperf_opts, lock_timeout_ms) + sizeof(__u32))

struct bperf_cpu {
	bool is_counted;
	struct bperf_reading start;
};

struct bperf {
	struct bperf_leader leader;
	struct bperf_follower follower;
	struct bperf_reading *now; /* by CPU, as the kernel fills it in */
	int nr_cpus;
	struct bperf_cpu cpus[];
};

static int bad_opts(struct bperf_error *error, const char *text)
{
	return bperf_fail(error, BPERF_STEP_ARGUMENTS, -EINVAL, "%s", text);
}

/* The caller's struct may be that of a later version, as long as it uses nothing new. */
static int copy_opts(struct bperf_opts *to, const struct bperf_opts *from,
		     struct bperf_error *error)
{
	if (from->sz < FIRST_OPTS_SIZE)
		return bad_opts(error, "opts.sz is too small; set it to sizeof(opts)");
	memcpy(to, from, from->sz < sizeof(*to) ? from->sz : sizeof(*to));

	for (size_t i = sizeof(*to); i < from->sz; i++) {
		if (((const char *)from)[i])
			return bad_opts(error, "opts has unknown members; upgrade libbperf");
	}
	if (to->flags & ~(BPERF_F_NO_INHERIT | BPERF_F_START_ON_EXEC))
		return bad_opts(error, "opts.flags has unknown bits; upgrade libbperf");
	if ((to->flags & BPERF_F_START_ON_EXEC) && !to->nr_pids && !to->nr_tids)
		return bad_opts(error, "only tasks can start on exec; name some in opts");
	if (to->cgroup_fd && (to->nr_pids || to->nr_tids))
		return bad_opts(error, "opts names both a cgroup and tasks; leave one out");
	if (to->key_size && (to->key_size < PERF_ATTR_SIZE_VER0 || to->key_size > MAX_KEY_SIZE))
		return bad_opts(error, "opts.key_size is no size of perf_event_attr; leave it 0");
	return 0;
}

static int choose_cpus(struct bperf *counter, const struct bperf_opts *opts,
		       struct bperf_error *error)
{
	for (int cpu = 0; cpu < counter->nr_cpus; cpu++)
		counter->cpus[cpu].is_counted = !opts->nr_cpus;

	for (size_t i = 0; i < opts->nr_cpus; i++) {
		if (opts->cpus[i] >= (__u32)counter->nr_cpus)
			return bperf_fail(error, BPERF_STEP_ARGUMENTS, -ENODEV,
					  "there is no CPU %u; name one below %d", opts->cpus[i],
					  counter->nr_cpus);
		counter->cpus[opts->cpus[i]].is_counted = true;
	}
	return 0;
}

/* Sets counter->now to what each CPU has counted since its start. */
static int refresh(struct bperf *counter)
{
	int err = 0;

	for (int cpu = 0; !err && cpu < counter->nr_cpus; cpu++) {
		if (counter->cpus[cpu].is_counted)
			err = bperf_leader__flush(&counter->leader, cpu);
	}
	err = err ?: bperf_follower__read(&counter->follower, counter->now);

	for (int cpu = 0; !err && cpu < counter->nr_cpus; cpu++) {
		const struct bperf_cpu *each = &counter->cpus[cpu];
		struct bperf_reading *now = &counter->now[cpu];
		struct bperf_reading start = each->is_counted ? each->start : *now;

		now->counter -= start.counter;
		now->enabled -= start.enabled;
		now->running -= start.running;
	}
	return err;
}

/* The follower's first change on each CPU reaches back to before it was there. */
static int set_start(struct bperf *counter, struct bperf_error *error)
{
	int err = refresh(counter);

	if (err)
		return bperf_refused(error, BPERF_STEP_LEADER, err, "run the leader on each CPU");
	for (int cpu = 0; cpu < counter->nr_cpus; cpu++)
		counter->cpus[cpu].start = counter->now[cpu];
	return 0;
}

static int start(struct bperf *counter, const union bperf_key *event, const struct bperf_opts *opts,
		 struct bperf_error *error)
{
	int err = choose_cpus(counter, opts, error);

	err = err ?: bperf_leader__probe(event, counter->nr_cpus, error);
	err = err ?: bperf_leader__join(&counter->leader, event, counter->nr_cpus, opts, error);
	err = err ?: bperf_follower__open(&counter->follower, &counter->leader, event, opts, error);
	return err ?: set_start(counter, error);
}

static struct bperf *new_counter(int nr_cpus)
{
	struct bperf *counter = calloc(1, sizeof(*counter) + nr_cpus * sizeof(*counter->cpus));

	if (!counter)
		return NULL;
	counter->leader = NO_LEADER;
	counter->nr_cpus = nr_cpus;
	counter->now = calloc(nr_cpus, sizeof(*counter->now));
	if (counter->now)
		return counter;
	free(counter);
	return NULL;
}

int bperf__open(struct bperf **result, const struct perf_event_attr *attr,
		const struct bperf_opts *given, struct bperf_error *error)
{
	int nr_cpus = libbpf_num_possible_cpus(), err;
	struct bperf_opts opts = {};
	struct bperf *counter;
	union bperf_key event;

	*result = NULL;
	err = (given ? copy_opts(&opts, given, error) : 0) ?: bperf_key__init(&event, attr, error);
	if (err)
		return err;
	if (nr_cpus <= 0)
		return bperf_fail(error, BPERF_STEP_TARGET, nr_cpus ?: -ENODEV,
				  "cannot count the CPUs; mount sysfs on /sys");

	counter = new_counter(nr_cpus);
	if (!counter)
		return bperf_refused(error, BPERF_STEP_FOLLOWER, -ENOMEM, "make a counter");

	err = start(counter, &event, &opts, error);
	if (err)
		bperf__close(counter);
	else
		*result = counter;
	return err;
}

int bperf__read(struct bperf *counter, struct bperf_reading *sum)
{
	int err = refresh(counter);

	*sum = (struct bperf_reading){};
	for (int cpu = 0; !err && cpu < counter->nr_cpus; cpu++) {
		sum->counter += counter->now[cpu].counter;
		sum->enabled += counter->now[cpu].enabled;
		sum->running += counter->now[cpu].running;
	}
	return err;
}

int bperf__read_cpus(struct bperf *counter, struct bperf_reading *by_cpu, size_t nr_cpus)
{
	int err = refresh(counter);

	memset(by_cpu, 0, nr_cpus * sizeof(*by_cpu));
	for (size_t cpu = 0; !err && cpu < nr_cpus && cpu < (size_t)counter->nr_cpus; cpu++)
		by_cpu[cpu] = counter->now[cpu];
	return err;
}

long bperf__missed_tasks(const struct bperf *counter)
{
	return bperf_follower__missed_tasks(&counter->follower);
}

void bperf__close(struct bperf *counter)
{
	if (!counter)
		return;
	bperf_follower__close(&counter->follower);
	bperf_leader__release(&counter->leader);
	free(counter->now);
	free(counter);
}

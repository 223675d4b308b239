// SPDX-License-Identifier: GPL-2.0-only
#include "capture/count/prog-counters.h"

#include "base/fd-limit.h"
#include "base/file.h"
#include "base/log.h"
#include "capture/bpf/info.h"
#include "capture/count/prog-choice.h"
#include "capture/count/prog-meter.h"

/* One program's counts are, in order: its runs, its run time if it has no meter, and the events. */
struct prog_counter {
	const struct chosen_prog *prog;
	struct prog_meter meter;
	size_t first_count;
	struct counter_reading *last; /* in the order in which they are read */
};

struct prog_counters {
	struct prog_choice choice;
	struct prog_counter *all; /* one for each in the choice */
	bool per_cpu;
	int run_stats; /* they are on while it is open */
};

int prog_counters__choose(struct prog_counters **result, const struct word_list *selectors)
{
	struct prog_counters *progs = *result = calloc(1, sizeof(*progs));
	int err;

	if (!progs)
		return -ENOMEM;
	progs->run_stats = -1;
	err = prog_choice__init(&progs->choice, selectors);
	if (err)
		return err;

	progs->all = calloc(progs->choice.all.nr, sizeof(*progs->all));
	return progs->all ? 0 : -ENOMEM;
}

void prog_counters__delete(struct prog_counters *progs)
{
	if (!progs)
		return;
	for (size_t i = 0; progs->all && i < progs->choice.all.nr; i++) {
		prog_probes__close(&progs->all[i].meter.probes);
		free(progs->all[i].last);
	}
	free(progs->all);
	prog_choice__deinit(&progs->choice);
	close_fd(&progs->run_stats);
	free(progs);
}

/* A meter knows only the events that are open, and numbers them in order. */
static u32 nr_open_specs(const struct event_counter *counter)
{
	return counter->fds.all.nr ? counter->nr_specs : 0;
}

static int give_events(struct prog_meter *meter, const struct counters *counters, struct buf *why)
{
	u32 first = 0;

	array__for_each(counter, &counters->all) {
		array__for_each(event, &counter->fds.all) {
			int err = prog_meter__set_event(meter, first + event->spec, event->cpu,
							event->fd);

			if (!err)
				continue;
			buf__printf(why, "BPF may not read %s (%s)",
				    counter->specs[event->spec].name, strerror(-err));
			return err;
		}
		first += nr_open_specs(counter);
	}
	return 0;
}

static int start_meter(struct prog_counter *counter, const struct counters *counters, u32 nr_events,
		       struct buf *why)
{
	const struct chosen_prog *prog = counter->prog;
	struct prog_meter *meter = &counter->meter;
	int err;

	if (!prog->has_btf) {
		buf__puts(why, WHY_PROG_HAS_NO_BTF);
		return -EOPNOTSUPP;
	}

	err = prog_meter__load(meter, prog->fd, prog->name, max(nr_events, 1U), why);
	err = err ?: give_events(meter, counters, why) ?: prog_probes__attach(&meter->probes, why);
	if (err)
		prog_probes__close(&meter->probes);
	return err;
}

static int start_run_stats(struct prog_counters *progs, const struct chosen_prog *prog,
			   const char *why)
{
	if (progs->run_stats < 0)
		progs->run_stats = bpf_enable_stats(BPF_STATS_RUN_TIME);
	if (progs->run_stats < 0)
		return pr_fail(progs->run_stats,
			       "cannot count in program %u: %s, and run statistics are refused too "
			       "(%s); try 'perf bpf record'",
			       prog->id, why, strerror(-progs->run_stats));

	pr_warn("program %u gets only runs and run time, from run statistics for all CPUs: %s",
		prog->id, why);
	return 0;
}

static int add_counts(struct prog_counter *counter, struct counters *counters, bool per_cpu)
{
	struct count like = { .prog_id = counter->prog->id,
			      .prog_name = counter->prog->name,
			      .misses_tail_calls = counter->prog->is_tail_called };
	struct count runs = like, *run_time;
	const struct id_list *cpus = &counters->target.cpus;
	struct counts *counts = &counters->counts;
	bool has_meter = counter->meter.probes.object;
	int err = 0;

	if (array__reserve(&counts->all, cpus->ids.nr + 1))
		return -ENOMEM;
	counter->first_count = counts->all.nr;

	runs.kind = COUNT_RUNS;
	runs.name = "runs";
	runs.unit = UNIT_NONE;
	runs.source = has_meter ? SOURCE_OWN : SOURCE_RUN_STATS;
	for (size_t i = 0; i < (has_meter && per_cpu ? cpus->ids.nr : 1); i++) {
		runs.cpu = has_meter && per_cpu ? cpus->ids.items[i] : ANY_CPU;
		counts->all.items[counts->all.nr++] = runs;
	}

	if (!has_meter) {
		run_time = &counts->all.items[counts->all.nr++];
		*run_time = runs;
		run_time->kind = COUNT_RUN_TIME;
		run_time->name = "run-time";
		run_time->unit = UNIT_MSEC;
		like.source = SOURCE_NONE;
	}

	array__for_each(event, &counters->all) {
		if (has_meter || !event->specs->is_default)
			err = err ?: event_counter__add_counts(event, counts, &like);
	}
	return err;
}

int prog_counters__attach(struct prog_counters *progs, struct counters *counters, bool per_cpu)
{
	size_t nr_cpus = counters->target.cpus.ids.nr;
	u32 nr_events = 0;
	int err = 0;

	array__for_each(counter, &counters->all)
		nr_events += nr_open_specs(counter);
	if (nr_events > METER_MAX_EVENTS)
		return pr_fail(-E2BIG, "-b counts at most %u events; name fewer", METER_MAX_EVENTS);

	progs->per_cpu = per_cpu;
	for (size_t i = 0; !err && i < progs->choice.all.nr; i++) {
		struct prog_counter *counter = &progs->all[i];
		struct buf why __autobuf = {};

		err = fd_limit__check(1);
		if (err)
			return err;
		counter->prog = &progs->choice.all.items[i];
		counter->last = calloc((nr_events + 2) * (nr_cpus + 1), sizeof(*counter->last));
		err = counter->last ? start_meter(counter, counters, nr_events, &why) : -ENOMEM;
		if (err && err != -ENOMEM)
			err = start_run_stats(progs, counter->prog, buf__string(&why));
		err = err ?: add_counts(counter, counters, per_cpu);
	}
	return err;
}

/* Where a reading of one program has got to. */
struct meter_walk {
	const struct prog_meter *meter;
	struct count *counts;
	struct counter_reading *last;
	u32 event;
};

static int read_runs(struct meter_walk *walk, const struct id_list *cpus, bool per_cpu)
{
	u64 *runs __autofree = calloc(walk->meter->config.nr_cpus, sizeof(*runs));
	int err = runs ? prog_meter__read_runs(walk->meter, runs) : -ENOMEM;

	for (size_t i = 0; !err && i < cpus->ids.nr; i++)
		count__advance(&walk->counts[per_cpu ? i : 0], walk->last++,
			       (struct counter_reading){ runs[cpus->ids.items[i]] });
	walk->counts += per_cpu ? cpus->ids.nr : 1;
	return err;
}

static int read_events(struct meter_walk *walk, const struct event_counter *counter)
{
	struct meter_slot *slots __autofree = calloc(walk->meter->config.nr_cpus, sizeof(*slots));
	int err = slots ? 0 : -ENOMEM;

	for (u32 spec = 0; !err && spec < nr_open_specs(counter); spec++) {
		err = prog_meter__read_event(walk->meter, walk->event++, slots);
		array__for_each(cpu, &counter->target.cpus.ids) {
			const struct bpf_perf_event_value *sum = &slots[*cpu].sum;
			struct counter_reading now = { sum->counter, sum->enabled, sum->running };
			size_t index = event_counter__count_index(counter, spec, *cpu);

			count__advance(&walk->counts[index], walk->last++, now);
		}
	}
	walk->counts += event_counter__nr_counts(counter);
	return err;
}

static int read_run_stats(struct prog_counter *counter, struct count *counts)
{
	struct bpf_prog_info info = {};
	int err = bpf__get_info(counter->prog->fd, &info);

	count__advance(&counts[0], &counter->last[0], (struct counter_reading){ info.run_cnt });
	count__advance(&counts[1], &counter->last[1],
		       (struct counter_reading){ info.run_time_ns, info.run_time_ns,
						 info.run_time_ns });
	return err;
}

static int read_prog(struct prog_counter *counter, struct counters *counters, bool per_cpu)
{
	struct count *counts = &counters->counts.all.items[counter->first_count];
	struct meter_walk walk = { &counter->meter, counts, counter->last };
	int err;

	if (!counter->meter.probes.object)
		return read_run_stats(counter, counts);

	err = read_runs(&walk, &counters->target.cpus, per_cpu);
	array__for_each(events, &counters->all)
		err = err ?: read_events(&walk, events);
	return err;
}

int prog_counters__read(struct prog_counters *progs, struct counters *counters)
{
	for (size_t i = 0; i < progs->choice.all.nr; i++) {
		int err = read_prog(&progs->all[i], counters, progs->per_cpu);

		if (err && err != -ENOMEM)
			pr_err("cannot read the counts of program %u: %s", progs->all[i].prog->id,
			       strerror(-err));
		if (err)
			return err;
	}
	return 0;
}

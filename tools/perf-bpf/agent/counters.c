// SPDX-License-Identifier: GPL-2.0-only
#include "agent/counters.h"

/* Pods come and go for months. A payer that has paid nothing for so long makes room for others. */
#define PAYER_LIFE_NSEC (6 * 3600 * NSEC_PER_SEC)

/* Run statistics are scaled up by the part of about so many seconds for which they were on. */
#define SCALING_SECONDS 300

enum {
	PROG_CPU,
	PROG_HOOK,
	PROG_RUNS,
	NR_PROG_METRICS,
};

static const struct metric prog_metrics[NR_PROG_METRICS] = {
	[PROG_CPU] = { "perf_bpf_program_cpu_seconds_total",
		       "CPU time in a BPF program and its helpers." },
	[PROG_HOOK] = { "perf_bpf_program_hook_seconds_total",
			"CPU time in the kernel's machinery that calls the program." },
	[PROG_RUNS] = { "perf_bpf_program_runs_total",
			"Runs of the program, scaled up from the moments in which they are counted." },
};

static const struct metric payer_metric = {
	"perf_bpf_payer_cpu_seconds_total",
	"CPU time that a program and its hook took from a payer."
};

void cost_counters__init(struct cost_counters *counters, u32 limit)
{
	static const char *const prog_labels[] = { "name", "type", "loader", NULL };

	/* Prometheus gives the agent's own pod the labels without a prefix. */
	static const char *const payer_labels[] = {
		"name", "cgroup", "payer_namespace", "payer_pod", "payer_container", NULL
	};

	*counters = (struct cost_counters){ { prog_labels, limit }, { payer_labels, limit } };
}

void cost_counters__deinit(struct cost_counters *counters)
{
	series_set__deinit(&counters->progs);
	series_set__deinit(&counters->payers);
}

/* An interval may be too short to have had any run statistics, so its own part would not do. */
static double scaling(const struct cost_counters *counters)
{
	return counters->counted_seconds > 0 ? counters->seconds / counters->counted_seconds : 0;
}

/*
 * A table falls back on run statistics for a program that happened to get no sample. Added up over many
 * intervals, that would count it twice, since the intervals with a sample make up for those without.
 */
static double cpu_seconds(const struct cost_counters *counters, const struct cost_scale *scale,
			  const struct prog_row *row)
{
	if (row->source == COST_UNSEEN)
		return row->own_share * scale->counted_seconds * scaling(counters);
	if (row->source == COST_UNMEASURABLE && !row->own.samples)
		return NAN;
	return cost_scale__share(scale, row->own) * scale->seconds;
}

/* The names of trampolines have ids in them. */
static const char *name_of(const struct prog_row *row)
{
	return row->is_overhead ? row->type : row->name;
}

static int add_payers(struct cost_counters *counters, const struct prog_row *row, double seconds,
		      u64 time)
{
	array__for_each(entry, &row->payers) {
		const struct payer *who = &(*entry)->who;
		double part = prog_payer__bill(*entry) / prog_row__bill(row);
		struct series *series;

		if (!(part * seconds > 0))
			continue;

		/* A container's path has its id, which changes with each restart. */
		series = series_set__get(&counters->payers,
					 (const char *[]){
						 name_of(row),
						 who->pod || who->container ? NULL : who->cgroup,
						 who->namespace, who->pod, who->container });
		if (!series)
			return -ENOMEM;
		series__add(series, 0, part * seconds);
		series->used_at = time;
	}
	return 0;
}

static double unless_negative(double value)
{
	return value < 0 ? 0 : value;
}

static int add_row(struct cost_counters *counters, const struct cost_scale *scale,
		   const struct prog_row *row, u64 time)
{
	const char *labels[] = { name_of(row), row->type, row->owner ? row->owner->comm : NULL };
	double cpu = unless_negative(cpu_seconds(counters, scale, row));
	double hook = unless_negative(row->hook_share * scale->seconds);
	struct series *series = series_set__get(&counters->progs, labels);

	if (!series)
		return -ENOMEM;
	series__add(series, PROG_CPU, cpu);
	series__add(series, PROG_HOOK, hook);
	if (row->runs.runs)
		series__add(series, PROG_RUNS, round((double)row->runs.runs * scaling(counters)));
	return add_payers(counters, row, fmax(cpu, 0) + fmax(hook, 0), time);
}

int cost_counters__add(struct cost_counters *counters, const struct prog_table *table, u64 time)
{
	const struct cost_scale *scale = &table->scale;
	double fading = exp(-scale->seconds / SCALING_SECONDS);

	counters->seconds = counters->seconds * fading + scale->seconds;
	counters->counted_seconds = counters->counted_seconds * fading + scale->counted_seconds;
	counters->nr_samples += scale->samples;
	counters->sampling_nsec += (double)scale->overhead.nsec_per_sample * (double)scale->samples;
	counters->stats_nsec += (double)scale->overhead.stats_nsec;

	/* Cycles give no time until there are enough of them to tell the clock's rate. */
	if (!scale->is_time)
		return 0;

	series_set__expire(&counters->payers, time - min(time, PAYER_LIFE_NSEC));
	array__for_each(row, &table->rows) {
		if (!(*row)->is_ours && add_row(counters, scale, *row, time))
			return -ENOMEM;
	}
	return 0;
}

void cost_counters__print(const struct cost_counters *counters, struct buf *out)
{
	series_set__print_all(&counters->progs, prog_metrics, NR_PROG_METRICS, out);
	series_set__print_all(&counters->payers, &payer_metric, 1, out);
}

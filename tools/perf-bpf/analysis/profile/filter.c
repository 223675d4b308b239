// SPDX-License-Identifier: GPL-2.0-only
#include "analysis/profile/filter.h"

#include <math.h>

#include "base/log.h"
#include "env/select.h"

void filter__deinit(struct filter *filter)
{
	id_list__deinit(&filter->cpus);
	id_list__deinit(&filter->pids);
	id_list__deinit(&filter->tids);
	word_list__deinit(&filter->comms);
	word_list__deinit(&filter->dsos);
	word_list__deinit(&filter->symbols);
	word_list__deinit(&filter->progs);
	symbol_pattern__deinit(&filter->ignored_callees);
	array__deinit(&filter->switches.spans);
	array__deinit(&filter->spans);
}

/* "START,STOP" in seconds, both included, and either left out. */
static bool parse_absolute(char *text, struct span *span)
{
	const char *start = strsep(&text, ",");
	u64 stop;

	*span = ALL_TIME;
	if (*start && !parse_seconds(start, &span->from))
		return false;
	if (!text || !*text)
		return true;
	if (!parse_seconds(text, &stop) || stop < span->from)
		return false;
	span->until = stop + 1;
	return true;
}

static bool parse_share(char *text, double *share)
{
	if (!ends_with(text, "%"))
		return false;
	text[strlen(text) - 1] = '\0';
	if (!parse_double(text, share))
		return false;
	*share /= 100;
	return true;
}

/* "10%-20%", or the same as the second of ten slices, "10%/2". "10%" is the first. */
static bool parse_relative(char *text, const struct perf_env *env, struct span *span)
{
	double whole = (double)(env->last_sample_time - env->first_sample_time), from, to;
	bool is_range = strchr(text, '-');
	u64 slice = 1;

	if (!parse_share(strsep(&text, "-/"), &from))
		return false;
	if (is_range ? !parse_share(text, &to) : text && !parse_u64(text, &slice))
		return false;
	if (!is_range) {
		to = from * (double)slice;
		from *= (double)slice - 1;
	}
	if (from < 0 || to < from || to > 1 + 1e-9)
		return false;

	span->from = env->first_sample_time + llround(from * whole);
	span->until = env->first_sample_time + llround(to * whole);
	span->until += span->until >= env->last_sample_time;
	return true;
}

static int add_spans(struct filter *filter, char *text, const struct perf_env *env)
{
	bool is_relative = strchr(text, '%');
	char *item, *rest;

	if (is_relative && env->last_sample_time <= env->first_sample_time)
		return pr_fail(-EINVAL,
			       "the recording does not say when it began and ended; give --time in seconds");

	for (; (item = strtok_r(text, is_relative ? ", " : " ", &rest)); text = NULL) {
		struct span span;

		if (!(is_relative ? parse_relative(item, env, &span) : parse_absolute(item, &span)))
			return pr_fail(-EINVAL,
				       "bad value '%s' for --time; write START,STOP in seconds, or 10%%-20%%, or 10%%/2",
				       filter->time);
		if (array__push(&filter->spans, span))
			return -ENOMEM;
	}
	return 0;
}

int filter__prepare(struct filter *filter, const struct perf_env *env)
{
	char *text __autofree = strdup(filter->time ?: "");

	array__for_each(event, &env->events.all) {
		if (filter->cpus.ids.nr && !event__has(*event, PERF_SAMPLE_CPU) &&
		    !event__is_dummy(*event))
			return pr_fail(-EINVAL,
				       "the samples of %s do not say which CPU they are from; leave out -C, or record with -a",
				       (*event)->name);
	}

	filter->spans.nr = 0;
	return text ? add_spans(filter, text, env) : -ENOMEM;
}

bool filter__has_time(const struct filter *filter, u64 time)
{
	array__for_each(span, &filter->spans) {
		if (span__has(*span, time))
			return true;
	}
	return !time || !filter->spans.nr;
}

bool filter__has_thread(const struct filter *filter, u32 pid, u32 tid, const char *comm)
{
	return (!filter->pids.ids.nr || id_list__has(&filter->pids, pid)) &&
	       (!filter->tids.ids.nr || id_list__has(&filter->tids, tid)) &&
	       (!filter->comms.words.nr || word_list__has(&filter->comms, comm));
}

bool filter__has_place(const struct filter *filter, const struct place *place)
{
	if (filter->symbol_part && !strstr(place->symbol ?: "", filter->symbol_part))
		return false;
	return (!filter->dsos.words.nr || word_list__has(&filter->dsos, place->dso_name) ||
		word_list__has(&filter->dsos, place->dso_path)) &&
	       (!filter->symbols.words.nr ||
		(place->symbol && word_list__has(&filter->symbols, place->symbol)));
}

bool filter__has_prog(const struct filter *filter, const struct perf_env *env,
		      const struct frame *frame, const struct place *place)
{
	const struct dso *dso = frame->at.dso;

	if (!filter->progs.words.nr)
		return true;
	if (place->prog)
		return prog__is_selected(place->prog, env, &filter->progs);
	return place->symbol &&
	       bpf_symbol__is_selected(place->symbol, dso ? dso->prog_id : 0, &filter->progs);
}

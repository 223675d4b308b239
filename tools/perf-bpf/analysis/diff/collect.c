// SPDX-License-Identifier: GPL-2.0-only
/* Reduces one recording to the items that a diff compares. */
#include "analysis/annotate/annotation.h"
#include "analysis/bpf/prog-name.h"
#include "analysis/diff/diff.h"
#include "analysis/progs/progs.h"
#include "analysis/progs/stages.h"

/* No machine is so steady that a time drifts by less than this part of itself. */
#define LEAST_RUN_TIME_NOISE 0.01

/* A hook's time per run also has the error of the rate of runs, which was only sampled. */
#define LEAST_RATE_NOISE 0.05

struct collector {
	struct diff *diff;
	struct diff_recording *side;
	struct annotator annotator;
	struct prog_table table;
	struct hash_index active; /* the main functions of programs that ran */
};

static void collector__deinit(struct collector *collector)
{
	annotator__deinit(&collector->annotator);
	prog_table__deinit(&collector->table);
	hash_index__deinit(&collector->active);
}

/* Both strings are interned. */
static u64 hash_of_program(const struct diff_item *item)
{
	return hash_mix(hash_pointer(item->program), (uintptr_t)item->type);
}

static struct diff_program *find_program(const struct diff_recording *side,
					 const struct diff_item *item)
{
	struct diff_program *program;

	hash_index__for_each(program, &side->by_name, hash_of_program(item)) {
		if (program->name == item->program && program->type == item->type)
			break;
	}
	return program;
}

const struct diff_program *diff__program(const struct diff *diff, enum diff_side side,
					 const struct diff_item *item)
{
	return find_program(&diff->sides[side], item);
}

static const char *intern(struct collector *collector, const char *text)
{
	return strpool__intern(&collector->diff->strings, text);
}

/* Indenting a line does not change it. */
static const char *intern_source(struct collector *collector, const char *text)
{
	struct buf tidy __autobuf = {};

	while (*(text += strspn(text, " \t\r"))) {
		size_t len = strcspn(text, " \t\r");

		buf__fill(&tidy, ' ', tidy.len > 0);
		buf__add(&tidy, text, len);
		text += len;
	}
	text = intern(collector, buf__string(&tidy));
	return tidy.err ? NULL : text;
}

/* Adds what run statistics say of one program. Its noise is that of the chain that it is part of. */
static void add_run_time(const struct collector *collector, struct diff_sums *sums,
			 const struct prog_row *row)
{
	const struct prog_row *entry = row->runs.runs ? row : row->entries.items[0];
	double chain = entry->timed.chain_nsec / entry->timed.runs, nsec = row->timed.nsec;
	struct estimate part = estimate__proportion(row->own.samples, (u64)entry->chain_samples);
	double drift = run_time__drift(entry->facts) / (chain * chain);

	if (!collector->diff->is_calibrated)
		nsec *= entry->timed.raw_nsec / entry->timed.chain_nsec;
	sums->nsec += nsec;
	sums->runs += row->timed.chain_runs;
	sums->drift += nsec * nsec * (drift + LEAST_RUN_TIME_NOISE * LEAST_RUN_TIME_NOISE);

	/* A few runs tell little, however alike they are: take each to vary by its own length. */
	sums->counting += nsec * nsec / (double)entry->runs.runs;
	if (entry->chain_callee_samples > 0)
		sums->counting += pow(chain * row->timed.chain_runs, 2) * part.variance;
}

static int add_program(struct collector *collector, const struct diff_item *item,
		       const struct prog_row *row)
{
	struct diff_program *program = find_program(collector->side, item);

	if (!program) {
		program = arena__alloc(&collector->diff->arena, sizeof(*program));
		if (!program || array__push(&collector->side->programs, program) ||
		    hash_index__add(&collector->side->by_name, hash_of_program(item), program))
			return -ENOMEM;
		*program = (struct diff_program){ item->program, item->type };
	}

	program->last.nr_active++;
	if (row && row->timed.chain_runs > 0 && (!row->runs.runs || row->timed.chain_nsec > 0))
		add_run_time(collector, &program->last, row);
	if (!row || isnan(row->hook_share))
		return 0;

	program->has_hook = true;
	program->last.hook_samples += row->hook.samples;
	if (row->has_runs && row->timed.runs_in_scope > 0) {
		program->last.hook_nsec += row->hook_share * collector->table.scale.timed_seconds *
					   NSEC_PER_SEC;
		program->last.hook_runs += row->timed.runs_in_scope;
	}
	return 0;
}

static int add_line(struct collector *collector, struct diff_item item,
		    const struct annotated_line *line)
{
	enum diff_level level = collector->diff->opts.level;

	item.samples = line->own.samples;
	item.file = intern(collector, level == DIFF_LINES ? base_name(line->file) : "");
	item.text = intern_source(collector, level == DIFF_LINES ? line->text : "");
	item.line = level == DIFF_LINES ? line->line : 0;
	if (!item.file || !item.text)
		return -ENOMEM;

	find_program(collector->side, &item)->last.samples += item.samples;
	return array__push(&collector->side->items, item);
}

static int add_function(struct collector *collector, struct diff_item item,
			const struct function *function)
{
	bool is_apart = collector->diff->opts.level != DIFF_PROGRAMS;
	struct annotation annotation __autoannotation;
	int err = annotation__init(&annotation, &collector->annotator, function);

	item.function = intern(collector, is_apart ? function->name : "");
	item.func_index = is_apart ? function->index : 0;
	if (!item.function)
		return -ENOMEM;

	array__for_each(line, &annotation.lines)
		err = err ?: add_line(collector, item, line);
	if (!annotation.lines.nr || annotation.no_line.tally.heat.total.samples)
		err = err ?: add_line(collector, item, &annotation.no_line);
	return err;
}

/* The main function stands for the whole program, even in samples whose chain has lost it. */
static int add_stages(struct collector *collector, struct diff_item item,
		      const struct prog_row *row)
{
	struct diff_program *program = find_program(collector->side, &item);
	stage_sums sums __autofree_array = {};
	int err = row ? stages__sum_up(&row->stages, &sums) : 0;

	item.function = item.program;
	item.file = item.text = intern(collector, "");
	item.samples = row ? row->total.samples : 0;
	program->last.samples += item.samples;
	program->lacks_stages |= item.samples && !prog_row__has_stages(row);
	if (err || !item.file || array__push(&collector->side->items, item))
		return -ENOMEM;

	array__for_each(sum, &sums) {
		item.function = intern(collector, sum->name);
		item.samples = sum->total.samples;
		if (!item.function ||
		    (item.function != item.program && array__push(&collector->side->items, item)))
			return -ENOMEM;
	}
	return 0;
}

static bool is_selected(const struct collector *collector, const struct function *function)
{
	const struct word_list *progs = collector->diff->opts.progs;

	if (!progs->words.nr)
		return !bpf_name__is_ours(function->name);
	return annotator__is_in(&collector->annotator, function, progs);
}

static int visit(struct collector *collector, const struct function *function)
{
	const struct function *main_function = annotator__main_of(&collector->annotator, function);
	const struct prog_row *row = prog_table__find(&collector->table, function->prog_id);
	bool is_known = hash_index__find_u64(&collector->active, (uintptr_t)main_function);
	struct diff_item item = { .prog_id = function->prog_id };

	/* Sampled functions come first. The rest of their programs is there to be matched. */
	if (!is_known && ((!function->heat.total.samples &&
			   (!row || row->is_idle || (!row->runs.runs && !row->hook.samples))) ||
			  !is_selected(collector, main_function)))
		return 0;

	item.program = intern(collector, main_function->name);
	item.type = intern(collector, function__type(function).text);
	if (!item.program || !item.type)
		return -ENOMEM;

	if (!is_known &&
	    (hash_index__add_u64(&collector->active, (uintptr_t)main_function, collector) ||
	     add_program(collector, &item, row)))
		return -ENOMEM;
	if (collector->diff->opts.level == DIFF_INLINED)
		return is_known ? 0 : add_stages(collector, item, row);
	return add_function(collector, item, function);
}

/* Makes the sums of the recording that was just collected one observation of @program. */
static void observe(struct diff_program *program, u64 all_samples)
{
	const struct diff_sums *sums = &program->last;
	struct estimate share = estimate__proportion(sums->samples, all_samples);
	double drift = LEAST_RUN_TIME_NOISE * LEAST_RUN_TIME_NOISE;

	program->nr_active = max(program->nr_active, sums->nr_active);
	program->samples += sums->samples;
	program->hook_samples += sums->hook_samples;
	program->nsec += sums->nsec;
	observations__add(&program->shares, share.value, share.variance, 0);

	if (sums->nsec > 0) {
		observations__add(&program->run_times, sums->nsec / sums->runs,
				  sums->counting / (sums->runs * sums->runs),
				  sums->drift / (sums->runs * sums->runs));
		drift = sums->drift / (sums->nsec * sums->nsec);
	}
	if (sums->hook_samples && sums->hook_runs > 0) {
		double time = sums->hook_nsec / sums->hook_runs;

		observations__add(&program->hook_times, time,
				  time * time / (double)sums->hook_samples,
				  time * time * (drift + LEAST_RATE_NOISE * LEAST_RATE_NOISE));
	}
	program->last = (struct diff_sums){};
}

int diff__collect(struct diff *diff, enum diff_side side, const struct event_choice *input)
{
	struct collector collector __cleanup(collector__deinit) = { diff, &diff->sides[side] };
	int err = annotator__init(&collector.annotator, input, NULL);

	err = err ?: prog_table__init(&collector.table, input->profile, &(struct progs_opts){});
	array__for_each(function, &collector.annotator.functions)
		err = err ?: visit(&collector, *function);

	collector.side->samples += input->whole.samples;
	array__for_each(program, &collector.side->programs) {
		observe(*program, input->whole.samples);
		collector.side->most_samples = max(collector.side->most_samples,
						   (*program)->samples);
		collector.side->most_nsec = max(collector.side->most_nsec, (*program)->nsec);
	}
	return err;
}

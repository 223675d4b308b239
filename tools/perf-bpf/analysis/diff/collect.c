// SPDX-License-Identifier: GPL-2.0-only
/* Reduces one recording to the items that a diff compares. */
#include "analysis/annotate/annotation.h"
#include "analysis/bpf/prog-name.h"
#include "analysis/diff/diff.h"

/* No clock is steady enough for less. */
#define LEAST_RUN_TIME_NOISE 0.01

struct collector {
	struct diff *diff;
	struct diff_recording *side;
	struct annotator annotator;
	struct hash_index active; /* the main functions of programs that ran */
};

static void collector__deinit(struct collector *collector)
{
	annotator__deinit(&collector->annotator);
	hash_index__deinit(&collector->active);
}

static struct diff_program *find_program(const struct diff_recording *side,
					 const struct diff_item *item)
{
	array__for_each(program, &side->programs) {
		if (program->name == item->program && program->type == item->type)
			return program;
	}
	return NULL;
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

/* The squared standard error of a ratio, times the runs squared, so that programs' add up. */
static double run_time_spread(const struct prog_facts *facts)
{
	double mean = (double)facts->total.nsec / (double)facts->total.runs, sum = 0;
	double floor = LEAST_RUN_TIME_NOISE * (double)facts->total.nsec;
	double nr = (double)facts->intervals.nr;

	array__for_each(interval, &facts->intervals) {
		double excess = (double)interval->count.nsec - mean * (double)interval->count.runs;

		sum += excess * excess;
	}

	/* A few runs tell little, however alike they are: take each to vary by its own length. */
	return (nr > 1 ? sum * nr / (nr - 1) : 0) + floor * floor +
	       mean * mean * (double)facts->total.runs;
}

static int add_program(struct collector *collector, const struct diff_item *item,
		       const struct prog_facts *facts)
{
	struct diff_program *program = find_program(collector->side, item);

	if (!program) {
		if (array__push(&collector->side->programs,
				(struct diff_program){ item->program, item->type }))
			return -ENOMEM;
		program = find_program(collector->side, item);
	}

	program->nr_active++;
	if (facts && facts->total.runs) {
		program->runs.runs += facts->total.runs;
		program->runs.nsec += facts->total.nsec;
		program->run_time_variance += run_time_spread(facts);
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

	find_program(collector->side, &item)->samples += item.samples;
	return array__push(&collector->side->items, item);
}

static int add_function(struct collector *collector, struct diff_item item,
			const struct bpf_function *function)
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

static bool is_selected(const struct collector *collector, const struct bpf_function *function)
{
	const struct word_list *progs = collector->diff->opts.progs;

	if (!progs->words.nr)
		return !bpf_name__is_ours(function->name);
	return annotator__is_in(&collector->annotator, function, progs);
}

static int visit(struct collector *collector, const struct bpf_function *function)
{
	const struct bpf_function *main_function = annotator__main_of(&collector->annotator,
								      function);
	const struct facts *all_facts = &profile__env(collector->annotator.profile)->facts;
	const struct prog_facts *facts = facts__prog(all_facts, function->prog_id);
	bool is_known = hash_index__find_u64(&collector->active, (uintptr_t)main_function);
	struct diff_item item = { .prog_id = function->prog_id };

	/* Sampled functions come first. The rest of their programs is there to be matched. */
	if (!is_known && ((!function->heat.total.samples && !(facts && facts->total.runs)) ||
			  !is_selected(collector, main_function)))
		return 0;

	item.program = intern(collector, main_function->name);
	item.type = intern(collector, bpf_function__type(function).text);
	if (!item.program || !item.type)
		return -ENOMEM;

	if (!is_known &&
	    (hash_index__add_u64(&collector->active, (uintptr_t)main_function, collector) ||
	     add_program(collector, &item, facts)))
		return -ENOMEM;
	return add_function(collector, item, function);
}

int diff__collect(struct diff *diff, enum diff_side side)
{
	struct collector collector __cleanup(collector__deinit) = { diff, &diff->sides[side] };
	int err = annotator__init(&collector.annotator, &collector.side->chosen, NULL);

	array__for_each(function, &collector.annotator.functions)
		err = err ?: visit(&collector, *function);

	array__for_each(program, &collector.side->programs) {
		double runs = (double)program->runs.runs;

		program->run_time_variance /= runs * runs ?: 1;
	}
	return err;
}

// SPDX-License-Identifier: GPL-2.0-only
/* diff --fail-above: a check for CI, which never passes on what it cannot know. */
#include <math.h>

#include "analysis/diff/diff.h"

/*
 * Any machine has programs that run now and then, and whose time is mere noise. Doubt about one
 * does not hold up the gate if it cost less than this part of the costliest.
 */
#define NEGLIGIBLE 0.01

/* Half of all comparisons of a program with itself come out over a limit of 0. That is no doubt. */
#define MIN_TELLING_SLOWDOWN 0.05

static const struct diff_row *worst_row(const struct diff *diff, double limit)
{
	const struct diff_row *worst = NULL;

	array__for_each(row, &diff->rows) {
		if (row->own.verdict == VERDICT_WORSE && row->own.slowdown > limit &&
		    (!worst || row->own.slowdown > worst->own.slowdown))
			worst = row;
	}
	return worst;
}

static bool matters(const struct diff *diff, const struct diff_row *row, enum diff_side side)
{
	const struct diff_program *program = diff__program(diff, side, diff_row__item(row));
	const struct diff_recording *all = &diff->sides[side];

	return program && ((double)program->samples > NEGLIGIBLE * (double)all->most_samples ||
			   program->nsec > NEGLIGIBLE * all->most_nsec);
}

static enum gate_outcome judge_program(const struct diff *programs, const struct diff_row *row,
				       double limit, bool has_added)
{
	if (row->hook.verdict == VERDICT_WORSE && row->hook.slowdown > limit)
		return GATE_HOOK_FAILED;
	if (!matters(programs, row, OLD) && !matters(programs, row, NEW))
		return GATE_PASSED;
	if (row->own.verdict == VERDICT_NONE)
		return GATE_NO_RUN_TIMES;
	if (!row->item[NEW] && has_added)
		return GATE_RENAMED;
	return row->own.slowdown > limit && row->own.slowdown > MIN_TELLING_SLOWDOWN ?
		       GATE_TOO_NOISY :
		       GATE_PASSED;
}

int gate__init(struct gate *gate, const struct diff *diff, double limit)
{
	struct diff *programs = &gate->programs;
	bool has_added = false, has_common = false;
	struct diff_opts opts = diff->opts;

	/* Many lines that each grew a little may add up to too much, so judge whole programs too. */
	opts.level = DIFF_PROGRAMS;
	if (diff__init(programs, diff->inputs, &opts))
		return -ENOMEM;

	gate->outcome = GATE_FAILED;
	gate->row = worst_row(diff, limit) ?: worst_row(programs, limit);
	if (gate->row)
		return 0;

	array__for_each(row, &programs->rows) {
		has_added |= !row->item[OLD] && matters(programs, row, NEW);
		has_common |= row->item[OLD] && row->item[NEW];
	}
	gate->outcome = has_common ? GATE_PASSED : GATE_NOTHING_IN_COMMON;
	for (size_t i = 0; gate->outcome == GATE_PASSED && i < programs->rows.nr; i++) {
		gate->outcome = judge_program(programs, &programs->rows.items[i], limit, has_added);
		gate->row = gate->outcome == GATE_PASSED ? NULL : &programs->rows.items[i];
	}
	return 0;
}

void gate__deinit(struct gate *gate)
{
	diff__deinit(&gate->programs);
}

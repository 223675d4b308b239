// SPDX-License-Identifier: GPL-2.0-only
/* Makes a row for each program, charges the profile's samples to them, and picks those to show. */
#include "analysis/progs/progs.h"

#include <math.h>

#include "analysis/bpf/prog-name.h"
#include "analysis/progs/lines.h"
#include "env/select.h"

/* Our own programs are shown only if they cost enough to disturb the rest. */
#define OWN_MIN_SHARE 0.001

struct prog_row *prog_table__new_row(struct prog_table *table)
{
	struct prog_row *row = arena__alloc(&table->arena, sizeof(*row));

	return row && !array__push(&table->all, row) ? row : NULL;
}

struct prog_row *prog_table__find(const struct prog_table *table, u32 id)
{
	return hash_index__find_u64(&table->by_key, id);
}

/* Finds or adds the row for @key, which is from charge__key(). NULL when out of memory. */
static struct prog_row *row_for(struct prog_table *table, u64 key)
{
	struct prog_row *row = hash_index__find_u64(&table->by_key, key);

	if (row)
		return row;
	row = prog_table__new_row(table);
	if (!row || hash_index__add_u64(&table->by_key, key, row))
		return NULL;
	row->id = key <= U32_MAX ? key : 0;
	return row;
}

static int add_known_progs(struct prog_table *table)
{
	const struct perf_env *env = prog_table__env(table);
	struct prog_tree progs = env->progs;
	struct prog *prog;

	RB_FOREACH(prog, prog_tree, &progs) {
		if (!row_for(table, prog->info.id))
			return -ENOMEM;
	}
	array__for_each(facts, &env->facts.progs) {
		bool matters = (*facts)->total.runs || (*facts)->attached.nr;

		if (matters && !row_for(table, (*facts)->id))
			return -ENOMEM;
	}
	return 0;
}

/* If the recording does not describe a program, its symbol still says "bpf_prog_TAG_NAME". */
static int name_by_symbol(struct prog_table *table, struct prog_row *row, const struct frame *frame)
{
	const char *symbol = frame->place.symbol, *name = bpf_symbol__name(symbol);

	row->name = *name ? name : symbol;
	row->tag = arena__strndup(&table->arena, symbol + strlen("bpf_prog_"), 2 * BPF_TAG_SIZE);
	return row->tag ? 0 : -ENOMEM;
}

static int add_frame(struct prog_table *table, const struct frame *frame)
{
	enum frame_role role = frame__role(frame);
	const char *symbol = frame->place.symbol;
	struct prog_row *row;

	if (role != ROLE_PROG && role != ROLE_TRAMPOLINE && role != ROLE_INTERPRETER)
		return 0;

	row = table->row_of_frame[frame->id] = row_for(table, charge__key(frame, role));
	if (!row)
		return -ENOMEM;

	if (role == ROLE_PROG) {
		/* Name it after its main function, which is the first that the kernel announces. */
		if (frame->place.prog || (row->name && row->first_dso <= frame->at.dso->index))
			return 0;
		row->first_dso = frame->at.dso->index;
		return name_by_symbol(table, row, frame);
	}
	row->is_overhead = true;
	row->name = symbol;
	if (role == ROLE_INTERPRETER)
		row->type = "interpreter";
	else
		row->type = starts_with(symbol, "bpf_dispatcher") ? "dispatcher" : "trampoline";
	return 0;
}

static int add_sampled_progs(struct prog_table *table)
{
	const struct profile *profile = table->charger.profile;
	int err = 0;

	table->row_of_frame = calloc(profile__nr_frames(profile) + 1, sizeof(*table->row_of_frame));
	if (!table->row_of_frame)
		return -ENOMEM;
	for (size_t id = 0; !err && id < profile__nr_frames(profile); id++)
		err = add_frame(table, profile__frame(profile, id));
	return err;
}

static int name_filter(struct prog_table *table, struct prog_row *row,
		       const struct billed_prog *filter)
{
	const struct stack_origin *origin = filter->first ? filter->first->origin : NULL;
	const struct timeline *timeline = &table->charger.profile->recording.session.timeline;
	struct owner owner = { .uid = U32_MAX };

	row->is_filter = true;
	row->name = filter->name;
	row->type = filter->type;
	if (origin) {
		owner.pid = origin->pid;
		owner.comm = origin->process ?: "";
		owner.cgroup = timeline__cgroup(timeline, origin->cgroup) ?: "";
		row->owner = arena__copy(&table->arena, &owner, sizeof(owner));
	}
	return origin && !row->owner ? -ENOMEM : array__push(&row->attached, filter->attached);
}

/* The part of @row that @stack's payer pays. NULL when out of memory. */
static struct prog_payer *payer_of(struct prog_table *table, struct prog_row *row,
				   const struct stack *stack)
{
	return prog_table__payer(table, row, stack__payer(stack, table->charger.profile));
}

static int tell_observer(const struct prog_table *table, const struct prog_row *row,
			 const struct stack *stack, enum row_charge as)
{
	const struct row_observer *observer = &table->observer;

	return observer->charged ? observer->charged(observer->ctx, row, stack, as) : 0;
}

static int add_to_total(struct prog_table *table, struct prog_row *row, const struct stack *stack,
			bool is_own, bool is_self)
{
	struct prog_payer *payer = payer_of(table, row, stack);
	double share = cost_scale__share(&table->scale, stack->cost);

	if (!payer)
		return -ENOMEM;
	cost__add(&row->total, stack->cost);
	payer->total_share += share;
	if (is_own) {
		cost__add(&row->own, stack->cost);
		payer->own_share += share;
	}
	if (is_self) {
		cost__add(&row->self, stack->cost);
		payer->self_share += share;
	}
	return tell_observer(table, row, stack, is_own ? CHARGED_OWN : CHARGED_NESTED);
}

static int keep_for_detail(struct prog_row *row, const struct stack *stack)
{
	if (row->stacks.nr && row->stacks.items[row->stacks.nr - 1] == stack)
		return 0;
	return array__push(&row->stacks, stack);
}

static int bill_stack(struct prog_table *table, const struct stack *stack, const struct bill *bill)
{
	struct prog_row *row = row_for(table, bill->prog->key);
	double share = cost_scale__share(&table->scale, stack->cost);
	struct prog_payer *payer;

	if (!row || (bill->prog->type && !row->is_filter && name_filter(table, row, bill->prog)))
		return -ENOMEM;
	if (bill->is_in_filter)
		return add_to_total(table, row, stack, true, true);

	payer = payer_of(table, row, stack);
	if (!payer || (bill->kind == HOOK_SLOW_SYSCALL && keep_for_detail(row, stack)))
		return -ENOMEM;
	payer->hook_share += share;
	payer->slow_path_share += bill->kind == HOOK_SLOW_SYSCALL ? share : 0;
	cost__add(&row->hook, stack->cost);
	cost__add(&row->hook_parts[bill->kind], stack->cost);
	if (bill->is_estimate)
		cost__add(&row->estimated_hook, stack->cost);
	return tell_observer(table, row, stack, CHARGED_HOOK);
}

static int charge_source(struct prog_table *table, struct prog_row *row, const struct stack *stack,
			 const struct charge *charge, struct prog_lines *lines)
{
	struct line_entry *line = prog_lines__charge(lines, row, charge->frames, stack->cost);
	const struct prog *prog = charge->frames->frame->place.prog;
	const struct cost_node *stage;

	if (!line ||
	    (prog && !row->inlines &&
	     symbolizer__inlines(lines->profile->recording.symbolizer, prog, &row->inlines)))
		return -ENOMEM;
	if (!prog_row__has_stages(row))
		return 0;

	stage = cost_trees__add_stages(&table->stages, &row->stages, &table->charger, stack,
				       charge->frames, charge->outermost);
	return stage ? array__push(&line->stages,
				   (struct stage_cost){ stage, stack->cost.period }) :
		       -ENOMEM;
}

static void set_hottest(struct prog_row *row, const struct line_entry *entry)
{
	const struct cost_node *stage = stages__of_line(&row->stages, entry->stages.items,
							entry->stages.nr);

	row->hottest = entry->line;
	row->hottest_stage = stage ? stage->name : NULL;
}

static int charge_stack(struct prog_table *table, const struct stack *stack,
			struct prog_lines *lines)
{
	const struct bill *bill = stack__bill(stack);
	bool is_innermost = !bill;
	struct charge charge;

	if (bill && bill_stack(table, stack, bill))
		return -ENOMEM;

	charger__for_each(&charge, &table->charger, stack) {
		struct prog_row *row = table->row_of_frame[charge.frames->frame->id];

		if (charge.is_interrupted)
			break;

		/* A trampoline, or the interpreter, keeps only what no program is billed for. */
		if (bill && row->is_overhead)
			continue;
		if (add_to_total(table, row, stack, is_innermost, !charge.frames->callee))
			return -ENOMEM;
		is_innermost = false;

		if (!row->is_overhead && (keep_for_detail(row, stack) ||
					  charge_source(table, row, stack, &charge, lines)))
			return -ENOMEM;
	}
	return table->charger.err;
}

static int charge_stacks(struct prog_table *table)
{
	struct profile *profile = table->charger.profile;
	struct prog_lines lines __cleanup(prog_lines__deinit) = { profile };

	array__for_each(stack, &profile->stacks) {
		if (cost_scale__counts(&table->scale,
				       profile__event(profile, (*stack)->key.event)) &&
		    charge_stack(table, *stack, &lines))
			return -ENOMEM;
	}

	array__for_each(row, &table->all) {
		if (cost_node__sort(&(*row)->stages))
			return -ENOMEM;
	}

	array__sort(&lines.all, prog_lines__compare);
	array__for_each(entry, &lines.all) {
		struct prog_row *row = (*entry)->row;

		/* The compiler gives line 0 to code that belongs to several. */
		if (!row->hottest.source.line && (*entry)->line.source.line)
			set_hottest(row, *entry);
	}
	return 0;
}

static bool is_idle(const struct prog_row *row)
{
	if (row->is_ours)
		return !(prog_row__bill(row) >= OWN_MIN_SHARE);
	return !row->total.samples && !row->hook.samples && row->source == COST_SAMPLED &&
	       (!row->runs.runs || row->is_out_of_scope);
}

static bool is_selected(const struct prog_table *table, const struct prog_row *row,
			const struct word_list *selectors)
{
	struct buf symbol __autobuf = {};

	if (row->prog)
		return prog__is_selected(row->prog, prog_table__env(table), selectors);
	if (!row->tag)
		return word_list__has(selectors, row->name ?: "") ||
		       (row->is_filter && word_list__has(selectors, row->type));
	buf__printf(&symbol, "bpf_prog_%s_%s", row->tag, row->name);
	return bpf_symbol__is_selected(buf__string(&symbol), row->id, selectors);
}

bool prog_table__has(const struct prog_table *table, char *selector)
{
	const struct word_list one = { .words = { &selector, 1 } };

	array__for_each(row, &table->all) {
		if (is_selected(table, *row, &one))
			return true;
	}
	return false;
}

static bool is_wanted(const struct prog_table *table, const struct prog_row *row,
		      const struct progs_opts *opts)
{
	if (table->has_selectors)
		return is_selected(table, row, opts->selectors);
	return !row->is_idle || opts->with_idle;
}

static int choose_rows(struct prog_table *table, const struct progs_opts *opts)
{
	array__for_each(entry, &table->all) {
		struct prog_row *row = *entry;

		/* A trampoline that was only ever a caller in stacks has no cost to show. */
		if (row->is_overhead && !row->total.samples)
			continue;

		row->is_ours = row->name && bpf_name__is_ours(row->name);
		row->is_idle = is_idle(row);
		table->nr_idle += row->is_idle && !row->is_ours;
		if (is_wanted(table, row, opts) && array__push(&table->rows, row))
			return -ENOMEM;
	}
	return 0;
}

static double weight(const struct prog_row *row)
{
	if (!isnan(row->total_share))
		return prog_row__bill(row);
	return isnan(row->self_share) ? 0 : row->self_share;
}

int prog_rows__compare(const void *left, const void *right)
{
	const struct prog_row *a = *(struct prog_row *const *)left;
	const struct prog_row *b = *(struct prog_row *const *)right;
	int order = compare(weight(b), weight(a));

	order = order ?: compare(b->total.samples, a->total.samples);
	order = order ?: compare(b->source, a->source);
	order = order ?: compare(a->id, b->id);
	order = order ?: strcmp(a->name ?: "", b->name ?: "");
	return order ?: strcmp(a->tag ?: "", b->tag ?: "");
}

int prog_table__init(struct prog_table *table, struct profile *profile,
		     const struct progs_opts *opts)
{
	int err;

	*table = (struct prog_table){ .has_selectors = opts->selectors &&
						       opts->selectors->words.nr };
	table->observer = opts->observer;
	cost_scale__init(&table->scale, profile);

	err = charger__init(&table->charger, profile);
	err = err ?: add_known_progs(table);
	err = err ?: add_sampled_progs(table);
	err = err ?: charge_stacks(table);
	err = err ?: prog_table__describe(table);
	err = err ?: prog_table__find_troubled_maps(table);
	err = err ?: prog_table__time_runs(table);
	err = err ?: prog_table__compute_shares(table);
	err = err ?: choose_rows(table, opts);
	array__sort(&table->rows, prog_rows__compare);
	return err || !opts->group_by ? err : prog_table__group(table, opts->group_by);
}

void prog_table__deinit(struct prog_table *table)
{
	array__for_each(row, &table->all) {
		array__deinit(&(*row)->stacks);
		array__deinit(&(*row)->merged);
		array__deinit(&(*row)->payers);
		array__deinit(&(*row)->entries);
		array__deinit(&(*row)->attached);
		array__deinit(&(*row)->troubled_maps);
		array__deinit(&(*row)->tail_call_maps);
	}
	array__for_each(array, &table->tail_call_maps)
		array__deinit(&(*array)->users);
	array__deinit(&table->tail_call_maps);
	array__deinit(&table->rows);
	array__deinit(&table->all);
	hash_index__deinit(&table->by_key);
	hash_index__deinit(&table->payers);
	hash_index__deinit(&table->lock_costs);
	cost_trees__deinit(&table->stages);
	free(table->row_of_frame);
	arena__deinit(&table->arena);
	charger__deinit(&table->charger);
	*table = (struct prog_table){};
}

// SPDX-License-Identifier: GPL-2.0-only
#include "analysis/progs/detail.h"

#include "analysis/bpf/prog-name.h"

#define UNKNOWN "[unknown]"

static struct prog_part *add_part(prog_parts *parts, const char *name, u32 number)
{
	if (!name || array__push(parts, (struct prog_part){ name, number }))
		return NULL;
	return &parts->items[parts->nr - 1];
}

static struct prog_part *part_named(prog_parts *parts, const char *name)
{
	array__for_each(part, parts) {
		if (streq(part->name, name))
			return part;
	}
	return add_part(parts, name, 0);
}

static struct prog_part *map_part(struct prog_detail *detail, struct prog_table *table, u32 id)
{
	struct prog_part *part;
	const char *name;

	array__for_each(known, &detail->maps) {
		if (known->number == id)
			return known;
	}
	if (callsites__map_name(&table->charger.sites, detail->row->prog, id, &name))
		return NULL;
	part = add_part(&detail->maps, name, id);
	if (part)
		part->health = prog_table__map_health(table, id);
	return part;
}

static int list_parts(struct prog_detail *detail, struct prog_table *table)
{
	const struct prog *prog = detail->row->prog;
	const void *id;

	for (u32 i = 0; i < prog__nr_funcs(prog); i++) {
		struct buf name __autobuf = {};
		const char *copy;

		prog__print_func_name(prog, prog_table__env(table), i, &name);
		copy = arena__strdup(&detail->arena, buf__string(&name));
		if (name.err || !add_part(&detail->funcs, copy, i))
			return -ENOMEM;
	}
	for (u32 i = 0; (id = prog__item(prog, PROG_MAP_IDS, i)); i++) {
		if (!map_part(detail, table, load_u32(id, false)))
			return -ENOMEM;
	}
	return 0;
}

static int charge_part(struct prog_part *part, const struct stack *stack, const struct frame *frame,
		       bool is_leaf)
{
	if (!part)
		return -ENOMEM;
	if (part->last_stack != stack)
		cost__add(&part->total, stack->cost);
	if (is_leaf)
		cost__add(&part->self, stack->cost);
	if (stack->cost.period >= part->max_period) {
		part->max_period = stack->cost.period;
		part->frame = frame;
	}
	part->last_stack = stack;
	return 0;
}

/*
 * Charges the helper that @at was calling, and its map. We prefer the name in the program's code,
 * because a helper that ends in a jump to another function is missing from the call chain.
 */
static int charge_call(struct prog_detail *detail, struct prog_table *table,
		       const struct stack *stack, const struct charged_frame *at)
{
	const struct frame *sampled = profile__frame(table->charger.profile, stack->frames[0]);
	const struct callsite *site = charger__callsite(&table->charger, at);
	const char *name;
	int err;

	if (!site || site->kind == CALLSITE_NONE)
		return site ? 0 : -ENOMEM;
	name = site->kind == CALLSITE_HELPER ? site->callee : NULL;
	name = name ?: at->callee->place.symbol ?: UNKNOWN;

	err = charge_part(part_named(&detail->helpers, name), stack, at->frame,
			  !at->callee || (at->callee == sampled &&
					  streq(name, sampled->place.symbol ?: UNKNOWN)));
	if (err || !site->map_id)
		return err;
	return charge_part(map_part(detail, table, site->map_id), stack, at->frame, false);
}

static struct prog_part *func_part(struct prog_detail *detail, const struct frame *frame)
{
	if (detail->row->prog)
		return &detail->funcs.items[frame->place.func];
	return part_named(&detail->funcs, bpf_symbol__name(frame->place.symbol));
}

static int add_charge(struct prog_detail *detail, struct prog_table *table, struct prog_row *row,
		      const struct stack *stack, const struct charge *charge)
{
	struct line_entry *line = prog_lines__charge(&detail->lines, row, charge->frames,
						     stack->cost);
	int err = line ? charge_call(detail, table, stack, charge->frames) : -ENOMEM;

	err = err   ?:
		      cost_trees__add_helper(&detail->trees, &line->helpers, &table->charger, stack,
					     charge);
	charge__for_each_frame(at, charge) {
		if (err)
			break;
		err = charge_part(func_part(detail, at->frame), stack, at->frame, !at->callee);
	}
	return err;
}

static int charge_stack(struct prog_detail *detail, struct prog_table *table, struct prog_row *row,
			const struct stack *stack)
{
	struct charge charge;

	charger__for_each(&charge, &table->charger, stack) {
		if (!charge.is_interrupted && table->row_of_frame[charge.frames->frame->id] == row)
			return add_charge(detail, table, row, stack, &charge);
	}
	return table->charger.err;
}

static int compare_parts(const void *left, const void *right)
{
	const struct prog_part *a = left, *b = right;
	int order = compare(b->total.period, a->total.period);

	order = order ?: compare(a->number, b->number);
	return order ?: strcmp(a->name, b->name);
}

static int compare_slowed(const void *left, const void *right)
{
	const struct slowed_process *a = *(struct slowed_process *const *)left;
	const struct slowed_process *b = *(struct slowed_process *const *)right;

	return compare(b->cost.period, a->cost.period) ?: strcmp(a->name ?: "", b->name ?: "");
}

static int list_slowed(struct prog_detail *detail, const struct prog_table *table)
{
	const struct profile *profile = table->charger.profile;
	struct hash_index index __cleanup(hash_index__deinit) = {};

	array__for_each(entry, &detail->row->stacks) {
		const struct stack *stack = *entry;
		const struct bill *bill = stack__bill(stack);
		struct slowed_process *process;
		u64 hash;

		if (!bill || bill->kind != HOOK_SLOW_SYSCALL || bill->prog->key != detail->row->id)
			continue;

		hash = hash_mix(hash_pointer(stack->origin->process), stack->origin->cgroup);
		process = hash_index__find_u64(&index, hash);
		if (!process) {
			process = arena__alloc(&detail->arena, sizeof(*process));
			if (!process || array__push(&detail->slowed, process) ||
			    hash_index__add_u64(&index, hash, process))
				return -ENOMEM;
			process->name = stack->origin->process;
			process->cgroup = stack__payer(stack, profile).cgroup;
		}
		cost__add(&process->cost, stack->cost);
	}
	array__sort(&detail->slowed, compare_slowed);
	return 0;
}

int prog_detail__init(struct prog_detail *detail, struct prog_table *table, struct prog_row *row)
{
	struct profile *profile = table->charger.profile;
	int err;

	*detail = (struct prog_detail){ row, .lines = { profile } };
	if (row->is_overhead || row->is_filter)
		return 0;

	err = row->prog ? list_parts(detail, table) : 0;
	if (!err && row->hook_parts[HOOK_SLOW_SYSCALL].samples)
		err = list_slowed(detail, table);
	array__for_each(stack, &row->stacks)
		err = err ?: charge_stack(detail, table, row, *stack);

	array__sort(&detail->funcs, compare_parts);
	array__sort(&detail->helpers, compare_parts);
	array__sort(&detail->maps, compare_parts);
	array__sort(&detail->lines.all, prog_lines__compare);
	array__for_each(line, &detail->lines.all)
		err = err ?: cost_node__sort(&(*line)->helpers);

	detail->lacks_object = row->hottest.source.line && !row->inlines &&
			       symbolizer__shows_inlines(profile->recording.symbolizer);
	return err ?: stages__sum_up(&row->stages, &detail->inlined);
}

void prog_detail__deinit(struct prog_detail *detail)
{
	array__deinit(&detail->funcs);
	array__deinit(&detail->helpers);
	array__deinit(&detail->maps);
	array__deinit(&detail->slowed);
	array__deinit(&detail->inlined);
	cost_trees__deinit(&detail->trees);
	prog_lines__deinit(&detail->lines);
	arena__deinit(&detail->arena);
}

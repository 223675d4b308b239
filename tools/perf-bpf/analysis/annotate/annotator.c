// SPDX-License-Identifier: GPL-2.0-only
#include "analysis/annotate/annotator.h"

#include "analysis/bpf/prog-name.h"
#include "env/hook.h"
#include "env/select.h"

static u64 key_of(u32 prog_id, u32 index)
{
	return (u64)prog_id << 32 | index;
}

static struct function *add_function(struct annotator *annotator, u64 key, struct function function)
{
	struct function *copy = arena__copy(&annotator->arena, &function, sizeof(function));

	if (!copy || !function.name || !function.symbol ||
	    array__push(&annotator->functions, copy) ||
	    hash_index__add_u64(&annotator->index, key, copy))
		return NULL;
	return copy;
}

static const char *keep(struct annotator *annotator, struct buf *text)
{
	const char *copy = arena__strdup(&annotator->arena, buf__string(text));

	return text->err ? NULL : copy;
}

static int add_described(struct annotator *annotator, const struct prog *prog, u32 index)
{
	const struct perf_env *env = profile__env(annotator->profile);
	struct function function = { prog, index, prog->info.id };
	struct buf symbol __autobuf = {}, name __autobuf = {};

	prog__func_symbol(prog, perf_env__prog_btf(env, prog), index, &symbol);
	prog__print_func_name(prog, env, index, &name);
	function.symbol = keep(annotator, &symbol);
	function.name = name.len || name.err ? keep(annotator, &name) : function.symbol;
	return add_function(annotator, key_of(prog->info.id, index), function) ? 0 : -ENOMEM;
}

static int list_described(struct annotator *annotator)
{
	struct prog_tree progs = profile__env(annotator->profile)->progs;
	struct prog *prog;

	RB_FOREACH(prog, prog_tree, &progs) {
		for (u32 i = 0; i < prog__nr_funcs(prog); i++) {
			if (add_described(annotator, prog, i))
				return -ENOMEM;
		}
	}
	return 0;
}

/* For a function that the recording names but does not describe. NULL when out of memory. */
static struct function *undescribed(struct annotator *annotator, const struct frame *frame,
				    const char *name)
{
	u64 key = hash_pointer(frame->place.symbol) | BIT(31);
	struct function *known = hash_index__find_u64(&annotator->index, key);
	struct function function = {
		.prog_id = frame->at.dso ? frame->at.dso->prog_id : 0,
		.name = *name ? name : frame->place.symbol,
		.symbol = frame->place.symbol,
	};

	return known ?: add_function(annotator, key, function);
}

static int place_frame(struct annotator *annotator, const struct frame *frame)
{
	const struct place *place = &frame->place;
	const char *name = place->symbol ? bpf_symbol__name(place->symbol) : NULL;
	struct function **function = &annotator->by_frame[frame->id];

	if (place->prog) {
		*function = hash_index__find_u64(&annotator->index,
						 key_of(place->prog->info.id, place->func));

		/* The kernel may know a main function by another tag than its program does. */
		if (*function && name)
			(*function)->symbol = place->symbol;
		return 0;
	}
	if (!name)
		return 0;

	*function = undescribed(annotator, frame, name);
	return *function ? 0 : -ENOMEM;
}

int function__charge(struct function *function, const struct stack *stack, bool is_self,
		     bool is_interrupted)
{
	if (function->stacks.nr && function->stacks.items[function->stacks.nr - 1] == stack)
		return 0;

	if (is_self)
		cost__add(&function->heat.self, stack->cost);
	cost__add(is_interrupted ? &function->heat.interrupted : &function->heat.total,
		  stack->cost);
	return array__push(&function->stacks, stack);
}

static int charge_stack(struct annotator *annotator, const struct stack *stack)
{
	struct charge charge;

	charger__for_each(&charge, &annotator->charger, stack) {
		charge__for_each_frame(at, &charge) {
			struct function *function = annotator->by_frame[at->frame->id];

			if (function &&
			    function__charge(function, stack, !at->callee, charge.is_interrupted))
				return -ENOMEM;
		}
	}
	return annotator->charger.err;
}

static int compare_functions(const void *left, const void *right)
{
	const struct function *a = *(struct function *const *)left;
	const struct function *b = *(struct function *const *)right;

	if (a->heat.total.period != b->heat.total.period)
		return compare(b->heat.total.period, a->heat.total.period);
	if (a->heat.total.samples != b->heat.total.samples)
		return compare(b->heat.total.samples, a->heat.total.samples);
	if (a->heat.interrupted.samples != b->heat.interrupted.samples)
		return compare(b->heat.interrupted.samples, a->heat.interrupted.samples);
	if (a->prog_id != b->prog_id)
		return compare(a->prog_id, b->prog_id);
	return compare(a->index, b->index) ?: strcmp(a->symbol, b->symbol);
}

int annotator__init(struct annotator *annotator, const struct event_choice *chosen,
		    const char *source_dir)
{
	struct profile *profile = chosen->profile;
	int err;

	*annotator = (struct annotator){
		.profile = profile,
		.chosen = *chosen,
		.sources = { .dir = source_dir },
		.reader = { profile->recording.symbolizer },
		.by_frame = calloc(profile__nr_frames(profile) + 1, sizeof(*annotator->by_frame)),
	};
	err = annotator->by_frame ? charger__init(&annotator->charger, profile) : -ENOMEM;
	err = err ?: list_described(annotator);

	for (size_t id = 0; !err && id < profile__nr_frames(profile); id++)
		err = place_frame(annotator, profile__frame(profile, id));
	for (size_t i = 0; !err && i < profile->stacks.nr; i++) {
		if (event_choice__has(chosen, profile->stacks.items[i]->key.event))
			err = charge_stack(annotator, profile->stacks.items[i]);
	}
	array__sort(&annotator->functions, compare_functions);
	return err;
}

void annotator__deinit(struct annotator *annotator)
{
	array__for_each(function, &annotator->functions)
		array__deinit(&(*function)->stacks);
	array__deinit(&annotator->functions);
	array__for_each(function, &annotator->natives)
		array__deinit(&(*function)->stacks);
	array__deinit(&annotator->natives);
	hash_index__deinit(&annotator->native_index);
	code_reader__deinit(&annotator->reader);
	free(annotator->by_frame);
	charger__deinit(&annotator->charger);
	source_files__deinit(&annotator->sources);
	hash_index__deinit(&annotator->index);
	arena__deinit(&annotator->arena);
}

const struct function *annotator__find(const struct annotator *annotator, u32 prog_id, u32 index)
{
	return hash_index__find_u64(&annotator->index, key_of(prog_id, index));
}

const struct function *annotator__main_of(const struct annotator *annotator,
					  const struct function *function)
{
	const struct function *first = annotator__find(annotator, function->prog_id, 0);

	return function->prog && first ? first : function;
}

bool annotator__is_in(const struct annotator *annotator, const struct function *function,
		      const struct word_list *progs)
{
	if (function->prog)
		return prog__is_selected(function->prog, profile__env(annotator->profile), progs);
	return bpf_symbol__is_selected(function->symbol, function->prog_id, progs);
}

static bool is_meant(const struct annotator *annotator, const struct function *function,
		     const struct word_list *names, const struct word_list *progs)
{
	if (progs->words.nr && !annotator__is_in(annotator, function, progs))
		return false;
	if (!names->words.nr || word_list__has(names, function->name) ||
	    word_list__has(names, function->symbol))
		return true;
	return annotator__is_in(annotator, function, names);
}

/* Orders functions by program, with each main function before its subprograms. */
static int compare_in_prog(const void *left, const void *right, void *annotator)
{
	const struct function *a = *(const struct function *const *)left;
	const struct function *b = *(const struct function *const *)right;
	const struct function *main_a = annotator__main_of(annotator, a);
	const struct function *main_b = annotator__main_of(annotator, b);

	if (main_a != main_b)
		return compare_functions(&main_a, &main_b);
	return compare(!!a->index, !!b->index) ?: compare_functions(&a, &b);
}

int annotator__select(const struct annotator *annotator, const struct word_list *names,
		      const struct word_list *progs, function_list *selected)
{
	array__for_each(function, &annotator->functions) {
		if (selected->nr && selected->items[0]->stacks.nr && !(*function)->stacks.nr)
			break;
		if (is_meant(annotator, *function, names, progs) &&
		    array__push(selected, *function))
			return -ENOMEM;
	}
	if (selected->nr)
		qsort_r(selected->items, selected->nr, sizeof(*selected->items), compare_in_prog,
			(void *)annotator);
	return 0;
}

struct type_name function__type(const struct function *function)
{
	if (function__is_in_kernel(function) ||
	    (function__is_native(function) && function->start.dso->kind == DSO_KSYMBOL))
		return (struct type_name){ "kernel" };
	if (function__is_native(function))
		return (struct type_name){ "user" };
	if (!function->prog)
		return (struct type_name){ "unknown" };
	return prog_type__name(function->prog->info.type);
}

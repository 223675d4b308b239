// SPDX-License-Identifier: GPL-2.0-only
#include "analysis/annotate/natives.h"

#include "analysis/bpf/skid.h"

/* Sets @result to NULL if @place is in no native function. */
static int function_of(struct annotator *annotator, struct code_addr at, const struct place *place,
		       struct function **result)
{
	struct function function = {
		.name = place->symbol,
		.symbol = place->symbol,
		.start = { at.dso, at.addr - place->offset },
		.size = place->symbol_size,
		.object = place->dso_name,
	};
	u64 hash = hash_mix(hash_pointer(at.dso), function.start.addr);

	*result = NULL;
	if (!at.dso || !place->symbol || place->is_variable || place->prog ||
	    (at.dso->kind == DSO_KSYMBOL && bpf_symbol__name(place->symbol)))
		return 0;

	hash_index__for_each(*result, &annotator->native_index, hash) {
		if ((*result)->start.dso == at.dso && (*result)->start.addr == function.start.addr)
			return 0;
	}
	*result = arena__copy(&annotator->arena, &function, sizeof(function));
	if (!*result || array__push(&annotator->natives, *result))
		return -ENOMEM;
	return hash_index__add(&annotator->native_index, hash, *result);
}

/* Unlike a BPF program, kernel code runs softirqs by calling them. */
static bool is_interrupt(const struct frame *frame)
{
	return frame__role(frame) == ROLE_INTERRUPT && !strstr(frame->place.symbol, "softirq");
}

/* A call that never returns can be a function's last instruction, and then has the next one's name. */
static bool is_past_its_function(const struct hit *hit)
{
	return hit->frame->kind == FRAME_RETURN && !hit->frame->place.offset && hit->callee &&
	       frame__role(hit->callee) != ROLE_FAULT && !is_interrupt(hit->callee);
}

bool hit__next(struct hit *hit, const struct profile *profile)
{
	const struct stack *stack = hit->stack;

	do {
		if (hit->next == 1 && stack->key.chain_start)
			hit->next = skid__skip_calls(profile, stack) ?: 1;
		if (hit->next >= stack->key.depth)
			return false;

		hit->callee = hit->frame;
		hit->is_interrupted |= hit->callee && is_interrupt(hit->callee);
		hit->frame = profile__frame(profile, stack->frames[hit->next++]);
	} while (is_past_its_function(hit));
	return true;
}

/* Whether hit__next() has more to do for @frame than to step to it. */
static bool needs_care(const struct frame *frame)
{
	return frame->place.symbol &&
	       ((frame->kind == FRAME_RETURN && !frame->place.offset) || is_interrupt(frame));
}

/* Most stacks are plain, and so can be charged without a look at their frames. */
static bool is_plain(const struct stack *stack, const bool *frames_need_care)
{
	for (u32 i = 0; i < stack->key.depth; i++) {
		if (frames_need_care[stack->frames[i]])
			return false;
	}
	return !stack->key.chain_start;
}

static int charge_plain_stack(struct annotator *annotator, const struct stack *stack)
{
	for (u32 i = 0; i < stack->key.depth; i++) {
		struct function *function = annotator->by_frame[stack->frames[i]];

		if (function && function__is_native(function) &&
		    function__charge(function, stack, !i, false))
			return -ENOMEM;
	}
	return 0;
}

static int charge_stack(struct annotator *annotator, const struct stack *stack)
{
	for (struct hit hit = { stack }; hit__next(&hit, annotator->profile);) {
		struct function *function = annotator->by_frame[hit.frame->id];

		if (function && function__is_native(function) &&
		    function__charge(function, stack, !hit.callee, hit.is_interrupted))
			return -ENOMEM;
	}
	return 0;
}

static int compare_natives(const void *left, const void *right)
{
	const struct function *a = *(struct function *const *)left;
	const struct function *b = *(struct function *const *)right;
	int order = compare(b->heat.self.period, a->heat.self.period);

	order = order ?: compare(b->heat.total.period, a->heat.total.period);
	order = order ?: strcmp(a->name, b->name);
	return order ?: strcmp(a->object, b->object) ?: compare(a->start.addr, b->start.addr);
}

int annotator__list_natives(struct annotator *annotator)
{
	const struct profile *profile = annotator->profile;
	bool *frames_need_care __autofree = NULL;
	int err = 0;

	if (annotator->has_natives)
		return 0;
	annotator->has_natives = true;
	frames_need_care = calloc(profile__nr_frames(profile) + 1, sizeof(bool));
	if (!frames_need_care)
		return -ENOMEM;

	for (size_t id = 0; !err && id < profile__nr_frames(profile); id++) {
		const struct frame *frame = profile__frame(profile, id);

		frames_need_care[id] = needs_care(frame);
		if (!annotator->by_frame[id] && frame->kind != FRAME_DATA)
			err = function_of(annotator, frame->at, &frame->place,
					  &annotator->by_frame[id]);
	}
	array__for_each(stack, &profile->stacks) {
		if (!err && event_choice__has(&annotator->chosen, (*stack)->key.event))
			err = is_plain(*stack, frames_need_care) ?
				      charge_plain_stack(annotator, *stack) :
				      charge_stack(annotator, *stack);
	}
	array__sort(&annotator->natives, compare_natives);
	return err;
}

int annotator__native_at(struct annotator *annotator, struct code_addr at,
			 const struct function **result)
{
	struct function *function = NULL;
	struct place place;
	int err = annotator__list_natives(annotator);

	err = err ?: symbolizer__name(annotator->reader.symbolizer, at, &place);
	err = err ?: function_of(annotator, at, &place, &function);
	*result = function;
	return err;
}

struct code_addr annotator__kernel_place(const struct annotator *annotator, u64 addr)
{
	const struct timeline *timeline = &annotator->profile->recording.session.timeline;
	struct span valid = ALL_TIME;
	const struct mapping *mapping = address_space__find(&timeline->kernel, addr, timeline->now,
							    &valid);

	return mapping__locate(mapping && dso__is_kernel_code(mapping->dso) ? mapping : NULL, addr);
}

/* A program asks for "libz.so.1", and gets "libz.so.1.2.13". NULL if there are several, or none. */
static const struct dso *library_named(const struct timeline *timeline, const char *name)
{
	const struct hash_index *files = &timeline->files;
	const struct dso *found = NULL;

	for (size_t i = 0; files->slots && i <= files->mask; i++) {
		const struct dso *dso = files->slots[i].entry;

		if (!dso || dso->kind != DSO_FILE || !starts_with(dso->name, name) ||
		    !strchr(".", dso->name[strlen(name)]))
			continue;
		if (found)
			return NULL;
		found = dso;
	}
	return found;
}

static int find_import(struct annotator *annotator, const struct function *caller, const char *name,
		       struct code_addr *at)
{
	const struct timeline *timeline = &annotator->profile->recording.session.timeline;
	struct function_code code;
	const char *library;
	int err = annotator__read_code(annotator, caller, &code);

	for (size_t i = 0;
	     !err && !at->dso && code.bytes && (library = function_code__library(&code, i)); i++) {
		const struct dso *dso = library_named(timeline, library);

		if (dso)
			err = code_reader__find(&annotator->reader, dso, name, at);
	}
	return err;
}

/* For a function of another module. */
static const struct function *sampled_in_kernel(const struct annotator *annotator, const char *name)
{
	array__for_each(function, &annotator->natives) {
		if (function__is_in_kernel(*function) && streq((*function)->name, name))
			return *function;
	}
	return NULL;
}

int annotator__resolve(struct annotator *annotator, const struct function *caller, const char *name,
		       const struct function **function)
{
	const struct dso *kernel = annotator->profile->recording.session.timeline.kernel_dso;
	const struct dso *own = caller->start.dso;
	bool is_user = own && !dso__is_kernel_code(own);
	struct code_addr at = {};
	int err = own ? code_reader__find(&annotator->reader, own, name, &at) : 0;

	if (!err && !at.dso && is_user)
		err = find_import(annotator, caller, name, &at);
	else if (!err && !at.dso && kernel)
		err = code_reader__find(&annotator->reader, kernel, name, &at);

	err = err ?: annotator__native_at(annotator, at, function);
	if (!err && !*function && !is_user)
		*function = sampled_in_kernel(annotator, name);
	return err;
}

int annotator__read_code(struct annotator *annotator, const struct function *function,
			 struct function_code *code)
{
	*code = (struct function_code){ function->start, function->name, function->size };
	return code_reader__read(&annotator->reader, code);
}

void function__explain_no_code(const struct function *function, struct buf *out)
{
	const struct dso *dso = function->start.dso;

	buf__printf(out, "no code for %s: ", function->name);
	if (dso->kind == DSO_KSYMBOL)
		buf__puts(out,
			  "the kernel generated it, and recordings keep only that of programs; annotate the program that it calls");
	else if (dso->kind != DSO_FILE && dso->kind != DSO_VDSO && !dso__is_kernel_code(dso))
		buf__puts(out,
			  "a JIT made it, and it is in no file; have the runtime print its code");
	else if (function->size > MAX_FUNCTION_SIZE_MIB * MiB)
		buf__printf(out, "its symbol covers more than %d MiB; use objdump",
			    MAX_FUNCTION_SIZE_MIB);
	else if (dso->kind == DSO_KERNEL)
		buf__puts(out, "give --vmlinux, or record it as root where there is a /proc/kcore");
	else if (dso->kind == DSO_MODULE)
		buf__printf(out,
			    "install the file of %s or give --symfs, or record it as root where there is a /proc/kcore",
			    dso->name);
	else
		buf__printf(out,
			    "only its symbols are here; point --symfs at a copy of the recorded %s",
			    dso->path);
}

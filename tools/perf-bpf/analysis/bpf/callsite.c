// SPDX-License-Identifier: GPL-2.0-only
#include "analysis/bpf/callsite.h"

#include "analysis/bpf/inlined-helpers.h"
#include "analysis/bpf/map-flow.h"
#include "analysis/bpf/map-name.h"
#include "analysis/bpf/prog-name.h"

/* Calls go to a function's start. An address further in than this is in a symbol that we lack. */
#define MAX_SYMBOL_OFFSET 64

static const struct perf_env *env_of(const struct callsites *sites)
{
	return &sites->recording->session.env;
}

void callsites__deinit(struct callsites *sites)
{
	array__for_each(code, &sites->codes) {
		func_code__deinit(*code);
		free(*code);
	}
	array__for_each(uses, &sites->uses)
		free(*uses);
	array__deinit(&sites->codes);
	array__deinit(&sites->uses);
	hash_index__deinit(&sites->funcs);
	hash_index__deinit(&sites->flows);
	strpool__deinit(&sites->names);
}

int callsites__code(struct callsites *sites, const struct prog *prog, u32 index,
		    const struct func_code **result)
{
	u64 key = (u64)prog->info.id << 32 | index;
	struct func_code *code = hash_index__find_u64(&sites->funcs, key);

	*result = code;
	if (code)
		return 0;

	*result = code = calloc(1, sizeof(*code));
	if (!code || array__push(&sites->codes, code)) {
		free(code);
		return -ENOMEM;
	}
	if (func_code__init(code, env_of(sites), prog, index))
		return -ENOMEM;
	return hash_index__add_u64(&sites->funcs, key, code);
}

static int intern(struct callsites *sites, struct buf *text, const char **name)
{
	*name = strpool__intern(&sites->names, buf__string(text));
	return *name ? text->err : -ENOMEM;
}

int callsites__map_name(struct callsites *sites, const struct prog *prog, u32 id, const char **name)
{
	struct buf text __autobuf = {};

	map__print_name(env_of(sites), prog, id, &text);
	return intern(sites, &text, name);
}

/* Finds the function of @prog that starts at @addr, or a little before it. */
static bool find_func(const struct prog *prog, u64 addr, struct prog_func *func)
{
	for (u32 i = 0; i < prog__count(prog, PROG_JITED_KSYMS); i++) {
		u64 start = load_u64(prog__item(prog, PROG_JITED_KSYMS, i), false);

		if (start && addr - start <= MAX_SYMBOL_OFFSET) {
			*func = prog__func(prog, i);
			if (addr - start < func->len)
				return true;
		}
	}
	return false;
}

/*
 * The same, in any program. JIT addresses are reused, and we do not know when the calling code was
 * saved. So if two programs had this address, we name neither.
 */
static bool find_other_func(const struct perf_env *env, u64 addr, struct prog_func *func)
{
	struct prog_tree progs = env->progs;
	struct prog_func candidate;
	struct prog *prog;
	int nr = 0;

	RB_FOREACH(prog, prog_tree, &progs) {
		if (find_func(prog, addr, &candidate)) {
			*func = candidate;
			nr++;
		}
	}
	return nr == 1;
}

int callsites__code_name(struct callsites *sites, const struct prog *prog, u64 addr,
			 const char **name)
{
	const struct timeline *timeline = &sites->recording->session.timeline;
	struct buf text __autobuf = {};
	struct span valid = ALL_TIME;
	const struct mapping *mapping = address_space__find(&timeline->kernel, addr, timeline->now,
							    &valid);
	struct code_addr at = mapping__locate(mapping, addr);
	struct prog_func func;
	struct place place;
	int err = symbolizer__name(sites->recording->symbolizer, at, &place);
	bool is_named = !err && place.symbol && !place.prog && place.offset <= MAX_SYMBOL_OFFSET;

	*name = NULL;
	if (find_func(prog, addr, &func) ||
	    (!is_named && find_other_func(env_of(sites), addr, &func))) {
		prog__print_func_name(func.prog, env_of(sites), func.index, &text);
		place.offset = addr - func.addr;
	} else if (is_named) {
		buf__puts(&text, place.symbol);
	}
	if (err || !text.len)
		return err ?: text.err;

	if (place.offset)
		buf__printf(&text, "+0x%llx", place.offset);
	return intern(sites, &text, name);
}

/* Which map the call at bytecode @slot is given. Each program is analysed once. */
static int use_in_bytecode(struct callsites *sites, const struct func_code *code, u32 slot,
			   struct map_ref *use)
{
	const struct prog *prog = code->func.prog;
	struct map_ref *uses = hash_index__find_u64(&sites->flows, prog->info.id);

	if (!uses) {
		if (array__reserve(&sites->uses, 1) ||
		    map_flow__trace(prog, &code->bytecode, &uses))
			return -ENOMEM;
		sites->uses.items[sites->uses.nr++] = uses;
		if (hash_index__add_u64(&sites->flows, prog->info.id, uses))
			return -ENOMEM;
	}
	*use = uses[slot];
	return 0;
}

/* Without bytecode, look back from the call for a map's address being loaded into an argument. */
static u32 map_in_native(const struct callsites *sites, const struct func_code *code,
			 const struct insn *insn)
{
	while (insn > code->native.insns.items && (--insn)->kind != INSN_CALL &&
	       insn->kind != INSN_JUMP) {
		bool is_argument = insn->bpf_reg >= BPF_REG_1 && insn->bpf_reg <= BPF_REG_5;
		const struct map_facts *map = facts__map_at(&env_of(sites)->facts, insn->value);

		if (insn->kind == INSN_CONSTANT && is_argument && map)
			return map->id;
	}
	return 0;
}

/*
 * A pointer that came out of a map still stands for that map if it is an inner map, a ring buffer
 * record or a lock. To any other helper it is plain memory, and the map is not to blame for the time.
 */
static bool takes_part_of_map(const char *helper)
{
	return helper && (strstr(helper, "_elem") || strstr(helper, "bpf_ringbuf_") ||
			  strstr(helper, "spin_lock") || strstr(helper, "spin_unlock"));
}

int callsites__describe(struct callsites *sites, const struct func_code *code,
			const struct insn *call, struct callsite *site)
{
	const struct prog *prog = code->func.prog;
	u32 slot = func_code__origin(code, call);
	struct map_ref use = {};
	struct prog_func func;
	int err = 0;

	*site = (struct callsite){ CALLSITE_HELPER };
	if (call->value)
		err = callsites__code_name(sites, prog, call->value, &site->callee);
	if (find_func(prog, call->value, &func)) {
		site->kind = CALLSITE_SUBPROG;
		site->subprog = func.index;
		return err;
	}

	if (slot == NO_SLOT)
		use.id = map_in_native(sites, code, call);
	else
		err = err ?: use_in_bytecode(sites, code, slot, &use);
	if (err || !use.id || (use.is_indirect && !takes_part_of_map(site->callee)))
		return err;

	site->map_id = use.id;
	return callsites__map_name(sites, prog, use.id, &site->map);
}

int callsites__find(struct callsites *sites, const struct frame *frame, struct callsite *site)
{
	const struct func_code *code;
	const struct insn *before;
	int err;

	*site = (struct callsite){};
	if (!frame->place.prog)
		return 0;

	err = callsites__code(sites, frame->place.prog, frame->place.func, &code);
	if (err || !code->native.insns.nr)
		return err;

	before = native_code__at(&code->native, frame->place.offset - 1);
	if (before && before->kind == INSN_CALL)
		return callsites__describe(sites, code, before, site);
	if (!before || before->kind != INSN_UNKNOWN)
		site->kind = CALLSITE_INTERRUPT;
	return 0;
}

static bool is_hash_lookup(void *sites, const struct func_code *code, const struct insn *call)
{
	const char *name;

	return !callsites__code_name(sites, code->func.prog, call->value, &name) && name &&
	       starts_with(name, "__htab_");
}

int callsites__find_inlined(struct callsites *sites, const struct frame *frame,
			    struct callsite *site)
{
	struct buf name __autobuf = {};
	const struct func_code *code;
	struct inlined_helper helper;
	const struct insn *insn;
	struct map_ref use = {};

	*site = (struct callsite){ CALLSITE_NONE };
	if (!frame->place.prog)
		return 0;
	if (callsites__code(sites, frame->place.prog, frame->place.func, &code))
		return -ENOMEM;

	insn = native_code__at(&code->native, frame->place.offset);
	if (!insn || !func_code__inlined_helper(code, insn - code->native.insns.items,
						is_hash_lookup, sites, &helper))
		return 0;

	site->kind = CALLSITE_HELPER;
	buf__printf(&name, "%s (inlined)", helper.name);
	if (intern(sites, &name, &site->callee) ||
	    (helper.map_slot != NO_SLOT && use_in_bytecode(sites, code, helper.map_slot, &use)))
		return -ENOMEM;
	site->map_id = use.id;
	return use.id ? callsites__map_name(sites, code->func.prog, use.id, &site->map) : 0;
}

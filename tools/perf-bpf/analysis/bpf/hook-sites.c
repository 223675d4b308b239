// SPDX-License-Identifier: GPL-2.0-only
/*
 * Works out which programs are on each hook that the stacks show. The best proof is a name or an
 * address that matches where a program is attached, or a sample of the program under the hook. If
 * there is neither, but the hook is BPF's, the programs that could be on it share it.
 */
#include "analysis/bpf/biller.h"

/* A uprobe's samples are at its instruction or the next, and no instruction is longer than this. */
#define MAX_INSN_SIZE 15
#define PAGE_MASK 0xfff

static bool is_out_of_line(struct code_addr at)
{
	return at.dso && starts_with(at.dso->path, "[uprobes");
}

static u64 hash_of(const struct hook_frames *frames, struct code_addr user)
{
	if (hook_kind__is_uprobe(frames->kind))
		return hash_mix(hash_mix(hash_pointer(user.dso), user.addr),
				user.addr && !is_out_of_line(user) ? 0 : frames->kind);
	return hash_mix(hash_mix(frames->kind, frames->prog_types),
			frames->target ? hash_string(frames->target) :
					 hash_pointer(frames->caller));
}

int biller__site(struct biller *biller, const struct hook_frames *frames, const struct stack *stack,
		 bool may_add, struct hook_site **result)
{
	struct code_addr user = hook_kind__is_uprobe(frames->kind) ? stack->origin->user :
								     (struct code_addr){};
	u64 hash = hash_of(frames, user);
	struct hook_site *site = *result = hash_index__find_u64(&biller->site_index, hash);

	if (!may_add)
		return 0;
	if (!site) {
		site = *result = arena__alloc(&biller->arena, sizeof(*site));
		if (!site || array__push(&biller->sites, site) ||
		    hash_index__add_u64(&biller->site_index, hash, site))
			return -ENOMEM;
		site->frames = *frames;
		site->user = user;
	}

	site->frames.is_bpf |= frames->is_bpf;
	site->frames.is_foreign |= frames->is_foreign;
	site->frames.is_entry_only &= frames->is_entry_only && !is_out_of_line(user);
	site->has_trap |= frames->kind == HOOK_UPROBE;
	site->has_step |= frames->kind == HOOK_UPROBE_STEP;
	if (frames->kind == HOOK_URETPROBE)
		site->frames.kind = HOOK_URETPROBE;
	return 0;
}

/* Whether a function or tracepoint is the one in "do_unlinkat+0x10", or "file_open" for LSM. */
static bool is_target(const struct attach_point *point, const char *name)
{
	size_t len = strcspn(point->target, "+");

	if (starts_with(point->hook, "lsm") && starts_with(name, "bpf_lsm_"))
		name += strlen("bpf_lsm_");
	return !strncmp(point->target, name, len) && (!name[len] || name[len] == '.');
}

/* How far @site is past the uprobe at @point. Without a mapping, the page offsets must do. */
static u64 distance_past(const struct attach_point *point, const struct hook_site *site)
{
	u64 distance = site->user.addr - point->offset;

	if (!point->offset || !site->user.addr || is_out_of_line(site->user))
		return U64_MAX;
	return site->user.dso ? distance : distance & PAGE_MASK;
}

/* 0 for a match by name, the distance for one by address, and U64_MAX for none. */
static u64 distance_from(const struct hook_owner *owner, const struct hook_site *site)
{
	u64 least = U64_MAX;

	for (size_t i = 0; owner->facts && i < owner->facts->attached.nr; i++) {
		const struct attach_point *point = &owner->facts->attached.items[i];

		if (hook_kind__is_uprobe(site->frames.kind))
			least = min(least, distance_past(point, site));
		else if (site->frames.target && is_target(point, site->frames.target))
			least = 0;
	}
	return least <= MAX_INSN_SIZE ? least : U64_MAX;
}

static bool may_be_on(const struct hook_owner *owner, const struct hook_site *site)
{
	u64 types = site->frames.prog_types;

	if (types && owner->type && (owner->type >= 64 || !(types & BIT(owner->type))))
		return false;
	return owner->kinds & BIT(site->frames.kind);
}

static int add_claim(struct hook_site *site, struct hook_owner *owner, double weight)
{
	return array__push(&site->claims, (struct claim){ owner, weight });
}

/* Programs on the very same hook run equally often, so they get equal shares. */
static int match_by_target(struct biller *biller, struct hook_site *site)
{
	u64 least = MAX_INSN_SIZE;

	array__for_each(owner, &biller->owners) {
		u64 distance = may_be_on(*owner, site) ? distance_from(*owner, site) : U64_MAX;

		if (distance > least)
			continue;
		if (distance < least)
			site->claims.nr = 0;
		least = distance;
		if (add_claim(site, *owner, 1))
			return -ENOMEM;
	}
	return 0;
}

static bool has_claim(const struct hook_site *site, const struct hook_owner *owner)
{
	array__for_each(claim, &site->claims) {
		if (claim->owner == owner)
			return true;
	}
	return false;
}

/* A program's own samples have the address of its uprobe, and not that of the next instruction. */
static const struct hook_site *witness_for(const struct biller *biller,
					   const struct hook_site *site)
{
	struct code_addr at = site->user;

	for (u32 back = 1; !site->seen.nr && at.addr && back <= MAX_INSN_SIZE; back++) {
		const struct hook_site *before;

		at.addr--;
		before = hash_index__find_u64(&biller->site_index, hash_of(&site->frames, at));
		if (before && before->seen.nr && !site->claims.nr)
			return before;
	}
	return site;
}

static bool is_one_hook(const struct hook_site *site)
{
	return site->frames.target || (site->user.addr && !is_out_of_line(site->user)) ||
	       site->frames.kind == HOOK_RAW_TRACEPOINT;
}

static int match_exactly(struct biller *biller, struct hook_site *site)
{
	int err = is_one_hook(site) ? match_by_target(biller, site) : 0;

	if (err || !is_one_hook(site))
		return err;

	array__for_each(owner, &witness_for(biller, site)->seen) {
		if (may_be_on(*owner, site) && !has_claim(site, *owner) &&
		    add_claim(site, *owner, 1))
			return -ENOMEM;
	}
	array__for_each(claim, &site->claims)
		claim->owner->is_placed = true;
	return 0;
}

/* Whether a hook that matches no program by name may still be @owner's. */
static bool may_share(const struct hook_owner *owner, const struct hook_site *site)
{
	const struct hook_frames *frames = &site->frames;

	if (!may_be_on(owner, site) || (owner->is_invisible && frames->kind != HOOK_PERF_EVENT))
		return false;
	if (frames->is_bpf || site->seen.nr)
		return true;
	if (is_one_hook(site) && (frames->is_entry_only || frames->is_foreign))
		return false;
	return owner->is_vague ? !frames->is_foreign : !is_one_hook(site);
}

enum pool {
	POOL_UNPLACED, /* programs that ran, and whose own hook has not been found */
	POOL_ACTIVE, /* all that ran */
	POOL_ALL, /* we did not see any run, but one of them must have */
	NR_POOLS,
};

static int add_pool(struct biller *biller, struct hook_site *site, enum pool pool)
{
	array__for_each(entry, &biller->owners) {
		struct hook_owner *owner = *entry;

		if ((pool < POOL_ALL && !owner->weight) ||
		    (pool == POOL_UNPLACED && owner->is_placed))
			continue;
		if (may_share(owner, site) && add_claim(site, owner, owner->weight ?: 1))
			return -ENOMEM;
	}
	return 0;
}

static bool are_on_one_hook(const struct hook_owner *a, const struct hook_owner *b)
{
	const struct attach_point *left, *right;

	if (!a->facts || !b->facts || a->facts->attached.nr != 1 || b->facts->attached.nr != 1)
		return false;
	left = a->facts->attached.items;
	right = b->facts->attached.items;
	return left->target == right->target && left->scope == right->scope;
}

static int match_by_kind(struct biller *biller, struct hook_site *site)
{
	enum pool pool = site->frames.target || site->user.addr ? POOL_UNPLACED : POOL_ACTIVE;
	bool is_one = true;

	for (; !site->claims.nr && pool < NR_POOLS; pool++) {
		if (add_pool(biller, site, pool))
			return -ENOMEM;
	}
	array__for_each(claim, &site->claims)
		is_one &= claim == site->claims.items ||
			  are_on_one_hook(claim->owner, site->claims.items->owner);
	array__for_each(claim, &site->claims)
		claim->weight = is_one ? 1 : claim->weight;
	site->is_estimate = !is_one;
	return 0;
}

/* An address that is no probe's is that of a return, or of the copy that is stepped. */
static void choose_uprobe_kind(struct hook_site *site)
{
	if (site->frames.kind == HOOK_URETPROBE)
		return;
	if (site->has_trap && is_out_of_line(site->user))
		site->frames.kind = HOOK_URETPROBE;
	else
		site->frames.kind = site->has_trap || site->claims.nr ? HOOK_UPROBE :
									HOOK_UPROBE_STEP;
}

static bool is_syscall_site(const struct hook_site *site)
{
	const char *target = site->frames.target ?: "";

	return site->frames.kind == HOOK_SYSCALL_ENTER || site->frames.kind == HOOK_SYSCALL_EXIT ||
	       streq(target, "sys_enter") || streq(target, "sys_exit");
}

/* Every program on a system call tracepoint would cause all of the slow path, even an idle one. */
static int match_slow_path(struct biller *biller, struct hook_site *site)
{
	array__for_each(owner, &biller->owners) {
		if (((*owner)->kinds & BIT(HOOK_SLOW_SYSCALL)) && add_claim(site, *owner, 1))
			return -ENOMEM;
	}
	return 0;
}

static bool needs_pool(const struct hook_site *site)
{
	enum hook_kind kind = site->frames.kind;

	return !site->claims.nr && kind != HOOK_SLOW_SYSCALL && kind != HOOK_SECCOMP &&
	       kind != HOOK_SOCKET_FILTER;
}

int biller__match_sites(struct biller *biller)
{
	int err = 0;

	array__for_each(site, &biller->sites) {
		err = err ?: match_exactly(biller, *site);
		if (hook_kind__is_uprobe((*site)->frames.kind))
			choose_uprobe_kind(*site);
	}
	array__for_each(site, &biller->sites) {
		if (!err && needs_pool(*site))
			err = match_by_kind(biller, *site);
		for (size_t i = 0; is_syscall_site(*site) && i < (*site)->claims.nr; i++)
			(*site)->claims.items[i].owner->kinds |= BIT(HOOK_SLOW_SYSCALL);
	}
	array__for_each(site, &biller->sites) {
		if (!err && (*site)->frames.kind == HOOK_SLOW_SYSCALL)
			err = match_slow_path(biller, *site);
	}
	return err;
}

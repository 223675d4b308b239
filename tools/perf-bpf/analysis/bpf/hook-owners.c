// SPDX-License-Identifier: GPL-2.0-only
/* Which kinds of hook each program may be on, and how large its share of a hook should be. */
#include <fnmatch.h>

#include "analysis/bpf/biller.h"
#include "analysis/bpf/prog-name.h"
#include "env/hook.h"

#define KIND(name) BIT(HOOK_##name)
#define UPROBE_KINDS (KIND(UPROBE) | KIND(UPROBE_STEP))
#define SYSCALL_KINDS (KIND(SYSCALL_ENTER) | KIND(SYSCALL_EXIT))
#define PROG_TYPE_NETFILTER 32

/* The first whose patterns match the hook and its target counts. */
static const struct {
	const char *hook, *target;
	u32 kinds;
} kinds_by_point[] = {
	{ "uprobe_session", "*", UPROBE_KINDS | KIND(URETPROBE) },
	{ "uretprobe*", "*", UPROBE_KINDS | KIND(URETPROBE) },
	{ "uprobe*", "*", UPROBE_KINDS },
	{ "kprobe_session", "*", KIND(KPROBE) | KIND(KRETPROBE) },
	{ "kretprobe*", "*", KIND(KPROBE) | KIND(KRETPROBE) },
	{ "kprobe*", "*", KIND(KPROBE) },
	{ "f[es][nxe]*", "*", KIND(TRAMPOLINE) },
	{ "fmod_ret", "*", KIND(TRAMPOLINE) },
	{ "lsm*", "*", KIND(TRAMPOLINE) },
	{ "struct_ops", "*", KIND(TRAMPOLINE) },
	{ "tp", "sys_enter_*", KIND(SYSCALL_ENTER) | KIND(SLOW_SYSCALL) },
	{ "tp", "sys_exit_*", KIND(SYSCALL_EXIT) | KIND(SLOW_SYSCALL) },
	{ "tp", "sys_e[nx]*", KIND(TRACEPOINT) | KIND(SLOW_SYSCALL) },
	{ "tp", "*", KIND(TRACEPOINT) },
	{ "*tp*", "sys_e[nx]*", KIND(RAW_TRACEPOINT) | KIND(SLOW_SYSCALL) },
	{ "raw_tp", "*", KIND(RAW_TRACEPOINT) },
	{ "tp_btf", "*", KIND(RAW_TRACEPOINT) },
	{ "perf_event", "*", KIND(PERF_EVENT) },
	{ "cgroup*", "*", KIND(CGROUP) },
	{ "tc*", "*", KIND(TC) },
	{ "xdp", "*", KIND(XDP) },
	{ "netfilter", "*", KIND(NETWORK) },
	{ "sk_*", "*", KIND(NETWORK) },
	{ "flow_dissector", "*", KIND(NETWORK) },
};

u32 attach_point__hook_kinds(const struct attach_point *point)
{
	for (size_t i = 0; i < ARRAY_SIZE(kinds_by_point); i++) {
		if (!fnmatch(kinds_by_point[i].hook, point->hook, 0) &&
		    !fnmatch(kinds_by_point[i].target, point->target, 0))
			return kinds_by_point[i].kinds;
	}
	return 0;
}

/* For a program whose hooks the recording does not have. */
static u32 kinds_of_type(u32 type)
{
	switch (type) {
	case BPF_PROG_TYPE_KPROBE:
		return UPROBE_KINDS | KIND(URETPROBE) | KIND(KPROBE) | KIND(KRETPROBE);
	case BPF_PROG_TYPE_TRACEPOINT:
		return KIND(TRACEPOINT) | SYSCALL_KINDS;
	case BPF_PROG_TYPE_RAW_TRACEPOINT:
	case BPF_PROG_TYPE_RAW_TRACEPOINT_WRITABLE:
		return KIND(RAW_TRACEPOINT);
	case BPF_PROG_TYPE_TRACING:
		return KIND(RAW_TRACEPOINT) | KIND(TRAMPOLINE);
	case BPF_PROG_TYPE_LSM:
	case BPF_PROG_TYPE_STRUCT_OPS:
		return KIND(TRAMPOLINE);
	case BPF_PROG_TYPE_PERF_EVENT:
		return KIND(PERF_EVENT);
	case BPF_PROG_TYPE_SCHED_CLS:
	case BPF_PROG_TYPE_SCHED_ACT:
		return KIND(TC);
	case BPF_PROG_TYPE_XDP:
		return KIND(XDP);
	case BPF_PROG_TYPE_UNSPEC:
		return U32_MAX & ~KIND(SLOW_SYSCALL);
	default:
		/* The functions of these two kinds say which types they run. */
		return KIND(CGROUP) | KIND(NETWORK);
	}
}

/* Pushes, jumps, calls and no-ops. */
static bool is_emulated_on_x86(u32 insn)
{
	u8 opcode = insn, next = insn >> 8;

	if (opcode == 0x41)
		return (next & 0xf8) == 0x50;
	if (opcode == 0x0f)
		return (next & 0xf0) == 0x80;
	return (opcode & 0xf8) == 0x50 || (opcode & 0xf0) == 0x70 || opcode == 0x90 ||
	       opcode == 0xe8 || opcode == 0xe9 || opcode == 0xeb;
}

/* Branches, ADR and ADRP, and loads of literals. */
static bool is_emulated_on_arm64(u32 insn)
{
	return (insn & 0x7c000000) == 0x14000000 || (insn & 0x7c000000) == 0x34000000 ||
	       (insn & 0xff000010) == 0x54000000 || (insn & 0xff9ffc1f) == 0xd61f0000 ||
	       (insn & 0x1f000000) == 0x10000000 || (insn & 0x3b000000) == 0x18000000;
}

bool attach_point__is_emulated(const struct attach_point *point, const char *arch)
{
	if (starts_with(arch ?: "", "x86"))
		return is_emulated_on_x86(point->insn);
	return starts_with(arch ?: "", "aarch64") && is_emulated_on_arm64(point->insn);
}

static bool is_in_softirq(const struct attach_point *point)
{
	return starts_with(point->hook, "xdp") || strstr(point->hook, "ingress") ||
	       (starts_with(point->hook, "tc") && strstr(point->target, "ingress")) ||
	       streq(point->hook, "sk_lookup");
}

static void describe_hooks(struct hook_owner *owner, const struct perf_env *env)
{
	/* Our recorder finds nearly every hook, so a program that it found on none is on none. */
	owner->is_vague = !env->facts.sampled_nsec;
	owner->kinds = owner->is_vague ? kinds_of_type(owner->type) : 0;
	owner->runs_in_softirq = owner->is_vague && owner->type == BPF_PROG_TYPE_XDP;
	if (!owner->facts)
		return;

	owner->is_emulated = true;
	owner->is_invisible = prog_facts__has_irqs_off(owner->facts);
	array__for_each(point, &owner->facts->attached) {
		u32 kinds = attach_point__hook_kinds(point);

		if (streq(point->hook, "perf_link"))
			kinds = kinds_of_type(owner->type);
		owner->kinds |= kinds;
		owner->is_vague |= strstr(point->hook, "_multi") ||
				   strstr(point->hook, "_session") ||
				   streq(point->hook, "perf_link") ||
				   ((kinds & UPROBE_KINDS) && !point->offset);
		owner->is_emulated &= attach_point__is_emulated(point, env->arch);
		owner->runs_in_softirq |= is_in_softirq(point);
	}
}

static struct hook_owner *add_owner(struct biller *biller, u64 key, struct place place)
{
	const struct perf_env *env = profile__env(biller->profile);
	struct hook_owner *owner = arena__alloc(&biller->profile->arena, sizeof(*owner));
	struct buf name __autobuf = {};

	if (!owner || array__push(&biller->owners, owner) ||
	    hash_index__add_u64(&biller->owner_index, key, owner))
		return NULL;

	if (place.prog)
		prog__print_name(place.prog, env, &name);
	else
		buf__puts(&name, bpf_symbol__name(place.symbol));
	owner->billed = (struct billed_prog){ key, NULL, place };
	owner->billed.name = arena__strdup(&biller->profile->arena, buf__string(&name));
	owner->type = place.prog ? place.prog->info.type : BPF_PROG_TYPE_UNSPEC;
	owner->facts = key <= U32_MAX ? facts__prog(&env->facts, key) : NULL;
	describe_hooks(owner, env);
	return name.err || !owner->billed.name ? NULL : owner;
}

struct hook_owner *biller__owner_of(struct biller *biller, const struct frame *frame)
{
	u64 key = charge__key(frame, ROLE_PROG);

	return hash_index__find_u64(&biller->owner_index, key) ?:
								 add_owner(biller, key, frame->place);
}

/* An attached program needs no samples of its own to own a hook, and one that ran may have none. */
int biller__add_known_owners(struct biller *biller)
{
	const struct perf_env *env = profile__env(biller->profile);
	struct prog_tree progs = env->progs;
	struct prog *prog;

	RB_FOREACH(prog, prog_tree, &progs) {
		const struct prog_facts *facts = facts__prog(&env->facts, prog->info.id);
		bool is_wanted = env->facts.sampled_nsec ? facts && facts->attached.nr :
							   prog->info.type == BPF_PROG_TYPE_KPROBE;
		struct place place = { .prog = prog };

		if (is_wanted && !add_owner(biller, prog->info.id, place))
			return -ENOMEM;
	}
	return 0;
}

/*
 * A hook costs about the same each time that it runs, so programs share it by their runs. Where those
 * were not counted, samples stand in, at the rate of the programs that have both.
 */
void biller__weigh_owners(struct biller *biller)
{
	double runs = 0, samples = 0;

	array__for_each(owner, &biller->owners) {
		(*owner)->weight = (*owner)->facts ? (double)(*owner)->facts->total.runs : 0;
		runs += (*owner)->samples ? (*owner)->weight : 0;
		samples += (*owner)->weight ? (double)(*owner)->samples : 0;
	}
	array__for_each(owner, &biller->owners) {
		if (!(*owner)->weight)
			(*owner)->weight = (double)(*owner)->samples *
					   (samples ? runs / samples : 1);
	}
}

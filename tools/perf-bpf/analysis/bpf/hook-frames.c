// SPDX-License-Identifier: GPL-2.0-only
#include "analysis/bpf/frame-role.h"
#include "analysis/bpf/hook-functions.h"

/* ftrace's call comes first in a function, after at most a landing pad. */
#define MAX_FENTRY_OFFSET 16

/* On arm64 a kprobe runs with interrupts off, so its samples land on the next instruction. */
#define ARM64_INSN_SIZE 4

/* These stand for frames that no entry of the tables names. */
static const struct hook_function ordinary, unnamed_code;
static const struct hook_function in_prog = { .flags = FN_APART };
static const struct hook_function hardirq = { .flags = FN_HARDIRQ };
static const struct hook_function stats_clock = { .flags = FN_APART };
static const struct hook_function user_code = { .flags = FN_APART };

const char *hook_kind__name(enum hook_kind kind)
{
	static const char *const names[NR_HOOK_KINDS] = {
		[HOOK_UPROBE] = "uprobe trap",
		[HOOK_UPROBE_STEP] = "uprobe single step",
		[HOOK_URETPROBE] = "uprobe return",
		[HOOK_KPROBE] = "kprobe",
		[HOOK_KRETPROBE] = "kprobe return",
		[HOOK_TRAMPOLINE] = "trampoline",
		[HOOK_TRACEPOINT] = "tracepoint dispatch",
		[HOOK_RAW_TRACEPOINT] = "raw tracepoint dispatch",
		[HOOK_SYSCALL_ENTER] = "system call entry tracepoint",
		[HOOK_SYSCALL_EXIT] = "system call exit tracepoint",
		[HOOK_SLOW_SYSCALL] = "slow path of every system call",
		[HOOK_PERF_EVENT] = "perf event",
		[HOOK_CGROUP] = "cgroup dispatch",
		[HOOK_TC] = "tc dispatch",
		[HOOK_XDP] = "XDP dispatch",
		[HOOK_NETWORK] = "network dispatch",
		[HOOK_SECCOMP] = "seccomp dispatch",
		[HOOK_SOCKET_FILTER] = "socket filter",
	};

	return names[kind];
}

static const struct hook_function *look_up(const struct frame *frame)
{
	const struct hook_function *function;
	enum frame_role role;

	if (frame->cpumode != PERF_RECORD_MISC_KERNEL)
		return &user_code;

	/* Classic filters and ftrace's trampolines are in no module, and have no symbol. */
	if (!frame->place.symbol)
		return streq(frame->place.dso_name, UNKNOWN_DSO) ? &unnamed_code : &ordinary;

	role = frame__role(frame);
	if (role == ROLE_PROG)
		return &in_prog;
	if (frame__is_sched_clock(frame))
		return &stats_clock;
	function = hook_function__find(frame->place.symbol);
	return function ?: role == ROLE_INTERRUPT ? &hardirq : &ordinary;
}

int hook_reader__init(struct hook_reader *reader, const struct profile *profile)
{
	struct hash_index by_symbol __cleanup(hash_index__deinit) = {};
	size_t nr = profile__nr_frames(profile);

	*reader = (struct hook_reader){ profile, calloc(nr + 1, sizeof(void *)),
					starts_with(profile__env(profile)->arch ?: "", "aarch64") };
	if (!reader->functions)
		return -ENOMEM;

	for (size_t id = 0; id < nr; id++) {
		const struct frame *frame = profile__frame(profile, id);
		uintptr_t symbol = frame->cpumode == PERF_RECORD_MISC_KERNEL ?
					   (uintptr_t)frame->place.symbol :
					   0;
		const struct hook_function *known = hash_index__find_u64(&by_symbol, symbol);

		reader->functions[id] = known ?: look_up(frame);
		if (symbol && !known &&
		    hash_index__add_u64(&by_symbol, symbol, (void *)reader->functions[id]))
			return -ENOMEM;
	}
	return 0;
}

void hook_reader__deinit(struct hook_reader *reader)
{
	free(take_pointer(reader->functions));
}

/* One pass outwards over a stack. */
struct scan {
	const struct hook_reader *reader;
	const struct stack *stack;
	u32 at;
	struct hook_frames found;
};

static const struct hook_function *function_at(const struct scan *scan, u32 index)
{
	if (index >= scan->stack->key.depth)
		return &user_code;
	return scan->reader->functions[scan->stack->frames[index]];
}

static const struct place *place_at(const struct scan *scan, u32 index)
{
	return &profile__frame(scan->reader->profile, scan->stack->frames[index])->place;
}

static bool ends_scan(const struct hook_function *function)
{
	return function->flags & (FN_APART | FN_SOFTIRQ | FN_HARDIRQ);
}

/* Whether the frame at @index is at the start of a function, where ftrace calls from. */
static bool is_at_fentry(const struct scan *scan, u32 index)
{
	const struct hook_function *function = function_at(scan, index);

	return function != &unnamed_code && !ends_scan(function) && place_at(scan, index)->symbol &&
	       place_at(scan, index)->offset <= MAX_FENTRY_OFFSET;
}

static void note(struct scan *scan, const struct hook_function *function)
{
	struct hook_frames *found = &scan->found;

	found->is_bpf |= !!(function->flags & FN_BPF);
	found->is_entry_only &= !!(function->flags & FN_ENTRY);
	found->prog_types |= function->prog_types;
	found->end = scan->at + 1;
	if ((function->flags & FN_NAMED) && (!found->target || (function->flags & FN_ENTRY)))
		found->target = place_at(scan, scan->at)->symbol + strlen(function->name) - 1;
}

static bool is_filter_kind(enum hook_kind kind)
{
	return kind == HOOK_SECCOMP || kind == HOOK_SOCKET_FILTER;
}

/* Whether the current frame could be a classic filter: the interpreter, or code that a filter's hook calls. */
static bool is_filter_code(const struct scan *scan)
{
	const struct hook_function *function = function_at(scan, scan->at);

	if (function == &unnamed_code)
		return is_filter_kind(function_at(scan, scan->at + 1)->kind);
	return function->name && streq(function->name, "___bpf_prog_run");
}

static bool has_right_caller(const struct scan *scan, const struct hook_function *function)
{
	return !(function->flags & FN_UNDER_SYSCALL) ||
	       (function_at(scan, scan->at + 1) == &ordinary &&
		streq(place_at(scan, scan->at + 1)->symbol ?: "", "do_syscall_64"));
}

/* Stops at the innermost frame of a hook that the sample counts for. Returns it, or NULL. */
static const struct hook_function *find_innermost(struct scan *scan)
{
	static const struct hook_function ftrace_trampoline = { .kind = HOOK_KPROBE,
								.flags = FN_ENTRY };
	struct hook_frames *found = &scan->found;
	bool is_own_time = true; /* the sample is in this frame, or in a small function under it */

	for (; !ends_scan(function_at(scan, scan->at)); scan->at++) {
		const struct hook_function *function = function_at(scan, scan->at);

		if (is_filter_code(scan))
			found->is_in_filter = true;
		else if (function == &unnamed_code && is_own_time &&
			 is_at_fentry(scan, scan->at + 1))
			return &ftrace_trampoline;
		else if (function->kind == HOOK_SOCKET_FILTER)
			return found->is_in_filter ? function : NULL;
		else if (function->kind && (is_own_time || (function->flags & FN_DEEP)) &&
			 has_right_caller(scan, function))
			return function;

		found->is_bpf |= !function->kind && (function->flags & FN_BPF);
		found->is_foreign |= !!(function->flags & FN_FOREIGN);
		is_own_time &= (function->flags & (FN_LEAF | FN_FOREIGN | FN_UNDER_SYSCALL)) ||
			       (function == &unnamed_code && found->is_in_filter);
	}
	return NULL;
}

/* A uprobe's trap is the outermost frame in the kernel, and tells a hit from a single step. */
static void read_uprobe(struct scan *scan)
{
	struct hook_frames *found = &scan->found;

	while (!ends_scan(function_at(scan, ++scan->at))) {
		const struct hook_function *function = function_at(scan, scan->at);

		if (!hook_kind__is_uprobe(function->kind))
			continue;
		note(scan, function);
		found->kind = max(found->kind, function->kind);
	}

	/* The same traps serve kprobes and hardware breakpoints in the kernel's own code. */
	if (found->is_entry_only && found->end + 2 < scan->at)
		found->kind = HOOK_NONE;
}

static bool is_part_of(enum hook_kind kind, const struct hook_function *function)
{
	bool is_kprobe = kind == HOOK_KPROBE || kind == HOOK_KRETPROBE;

	if (function == &unnamed_code || function->kind == HOOK_KPROBE ||
	    function->kind == HOOK_KRETPROBE)
		return is_kprobe;
	if (function->kind == HOOK_RAW_TRACEPOINT && (function->flags & FN_ENTRY))
		return kind == HOOK_TRACEPOINT || kind == HOOK_RAW_TRACEPOINT;
	return function->kind == kind ||
	       (!function->kind && (function->flags & (FN_BPF | FN_LEAF)));
}

/* Goes on to the hook's outermost frame. Its caller tells what the hook is on. */
static void read_outwards(struct scan *scan)
{
	struct hook_frames *found = &scan->found;
	const char *caller;

	while (is_part_of(found->kind, function_at(scan, ++scan->at))) {
		const struct hook_function *function = function_at(scan, scan->at);

		if (function->kind)
			note(scan, function);
		found->end = scan->at + 1;
	}
	if (ends_scan(function_at(scan, scan->at)) && function_at(scan, scan->at) != &in_prog)
		return;

	caller = found->caller = place_at(scan, scan->at)->symbol;
	if (!caller)
		return;

	/* A test run goes through the XDP dispatcher too, though nothing is attached. */
	if (starts_with(caller, "bpf_test_run"))
		found->kind = HOOK_NONE;
	if (found->kind == HOOK_KPROBE || found->kind == HOOK_TRAMPOLINE)
		found->target = bpf_symbol__name(caller) ?: caller;
	if (found->kind == HOOK_RAW_TRACEPOINT &&
	    function_at(scan, scan->at)->kind == HOOK_SLOW_SYSCALL)
		found->target = strstr(caller, "enter") ? "sys_enter" : "sys_exit";
}

static bool is_after_arm64_kprobe(const struct scan *scan)
{
	return scan->reader->is_arm64 && function_at(scan, 0) == &ordinary &&
	       place_at(scan, 0)->symbol && place_at(scan, 0)->offset == ARM64_INSN_SIZE;
}

struct hook_frames hook_reader__read(const struct hook_reader *reader, const struct stack *stack,
				     u32 first)
{
	struct scan scan = { reader, stack, first, { .is_entry_only = true } };
	const struct hook_function *innermost = find_innermost(&scan);

	if (!innermost && !first && is_after_arm64_kprobe(&scan))
		return (struct hook_frames){ HOOK_KPROBE, .target = place_at(&scan, 0)->symbol,
					     .end = 1, .is_entry_only = true };
	if (!innermost)
		return (struct hook_frames){};

	scan.found.kind = innermost->kind;
	scan.found.is_in_filter &= is_filter_kind(innermost->kind);
	note(&scan, innermost);
	if (hook_kind__is_uprobe(innermost->kind))
		read_uprobe(&scan);
	else
		read_outwards(&scan);
	return scan.found;
}

struct stack_outline hook_reader__outline(const struct hook_reader *reader,
					  const struct stack *stack)
{
	struct scan scan = { reader, stack };
	struct stack_outline outline = { .may_have_bpf = is_after_arm64_kprobe(&scan) };
	const struct hook_function *function;

	while ((function = function_at(&scan, scan.at++)) != &user_code) {
		if (likely(function == &ordinary))
			continue;
		if (outline.context == IN_TASK && (function->flags & (FN_SOFTIRQ | FN_HARDIRQ)))
			outline.context = function->flags & FN_SOFTIRQ ? IN_SOFTIRQ : IN_HARDIRQ;
		outline.has_other_tracer |= !!(function->flags & FN_TRACER);
		outline.may_have_bpf |= function->kind || function == &in_prog ||
					function == &unnamed_code;
	}
	return outline;
}

bool hook_reader__is_plain(const struct hook_reader *reader, const struct stack *stack)
{
	struct scan scan = { reader, stack };

	while (!ends_scan(function_at(&scan, scan.at)))
		scan.at++;
	return function_at(&scan, scan.at) == &user_code;
}

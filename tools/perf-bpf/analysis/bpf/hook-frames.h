/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Recognizes the kernel's machinery around BPF programs by the names in a stack: the traps,
 * trampolines and dispatch loops that run only because something is attached. It says which kind of
 * hook a stack is in. Whose hook that is, if anybody's, is for billing.h to decide.
 */
#ifndef PERF_BPF_ANALYSIS_BPF_HOOK_FRAMES_H
#define PERF_BPF_ANALYSIS_BPF_HOOK_FRAMES_H

#include "analysis/profile/profile.h"

enum hook_kind {
	HOOK_NONE,
	HOOK_UPROBE, /* the breakpoint's trap */
	HOOK_UPROBE_STEP, /* running the displaced instruction out of line */
	HOOK_URETPROBE,
	HOOK_KPROBE,
	HOOK_KRETPROBE,
	HOOK_TRAMPOLINE, /* fentry, fexit, LSM and struct_ops */
	HOOK_TRACEPOINT,
	HOOK_RAW_TRACEPOINT,
	HOOK_SYSCALL_ENTER, /* a tracepoint of one system call */
	HOOK_SYSCALL_EXIT,
	HOOK_SLOW_SYSCALL, /* what any system call tracepoint adds to all system calls */
	HOOK_PERF_EVENT,
	HOOK_CGROUP,
	HOOK_TC,
	HOOK_XDP,
	HOOK_NETWORK, /* netfilter, socket maps and the like */
	HOOK_SECCOMP,
	HOOK_SOCKET_FILTER,
	NR_HOOK_KINDS,
};

/* "uprobe single step", for people. */
const char *hook_kind__name(enum hook_kind kind);

static inline bool hook_kind__is_uprobe(enum hook_kind kind)
{
	return kind >= HOOK_UPROBE && kind <= HOOK_URETPROBE;
}

/* What the frames of one stack say. The strings are the profile's symbols, or parts of them. */
struct hook_frames {
	enum hook_kind kind;
	u64 prog_types; /* a bit for each type of program that it can run; 0 for any */
	const char *target; /* the function or tracepoint that it is on; NULL if they do not say */
	const char *caller; /* the function that entered it, or NULL */
	u32 end; /* the index after its outermost frame */

	bool is_bpf; /* a frame shows that BPF is on this hook */
	bool is_foreign; /* the sample is in ftrace's or perf's part of it, and so not BPF's */
	bool is_entry_only; /* all frames could be there for another reason, such as a debugger */
	bool is_in_filter; /* the sample is in a classic filter's code, and not around it */
};

enum irq_context {
	IN_TASK,
	IN_SOFTIRQ,
	IN_HARDIRQ,
};

/* Looks each of a profile's frames up once. Not thread-safe. */
struct hook_reader {
	const struct profile *profile;
	const struct hook_function **functions; /* by frame id */
	bool is_arm64;
};

int hook_reader__init(struct hook_reader *reader, const struct profile *profile);
void hook_reader__deinit(struct hook_reader *reader);

/* The innermost hook in @stack from frame @first outwards, unless an interrupt comes before it. */
struct hook_frames hook_reader__read(const struct hook_reader *reader, const struct stack *stack,
				     u32 first);

/* What one quick pass over a stack shows. */
struct stack_outline {
	enum irq_context context; /* the innermost interrupt that it is in */
	bool has_other_tracer; /* audit or ptrace, which also send system calls down the slow path */
	bool may_have_bpf; /* if not, it has no program, and hook_reader__read() finds no hook */
};

struct stack_outline hook_reader__outline(const struct hook_reader *reader,
					  const struct stack *stack);

/* Whether @stack is in no program, no interrupt and nothing that waits for the way back to user space. */
bool hook_reader__is_plain(const struct hook_reader *reader, const struct stack *stack);

#endif

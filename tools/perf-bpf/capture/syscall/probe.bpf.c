// SPDX-License-Identifier: GPL-2.0-only
/* A record for each entry to a system call and each exit, with what the arguments point to. */
#include "capture/scriptlet/follower-abi.h"
#include "capture/syscall/files.bpf.h"

#define MAX_STRINGS 32
#define MAX_LISTED_STRING 1024
#define TIMESPEC_SIZE 16
#define NO_SYSCALL 0xffff

const volatile struct syscall_config config SEC(".rodata.config") = {};

struct {
	__uint(type, BPF_MAP_TYPE_PERF_EVENT_ARRAY);
	__type(key, int);
	__type(value, int);
} records SEC(".maps");

/*
 * We cannot read a page that the process has not touched, which is often where a constant string
 * is. The call itself faults it in, so we try again at the exit.
 */
struct {
	__uint(type, BPF_MAP_TYPE_LRU_HASH);
	__uint(max_entries, 4096);
	__type(key, __u32);
	__type(value, __u64[NR_SYSCALL_ARGS]);
} unread SEC(".maps");

/* These return 0, or an error if the memory was not there. */
__noinline int copy_string(__u32 side, __u32 arg, __u64 address, __u64 limit)
{
	struct scratch *scratch = scratch_of(side);
	struct syscall_piece *piece = scratch ? scratch__end(scratch) : NULL;
	long size;

	if (!piece || limit > MAX_PATH)
		return 0;
	size = bpf_probe_read_user_str(piece + 1, limit, (void *)address);
	if (size <= 0)
		return -1;

	/*
	 * A string that fills its space is sent without a NUL, which tells the reader that it may
	 * be cut.
	 */
	scratch__add_piece(scratch, piece, arg, PIECE_BYTES, size - ((__u64)size == limit));
	return 0;
}

__noinline int copy_bytes(__u32 side, __u32 arg, __u64 address, __u64 size)
{
	struct scratch *scratch = scratch_of(side);
	struct syscall_piece *piece = scratch ? scratch__end(scratch) : NULL;

	if (size > MAX_COPIED_STRUCT)
		size = MAX_COPIED_STRUCT;
	if (!piece)
		return 0;
	if (bpf_probe_read_user(piece + 1, size, (void *)address))
		return -1;
	scratch__add_piece(scratch, piece, arg, PIECE_BYTES, size);
	return 0;
}

__noinline int copy_strings(__u32 side, __u32 arg, __u64 list)
{
	struct scratch *scratch = scratch_of(side);
	struct syscall_piece *piece;
	__u64 string;
	int err = 0;

	if (!scratch)
		return 0;
	for (int i = 0; !err; i++) {
		err = bpf_probe_read_user(&string, sizeof(string), (__u64 *)list + i);
		if (!err && !string)
			return 0;
		if (i == MAX_STRINGS || scratch->record.size > FULL - 2 * MAX_LISTED_STRING)
			break;
		err = err ?: copy_string(side, arg, string, MAX_LISTED_STRING);
	}
	piece = scratch__end(scratch);
	if (piece)
		scratch__add_piece(scratch, piece, arg, PIECE_MORE, 0);
	return err;
}

__noinline int copy_arg(__u32 side, __u64 arg, enum copy_kind how)
{
	struct scratch *scratch = scratch_of(side);
	__u64 value;

	if (!scratch || arg >= NR_SYSCALL_ARGS)
		return 0;
	value = scratch->args[arg];

	if (how == COPY_FILE)
		return side == ENTRY ? copy_file(arg, value) : 0;
	if (!value)
		return 0;
	if (how == COPY_STRING)
		return copy_string(side, arg, value, MAX_PATH);
	if (how == COPY_STRINGS)
		return copy_strings(side, arg, value);
	return copy_bytes(side, arg, value,
			  how == COPY_TIMESPEC ? TIMESPEC_SIZE : (__u32)scratch->args[arg + 1]);
}

/* The attr's descriptors and strings are treated as further arguments. */
static __always_inline const volatile struct syscall_plan *unpack_bpf(struct scratch *scratch,
								      __u64 command)
{
	const volatile struct syscall_plan *plan = &config.plans[NR_SYSCALLS + command];

	for (int i = FIRST_BPF_EXTRA; i < NR_SYSCALL_ARGS; i++) {
		void *field = (void *)scratch->args[1] + plan->offsets[i];
		__u32 fd = -1;

		scratch->args[i] = 0;
		if (plan->copies[i] == COPY_STRING)
			bpf_probe_read_user(&scratch->args[i], sizeof(__u64), field);
		else if (plan->copies[i])
			scratch->args[i] = bpf_probe_read_user(&fd, sizeof(fd), field) ? ~0U : fd;
	}
	return plan;
}

__noinline int copy_args(__u32 side, __u64 nr)
{
	struct scratch *scratch = scratch_of(side);
	const volatile struct syscall_plan *plan;
	__u64 command;
	int err = 0;

	if (!scratch || nr >= NR_SYSCALLS)
		return 0;
	plan = &config.plans[nr];
	command = (__u32)scratch->args[0] & ~COMMON_ATTRS_FLAG;
	barrier_var(command);
	if (nr == config.bpf_nr && command < NR_BPF_PLANS)
		plan = unpack_bpf(scratch, command);

	for (int i = 0; i < NR_SYSCALL_ARGS; i++) {
		__u8 how = plan->copies[i];

		if (how)
			err |= copy_arg(side, i, how);
	}
	return err;
}

static __always_inline __u64 register_at(const struct scratch *scratch, __u64 index)
{
	return index < MAX_REGISTERS ? scratch->regs[index] : 0;
}

/* The scratch area with the thread's registers, or NULL if it is of no interest. */
static __always_inline struct scratch *begin(struct bpf_raw_tracepoint_args *ctx, enum side side)
{
	__u32 tid = bpf_get_current_pid_tgid();
	bool is_early = is_ignored(tid);
	__u64 nr_words = config.regs.nr_words;
	struct scratch *scratch;
	bool is_compat;

	if (is_early && tid != config.exec_tid)
		return NULL;
	scratch = scratch_of(side);
	if (!scratch || nr_words > MAX_REGISTERS ||
	    bpf_probe_read_kernel(scratch->regs, nr_words * sizeof(__u64), (void *)ctx->args[0]))
		return NULL;

	is_compat = (register_at(scratch, config.regs.mode) & config.regs.compat_mask) ==
		    config.regs.compat_value;
	scratch->record.flags = (side == EXIT ? SYSCALL_IS_EXIT : 0) |
				(is_compat ? SYSCALL_IS_COMPAT : 0) |
				(is_early ? SYSCALL_IS_EARLY : 0);
	return scratch;
}

/* Which plan the call has, or -1 if it is not wanted. */
static __always_inline long choose_plan(struct scratch *scratch, __u64 nr)
{
	const volatile struct syscall_plan *plan;

	scratch->record.nr = nr;
	if (scratch->record.flags & SYSCALL_IS_COMPAT)
		nr = NR_SYSCALLS - 1;
	barrier_var(nr);
	if (nr >= NR_SYSCALLS)
		nr = NR_SYSCALLS - 1;

	plan = &config.plans[nr];
	if (!plan->is_wanted || ((scratch->record.flags & SYSCALL_IS_EARLY) && !plan->is_exec))
		return -1;
	return nr;
}

static __always_inline void send(void *ctx, struct scratch *scratch)
{
	__u64 size = *(volatile __u32 *)&scratch->record.size;

	if (size > sizeof(scratch->bytes) ||
	    bpf_perf_event_output(ctx, &records, BPF_F_CURRENT_CPU, scratch->bytes, size))
		scratch->nr_losses++;
}

SEC("raw_tp/sys_enter")
int perf_bpf_enter(struct bpf_raw_tracepoint_args *ctx)
{
	struct scratch *scratch = begin(ctx, ENTRY);
	long plan = scratch ? choose_plan(scratch, (__u32)ctx->args[1]) : -1;

	if (plan < 0)
		return 0;
	for (int i = 0; i < NR_SYSCALL_ARGS; i++)
		scratch->record.args[i] = scratch->args[i] = register_at(scratch,
									 config.regs.args[i]);
	scratch->record.size = sizeof(scratch->record);

	if (copy_args(ENTRY, plan))
		bpf_map_update_elem(&unread, &(__u32){ bpf_get_current_pid_tgid() },
				    scratch->record.args, BPF_ANY);
	send(ctx, scratch);
	return 0;
}

/* After an exec the old memory is gone, but the new stack has the arguments and then the path. */
static __always_inline void look_at_new_stack(struct scratch *scratch,
					      const volatile struct syscall_plan *plan)
{
	struct task_struct *task = (void *)bpf_get_current_task();
	int path = plan->copies[0] == COPY_STRING ? 0 : 1;

	scratch->args[path] = BPF_CORE_READ(task, mm, env_end);
	scratch->args[path + 1] = BPF_CORE_READ(task, mm, start_stack) + sizeof(long);
}

static __always_inline void copy_again(struct scratch *scratch, __u64 nr)
{
	__u32 tid = bpf_get_current_pid_tgid();
	const __u64 *args;

	if (nr >= NR_SYSCALLS || !config.plans[nr].reads_memory)
		return;
	args = bpf_map_lookup_elem(&unread, &tid);
	if (!args)
		return;
	__builtin_memcpy(scratch->args, args, NR_SYSCALL_ARGS * sizeof(*args));
	bpf_map_delete_elem(&unread, &tid);

	if (config.plans[nr].is_exec && !scratch->record.args[0])
		look_at_new_stack(scratch, &config.plans[nr]);
	copy_args(EXIT, nr);
}

SEC("raw_tp/sys_exit")
int perf_bpf_exit(struct bpf_raw_tracepoint_args *ctx)
{
	struct scratch *scratch = begin(ctx, EXIT);
	__u16 nr;
	long plan;

	if (!scratch)
		return 0;

	/* sigreturn clears the saved system call number, so that it is not restarted. */
	nr = register_at(scratch, config.regs.number);
	plan = choose_plan(scratch, nr == NO_SYSCALL ? config.sigreturn_nr : nr);
	if (plan < 0)
		return 0;

	scratch->record.args[0] = ctx->args[1];
	scratch->record.size = SYSCALL_EXIT_SIZE;
	copy_again(scratch, plan);
	send(ctx, scratch);
	return 0;
}

char LICENSE[] SEC("license") = "GPL";

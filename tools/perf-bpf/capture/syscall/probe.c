// SPDX-License-Identifier: GPL-2.0-only
#include "capture/syscall/probe.h"

#include <fcntl.h>
#include <sys/syscall.h>

#include "base/log.h"
#include "capture/bpf/embed.h"
#include "capture/bpf/info.h"
#include "capture/syscall/plan.h"
#include "capture/system/kernfs.h"
#include "capture/system/tracefs.h"
#include "format/scriptlet-abi.h"

EMBED_BPF(syscalls_bpf, "capture/syscall/probe.bpf.o")

_Static_assert(NR_BPF_PLANS == NR_BPF_COMMANDS && MAX_COPIED_STRUCT == MAX_BPF_ATTR, "they agree");

static const struct register_layout register_layout = {
#if defined(__x86_64__)
	.nr_words = 18,
	.args = { 14, 13, 12, 7, 9, 8 }, /* di, si, dx, r10, r8, r9 */
	.number = 15, /* orig_ax */
	.mode = 17, /* cs */
	.compat_mask = 0xffff,
	.compat_value = 0x23,
#elif defined(__aarch64__) && !defined(__AARCH64EB__)
	.nr_words = 36,
	.args = { 34, 1, 2, 3, 4, 5 }, /* orig_x0, x1 to x5 */
	.number = 35, /* syscallno */
	.mode = 33, /* pstate */
	.compat_mask = 0x10,
	.compat_value = 0x10,
#endif
};

static int read_format(int tracefs, const char *name, struct buf *format)
{
	int folder __autoclose = tracefs__open_syscall(tracefs, "enter", name);

	return folder < 0 ? folder : kernfs__read(folder, format, "format");
}

static int describe(struct syscalls *calls)
{
	int tracefs __autoclose = tracefs__open();
	struct buf format __autobuf = {};

	if (tracefs < 0 || faccessat(tracefs, "events/syscalls", X_OK, AT_EACCESS)) {
		const char *fix = "run as root, or mount it on /sys/kernel/tracing with gid=GROUP";

		if (tracefs >= 0 && errno == ENOENT)
			fix = "use a kernel with CONFIG_FTRACE_SYSCALLS";
		pr_warn("arguments will be bare numbers, since tracefs does not describe them; %s",
			fix);
		return 0;
	}
	for (struct syscall *call = calls->all; call < calls->all + NR_SYSCALLS; call++) {
		format.len = 0;
		if (call->name && call->is_wanted && !read_format(tracefs, call->name, &format))
			syscall__describe(call, buf__string(&format));
	}
	return format.err;
}

static enum copy_kind copy_for(enum arg_kind kind)
{
	switch (kind) {
	case ARG_FD:
		return COPY_FILE;
	case ARG_STRING:
		return COPY_STRING;
	case ARG_STRINGS:
		return COPY_STRINGS;
	case ARG_TIMESPEC:
		return COPY_TIMESPEC;
	case ARG_SOCKADDR:
	case ARG_BPF_ATTR:
		return COPY_SIZED;
	default:
		return COPY_NOTHING;
	}
}

static struct syscall_plan plan_call(const struct syscall *call)
{
	struct syscall_plan plan = { call->is_wanted, call->is_exec };

	for (u32 i = 0; i < call->nr_args; i++) {
		plan.copies[i] = copy_for(call->args[i].kind);
		plan.reads_memory |= plan.copies[i] > COPY_FILE;
	}
	return plan;
}

static struct syscall_plan plan_bpf_command(struct syscall_plan plan, u32 command)
{
	const struct bpf_field *field = bpf_command__fields(command);

	for (u32 arg = FIRST_BPF_EXTRA; field && field->name && arg < NR_SYSCALL_ARGS; field++) {
		if (!bpf_field__has_piece(field))
			continue;
		plan.copies[arg] = copy_for(field->kind);
		plan.offsets[arg++] = field->offset;
	}
	return plan;
}

static int configure(struct bpf_object *object, const struct syscalls *calls,
		     const struct follower *follower)
{
	struct bpf_map *constants = bpf_object__find_map_by_name(object, ".rodata.config");
	struct bpf_map *ignored = bpf_object__find_map_by_name(object, PERF_BPF_IGNORED);
	struct syscall_config *config __autofree = calloc(1, sizeof(*config));
	int err;

	if (!config)
		return -ENOMEM;
	config->regs = register_layout;
	config->exec_tid = follower__exec_tid(follower);
	config->bpf_nr = SYS_bpf;
	config->sigreturn_nr = SYS_rt_sigreturn;
	for (u32 nr = 0; nr < NR_SYSCALLS; nr++)
		config->plans[nr] = plan_call(&calls->all[nr]);
	for (u32 i = 0; i < NR_BPF_PLANS; i++)
		config->plans[NR_SYSCALLS + i] = plan_bpf_command(config->plans[SYS_bpf], i);

	err = bpf_map__set_initial_value(constants, config, sizeof(*config));
	return err ?: bpf_map__reuse_fd(ignored, follower__map(follower));
}

static int fail(int err)
{
	if (!err || err == -ENOMEM)
		return err;
	return pr_fail(err,
		       "cannot trace system calls with BPF: %s; -v says more, and --no-syscalls does without",
		       strerror(-err));
}

static int load(struct syscall_probe *probe, const struct syscalls *calls,
		const struct follower *follower)
{
	probe->object = syscalls_bpf__open();
	if (!probe->object)
		return fail(last_error());
	return fail(configure(probe->object, calls, follower) ?: bpf_object__load(probe->object));
}

static int attach(const struct syscall_probe *probe, const char *name, struct bpf_link **link)
{
	*link = bpf_program__attach(bpf_object__find_program_by_name(probe->object, name));
	return *link ? 0 : fail(last_error());
}

int syscall_probe__start(struct syscall_probe *probe, struct syscalls *calls,
			 struct recorder *recorder, u32 event)
{
	int err;

	if (!register_layout.nr_words)
		return pr_fail(-EOPNOTSUPP,
			       "system calls can be traced on x86-64 and arm64 only; add --no-syscalls");

	err = describe(calls) ?: load(probe, calls, recorder__follower(recorder));
	if (!err)
		err = event_fds__connect(recorder__fds(recorder), event,
					 bpf_object__find_map_fd_by_name(probe->object, "records"));

	/*
	 * A tracepoint's programs run in the order that they were attached. This order makes a
	 * scriptlet print before or after a call's line, and not in the middle.
	 */
	err = err ?: attach(probe, "perf_bpf_exit", &probe->on_exit);
	err = err ?: scriptlets__attach(recorder__scriptlets(recorder));
	return err ?: attach(probe, "perf_bpf_enter", &probe->on_entry);
}

void syscall_probe__close(struct syscall_probe *probe)
{
	bpf_link__destroy(take_pointer(probe->on_entry));
	bpf_link__destroy(take_pointer(probe->on_exit));
	bpf_object__close(take_pointer(probe->object));
}

u64 syscall_probe__count_missed(const struct syscall_probe *probe)
{
	return probe->object ? bpf_object__count_missed(probe->object) : 0;
}

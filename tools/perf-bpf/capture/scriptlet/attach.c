// SPDX-License-Identifier: GPL-2.0-only
/* Where a scriptlet's programs go, which their sections say. */
#include <sys/syscall.h>

#include "base/fd-limit.h"
#include "base/log.h"
#include "capture/scriptlet/scriptlet.h"
#include "capture/system/kernfs.h"
#include "capture/system/tracefs.h"
#include "format/abi.h"

/* "tracepoint/sched/sched_switch" without its kind. perf's "sched:sched_switch" has none. */
static const char *hook_of(const struct bpf_program *prog)
{
	const char *section = bpf_program__section_name(prog), *slash = strchr(section, '/');

	return slash ? slash + 1 : section;
}

static bool is_tracepoint(const struct bpf_program *prog)
{
	return bpf_program__type(prog) == BPF_PROG_TYPE_TRACEPOINT && strpbrk(hook_of(prog), "/:");
}

int scriptlet__check_sections(struct scriptlet *scriptlet)
{
	struct bpf_program *prog = bpf_object__next_program(scriptlet->object, NULL);

	/* libbpf takes a lone function for a program, even if it has no section of its own. */
	if (!prog || streq(bpf_program__section_name(prog), ".text"))
		return pr_fail(-EINVAL,
			       "%s has no program; give a function a SEC(\"...\"), or use SYSCALL_ENTER()",
			       scriptlet->name);

	bpf_object__for_each_program(prog, scriptlet->object) {
		const char *section = bpf_program__section_name(prog);

		if (bpf_program__type(prog) != BPF_PROG_TYPE_UNSPEC)
			continue;
		if (!strchr(section, ':') || strchr(section, '/'))
			return pr_fail(-EINVAL,
				       "%s: libbpf knows no section '%s'; write such as tracepoint/SYSTEM/NAME, tp_btf/NAME or kprobe/FUNCTION",
				       scriptlet->name, section);
		bpf_program__set_type(prog, BPF_PROG_TYPE_TRACEPOINT);
	}
	return 0;
}

static int cannot_attach(const struct scriptlet *scriptlet, const struct bpf_program *prog, int err,
			 const char *why)
{
	return pr_fail(err, "%s: cannot attach %s() to %s: %s", scriptlet->name,
		       bpf_program__name(prog), bpf_program__section_name(prog), why);
}

#define NO_TRACEPOINT "this kernel has no such tracepoint; 'perf list tracepoint' lists them"
#define NO_FUNCTION "this kernel has no such function; /proc/kallsyms lists them"

/* Some programs name their hook when they are loaded. */
int scriptlet__check_kernel_hooks(const struct scriptlet *scriptlet)
{
	struct bpf_program *prog;

	bpf_object__for_each_program(prog, scriptlet->object) {
		enum bpf_attach_type type = bpf_program__expected_attach_type(prog);
		enum bpf_prog_type kind = bpf_program__type(prog);
		const char *why = type == BPF_TRACE_RAW_TP ? NO_TRACEPOINT : NO_FUNCTION;

		if ((kind == BPF_PROG_TYPE_TRACING || kind == BPF_PROG_TYPE_LSM) &&
		    libbpf_find_vmlinux_btf_id(hook_of(prog), type) == -ENOENT)
			return cannot_attach(scriptlet, prog, -ENOENT, why);
	}
	return 0;
}

bool scriptlet__hooks_only_syscalls(const struct scriptlet *scriptlet)
{
	struct bpf_program *prog;

	bpf_object__for_each_program(prog, scriptlet->object) {
		const char *section = bpf_program__section_name(prog);

		if (!strstr(section, "sys_") && !strstr(section, "syscall/"))
			return false;
	}
	return true;
}

/* @hook is such as "sched/sched_switch" or "syscalls:sys_enter_stat". */
static int read_id(int tracefs, const char *hook, char *line, size_t size)
{
	int len = strcspn(hook, "/:"), folder __autoclose = -1;
	const char *name = hook + len + 1;

	if (starts_with(hook, "syscalls") && starts_with(name, "sys_enter_"))
		folder = tracefs__open_syscall(tracefs, "enter", name + strlen("sys_enter_"));
	else if (starts_with(hook, "syscalls") && starts_with(name, "sys_exit_"))
		folder = tracefs__open_syscall(tracefs, "exit", name + strlen("sys_exit_"));
	else
		return kernfs__read_line(tracefs, line, size, "events/%.*s/%s/id", len, hook, name);
	return folder < 0 ? folder : kernfs__read_line(folder, line, size, "id");
}

/* libbpf would want tracefs to be mounted. */
static int find_tracepoint(const struct scriptlet *scriptlet, const struct bpf_program *prog,
			   u64 *id)
{
	int tracefs __autoclose = tracefs__open();
	char line[32];
	int err = tracefs < 0 ? tracefs : read_id(tracefs, hook_of(prog), line, sizeof(line));

	if (tracefs < 0 || err == -EACCES)
		return tracefs__explain(err);
	if (err || !parse_u64(line, id))
		return cannot_attach(scriptlet, prog, -ENOENT, NO_TRACEPOINT);
	return 0;
}

/* The program runs on all CPUs, wherever its event is. Sets errno if it fails. */
static struct bpf_link *attach_tracepoint(const struct bpf_program *prog, u64 id)
{
	struct perf_event_attr attr = {
		.type = PERF_TYPE_TRACEPOINT,
		.size = sizeof(attr),
		.config = id,
	};
	int fd = syscall(SYS_perf_event_open, &attr, -1, 0, -1, PERF_FLAG_FD_CLOEXEC);
	struct bpf_link *link = fd < 0 ? NULL : bpf_program__attach_perf_event(prog, fd);

	if (fd >= 0 && !link)
		close(fd);
	return link;
}

static const char *why_not_attached(const struct bpf_program *prog, int err)
{
	const char *section = bpf_program__section_name(prog);
	enum bpf_prog_type type = bpf_program__type(prog);

	if (err == -EACCES && is_tracepoint(prog))
		return "it reads more arguments than the tracepoint has, or kernel.perf_event_paranoid is above 2; check both";
	if (err == -EPERM || err == -EACCES)
		return "this kernel forbids it; try a tracepoint, or run as root";
	if (type == BPF_PROG_TYPE_RAW_TRACEPOINT && err == -ENOENT)
		return NO_TRACEPOINT;
	if (type == BPF_PROG_TYPE_RAW_TRACEPOINT)
		return "it reads more arguments than the tracepoint has; read fewer";
	if (type != BPF_PROG_TYPE_KPROBE)
		return "the kernel refuses; -v says more";
	if (section[0] == 'u')
		return "there is no such file or symbol; write uprobe//PATH:FUNCTION, and see 'nm -D PATH'";
	if (access("/sys/bus/event_source/devices/kprobe", F_OK))
		return "this kernel has no kprobes; use a tracepoint, or a kernel with CONFIG_KPROBES";
	return NO_FUNCTION;
}

/* A program whose section names no hook may be there for a tail call. */
static int attach_program(struct scriptlet *scriptlet, const struct bpf_program *prog)
{
	struct bpf_link *link;
	int err = fd_limit__check(1) ?: array__reserve(&scriptlet->links, 1);
	u64 id = 0;

	if (!err && is_tracepoint(prog))
		err = find_tracepoint(scriptlet, prog, &id);
	if (err)
		return err;

	errno = 0;
	link = is_tracepoint(prog) ? attach_tracepoint(prog, id) : bpf_program__attach(prog);
	if (link) {
		scriptlet->links.items[scriptlet->links.nr++] = link;
		return 0;
	}
	err = -errno;
	if (err && (err != -EOPNOTSUPP || strchr(bpf_program__section_name(prog), '/')))
		return cannot_attach(scriptlet, prog, err, why_not_attached(prog, err));
	pr_debug("%s() is not attached", bpf_program__name(prog));
	return 0;
}

int scriptlet__attach(struct scriptlet *scriptlet)
{
	struct bpf_program *prog;
	int err = 0;

	bpf_object__for_each_program(prog, scriptlet->object) {
		if (!err && bpf_program__autoload(prog))
			err = attach_program(scriptlet, prog);
	}
	if (err || scriptlet->links.nr)
		return err;
	return cannot_attach(scriptlet, bpf_object__next_program(scriptlet->object, NULL), -EINVAL,
			     "that names no hook; write such as tracepoint/SYSTEM/NAME or kprobe/FUNCTION");
}

void scriptlet__detach(struct scriptlet *scriptlet)
{
	array__for_each(link, &scriptlet->links)
		bpf_link__destroy(*link);
	array__deinit(&scriptlet->links);
}

// SPDX-License-Identifier: GPL-2.0-only
#include "capture/system/privilege.h"

#include <sys/capability.h>
#include <sys/stat.h>

#include "capture/system/kernfs.h"

/* The inode of the first user namespace is part of the kernel's ABI. */
#define INIT_USER_NAMESPACE 0xeffffffdU

#define IN_USER_NAMESPACE "capabilities in a user namespace do not count; run as root on the host"

static bool has_capability(cap_t caps, cap_value_t capability)
{
	cap_flag_value_t value = CAP_CLEAR;

	return caps && !cap_get_flag(caps, capability, CAP_EFFECTIVE, &value) && value == CAP_SET;
}

struct privilege privilege__probe(void)
{
	struct privilege privilege = {
		.paranoid = sysctl__read("kernel/perf_event_paranoid", ACCESS_USER),
		.kptr_restrict = sysctl__read("kernel/kptr_restrict", 0),
		.is_jit_off = !sysctl__read("net/core/bpf_jit_enable", 1),
	};
	struct stat namespace;
	cap_t caps;

	privilege.is_in_user_namespace = !stat("/proc/self/ns/user", &namespace) &&
					 namespace.st_ino != INIT_USER_NAMESPACE;
	if (privilege.is_in_user_namespace)
		return privilege;

	caps = cap_get_proc();
	privilege.has_sys_admin = has_capability(caps, CAP_SYS_ADMIN);
	privilege.has_perfmon = has_capability(caps, CAP_PERFMON) || privilege.has_sys_admin;
	privilege.has_bpf = has_capability(caps, CAP_BPF) || privilege.has_sys_admin;
	privilege.has_syslog = has_capability(caps, CAP_SYSLOG);
	privilege.has_ptrace = has_capability(caps, CAP_SYS_PTRACE);
	privilege.has_read_search = has_capability(caps, CAP_DAC_READ_SEARCH) ||
				    has_capability(caps, CAP_DAC_OVERRIDE);
	privilege.has_setuid = has_capability(caps, CAP_SETUID);
	privilege.has_setgid = has_capability(caps, CAP_SETGID);
	cap_free(caps);
	return privilege;
}

bool privilege__may_sample(const struct privilege *privilege, enum perf_access access)
{
	return privilege->has_perfmon || privilege->paranoid <= (int)access;
}

bool privilege__may_see_addresses(const struct privilege *privilege)
{
	if (!privilege->kptr_restrict && privilege->paranoid <= ACCESS_KERNEL)
		return true;
	return privilege->kptr_restrict <= 1 && privilege->has_syslog;
}

const char *privilege__why_no_sampling(const struct privilege *privilege, enum perf_access access)
{
#define TOO_HIGH(level)                                                                  \
	[level] = "kernel.perf_event_paranoid is above " #level "; run as root or with " \
		  "CAP_PERFMON, or lower that sysctl"
	static const char *const too_high[] = { TOO_HIGH(0), TOO_HIGH(1), TOO_HIGH(2) };
#undef TOO_HIGH

	/* A level that Debian and Ubuntu add. */
	if (privilege->paranoid > ACCESS_USER && privilege->has_perfmon &&
	    !privilege->has_sys_admin)
		return "kernel.perf_event_paranoid above 2 refuses even CAP_PERFMON; "
		       "run as root, or set that sysctl to 2";
	if (privilege__may_sample(privilege, access))
		return WHY_OVERRULED;
	return privilege->is_in_user_namespace ? IN_USER_NAMESPACE : too_high[access];
}

const char *privilege__why_no_addresses(const struct privilege *privilege)
{
	if (access("/proc/kallsyms", F_OK))
		return "there is no /proc/kallsyms; mount procfs, or use a kernel with CONFIG_KALLSYMS";
	if (privilege->kptr_restrict >= 2)
		return "kernel.kptr_restrict=2 hides addresses even from root; set that sysctl to 1";
	if (privilege->is_in_user_namespace)
		return IN_USER_NAMESPACE;
	if (privilege->has_syslog)
		return WHY_OVERRULED;
	return "the kernel hides its addresses; add CAP_SYSLOG, or set kernel.kptr_restrict=0 "
	       "and kernel.perf_event_paranoid=1";
}

const char *privilege__why_no_programs(const struct privilege *privilege)
{
	if (privilege->is_in_user_namespace)
		return IN_USER_NAMESPACE;
	if (privilege->has_sys_admin)
		return WHY_OVERRULED;
	return "opening other processes' programs takes CAP_SYS_ADMIN; run as root, or add it";
}

const char *privilege__why_no_copier(const struct privilege *privilege, int err)
{
	if (err == -EPERM || !privilege->has_sys_admin)
		return privilege__why_no_programs(privilege);
	return "the kernel does not take our program; that needs 64-bit Linux 5.17 or later, "
	       "with BTF and BPF tracing";
}

const char *privilege__why_no_tracing(const struct privilege *privilege)
{
	if (privilege->has_bpf && privilege->has_perfmon)
		return NULL;
	if (privilege->is_in_user_namespace)
		return "tracing with BPF takes CAP_BPF and CAP_PERFMON, and " IN_USER_NAMESPACE;
	return "tracing with BPF takes CAP_BPF and CAP_PERFMON; run as root, with sudo for one";
}

const char *privilege__why_no_loaders(const struct privilege *privilege)
{
#define CAUSE "other processes' open files are hidden; add "
	if (privilege->is_in_user_namespace)
		return IN_USER_NAMESPACE;
	if (!privilege->has_ptrace)
		return privilege->has_read_search ? CAUSE "CAP_SYS_PTRACE" :
						    CAUSE "CAP_SYS_PTRACE and CAP_DAC_READ_SEARCH";
	return privilege->has_read_search ? NULL : CAUSE "CAP_DAC_READ_SEARCH";
#undef CAUSE
}

const char *privilege__why_no_objects(const struct privilege *privilege)
{
	if (privilege->is_in_user_namespace || (privilege->has_setuid && privilege->has_setgid))
		return privilege__why_no_loaders(privilege);
	return "a loader's files are opened only with its own rights; add CAP_SETUID and CAP_SETGID";
}

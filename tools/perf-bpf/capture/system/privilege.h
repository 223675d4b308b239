/* SPDX-License-Identifier: GPL-2.0-only */
/* Works out why the kernel refuses this user something, and what they can do about it. */
#ifndef PERF_BPF_CAPTURE_SYSTEM_PRIVILEGE_H
#define PERF_BPF_CAPTURE_SYSTEM_PRIVILEGE_H

#include "base/types.h"

struct privilege {
	bool has_sys_admin, has_perfmon, has_bpf, has_syslog;
	bool has_ptrace, has_read_search, has_setuid, has_setgid;
	bool is_in_user_namespace; /* where capabilities count for none of this */
	int paranoid;
	int kptr_restrict;
	bool is_jit_off;
};

struct privilege privilege__probe(void);

/* What kernel.perf_event_paranoid must not exceed, for a user without CAP_PERFMON. */
enum perf_access {
	ACCESS_CPU = 0,
	ACCESS_KERNEL = 1,
	ACCESS_USER = 2,
};

bool privilege__may_sample(const struct privilege *privilege, enum perf_access access);

/* As kallsyms decides it. */
bool privilege__may_see_addresses(const struct privilege *privilege);

/* Each is the end of a sentence: the cause, a semicolon and the fix. */
#define WHY_OVERRULED \
	"a security module, seccomp or lockdown forbids it; in a container, try --privileged"
#define WHY_NO_JIT \
	"the kernel interprets programs; set net.core.bpf_jit_enable=1 and load them again"
const char *privilege__why_no_sampling(const struct privilege *privilege, enum perf_access access);
const char *privilege__why_no_addresses(const struct privilege *privilege);
const char *privilege__why_no_programs(const struct privilege *privilege);
const char *privilege__why_no_copier(const struct privilege *privilege, int err);

/* These are NULL if this user may: load tracing programs; find other users' loaders, and their objects. */
const char *privilege__why_no_tracing(const struct privilege *privilege);
const char *privilege__why_no_loaders(const struct privilege *privilege);
const char *privilege__why_no_objects(const struct privilege *privilege);

#endif

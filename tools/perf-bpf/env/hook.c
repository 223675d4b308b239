// SPDX-License-Identifier: GPL-2.0-only
#include "env/hook.h"

#include <bpf/libbpf.h>
#include <fnmatch.h>
#include <stdio.h>

/* What the oldest libbpf that we build with has no name for. */
static const char *const later_prog_types[] = { [32] = "netfilter" };
static const char *const later_map_types[] = {
	[32] = "cgrp_storage", "arena", "insn_array", "rhash"
};
static const char *const later_attach_types[] = {
	[49] = "cgroup_unix_connect", "cgroup_unix_sendmsg",	 "cgroup_unix_recvmsg",
	"cgroup_unix_getpeername",    "cgroup_unix_getsockname",
};

static const char *name_at(const char *const *names, size_t nr_names, size_t number)
{
	return number < nr_names ? names[number] : NULL;
}

#define name_in(table, number) name_at(table, ARRAY_SIZE(table), number)

/* Fired under a run queue's lock, or from a hard interrupt. */
static const char *const tracepoints[] = {
	"sched_switch",
	"sched_wakeup*",
	"sched_waking",
	"sched_migrate_task",
	"sched_stat_*",
	"sched_*_tp",
	"irq_handler_*",
	"softirq_raise",
	"ipi_*",
	"csd_function_*",
	"hrtimer_*",
	"timer_start",
	"timer_cancel",
	"tick_stop",
	"cpu_idle",
	"nmi_handler",
	"local_timer_*",
	"reschedule_e*",
	"irq_work_e*",
	"call_function_*",
	"signal_generate",
	"signal_deliver",
	"rcu_utilization",
	"workqueue_queue_work",
	"workqueue_activate_work",
	NULL,
};

static const char *const functions[] = {
	"finish_task_switch*", "ttwu_do_*",	   "enqueue_task*",	"dequeue_task*",
	"activate_task",       "deactivate_task",  "pick_next_task*",	"update_curr*",
	"update_load_avg",     "scheduler_tick",   "sched_tick",	"__switch_to*",
	"hrtimer_interrupt",   "tick_*_handler",   "handle_irq_event*", "__handle_irq_event*",
	"select_task_rq*",     "update_rq_clock*", "psi_task_*",	NULL,
};

/* The sched_ext operations that the scheduler's core calls. */
static const char *const operations[] = {
	"sched_ext_ops.select_cpu",  "sched_ext_ops.??queue",	  "sched_ext_ops.dispatch",
	"sched_ext_ops.runnable",    "sched_ext_ops.running",	  "sched_ext_ops.stopping",
	"sched_ext_ops.quiescent",   "sched_ext_ops.tick",	  "sched_ext_ops.yield",
	"sched_ext_ops.update_idle", "sched_ext_ops.cpu_acquire", "sched_ext_ops.cpu_release",
	"sched_ext_ops.set_*",	     "sched_ext_ops.*able",	  NULL,
};

static const char *const anything[] = { "*", NULL };

static const struct {
	const char *hook;
	const char *const *targets;
} irqs_off[] = {
	{ "tp", tracepoints },	 { "raw_tp", tracepoints },    { "tp_btf", tracepoints },
	{ "kprobe", functions }, { "kretprobe", functions },   { "fentry", functions },
	{ "fexit", functions },	 { "struct_ops", operations }, { "perf_event", anything },
};

static struct type_name name_or_number(const char *known, u32 type)
{
	struct type_name name;

	if (known)
		snprintf(name.text, sizeof(name.text), "%s", known);
	else
		snprintf(name.text, sizeof(name.text), "type %u", type);
	return name;
}

struct type_name prog_type__name(u32 type)
{
	return name_or_number(name_in(later_prog_types, type) ?: libbpf_bpf_prog_type_str(type),
			      type);
}

struct type_name map_type__name(u32 type)
{
	return name_or_number(name_in(later_map_types, type) ?: libbpf_bpf_map_type_str(type),
			      type);
}

const char *attach_type__name(u32 type)
{
	return name_in(later_attach_types, type) ?: libbpf_bpf_attach_type_str(type);
}

const char *cgroup_hook__name(u32 attach_type)
{
	const char *name = attach_type__name(attach_type);

	return name && strstr(name, "cgroup") ? name : NULL;
}

void attach_point__print(const struct attach_point *point, struct buf *out)
{
	buf__puts(out, point->hook);
	if (*point->target)
		buf__printf(out, " %s", point->target);
	if (*point->scope)
		buf__printf(out, " (%s)", point->scope);
}

static bool matches_any(const char *const *patterns, const char *text)
{
	for (; *patterns; patterns++) {
		if (!fnmatch(*patterns, text, 0))
			return true;
	}
	return false;
}

bool attach_point__has_irqs_off(const struct attach_point *point)
{
	for (size_t i = 0; i < ARRAY_SIZE(irqs_off); i++) {
		if (streq(point->hook, irqs_off[i].hook))
			return matches_any(irqs_off[i].targets, point->target);
	}
	return false;
}

bool prog_facts__has_irqs_off(const struct prog_facts *prog)
{
	for (size_t i = 0; prog && i < prog->attached.nr; i++) {
		if (attach_point__has_irqs_off(&prog->attached.items[i]))
			return true;
	}
	return false;
}

bool prog_facts__slows_syscalls(const struct prog_facts *prog)
{
	for (size_t i = 0; prog && i < prog->attached.nr; i++) {
		const struct attach_point *point = &prog->attached.items[i];

		if (strstr(point->hook, "tp") && (starts_with(point->target, "sys_enter") ||
						  starts_with(point->target, "sys_exit")))
			return true;
	}
	return false;
}

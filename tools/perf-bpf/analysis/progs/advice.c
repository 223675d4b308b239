// SPDX-License-Identifier: GPL-2.0-only
/* What would be cheaper, for a program whose hook costs more than it does. */
#include "analysis/progs/detail.h"

static const char *const advice[NR_HOOK_KINDS] = {
	[HOOK_UPROBE] =
		"each hit is a trap; probe a function that is called less often, or filter by pid",
	[HOOK_UPROBE_STEP] =
		"the probed instruction is single-stepped; a USDT probe, or a probe on a push or a jump, is not",
	[HOOK_URETPROBE] =
		"a return probe costs a second trap; probe only the entry if that will do",
	[HOOK_KPROBE] = "fentry on the same function would be cheaper than a kprobe",
	[HOOK_KRETPROBE] = "fexit on the same function would be cheaper than a kretprobe",
	[HOOK_TRACEPOINT] =
		"tp_btf or raw_tp would be cheaper: they do not copy the event's fields",
	[HOOK_SYSCALL_ENTER] =
		"fentry on the system call's function would be cheaper, and would leave other calls alone",
	[HOOK_SYSCALL_EXIT] =
		"fexit on the system call's function would be cheaper, and would leave other calls alone",
	[HOOK_SLOW_SYSCALL] =
		"a system call tracepoint slows every system call; fentry on the calls that matter does not",
	[HOOK_PERF_EVENT] = "a longer sample period would run it less often",
	[HOOK_CGROUP] =
		"attach it to a narrower cgroup, so that fewer tasks and sockets pass through it",
	[HOOK_TC] = "tcx, from Linux 6.6, would be cheaper than a tc filter",
	[HOOK_XDP] =
		"XDP in the driver would be cheaper than generic XDP, which may copy each packet",
};

static bool is_on(const struct prog_row *row, const char *hook)
{
	return row->attached.nr && starts_with(row->attached.items[0], hook);
}

const char *prog_row__advice(const struct prog_row *row)
{
	enum hook_kind costliest = HOOK_NONE;

	if (!(row->hook_share > row->total_share))
		return NULL;
	for (enum hook_kind kind = 0; kind < NR_HOOK_KINDS; kind++) {
		if (row->hook_parts[kind].period > row->hook_parts[costliest].period)
			costliest = kind;
	}

	if (costliest == HOOK_KPROBE && is_on(row, "kretprobe"))
		return advice[HOOK_KRETPROBE];
	if (costliest == HOOK_RAW_TRACEPOINT && row->hook_parts[HOOK_SLOW_SYSCALL].samples)
		return advice[HOOK_SLOW_SYSCALL];
	if ((costliest == HOOK_TC && is_on(row, "tcx")) ||
	    (costliest == HOOK_XDP && !is_on(row, "xdp lo") &&
	     !strstr(row->attached.nr ? row->attached.items[0] : "", "generic")))
		costliest = HOOK_NONE;
	return advice[costliest] ?:
		       "this kind of hook is among the cheapest; only a place that is passed less often would help";
}

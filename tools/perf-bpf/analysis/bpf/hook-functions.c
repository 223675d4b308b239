// SPDX-License-Identifier: GPL-2.0-only
/*
 * The names come from stacks that were sampled on x86-64 under Linux 6.1, 6.12, 6.18 and 7.3, and on
 * arm64 under 6.12. Those of network drivers, and of kernels before 6.1, come from the kernel's source.
 * The first entry that matches counts. bench/truth.sh checks them against what a workload really loses.
 */
#include "analysis/bpf/hook-functions.h"

#define TYPE(name) BIT(BPF_PROG_TYPE_##name)
#define TYPE_NETFILTER BIT(32)

#define DISPATCH (FN_DEEP | FN_BPF)

/* clang-format off */
static const struct hook_function x86_functions[] = {
	{ "asm_exc_int3",			HOOK_UPROBE,		FN_DEEP | FN_ENTRY },
	{ "asm_exc_debug",			HOOK_UPROBE_STEP,	FN_DEEP | FN_ENTRY },
	{ "exc_debug_user",			HOOK_UPROBE_STEP,	FN_DEEP | FN_ENTRY },
	{ "noist_exc_debug",			HOOK_UPROBE_STEP,	FN_DEEP | FN_ENTRY },
	{ "__x64_sys_uprobe",			HOOK_UPROBE,		FN_DEEP },
	{ "__x64_sys_uretprobe",		HOOK_URETPROBE,		FN_DEEP },
	{ "kprobe_int3_handler",		HOOK_KPROBE,		FN_DEEP },
	{ "optimized_callback",			HOOK_KPROBE,		FN_DEEP },
	{ "syscall_exit_work",			HOOK_SLOW_SYSCALL },
	{ "syscall_exit_to_user_mode_prepare",	HOOK_SLOW_SYSCALL },
	{ "audit_context",			HOOK_SLOW_SYSCALL,	FN_UNDER_SYSCALL },
	{ "audit_syscall_e*",			HOOK_SLOW_SYSCALL,	FN_UNDER_SYSCALL },
	{ "syscall_get_*",			HOOK_SLOW_SYSCALL,	FN_UNDER_SYSCALL },
	{ "arch_do_signal*",			.flags = FN_APART },
	{ "do_int3_user",			.flags = FN_APART },
	{},
};

static const struct hook_function arm64_functions[] = {
	{ "el0_brk64",				HOOK_UPROBE,		FN_DEEP | FN_ENTRY },
	{ "el0_dbg",				HOOK_UPROBE,		FN_DEEP | FN_ENTRY },
	{ "el0_softstp",			HOOK_UPROBE_STEP,	FN_DEEP | FN_ENTRY },
	{ "kprobe_breakpoint_*",		HOOK_KPROBE,		FN_DEEP },
	{ "kprobe_brk_handler",			HOOK_KPROBE,		FN_DEEP },
	{ "kprobe_ss_brk_handler",		HOOK_KPROBE,		FN_DEEP },
	{ "kretprobe_br*",			HOOK_KRETPROBE,		FN_DEEP },
	{ "syscall_trace_exit",			HOOK_SLOW_SYSCALL },
	{ "do_signal",				.flags = FN_APART },
	{ "send_user_sigtrap",			.flags = FN_APART },
	{},
};

static const struct hook_function common_functions[] = {
	/* What ftrace and perf do on the same hooks. */
	{ "trace_event_raw_event_*",		.flags = FN_FOREIGN },
	{ "ftrace_syscall_*",			.flags = FN_FOREIGN },
	{ "function_trace_call",		.flags = FN_FOREIGN },
	{ "ftrace_graph_func",			.flags = FN_FOREIGN },
	{ "kprobe_trace_func",			.flags = FN_FOREIGN },
	{ "kretprobe_trace_func",		.flags = FN_FOREIGN },
	{ "uprobe_trace_func",			.flags = FN_FOREIGN },
	{ "uretprobe_trace_func",		.flags = FN_FOREIGN },
	{ "__uprobe_trace_func",		.flags = FN_FOREIGN },
	{ "perf_tp_event",			.flags = FN_FOREIGN },
	{ "perf_event_output*",			.flags = FN_FOREIGN },
	{ "__audit_syscall_*",			.flags = FN_APART | FN_TRACER },
	{ "ptrace_*",				.flags = FN_APART | FN_TRACER },

	/* Work that waits for the way back to user space, or that a program has asked for. */
	{ "schedule",				.flags = FN_APART },
	{ "__schedule",				.flags = FN_APART },
	{ "task_work_run",			.flags = FN_APART },
	{ "get_signal",				.flags = FN_APART },
	{ "seccomp_do_user_notification",	.flags = FN_APART },
	{ "xdp_do_*",				.flags = FN_APART },
	{ "generic_xdp_tx",			.flags = FN_APART },
	{ "__release_sock",			.flags = FN_APART },

	{ "__rcu_read_*",			.flags = FN_LEAF },
	{ "rcu_read_unlock*",			.flags = FN_LEAF },
	{ "rcu_is_watching",			.flags = FN_LEAF },
	{ "__srcu_read_*",			.flags = FN_LEAF },
	{ "migrate_disable",			.flags = FN_LEAF },
	{ "migrate_enable",			.flags = FN_LEAF },
	{ "preempt_count_*",			.flags = FN_LEAF },
	{ "__x86_indirect_*",			.flags = FN_LEAF },
	{ "__x86_return_thunk",			.flags = FN_LEAF },
	{ "srso_*",				.flags = FN_LEAF },

	{ "__do_softirq",			.flags = FN_SOFTIRQ },
	{ "handle_softirqs",			.flags = FN_SOFTIRQ },

	{ "uprobe_handle_trampoline",		HOOK_URETPROBE,		FN_DEEP },
	{ "uretprobe_*",			HOOK_URETPROBE,		FN_DEEP },
	{ "arch_uprobe_post_xol",		HOOK_UPROBE_STEP,	FN_DEEP },
	{ "uprobe_prog_run",			HOOK_UPROBE,		DISPATCH },
	{ "uprobe_multi_link_*",		HOOK_UPROBE,		DISPATCH },
	{ "uprobe_notify_resume",		HOOK_UPROBE,		FN_DEEP },

	{ "pre_handler_kretprobe",		HOOK_KRETPROBE,		FN_DEEP },
	{ "rethook_trampoline_handler",		HOOK_KRETPROBE,		FN_DEEP },
	{ "arch_rethook_trampoline_callback",	HOOK_KRETPROBE,		FN_DEEP },
	{ "__kretprobe_trampoline_handler",	HOOK_KRETPROBE,		FN_DEEP },
	{ "fprobe_return",			HOOK_KRETPROBE,		FN_DEEP },
	{ "ftrace_return_to_handler",		HOOK_KRETPROBE,		FN_DEEP | FN_ENTRY },
	{ "kprobe_multi_link_exit_handler",	HOOK_KRETPROBE,		DISPATCH },
	{ "arch_rethook_trampoline",		HOOK_KRETPROBE },
	{ "__kretprobe_trampoline",		HOOK_KRETPROBE },
	{ "kprobe_multi_link_handler",		HOOK_KPROBE,		DISPATCH },
	{ "kprobe_ftrace_handler",		HOOK_KPROBE,		FN_DEEP },
	{ "fprobe_*",				HOOK_KPROBE,		FN_DEEP },
	{ "ftrace_trampoline",			HOOK_KPROBE,		FN_ENTRY },
	{ "ftrace_call*",			HOOK_KPROBE,		FN_ENTRY },
	{ "ftrace_regs_call*",			HOOK_KPROBE,		FN_ENTRY },
	{ "ftrace_ops_*",			HOOK_KPROBE,		FN_ENTRY },
	{ "arch_ftrace_ops_list_func",		HOOK_KPROBE,		FN_ENTRY },

	{ "bpf_trampoline_*",			HOOK_TRAMPOLINE,	FN_BPF },
	{ "__bpf_prog_enter*",			HOOK_TRAMPOLINE,	DISPATCH },
	{ "__bpf_prog_exit*",			HOOK_TRAMPOLINE,	DISPATCH },
	{ "__bpf_tramp_e*",			HOOK_TRAMPOLINE,	DISPATCH },
	{ "__cgroup_bpf_run_lsm_*",		HOOK_TRAMPOLINE,	DISPATCH },

	/* Tracepoints and kprobes both run programs through this. */
	{ "trace_call_bpf*",			.flags = FN_BPF },
	{ "perf_call_bpf_enter",		HOOK_SYSCALL_ENTER,	DISPATCH },
	{ "perf_call_bpf_exit",			HOOK_SYSCALL_EXIT,	DISPATCH },
	{ "perf_syscall_enter",			HOOK_SYSCALL_ENTER,	FN_DEEP },
	{ "perf_syscall_exit",			HOOK_SYSCALL_EXIT,	FN_DEEP },
	{ "syscall_trace_enter",		HOOK_SLOW_SYSCALL },
	{ "trace_syscall_enter",		HOOK_SLOW_SYSCALL },
	{ "trace_syscall_exit",			HOOK_SLOW_SYSCALL },
	{ "__traceiter_sys_e*",			HOOK_SLOW_SYSCALL },
	{ "perf_trace_buf_*" },
	{ "perf_trace_run_bpf_submit" },
	{ "perf_trace_*",			HOOK_TRACEPOINT,	FN_DEEP | FN_NAMED },
	{ "bpf_trace_run*",			HOOK_RAW_TRACEPOINT,	DISPATCH },
	{ "__bpf_trace_*",			HOOK_RAW_TRACEPOINT,	DISPATCH | FN_NAMED },
	{ "__traceiter_*",			HOOK_RAW_TRACEPOINT,	FN_ENTRY | FN_NAMED },

	{ "bpf_overflow_handler",		HOOK_PERF_EVENT,	DISPATCH },
	{ "__perf_sw_event",			HOOK_PERF_EVENT,	FN_DEEP },
	{ "___perf_sw_event",			HOOK_PERF_EVENT,	FN_DEEP },
	{ "perf_swevent_hrtimer",		HOOK_PERF_EVENT,	FN_DEEP },

	{ "__cgroup_bpf_run_filter_skb",	HOOK_CGROUP,	DISPATCH,	TYPE(CGROUP_SKB) },
	{ "__cgroup_bpf_run_filter_sk",		HOOK_CGROUP,	DISPATCH,	TYPE(CGROUP_SOCK) },
	{ "__cgroup_bpf_run_filter_sock_addr",	HOOK_CGROUP,	DISPATCH,	TYPE(CGROUP_SOCK_ADDR) },
	{ "__cgroup_bpf_run_filter_sock_ops",	HOOK_CGROUP,	DISPATCH,	TYPE(SOCK_OPS) },
	{ "__cgroup_bpf_run_filter_sysctl",	HOOK_CGROUP,	DISPATCH,	TYPE(CGROUP_SYSCTL) },
	{ "__cgroup_bpf_run_filter_getsock*",	HOOK_CGROUP,	DISPATCH,	TYPE(CGROUP_SOCKOPT) },
	{ "__cgroup_bpf_run_filter_setsock*",	HOOK_CGROUP,	DISPATCH,	TYPE(CGROUP_SOCKOPT) },
	{ "__cgroup_bpf_check_dev_permission",	HOOK_CGROUP,	DISPATCH,	TYPE(CGROUP_DEVICE) },

	{ "cls_bpf_classify",			HOOK_TC,		DISPATCH },
	{ "tcf_bpf_act",			HOOK_TC,		DISPATCH },
	{ "tcf_exts_exec*",			.flags = FN_APART },
	{ "tcf_action_exec",			.flags = FN_APART },
	{ "tcf_classify",			HOOK_TC },
	{ "__tcf_classify",			HOOK_TC },
	{ "tc_run",				HOOK_TC },
	{ "tcx_run",				HOOK_TC,		FN_BPF },
	{ "sch_handle_*",			HOOK_TC },

	{ "do_xdp_generic",			HOOK_XDP,		DISPATCH },
	{ "netif_receive_generic_xdp",		HOOK_XDP,		DISPATCH },
	{ "bpf_prog_run_generic_xdp",		HOOK_XDP,		DISPATCH },
	{ "veth_convert_skb_to_xdp_buff",	HOOK_XDP,		DISPATCH },
	{ "bpf_dispatcher_xdp",			HOOK_XDP,		FN_BPF },
	{ "veth_xdp_rcv_*",			HOOK_XDP },
	{ "virtnet_xdp_handler",		HOOK_XDP },
	{ "mlx5e_xdp_handle",			HOOK_XDP },
	{ "ixgbe_run_xdp",			HOOK_XDP },
	{ "i40e_run_xdp",			HOOK_XDP },
	{ "ice_run_xdp",			HOOK_XDP },
	{ "bnxt_rx_xdp",			HOOK_XDP },

	{ "nf_hook_run_bpf",			HOOK_NETWORK,	DISPATCH,	TYPE_NETFILTER },
	{ "bpf_sk_lookup_run_v*",		HOOK_NETWORK,	DISPATCH,	TYPE(SK_LOOKUP) },
	{ "bpf_flow_dissect",			HOOK_NETWORK,	DISPATCH,	TYPE(FLOW_DISSECTOR) },
	{ "sk_psock_msg_verdict",		HOOK_NETWORK,	DISPATCH,	TYPE(SK_MSG) },
	{ "sk_psock_verdict_recv",		HOOK_NETWORK,	FN_BPF,		TYPE(SK_SKB) },

	{ "__seccomp_filter",			HOOK_SECCOMP,		FN_DEEP },
	{ "seccomp_run_filters",		HOOK_SECCOMP,		FN_DEEP },
	{ "__secure_computing",			HOOK_SECCOMP,		FN_DEEP },

	/* These run with or without a filter, so only a filter's own code counts. */
	{ "sk_filter_trim_cap",			HOOK_SOCKET_FILTER },
	{ "run_filter",				HOOK_SOCKET_FILTER },
	{ "packet_rcv",				HOOK_SOCKET_FILTER },
	{ "tpacket_rcv",			HOOK_SOCKET_FILTER },
	{ "run_bpf_filter",			HOOK_SOCKET_FILTER },
	{ "bpf_skb_load_helper_*",		.flags = FN_LEAF },
	{ "___bpf_prog_run",			.flags = FN_LEAF },
	{},
};
/* clang-format on */

/* The compiler adds such suffixes as ".isra.0" to a function's copies. */
static bool matches(const char *name, const char *symbol)
{
	while (*name && *name == *symbol)
		name++, symbol++;
	return *name == '*' || (!*name && (!*symbol || *symbol == '.'));
}

const struct hook_function *hook_function__find(const char *symbol)
{
	static const struct hook_function *const tables[] = { x86_functions, arm64_functions,
							      common_functions };

	for (size_t i = 0; i < ARRAY_SIZE(tables); i++) {
		for (const struct hook_function *entry = tables[i]; entry->name; entry++) {
			if (matches(entry->name, symbol))
				return entry->kind || entry->flags ? entry : NULL;
		}
	}
	return NULL;
}

// SPDX-License-Identifier: GPL-2.0-only
#include "capture/event/sampling.h"

#include "base/log.h"
#include "capture/system/kernfs.h"
#include "format/sample.h"
#include "format/time-event.h"

#define DEFAULT_FREQUENCY 4000
#define DEFAULT_STACK_SIZE 8192

#define LBR_CALL_STACK                                                                            \
	(PERF_SAMPLE_BRANCH_USER | PERF_SAMPLE_BRANCH_CALL_STACK | PERF_SAMPLE_BRANCH_NO_CYCLES | \
	 PERF_SAMPLE_BRANCH_NO_FLAGS | PERF_SAMPLE_BRANCH_HW_INDEX)

#define READ_TIMES (PERF_FORMAT_TOTAL_TIME_ENABLED | PERF_FORMAT_TOTAL_TIME_RUNNING)

/* Without a user call chain, only the user's program counter tells which uprobe was hit. */
#if defined(__x86_64__) || defined(__i386__)
#define PC_REGISTER X86_PC_REGISTER
#elif defined(__aarch64__)
#define PC_REGISTER ARM64_PC_REGISTER
#else
#define PC_REGISTER 0
#endif

/*
 * A reader parses these fields before it knows a record's event, so all events must have the same
 * ones.
 */
#define SAMPLE_ID_FIELDS \
	(PERF_SAMPLE_TID | PERF_SAMPLE_TIME | PERF_SAMPLE_CPU | PERF_SAMPLE_IDENTIFIER)

/* Tracepoints and bpf-output: every occurrence is a sample, with its payload. */
static bool is_trace(const struct perf_event_attr *attr)
{
	return attr->type == PERF_TYPE_TRACEPOINT || attr__is_bpf_output(attr);
}

static int set_rate(struct event_spec *spec, const struct sampling_opts *opts)
{
	struct perf_event_attr *attr = &spec->attr;
	u64 limit = sysctl__read("kernel/perf_event_max_sample_rate", INT32_MAX);
	bool is_chosen = attr->sample_period || opts->frequency || opts->period;

	if (!attr->sample_period) {
		attr->freq = opts->frequency || !(opts->period || is_trace(attr) ||
						  attr->type == PERF_TYPE_BREAKPOINT);
		if (attr->freq)
			attr->sample_freq = opts->frequency ?: DEFAULT_FREQUENCY;
		else
			attr->sample_period = opts->period ?: 1;
	}
	if (attr->freq && attr->sample_freq > limit) {
		if (opts->is_strict && attr->sample_freq != FREQUENCY_MAX)
			return pr_fail(-ERANGE,
				       "the kernel allows only %llu Hz; lower -F, or raise kernel.perf_event_max_sample_rate",
				       limit);
		if (is_chosen && attr->sample_freq != FREQUENCY_MAX)
			pr_warn("sampling at %llu Hz; for more, raise kernel.perf_event_max_sample_rate",
				limit);
		attr->sample_freq = limit;
	}

	/*
	 * With PERF_SAMPLE_PERIOD and a fixed period, the kernel would sample every occurrence of a
	 * software event.
	 */
	if ((attr->freq || attr->sample_period == 1) && !attr__is_bpf_output(attr))
		attr->sample_type |= PERF_SAMPLE_PERIOD;
	if (opts->no_period)
		attr->sample_type &= ~PERF_SAMPLE_PERIOD;
	if (opts->no_samples) {
		attr->freq = true;
		attr->sample_freq = 0;
	}
	return 0;
}

static int set_call_graph(struct event_spec *spec, const struct sampling_opts *opts)
{
	const struct call_graph *given = &opts->call_graph;
	struct call_graph *graph = &spec->call_graph;
	struct perf_event_attr *attr = &spec->attr;

	graph->mode = graph->mode		     ?:
			      given->mode	     ?:
			      opts->only_user_chains ? CALL_GRAPH_FP :
						       CALL_GRAPH_KERNEL;
	if (graph->mode == CALL_GRAPH_NONE)
		return 0;

	attr->sample_type |= PERF_SAMPLE_CALLCHAIN;
	attr->sample_max_stack = graph->max_depth ?: given->max_depth;

	/* The kernel's part takes privilege, even in an event that excludes the kernel. */
	attr->exclude_callchain_kernel = attr->exclude_kernel || opts->only_user_chains;

	/* Readers put the branch records where a chain's user part begins, so LBR needs that too. */
	attr->exclude_callchain_user = graph->mode == CALL_GRAPH_KERNEL ||
				       graph->mode == CALL_GRAPH_DWARF || opts->only_kernel_chains;
	if (graph->mode == CALL_GRAPH_LBR && !opts->only_kernel_chains) {
		if (attr->branch_sample_type)
			return pr_fail(-EINVAL,
				       "--call-graph lbr takes the branch records; leave out -b and -j");
		attr->sample_type |= PERF_SAMPLE_BRANCH_STACK;
		attr->branch_sample_type = LBR_CALL_STACK;
	}
	if (graph->mode != CALL_GRAPH_DWARF || opts->only_kernel_chains)
		return 0;

	attr->sample_type |= PERF_SAMPLE_REGS_USER | PERF_SAMPLE_STACK_USER;
	attr->sample_regs_user |= registers__all();
	attr->sample_stack_user = graph->stack_size ?: given->stack_size ?: DEFAULT_STACK_SIZE;
	if (!registers__all())
		return pr_fail(-EOPNOTSUPP,
			       "DWARF call graphs do not work on this architecture; use -g");
	return 0;
}

static void set_billing_fields(struct event_spec *spec)
{
	struct perf_event_attr *attr = &spec->attr;

	if (is_trace(attr))
		return;
	attr->sample_type |= PERF_SAMPLE_CGROUP;
	if (PC_REGISTER && spec->call_graph.mode == CALL_GRAPH_KERNEL && !attr->exclude_kernel &&
	    !attr->sample_regs_user) {
		attr->sample_type |= PERF_SAMPLE_REGS_USER;
		attr->sample_regs_user = PC_REGISTER;
	}
}

/* With :S the leader alone samples, and each sample has the counts of the whole group. */
static void set_counter_reads(struct event_spec *spec, const struct event_spec *leader)
{
	struct perf_event_attr *attr = &spec->attr;

	if (!leader->reads_counters)
		return;
	attr->sample_type |= PERF_SAMPLE_READ;
	attr->read_format = PERF_FORMAT_ID | (leader->nr_members > 1 ? PERF_FORMAT_GROUP : 0);
	attr->inherit = false;
	if (spec != leader)
		attr->sample_period = attr->freq = 0;
}

static void set_extra_fields(struct event_spec *spec, const struct sampling_opts *opts)
{
	struct perf_event_attr *attr = &spec->attr;

	if (attr->type == PERF_TYPE_SOFTWARE && attr->config == PERF_COUNT_SW_DUMMY)
		return;
	if (!spec->has_branch_term)
		attr->branch_sample_type = opts->branch_type;
	attr->sample_regs_intr = opts->intr_regs;
	attr->sample_regs_user = opts->user_regs;

	attr->sample_type |= attr->branch_sample_type ? PERF_SAMPLE_BRANCH_STACK : 0;
	attr->sample_type |= opts->intr_regs ? PERF_SAMPLE_REGS_INTR : 0;
	attr->sample_type |= opts->user_regs ? PERF_SAMPLE_REGS_USER : 0;
}

static u64 shared_sample_type(const struct event_specs *specs, const struct sampling_opts *opts,
			      const struct target *target)
{
	u64 type = PERF_SAMPLE_IP | PERF_SAMPLE_TID | PERF_SAMPLE_TIME | opts->sample_type;

	if (target__is_cpu_wide(target) || (type & PERF_SAMPLE_RAW))
		type |= PERF_SAMPLE_CPU;
	if (specs->all.nr > 1 || opts->records_switches)
		type |= PERF_SAMPLE_IDENTIFIER;
	array__for_each(spec, &specs->all) {
		type |= spec->attr.sample_type & SAMPLE_ID_FIELDS;
		type |= is_trace(&spec->attr) ? PERF_SAMPLE_CPU : 0;
	}
	return type;
}

int sampling__add_default_event(struct event_specs *specs)
{
	int err = event_specs__parse(specs, "cycles");

	array__for_each(spec, &specs->all)
		spec->is_default = spec->wants_max_precision = true;
	return err;
}

/* When and where an event is on, and how its records reach us. */
static void set_delivery(struct event_spec *spec, const struct event_spec *leader,
			 const struct sampling_opts *opts, const struct target *target)
{
	struct perf_event_attr *attr = &spec->attr;

	attr->read_format = PERF_FORMAT_ID | PERF_FORMAT_LOST;
	attr->sample_id_all = true;
	attr->use_clockid = opts->clock.is_set;
	attr->clockid = opts->clock.id;
	attr->wakeup_events = opts->no_buffering;
	if (!spec->has_overwrite_term)
		attr->write_backward = opts->overwrites;

	attr->inherit = !opts->no_inherit && !opts->per_thread && !leader->no_inherit;
	attr->disabled = spec == leader;
	attr->enable_on_exec = spec == leader && target->is_workload && !opts->is_delayed;

	/*
	 * A bpf-output event is not the workload's, so no exec would enable it. Its programs wait for
	 * the exec themselves.
	 */
	if (attr->enable_on_exec && spec->is_cpu_wide && attr__is_bpf_output(attr))
		attr->disabled = false;
}

static int configure(struct event_spec *spec, const struct event_spec *leader,
		     const struct sampling_opts *opts, const struct target *target)
{
	struct perf_event_attr *attr = &spec->attr;
	int err;

	if (spec->uses_bpf || spec->is_weak)
		return pr_fail(-EINVAL, "%s can be counted but not sampled; leave out the :%c",
			       spec->name, spec->uses_bpf ? 'b' : 'W');
	if (attr__time_event(attr))
		return pr_fail(-EINVAL, "%s can be counted but not sampled; use cpu-clock",
			       spec->name);
	if (opts->per_thread && (spec->is_cpu_wide || attr__is_bpf_output(attr)))
		return pr_fail(-EINVAL,
			       "BPF programs write to each CPU's buffer; leave out --per-thread");

	attr->sample_type |= is_trace(attr) ? PERF_SAMPLE_RAW : 0;
	set_delivery(spec, leader, opts, target);
	set_extra_fields(spec, opts);
	err = set_rate(spec, opts) ?: set_call_graph(spec, opts);

	set_counter_reads(spec, leader);
	attr->inherit_stat = opts->counts_threads;
	attr->read_format |= opts->counts_threads || opts->reads_times ? READ_TIMES : 0;

	/* Before the fields that nobody asked for, which are left out where they cannot be had. */
	err = err ?: sample_filter__check(&spec->sample_filter, attr, spec->name);
	if (opts->for_billing)
		set_billing_fields(spec);
	return err;
}

/* Unlike the tracker, this event is on only when and where the others are. */
static int add_switch_event(struct event_specs *specs, const struct sampling_opts *opts,
			    const struct target *target)
{
	struct event_spec *spec = event_specs__add(specs, "dummy:u", PERF_TYPE_SOFTWARE,
						   PERF_COUNT_SW_DUMMY);

	if (!spec)
		return -ENOMEM;
	event_spec__exclude_kernel(spec);
	set_delivery(spec, spec, opts, target);
	spec->attr.sample_type = PERF_SAMPLE_IP |
				 (specs->all.items[0].attr.sample_type & SAMPLE_ID_FIELDS);
	spec->attr.sample_period = 1;
	spec->attr.context_switch = true;
	return 0;
}

static int check_opts(const struct sampling_opts *opts)
{
	if (opts->frequency && opts->period)
		return pr_fail(-EINVAL, "-F and -c both set the rate; leave one of them out");
	if (opts->only_user_chains &&
	    (opts->only_kernel_chains || opts->call_graph.mode == CALL_GRAPH_KERNEL))
		return pr_fail(-EINVAL,
			       "call chains cannot be only the user's and only the kernel's; choose one");
	return 0;
}

int sampling__configure(struct event_specs *specs, const struct sampling_opts *opts,
			const struct target *target)
{
	int err = check_opts(opts) ?: specs->all.nr ? 0 : sampling__add_default_event(specs);
	u64 sample_type = shared_sample_type(specs, opts, target);
	const struct event_spec *leader = specs->all.items;

	if (!err && target->cgroups.nr > specs->all.nr)
		return pr_fail(-EINVAL,
			       "-G names more cgroups than there are events; name their parent, or give an -e for each");
	err = err ?: event_specs__set_levels(specs, &opts->levels);

	array__for_each(spec, &specs->all) {
		if (!spec->is_member)
			leader = spec;
		spec->attr.sample_type |= sample_type;
		err = err ?: configure(spec, leader, opts, target);
	}
	return err || !opts->records_switches ? err : add_switch_event(specs, opts, target);
}

int sampling__add_tracker(struct event_specs *tracker, const struct event_specs *specs,
			  const struct sampling_opts *opts, const struct target *target,
			  bool with_mappings)
{
	struct event_spec *spec = event_specs__add(tracker, "dummy:u", PERF_TYPE_SOFTWARE,
						   PERF_COUNT_SW_DUMMY);
	const struct perf_event_attr *first = &specs->all.items[0].attr;
	struct perf_event_attr *attr;

	if (!spec)
		return -ENOMEM;
	attr = &spec->attr;
	event_spec__exclude_kernel(spec);

	attr->sample_type = first->sample_type & SAMPLE_ID_FIELDS;
	attr->read_format = PERF_FORMAT_LOST;
	attr->sample_id_all = attr->disabled = true;
	attr->enable_on_exec = target->is_workload;
	attr->comm = attr->comm_exec = attr->task = true;
	attr->mmap = attr->mmap2 = with_mappings;
	attr->namespaces = opts->records_namespaces;
	attr__copy_clock(attr, first);

	array__for_each(each, &specs->all) {
		attr->inherit |= each->attr.inherit || attr__is_bpf_output(&each->attr);
		attr->cgroup |= !!(each->attr.sample_type & PERF_SAMPLE_CGROUP);
		attr->mmap_data |= !!(each->attr.sample_type & PERF_SAMPLE_ADDR);
	}
	return 0;
}

void attr__add_tracking(struct perf_event_attr *attr, const struct perf_event_attr *tracker)
{
	attr->comm = attr->comm_exec = attr->task = true;
	attr->mmap = attr->mmap2 = tracker->mmap2;
	attr->mmap_data = tracker->mmap_data;
	attr->cgroup = tracker->cgroup;
	attr->namespaces = tracker->namespaces;
}

// SPDX-License-Identifier: GPL-2.0-only
/* The options that say how often to sample, and what goes into each sample. */
#include <unistd.h>

#include "base/log.h"
#include "cmd/common/recording.h"

static int option__frequency(void *field, const char *arg)
{
	if (streq(arg, "max"))
		*(u32 *)field = FREQUENCY_MAX;
	else if (option__u32(field, arg))
		return -EINVAL;
	return *(u32 *)field ? 0 : -EINVAL;
}

static int option__period(void *field, const char *arg)
{
	return !option__u64(field, arg) && *(s64 *)field > 0 ? 0 : -EINVAL;
}

/* As in perf, it does not override --call-graph. */
static int option__user_chains(void *field, const char *arg __unused_arg)
{
	struct call_graph *graph = field;

	if (graph->mode < CALL_GRAPH_FP)
		graph->mode = CALL_GRAPH_FP;
	return 0;
}

#define DEFINE_SAMPLE_OPTION(name, bits)                                                  \
	static int option__sample_##name(void *field, const char *arg)                    \
	{                                                                                 \
		u64 *sample_type = field;                                                 \
		*sample_type = arg ? *sample_type | (bits) : *sample_type & ~(u64)(bits); \
		return 0;                                                                 \
	}

DEFINE_SAMPLE_OPTION(data, PERF_SAMPLE_ADDR | PERF_SAMPLE_DATA_SRC)
DEFINE_SAMPLE_OPTION(weight, PERF_SAMPLE_WEIGHT)
DEFINE_SAMPLE_OPTION(cpu, PERF_SAMPLE_CPU)
DEFINE_SAMPLE_OPTION(raw, PERF_SAMPLE_RAW)
DEFINE_SAMPLE_OPTION(identifier, PERF_SAMPLE_IDENTIFIER)
DEFINE_SAMPLE_OPTION(phys_addr, PERF_SAMPLE_PHYS_ADDR)
DEFINE_SAMPLE_OPTION(data_page_size, PERF_SAMPLE_DATA_PAGE_SIZE)
DEFINE_SAMPLE_OPTION(code_page_size, PERF_SAMPLE_CODE_PAGE_SIZE)
DEFINE_SAMPLE_OPTION(transaction, PERF_SAMPLE_TRANSACTION)
DEFINE_SAMPLE_OPTION(cgroup, PERF_SAMPLE_CGROUP)
DEFINE_SAMPLE_OPTION(period_bit, PERF_SAMPLE_PERIOD)

static int option__sample_period(void *field, const char *arg)
{
	struct sampling_opts *opts = field;

	opts->no_period = !arg;
	return option__sample_period_bit(&opts->sample_type, arg);
}

static int option__timestamps(void *field __unused_arg, const char *arg)
{
	if (arg)
		return 0;
	return pr_fail(-EINVAL,
		       "times are always recorded, since they say which code was at an address; use -z for a smaller file");
}

static int option__branch_filter(void *field, const char *arg)
{
	if (!arg)
		*(u64 *)field = 0;
	if (*(u64 *)field)
		return pr_fail(-EINVAL,
			       "-b and -j choose the branches once; give one -j with a list");
	return arg ? branch_filter__parse(field, arg) : 0;
}

static int option__any_branch(void *field, const char *arg)
{
	return option__branch_filter(field, arg ? "any" : NULL);
}

static int option__registers(void *field, const char *arg)
{
	struct buf out __autobuf = buf__for_fd(STDOUT_FILENO);

	if (!streq(arg, "?"))
		return registers__parse(field, arg);
	buf__puts(&out, "available registers: ");
	registers__list(&out);
	buf__putc(&out, '\n');
	return command__finish_output(&out) ?: -ECANCELED;
}

static int option__clock(void *field, const char *arg)
{
	return sample_clock__parse(field, arg);
}

#define OPT_SAMPLE(letter, name, what, help) \
	OPT_CUSTOM(letter, name, NULL, sample_type, option__sample_##what, help)

#define OPTIONS_TYPE struct sampling_opts
const struct option_spec sampling_options[] = {
	OPT_CUSTOM('F', "freq", "HZ", frequency, option__frequency,
		   "samples a second on each CPU, or 'max' (default 4000)"),
	OPT_FLAG(0, "strict-freq", is_strict, "fail if the kernel does not allow that many"),
	OPT_CUSTOM('c', "count", "N", period, option__period, "one sample every N events"),
	OPT_FLAG('n', "no-samples", no_samples, "take no samples, and record only the rest"),
	OPT_GROUP(level_options, levels),

	OPT_CUSTOM('g', NULL, NULL, call_graph, option__user_chains,
		   "user call chains too, by frame pointer"),
	OPT_CUSTOM(0, "call-graph", "MODE", call_graph, option__call_graph,
		   "kernel (default), fp[,DEPTH], dwarf[,BYTES], lbr or none"),
	OPT_FLAG(0, "kernel-callchains", only_kernel_chains,
		 "only the kernel's part of call chains"),
	OPT_FLAG(0, "user-callchains", only_user_chains, "only their user part"),
	OPT_CUSTOM('b', "branch-any", NULL, branch_type, option__any_branch,
		   "sample the last branches that were taken"),
	OPT_CUSTOM('j', "branch-filter", "LIST", branch_type, option__branch_filter,
		   "the same for some of them, such as any_call,u"),
	OPT_ATTACHED('I', "intr-regs", "LIST", intr_regs, option__registers,
		     "sample registers at the interrupt; '-I?' lists them"),
	OPT_ATTACHED(0, "user-regs", "LIST", user_regs, option__registers,
		     "sample the registers of user space"),

	OPT_SAMPLE('d', "data", data, "sample data addresses"),
	OPT_SAMPLE(0, "phys-data", phys_addr, "sample their physical addresses"),
	OPT_SAMPLE(0, "data-page-size", data_page_size, "sample the size of the data's page"),
	OPT_SAMPLE(0, "code-page-size", code_page_size, "sample the size of the code's page"),
	OPT_SAMPLE('W', "weight", weight, "sample weights, such as a load's latency"),
	OPT_SAMPLE(0, "transaction", transaction, "sample why a transaction was aborted"),
	OPT_SAMPLE('R', "raw-samples", raw, "sample each event's raw data, and the CPU"),
	OPT_SAMPLE(0, "sample-cpu", cpu, "sample the CPU, even of a command or process"),
	OPT_SAMPLE(0, "sample-identifier", identifier,
		   "sample the event's id, even of a lone event"),
	OPT_SAMPLE(0, "all-cgroups", cgroup, "sample the cgroup, even of tracepoints"),
	{ 'P', "period", NULL, "sample the period, even if it is fixed; or --no-period",
	  option__sample_period },
	{ 'T', "timestamp", NULL, "sample the time (always)", option__timestamps },
	{ 0, "timestamp-boundary", NULL, "note the times of the first and last sample (always)",
	  option__timestamps },
	OPT_CUSTOM('k', "clockid", "CLOCK", clock, option__clock,
		   "take times from mono, raw, real, boot or tai"),

	OPT_FLAG('s', "stat", counts_threads, "record each thread's counts when it ends"),
	OPT_FLAG(0, "running-time", reads_times, "with counts, the time that the event ran"),
	OPT_FLAG(0, "switch-events", records_switches, "record context switches"),
	OPT_FLAG(0, "namespaces", records_namespaces, "record each thread's namespaces"),

	OPT_FLAG(0, "per-thread", per_thread, "a buffer for each thread; new threads are left out"),
	OPT_FLAG(0, "overwrite", overwrites,
		 "keep only the latest samples, till the end or SIGUSR2"),
	OPT_FLAG(0, "no-buffering", no_buffering, "write each sample at once"),
	OPT_END(),
};

// SPDX-License-Identifier: GPL-2.0-only
#include "base/log.h"
#include "cmd/mem.h"
#include "cmd/report/report.h"
#include "output/common/pager.h"
#include "output/maps/map-costs.h"

#define ALL_OPERATIONS (PERF_MEM_OP_LOAD | PERF_MEM_OP_STORE)

struct options {
	struct report_opts report; /* first, so that its hook can find the rest */
	u32 operations;
	bool physical;
	bool maps;
	struct buf sort;
};

#define OPTIONS_TYPE struct options
static const struct option_spec options[] = {
	OPT_FLAG(0, "maps", maps, "show each BPF map, and the time spent on it"),
	OPT_CUSTOM('t', "type", "TYPES", operations, option__mem_operations,
		   "load, store or both (default); stores have no weight"),
	OPT_FLAG('p', "phys-data", physical, "add a column of physical addresses"),
	OPT_VALUE('s', "sort", "KEYS", report.layout.sort,
		  "what makes a row, such as mem,sym,symbol_daddr"),
	OPT_CUSTOM('x', "field-separator", "TEXT", report.style.separator, option__separator,
		   "between columns; it cannot be a dot"),
	OPT_WITHOUT('D', "dump-raw-trace"),
	OPT_WITHOUT(0, "children"),
	OPT_GROUP(report_options, report),
	OPT_END(),
};

static void options__deinit(struct options *opts)
{
	report_opts__deinit(&opts->report);
	buf__deinit(&opts->sort);
}

/* perf's columns, with ours for BPF next to the code's. */
static int choose_columns(struct options *opts, bool has_progs)
{
	bool has_loads = opts->operations & PERF_MEM_OP_LOAD;
	struct buf *sort = &opts->sort;

	sort->len = 0;
	buf__puts(sort, has_loads ? "local_weight,mem,sym,dso" : "mem,sym,dso");
	buf__puts(sort, has_progs ? ",prog,prog_line" : "");
	buf__puts(sort, ",symbol_daddr,dso_daddr");
	buf__puts(sort, has_loads ? ",snoop,tlb,locked,blocked" : ",tlb,locked");
	if (opts->physical)
		buf__puts(sort, ",phys_daddr");
	else if (has_loads)
		buf__puts(sort, ",local_ins_lat,local_p_stage_cyc");

	opts->report.layout.default_sort = buf__string(sort);
	opts->report.style.weighted_by = opts->report.layout.sort ?: buf__string(sort);
	return sort->err;
}

static bool any_event_has(const struct profile *profile, u64 sample_bits)
{
	array__for_each(event, &profile__env(profile)->events.all) {
		if (event__has(*event, sample_bits))
			return true;
	}
	return false;
}

static bool has_samples_in_progs(const struct profile *profile)
{
	for (u32 id = 0; id < profile__nr_frames(profile); id++) {
		const struct frame *frame = profile__frame(profile, id);

		if (frame->kind != FRAME_DATA && frame__is_in_prog(frame))
			return true;
	}
	return false;
}

static int adapt(struct report_opts *report, const struct profiles *profiles)
{
	struct options *opts = (struct options *)report;
	bool has_progs = false;

	array__for_each(profile, &profiles->all) {
		const char *name = recording__name(&(*profile)->recording);

		if (!any_event_has(*profile, PERF_SAMPLE_ADDR | PERF_SAMPLE_DATA_SRC))
			return pr_fail(-ENODATA,
				       "%s has no samples of memory accesses; record them with 'perf bpf mem record'",
				       name);
		if (opts->physical && !any_event_has(*profile, PERF_SAMPLE_PHYS_ADDR))
			return pr_fail(-ENODATA,
				       "%s has no physical addresses; record them with 'perf bpf mem record -p'",
				       name);
		has_progs |= has_samples_in_progs(*profile);
	}
	return choose_columns(opts, has_progs);
}

static int report_accesses(struct options *opts)
{
	struct report_opts *report = &opts->report;

	report->adapt = adapt;
	report->order = report->order ?: ORDER_CALLER;
	report->layout.children = false;
	report->profile.details |= BY_ACCESS;
	report->profile.counts_weight = true;
	return choose_columns(opts, true) ?: report__run(report);
}

int mem_report__run(struct report_opts *report)
{
	struct options opts __cleanup(options__deinit) = { *report, ALL_OPERATIONS };

	return report_accesses(&opts);
}

static int print_maps(const struct map_costs *costs, enum output_format format)
{
	struct pager pager __autopager = pager__open();

	map_costs__print(costs, format, &pager.out);
	return command__finish_output(&pager.out);
}

static int show_maps(struct profile *profile, const struct report_opts *opts)
{
	const struct word_list *selectors = &opts->profile.filter.progs;
	const char *name = recording__name(&profile->recording);
	const struct facts *facts = &profile__env(profile)->facts;
	struct map_costs costs __cleanup(map_costs__deinit);
	int err = map_costs__init(&costs, profile, selectors);

	if (err)
		return err;
	if (!facts->maps.nr && !facts->sampled_nsec)
		return pr_fail(-ENODATA,
			       "%s does not describe BPF maps; record with 'perf bpf mem record --maps'",
			       name);

	if (!costs.all.nr)
		pr_warn("%s has no BPF maps%s", name,
			selectors->words.nr ? " of such a program" : "");
	else if (!costs.nsec_per_period)
		pr_warn("%s has no samples of time with call chains; for the time, record with 'perf bpf mem record --maps'",
			name);
	return print_maps(&costs, opts->format);
}

static int report_maps(struct report_opts *opts)
{
	const char *path = only_input(&opts->profile);
	struct profile *profile;
	int err;

	if (!path)
		return -EINVAL;
	if (opts->layout.sort || opts->layout.fields || opts->needs_chains || opts->style.separator)
		return pr_fail(-EINVAL, "--maps has its own tables; leave out -s, -F, -g and -x");

	opts->profile.details |= BY_CHAIN;
	opts->profile.recording.symbols.kernel_only = true;
	err = profile__load(&profile, source__of_path(path), &opts->profile);
	if (err)
		return err;

	err = show_maps(profile, opts) ?: profile__verdict(profile);
	profile__delete(profile);
	return err;
}

static int run(char **argv)
{
	struct options opts __cleanup(options__deinit) = {
		.report = report_opts__default(),
		.operations = ALL_OPERATIONS,
	};
	int err = command__parse(&mem_report_command, argv, &opts);

	if (err)
		return err;
	if (opts.maps && (opts.physical || opts.operations != ALL_OPERATIONS))
		return pr_fail(-EINVAL, "--maps shows time, not accesses; leave out -t and -p");
	opts.report.layout.shows_samples = true;
	return opts.maps ? report_maps(&opts.report) : report_accesses(&opts);
}

const struct command mem_report_command = {
	.name = "mem report",
	.summary = "Show what the sampled accesses touched, and what they cost",
	.options = options,
	.refusals = report_refusals,
	.run = run,
};

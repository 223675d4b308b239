// SPDX-License-Identifier: GPL-2.0-only
#include "base/log.h"
#include "cmd/builtin.h"
#include "cmd/common/measure.h"
#include "cmd/common/reading.h"
#include "output/common/pager.h"
#include "output/progs/progs.h"

#define DEFAULT_DURATION (3 * NSEC_PER_SEC)

struct progs_command_opts {
	struct profile_opts profile;
	struct record_opts record;
	struct word_list selectors;
	struct progs_opts table;
	struct progs_style style;
};

static int option__group_by(void *field, const char *arg)
{
	static const char *const names[] = {
		[GROUP_BY_ID] = "id",	      [GROUP_BY_NAME] = "name", [GROUP_BY_TAG] = "tag",
		[GROUP_BY_LOADER] = "loader", [GROUP_BY_TYPE] = "type", [GROUP_BY_PAYER] = "payer",
	};

	return option__choose(field, arg, names, ARRAY_SIZE(names));
}

#define OPTIONS_TYPE struct progs_command_opts
static const struct option_spec options[] = {
	OPT_CUSTOM('d', "duration", "SECONDS", record.duration_nsec, option__duration,
		   "measure for so long (default: 3, or while COMMAND runs)"),
	OPT_GROUP(measure_options, record.engine),
	OPT_VALUE('o', "output", "FILE", record.output, "keep what is measured, as a recording"),
	OPT_CUSTOM('i', "input", "FILE", profile.inputs, option__path,
		   "read a recording instead; - is stdin"),
	OPT_CUSTOM('f', "force", NULL, profile, option__always,
		   "read it whoever owns it (default)"),
	OPT_VALUE(0, "prog", "PROGS", selectors, "only these: id, name, tag or pinned path"),
	OPT_FLAG('v', "verbose", style.is_verbose,
		 "each one's functions, maps, lines, hook and payers"),
	OPT_FLAG(0, "all", table.with_idle, "idle programs too"),
	OPT_CUSTOM(0, "group-by", "KEY", table.group_by, option__group_by,
		   "merge rows by id, name, tag, loader, type or payer"),
	OPT_FORMAT(style.format),
	OPT_VALUE('j', "jobs", "N", profile.recording.jobs,
		  "threads to use (default: one for each CPU)"),
	OPT_GROUP(symbol_options, profile.recording),
	OPT_END(),
};

static const char *live_only_option(const struct record_opts *record)
{
	const char *option = measure__live_only_option(record);

	return option ?: record->engine.inventory.run_stats ? NULL : "--no-run-stats";
}

static int check_opts(const struct progs_command_opts *opts)
{
	const char *live_only = live_only_option(&opts->record);

	if (opts->profile.inputs.words.nr && live_only)
		return pr_fail(-EINVAL, "-i reads a recording and measures nothing; leave out %s",
			       live_only);
	if (record_opts__use_stdout(&opts->record))
		return pr_fail(-EINVAL, "the table goes to standard output; give -o a file");
	if (opts->style.is_verbose && opts->profile.inputs.words.nr > 1)
		return pr_fail(-EINVAL,
			       "-v opens up the programs of one recording; give -i only once");
	if (opts->style.is_verbose && opts->table.group_by > GROUP_BY_ID)
		return pr_fail(-EINVAL, "-v opens up single programs; leave out --group-by");
	if (opts->style.is_verbose && opts->style.format == FORMAT_CSV)
		return pr_fail(-EINVAL,
			       "-v makes several tables, and CSV has one; use --format json");
	return 0;
}

static int print(struct prog_table *table, const struct progs_style *style)
{
	struct pager pager __autopager = pager__open();

	progs__print(table, style, &pager.out);
	return command__finish_output(&pager.out);
}

static int tabulate(struct prog_table *tables, const struct profiles *profiles,
		    struct progs_opts opts)
{
	enum prog_grouping by = opts.group_by;
	int err = 0;

	if (profiles->all.nr == 1)
		return prog_table__init(tables, profiles->all.items[0], &opts);

	opts.group_by = GROUP_BY_DEFAULT;
	for (size_t i = 0; !err && i < profiles->all.nr; i++)
		err = prog_table__init(&tables[i], profiles->all.items[i], &opts);
	return err ?: prog_tables__merge(tables, profiles->all.nr, by);
}

/*
 * A name that matches nothing is only a warning if another name matches, so that the measurement is
 * not wasted.
 */
static int check_selectors(const struct prog_table *tables, size_t nr,
			   const struct word_list *selectors)
{
	array__for_each(selector, &selectors->words) {
		bool is_known = false;

		for (size_t i = 0; !is_known && i < nr; i++)
			is_known = prog_table__has(&tables[i], *selector);
		if (is_known && tables->rows.nr)
			continue;

		log__print(tables->rows.nr ? LOG_WARNING : LOG_ERROR,
			   "no program matches --prog %s; --all lists them", *selector);
		if (!tables->rows.nr)
			return -ENOENT;
	}
	return 0;
}

static int show(const struct profiles *profiles, const struct progs_command_opts *opts)
{
	struct prog_table *tables __autofree = calloc(profiles->all.nr + 1, sizeof(*tables));
	int err = tables ? tabulate(tables, profiles, opts->table) : -ENOMEM;

	err = err ?: check_selectors(tables, profiles->all.nr, &opts->selectors);
	err = err ?: print(tables, &opts->style);

	for (size_t i = 0; tables && i < profiles->all.nr; i++)
		prog_table__deinit(&tables[i]);
	return err ?: profiles__verdict(profiles);
}

/* Returns the command's status, or a negative errno. */
static int load(struct profiles *profiles, struct progs_command_opts *opts)
{
	if (opts->profile.inputs.words.nr) {
		opts->style.stats_fix = RECORDED_STATS_FIX;
		return profiles__load(profiles, &opts->profile);
	}

	opts->style.stats_fix = LIVE_STATS_FIX;
	if (!opts->record.command[0] && !opts->record.duration_nsec)
		opts->record.duration_nsec = DEFAULT_DURATION;
	if (array__push(&profiles->all, NULL))
		return -ENOMEM;
	return measure(profiles->all.items, &opts->record, &opts->profile,
		       opts->style.format != FORMAT_TEXT);
}

static int run(char **argv)
{
	struct progs_command_opts opts = {
		.profile = { .recording.symbols.kernel_only = true },
		.record = { .command = argv, .engine.inventory.run_stats = RUN_STATS_PART_TIME },
		.table.selectors = &opts.selectors,
	};
	int result = command__parse(&progs_command, argv, &opts);
	struct profiles profiles = {};

	profile_opts__bill(&opts.profile);
	if (result >= 0)
		result = check_opts(&opts) ?: load(&profiles, &opts);
	if (result >= 0)
		result = show(&profiles, &opts) ?: result;

	profiles__deinit(&profiles);
	word_list__deinit(&opts.selectors);
	record_opts__deinit(&opts.record);
	profile_opts__deinit(&opts.profile);
	return result;
}

const struct command progs_command = {
	.name = "progs",
	.summary = "Show what each BPF program costs, whose it is and where it is attached",
	.operands = "[--] [COMMAND...]",
	.runs_command = true,
	.options = options,
	.run = run,
};

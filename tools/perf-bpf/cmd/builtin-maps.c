// SPDX-License-Identifier: GPL-2.0-only
#include "base/log.h"
#include "capture/scriptlet/compiler.h"
#include "cmd/builtin.h"
#include "cmd/common/measure.h"
#include "cmd/common/reading.h"
#include "output/common/pager.h"
#include "output/maps/maps.h"

#define DEFAULT_DURATION NSEC_PER_SEC

struct maps_opts {
	struct profile_opts profile;
	struct record_opts record;
	struct word_list selectors;
	enum output_format format;
};

#define OPTIONS_TYPE struct maps_opts
static const struct option_spec options[] = {
	OPT_CUSTOM('d', "duration", "SECONDS", record.duration_nsec, option__duration,
		   "watch for so long (default: 1, or while COMMAND runs)"),
	OPT_VALUE('o', "output", "FILE", record.output, "keep what is measured, as a recording"),
	OPT_CUSTOM('i', "input", "FILE", profile.inputs, option__path,
		   "read a recording instead; - is stdin"),
	OPT_VALUE(0, "prog", "PROGS", selectors,
		  "only the maps of these: id, name, tag or pinned path"),
	OPT_FORMAT(format),
	OPT_END(),
};

static int print(const struct map_table *table, enum output_format format)
{
	struct pager pager __autopager = pager__open();

	maps__print(table, format, &pager.out);
	return command__finish_output(&pager.out);
}

static int check_contents(const struct profile *profile, const struct map_table *table,
			  const struct maps_opts *opts)
{
	const struct facts *facts = &profile__env(profile)->facts;
	const char *name = recording__name(&profile->recording);

	array__for_each(selector, &opts->selectors.words) {
		if (!prog_table__has(&table->progs, *selector))
			return pr_fail(-ENOENT,
				       "no program matches --prog %s; 'perf bpf progs --all' lists them",
				       *selector);
	}
	if (!facts->maps.nr && !facts->sampled_nsec)
		return pr_fail(-ENODATA,
			       "%s does not describe BPF maps; record with 'perf bpf record -a'",
			       name);
	if (!facts->maps_read_at && !opts->profile.inputs.words.nr)
		return pr_fail(-EOPNOTSUPP,
			       "the kernel does not run our iterator over maps; that needs Linux 5.13 or later, and " KERNEL_BTF);
	if (!facts->maps_read_at)
		pr_warn("%s does not say how full its maps were; record again, on Linux 5.13 or later with BTF",
			name);
	return 0;
}

static int show(struct profile *profile, const struct maps_opts *opts)
{
	struct map_table table __cleanup(map_table__deinit);
	int err = map_table__init(&table, profile, &opts->selectors);

	err = err ?: check_contents(profile, &table, opts);
	return err ?: print(&table, opts->format) ?: profile__verdict(profile);
}

static int read_recording(struct profile **profile, struct maps_opts *opts)
{
	const char *live_only = measure__live_only_option(&opts->record);
	const char *path;

	if (live_only)
		return pr_fail(-EINVAL, "-i reads a recording and measures nothing; leave out %s",
			       live_only);
	path = only_input(&opts->profile);
	return path ? profile__load(profile, source__of_path(path), &opts->profile) : -EINVAL;
}

/* Returns the command's status, or a negative errno. */
static int watch(struct profile **profile, struct maps_opts *opts)
{
	if (record_opts__use_stdout(&opts->record))
		return pr_fail(-EINVAL, "the table goes to standard output; give -o a file");
	if (!opts->record.command[0] && !opts->record.duration_nsec)
		opts->record.duration_nsec = DEFAULT_DURATION;

	opts->record.engine.inventory.studies_maps = true;
	return measure(profile, &opts->record, &opts->profile, opts->format != FORMAT_TEXT);
}

static int run(char **argv)
{
	struct maps_opts opts = {
		.profile = { .details = BY_CHAIN,
			     .recording.symbols = { .kernel_only = true, .no_inline = true } },
		.record.command = argv,
	};
	int result = command__parse(&maps_command, argv, &opts);
	struct profile *profile = NULL;

	if (result >= 0)
		result = (opts.profile.inputs.words.nr ? read_recording : watch)(&profile, &opts);
	if (result >= 0)
		result = show(profile, &opts) ?: result;

	profile__delete(profile);
	word_list__deinit(&opts.selectors);
	record_opts__deinit(&opts.record);
	profile_opts__deinit(&opts.profile);
	return result;
}

const struct command maps_command = {
	.name = "maps",
	.summary = "Show how full each BPF map is, and which are in trouble",
	.operands = "[--] [COMMAND...]",
	.runs_command = true,
	.options = options,
	.run = run,
};

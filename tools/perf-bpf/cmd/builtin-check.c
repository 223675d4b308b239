// SPDX-License-Identifier: GPL-2.0-only
#include <unistd.h>

#include "base/log.h"
#include "capture/check.h"
#include "cmd/builtin.h"
#include "cmd/common/reading.h"
#include "output/common/table.h"

struct check_opts {
	enum output_format format;
	u32 verbosity;
};

#define OPTIONS_TYPE struct check_opts
static const struct option_spec options[] = {
	OPT_FORMAT(format),
	OPT_COUNT('v', "verbose", verbosity, "print libbpf's account too"),
	OPT_END(),
};

static const struct column columns[] = {
	{ NULL, "name" },      { "FEATURE", "title", true },	      { "WORKS", "works", true },
	{ NULL, "essential" }, { "HOW, OR WHY NOT", "detail", true },
};

static void print_table(const struct check *checks, enum output_format format, struct buf *out)
{
	struct table table __autotable = TABLE(columns);

	for (const struct check *check = checks; check < checks + NR_CHECKS; check++) {
		table__string(&table, check->name);
		table__string(&table, check->title);
		table__string(&table, check->works ? "yes" : "no");
		table__string(&table, check->is_essential ? "yes" : "no");
		table__string(&table, check->detail);
		table__shown_as(&table, "%s", check->detail ?: "");
	}
	table__print(&table, format, NULL, out);
}

/* Not printed through the table, whose "no" would be a string, and so true in a script. */
static void print_json(const struct check *checks, struct buf *out)
{
	struct json json = json__for(out);

	json__begin_object(&json, NULL);
	json__begin_array(&json, "checks");
	for (const struct check *check = checks; check < checks + NR_CHECKS; check++) {
		json__begin_object(&json, NULL);
		json__string(&json, "name", check->name);
		json__string(&json, "title", check->title);
		json__bool(&json, "works", check->works);
		json__bool(&json, "essential", check->is_essential);
		json__string(&json, "detail", check->detail);
		json__end_object(&json);
	}
	json__end_array(&json);
	json__end_object(&json);
}

static int print_checks(const struct check *checks, enum output_format format)
{
	struct buf out __autobuf = buf__for_fd(STDOUT_FILENO);

	if (format == FORMAT_JSON)
		print_json(checks, &out);
	else
		print_table(checks, format, &out);
	return command__finish_output(&out);
}

static int run(char **argv)
{
	struct check checks[NR_CHECKS];
	struct check_opts opts = {};
	int err = command__parse(&check_command, argv, &opts);

	log__set_level(opts.verbosity ? LOG_DEBUG : LOG_INFO);
	err = err ?: checks__run(checks) ?: print_checks(checks, opts.format);

	for (int i = 0; !err && i < NR_CHECKS; i++) {
		if (checks[i].is_essential && !checks[i].works)
			err = pr_fail(-EPERM, "BPF profiling cannot work: %s", checks[i].detail);
	}
	return err;
}

const struct command check_command = {
	.name = "check",
	.summary = "Show what works on this machine, and the fix for what does not",
	.options = options,
	.run = run,
};

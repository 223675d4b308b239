// SPDX-License-Identifier: GPL-2.0-only
#include "cmd/common/scriptlet-options.h"

#include <ctype.h>

#include "base/log.h"
#include "cmd/common/recording.h"
#include "output/trace/map-dump.h"

static int option__define(void *field, const char *arg)
{
	if (!isalpha((u8)arg[0]) && arg[0] != '_')
		return pr_fail(-EINVAL, "'%s' names no macro; write -D NAME=VALUE", arg);
	return word_list__add(field, "-D", strlen("-D")) ?: word_list__add(field, arg, strlen(arg));
}

/* No macro's name starts as a delay does. */
int option__delay_or_define(void *field, const char *arg)
{
	struct record_opts *opts = field;

	if (*arg && strchr("-0123456789", *arg))
		return option__delay(&opts->control, arg);
	return option__define(&opts->scriptlets.compiler.args, arg);
}

/* Quotes keep a word together, as in a shell. Nothing else means anything. */
static int option__clang_words(void *field, const char *arg)
{
	struct buf word __autobuf = {};
	char quote = 0;
	int err = 0;

	while (!err && *(arg += strspn(arg, " \t"))) {
		for (word.len = 0; *arg && (quote || !strchr(" \t", *arg)); arg++) {
			if (quote ? *arg == quote : !!strchr("'\"", *arg))
				quote = quote ? 0 : *arg;
			else
				buf__putc(&word, *arg);
		}
		err = word_list__add(field, buf__string(&word), word.len) ?: word.err;
	}
	if (quote)
		return pr_fail(-EINVAL, "a quote in --clang-opt is not closed; add a %c", quote);
	return err;
}

#define OPTIONS_TYPE struct compiler_opts
const struct option_spec compiler_options[] = {
	OPT_CUSTOM('D', "define", "NAME[=VALUE]", args, option__define, "a macro for scriptlets"),
	OPT_CUSTOM(0, "clang-opt", "OPTIONS", args, option__clang_words, "more options for clang"),
	OPT_VALUE(0, "clang-path", "FILE", clang, "the compiler (default clang)"),
	OPT_END(),
};

static int add_event(void *events, char *item)
{
	return event_specs__parse(events, item);
}

int option__events_or_scriptlets(void *field, const char *arg)
{
	struct record_opts *opts = field;
	size_t before = opts->engine.events.all.nr;
	int err = scriptlet_specs__parse(&opts->scriptlets, arg, add_event, &opts->engine.events);

	/* --filter is for all of the list. */
	opts->engine.events.last_added = before;
	return err;
}

int scriptlets__sum_up(const struct scriptlets *scriptlets, struct buf *maps)
{
	u64 nr = scriptlets__count_dropped(scriptlets);

	if (nr)
		pr_warn("%llu lines or runs of scriptlets were dropped, because one program interrupted another; hook less",
			nr);
	return maps ? scriptlets__read_maps(scriptlets, map_dump__print, maps) : 0;
}

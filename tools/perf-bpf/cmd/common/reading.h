/* SPDX-License-Identifier: GPL-2.0-only */
/* The options that mean the same in every command that reads recordings. */
#ifndef PERF_BPF_CMD_COMMON_READING_H
#define PERF_BPF_CMD_COMMON_READING_H

#include "analysis/profile/profile.h"
#include "cmd/common/options.h"
#include "output/common/table.h"

/* perf's, and the kernel's limit unless that has been raised. */
#define DEFAULT_MAX_STACK 127

/* For OPT_GROUP() on a struct profile_opts: -i, -f, -j and where symbols come from. */
extern const struct option_spec input_options[];

/* The same without -i and the other letters, for a struct reading_opts. */
extern const struct option_spec symbol_options[];

/* For a struct filter. */
extern const struct option_spec filter_options[];

/* Adds a path to a struct word_list, commas and all. */
int option__path(void *field, const char *arg);

/* For perf's flags that ask for what we always do. They take any field, and leave it alone. */
int option__always(void *field, const char *arg);

/* Turns on pr_debug(). It takes any field, and leaves it alone. */
int option__verbose(void *field, const char *arg);

/* For a flag that is on by default, whose field says that it is off. */
int option__negated(void *field, const char *arg);

#define OPT_INLINE(field) \
	OPT_CUSTOM(0, "inline", NULL, field, option__negated, "show inlined functions (default)")
#define OPT_BPF_OBJECT(field)                                    \
	OPT_CUSTOM(0, "bpf-object", "FILE", field, option__path, \
		   "a program's object file, for its inlined functions")

/* A double that is not negative, with or without "%". */
int option__percent(void *field, const char *arg);

/* "always", "never" or "auto", which is terminal_has_colour(), as a bool. */
int option__colour(void *field, const char *arg);
bool terminal_has_colour(void);

int option__format(void *field, const char *arg);
#define OPT_FORMAT(field) \
	OPT_CUSTOM(0, "format", "FORMAT", field, option__format, "text, json or csv")

/* For the @group of a row in a reader's refusals. It does no harm that perf's command lacks some. */
extern const struct refusal reading_refusals[];

/* For commands that read one recording. Says so and returns NULL if -i was given twice. */
const char *only_input(const struct profile_opts *opts);

#endif

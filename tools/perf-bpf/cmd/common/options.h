/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * One table per command drives parsing, --help and the check that the man page is complete.
 * Where two entries have one letter or name, the first has it.
 * Long options are never abbreviated, so that adding one cannot break a user's script.
 */
#ifndef PERF_BPF_CMD_COMMON_OPTIONS_H
#define PERF_BPF_CMD_COMMON_OPTIONS_H

#include "base/buf.h"
#include "base/parse.h"

/*
 * Stores @arg in @field. Returns -EINVAL for a bad value, and the parser reports it unless the
 * function has. An option without a value gets "" when set and NULL when negated with --no-.
 */
typedef int (*option_fn)(void *field, const char *arg);

struct option_spec {
	char letter;
	const char *name;
	const char *value; /* how help shows it; NULL if there is none */
	const char *help; /* NULL for one that is here only to keep a later one out of reach */
	option_fn parse;
	size_t offset;
	bool value_is_optional; /* then a missing one is "" */
	bool value_is_attached; /* and the next argument is never it */
	const struct option_spec *group; /* a shared table, with offsets from @offset */
	const char *only; /* if set, the spellings that are taken from @group: "-s --sort" */
	size_t mark; /* if not 0, the offset of a pointer to whichever option of @group was given */
};

int option__flag(void *field, const char *arg);
int option__count(void *field, const char *arg);
int option__string(void *field, const char *arg);
int option__u32(void *field, const char *arg);
int option__u64(void *field, const char *arg);
int option__double(void *field, const char *arg);
int option__ids(void *field, const char *arg);
int option__words(void *field, const char *arg);
int option__only_on(void *field, const char *arg);

/* For the parser of an enum: sets @field to the index of @arg in @names, which may have holes. */
int option__choose(void *field, const char *arg, const char *const *names, size_t nr);

/* clang-format off */
/* The field's type picks the parser. OPTIONS_TYPE is the struct that the table fills in. */
#define option_parser(field)				\
	_Generic(((OPTIONS_TYPE *)0)->field,		\
		bool : option__flag,			\
		typeof(const char *) : option__string,		\
		u32 : option__u32,			\
		u64 : option__u64,			\
		double : option__double,			\
		struct id_list : option__ids,		\
		struct word_list : option__words)

#define OPT_CUSTOM(letter, name, value, field, parse, help) \
	{ letter, name, value, help, parse, offsetof(OPTIONS_TYPE, field) }
#define OPT_OPTIONAL(letter, name, value, field, parse, help) \
	{ letter, name, value, help, parse, offsetof(OPTIONS_TYPE, field), true }
#define OPT_ATTACHED(letter, name, value, field, parse, help) \
	{ letter, name, value, help, parse, offsetof(OPTIONS_TYPE, field), true, true }
#define OPT_VALUE(letter, name, value, field, help) \
	OPT_CUSTOM(letter, name, value, field, option_parser(field), help)
#define OPT_FLAG(letter, name, field, help) OPT_VALUE(letter, name, NULL, field, help)
#define OPT_COUNT(letter, name, field, help) OPT_CUSTOM(letter, name, NULL, field, option__count, help)
#define OPT_GROUP(table, field) { .group = (table), .offset = offsetof(OPTIONS_TYPE, field) }
#define OPT_SOME_OF(table, field, spellings) \
	{ .group = (table), .offset = offsetof(OPTIONS_TYPE, field), .only = (spellings) }
#define OPT_MARKED(table, mark_field) { .group = (table), .mark = offsetof(OPTIONS_TYPE, mark_field) }
/* Asks for what is always done, so its --no- form is refused. */
#define OPT_ALWAYS(letter, name, help) { letter, name, NULL, help, option__only_on }
#define OPT_WITHOUT(letter, name) { letter, name, .parse = option__flag }
#define OPT_END() {}
/* clang-format on */

/* Flags that perf's command of the same name has and ours lacks. */
struct refusal {
	const char *flags; /* each spelling, with spaces between: "-S --snapshot" */
	const char *reason; /* and what to do instead, if there is a way */
	const struct refusal *group; /* or else, a shared table */
};

struct command {
	const char *name;
	const char *summary;
	const char *operands; /* for the usage line; NULL if it takes none */
	bool runs_command; /* the first operand ends our options */
	const struct option_spec *options;
	const struct refusal *refusals; /* ends with an empty one; may be NULL */

	/* Returns an exit status or a negative errno. argv[0] is the command's name. */
	int (*run)(char **argv);
};

/*
 * Fills in @opts and moves the operands to the front of @argv, ending them with NULL. Returns how
 * many there are, or a negative errno. --help prints the help and returns -ECANCELED.
 */
int command__parse(const struct command *command, char **argv, void *opts);

/* Flushes results to stdout and says so if that fails. */
int command__finish_output(struct buf *out);

#endif

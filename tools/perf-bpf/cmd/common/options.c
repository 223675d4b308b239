// SPDX-License-Identifier: GPL-2.0-only
#include "cmd/common/options.h"

#include <stdio.h>
#include <unistd.h>

#include "base/log.h"

#define HELP_COLUMN 32

int option__flag(void *field, const char *arg)
{
	*(bool *)field = arg != NULL;
	return 0;
}

int option__count(void *field, const char *arg)
{
	*(u32 *)field = arg ? *(u32 *)field + 1 : 0;
	return 0;
}

int option__string(void *field, const char *arg)
{
	*(const char **)field = arg;
	return 0;
}

int option__u32(void *field, const char *arg)
{
	u64 value;

	if (!parse_u64(arg, &value) || value > U32_MAX)
		return -EINVAL;
	*(u32 *)field = value;
	return 0;
}

int option__u64(void *field, const char *arg)
{
	return parse_u64(arg, field) ? 0 : -EINVAL;
}

int option__double(void *field, const char *arg)
{
	return parse_double(arg, field) && *(double *)field >= 0 ? 0 : -EINVAL;
}

int option__ids(void *field, const char *arg)
{
	return id_list__parse(field, arg);
}

int option__choose(void *field, const char *arg, const char *const *names, size_t nr)
{
	for (unsigned int i = 0; i < nr; i++) {
		if (names[i] && streq(arg, names[i])) {
			*(unsigned int *)field = i;
			return 0;
		}
	}
	return -EINVAL;
}

int option__words(void *field, const char *arg)
{
	return word_list__split(field, arg);
}

int option__only_on(__unused_arg void *field, const char *arg)
{
	return arg ? 0 : -EINVAL;
}

struct parser {
	const struct command *command;
	void *opts;
	char **rest; /* the arguments that have not been looked at */
};

struct match {
	const struct option_spec *spec;
	void *field;
	const struct option_spec **mark;
};

static bool is_end(const struct option_spec *spec)
{
	return !spec->parse && !spec->group;
}

static bool has_spelling(const char *spellings, const char *flag)
{
	for (const char *at = spellings; *at; at += strspn(at, " ")) {
		size_t len = strcspn(at, " ");

		if (len == strlen(flag) && !strncmp(at, flag, len))
			return true;
		at += len;
	}
	return false;
}

static bool is_taken(const struct option_spec *group, char letter, const char *name)
{
	char flag[64];

	if (!group->only)
		return true;
	snprintf(flag, sizeof(flag), name ? "--%s" : "-%s", name ?: (char[]){ letter, '\0' });
	return has_spelling(group->only, flag);
}

/* By @name if there is one, else by @letter. */
static struct match find(const struct option_spec *spec, void *opts, char letter, const char *name)
{
	for (; !is_end(spec); spec++) {
		struct match match = { spec, (u8 *)opts + spec->offset };

		if (!is_taken(spec, letter, name))
			continue;
		if (spec->group)
			match = find(spec->group, match.field, letter, name);
		else if (name ? !spec->name || !streq(spec->name, name) : spec->letter != letter)
			continue;
		if (spec->mark)
			match.mark = (void *)((u8 *)opts + spec->mark);
		if (match.spec)
			return match;
	}
	return (struct match){};
}

static struct match find_usable(const struct parser *parser, char letter, const char *name)
{
	struct match match = find(parser->command->options, parser->opts, letter, name);

	return match.spec && match.spec->help ? match : (struct match){};
}

static void print_options(struct buf *out, const struct parser *parser,
			  const struct option_spec *spec)
{
	for (; !is_end(spec); spec++) {
		bool has_letter = spec->letter &&
				  find_usable(parser, spec->letter, NULL).spec == spec;
		bool has_name = spec->name && find_usable(parser, 0, spec->name).spec == spec;
		struct buf left __autobuf = {};

		if (spec->group)
			print_options(out, parser, spec->group);
		if (!has_letter && !has_name)
			continue;

		if (has_letter)
			buf__printf(&left, "  -%c%s", spec->letter, has_name ? ", " : "");
		if (has_name)
			buf__printf(&left, "%s--%s", has_letter ? "" : "      ", spec->name);
		if (spec->value_is_attached)
			buf__printf(&left, " [=%s]", spec->value);
		else if (spec->value)
			buf__printf(&left, spec->value_is_optional ? " [%s]" : " %s", spec->value);
		if (left.len + 2 > HELP_COLUMN)
			buf__printf(&left, "\n%*s", HELP_COLUMN, "");
		buf__printf(out, "%-*s%s\n", HELP_COLUMN, buf__string(&left), spec->help);
	}
}

static int print_help(const struct parser *parser)
{
	const struct command *command = parser->command;
	struct buf out __autobuf = buf__for_fd(STDOUT_FILENO);

	buf__printf(&out, "usage: perf bpf %s [OPTION...]%s%s\n\n%s.\n\n", command->name,
		    command->operands ? " " : "", command->operands ?: "", command->summary);
	print_options(&out, parser, command->options);
	return command__finish_output(&out) ?: -ECANCELED;
}

static void list_options(struct buf *out, const struct parser *parser,
			 const struct option_spec *spec)
{
	for (; !is_end(spec); spec++) {
		if (spec->group)
			list_options(out, parser, spec->group);
		else if (spec->name && find_usable(parser, 0, spec->name).spec == spec)
			buf__printf(out, "--%s ", spec->name);
	}
}

/* For completion, ours and perf's. Such a command has no others under it. */
static int print_list(const struct parser *parser, bool has_options)
{
	struct buf out __autobuf = buf__for_fd(STDOUT_FILENO);

	if (has_options)
		list_options(&out, parser, parser->command->options);
	buf__putc(&out, '\n');
	return command__finish_output(&out) ?: -ECANCELED;
}

static const char *reason_for(const struct refusal *refusal, const char *flag)
{
	const char *reason = NULL;

	for (; !reason && refusal && (refusal->flags || refusal->group); refusal++) {
		if (refusal->group)
			reason = reason_for(refusal->group, flag);
		else if (has_spelling(refusal->flags, flag))
			reason = refusal->reason;
	}
	return reason;
}

static int refuse(const struct parser *parser, const char *shown)
{
	const struct command *command = parser->command;
	const char *reason = reason_for(command->refusals, shown);

	if (reason)
		return pr_fail(-EINVAL, "%s does not support %s: %s", command->name, shown, reason);
	return pr_fail(-EINVAL, "%s does not support %s; 'perf bpf %s --help' lists what it does",
		       command->name, shown, command->name);
}

static int set(struct match match, const char *arg)
{
	if (match.mark)
		*match.mark = match.spec;
	return match.spec->parse(match.field, arg);
}

/* @attached is the text after "--name=" or "-x", if there was any. */
static int apply(struct parser *parser, struct match match, const char *shown, const char *attached)
{
	const struct option_spec *spec = match.spec;
	const char *arg = attached ?: "", *next = *parser->rest;
	int err;

	if (spec->value && !attached && !spec->value_is_attached) {
		if (next && !(spec->value_is_optional && next[0] == '-'))
			arg = *parser->rest++;
		else if (!spec->value_is_optional)
			return pr_fail(-EINVAL, "%s needs a value: %s %s", shown, shown,
				       spec->value);
	}

	err = set(match, arg);
	if (err == -EINVAL && !log__has_error())
		pr_err("bad value '%s' for %s %s (%s)", arg, shown, spec->value, spec->help);
	return err;
}

static int parse_long(struct parser *parser, const char *word)
{
	const char *equals = strchr(word, '=');
	char *shown __autofree = strndup(word, strcspn(word, "="));
	struct match match;
	bool negated;

	if (!shown)
		return -ENOMEM;

	match = find_usable(parser, 0, shown + strlen("--"));
	negated = !match.spec && starts_with(shown, "--no-");
	if (negated)
		match = find_usable(parser, 0, shown + strlen("--no-"));

	if (streq(word, "--list-opts") || streq(word, "--list-cmds"))
		return print_list(parser, streq(word, "--list-opts"));
	if (!match.spec || (negated && (match.spec->value || match.spec->parse == option__only_on)))
		return streq(word, "--help") ? print_help(parser) : refuse(parser, shown);
	if (equals && !match.spec->value)
		return pr_fail(-EINVAL, "%s takes no value; leave out '%s'", shown, equals);
	if (negated)
		return set(match, NULL);
	return apply(parser, match, shown, equals ? equals + 1 : NULL);
}

static int parse_letters(struct parser *parser, const char *letters)
{
	for (; *letters; letters++) {
		struct match match = find_usable(parser, *letters, NULL);
		const char shown[] = { '-', *letters, '\0' };
		int err;

		if (!match.spec)
			return *letters == 'h' ? print_help(parser) : refuse(parser, shown);
		if (match.spec->value)
			return apply(parser, match, shown, letters[1] ? letters + 1 : NULL);

		err = apply(parser, match, shown, NULL);
		if (err)
			return err;
	}
	return 0;
}

int command__parse(const struct command *command, char **argv, void *opts)
{
	struct parser parser = { command, opts, argv + 1 };
	bool only_operands = false;
	int nr_operands = 0;

	while (*parser.rest) {
		char *word = *parser.rest++;
		int err = 0;

		if (only_operands || word[0] != '-' || !word[1]) {
			argv[nr_operands++] = word;
			only_operands |= command->runs_command;
		} else if (streq(word, "--")) {
			only_operands = true;
		} else if (word[1] == '-') {
			err = parse_long(&parser, word);
		} else {
			err = parse_letters(&parser, word + 1);
		}
		if (err)
			return err;
	}

	if (nr_operands && !command->operands)
		return pr_fail(-EINVAL, "%s does not expect '%s'; to name a recording, use -i FILE",
			       command->name, argv[0]);
	argv[nr_operands] = NULL;
	return nr_operands;
}

int command__finish_output(struct buf *out)
{
	int err = buf__flush(out);

	if (err && err != -EPIPE && err != -ENOMEM)
		pr_err("cannot write the output: %s; send it somewhere else", strerror(-err));
	return err;
}

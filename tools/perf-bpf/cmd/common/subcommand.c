// SPDX-License-Identifier: GPL-2.0-only
#include "cmd/common/subcommand.h"

#include <unistd.h>

#include "base/log.h"

#define SHORTEST_NAME 3

static const char *own_name(const struct command *member)
{
	const char *space = strchr(member->name, ' ');

	return space ? space + 1 : member->name;
}

static int print_members(const struct command *family, const struct command *const *members)
{
	struct buf out __autobuf = buf__for_fd(STDOUT_FILENO);

	buf__printf(&out, "usage: perf bpf %s COMMAND [OPTION...]\n\n%s.\n\n", family->name,
		    family->summary);
	for (; *members; members++)
		buf__printf(&out, "  %-10s%s\n", own_name(*members), (*members)->summary);
	buf__printf(&out, "\n'perf bpf %s COMMAND --help' lists a command's options.\n",
		    family->name);
	return command__finish_output(&out);
}

int commands__list(const struct command *const *commands, const char *request)
{
	struct buf out __autobuf = buf__for_fd(STDOUT_FILENO);

	for (; *commands && streq(request, "--list-cmds"); commands++)
		buf__printf(&out, "%s ", own_name(*commands));
	buf__puts(&out, streq(request, "--list-opts") ? "--help\n" : "\n");
	return command__finish_output(&out);
}

static const struct command *find_member(const struct command *const *members, const char *word)
{
	while (*members && (strlen(word) < SHORTEST_NAME || !starts_with(own_name(*members), word)))
		members++;
	return *members;
}

int command__run_member(const struct command *family, const struct command *const *members,
			char **argv)
{
	char **word = argv + 1;

	if (!*word || streq(*word, "--help") || streq(*word, "-h"))
		return print_members(family, members);
	if (streq(*word, "--list-cmds") || streq(*word, "--list-opts"))
		return commands__list(members, *word);

	/* What follows an option may be its value, and anything else must be the name. */
	for (; *word; word++) {
		bool names_file = streq(word[-1], "-i") || streq(word[-1], "--input");
		const struct command *member = names_file ? NULL : find_member(members, *word);

		if (member) {
			memmove(argv + 1, argv, (word - argv) * sizeof(*argv));
			return member->run(argv + 1);
		}
		if (**word != '-' && *word[-1] != '-')
			return pr_fail(-EINVAL,
				       "%s has no command '%s'; 'perf bpf %s --help' lists them",
				       family->name, *word, family->name);
	}
	return pr_fail(-EINVAL, "%s needs a command; 'perf bpf %s --help' lists them", family->name,
		       family->name);
}

// SPDX-License-Identifier: GPL-2.0-only
#include <strings.h>

#include "cmd/builtin.h"
#include "cmd/common/subcommand.h"
#include "cmd/mem.h"
#include "format/abi.h"

int option__mem_operations(void *field, const char *arg)
{
	struct word_list words __cleanup(word_list__deinit) = {};
	u32 *operations = field;

	if (word_list__split(&words, arg))
		return -ENOMEM;

	*operations = 0;
	array__for_each(word, &words.words) {
		if (!strcasecmp(*word, "load"))
			*operations |= PERF_MEM_OP_LOAD;
		else if (!strcasecmp(*word, "store"))
			*operations |= PERF_MEM_OP_STORE;
		else
			return -EINVAL;
	}
	return *operations ? 0 : -EINVAL;
}

static int run(char **argv)
{
	static const struct command *const members[] = {
		&mem_record_command,
		&mem_report_command,
		NULL,
	};

	return command__run_member(&mem_command, members, argv);
}

const struct command mem_command = {
	.name = "mem",
	.summary = "Record and explain memory accesses, and the cost of BPF maps",
	.run = run,
};

// SPDX-License-Identifier: GPL-2.0-only
/* parse-events EVENTS: prints the attr that each stands for. */
#include <unistd.h>

#include "capture/event/spec.h"
#include "format/attr.h"

int main(int argc, char **argv)
{
	struct event_specs specs __cleanup(event_specs__deinit) = {};
	struct buf out __autobuf = buf__for_fd(STDOUT_FILENO);

	if (argc != 2 || event_specs__parse(&specs, argv[1]))
		return EXIT_FAILURE;
	array__for_each(spec, &specs.all) {
		attr__print(&spec->full_attr, &out);
		buf__putc(&out, '\n');
	}
	return buf__flush(&out) ? EXIT_FAILURE : EXIT_SUCCESS;
}

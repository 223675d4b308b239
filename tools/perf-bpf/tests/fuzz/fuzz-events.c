// SPDX-License-Identifier: GPL-2.0-only
/* What users type after -e and --call-graph. */
#include "capture/event-spec.h"
#include "tests/fuzz/harness.h"

int LLVMFuzzerTestOneInput(const u8 *data, size_t size)
{
	struct event_specs specs __cleanup(event_specs__deinit) = {};
	char *text __autofree = strndup(size ? (const char *)data : "", size);
	struct call_graph call_graph = {};

	call_graph__parse(&call_graph, text);

	/* It promises all of the events or none. */
	if (event_specs__parse(&specs, text) ? specs.all.nr : !specs.all.nr)
		abort();
	array__for_each(spec, &specs.all) {
		if (!spec->name || spec->nr_members > specs.all.nr - (spec - specs.all.items))
			abort();
	}
	return 0;
}

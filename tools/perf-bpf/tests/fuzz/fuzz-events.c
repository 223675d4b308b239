// SPDX-License-Identifier: GPL-2.0-only
/* The text after -e, on a made-up machine of each kind. */
#include <fcntl.h>
#include <sys/stat.h>

#include "base/file.h"
#include "tests/fuzz/harness.h"
#include "tests/support/event-sources.h"

/* The files go beside the program, and libFuzzer has to stay in its own folder. */
static struct event_specs machine(const char *kind, struct buf *pmus, struct buf *tracefs)
{
	char *folder __autofree = realpath("/proc/self/exe", NULL);

	*strrchr(folder, '/') = '\0';
	buf__printf(pmus, "%s/%s", folder, kind);
	buf__printf(tracefs, "%s/tracefs", folder);
	if (access(buf__string(tracefs), F_OK)) {
		int here __autoclose = open(".", O_RDONLY | O_CLOEXEC);

		if (chdir(folder))
			abort();
		event_sources__make();
		if (fchdir(here))
			abort();
	}
	return (struct event_specs){ .pmu_root = buf__string(pmus),
				     .tracefs_root = buf__string(tracefs) };
}

/* What those who open the events rely on. */
static bool is_sound(const struct event_specs *specs)
{
	u32 members_to_come = 0;

	array__for_each(spec, &specs->all) {
		if (!spec->name || !*spec->name || spec->is_member != !!members_to_come)
			return false;
		members_to_come = (spec->is_member ? members_to_come : max(spec->nr_members, 1U)) -
				  1;
	}
	return specs->all.nr && !members_to_come;
}

int LLVMFuzzerTestOneInput(const u8 *data, size_t size)
{
	char *text __autofree = strndup((const char *)data, size);

	for (int i = 0; i < 2; i++) {
		struct buf pmus __autobuf = {}, tracefs __autobuf = {};
		struct event_specs specs = machine(i ? "hybrid" : "plain", &pmus, &tracefs);

		if (event_specs__parse(&specs, text) ? specs.all.nr : !is_sound(&specs))
			abort();
		event_specs__deinit(&specs);
	}
	return 0;
}

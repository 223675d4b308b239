// SPDX-License-Identifier: GPL-2.0-only
/*
 * loaded-objects: prints "KIND ID" for every program, map, link and BTF object. Unlike bpftool it
 * opens none and loads none, so it cannot cause the leaks that it is used to find.
 */
#include <bpf/bpf.h>
#include <err.h>
#include <stdio.h>

#include "base/types.h"

static void list(const char *kind, int (*next_id)(u32 after, u32 *id))
{
	for (u32 id = 0; !next_id(id, &id);)
		printf("%s %u\n", kind, id);
	if (errno != ENOENT)
		err(EXIT_FAILURE, "cannot list each %s", kind);
}

int main(void)
{
	list("prog", bpf_prog_get_next_id);
	list("map", bpf_map_get_next_id);
	list("link", bpf_link_get_next_id);
	list("btf", bpf_btf_get_next_id);
	return fflush(stdout) || ferror(stdout) ? EXIT_FAILURE : EXIT_SUCCESS;
}

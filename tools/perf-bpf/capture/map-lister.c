// SPDX-License-Identifier: GPL-2.0-only
/* The kernel addresses of maps, from a BPF iterator. Where that cannot run, they stay unknown. */
#include "base/log.h"
#include "capture/embed.h"
#include "capture/privilege.h"
#include "capture/scan.h"

EMBED_BPF(map_lister, "capture/map-lister.bpf.o")

/* A recording gets passed around, so it must not give away what kallsyms would not. */
static bool addresses_are_secret(void)
{
	struct privilege privilege = privilege__probe();

	return !privilege__may_see_addresses(&privilege);
}

static bool start_lister(struct scan *scan)
{
	if (scan->map_lister_link || scan->cannot_list_maps)
		return scan->map_lister_link;

	scan->map_lister = addresses_are_secret() ? NULL : map_lister__open();
	if (scan->map_lister && !bpf_object__load(scan->map_lister))
		scan->map_lister_link =
			bpf_program__attach(bpf_object__next_program(scan->map_lister, NULL));

	scan->cannot_list_maps = !scan->map_lister_link;
	if (scan->cannot_list_maps)
		pr_debug("the addresses of maps cannot be had");
	return scan->map_lister_link;
}

static int compare_ids(const void *a, const void *b)
{
	return compare(*(const u32 *)a, *(const u32 *)b);
}

static void say_addresses(struct scan *scan)
{
	int fd __autoclose = bpf_iter_create(bpf_link__fd(scan->map_lister_link));
	struct buf list __autobuf = {};
	struct cursor in;
	u64 id, addr;

	if (fd < 0 || file__read_fd(fd, &list))
		return;

	array__sort(&scan->new_maps, compare_ids);
	in = cursor__over(list.data, list.len, false);
	while (cursor__u64(&in, &id) && cursor__u64(&in, &addr)) {
		if (bsearch(&(u32){ id }, scan->new_maps.items, scan->new_maps.nr, sizeof(u32),
			    compare_ids))
			scan__say_map(scan, id, addr);
	}
}

void scan__map_addresses(struct scan *scan)
{
	if (scan->new_maps.nr && start_lister(scan))
		say_addresses(scan);
	array__deinit(&scan->new_maps);
}

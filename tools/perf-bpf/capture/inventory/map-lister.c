// SPDX-License-Identifier: GPL-2.0-only
#include "capture/inventory/map-lister.h"

#include <bpf/bpf.h>
#include <pthread.h>
#include <stdatomic.h>

#include "base/file.h"
#include "base/log.h"
#include "capture/bpf/embed.h"
#include "capture/system/privilege.h"
#include "capture/system/thread.h"

EMBED_BPF(map_lister, "capture/inventory/map-lister.bpf.o")

enum iterator {
	ITER_MAPS,
	ITER_SLOTS,
	ITER_PROGS,
	ITER_FILLS,
	NR_ITERATORS,
};

static const char *const iterator_names[NR_ITERATORS] = {
	[ITER_MAPS] = "perf_bpf_maps",
	[ITER_SLOTS] = "perf_bpf_slots",
	[ITER_PROGS] = "perf_bpf_progs",
	[ITER_FILLS] = "perf_bpf_fills",
};

struct lister {
	pthread_t loader;
	bool has_loader;
	atomic_bool has_started;
	pthread_mutex_t lock; /* for the rest, and for the request that the iterators read */
	bool may_see_addresses;
	struct bpf_object *object;
	struct bpf_link *links[NR_ITERATORS]; /* NULL for one that cannot run */
};

struct lister *lister__new(void)
{
	struct lister *lister = calloc(1, sizeof(*lister));

	if (lister)
		pthread_mutex_init(&lister->lock, NULL);
	return lister;
}

void lister__delete(struct lister *lister)
{
	if (!lister)
		return;
	if (lister->has_loader)
		pthread_join(lister->loader, NULL);
	for (int i = 0; i < NR_ITERATORS; i++)
		bpf_link__destroy(lister->links[i]);
	bpf_object__close(lister->object);
	pthread_mutex_destroy(&lister->lock);
	free(lister);
}

bool lister__has_started(struct lister *lister)
{
	return lister->has_started;
}

static struct bpf_program *iterator(const struct lister *lister, enum iterator which)
{
	return bpf_object__find_program_by_name(lister->object, iterator_names[which]);
}

static bool load(struct lister *lister, bool with_fills)
{
	bpf_object__close(lister->object);
	lister->object = map_lister__open();
	return lister->object &&
	       !bpf_program__set_autoload(iterator(lister, ITER_FILLS), with_fills) &&
	       !bpf_object__load(lister->object);
}

static void start(struct lister *lister)
{
	struct privilege privilege = privilege__probe();

	lister->may_see_addresses = privilege__may_see_addresses(&privilege);
	if (!lister->may_see_addresses)
		pr_debug("the addresses of maps cannot be had");

	/* One iterator needs a later kernel than the others. */
	if (!load(lister, true) && !load(lister, false)) {
		pr_debug("cannot load the BPF iterators, so maps and tail calls are unknown");
		return;
	}
	for (int i = 0; i < NR_ITERATORS; i++) {
		if (bpf_program__autoload(iterator(lister, i)))
			lister->links[i] = bpf_program__attach(iterator(lister, i));
	}
}

static void *start_once(void *arg)
{
	struct lister *lister = arg;

	pthread_mutex_lock(&lister->lock);
	if (!lister->has_started)
		start(lister);
	lister->has_started = true;
	pthread_mutex_unlock(&lister->lock);
	return NULL;
}

void lister__prefetch(struct lister *lister)
{
	lister->has_loader = !thread__start(&lister->loader, start_once, lister);
}

static int read_iterator(struct lister *lister, enum iterator which,
			 const struct lister_request *request, struct buf *out)
{
	int map = bpf_object__find_map_fd_by_name(lister->object, "perf_bpf_wanted");
	int fd __autoclose = bpf_iter_create(bpf_link__fd(lister->links[which]));

	if (fd < 0)
		return fd;
	return bpf_map_update_elem(map, &(u32){ 0 }, request, BPF_ANY) ?: file__read_fd(fd, out);
}

/* Adds what the iterator writes to @out. */
static int try_to_run(struct lister *lister, enum iterator which, struct lister_request request,
		      struct buf *out)
{
	int err = -EOPNOTSUPP;

	start_once(lister);
	pthread_mutex_lock(&lister->lock);
	if (lister->links[which])
		err = read_iterator(lister, which, &request, out);
	pthread_mutex_unlock(&lister->lock);
	return err;
}

static int run(struct lister *lister, enum iterator which, struct lister_request request,
	       struct buf *out)
{
	int err = try_to_run(lister, which, request, out);

	return err == -ENOMEM ? err : 0;
}

/* Copies out the entry at *@at and steps past it. Returns false after the last. */
static bool next_entry(const struct buf *entries, size_t *at, void *entry, size_t size)
{
	if (entries->len - *at < size)
		return false;
	memcpy(entry, entries->data + *at, size);
	*at += size;
	return true;
}

int lister__maps(struct lister *lister, u32 first, u32 last, listed_maps *maps)
{
	struct buf entries __autobuf = {};
	int err = run(lister, ITER_MAPS, (struct lister_request){ first, last }, &entries);
	struct listed_map map;

	for (size_t at = 0; !err && next_entry(&entries, &at, &map, sizeof(map));) {
		/* A recording gets passed around, so it must not give away what kallsyms hides. */
		if (!lister->may_see_addresses)
			map.addr = 0;
		err = array__push(maps, map);
	}
	return err;
}

int lister__fills(struct lister *lister, u32 first_slot, u32 nr_slots, struct buf *fills)
{
	return try_to_run(lister, ITER_FILLS,
			  (struct lister_request){ 0, U32_MAX, first_slot, nr_slots }, fills);
}

const u8 *listed_fill__next(const struct buf *fills, size_t *at, struct listed_fill *fill)
{
	if (!next_entry(fills, at, fill, sizeof(*fill)) || fills->len - *at < fill->nr_counted)
		return NULL;

	/* The map's address is in @ranges, for those who need it and will not pass it on. */
	fill->map.addr = 0;
	*at += fill->nr_counted;
	return (const u8 *)fills->data + *at - fill->nr_counted;
}

int lister__slots(struct lister *lister, listed_slots *slots)
{
	struct buf entries __autobuf = {};
	int err = run(lister, ITER_SLOTS, (struct lister_request){ 0, U32_MAX }, &entries);
	struct listed_slot slot;

	for (size_t at = 0; !err && next_entry(&entries, &at, &slot, sizeof(slot));) {
		struct lister_request rest = { slot.map_id, slot.map_id, slot.index };

		if (slot.prog_id)
			err = array__push(slots, slot);
		else
			err = run(lister, ITER_SLOTS, rest, &entries);
	}
	return err;
}

int lister__progs(struct lister *lister, listed_progs *progs)
{
	struct buf entries __autobuf = {};
	int err = run(lister, ITER_PROGS, (struct lister_request){}, &entries);
	struct listed_prog prog;

	for (size_t at = 0; !err && next_entry(&entries, &at, &prog, sizeof(prog));)
		err = array__push(progs, prog);
	return err;
}

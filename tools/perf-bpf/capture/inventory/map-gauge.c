// SPDX-License-Identifier: GPL-2.0-only
#include "capture/inventory/map-gauge.h"

#include <math.h>

#include "capture/inventory/scan.h"
#include "capture/system/clock.h"

/* The first pass of a reading shares so many slots among the maps. More follow while there is time. */
#define FIRST_PASS_SLOTS (128 * 1024)
#define COUNTING_NSEC NSEC_PER_MSEC
#define THOROUGH_COUNTING_NSEC (30 * NSEC_PER_MSEC)

/* An estimate has changed only if it has moved by this many standard errors. */
#define SIGNIFICANT_ERRORS 4

/* An update can pass for an entry that left, if we look between its adding and its removing. */
#define MIN_DEPARTURES 4

struct gauged_map {
	struct listed_fill fill; /* from the first pass */
	const u8 *slot_counts; /* likewise */
	u64 nr_counted, nr_entries; /* slots in all passes, and the entries in them */
	struct map_counts probed; /* since the probes were attached */
	struct map_use use;
};

void map_gauge__init(struct map_gauge *gauge, struct lister *lister, bool is_thorough)
{
	*gauge = (struct map_gauge){ lister, is_thorough };
}

void map_gauge__deinit(struct map_gauge *gauge)
{
	map_probes__delete(take_pointer(gauge->probes));
	array__deinit(&gauge->maps);
	buf__deinit(&gauge->fills);
}

static int compare_ids(const void *a, const void *b)
{
	return compare(((const struct gauged_map *)a)->fill.map.id,
		       ((const struct gauged_map *)b)->fill.map.id);
}

static struct gauged_map *find(const gauged_maps *maps, const struct gauged_map *like)
{
	return maps->nr ? bsearch(like, maps->items, maps->nr, sizeof(*like), compare_ids) : NULL;
}

static void add_counts(struct gauged_map *map, const u8 *counts, u32 nr)
{
	for (u32 i = 0; i < nr; i++)
		map->nr_entries += counts[i];
	map->nr_counted += nr;
}

static int first_pass(struct map_gauge *gauge, u32 nr_slots, struct buf *fills, gauged_maps *maps)
{
	int err = lister__fills(gauge->lister, 0, nr_slots, fills);
	struct gauged_map map;

	for (size_t at = 0; !err; err = array__push(maps, map)) {
		map = (struct gauged_map){};
		map.slot_counts = listed_fill__next(fills, &at, &map.fill);
		if (!map.slot_counts)
			break;
		add_counts(&map, map.slot_counts, map.fill.nr_counted);
	}
	return err;
}

/* Returns 1 if some map had slots from @first on, 0 if none had, or an error. */
static int later_pass(struct map_gauge *gauge, u32 first, u32 nr_slots, const gauged_maps *maps)
{
	struct buf fills __autobuf = {};
	int err = lister__fills(gauge->lister, first, nr_slots, &fills);
	struct gauged_map found;
	const u8 *counts;

	for (size_t at = 0; (counts = listed_fill__next(&fills, &at, &found.fill));) {
		struct gauged_map *map = find(maps, &found);

		if (map)
			add_counts(map, counts, found.fill.nr_counted);
	}
	return err ?: fills.len > 0;
}

static bool is_counted(const struct gauged_map *map)
{
	return (map->fill.flags & FILL_IS_KNOWN) || map->nr_counted >= map->fill.nr_slots;
}

static bool needs_counting(const struct gauged_map *map)
{
	return !(map->fill.flags & FILL_IS_KNOWN) || (map->fill.flags & FILL_LRU_IS_SHORT);
}

/* How many slots of each map a pass may count. Maps with fewer leave their share to the others. */
static u32 slots_per_pass(const gauged_maps *maps)
{
	u32 share = MAX_COUNTED_SLOTS;

	for (; share > SLOTS_PER_STEP; share /= 2) {
		u64 sum = 0;

		array__for_each(map, maps)
			sum += needs_counting(map) ? min(map->fill.nr_slots, share) : 0;
		if (sum <= FIRST_PASS_SLOTS)
			break;
	}
	return share;
}

static int count(struct map_gauge *gauge, struct buf *fills, gauged_maps *maps)
{
	u64 deadline = now_nsec() + (gauge->is_thorough ? THOROUGH_COUNTING_NSEC : COUNTING_NSEC);
	u32 share = slots_per_pass(&gauge->maps);
	int more = 0, err = first_pass(gauge, share, fills, maps);

	array__for_each(map, maps)
		more |= !is_counted(map);
	for (u32 first = share; !err && more > 0 && now_nsec() < deadline; first += share)
		more = later_pass(gauge, first, share, maps);
	return err ?: min(more, 0);
}

/* Hashing spreads the entries over the slots at random, so those counted are a fair sample. */
static void set_used(const struct gauged_map *map, struct map_use *use)
{
	double part = (double)map->nr_counted / max(map->fill.nr_slots, 1);

	if (map->fill.flags & FILL_IS_KNOWN) {
		use->used = map->fill.used;
	} else if (map->nr_counted) {
		use->used = llround((double)map->nr_entries / part);
		use->error = (u64)ceil(sqrt((double)max(map->nr_entries, 1) * (1 - part)) / part);
	} else {
		return;
	}
	use->used = min(use->used, map->fill.map.max_entries);
	use->flags |= MAP_HAS_COUNT;
}

/*
 * How many entries have left a hash table, judged by the lengths of some of its chains. Where others
 * have come in their place, a chain's length has taken a random walk, and the mean square of that is
 * the number of steps. Entries that came and went in between are missed.
 */
static u64 count_departures(const struct gauged_map *before, const struct gauged_map *now,
			    u64 least)
{
	u32 nr = min(before->fill.nr_counted, now->fill.nr_counted);
	u64 sum = 0;

	for (u32 i = 0; i < nr; i++) {
		u64 fall = max(before->slot_counts[i] - now->slot_counts[i], 0);

		sum += fall * fall;
	}
	return sum < least ? 0 : sum * now->fill.nr_slots / nr;
}

/*
 * Whatever is deleted or replaced goes on the free list. So if that stays empty, all that leaves has been
 * evicted. Otherwise we are sure of evictions only if the map has too little room for a CPU's next refill.
 */
static u64 estimate_evictions(const struct gauged_map *before, const struct gauged_map *now)
{
	if (before->fill.flags & now->fill.flags & FILL_LRU_IS_OUT)
		return count_departures(before, now, 1);
	if ((now->fill.flags & FILL_LRU_IS_SHORT) &&
	    now->use.used + LRU_REFILL > now->fill.map.max_entries)
		return count_departures(before, now, MIN_DEPARTURES);
	return 0;
}

static bool is_lru(const struct listed_map *map)
{
	return map->type == BPF_MAP_TYPE_LRU_HASH || map->type == BPF_MAP_TYPE_LRU_PERCPU_HASH;
}

static void add_changes(const struct gauged_map *before, struct gauged_map *now)
{
	struct map_use *use = &now->use;
	u64 noise = SIGNIFICANT_ERRORS * max(use->error, before->use.error);

	use->from = before->use.until;
	use->used_before = before->use.used;
	use->nr_peaks = use->used > use->used_before + noise;
	use->nr_changes = use->nr_peaks || use->used + noise < use->used_before;
	if (use->unread_since && before->use.unread_since &&
	    now->fill.consumed == before->fill.consumed)
		use->unread_since = before->use.unread_since;
	else if (before->use.unread_since)
		use->unread_nsec = before->use.until - before->use.unread_since;

	use->counts.failures = now->probed.failures - before->probed.failures;
	use->counts.evictions = now->probed.evictions - before->probed.evictions;
	use->counts.lock_nsec = now->probed.lock_nsec - before->probed.lock_nsec;

	if (use->flags & MAP_EVICTIONS_ARE_ESTIMATED)
		use->counts.evictions = estimate_evictions(before, now);
}

static void measure(const struct map_gauge *gauge, struct gauged_map *map, u64 time)
{
	const struct listed_map *listed = &map->fill.map;
	struct map_use *use = &map->use;

	use->flags = map_probes__read(gauge->probes, listed, &map->probed);
	if (is_lru(listed) && !(use->flags & MAP_HAS_EVICTIONS))
		use->flags |= MAP_HAS_EVICTIONS | MAP_EVICTIONS_ARE_ESTIMATED;

	set_used(map, use);
	if (use->used &&
	    (listed->type == BPF_MAP_TYPE_RINGBUF || listed->type == BPF_MAP_TYPE_USER_RINGBUF))
		use->unread_since = time;
	*use = map_use__at(use, time);
}

static void state(const struct map_gauge *gauge, struct gauged_map *map, struct buf *out)
{
	const struct gauged_map *before = find(&gauge->maps, map);
	const struct listed_map *listed = &map->fill.map;

	if (before)
		add_changes(before, map);

	/* Its memory follows its entries. */
	if ((listed->flags & BPF_F_NO_PREALLOC) && map->use.used != map->use.used_before)
		listed_map__write(listed, out);

	if (!before || gauge->must_restate || !map_use__is_still(&map->use) ||
	    map->use.unread_since != before->use.unread_since)
		fact__write_map_use(listed->id, &map->use, out);
}

static void state_gone(const struct map_gauge *gauge, const gauged_maps *maps, struct buf *out)
{
	array__for_each(map, &gauge->maps) {
		struct map_use last = map_use__at(&map->use, map->use.until);

		last.flags |= MAP_IS_GONE;
		if (!find(maps, map))
			fact__write_map_use(map->fill.map.id, &last, out);
	}
}

/* Learns what there is to count and to probe. */
static int prepare(struct map_gauge *gauge)
{
	int err;

	gauge->fills.len = gauge->maps.nr = 0;
	err = first_pass(gauge, 0, &gauge->fills, &gauge->maps);
	if (!err && gauge->is_thorough && !gauge->probes)
		gauge->probes = map_probes__new(&gauge->fills);
	return err;
}

void map_gauge__read(struct map_gauge *gauge, u32 last_described, struct buf *out)
{
	gauged_maps maps __autofree_array = {};
	struct buf fills __autobuf = {};
	u64 time;
	int err;

	/* Loading the lister takes longer than many readings. */
	if (!gauge->read_at && bpf_map_get_next_id(0, &(u32){ 0 }) == -ENOENT) {
		fact__write_maps_read(now_nsec(), out);
		return;
	}

	err = gauge->read_at ? 0 : prepare(gauge);
	time = now_nsec();
	err = err ?: count(gauge, &fills, &maps);
	if (err == -ENOMEM)
		buf__fail(out, err);
	if (err)
		return;

	if (!gauge->read_at)
		gauge->maps.nr = 0;
	array__for_each(map, &maps) {
		measure(gauge, map, time);
		if (map->fill.map.id > last_described && !find(&gauge->maps, map))
			listed_map__write(&map->fill.map, out);
		state(gauge, map, out);
	}
	state_gone(gauge, &maps, out);
	fact__write_maps_read(time, out);

	swap(gauge->maps, maps);
	swap(gauge->fills, fills);
	gauge->read_at = time;
	gauge->must_restate = false;
}

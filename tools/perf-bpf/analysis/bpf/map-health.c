// SPDX-License-Identifier: GPL-2.0-only
#include "analysis/bpf/map-health.h"

#include <linux/bpf.h>
#include <math.h>

#define NEARLY_FULL 0.9
#define CONTENDED_SHARE 0.01

/* Any of this is enough, if it takes more than a whole CPU to change the map: see is_contended(). */
#define MIN_QUEUED_SHARE 0.00001

/* A stack-trace map has one stack in a bucket, and loses any other that hashes there. */
#define COLLIDING 0.5

/*
 * A map is filling if it will be full within so many seconds. To tell that from a wobble, it must keep
 * reaching new peaks: a few times if it never shrinks, and otherwise more, and at a part of all changes.
 */
#define SOON 300
#define MIN_STEADY_PEAKS 3
#define MIN_PEAKS 5
#define CHANGES_PER_PEAK 3

/* An LRU map is evicting fast if it would lose all its entries within so many seconds. */
#define FAST_TURNOVER 60

/* Rates over a shorter time say nothing, and a reader may well sleep for this long. */
#define MIN_SECONDS 0.1
#define MIN_UNREAD_SECONDS 0.5
#define MIN_PAST_UNREAD_SECONDS 2

/* An estimate has grown only if it has moved by this many standard errors. */
#define SIGNIFICANT_ERRORS 4

/* BPF_F_RB_OVERWRITE, which is later than our oldest <linux/bpf.h>. */
#define RING_OVERWRITES BIT(19)

const char *map_trouble__name(enum map_trouble trouble)
{
	static const char *const names[NR_MAP_TROUBLES] = {
		[TROUBLE_FAILING] = "failing",	       [TROUBLE_FULL] = "full",
		[TROUBLE_EVICTING] = "evicting",       [TROUBLE_UNREAD] = "unread",
		[TROUBLE_NEARLY_FULL] = "nearly_full", [TROUBLE_FILLING] = "filling",
		[TROUBLE_CONTENDED] = "contended",     [TROUBLE_COLLIDING] = "colliding",
	};

	return names[trouble];
}

bool map__is_ring(const struct map_facts *map)
{
	return map->type == BPF_MAP_TYPE_RINGBUF || map->type == BPF_MAP_TYPE_USER_RINGBUF;
}

static bool is_queue(const struct map_facts *map)
{
	return map->type == BPF_MAP_TYPE_QUEUE || map->type == BPF_MAP_TYPE_STACK;
}

/* An array has a place for every key, and an LRU map makes room. */
static bool refuses_when_full(const struct map_facts *map)
{
	switch (map->type) {
	case BPF_MAP_TYPE_HASH:
	case BPF_MAP_TYPE_PERCPU_HASH:
	case BPF_MAP_TYPE_HASH_OF_MAPS:
	case BPF_MAP_TYPE_SOCKHASH:
	case BPF_MAP_TYPE_DEVMAP_HASH:
	case BPF_MAP_TYPE_LPM_TRIE:
	case BPF_MAP_TYPE_STACK_TRACE:
		return true;
	default:
		return is_queue(map) || (map__is_ring(map) && !(map->flags & RING_OVERWRITES));
	}
}

static double rate(const struct map_use *use, u32 flag, double amount, double seconds)
{
	return (use->flags & flag) && seconds >= MIN_SECONDS ? amount / seconds : NAN;
}

static double seconds_between(u64 from, u64 until)
{
	return (double)(until - min(until, from)) / NSEC_PER_SEC;
}

static void measure_unread(struct map_health *health, u64 end)
{
	const struct map_use *use = &health->map->use;
	double current = use->unread_since ? seconds_between(use->unread_since, end) : 0;
	double past = seconds_between(0, use->unread_nsec);

	health->is_unread = current >= MIN_UNREAD_SECONDS;
	if (health->is_unread || past >= MIN_PAST_UNREAD_SECONDS)
		health->unread_seconds = health->is_unread ? current : past;
}

/* Returns the share of a CPU that was traced waiting for the map's locks. */
static double measure(struct map_health *health, const struct facts *facts)
{
	const struct map_use *use = &health->map->use;
	u64 end = use->flags & MAP_IS_GONE ? use->until : max(use->until, facts->maps_read_at);
	double change = (double)use->used - (double)use->used_before;
	double capacity = health->map->max_entries ?: NAN,
	       seconds = seconds_between(use->from, end);

	if (use->flags & MAP_HAS_COUNT) {
		health->used = (double)use->used;
		health->used_part = health->used / capacity;
		health->peak_part = (double)use->peak / capacity;
	}
	if (fabs(change) >= SIGNIFICANT_ERRORS * (double)use->error)
		health->growth = rate(use, MAP_HAS_COUNT, change, seconds);
	health->has_peaked_lately = seconds_between(use->peak_at, end) < seconds / 3;
	measure_unread(health, end);

	health->failures = rate(use, MAP_HAS_FAILURES, (double)use->counts.failures, seconds);
	health->evictions = rate(use, MAP_HAS_EVICTIONS, (double)use->counts.evictions, seconds);
	return rate(use, MAP_HAS_LOCK_TIME, seconds_between(0, use->counts.lock_nsec), seconds);
}

/*
 * The tracepoints miss the first CPU to wait for a lock, so a small figure is no measure. It does prove that
 * CPUs meet at one lock, which is trouble if several of them spend their time there.
 */
static bool is_contended(struct map_health *health, double traced, struct map_samples samples)
{
	health->lock_share = fmax(samples.waiting, traced >= CONTENDED_SHARE ? traced : NAN);
	if (!isnan(health->lock_share))
		return health->lock_share >= CONTENDED_SHARE;
	return traced >= MIN_QUEUED_SHARE && samples.changing > 1;
}

static double seconds_until_full(const struct map_health *health)
{
	return (health->map->max_entries - health->used) / health->growth;
}

static bool is_filling(const struct map_health *health)
{
	const struct map_use *use = &health->map->use;

	if (!(health->growth > 0) || seconds_until_full(health) >= SOON ||
	    !health->has_peaked_lately || (use->flags & MAP_IS_GONE))
		return false;
	if (use->nr_peaks == use->nr_changes)
		return use->nr_peaks >= MIN_STEADY_PEAKS;
	return use->nr_peaks >= MIN_PEAKS && use->nr_peaks >= use->nr_changes / CHANGES_PER_PEAK;
}

static u32 fullness(const struct map_health *health)
{
	const struct map_facts *map = health->map;

	/* It is a variable, and is meant to be set. */
	if (map->max_entries == 1)
		return 0;
	if (map->type == BPF_MAP_TYPE_STACK_TRACE && health->peak_part >= COLLIDING &&
	    health->peak_part < 1)
		return BIT(TROUBLE_COLLIDING);

	/* A ring buffer never fills to the last byte, and one that is read has no trend. */
	if (health->peak_part >= 1 && !map__is_ring(map) && !map->use.error)
		return BIT(TROUBLE_FULL);
	if (health->peak_part >= NEARLY_FULL)
		return BIT(TROUBLE_NEARLY_FULL);
	return !map__is_ring(map) && is_filling(health) ? BIT(TROUBLE_FILLING) : 0;
}

struct map_health map_health__of(const struct facts *facts, const struct map_facts *map,
				 struct map_samples samples)
{
	struct map_health health = { map, 0, NAN, NAN, NAN, NAN, NAN, NAN, NAN, NAN };

	if (!map)
		return health;
	if (is_contended(&health, measure(&health, facts), samples))
		health.troubles |= BIT(TROUBLE_CONTENDED);
	if (refuses_when_full(map))
		health.troubles |= fullness(&health);
	if (refuses_when_full(map) && !isnan(health.unread_seconds))
		health.troubles |= BIT(TROUBLE_UNREAD);
	if (health.failures > 0)
		health.troubles |= BIT(TROUBLE_FAILING);
	if (health.evictions * FAST_TURNOVER > map->max_entries)
		health.troubles |= BIT(TROUBLE_EVICTING);
	return health;
}

static int worst(const struct map_health *health)
{
	return __builtin_ctzll(health->troubles | BIT(NR_MAP_TROUBLES));
}

int map_health__compare(const struct map_health *a, const struct map_health *b)
{
	return compare(worst(a), worst(b));
}

static void print_fullness(const struct map_health *health, enum map_trouble trouble,
			   struct buf *out)
{
	bool is_over = health->used_part < (trouble == TROUBLE_FULL ? 1 : NEARLY_FULL) ||
		       (health->map->use.flags & MAP_IS_GONE);

	if (is_over)
		buf__puts(out, "was ");
	if (trouble == TROUBLE_FULL)
		buf__printf(out, "full, so it refuse%s new entries", is_over ? "d" : "s");
	else
		buf__printf(out, "%s%.0f%% full", health->map->use.error ? "about " : "",
			    floor(100 * (is_over ? health->peak_part : health->used_part)));
}

/* An estimate misses entries that come and go between two readings. */
static void print_evictions(const struct map_health *health, struct buf *out)
{
	const char *how = health->evictions > health->map->max_entries / 2.0 ? "at least " :
									       "about ";

	buf__printf(out, "evicting %s%.0f entries a second",
		    health->map->use.flags & MAP_EVICTIONS_ARE_ESTIMATED ? how : "",
		    health->evictions);
}

static void print_trouble(const struct map_health *health, enum map_trouble trouble,
			  struct buf *out)
{
	const struct map_facts *map = health->map;

	switch (trouble) {
	case TROUBLE_FAILING:
		buf__printf(out, "%s %.*f %s a second", map__is_ring(map) ? "dropping" : "failing",
			    health->failures < 10, health->failures,
			    map__is_ring(map) ? "records" : "updates");
		break;
	case TROUBLE_EVICTING:
		print_evictions(health, out);
		break;
	case TROUBLE_UNREAD:
		buf__printf(out, "%sunread for at least %.1f s", health->is_unread ? "" : "was ",
			    health->unread_seconds);
		break;
	case TROUBLE_COLLIDING:
		buf__printf(out,
			    "about %.0f%% of new stacks collide with old ones, and one is lost",
			    100 * (double)map->use.peak / exp2(ceil(log2(map->max_entries))));
		break;
	case TROUBLE_FILLING:
		buf__printf(out, "will be full in %.0f s at this rate",
			    ceil(seconds_until_full(health)));
		break;
	case TROUBLE_CONTENDED:
		if (isnan(health->lock_share))
			buf__puts(out, "CPUs queue for its locks");
		else
			buf__printf(out, "waiting for its locks takes at least %.0f%% of a CPU",
				    100 * health->lock_share);
		break;
	default:
		print_fullness(health, trouble, out);
	}
}

void map_health__print(const struct map_health *health, struct buf *out)
{
	for (enum map_trouble trouble = 0; trouble < NR_MAP_TROUBLES; trouble++) {
		if (!(health->troubles & BIT(trouble)))
			continue;
		if (health->troubles & (BIT(trouble) - 1))
			buf__puts(out, "; ");
		print_trouble(health, trouble, out);
	}
	if (health->troubles && (health->map->use.flags & MAP_IS_GONE))
		buf__puts(out, "; it has since been freed");
}

static const char *advice_on_room(const struct map_health *health)
{
	const struct map_facts *map = health->map;

	if (health->troubles & BIT(TROUBLE_UNREAD))
		return "check that its reader is running, and is woken";
	if (map__is_ring(map))
		return "read it faster, send less, or raise max_entries";
	if (health->troubles & BIT(TROUBLE_EVICTING))
		return "raise max_entries, or insert fewer short-lived keys";
	if (worst(health) == TROUBLE_FAILING && health->peak_part < NEARLY_FULL)
		return map->flags & BPF_F_NO_PREALLOC ?
			       "check the memory limit of its cgroup, or preallocate it" :
			       "look for bursts that fill it, or a program that interrupts its updates";
	if (map->type == BPF_MAP_TYPE_STACK_TRACE)
		return "raise max_entries to many times the number of stacks";
	if (is_queue(map))
		return "pop faster, or raise max_entries";
	if (map->type == BPF_MAP_TYPE_HASH || map->type == BPF_MAP_TYPE_PERCPU_HASH)
		return "delete stale entries, raise max_entries, or use an LRU map";
	return "delete stale entries, or raise max_entries";
}

static const char *advice_on_locks(const struct map_facts *map)
{
	if (map__is_ring(map) || is_queue(map))
		return "give each CPU one of its own";
	if (map->type == BPF_MAP_TYPE_LRU_HASH || map->type == BPF_MAP_TYPE_LRU_PERCPU_HASH)
		return "change values in place rather than update them, or set BPF_F_NO_COMMON_LRU";
	if (map->type == BPF_MAP_TYPE_LPM_TRIE)
		return "update it less often, or from one CPU";
	return "change values in place with atomic operations, or use a per-CPU map";
}

void map_health__print_advice(const struct map_health *health, struct buf *out)
{
	bool lacks_room = health->troubles & ~BIT(TROUBLE_CONTENDED);

	if (lacks_room)
		buf__puts(out, advice_on_room(health));
	if (health->troubles & BIT(TROUBLE_CONTENDED))
		buf__printf(out, "%s%s", lacks_room ? "; " : "", advice_on_locks(health->map));
}

// SPDX-License-Identifier: GPL-2.0-only
/* The verdict on series of readings that would take too long to stage. */
#include <linux/bpf.h>

#include "analysis/bpf/map-health.h"
#include "tests/support/unit.h"

#define STEP (200 * NSEC_PER_MSEC)

/* As the gauge states them, and as a reader merges them. */
static u32 troubles_after(u32 type, u32 capacity, const u32 *readings, size_t nr)
{
	struct map_facts map = { .type = type, .max_entries = capacity };
	struct facts facts = { .maps_read_at = nr * STEP };

	for (size_t i = 0; i < nr; i++) {
		struct map_use use = { .used = readings[i], .flags = MAP_HAS_COUNT };

		use = map_use__at(&use, (i + 1) * STEP);
		if (i) {
			use.from -= STEP;
			use.used_before = readings[i - 1];
			use.nr_peaks = use.used > use.used_before;
			use.nr_changes = use.used != use.used_before;
		}
		if (!i || !map_use__is_still(&use))
			map_use__merge(&map.use, &use);
	}
	return map_health__of(&facts, &map, NO_MAP_SAMPLES).troubles;
}

#define troubles_of(type, capacity, ...)                                      \
	troubles_after(BPF_MAP_TYPE_##type, capacity, (u32[]){ __VA_ARGS__ }, \
		       ARRAY_SIZE(((u32[]){ __VA_ARGS__ })))

static void a_trend_is_told_from_a_wobble(__unused_arg void **state)
{
	assert_int_equal(troubles_of(HASH, 1000, 10, 20, 30, 40), BIT(TROUBLE_FILLING));
	assert_int_equal(troubles_of(HASH, 1000000, 10, 20, 30, 40), 0);
	assert_int_equal(troubles_of(HASH, 1000, 10, 30, 20, 40, 50, 60), 0);
	assert_int_equal(troubles_of(HASH, 1000, 10, 50, 20, 40, 30, 60, 10, 20, 30, 40, 70), 0);
}

static void a_map_that_is_swept_now_and_then_still_fills(__unused_arg void **state)
{
	assert_int_equal(troubles_of(HASH, 20000, 0, 200, 400, 600, 500, 700, 900, 800, 1000, 1200),
			 BIT(TROUBLE_FILLING));
}

static void growth_that_has_stopped_is_no_trouble(__unused_arg void **state)
{
	assert_int_equal(troubles_of(HASH, 1000, 0, 50, 100, 150, 200, 200, 200, 200, 200, 200), 0);
}

static void a_peak_counts(__unused_arg void **state)
{
	assert_int_equal(troubles_of(HASH, 100, 10, 100, 10), BIT(TROUBLE_FULL));
	assert_int_equal(troubles_of(LRU_HASH, 100, 10, 100, 10), 0);
	assert_int_equal(troubles_of(STACK_TRACE, 64, 53), BIT(TROUBLE_COLLIDING));
	assert_int_equal(troubles_of(STACK_TRACE, 64, 16), 0);
}

static void a_reader_that_has_caught_up_is_remembered(__unused_arg void **state)
{
	struct map_facts map = { .type = BPF_MAP_TYPE_RINGBUF, .max_entries = 4096 };
	struct buf text __autobuf = {};
	struct map_health health;

	map.use = (struct map_use){ 1, 7 * NSEC_PER_SEC, .unread_nsec = 5 * NSEC_PER_SEC };
	health = map_health__of(&(struct facts){}, &map, NO_MAP_SAMPLES);
	map_health__print(&health, &text);
	assert_string_equal(buf__string(&text), "was unread for at least 5.0 s");
}

static void a_few_traced_waits_count_only_for_a_busy_map(__unused_arg void **state)
{
	struct map_facts map = { .type = BPF_MAP_TYPE_HASH, .max_entries = 16 };
	struct facts facts = {};

	map.use = (struct map_use){ 1, NSEC_PER_SEC, .counts.lock_nsec = 400 * NSEC_PER_USEC,
				    .flags = MAP_HAS_LOCK_TIME };
	assert_int_equal(map_health__of(&facts, &map, (struct map_samples){ NAN, 1.8 }).troubles,
			 BIT(TROUBLE_CONTENDED));
	assert_int_equal(map_health__of(&facts, &map, (struct map_samples){ NAN, 0.5 }).troubles,
			 0);
	assert_int_equal(map_health__of(&facts, &map, (struct map_samples){ 0.001, 1.8 }).troubles,
			 0);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(a_trend_is_told_from_a_wobble),
		cmocka_unit_test(a_map_that_is_swept_now_and_then_still_fills),
		cmocka_unit_test(growth_that_has_stopped_is_no_trouble),
		cmocka_unit_test(a_peak_counts),
		cmocka_unit_test(a_reader_that_has_caught_up_is_remembered),
		cmocka_unit_test(a_few_traced_waits_count_only_for_a_busy_map),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}

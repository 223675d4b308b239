// SPDX-License-Identifier: GPL-2.0-only
#include "base/hash.h"

#include "tests/support/unit.h"

#define NR_ENTRIES 300

static bool has(const struct hash_index *index, u64 hash, const void *wanted)
{
	const void *entry;

	hash_index__for_each(entry, index, hash) {
		if (entry == wanted)
			return true;
	}
	return false;
}

/* Few distinct hashes on both sides of zero make long runs, which wrap around the end of the table. */
static u64 hash_of(u32 number)
{
	return (u64)(number % 23) * 3 - 40;
}

TEST(removal_keeps_the_others_findable)
{
	struct hash_index index = {};
	bool is_in[NR_ENTRIES] = {};

	for (u64 step = 0; step < 3000; step++) {
		u32 number = hash_u64(step) % NR_ENTRIES;
		size_t nr = 0;

		if (is_in[number])
			hash_index__remove(&index, hash_of(number), &is_in[number]);
		else
			assert_int_equal(hash_index__add(&index, hash_of(number), &is_in[number]),
					 0);
		is_in[number] = !is_in[number];

		for (u32 i = 0; i < NR_ENTRIES; i++) {
			assert_int_equal(has(&index, hash_of(i), &is_in[i]), is_in[i]);
			nr += is_in[i];
		}
		assert_int_equal(index.nr, nr);
	}
	hash_index__deinit(&index);
}

/* Short-lived programs share an address. If a removal put back each of the rest, this would take hours. */
TEST(many_entries_can_share_a_hash)
{
	static char entries[20000];
	struct hash_index index = {};

	for (size_t i = 0; i < sizeof(entries); i++)
		assert_int_equal(hash_index__add_u64(&index, 1, &entries[i]), 0);
	for (size_t i = 0; i < sizeof(entries); i++)
		hash_index__remove(&index, hash_u64(1), &entries[i]);
	assert_int_equal(index.nr, 0);
	assert_null(hash_index__find_u64(&index, 1));
	hash_index__deinit(&index);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(removal_keeps_the_others_findable),
		cmocka_unit_test(many_entries_can_share_a_hash),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}

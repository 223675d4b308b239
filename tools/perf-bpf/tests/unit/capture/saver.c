// SPDX-License-Identifier: GPL-2.0-only
/* The saver's switch to the copier. The copier here is a stand-in, whose attach can be refused. */
#include "capture/bpf/saver.h"

#include "tests/support/unit.h"

/* No program has these, so each is a miss. */
#define MISSING_ID (U32_MAX - 1)

struct bpf_copier {
	int attach_err;
	int nr_attaches;
};

int bpf_copier__new(struct bpf_copier **copier __unused_arg)
{
	return -EOPNOTSUPP;
}

void bpf_copier__delete(struct bpf_copier *copier __unused_arg)
{
}

int bpf_copier__load(struct bpf_copier *copier __unused_arg, enum copier_hook hook __unused_arg)
{
	return 0;
}

int bpf_copier__attach(struct bpf_copier *copier, enum copier_hook hook __unused_arg)
{
	copier->nr_attaches++;
	return copier->attach_err;
}

void bpf_copier__detach(struct bpf_copier *copier __unused_arg, enum copier_hook hook __unused_arg)
{
}

int bpf_copier__take(struct bpf_copier *copier __unused_arg, prog_copy_fn fn __unused_arg,
		     void *ctx __unused_arg)
{
	return 0;
}

/* Returns whether the saver then takes itself to be copying. */
static bool miss_two_programs(int attach_err)
{
	struct bpf_copier copier = { attach_err };
	struct bpf_updates updates = {};
	struct bpf_saver saver = { .updates = &updates, .copier = &copier, .may_fetch = true };
	bool is_copying;

	assert_int_equal(bpf_saver__save(&saver, MISSING_ID, false), 0);
	assert_int_equal(bpf_saver__save(&saver, MISSING_ID + 1, false), 0);
	assert_int_equal(copier.nr_attaches, 1);
	assert_true(saver.wants_fentry);
	is_copying = saver.is_copying;
	bpf_saver__deinit(&saver);
	return is_copying;
}

TEST(the_first_miss_attaches_the_copier)
{
	assert_true(miss_two_programs(0));
}

TEST(a_refused_copier_is_not_taken_to_be_copying)
{
	assert_false(miss_two_programs(-EPERM));
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(the_first_miss_attaches_the_copier),
		cmocka_unit_test(a_refused_copier_is_not_taken_to_be_copying),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}

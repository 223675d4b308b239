// SPDX-License-Identifier: GPL-2.0-only
#include "base/workers.h"

#include <unistd.h>

#include "tests/support/unit.h"

#define NR_TASKS 200

struct run {
	size_t fails_at;
	size_t visited[MAX_WORKERS];
	size_t nr_committed, nr_misplaced;
};

/* Some are slow enough that those after them go to sleep. */
static int visit(void *ctx, size_t task, unsigned int worker)
{
	struct run *run = ctx;

	if (!(task % 25))
		usleep(5000);
	run->visited[worker] = task;
	return task == run->fails_at ? -EDOM : 0;
}

static int commit(void *ctx, size_t task, unsigned int worker)
{
	struct run *run = ctx;

	run->nr_misplaced += task != run->nr_committed++ || run->visited[worker] != task;
	return 0;
}

TEST(commits_come_in_order_until_a_task_fails)
{
	static const size_t failures[] = { NR_TASKS, 0, 50, 51, NR_TASKS };
	struct workers *workers = workers__new(5);

	for (size_t i = 0; i < ARRAY_SIZE(failures); i++) {
		struct run run = { failures[i] };

		assert_int_equal(workers__run_in_order(workers, NR_TASKS, visit, commit, &run),
				 failures[i] < NR_TASKS ? -EDOM : 0);
		assert_int_equal(run.nr_committed, failures[i]);
		assert_int_equal(run.nr_misplaced, 0);
	}
	workers__delete(workers);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(commits_come_in_order_until_a_task_fails),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}

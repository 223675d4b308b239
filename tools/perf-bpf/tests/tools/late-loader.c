// SPDX-License-Identifier: GPL-2.0-only
/*
 * late-loader: tells the object finder of a program's first sample, and only then of its loader, which is
 * this process. A recorder sees that order only by chance. It needs root, so it is no unit test.
 */
#include "capture/object/finder.h"

#include <bpf/libbpf.h>
#include <fcntl.h>
#include <limits.h>

#include "base/file.h"
#include "capture/bpf/info.h"
#include "tests/support/unit.h"

static bool has_found(struct object_finder *finder, u32 id)
{
	struct perf_env env __cleanup(perf_env__deinit) = {};

	object_finder__finish(finder);
	assert_int_equal(object_finder__take(finder, &env, true), 0);
	return perf_env__find_inlines(&env, id);
}

static void sample_once(struct object_finder *finder, u32 id)
{
	struct bpf_updates updates __cleanup(bpf_updates__deinit) = {};
	struct sample sample = {};

	assert_int_equal(perf_env__fetch_prog(&updates.env, id), 0);
	assert_int_equal(object_finder__follow(finder, &updates, &updates.env.events), 0);
	sample.ip = prog__func(perf_env__find_prog(&updates.env, id), 0).addr;
	object_finder__add_sample(finder, &sample);
}

/* Only the loader's open files lead to the object. */
TEST(a_loader_that_is_named_after_the_first_sample_is_still_searched)
{
	struct bpf_prog_info info = {};
	struct object_finder *finder;
	struct bpf_program *program;
	struct bpf_object *object;
	int fd __autoclose = -1;
	char path[PATH_MAX];

	snprintf(path, sizeof(path), "%s/tests/tools/staged.bpf.o", getenv("BUILD"));
	object = bpf_object__open(path);
	assert_non_null(object);
	assert_int_equal(bpf_object__load(object), 0);
	program = bpf_object__find_program_by_name(object, "first_stages");
	assert_int_equal(bpf__get_info(bpf_program__fd(program), &info), 0);
	fd = open(path, O_RDONLY | O_CLOEXEC);
	assert_true(fd >= 0);

	assert_int_equal(object_finder__start(&finder, &(struct object_finder_opts){}), 0);
	sample_once(finder, info.id);
	assert_false(has_found(finder, info.id));
	object_finder__add_owner(finder, info.id, &(struct owner){ getpid(), .is_loader = true });
	assert_true(has_found(finder, info.id));

	object_finder__delete(finder);
	bpf_object__close(object);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(a_loader_that_is_named_after_the_first_sample_is_still_searched),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}

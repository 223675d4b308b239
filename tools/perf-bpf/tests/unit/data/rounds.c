// SPDX-License-Identifier: GPL-2.0-only
/* Rounds that are too large to hold, so that most of their records go through the backlog. */
#include <stdio.h>
#include <sys/mman.h>

#include "base/file.h"
#include "tests/support/forge.h"
#include "tests/support/readback.h"
#include "tests/support/unit.h"

#define NR_CPUS 24
#define NR_ROUNDS 2
#define ROUND_NSEC 4000
#define BRANCHES_FOR_BULK 40

struct happening {
	u64 time;
	u32 position;
	bool renames; /* or else it is a sample; either is known by its position */
};

typedef ARRAY(struct happening) happenings;

static int compare_happenings(const void *left, const void *right)
{
	const struct happening *a = left, *b = right;

	return compare(a->time, b->time) ?: compare(a->position, b->position);
}

static void write_happening(struct forge *forge, happenings *all, struct happening happening)
{
	static const u64 bulk[BRANCHES_FOR_BULK * WORDS_PER_BRANCH];
	char name[16];

	assert_int_equal(array__push(all, happening), 0);
	snprintf(name, sizeof(name), "n%u", happening.position);
	forge->now = happening.time;
	if (happening.renames)
		forge__comm(forge, 7, name);
	else
		forge__sample(forge,
			      (struct forged_sample){ .pid = 7,
						      .ip = happening.position,
						      .branches = { bulk, ARRAY_SIZE(bulk) } });
}

/*
 * Samples have even times, and very many of them tie. One CPU is nearly idle, and now and then a
 * record is a little out of order within its ring.
 */
static void write_rounds(struct forge *forge, happenings *all)
{
	u64 seed = 1;

	forge__event(forge, forged_attr(PERF_SAMPLE_BRANCH_STACK));
	for (u64 round = 1; round <= NR_ROUNDS; round++) {
		for (int cpu = 0; cpu < NR_CPUS; cpu++) {
			for (u64 time = round * ROUND_NSEC; time < (round + 1) * ROUND_NSEC;
			     time += 2 * random_below(&seed, cpu == 3 ? 400 : 5)) {
				struct happening next = { time, all->nr, !random_below(&seed, 50) };

				next.time -= next.renames + (random_below(&seed, 100) ? 0 : 20);
				write_happening(forge, all, next);
			}
		}
		forge__round(forge);
	}
	forge__finish(forge);
}

static void expect_in_order(struct forge_form form, enum readback_route route)
{
	struct readback back __autoreadback = { route, .jobs = 2 };
	struct forge forge __autoforge = { form };
	happenings all __autofree_array = {};
	struct buf wanted __autobuf = {};
	char name[16] = "?";

	write_rounds(&forge, &all);
	array__sort(&all, compare_happenings);
	array__for_each(happening, &all) {
		if (happening->renames)
			snprintf(name, sizeof(name), "n%u", happening->position);
		else
			buf__printf(&wanted, "%s 0*1 %x\n", name, happening->position);
	}

	readback__run(&back, forge.bytes.data, forge.bytes.len);
	assert_string_equal(buf__string(&back.messages), "");
	assert_int_equal(back.samples.len, wanted.len);
	assert_true(streq(buf__string(&back.samples), buf__string(&wanted)));
}

TEST(a_file_is_read_again)
{
	expect_in_order((struct forge_form){ .is_big_endian = true }, BY_PATH);
}

TEST(a_pipe_goes_through_a_temporary_file)
{
	expect_in_order((struct forge_form){ .is_pipe = true }, BY_PIPE);
}

TEST(without_a_temporary_file_memory_serves)
{
	setenv("TMPDIR", "no-such-folder", true);
	expect_in_order((struct forge_form){ .packing = RECORD_COMPRESSED2 }, BY_PATH);
	unsetenv("TMPDIR");
}

struct reading {
	struct session session;
	int fd;
	size_t most_held;
	bool truncates;
};

static int between_batches(void *ctx)
{
	struct reading *reading = ctx;
	const struct reader *reader = &reading->session.reader;

	reading->most_held = max(reading->most_held, reader->stream.blocks.held_bytes);
	return reading->truncates && reader->stream.has_ended ? ftruncate(reading->fd, MiB) : 0;
}

/* Given no visit(), this gets a whole batch. */
static int weigh_batch(void *ctx, struct slice slice)
{
	struct reading *reading = ctx;
	size_t size = 0;

	for (size_t i = 0; i < slice.nr; i++)
		size += slice.refs[i].size;
	reading->most_held = max(reading->most_held, size);
	return 0;
}

static int read_rounds(struct reading *reading)
{
	struct visitor visitor = { .ctx = reading,
				   .prepare = between_batches,
				   .commit = weigh_batch };
	int fd __autoclose = memfd_create("recording", 0);
	struct forge forge __autoforge = {};
	happenings all __autofree_array = {};
	int err;

	write_rounds(&forge, &all);
	assert_in_range(forge.bytes.len, 40 * MiB, 60 * MiB);
	assert_int_equal(file__pwrite_all(fd, forge.bytes.data, forge.bytes.len, 0), 0);

	reading->fd = fd;
	err = session__open(&reading->session, source__of_fd(fd, "it"), 1) ?:
		      session__run(&reading->session, &visitor);
	session__close(&reading->session);
	return err;
}

TEST(little_is_held)
{
	struct reading reading = {};

	assert_int_equal(read_rounds(&reading), 0);
	assert_in_range(reading.most_held, MiB, 8 * MiB);
}

TEST(a_file_that_shrinks_is_an_error)
{
	assert_int_equal(read_rounds(&(struct reading){ .truncates = true }), -ESTALE);
}

TEST(records_of_one_time_do_not_pile_up)
{
	static const u64 bulk[BRANCHES_FOR_BULK * WORDS_PER_BRANCH];
	struct reading reading = {};
	struct visitor visitor = { .ctx = &reading,
				   .prepare = between_batches,
				   .commit = weigh_batch };
	struct forge forge __autoforge = {};

	forge__event(&forge, forged_attr(PERF_SAMPLE_BRANCH_STACK));
	for (size_t size = 0; size < 32 * MiB; size += sizeof(bulk)) {
		forge.now = 1000;
		forge__sample(&forge,
			      (struct forged_sample){ .branches = { bulk, ARRAY_SIZE(bulk) } });
	}
	forge__finish(&forge);

	assert_int_equal(session__open(&reading.session, source__of_memory(&forge.bytes, "it"), 1),
			 0);
	reading.session.reader.max_loaded = 6 * MiB;
	assert_int_equal(session__run(&reading.session, &visitor), 0);
	session__close(&reading.session);
	assert_in_range(reading.most_held, MiB, 8 * MiB);
}

/* A gap in the serial numbers ends a chunk. */
TEST(small_copies_count_for_the_room_that_they_take)
{
	static const u8 bytes[16];
	struct record_run run = { bytes, sizeof(bytes), .nr = 1, .oldest = 1 };
	struct stream stream = { &(struct input){} };
	struct backlog backlog __cleanup(backlog__deinit);

	backlog__init(&backlog, &stream);
	for (; run.first_serial < 20; run.first_serial += 2)
		assert_int_equal(backlog__add(&backlog, &run), 0);
	assert_int_equal(backlog__end_chunk(&backlog), 0);
	assert_int_equal(backlog.size_of_copies, 10 * getpagesize());
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(a_file_is_read_again),
		cmocka_unit_test(a_pipe_goes_through_a_temporary_file),
		cmocka_unit_test(without_a_temporary_file_memory_serves),
		cmocka_unit_test(little_is_held),
		cmocka_unit_test(a_file_that_shrinks_is_an_error),
		cmocka_unit_test(records_of_one_time_do_not_pile_up),
		cmocka_unit_test(small_copies_count_for_the_room_that_they_take),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}

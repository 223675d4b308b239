// SPDX-License-Identifier: GPL-2.0-only
/* Which JIT function was at an address, from forged recordings and dumps whose times are exact. */
#include <stdio.h>
#include <unistd.h>

#include "machine/session.h"
#include "symbol/jit/code-table.h"
#include "symbol/jit/java-name.h"
#include "symbol/jit/jit.h"
#include "tests/support/forge.h"
#include "tests/support/unit.h"

/* No process has this pid. */
#define PID 0x40000001
#define DUMP "jit-1073741825.dump"
#define CODE 0x10000
#define SIZE 4
#define START (10 * NSEC_PER_SEC)

enum recorded_clock {
	MONOTONIC,
	LINKED_TO_COUNTER, /* which ticks twice in a nanosecond, and read 0 at time 1000 */
	UNLINKED,
};

static void begin_dump(struct buf *dump, bool uses_counter)
{
	const u32 words[] = { 0x4a695444, 1, 40, 0, 0, PID };

	buf__add(dump, words, sizeof(words));
	buf__u64(dump, 0);
	buf__u64(dump, uses_counter);
}

/* The name has SIZE letters, and is the code too. */
static void add_load(struct buf *dump, u64 timestamp, u32 pid, u64 addr, const char *name)
{
	const u64 words[] = { addr, addr, SIZE, 0 };

	buf__u32(dump, 0);
	buf__u32(dump, 56 + 2 * SIZE + 1);
	buf__u64(dump, timestamp);
	buf__u32(dump, pid);
	buf__u32(dump, pid);
	buf__add(dump, words, sizeof(words));
	buf__add(dump, name, SIZE + 1);
	buf__add(dump, name, SIZE);
}

struct reading {
	struct forge forge;
	struct session session;
	struct jit *jit;
};

/* The process maps its dump and its code at START, and forks 150 ns later. */
static void reading__open(struct reading *reading, enum recorded_clock clock, const void *dump,
			  size_t size)
{
	static const struct symbolizer_opts opts = { .symfs = "." };
	struct perf_event_attr attr = forged_attr(0);
	struct forge *forge = &reading->forge;

	*forge = (struct forge){ { .is_big_endian = HOST_IS_BIG_ENDIAN }, .now = START };
	attr.use_clockid = clock == MONOTONIC;
	forge__event(forge, attr);
	if (clock == LINKED_TO_COUNTER) {
		forge__begin(forge, RECORD_TIME_CONV, 0);
		forge__u64(forge, 10);
		forge__u64(forge, 512);
		forge__u64(forge, 1000);
		forge__end(forge);
	}
	forge__mmap(forge, PID, 0x1000, 0x1000, 0, "/" DUMP);
	forge__mmap(forge, PID, CODE, 0x1000, 0, "//anon");
	forge->now = START + 150;
	forge__fork(forge, PID + 1, PID);
	forge__finish(forge);
	save_bytes(DUMP, dump, size);

	assert_int_equal(session__open(&reading->session,
				       source__of_memory(&forge->bytes, "forged"), 1),
			 0);
	assert_int_equal(session__run(&reading->session, &(struct visitor){}), 0);
	reading->session.env.events.all.items[0]->attr.clockid = CLOCK_MONOTONIC;
	reading->jit = jit__new(&reading->session.env, &opts);
}

static void reading__close(struct reading *reading)
{
	jit__delete(reading->jit);
	session__close(&reading->session);
	forge__deinit(&reading->forge);
	unlink(DUMP);
}

static const char *name_at(struct reading *reading, u32 pid, u64 addr, u64 after_start)
{
	const struct timeline *timeline = &reading->session.timeline;
	struct jit_query query = { timeline, .addr = addr + 1, .time = START + after_start };
	struct jit_code code;

	query.space = timeline__task(timeline, pid, pid, query.time).space;
	query.mapping = address_space__find(query.space, addr, query.time, &ALL_TIME);
	if (jit__code(reading->jit,
		      (struct code_addr){ jit__resolve(reading->jit, &query, &ALL_TIME),
					  query.addr },
		      &code) <= 0)
		return "none";

	assert_int_equal(code.start, addr);
	assert_int_equal(code.offset, 1);
	assert_int_equal(code.size, SIZE);
	assert_memory_equal(code.bytes, code.name, SIZE);
	return code.name;
}

/* One address has two functions, at @first and @second, and another has one. */
static void assert_names(enum recorded_clock clock, bool uses_counter, u64 first, u64 second,
			 bool is_comparable)
{
	struct reading reading __cleanup(reading__close);
	struct buf dump __autobuf = {};

	begin_dump(&dump, uses_counter);
	add_load(&dump, first, PID, CODE, "aaaa");
	add_load(&dump, second, PID, CODE, "bbbb");
	add_load(&dump, second, PID, CODE + SIZE, "only");
	reading__open(&reading, clock, dump.data, dump.len);

	assert_string_equal(name_at(&reading, PID, CODE, 99), "none");
	assert_string_equal(name_at(&reading, PID, CODE, 199), is_comparable ? "aaaa" : "none");
	assert_string_equal(name_at(&reading, PID, CODE, 200), is_comparable ? "bbbb" : "none");
	assert_string_equal(name_at(&reading, PID, CODE + SIZE, 99), "only");
}

TEST(a_dump_goes_by_the_clock_of_the_samples_or_names_no_reused_address)
{
	const u64 ticks = 2 * (START - 1000);

	assert_names(MONOTONIC, false, START + 100, START + 200, true);
	assert_names(LINKED_TO_COUNTER, true, ticks + 200, ticks + 400, true);
	assert_names(UNLINKED, false, START + 100, START + 200, false);
	assert_names(LINKED_TO_COUNTER, false, START + 100, START + 200, false);
	assert_names(MONOTONIC, true, START + 100, START + 200, false);

	/* A time namespace has set the process's clock back. */
	assert_names(MONOTONIC, false, 100, 200, false);
}

TEST(a_dump_that_is_cut_anywhere_gives_its_whole_records)
{
	struct buf dump __autobuf = {};
	size_t first_end;

	begin_dump(&dump, false);
	add_load(&dump, START + 100, PID, CODE, "aaaa");
	first_end = dump.len;
	add_load(&dump, START + 200, PID, CODE + SIZE, "bbbb");

	for (size_t size = 1; size <= dump.len; size++) {
		struct reading reading __cleanup(reading__close);

		reading__open(&reading, MONOTONIC, dump.data, size);
		assert_string_equal(name_at(&reading, PID, CODE, 300),
				    size < first_end ? "none" : "aaaa");
		assert_string_equal(name_at(&reading, PID, CODE + SIZE, 300),
				    size < dump.len ? "none" : "bbbb");
	}
}

TEST(after_damage_no_function_is_known_to_be_still_there)
{
	struct reading reading __cleanup(reading__close);
	struct buf dump __autobuf = {};

	begin_dump(&dump, false);
	add_load(&dump, START + 100, PID, CODE, "aaaa");
	add_load(&dump, START + 200, PID, CODE + SIZE, "bbbb");
	buf__fill(&dump, 0, 16);
	reading__open(&reading, MONOTONIC, dump.data, dump.len);

	assert_string_equal(name_at(&reading, PID, CODE, 150), "aaaa");
	assert_string_equal(name_at(&reading, PID, CODE, 250), "none");
}

TEST(a_child_has_the_code_of_its_parent_as_it_was_at_the_fork)
{
	struct reading reading __cleanup(reading__close);
	struct buf dump __autobuf = {};

	begin_dump(&dump, false);
	add_load(&dump, START + 100, PID, CODE, "both");
	add_load(&dump, START + 200, PID, CODE, "late");
	add_load(&dump, START + 200, PID, CODE + SIZE, "mine");
	add_load(&dump, START + 300, PID + 1, CODE, "kids");
	reading__open(&reading, MONOTONIC, dump.data, dump.len);

	assert_string_equal(name_at(&reading, PID + 1, CODE, 250), "both");
	assert_string_equal(name_at(&reading, PID + 1, CODE + SIZE, 250), "none");
	assert_string_equal(name_at(&reading, PID + 1, CODE, 350), "kids");
	assert_string_equal(name_at(&reading, PID, CODE, 350), "late");

	/* Without times, neither what it inherited nor what it loaded is sure. */
	reading__close(&reading);
	reading__open(&reading, UNLINKED, dump.data, dump.len);
	assert_string_equal(name_at(&reading, PID + 1, CODE, 250), "none");
}

static void assert_java(const char *name, const char *wanted)
{
	char *plain __autofree = demangle_java(name);

	assert_string_equal(plain ?: "refused", wanted);
}

TEST(a_java_method_is_named_as_in_its_source)
{
	assert_java("Ljava/lang/String;hashCode()I", "java.lang.String.hashCode()");
	assert_java("LHot;churn(I[Ljava/lang/String;[[JZ)V",
		    "Hot.churn(int, java.lang.String[], long[][], boolean)");
	assert_java("LazyCompile:*f (a;b)", "refused");
	assert_java("LHot;churn(I", "refused");
	assert_java("LHot;churn([", "refused");
	assert_java("LHot;churn(Ljava", "refused");
}

#define NR_RANDOM 2000

static const char *name_by_search(const struct jit_function *functions, u64 addr, u64 time)
{
	const char *name = NULL;

	for (int i = NR_RANDOM - 1; i >= 0; i--) {
		const struct jit_function *function = &functions[i];

		if (addr - function->start >= function->size || function->earliest > time)
			continue;
		if (name)
			return NULL;
		name = function->name;
		if (function->latest <= time)
			break;
	}
	return name;
}

TEST(the_table_agrees_with_a_search_of_all_functions)
{
	static struct jit_function functions[NR_RANDOM];
	static char names[NR_RANDOM][8];
	struct code_table table __cleanup(code_table__deinit) = {};
	struct arena arena __cleanup(arena__deinit) = {};
	u32 nr_named = 0;

	for (u64 i = 0; i < NR_RANDOM; i++) {
		u64 bits = hash_u64(i + 1);

		snprintf(names[i], sizeof(names[i]), "%llu", i);
		functions[i] = (struct jit_function){ bits % MiB,
						      names[i],
						      NULL,
						      10 * i,
						      10 * i + (bits >> 20) % 500,
						      1 + (bits >> 30) % BIT((bits >> 56) % 18) };
		assert_int_equal(code_table__add(&table, &arena, &functions[i]), 0);
	}

	for (u64 i = 0; i < NR_RANDOM; i++) {
		u64 bits = hash_u64(~i), addr = bits % MiB,
		    time = (bits >> 32) % (11ULL * NR_RANDOM);
		struct span valid = ALL_TIME;
		const struct jit_function *found = code_table__at(&table, addr, time, &valid);
		const char *name = found ? found->name : NULL;

		assert_ptr_equal(name, name_by_search(functions, addr, time));
		assert_ptr_equal(name, name_by_search(functions, addr, valid.from));
		assert_ptr_equal(name, name_by_search(functions, addr, valid.until - 1));
		nr_named += !!name;
	}
	assert_in_range(nr_named, NR_RANDOM / 2, NR_RANDOM - 1);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(
			a_dump_goes_by_the_clock_of_the_samples_or_names_no_reused_address),
		cmocka_unit_test(a_dump_that_is_cut_anywhere_gives_its_whole_records),
		cmocka_unit_test(after_damage_no_function_is_known_to_be_still_there),
		cmocka_unit_test(a_child_has_the_code_of_its_parent_as_it_was_at_the_fork),
		cmocka_unit_test(a_java_method_is_named_as_in_its_source),
		cmocka_unit_test(the_table_agrees_with_a_search_of_all_functions),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}

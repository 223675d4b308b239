// SPDX-License-Identifier: GPL-2.0-only
/* The entries of a NOTE_FACTS: as this version writes them, as a later one might, and damaged. */
#include "env/hook.h"
#include "tests/support/forge.h"
#include "tests/support/unit.h"

#define __autofacts __cleanup(facts__deinit)

static int read_facts(struct facts *facts, const void *data, size_t size, bool swap)
{
	struct cursor in = cursor__over(data, size, swap);

	return facts__read(facts, &in);
}

static void write_one_of_each(struct buf *out)
{
	fact__write_attach(7, &(struct attach_point){ "xdp", "eth0", "netns blue", 3, 4 }, out);
	fact__write_owner(7, &(struct owner){ 42, 1000, true, "agent", "/system.slice" }, out);
	fact__write_pin(7, "/sys/fs/bpf/x", out);
	fact__write_runs(7, &(struct run_interval){ 10, 20, { 5, 500, 1 } }, out);
	fact__write_map(&(struct map_facts){ 3, 1, 4, 8, 16, 0, 4096, 0xffff1000, "flows" }, out);
	fact__write_clocks(100, 90, out);
}

TEST(what_is_stated_twice_counts_once_but_runs_add_up)
{
	struct buf note __autobuf = {}, text __autobuf = {};
	struct facts facts __autofacts = {};
	const struct prog_facts *prog;

	write_one_of_each(&note);
	write_one_of_each(&note);
	assert_int_equal(read_facts(&facts, note.data, note.len, false), 0);

	prog = facts__prog(&facts, 7);
	assert_int_equal(prog->attached.nr + prog->owners.nr + prog->pins.nr, 3);
	attach_point__print(prog->attached.items, &text);
	assert_string_equal(buf__string(&text), "xdp eth0 (netns blue)");
	assert_string_equal(prog->owners.items[0].cgroup, "/system.slice");
	assert_int_equal(prog->total.nsec, 1000);
	assert_int_equal(facts.counted_nsec, 180);
	assert_int_equal(facts.maps.nr, 1);
	assert_string_equal(facts__map_at(&facts, 0xffff1000)->name, "flows");
}

TEST(an_address_stays_known_until_another_map_takes_it)
{
	struct facts facts __autofacts = {};
	struct buf note __autobuf = {};

	fact__write_map(&(struct map_facts){ .id = 1, .addr = 0x1000 }, &note);
	fact__write_map(&(struct map_facts){ .id = 1, .memory = 64 }, &note);
	fact__write_map(&(struct map_facts){ .id = 2, .addr = 0x1000 }, &note);
	assert_int_equal(read_facts(&facts, note.data, note.len, false), 0);

	assert_int_equal(facts__map(&facts, 1)->addr, 0x1000);
	assert_int_equal(facts__map(&facts, 1)->memory, 64);
	assert_int_equal(facts__map_at(&facts, 0x1000)->id, 2);
	assert_null(facts__map_at(&facts, 0));
}

/* These are the bytes that Documentation/file-format.rst gives, in either order. */
TEST(later_kinds_and_fields_are_skipped)
{
	for (int is_big_endian = 0; is_big_endian < 2; is_big_endian++) {
		struct forge forge __autoforge = { .form.is_big_endian = is_big_endian };
		struct facts facts __autofacts = {};

		forge__u32(&forge, 99);
		forge__u32(&forge, 3);
		forge__bytes(&forge, "abc", 3);

		forge__u32(&forge, 1);
		forge__u32(&forge, 12 + sizeof("tp\0sys_exit\0\0more"));
		forge__u32(&forge, 0x0102);
		forge__u32(&forge, 5);
		forge__u32(&forge, 6);
		forge__bytes(&forge, "tp\0sys_exit\0\0more", sizeof("tp\0sys_exit\0\0more"));

		assert_int_equal(read_facts(&facts, forge.records.data, forge.records.len,
					    is_big_endian != HOST_IS_BIG_ENDIAN),
				 0);
		assert_string_equal(facts__prog(&facts, 0x0102)->attached.items[0].target,
				    "sys_exit");
		assert_int_equal(facts__prog(&facts, 0x0102)->attached.items[0].prog_id, 6);
	}
}

TEST(a_cut_anywhere_but_between_entries_is_refused)
{
	struct buf note __autobuf = {};
	size_t nr_whole = 0;

	write_one_of_each(&note);
	for (size_t size = 1; size <= note.len; size++) {
		void *copy __autofree = malloc(size);
		struct facts facts __autofacts = {};
		int err = copy ? read_facts(&facts, memcpy(copy, note.data, size), size, false) :
				 -ENOMEM;

		assert_true(!err || err == -EBADMSG);
		nr_whole += !err;
	}
	assert_int_equal(nr_whole, 6);
}

TEST(hooks_with_interrupts_off_are_known)
{
	assert_true(attach_point__has_irqs_off(&(struct attach_point){ "tp", "sched_wakeup_new" }));
	assert_true(attach_point__has_irqs_off(
		&(struct attach_point){ "kprobe", "finish_task_switch.isra.0" }));
	assert_true(attach_point__has_irqs_off(
		&(struct attach_point){ "struct_ops", "sched_ext_ops.enqueue" }));
	assert_false(
		attach_point__has_irqs_off(&(struct attach_point){ "tp", "sched_process_exec" }));
	assert_false(attach_point__has_irqs_off(&(struct attach_point){ "xdp", "sched_switch" }));
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(what_is_stated_twice_counts_once_but_runs_add_up),
		cmocka_unit_test(an_address_stays_known_until_another_map_takes_it),
		cmocka_unit_test(later_kinds_and_fields_are_skipped),
		cmocka_unit_test(a_cut_anywhere_but_between_entries_is_refused),
		cmocka_unit_test(hooks_with_interrupts_off_are_known),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}

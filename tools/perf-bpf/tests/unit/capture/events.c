// SPDX-License-Identifier: GPL-2.0-only
/* The text after -e. */
#include <linux/hw_breakpoint.h>

#include "tests/support/event-sources.h"
#include "tests/support/unit.h"

#define __autospecs __cleanup(event_specs__deinit)

static struct event_specs parse(const char *machine, const char *text, size_t nr)
{
	struct event_specs specs = event_specs__on(machine);

	assert_int_equal(event_specs__parse(&specs, text), 0);
	assert_int_equal(specs.all.nr, nr);
	return specs;
}

static void assert_event(const struct event_spec *spec, const char *name, u32 type, u64 config)
{
	assert_string_equal(spec->name, name);
	assert_int_equal(spec->attr.type, type);
	assert_int_equal(spec->attr.config, config);
}

TEST(terms_go_where_sysfs_says)
{
	struct event_specs specs __autospecs =
		parse("plain",
		      "cpu/event=0x1c2,umask=3,inv,name=mine/k,cpu/mem-loads,ldlat=30,period=7/P",
		      2);
	struct event_spec *spec = specs.all.items;

	assert_event(&spec[0], "mine", 4, 0x1008003c2);
	assert_true(spec[0].attr.exclude_user && !spec[0].attr.exclude_kernel);

	assert_event(&spec[1], "cpu/mem-loads,ldlat=30,period=7/P", 4, 0x1cd);
	assert_int_equal(spec[1].attr.config1, 30);
	assert_int_equal(spec[1].attr.sample_period, 7);
	assert_true(spec[1].wants_max_precision && !spec[1].attr.freq);
}

TEST(sysfs_can_name_config3)
{
	struct event_specs specs __autospecs = parse("plain", "cpu/inv_event_filter=0x12/", 1);

	assert_int_equal(specs.all.items->full_attr.config3, 0x120);
}

TEST(an_alias_is_found_in_each_pmu)
{
	struct event_specs specs __autospecs = parse("plain", "cas_count_read,cpu/asks,umask=2/",
						     3);
	struct event_spec *spec = specs.all.items;

	assert_event(&spec[0], "cas_count_read", 12, 0x304);
	assert_event(&spec[1], "cas_count_read", 13, 0x304);
	assert_true(id_list__has(&spec[0].cpus, 8) && !id_list__has(&spec[0].cpus, 1));
	assert_int_equal(spec[2].attr.config, 0x211);
}

TEST(generic_events_take_terms)
{
	struct event_specs specs __autospecs =
		parse("plain", "bpf-output/no-inherit,name=evt/,cycles/freq=99,call-graph=no/:b",
		      2);
	struct event_spec *spec = specs.all.items;

	assert_event(&spec[0], "evt", PERF_TYPE_SOFTWARE, PERF_COUNT_SW_BPF_OUTPUT);
	assert_true(spec[0].no_inherit && !spec[1].no_inherit);
	assert_true(spec[1].attr.freq && spec[1].uses_bpf);
	assert_int_equal(spec[1].attr.sample_freq, 99);
	assert_int_equal(spec[1].call_graph.mode, CALL_GRAPH_NONE);
}

TEST(tracepoints_take_globs)
{
	struct event_specs specs __autospecs = parse("plain", "sched:sched_wak*,*:*_exception:k",
						     3);
	struct event_spec *spec = specs.all.items;

	assert_event(&spec[0], "sched:sched_wakeup", PERF_TYPE_TRACEPOINT, 303);
	assert_event(&spec[1], "sched:sched_waking", PERF_TYPE_TRACEPOINT, 304);
	assert_string_equal(spec[2].tracepoint, "xdp/xdp_exception");
	assert_true(spec[2].attr.exclude_user);
}

TEST(a_groups_modifiers_reach_its_members)
{
	struct event_specs specs __autospecs =
		parse("plain", "mine{cycles:k,cpu/event=1,umask=2/}:uD,cs", 3);
	struct event_spec *spec = specs.all.items;

	assert_string_equal(spec[0].group_name, "mine");
	assert_int_equal(spec[0].nr_members, 2);
	assert_true(spec[1].is_member && !spec[2].is_member);
	assert_true(!spec[0].attr.exclude_kernel && !spec[0].attr.exclude_user);
	assert_true(spec[1].attr.exclude_kernel && !spec[2].attr.exclude_kernel);
	assert_true(spec[0].attr.pinned && !spec[1].attr.pinned);
}

TEST(a_hybrid_machine_gets_an_event_for_each_kind_of_core)
{
	struct event_specs specs __autospecs =
		parse("hybrid", "cs,instructions:u,{cycles,r1a8},cpu_atom/branches/", 8);
	struct event_spec *spec = specs.all.items;

	assert_event(&spec[1], "cpu_atom/instructions/u", PERF_TYPE_HARDWARE, 0xa00000001);
	assert_event(&spec[2], "cpu_core/instructions/u", PERF_TYPE_HARDWARE, 0x400000001);
	assert_true(id_list__has(&spec[1].cpus, 4) && !id_list__has(&spec[2].cpus, 4));
	assert_event(&spec[4], "cpu_atom/r1a8/", 10, 0x1a8);
	assert_true(spec[3].nr_members == 2 && spec[5].nr_members == 2);
	assert_event(&spec[7], "cpu_atom/branches/", PERF_TYPE_HARDWARE, 0xa00000004);
}

TEST(breakpoints_take_a_length_and_an_access)
{
	struct event_specs specs __autospecs =
		parse("plain", "mem:0x1000,mem:4096/8:w:u,mem:0x20/2:rw/name=x/k,cs", 4);
	struct event_spec *spec = specs.all.items;

	assert_event(&spec[0], "mem:0x1000", PERF_TYPE_BREAKPOINT, 0);
	assert_true(spec[0].attr.bp_type == HW_BREAKPOINT_RW && spec[0].attr.bp_len == 4);
	assert_true(spec[1].attr.bp_type == HW_BREAKPOINT_W && spec[1].attr.bp_len == 8);
	assert_true(spec[1].attr.bp_addr == 0x1000 && spec[1].attr.exclude_kernel);
	assert_event(&spec[2], "x", PERF_TYPE_BREAKPOINT, 0);
	assert_true(spec[2].attr.bp_len == 2 && spec[2].attr.exclude_user);
}

TEST(bad_text_adds_nothing)
{
	static const char *const texts[] = {
		"",
		"cycles,",
		"cycles:",
		"cycles:pppp",
		"cycles:x",
		"L1-dcache-",
		"r",
		"r11112222333344445",
		"cpu/event=1",
		"cpu/umask=256/",
		"cpu/nothing/",
		"cpu/event=x/",
		"cpu/later=1/",
		"cycles/period=0/",
		"cycles/umask=1/",
		"cycles:u/period=1/",
		"../cpu/",
		"cs/name=/",
		"mem:0x",
		"mem:8/0",
		"mem:8:q",
		"mem:8/period=1",
		"cycles/branch_type=some/",
		"{cycles",
		"{}",
		"{cs,{cs}}",
		"{cs}u",
		"cs,sched:nothing",
		"cas_count_read.scale",
	};

	for (size_t i = 0; i < ARRAY_SIZE(texts); i++) {
		struct event_specs specs __autospecs = parse("plain", "dummy", 1);

		if (event_specs__parse(&specs, texts[i]) != -EINVAL || specs.all.nr != 1)
			fail_msg("it takes '%s'", texts[i]);
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(terms_go_where_sysfs_says),
		cmocka_unit_test(sysfs_can_name_config3),
		cmocka_unit_test(an_alias_is_found_in_each_pmu),
		cmocka_unit_test(generic_events_take_terms),
		cmocka_unit_test(tracepoints_take_globs),
		cmocka_unit_test(a_groups_modifiers_reach_its_members),
		cmocka_unit_test(a_hybrid_machine_gets_an_event_for_each_kind_of_core),
		cmocka_unit_test(breakpoints_take_a_length_and_an_access),
		cmocka_unit_test(bad_text_adds_nothing),
	};

	event_sources__make();
	return cmocka_run_group_tests(tests, NULL, NULL);
}

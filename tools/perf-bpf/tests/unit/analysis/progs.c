// SPDX-License-Identifier: GPL-2.0-only
/* Which row a sample goes to, and when run statistics are believed over samples. */
#include "output/progs/progs.h"

#include <math.h>

#include "analysis/bpf/billing.h"
#include "format/note.h"
#include "tests/support/forge.h"
#include "tests/support/unit.h"

#define TEXT 0xffffffff81000000
#define HELPER (TEXT + 0x110)
#define TIMER (TEXT + 0x210)
#define TICK (TEXT + 0x310)
#define SOFTIRQ (TEXT + 0x410)
#define ENTER (TEXT + 0x510)
#define TRACED (TEXT + 0x610)
#define FAULT (TEXT + 0x710)
#define INTERPRETER (TEXT + 0x810)
#define SYSCALL (TEXT + 0x920)
#define SYSCALL_TRACEPOINT (TEXT + 0xa20)
#define AUDIT_CONTEXT (TEXT + 0xb20)

#define JIT 0xffffffffc0000000
#define OUTER (JIT + 0x10)
#define INNER (JIT + 0x110)
#define TRAMPOLINE (JIT + 0x1010)

enum {
	OUTER_ID = 1,
	INNER_ID
};

static const char kallsyms[] = "ffffffff81000000 T _text\n"
			       "ffffffff81000100 T htab_map_update_elem\n"
			       "ffffffff81000200 T asm_sysvec_apic_timer_interrupt\n"
			       "ffffffff81000300 T scheduler_tick\n"
			       "ffffffff81000400 T handle_softirqs\n"
			       "ffffffff81000500 T __bpf_prog_enter_recur\n"
			       "ffffffff81000600 T bpf_trampoline_update\n"
			       "ffffffff81000700 T asm_exc_page_fault\n"
			       "ffffffff81000800 T ___bpf_prog_run\n"
			       "ffffffff81000900 T do_syscall_64\n"
			       "ffffffff81000a00 t perf_syscall_enter\n"
			       "ffffffff81000b00 t audit_context\n"
			       "ffffffff81000c00 T _etext\n";

/* One second of samples, each worth a millisecond. */
struct scene {
	struct forge forge;
	struct buf facts, text;
	bool is_billed;
	struct profile *profile;
	struct prog_table table;
};

static void scene__deinit(struct scene *scene)
{
	prog_table__deinit(&scene->table);
	profile__delete(scene->profile);
	buf__deinit(&scene->facts);
	buf__deinit(&scene->text);
	forge__deinit(&scene->forge);
}

#define __autoscene __cleanup(scene__deinit)

static struct scene scene_of(struct perf_event_attr attr)
{
	struct scene scene = {};

	forge__event(&scene.forge, attr);
	forge__mmap(&scene.forge, FORGE_KERNEL_PID, TEXT, 0x1000, TEXT, "[kernel.kallsyms]_text");
	forge__ksymbol(&scene.forge, JIT, 0x40, 0, "bpf_prog_00000000000000aa_outer");
	forge__prog_load(&scene.forge, OUTER_ID, 0xaa);
	forge__ksymbol(&scene.forge, JIT + 0x100, 0x40, 0, "bpf_prog_00000000000000bb_inner");
	forge__prog_load(&scene.forge, INNER_ID, 0xbb);
	forge__ksymbol(&scene.forge, JIT + 0x1000, 0x1000, 0, "bpf_trampoline_6442450945");
	fact__write_clocks(NSEC_PER_SEC, 0, &scene.facts);
	return scene;
}

static struct scene new_scene(void)
{
	return scene_of(forged_attr(PERF_SAMPLE_CALLCHAIN));
}

static void add_samples(struct scene *scene, int nr, struct forged_words chain)
{
	while (nr--)
		forge__sample(&scene->forge, (struct forged_sample){ .ip = chain.at[1],
								     .period = NSEC_PER_MSEC,
								     .chain = chain });
}

#define SAMPLES(scene, nr, ...) add_samples(scene, nr, WORDS(PERF_CONTEXT_KERNEL, __VA_ARGS__))

static void add_runs(struct scene *scene, u32 id, u64 runs, u64 nsec)
{
	fact__write_runs(id, &(struct run_interval){ .count = { runs, nsec } }, &scene->facts);
	fact__write_clocks(0, NSEC_PER_SEC, &scene->facts);
}

static void load(struct scene *scene, enum prog_grouping group_by)
{
	struct profile_opts opts = { .details = BY_CHAIN,
				     .recording.symbols.kallsyms = "kallsyms" };

	if (scene->is_billed)
		profile_opts__bill(&opts);
	save_bytes("kallsyms", kallsyms, strlen(kallsyms));
	forge__note(&scene->forge, NOTE_FACTS, scene->facts.data, scene->facts.len);
	forge__string_feature(&scene->forge, FEATURE_ARCH, "x86_64");
	forge__save(&scene->forge, "perf.data");
	assert_int_equal(profile__load(&scene->profile, source__of_path("perf.data"), &opts), 0);
	assert_int_equal(prog_table__init(&scene->table, scene->profile,
					  &(struct progs_opts){ .group_by = group_by }),
			 0);
}

/* @rows has "NAME SELF TOTAL SHOWN" for each: two counts of samples, and the text of TOTAL. */
static void expect(struct scene *scene, const char *rows)
{
	load(scene, GROUP_BY_ID);
	array__for_each(row, &scene->table.rows) {
		const char *name = (*row)->is_overhead ? (*row)->type : (*row)->name;

		buf__printf(&scene->text, "%s%s %llu %llu ", scene->text.len ? ", " : "",
			    name ?: "?", (*row)->self.samples, (*row)->total.samples);
		prog_row__print_field(*row, &scene->table.scale, FIELD_TOTAL, &scene->text);
	}
	assert_string_equal(buf__string(&scene->text), rows);
}

static void expect_all_bpf(const struct scene *scene, long permille)
{
	assert_int_equal(lround(scene->table.all_share * 1000), permille);
}

TEST(helpers_and_faults_count_but_interrupts_do_not)
{
	struct scene scene __autoscene = new_scene();

	SAMPLES(&scene, 1, OUTER, TRACED);
	SAMPLES(&scene, 2, HELPER, OUTER, TRACED);
	SAMPLES(&scene, 4, FAULT, HELPER, OUTER, TRACED);
	SAMPLES(&scene, 100, TICK, TIMER, OUTER, TRACED);
	SAMPLES(&scene, 200, TICK, TIMER, HELPER, OUTER, TRACED);
	expect(&scene, "outer 1 7 0.7%");
}

TEST(a_program_in_an_interrupt_is_not_charged_to_the_one_below)
{
	struct scene scene __autoscene = new_scene();

	SAMPLES(&scene, 1, OUTER);
	SAMPLES(&scene, 20, HELPER, INNER, SOFTIRQ, TIMER, OUTER);
	SAMPLES(&scene, 30, INNER, SOFTIRQ, HELPER, OUTER);
	expect(&scene, "inner 30 50 5.0%, outer 1 1 0.1%");
}

TEST(a_program_under_another_counts_for_both_but_once_in_all)
{
	struct scene scene __autoscene = new_scene();

	SAMPLES(&scene, 10, OUTER);
	SAMPLES(&scene, 20, INNER, HELPER, OUTER);
	expect(&scene, "outer 10 30 3.0%, inner 20 20 2.0%");
	expect_all_bpf(&scene, 30);
}

TEST(and_once_in_a_group)
{
	struct scene scene __autoscene = new_scene();

	fact__write_owner(OUTER_ID, &(struct owner){ 5, 0, true, "agent" }, &scene.facts);
	fact__write_owner(INNER_ID, &(struct owner){ 5, 0, true, "agent" }, &scene.facts);
	SAMPLES(&scene, 10, OUTER);
	SAMPLES(&scene, 20, INNER, HELPER, OUTER);
	load(&scene, GROUP_BY_LOADER);
	assert_int_equal(scene.table.rows.nr, 1);
	assert_int_equal(scene.table.rows.items[0]->total.samples, 30);
}

TEST(a_group_lists_each_hook_once)
{
	struct scene scene __autoscene = new_scene();
	char path[100] = "";

	memset(path, '/', sizeof(path) - 1);
	for (u32 id = OUTER_ID; id <= INNER_ID; id++) {
		fact__write_owner(id, &(struct owner){ id, 0, true, "agent" }, &scene.facts);
		fact__write_attach(id, &(struct attach_point){ "uprobe", path }, &scene.facts);
	}
	fact__write_attach(INNER_ID, &(struct attach_point){ "tp", "sys_exit" }, &scene.facts);
	SAMPLES(&scene, 1, OUTER);
	SAMPLES(&scene, 1, INNER);
	load(&scene, GROUP_BY_LOADER);

	assert_int_equal(scene.table.rows.items[0]->attached.nr, 2);
	progs__print(&scene.table, &(struct progs_style){}, &scene.text);
	assert_contains(buf__string(&scene.text), " 2x  (2 programs)  -     uprobe ///");
	assert_contains(buf__string(&scene.text), "///...///");
	assert_contains(buf__string(&scene.text), "/// +1  agent ");
}

TEST(the_interpreter_has_the_helpers_that_it_calls)
{
	struct scene scene __autoscene = new_scene();

	SAMPLES(&scene, 1, INTERPRETER, TRACED);
	SAMPLES(&scene, 2, HELPER, INTERPRETER, TRACED);
	expect(&scene, "interpreter 1 3 0.3%");
}

TEST(a_trampoline_has_only_its_own_overhead)
{
	struct scene scene __autoscene = new_scene();

	SAMPLES(&scene, 1, TRAMPOLINE, TRACED);
	SAMPLES(&scene, 2, ENTER, TRAMPOLINE, TRACED);
	SAMPLES(&scene, 10, INNER, TRAMPOLINE, TRACED);
	SAMPLES(&scene, 100, TRACED, TRAMPOLINE, TRACED);
	expect(&scene, "inner 10 10 1.0%, trampoline 1 3 0.3%");
	expect_all_bpf(&scene, 13);
}

/* Linux 7.3 inlines the slow path into do_syscall_64(), but may leave its helpers out of line. */
TEST(a_helper_is_the_slow_paths_only_if_that_calls_it)
{
	struct scene scene __autoscene = new_scene();

	scene.is_billed = true;
	fact__write_attach(OUTER_ID, &(struct attach_point){ "tp", "sys_enter_read" },
			   &scene.facts);
	SAMPLES(&scene, 1, OUTER, SYSCALL_TRACEPOINT, SYSCALL);
	SAMPLES(&scene, 2, SYSCALL_TRACEPOINT, SYSCALL);
	SAMPLES(&scene, 20, AUDIT_CONTEXT, SYSCALL);
	SAMPLES(&scene, 300, AUDIT_CONTEXT, HELPER, SYSCALL);
	load(&scene, GROUP_BY_ID);
	assert_string_equal(scene.table.rows.items[0]->name, "outer");
	assert_int_equal(scene.table.rows.items[0]->hook.samples, 22);
}

TEST(statistics_stand_in_for_samples_that_should_have_come)
{
	struct scene scene __autoscene = new_scene();

	SAMPLES(&scene, 2, OUTER);
	add_runs(&scene, OUTER_ID, 1000, 200 * NSEC_PER_MSEC);
	expect(&scene, "outer 2 2 *20.0%");
	expect_all_bpf(&scene, 200);
}

TEST(but_not_for_time_spent_preempted)
{
	struct scene scene __autoscene = new_scene();

	fact__write_attach(OUTER_ID, &(struct attach_point){ "uprobe", "/bin/sh:main" },
			   &scene.facts);
	SAMPLES(&scene, 20, OUTER);
	add_runs(&scene, OUTER_ID, 1000, 200 * NSEC_PER_MSEC);
	expect(&scene, "outer 20 20 2.0%");
}

TEST(nor_for_chance)
{
	struct scene scene __autoscene = new_scene();

	SAMPLES(&scene, 1, OUTER);
	add_runs(&scene, OUTER_ID, 1000, 6 * NSEC_PER_MSEC);
	expect(&scene, "outer 1 1 0.1%");
}

TEST(nor_for_the_cost_of_keeping_them)
{
	struct scene scene __autoscene = new_scene();

	SAMPLES(&scene, 20, OUTER);
	add_runs(&scene, OUTER_ID, 5000000, 200 * NSEC_PER_MSEC);
	expect(&scene, "outer 20 20 2.0%");
}

TEST(without_them_a_hidden_hook_is_unknown_and_not_zero)
{
	struct scene scene __autoscene = new_scene();

	fact__write_attach(OUTER_ID, &(struct attach_point){ "tp_btf", "sched_switch" },
			   &scene.facts);
	SAMPLES(&scene, 5, INNER);
	expect(&scene, "inner 5 5 0.5%, ? 0 0 ?");
}

TEST(without_chains_there_is_no_total)
{
	struct scene scene __autoscene = scene_of(forged_attr(0));

	SAMPLES(&scene, 5, OUTER);
	expect(&scene, "outer 5 5 -");
}

/* The CPU runs at 2 GHz in bursts of ten samples, and rests for nine tenths of the second. */
TEST(cycles_become_time_even_on_a_cpu_that_mostly_rests)
{
	struct perf_event_attr attr = forged_attr(PERF_SAMPLE_CALLCHAIN);
	struct scene scene __autoscene = {};

	attr.type = PERF_TYPE_HARDWARE;
	attr.config = PERF_COUNT_HW_CPU_CYCLES;
	scene = scene_of(attr);
	for (int i = 0; i < 200; i++) {
		scene.forge.now += (i % 10 ? 500 : 45500) * NSEC_PER_USEC - 1;
		SAMPLES(&scene, 1, OUTER);
	}
	expect(&scene, "outer 200 200 9.9%");
}

TEST(other_events_give_shares_of_themselves)
{
	struct perf_event_attr attr = forged_attr(PERF_SAMPLE_CALLCHAIN);
	struct scene scene __autoscene = {};

	attr.config = PERF_COUNT_SW_PAGE_FAULTS;
	scene = scene_of(attr);
	SAMPLES(&scene, 1, OUTER);
	SAMPLES(&scene, 3, TRACED);
	expect(&scene, "outer 1 1 25.0%");
	progs__print_sum(&scene.table, &scene.text);
	assert_contains(buf__string(&scene.text), "25.0% of all page-faults");
}

TEST(text_from_a_recording_stays_text)
{
	struct scene scene __autoscene = new_scene();

	fact__write_attach(OUTER_ID, &(struct attach_point){ "tp", "\033[2J\n" }, &scene.facts);
	fact__write_owner(OUTER_ID, &(struct owner){ 5, 0, true, "=\033", "\033" }, &scene.facts);
	fact__write_pin(OUTER_ID, "\033", &scene.facts);
	SAMPLES(&scene, 1, OUTER);
	load(&scene, GROUP_BY_ID);

	for (int format = FORMAT_TEXT; format <= FORMAT_CSV; format++)
		progs__print(&scene.table, &(struct progs_style){ format, true }, &scene.text);
	assert_null(strchr(buf__string(&scene.text), '\033'));
	assert_contains(buf__string(&scene.text), ",'=?,");
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(helpers_and_faults_count_but_interrupts_do_not),
		cmocka_unit_test(a_program_in_an_interrupt_is_not_charged_to_the_one_below),
		cmocka_unit_test(a_program_under_another_counts_for_both_but_once_in_all),
		cmocka_unit_test(and_once_in_a_group),
		cmocka_unit_test(a_group_lists_each_hook_once),
		cmocka_unit_test(the_interpreter_has_the_helpers_that_it_calls),
		cmocka_unit_test(a_trampoline_has_only_its_own_overhead),
		cmocka_unit_test(a_helper_is_the_slow_paths_only_if_that_calls_it),
		cmocka_unit_test(statistics_stand_in_for_samples_that_should_have_come),
		cmocka_unit_test(but_not_for_time_spent_preempted),
		cmocka_unit_test(nor_for_chance),
		cmocka_unit_test(nor_for_the_cost_of_keeping_them),
		cmocka_unit_test(without_them_a_hidden_hook_is_unknown_and_not_zero),
		cmocka_unit_test(without_chains_there_is_no_total),
		cmocka_unit_test(cycles_become_time_even_on_a_cpu_that_mostly_rests),
		cmocka_unit_test(other_events_give_shares_of_themselves),
		cmocka_unit_test(text_from_a_recording_stays_text),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}

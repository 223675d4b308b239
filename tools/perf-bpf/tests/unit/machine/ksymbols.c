// SPDX-License-Identifier: GPL-2.0-only
/* What kernels really send about BPF code, and which function an address then belongs to. */
#include <linux/bpf.h>

#include "tests/support/forge.h"
#include "tests/support/readback.h"
#include "tests/support/unit.h"

#define JIT 0xffffffffc0000000
#define UNLOAD PERF_RECORD_KSYMBOL_FLAGS_UNREGISTER
#define A "bpf_prog_00000000000000aa"
#define B "bpf_prog_00000000000000bb"

static struct forge new_forge(void)
{
	struct forge forge = {};

	forge__event(&forge, forged_attr(0));
	return forge;
}

static void sample_at(struct forge *forge, u64 offset)
{
	forge__sample(forge, (struct forged_sample){ .ip = JIT + offset });
}

static void load(struct forge *forge, u32 id, u64 offset, const char *name)
{
	forge__ksymbol(forge, JIT + offset, 0x40, 0, name);
	forge__prog_load(forge, id, starts_with(name, A) ? 0xaa : 0xbb);
}

/* Compares what follows each '@', or "-" for an address that nothing holds. */
static void expect(struct forge *forge, const char *owners)
{
	struct readback back __autoreadback = {};
	struct buf found __autobuf = {};
	const char *line, *end;
	struct cursor in;

	forge__finish(forge);
	readback__run(&back, forge->bytes.data, forge->bytes.len);
	assert_string_equal(buf__string(&back.messages), "");

	in = cursor__over(back.samples.data, back.samples.len, false);
	while (cursor__line(&in, &line, &end)) {
		const char *at = memchr(line, '@', end - line);

		buf__printf(&found, "%s%.*s", found.len ? " " : "", at ? (int)(end - at - 1) : 1,
			    at ? at + 1 : "-");
	}
	assert_string_equal(buf__string(&found), owners);
	forge__deinit(forge);
}

TEST(a_range_lives_until_something_takes_it)
{
	struct forge forge = new_forge();

	sample_at(&forge, 0x10);
	load(&forge, 1, 0, A "_old");
	sample_at(&forge, 0x10);
	forge__ksymbol(&forge, JIT, 0x40, UNLOAD, A "_old");
	sample_at(&forge, 0x10);
	load(&forge, 2, 0x8, B "_new");
	sample_at(&forge, 0x10);
	sample_at(&forge, 0x4);
	expect(&forge, "- " A "_old#1 " A "_old#1 " B "_new#2 " A "_old#1");
}

TEST(a_trampoline_takes_only_what_programs_leave_of_its_page)
{
	struct forge forge = new_forge();

	load(&forge, 1, 0x100, A "_live");
	load(&forge, 2, 0x200, B "_gone");
	forge__ksymbol(&forge, JIT + 0x200, 0x40, UNLOAD, B "_gone");
	forge__ksymbol(&forge, JIT, 0x1000, 0, "bpf_trampoline_7");
	load(&forge, 3, 0x300, B "_late");
	for (u64 offset = 0; offset <= 0x400; offset += 0x100)
		sample_at(&forge, offset);
	expect(&forge,
	       "bpf_trampoline_7 " A "_live#1 bpf_trampoline_7 " B "_late#3 bpf_trampoline_7");
}

TEST(no_length_or_no_address_holds_nothing)
{
	struct forge forge = new_forge();

	load(&forge, 1, 0, A "_jited");
	forge__ksymbol(&forge, JIT, 0, 0, B "_interpreted");
	forge__prog_load(&forge, 2, 0xbb);
	forge__ksymbol(&forge, 0, 0x40, 0, B "_hidden");
	forge__prog_load(&forge, 3, 0xbb);
	sample_at(&forge, 0);
	expect(&forge, A "_jited#1");
}

TEST(programs_with_one_tag_and_no_name_stay_apart)
{
	struct forge forge = new_forge();

	load(&forge, 1, 0, A);
	load(&forge, 2, 0x40, A);
	sample_at(&forge, 0);
	sample_at(&forge, 0x40);
	expect(&forge, A "#1 " A "#2");
}

/* Program 1: two functions, a name that fills its field, and prog_tags that say bb. */
static void describe_program(struct forge *forge)
{
	struct bpf_prog_info info = {
		.id = 1,
		.nr_jited_ksyms = 2,
		.nr_jited_func_lens = 2,
		.jited_func_lens = 16,
		.nr_prog_tags = 2,
		.prog_tags = 24,
		.name = "fifteen_letters",
	};

	forge->form.is_big_endian = HOST_IS_BIG_ENDIAN;
	forge__feature(forge, FEATURE_BPF_PROG_INFO);
	forge__u32(forge, 1);
	forge__u32(forge, sizeof(info));
	forge__u32(forge, 40);
	forge__u64(forge, BIT(PROG_JITED_KSYMS) | BIT(PROG_JITED_FUNC_LENS) | BIT(PROG_TAGS));
	forge__bytes(forge, &info, sizeof(info));
	forge__bytes(forge, (u64[]){ JIT, JIT + 0x100 }, 16);
	forge__bytes(forge, (u32[]){ 0x40, 0x40 }, 8);
	forge__bytes(forge, (u8[]){ [7] = 0xbb, [15] = 0xbb }, 16);
}

TEST(a_main_function_without_a_record_is_found_in_its_program)
{
	struct forge forge = new_forge();

	describe_program(&forge);
	forge__ksymbol(&forge, JIT + 0x100, 0x40, 0, B "_sub");
	forge__prog_load(&forge, 1, 0xaa);
	sample_at(&forge, 0);
	sample_at(&forge, 0x100);
	expect(&forge, B "_F#1 " B "_sub#1");
}

TEST(a_main_function_keeps_its_live_tag_and_whole_name)
{
	struct forge forge = new_forge();

	describe_program(&forge);
	forge__ksymbol(&forge, JIT, 0x40, 0, A "_fifteen_letters_and_more");
	forge__ksymbol(&forge, JIT + 0x100, 0x40, 0, B "_sub");
	forge__prog_load(&forge, 1, 0xaa);
	sample_at(&forge, 0);
	sample_at(&forge, 0x100);
	expect(&forge, A "_fifteen_letters_and_more#1 " B "_sub#1");
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(a_range_lives_until_something_takes_it),
		cmocka_unit_test(a_trampoline_takes_only_what_programs_leave_of_its_page),
		cmocka_unit_test(no_length_or_no_address_holds_nothing),
		cmocka_unit_test(programs_with_one_tag_and_no_name_stay_apart),
		cmocka_unit_test(a_main_function_without_a_record_is_found_in_its_program),
		cmocka_unit_test(a_main_function_keeps_its_live_tag_and_whole_name),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}

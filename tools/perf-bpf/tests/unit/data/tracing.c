// SPDX-License-Identifier: GPL-2.0-only
#include <setjmp.h>
#include <stdarg.h>

#include "data/tracing.h"
#include "env/env.h"

#include <cmocka.h>

#define ID 7
#define FORMAT_HEAD                                                              \
	"name: probe\nID: 7\nformat:\n"                                          \
	"\tfield:unsigned short common_type;\toffset:0;\tsize:2;\tsigned:0;\n\n" \
	"\tfield:short level;\toffset:2;\tsize:2;\tsigned:1;\n"                  \
	"\tfield:unsigned int count;\toffset:4;\tsize:4;\tsigned:0;\n"           \
	"\tfield:void * caller;\toffset:8;\tsize:8;\tsigned:0;\n"                \
	"\tfield:__data_loc char[] path;\toffset:16;\tsize:4;\tsigned:0;\n"      \
	"\nprint fmt: "

struct payload {
	u16 type;
	int16_t level;
	u32 count;
	u64 caller;
	u32 path_place;
	char path[12];
};

static const struct payload usual = { ID, -3, 70000, 0x1010, 6 << 16 | 20, "/proc" };

static void add_number(struct buf *out, u64 value, int size, bool big_endian)
{
	for (int i = 0; i < size; i++)
		buf__putc(out, value >> 8 * (big_endian ? size - 1 - i : i));
}

static void add_text(struct buf *out, const char *text, int size_size, bool big_endian)
{
	add_number(out, strlen(text), size_size, big_endian);
	buf__puts(out, text);
}

static void write_section(struct buf *out, const char *print_fmt, bool big_endian)
{
	struct buf format __autobuf = {};

	buf__printf(&format, "%s%s\n", FORMAT_HEAD, print_fmt);
	buf__add(out, "\027\010Dtracing0.6", 14);
	buf__putc(out, big_endian);
	buf__putc(out, 8);
	add_number(out, 4096, 4, big_endian);
	buf__add(out, "header_page", 12);
	add_text(out, "\tfield: local_t commit;\toffset:8;\tsize:8;\tsigned:1;\n", 8, big_endian);
	buf__add(out, "header_event", 13);
	add_text(out, "", 8, big_endian);
	add_number(out, 0, 4, big_endian);
	add_number(out, 1, 4, big_endian);
	buf__add(out, "demo", 5);
	add_number(out, 1, 4, big_endian);
	add_text(out, buf__string(&format), 8, big_endian);
	add_text(out, "", 4, big_endian);
	add_text(out, "0x1010 : \"in the kernel\"\n", 4, big_endian);
}

static struct tracing *open_format(const char *print_fmt, bool big_endian)
{
	struct perf_env env = {};
	struct tracing *tracing;

	write_section(&env.sections[FEATURE_TRACING_DATA], print_fmt, big_endian);
	assert_int_equal(tracing__new(&tracing, &env), 0);
	perf_env__deinit(&env);
	return tracing;
}

static bool resolve(void *ctx, u64 addr, struct kernel_symbol *symbol)
{
	*symbol = (struct kernel_symbol){ ctx, 0x1000 };
	return addr >= 0x1000;
}

static void assert_prints(const char *print_fmt, struct payload payload, const char *wanted)
{
	for (int big_endian = 0; big_endian <= 1; big_endian++) {
		struct tracing *tracing = open_format(print_fmt, big_endian);
		struct buf out __autobuf = {};
		struct payload raw = payload;

		if (big_endian != HOST_IS_BIG_ENDIAN) {
			swap_field(raw.type);
			swap_field(raw.level);
			swap_field(raw.count);
			swap_field(raw.caller);
			swap_field(raw.path_place);
		}
		tracing__set_resolver(tracing, resolve, (void *)"do_work");
		tracing__print(tracing, ID, &raw, sizeof(raw), &out);
		if (ends_with(wanted, "raw="))
			out.len = min(out.len, strlen(wanted));
		assert_string_equal(buf__string(&out), wanted);
		tracing__delete(tracing);
	}
}

static void test_prints_in_both_byte_orders(void **state __unused_arg)
{
	assert_prints("\"%hd %u %s\", REC->level, REC->count, __get_str(path)", usual,
		      "-3 70000 /proc");
	assert_prints("\"%ps %pS\", REC->caller, REC->caller", usual, "do_work do_work+0x10");
	assert_prints("\"%u\", 140000 / REC->count", usual, "2");
}

static void test_prints_strings_that_stayed_in_the_kernel(void **state __unused_arg)
{
	struct tracing *tracing = open_format("\"%s\", REC->caller", HOST_IS_BIG_ENDIAN);
	struct buf out __autobuf = {};

	tracing__print(tracing, ID, &usual, sizeof(usual), &out);
	assert_string_equal(buf__string(&out), "in the kernel");
	tracing__delete(tracing);
}

static void test_disarms_text(void **state __unused_arg)
{
	struct payload payload = usual;

	memcpy(payload.path, "\033c\nx\n", 6);
	assert_prints("\"%s\", __get_str(path)", payload, "?c?x\n");
}

static void test_refuses_what_would_crash_the_library(void **state __unused_arg)
{
	const char *refused = "[FAILED TO PARSE] raw=";
	struct payload payload = usual;
	struct buf deep __autobuf = {};

	payload.count = 0;
	assert_prints("\"%u\", 1 / REC->count", payload, refused);
	payload.count = 1 << 30;
	assert_prints("\"%s\", __print_hex(REC->caller, REC->count)", payload, refused);
	assert_prints("\"%u\", REC->level[REC->count]", payload, refused);

	buf__puts(&deep, "\"%u\", ");
	buf__fill(&deep, '(', 1000000);
	assert_prints(buf__string(&deep), usual, refused);

	payload = usual;
	payload.path_place = 200 << 16 | 20;
	assert_prints("\"%s\", __get_str(path)", payload, refused);
	payload = usual;
	payload.type = ID + 1;
	assert_prints("\"%u\", REC->count", payload, refused);
}

static void test_reads_names_and_fields(void **state __unused_arg)
{
	struct tracing *tracing = open_format("\"\"", HOST_IS_BIG_ENDIAN);
	struct trace_field field;
	u32 len;

	assert_string_equal(tracing__name(tracing, ID), "demo:probe");
	assert_null(tracing__name(tracing, ID + 1));
	assert_int_equal(tracing__field(tracing, ID + 1, "level", &field), -ENOENT);
	assert_int_equal(tracing__field(tracing, ID, "height", &field), -ENOENT);

	assert_int_equal(tracing__field(tracing, ID, "level", &field), 0);
	assert_int_equal(trace_field__number(&field, &usual, sizeof(usual)), -3);
	assert_int_equal(trace_field__number(&field, &usual, 3), 0);

	assert_int_equal(tracing__field(tracing, ID, "path", &field), 0);
	assert_ptr_equal(trace_field__bytes(&field, &usual, sizeof(usual), &len), usual.path);
	assert_int_equal(len, 6);
	assert_null(trace_field__bytes(&field, &usual, 25, &len));
	tracing__delete(tracing);
}

static void test_every_cut_is_an_error(void **state __unused_arg)
{
	struct perf_env env = {};
	struct buf *section = &env.sections[FEATURE_TRACING_DATA];
	struct tracing *tracing;

	write_section(section, "\"\"", false);
	while (--section->len)
		assert_int_equal(tracing__new(&tracing, &env), -EBADMSG);

	assert_int_equal(tracing__new(&tracing, &env), 0);
	assert_null(tracing__name(tracing, ID));
	tracing__delete(tracing);
	perf_env__deinit(&env);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(test_prints_in_both_byte_orders),
		cmocka_unit_test(test_prints_strings_that_stayed_in_the_kernel),
		cmocka_unit_test(test_disarms_text),
		cmocka_unit_test(test_refuses_what_would_crash_the_library),
		cmocka_unit_test(test_reads_names_and_fields),
		cmocka_unit_test(test_every_cut_is_an_error),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}

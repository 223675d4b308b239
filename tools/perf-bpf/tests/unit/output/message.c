// SPDX-License-Identifier: GPL-2.0-only
/* Scriptlets' samples as text: against the C library's printf, and with bytes that make no sense. */
#include <stdio.h>

#include "format/scriptlet-abi.h"
#include "output/common/btf-value.h"
#include "output/common/message.h"

#include "tests/support/unit.h"

#pragma GCC diagnostic ignored "-Wformat-nonliteral"

#define BTF_ID 7

static const char *print(const struct perf_env *env, const char *event_name, const void *raw,
			 size_t size, struct buf *out)
{
	struct event event = { .name = (char *)event_name };
	void *exact __autofree = malloc(size + !size); /* so that ASan sees an overrun */
	struct sample sample = { &event, .extras = { memcpy(exact, raw, size), size } };

	out->len = 0;
	message__print(env, &sample, 2, out);
	return buf__string(out);
}

static void write_format(const char *format, u64 word, const char *string, struct buf *raw)
{
	buf__add(raw, &(struct perf_bpf_format){ PERF_BPF_FORMAT, 1, !!string },
		 sizeof(struct perf_bpf_format));
	buf__u64(raw, word);
	buf__add(raw, format, strlen(format) + 1);
	if (string)
		buf__add(raw, string, strlen(string) + 1);
}

static void assert_formats(const char *format, u64 word, const char *string, const char *want)
{
	struct buf raw __autobuf = {}, out __autobuf = {};

	write_format(format, word, string, &raw);
	if (!streq(print(&(struct perf_env){}, "any", raw.data, raw.len, &out), want))
		fail_msg("%s of %#llx is \"%s\", and not \"%s\"", format, word, out.data, want);
}

static void check_conversion(const char *flags, const char *size, char letter)
{
	static const s64 values[] = { 0, 1, -1, 200, -40000, INT32_MIN, INT64_MAX, INT64_MIN };
	char format[32], want[64];

	snprintf(format, sizeof(format), "<%%%s%s%c>", flags, size, letter);
	for (size_t i = 0; i < ARRAY_SIZE(values); i++) {
		if (*size == 'l')
			snprintf(want, sizeof(want), format, values[i]);
		else
			snprintf(want, sizeof(want), format, (int)values[i]);
		assert_formats(format, values[i], NULL, want);
	}
}

TEST(integers_are_as_the_c_library_has_them)
{
	static const char *const flags[] = { "",   "8",	 "-8",	"08",  "+",    " ",   "#",  "#08",
					     ".0", ".5", "9.5", "-09", "09.3", "+09", "#.0" };
	static const char *const sizes[] = { "", "h", "hh", "ll" };

	for (size_t i = 0; i < ARRAY_SIZE(flags); i++) {
		for (size_t j = 0; j < ARRAY_SIZE(sizes); j++) {
			for (const char *letter = "diuoxX"; *letter; letter++)
				check_conversion(flags[i], sizes[j], *letter);
		}
	}
}

TEST(a_format_can_do_no_harm)
{
	assert_formats("%n %f %", 1, NULL, "%n %f %");
	assert_formats("%d %d %s", 1, NULL, "1 %d %s");
	assert_formats("%s", 0x1000, NULL, "0x1000");
	assert_formats("%.99999999999999999999s", 1, "whole", "whole");
	assert_formats("%-6.2s|", 1, "whole", "wh    |");
	assert_formats("%s\n", 1, "\033[2J\nnext", "?[2J\n  next");
}

TEST(a_cut_message_is_shown_as_bytes)
{
	struct buf raw __autobuf = {}, out __autobuf = {};

	write_format("%s", 1, "text", &raw);
	for (size_t size = sizeof(u32); size < raw.len; size++) {
		print(&(struct perf_env){}, PERF_BPF_STDOUT, raw.data, size, &out);
		assert_int_equal(out.len, 3 * size - 1);
	}
}

TEST(the_other_byte_order_is_read)
{
	struct buf raw __autobuf = {}, out __autobuf = {};

	buf__u32(&raw, __builtin_bswap32(PERF_BPF_FORMAT));
	buf__u16(&raw, __builtin_bswap16(1));
	buf__u16(&raw, 0);
	buf__u64(&raw, __builtin_bswap64(-300));
	buf__add(&raw, "%d", sizeof("%d"));
	assert_string_equal(print(&(struct perf_env){ .events.swap = true }, "any", raw.data,
				  raw.len, &out),
			    "-300");
}

static const char *print_struct(const struct btf *btf, u32 type, u32 btf_id, struct buf *out)
{
	struct perf_env env __cleanup(perf_env__deinit) = {};
	struct buf raw __autobuf = {};
	u32 size;
	const void *bytes = btf__raw_data(btf, &size);

	assert_int_equal(perf_env__insert_btf(&env, BTF_ID, bytes, size), 0);
	buf__add(&raw, &(struct perf_bpf_struct){ PERF_BPF_STRUCT, sizeof(u32), btf_id, type },
		 sizeof(struct perf_bpf_struct));
	buf__u32(&raw, 0x07070707);
	return print(&env, "any", raw.data, raw.len, out);
}

TEST(btf_need_not_be_sound)
{
	struct buf out __autobuf = {};
	struct btf *btf = btf__new_empty();
	int number = btf__add_int(btf, "int", sizeof(int), BTF_INT_SIGNED);
	int too_long, endless;

	too_long = btf__add_struct(btf, "long", 2 * sizeof(int));
	btf__add_field(btf, "in", number, 0, 0);
	btf__add_field(btf, "out", number, 32, 0);
	endless = btf__add_union(btf, "endless", sizeof(int));
	btf__add_field(btf, "a", endless, 0, 0);
	btf__add_field(btf, "b", endless, 0, 0);

	assert_string_equal(print_struct(btf, too_long, BTF_ID, &out),
			    "long { in: 117901063, out: ? }");
	assert_string_equal(print_struct(btf, 1000, BTF_ID, &out), "07 07 07 07");
	assert_string_equal(print_struct(btf, too_long, BTF_ID + 1, &out), "07 07 07 07");
	assert_in_range(strlen(print_struct(btf, endless, BTF_ID, &out)), 100, 64 * KiB);
	btf__free(btf);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(integers_are_as_the_c_library_has_them),
		cmocka_unit_test(a_format_can_do_no_harm),
		cmocka_unit_test(a_cut_message_is_shown_as_bytes),
		cmocka_unit_test(the_other_byte_order_is_read),
		cmocka_unit_test(btf_need_not_be_sound),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}

// SPDX-License-Identifier: GPL-2.0-only
/* Recordings that end early, at every byte where they could. */
#include "tests/support/forge.h"
#include "tests/support/readback.h"
#include "tests/support/unit.h"

#define NR_SAMPLES 12
#define WARNING "was cut short"

/* Notes where each sample ends in the records, and adds their lines. */
static void write_recording(struct forge *forge, size_t *ends, struct buf *lines)
{
	forge__event(forge, forged_attr(PERF_SAMPLE_CALLCHAIN));
	forge__comm(forge, 7, "app");
	for (u64 i = 0; i < NR_SAMPLES; i++) {
		forge__sample(forge,
			      (struct forged_sample){ .pid = 7, .ip = i, .chain = WORDS(i) });
		ends[i] = forge->records.len;
		buf__printf(lines, "app 0*1 %llx %llx\n", i, i);
		if (i % 5 == 0)
			forge__round(forge);
	}
	forge__string_feature(forge, FEATURE_HOSTNAME, "host");
	forge__build_id(forge, "/bin/app", "abcd");
	forge__string_feature(forge, 200, "unknown");
	forge__finish(forge);
}

static bool is_between_records(const struct forge *forge, size_t size)
{
	size_t at = forge->records_offset;

	while (at < size)
		at += record__header((u8 *)forge->bytes.data + at,
				     forge->form.is_big_endian != HOST_IS_BIG_ENDIAN)
			      .size;
	return at == size;
}

/* Returns how many samples there were, having checked that they are the first ones. */
static u64 read_cut(const struct forge *forge, size_t size, struct buf *lines)
{
	struct readback back __autoreadback = { size % NR_ROUTES };
	const char *messages;

	readback__run(&back, forge->bytes.data, size);
	messages = buf__string(&back.messages);
	if (back.err || !starts_with(buf__string(lines), buf__string(&back.samples)))
		fail_msg("cut at %zu: %s%s", size, messages, buf__string(&back.samples));

	/* Nothing in a pipe says how long it was meant to be. */
	if (!forge->form.is_pipe || !is_between_records(forge, size)) {
		assert_contains(messages, WARNING);
		assert_string_equal(strchr(messages, '\n'), "\n");
	}
	return back.nr_samples;
}

static void cut_everywhere(struct forge_form form, bool was_killed)
{
	struct forge forge __autoforge = { form };
	struct buf lines __autobuf = {};
	size_t ends[NR_SAMPLES];
	u64 whole = 0, most = 0;

	write_recording(&forge, ends, &lines);
	if (was_killed)
		memset(forge.bytes.data + offsetof(struct file_header, data.size), 0, sizeof(u64));

	for (size_t size = forge.records_offset; size < forge.bytes.len + was_killed; size++) {
		u64 found = read_cut(&forge, size, &lines);

		while (whole < NR_SAMPLES && forge.records_offset + ends[whole] <= size)
			whole++;
		if (!form.packing)
			assert_int_equal(found, whole);
		assert_true(found >= most);
		most = found;
	}
	assert_in_range(most, NR_SAMPLES - (form.is_pipe ? 3 : 0), NR_SAMPLES);
}

TEST(a_file)
{
	cut_everywhere((struct forge_form){}, false);
	cut_everywhere((struct forge_form){ .is_big_endian = true }, false);
}

TEST(a_pipe)
{
	cut_everywhere((struct forge_form){ .is_pipe = true }, false);
}

TEST(compressed_records)
{
	cut_everywhere((struct forge_form){ .packing = RECORD_COMPRESSED, .packed_size = 32 },
		       false);
	cut_everywhere((struct forge_form){ .packing = RECORD_COMPRESSED2,
					    .packed_size = 32,
					    .is_pipe = true },
		       false);
}

/* perf sets the size of the records last of all, after it has written the features. */
TEST(a_killed_perf)
{
	cut_everywhere((struct forge_form){}, true);
	cut_everywhere((struct forge_form){ .is_big_endian = true }, true);
}

/* Old files have a table of event names between the attrs and the records. */
TEST(before_the_records_begin)
{
	struct forge forge __autoforge = { { .is_big_endian = HOST_IS_BIG_ENDIAN } };
	struct buf lines __autobuf = {};
	size_t ends[NR_SAMPLES];
	u64 offset;

	write_recording(&forge, ends, &lines);
	offset = forge.records_offset + 72;
	memcpy(forge.bytes.data + offsetof(struct file_header, data), &offset, sizeof(offset));
	assert_int_equal(read_cut(&forge, offset - 1, &lines), 0);
}

TEST(within_the_attrs_is_refused)
{
	struct forge forge __autoforge = {};
	struct buf lines __autobuf = {};
	size_t ends[NR_SAMPLES];

	write_recording(&forge, ends, &lines);
	for (size_t size = sizeof(u64); size < forge.records_offset; size++) {
		struct readback back __autoreadback = { size % NR_ROUTES };

		readback__run(&back, forge.bytes.data, size);
		assert_int_equal(back.err, -EBADMSG);
		assert_contains(buf__string(&back.messages), "it ends within its");
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(a_file),
		cmocka_unit_test(a_pipe),
		cmocka_unit_test(compressed_records),
		cmocka_unit_test(a_killed_perf),
		cmocka_unit_test(before_the_records_begin),
		cmocka_unit_test(within_the_attrs_is_refused),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}

// SPDX-License-Identifier: GPL-2.0-only
/* The records that carry our notes. */
#include "format/note.h"

#include "format/abi.h"
#include "tests/support/unit.h"

/* sizeof(struct perf_record_header_event_type) in perf, which warns about anything shorter. */
#define PERFS_EVENT_TYPE_SIZE 80

static void write_and_read(const u8 *data, size_t size)
{
	struct note note __cleanup(note__deinit) = {};
	struct buf out __autobuf = {};
	struct perf_event_header header;
	int is_complete = 0;

	note__write(NOTE_FACTS, data, size, &out);
	for (size_t at = 0; at < out.len; at += header.size) {
		struct cursor in;

		memcpy(&header, out.data + at, sizeof(header));
		assert_in_range(header.size, PERFS_EVENT_TYPE_SIZE, out.len - at);
		assert_int_equal(header.size % 8, 0);
		assert_int_equal(is_complete, 0);
		in = cursor__over(out.data + at, header.size, false);
		is_complete = note__add_part(&note, &in);
	}
	assert_int_equal(is_complete, 1);
	assert_int_equal(note.data.len, size);
	assert_memory_equal(note.data.data, data, size);
}

TEST(short_notes_and_short_last_parts_are_padded)
{
	static u8 data[61 * KiB];

	memset(data, 'x', sizeof(data));
	for (size_t size = 0; size <= 100; size++) {
		write_and_read(data, size);
		write_and_read(data, 60 * KiB + size);
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(short_notes_and_short_last_parts_are_padded),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}

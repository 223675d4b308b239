// SPDX-License-Identifier: GPL-2.0-only
/* Each test writes one recording in every form that can hold it, and reads that by every route. */
#include "tests/support/forge.h"
#include "tests/support/readback.h"
#include "tests/support/unit.h"

#define KERNEL 0xffffffff81000000
#define FLAGS_OFFSET 40
#define READ_GROUP (PERF_FORMAT_GROUP | PERF_FORMAT_ID)

typedef void write_fn(struct forge *forge);

/* scripts/fuzz takes these recordings as seeds. Their first byte is the fuzzer's. */
static void keep_as_seed(const struct forge *forge)
{
	u64 hash = hash_bytes(0, forge->bytes.data, forge->bytes.len);
	struct buf path __autobuf = {}, seed __autobuf = {};
	const char *folder = getenv("FUZZ_SEEDS");

	if (!folder || forge->bytes.len > 8 * KiB || forge->form.attr_size)
		return;
	buf__printf(&path, "%s/forged.%llx", folder, hash);
	buf__putc(&seed, hash);
	buf__add(&seed, forge->bytes.data, forge->bytes.len);
	save_bytes(buf__string(&path), seed.data, seed.len);
}

static bool has_fitting_messages(struct readback *back)
{
	const char *messages = buf__string(&back->messages);

	if (back->session.reader.stats.by_type[RECORD_AUXTRACE])
		return strstr(messages, "holds a hardware trace") && !strchr(messages, '\n')[1];
	return !*messages;
}

static void expect_form(struct forge_form form, write_fn *write, const char *samples)
{
	struct forge forge __autoforge = { form };

	write(&forge);
	forge__finish(&forge);
	keep_as_seed(&forge);
	for (int route = 0; route < NR_ROUTES; route++) {
		struct readback back __autoreadback = { route, .jobs = 1 + route };

		readback__run(&back, forge.bytes.data, forge.bytes.len);
		if (back.err || !has_fitting_messages(&back) ||
		    !streq(buf__string(&back.samples), samples))
			fail_msg("big-endian %d, pipe %d, attr %u, packing %u, route %d: %s\n%s",
				 form.is_big_endian, form.is_pipe, form.attr_size, form.packing,
				 route, buf__string(&back.messages), buf__string(&back.samples));
	}
}

static void expect_unpacked(write_fn *write, const char *samples)
{
	for (int i = 0; i < 4; i++)
		expect_form((struct forge_form){ i & 1, i & 2 }, write, samples);
}

/* Seven bytes to a compressed record, so that frames, blocks and inner records all span them. */
static void expect(write_fn *write, const char *samples)
{
	expect_unpacked(write, samples);
	for (int i = 0; i < 8; i++)
		expect_form((struct forge_form){ i & 1, i & 2, .packed_size = 7,
						 .packing = i & 4 ? RECORD_COMPRESSED2 :
								    RECORD_COMPRESSED },
			    write, samples);
}

static void begin(struct forge *forge, struct perf_event_attr attr)
{
	forge__event(forge, attr);
	forge__comm(forge, 7, "app");
	forge__mmap(forge, 7, 0x1000, 0x1000, 0x5000, "/bin/app");
}

static void sample_at(struct forge *forge, u64 ip)
{
	forge__sample(forge, (struct forged_sample){ .pid = 7, .ip = ip });
}

static void write_two_events(struct forge *forge)
{
	begin(forge, forged_attr(0));
	forge__event(forge, forged_attr(PERF_SAMPLE_ADDR | PERF_SAMPLE_CALLCHAIN));
	sample_at(forge, 0x1010);
	forge__sample(forge,
		      (struct forged_sample){ 1, 7, .ip = 0x1020, .period = 9,
					      .chain = WORDS(PERF_CONTEXT_USER, 0x1020, 0x30) });
}

#define TWO_EVENTS "app 0*1 5010@app\napp 1*9 5020@app -512 5020@app 30\n"

TEST(every_container)
{
	expect(write_two_events, TWO_EVENTS);
}

TEST(every_attr_size)
{
	for (u32 size = PERF_ATTR_SIZE_VER0; size <= 256; size += 8) {
		for (int i = 0; i < 4; i++)
			expect_form((struct forge_form){ i & 1, i & 2, size }, write_two_events,
				    TWO_EVENTS);
	}
}

static void write_rings(struct forge *forge)
{
	begin(forge, forged_attr(0));
	forge->now = 20;
	sample_at(forge, 0x1002);
	forge->now = 40;
	sample_at(forge, 0x1004);
	forge__round(forge);

	/* Another CPU's ring, read a round late. */
	forge->now = 10;
	sample_at(forge, 0x1001);
	forge->now = 30;
	forge__comm(forge, 7, "new");
	forge__mmap(forge, 7, 0x1000, 0x1000, 0, "/bin/new");
	forge__round(forge);
}

TEST(rings_are_merged_by_time)
{
	expect(write_rings, "app 0*1 5001@app\napp 0*1 5002@app\nnew 0*1 4@new\n");
}

static void write_timeless(struct forge *forge)
{
	struct perf_event_attr attr = { .sample_type = PERF_SAMPLE_IP | PERF_SAMPLE_TID,
					.sample_period = 50 };

	begin(forge, attr);
	sample_at(forge, 0x1001);
	forge__comm(forge, 7, "new");
	sample_at(forge, 0x1002);
}

TEST(without_times_position_decides)
{
	expect(write_timeless, "app 0*50 5001@app\nnew 0*50 5002@app\n");
}

static void add_filler(struct forge *forge, u32 type, size_t size)
{
	forge__begin(forge, type, 0);
	buf__fill(&forge->records, 0xa5, size);
	forge__end(forge);
}

static void write_unknown(struct forge *forge)
{
	static const u32 types[] = { 23, 63,	 RECORD_SCHEDSTAT_CPU, RECORD_SCHEDSTAT_DOMAIN,
				     87, U32_MAX };

	begin(forge, forged_attr(0));
	for (size_t i = 0; i < ARRAY_SIZE(types); i++)
		add_filler(forge, types[i], 8 * i + i % 2);
	add_filler(forge, RECORD_BPF_METADATA, 512 + 8 + 64 + 256);
	add_filler(forge, RECORD_EVENT_TYPE, 72);
	forge__note(forge, 999, "from the future", 15);
	sample_at(forge, 0x1001);

	for (u32 bit = NR_FEATURES; bit <= 36; bit++)
		forge__string_feature(forge, bit, "new");
	forge__string_feature(forge, 200, "newer");
}

TEST(unknown_records_and_features_are_skipped)
{
	expect(write_unknown, "app 0*1 5001@app\n");
}

/* Each payload is made of records, which must not be taken for real ones. */
static void write_payloads(struct forge *forge)
{
	static const size_t sizes[] = { 0, 56, 56 * 20000 };

	begin(forge, forged_attr(0));
	for (size_t i = 0; i < ARRAY_SIZE(sizes); i++) {
		forge__begin(forge, RECORD_AUXTRACE, 0);
		forge__u64(forge, sizes[i]);
		buf__fill(&forge->records, 0, 32);
		forge__end(forge);
		for (size_t end = forge->records.len + sizes[i]; forge->records.len < end;)
			sample_at(forge, 0xbad);
		sample_at(forge, 0x1000 + i);
	}

	forge__begin(forge, RECORD_TRACING_DATA, 0);
	forge__u32(forge, 56);
	forge__u32(forge, 0);
	forge__end(forge);
	sample_at(forge, 0xbad);
	sample_at(forge, 0x1003);
}

TEST(payloads_follow_their_records)
{
	expect_unpacked(write_payloads,
			"app 0*1 5000@app\napp 0*1 5001@app\napp 0*1 5002@app\napp 0*1 5003@app\n");
}

static void write_empty_bpf_sections(struct forge *forge)
{
	write_two_events(forge);
	forge__feature(forge, forge->form.is_big_endian ? FEATURE_BPF_BTF : FEATURE_BPF_PROG_INFO);
	forge__feature(forge, forge->form.is_big_endian ? FEATURE_BPF_PROG_INFO : FEATURE_BPF_BTF);
	forge__u32(forge, 0);
}

TEST(bpf_sections_of_0_or_4_bytes_are_empty)
{
	expect(write_empty_bpf_sections, TWO_EVENTS);
}

/* Stale bytes that look like a sample_id from the far future. */
static void inflate_last_record(struct forge *forge)
{
	u64 now = forge->now;

	forge->now = BIT(60);
	forge__sample_id(forge, 666);
	forge__end(forge);
	forge->now = now;
}

static void write_inflated(struct forge *forge)
{
	begin(forge, forged_attr(0));
	forge__event(forge, forged_attr(0));
	forge__ksymbol(forge, KERNEL, 64, 0, "bpf_prog_00000000000000aa_f");
	inflate_last_record(forge);
	forge__prog_load(forge, 5, 0xaa);
	inflate_last_record(forge);

	forge__begin(forge, PERF_RECORD_TEXT_POKE, 0);
	forge__u64(forge, KERNEL);
	forge__u16(forge, 5);
	forge__u16(forge, 5);
	forge__bytes(forge, "beforeafter", 12);
	forge__sample_id(forge, 1);
	inflate_last_record(forge);
	forge__round(forge);

	/* These two stay in order only if the time above was not believed. */
	forge->now = 200;
	sample_at(forge, KERNEL + 2);
	forge__round(forge);
	forge->now = 100;
	sample_at(forge, KERNEL + 1);
}

TEST(inflated_records_have_their_id_after_the_payload)
{
	expect(write_inflated, "app 0*1 ffffffff81000001@bpf_prog_00000000000000aa_f#5\n"
			       "app 0*1 ffffffff81000002@bpf_prog_00000000000000aa_f#5\n");
}

static void deferred_sample(struct forge *forge, u32 pid, u64 ip, u64 cookie)
{
	forge__sample(forge,
		      (struct forged_sample){
			      .pid = pid,
			      .ip = ip,
			      .chain = WORDS(PERF_CONTEXT_KERNEL, CONTEXT_USER_DEFERRED, cookie) });
}

static void write_deferred(struct forge *forge)
{
	struct perf_event_attr attr = forged_attr(PERF_SAMPLE_CALLCHAIN);

	/* defer_callchain, which the installed header may not have yet. */
	((u8 *)&attr)[FLAGS_OFFSET + 38 / 8] |= HOST_IS_BIG_ENDIAN ? 0x80 >> 38 % 8 : BIT(38 % 8);
	begin(forge, attr);
	deferred_sample(forge, 7, 0xa, 1); /* its record is lost */
	deferred_sample(forge, 7, 0xb, 2);
	deferred_sample(forge, 8, 0xc, 2); /* another thread, which never returns */
	deferred_sample(forge, 7, 0xd, 2);
	forge__round(forge);
	forge__round(forge);
	forge__deferred(forge, 7, 2, WORDS(0x1001, 0x1002));
	forge__deferred(forge, 9, 3, WORDS(0x1003));
}

TEST(deferred_chains_are_joined)
{
	expect(write_deferred, "app 0*1 a -128\n"
			       "app 0*1 b -128 -512 5001@app 5002@app\n"
			       "app 0*1 d -128 -512 5001@app 5002@app\n"
			       "? 0*1 c -128\n");
}

static void write_group(struct forge *forge)
{
	struct perf_event_attr attr = forged_attr(PERF_SAMPLE_READ);
	const u64 values[][2] = { { 10, 3 }, { 25, 3 }, { 26, 10 } };

	attr.read_format = READ_GROUP | PERF_FORMAT_TOTAL_TIME_ENABLED | PERF_FORMAT_LOST;
	begin(forge, attr);
	forge__event(forge, attr);
	for (size_t i = 0; i < ARRAY_SIZE(values); i++)
		forge__sample(forge, (struct forged_sample){
					     .pid = 7,
					     .ip = i,
					     .counters = WORDS(2, 999, values[i][0], forge__id(0),
							       0, values[i][1], forge__id(1), 0) });
}

TEST(a_group_read_is_a_sample_of_each_member_that_moved)
{
	expect(write_group, "app 0*10 0\napp 1*3 0\napp 0*15 1\napp 0*1 2\napp 1*7 2\n");
}

static void write_inherited_counter(struct forge *forge)
{
	struct perf_event_attr attr = forged_attr(PERF_SAMPLE_READ);
	const u64 readings[][2] = { { 7, 10 }, { 8, 4 }, { 7, 11 } };

	attr.read_format = PERF_FORMAT_ID | PERF_FORMAT_TOTAL_TIME_RUNNING;
	attr.inherit = 1;
	begin(forge, attr);
	for (size_t i = 0; i < ARRAY_SIZE(readings); i++)
		forge__sample(forge, (struct forged_sample){ .pid = readings[i][0],
							     .counters = WORDS(readings[i][1], 999,
									       forge__id(0)) });
}

TEST(inherited_counters_count_per_thread)
{
	expect(write_inherited_counter, "app 0*10 0\n? 0*4 0\napp 0*1 0\n");
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(every_container),
		cmocka_unit_test(every_attr_size),
		cmocka_unit_test(rings_are_merged_by_time),
		cmocka_unit_test(without_times_position_decides),
		cmocka_unit_test(unknown_records_and_features_are_skipped),
		cmocka_unit_test(payloads_follow_their_records),
		cmocka_unit_test(bpf_sections_of_0_or_4_bytes_are_empty),
		cmocka_unit_test(inflated_records_have_their_id_after_the_payload),
		cmocka_unit_test(deferred_chains_are_joined),
		cmocka_unit_test(a_group_read_is_a_sample_of_each_member_that_moved),
		cmocka_unit_test(inherited_counters_count_per_thread),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}

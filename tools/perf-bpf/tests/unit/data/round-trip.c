// SPDX-License-Identifier: GPL-2.0-only
/* Whatever the writer is given, in whichever form, the reader must give back. Seeded at random. */
#include <sys/mman.h>

#include "base/file.h"
#include "data/feature.h"
#include "data/writer.h"
#include "tests/support/forge.h"
#include "tests/support/readback.h"
#include "tests/support/unit.h"

#define NR_SEEDS 120

struct trip {
	u64 random;
	struct perf_env env;
	struct writer writer;
	struct forge forge; /* for the samples, which only the kernel writes otherwise */
	struct buf samples;
	struct buf file;
};

static u64 pick(struct trip *trip, u64 limit)
{
	return random_below(&trip->random, limit);
}

/* Mostly small, but now and then enough for several records. */
static size_t pick_size(struct trip *trip)
{
	return 1 + pick(trip, pick(trip, 16) ? 300 : 150000);
}

static void *scribble(struct trip *trip, void *bytes, size_t size)
{
	for (size_t i = 0; i < size; i++)
		((u8 *)bytes)[i] = 1 + pick(trip, 255);
	return bytes;
}

static const char *pick_text(struct trip *trip)
{
	size_t len = 1 + pick(trip, 130);

	return scribble(trip, arena__alloc(&trip->env.arena, len + 1), len);
}

static void add_event(struct trip *trip)
{
	u64 optional = PERF_SAMPLE_ADDR | PERF_SAMPLE_ID | PERF_SAMPLE_STREAM_ID |
		       PERF_SAMPLE_CALLCHAIN;
	struct perf_event_attr attr = forged_attr(pick(trip, U32_MAX) & optional);
	union full_attr full = { .config4 = 0 };
	struct event *event;

	attr.config1 = pick(trip, U64_MAX);
	attr.precise_ip = pick(trip, 4);
	attr.sig_data = pick(trip, 2);
	memcpy(&full, &attr, sizeof(attr));
	assert_int_equal(event_list__add(&trip->env.events, &full, &event), 0);
	assert_int_equal(event_list__add_id(&trip->env.events, event,
					    forge__id(forge__event(&trip->forge, attr))),
			 0);
	assert_int_equal(event__set_name(event, pick_text(trip)), 0);
}

static void describe_machine(struct trip *trip)
{
	struct perf_env *env = &trip->env;

	env->hostname = pick_text(trip);
	env->os_release = pick_text(trip);
	env->arch = pick_text(trip);
	env->nr_cpus_available = 1 + pick(trip, 999);
	env->total_memory_kb = pick(trip, U64_MAX);
	assert_int_equal(word_list__split(&env->cmdline, pick_text(trip)), 0);
	for (u64 nr = 1 + pick(trip, 4); nr; nr--)
		add_event(trip);
}

static void add_prog(struct trip *trip)
{
	struct bpf_prog_info info = {
		.id = trip->env.nr_progs + 1,
		.btf_id = trip->env.nr_progs + 1,
		.jited_prog_len = pick_size(trip),
		.xlated_prog_len = 8 * pick(trip, 50),
		.nr_jited_ksyms = pick(trip, 4),
		.nr_line_info = pick(trip, 50),
		.line_info_rec_size = 16 + 4 * pick(trip, 2),
	};
	struct prog *prog = prog__new(&info, PROG_ALL_ARRAYS);
	size_t btf_size = pick_size(trip);
	void *btf __autofree = scribble(trip, malloc(btf_size), btf_size);

	/* Item by item, since the padding after an array does not survive. */
	for (int array = 0; array < NR_PROG_ARRAYS; array++) {
		for (u32 i = 0; i < prog__count(prog, array); i++)
			scribble(trip, (void *)prog__item(prog, array, i), 1);
	}
	assert_true(perf_env__insert_prog(&trip->env, prog));
	assert_int_equal(perf_env__insert_btf(&trip->env, info.btf_id, btf, btf_size), 0);
	assert_int_equal(writer__add_progs(&trip->writer, &trip->env), 0);
}

static void add_build_id(struct trip *trip)
{
	struct build_id_entry entry = { pick_text(trip), PERF_RECORD_MISC_USER };

	entry.id.size = 1 + pick(trip, BUILD_ID_MAX);
	scribble(trip, entry.id.bytes, entry.id.size);
	assert_int_equal(perf_env__add_build_id(&trip->env, &entry), 0);
	assert_int_equal(writer__add_build_ids(&trip->writer), 0);
}

static void add_kallsyms(struct trip *trip)
{
	size_t size = pick_size(trip);
	void *bytes = scribble(trip, buf__extend(&trip->env.kallsyms, size), size);

	assert_int_equal(writer__add_note(&trip->writer, NOTE_KALLSYMS, bytes, size), 0);
}

/* Each run of samples is in a mapping and under a name that the product's code has written. */
static void add_samples(struct trip *trip)
{
	struct sideband record = { PERF_RECORD_COMM, .event = trip->env.events.all.items[0] };
	struct buf *records = &trip->forge.records;
	u64 pgoff = pick(trip, GiB);

	record.id = (struct sample_id){ .time = ++trip->forge.now, .id = forge__id(0) };
	record.comm = (struct comm_record){ 7, 7, &"a_long_name"[pick(trip, 10)] };
	sideband__write(&record, records);

	for (u64 nr = pick(trip, 200); nr; nr--) {
		struct forged_sample sample = { pick(trip, trip->env.events.all.nr), 7 };
		struct sideband mmap = { PERF_RECORD_MMAP2, PERF_RECORD_MISC_USER, record.event };

		mmap.id = (struct sample_id){ .time = ++trip->forge.now, .id = forge__id(0) };
		mmap.mmap = (struct mmap_record){ 7, 7, 0, MiB, ++pgoff, .path = "/file" };
		sideband__write(&mmap, records);

		sample.ip = pick(trip, MiB);
		forge__sample(&trip->forge, sample);
		buf__printf(&trip->samples, "%s %u*1 %llx@file\n", record.comm.name, sample.event,
			    sample.ip + pgoff);
	}
	assert_int_equal(writer__add(&trip->writer, records->data, records->len), 0);
	records->len = 0;
}

static void write_recording(struct trip *trip, u64 seed, bool is_finished)
{
	static void (*const steps[])(struct trip *) = { add_prog, add_build_id, add_kallsyms,
							add_samples };
	int fd __autoclose = memfd_create("recording", 0);

	trip->random = seed << 32;
	trip->forge.form.is_big_endian = HOST_IS_BIG_ENDIAN;
	trip->writer = (struct writer){ &trip->env, { seed & 1 }, "recording", fd, seed & 2 };

	describe_machine(trip);
	assert_int_equal(writer__start(&trip->writer), 0);
	add_samples(trip);
	for (u64 nr = pick(trip, 20); nr; nr--)
		steps[pick(trip, ARRAY_SIZE(steps))](trip);
	assert_int_equal((is_finished ? writer__finish : writer__flush)(&trip->writer), 0);

	assert_int_equal(lseek(fd, 0, SEEK_SET), 0);
	assert_int_equal(file__read_fd(fd, &trip->file), 0);
}

static void trip__deinit(struct trip *trip)
{
	buf__deinit(&trip->file);
	buf__deinit(&trip->samples);
	forge__deinit(&trip->forge);
	writer__deinit(&trip->writer);
	perf_env__deinit(&trip->env);
}

static void assert_same_bytes(const struct buf *a, const struct buf *b)
{
	assert_int_equal(a->len, b->len);
	assert_memory_equal(a->data, b->data, a->len);
}

/* Two envs are alike if they would be written alike. */
static void assert_same_env(const struct perf_env *written, const struct perf_env *read)
{
	for (int bit = 1; bit < NR_FEATURES; bit++) {
		struct buf before __autobuf = {}, after __autobuf = {};

		if (bit == FEATURE_COMPRESSED)
			continue;
		feature__write(bit, written, &before);
		feature__write(bit, read, &after);
		if (before.len != after.len)
			fail_msg("%s differs", feature__name(bit));
		assert_same_bytes(&before, &after);
	}
	assert_same_bytes(&written->kallsyms, &read->kallsyms);
}

static void check_seed(u64 seed, bool is_finished)
{
	struct readback back __autoreadback = { seed % NR_ROUTES };
	struct trip trip __cleanup(trip__deinit) = {};

	write_recording(&trip, seed, is_finished);
	readback__run(&back, trip.file.data, trip.file.len);

	assert_int_equal(back.err, 0);
	if (is_finished)
		assert_string_equal(buf__string(&back.messages), "");
	else if (!trip.writer.is_pipe)
		assert_contains(buf__string(&back.messages), "was cut short");
	assert_same_bytes(&trip.samples, &back.samples);
	assert_same_env(&trip.env, &back.session.env);
}

TEST(a_finished_recording_gives_back_everything)
{
	for (u64 seed = 0; seed < NR_SEEDS; seed++)
		check_seed(seed, true);
}

TEST(so_does_one_whose_recorder_was_killed)
{
	for (u64 seed = NR_SEEDS; seed < 2 * NR_SEEDS; seed++)
		check_seed(seed, false);
}

TEST(a_cut_one_gives_back_its_beginning)
{
	for (u64 seed = 0; seed < NR_SEEDS; seed++) {
		struct readback back __autoreadback = { seed % NR_ROUTES };
		struct trip trip __cleanup(trip__deinit) = {};
		size_t start;

		write_recording(&trip, seed, true);
		start = trip.writer.is_pipe ? PIPE_HEADER_SIZE : trip.writer.header.data.offset;

		/* No record ends at an odd offset, so even a pipe can tell. */
		readback__run(&back, trip.file.data,
			      (start + pick(&trip, trip.file.len - start - 1)) | 1);
		assert_int_equal(back.err, 0);
		assert_contains(buf__string(&back.messages), "was cut short");
		assert_true(starts_with(buf__string(&trip.samples), buf__string(&back.samples)));
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(a_finished_recording_gives_back_everything),
		cmocka_unit_test(so_does_one_whose_recorder_was_killed),
		cmocka_unit_test(a_cut_one_gives_back_its_beginning),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}

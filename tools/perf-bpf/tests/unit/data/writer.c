// SPDX-License-Identifier: GPL-2.0-only
/* What the writer writes is read back the same, however little room it had. */
#include "data/writer.h"

#include <signal.h>
#include <sys/mman.h>
#include <sys/resource.h>

#include "base/file.h"
#include "format/record.h"
#include "format/sideband.h"
#include "tests/support/readback.h"
#include "tests/support/unit.h"

struct plan {
	struct writer_opts opts;
	bool is_pipe;
	u64 seed;
	u32 nr_samples, nr_progs, code_size;
};

struct written {
	struct buf bytes;
	struct buf lines; /* as struct readback has them */
	u64 header_size, records_end;
	int err;
};

static void written__deinit(struct written *written)
{
	buf__deinit(&written->bytes);
	buf__deinit(&written->lines);
}

static u8 code_byte(u32 id, u32 at)
{
	return hash_u64((u64)id << 32 | at);
}

static int add_prog(struct writer *writer, u32 id, u32 size)
{
	struct bpf_prog_info info = { .id = id, .btf_id = id / 2 + 1, .jited_prog_len = size };
	struct prog *prog = prog__new(&info, PROG_ALL_ARRAYS);
	struct perf_env env __cleanup(perf_env__deinit) = {};

	for (u32 at = 0; at < size; at++)
		((u8 *)prog->data)[at] = code_byte(id, at);
	perf_env__insert_prog(&env, prog);
	assert_int_equal(perf_env__insert_btf(&env, info.btf_id, "types", 5), 0);

	/* The second time adds nothing. */
	return writer__add_progs(writer, &env) ?: writer__add_progs(writer, &env);
}

static int add_sample(struct writer *writer, u64 time, u64 *seed, struct buf *lines)
{
	size_t begin = record__begin(&writer->records, PERF_RECORD_SAMPLE, PERF_RECORD_MISC_USER);
	u64 ip = 1 + random_below(seed, 64), depth = random_below(seed, 40);

	buf__add(&writer->records, (u64[]){ ip, 7ULL << 32 | 7, time, depth }, 4 * sizeof(u64));
	buf__printf(lines, "app 0*1 %llx", ip);
	while (depth--) {
		buf__u64(&writer->records, ip + depth);
		buf__printf(lines, " %llx", ip + depth);
	}
	buf__putc(lines, '\n');
	record__end(&writer->records, begin);
	return random_below(seed, 8) ? writer__added(writer) : writer__flush(writer);
}

static void describe(struct perf_env *env)
{
	struct perf_event_attr attr = {
		.type = PERF_TYPE_SOFTWARE,
		.sample_period = 1,
		.sample_type = PERF_SAMPLE_IP | PERF_SAMPLE_TID | PERF_SAMPLE_TIME |
			       PERF_SAMPLE_CALLCHAIN,
		.sample_id_all = true,
	};
	union full_attr full = { .config4 = 0 };
	struct event *event;

	memcpy(&full, &attr, sizeof(attr));
	assert_int_equal(event_list__add(&env->events, &full, &event), 0);
	assert_int_equal(event_list__add_id(&env->events, event, 1), 0);
	assert_int_equal(event__set_name(event, "mine"), 0);
	env->hostname = "host";
}

static int write_all(struct writer *writer, const struct plan *plan, struct written *written)
{
	struct sideband comm = { PERF_RECORD_COMM, .comm = { 7, 7, "app" } };
	int err = writer__start(writer);
	u64 seed = plan->seed;

	written->header_size = writer->size;
	comm.event = writer->env->events.all.items[0];
	sideband__write(&comm, &writer->records);

	for (u32 i = 1; !err && i <= plan->nr_progs; i++)
		err = add_prog(writer, i, plan->code_size);
	for (u32 i = 1; !err && i <= plan->nr_samples; i++)
		err = add_sample(writer, i, &seed, &written->lines);

	err = err ?: writer__flush(writer);
	written->records_end = writer->size;
	return err ?: writer__finish(writer);
}

/* With a limit on the size of files, which fails a write just as a full disk does. */
static struct written write_within(const struct plan *plan, u64 room)
{
	struct perf_env env __cleanup(perf_env__deinit) = {};
	int fd __autoclose = memfd_create("recording", 0);
	struct writer writer = { &env, plan->opts, "recording", fd, plan->is_pipe };
	struct written written = {};
	struct rlimit limit;

	describe(&env);
	getrlimit(RLIMIT_FSIZE, &limit);
	setrlimit(RLIMIT_FSIZE, &(struct rlimit){ min(room, limit.rlim_max), limit.rlim_max });
	written.err = write_all(&writer, plan, &written);
	setrlimit(RLIMIT_FSIZE, &limit);

	assert_true(writer.progs.recent.room < 2 * MiB);
	writer__deinit(&writer);
	lseek(fd, 0, SEEK_SET);
	assert_int_equal(file__read_fd(fd, &written.bytes), 0);
	return written;
}

static void assert_progs(const struct perf_env *env, const struct plan *plan)
{
	assert_int_equal(env->nr_progs, plan->nr_progs);
	assert_int_equal(env->nr_btfs, plan->nr_progs / 2 + 1);
	for (u32 id = 1; id <= plan->nr_progs; id++) {
		const u8 *code = prog__item(perf_env__find_prog(env, id), PROG_JITED_INSNS, 0);

		for (u32 at = 0; at < plan->code_size; at++)
			assert_true(code[at] == code_byte(id, at));
	}
}

TEST(write_then_read_gives_the_same)
{
	for (u64 seed = 0; seed < 24; seed++) {
		u64 random = seed;
		struct plan plan = {
			.opts = { .zstd_level = seed % 2, .no_notes = seed % 6 >= 4 },
			.is_pipe = seed % 6 < 2,
			.seed = seed,
			.nr_samples = random_below(&random, 3000),
			.nr_progs = 1 + random_below(&random, 40),
			.code_size = 1 + random_below(&random, 150 * KiB),
		};
		struct written written __cleanup(written__deinit) = write_within(&plan, U64_MAX);
		struct readback back __autoreadback = {};

		assert_int_equal(written.err, 0);
		readback__run(&back, written.bytes.data, written.bytes.len);
		assert_string_equal(buf__string(&back.messages), "");
		assert_string_equal(buf__string(&back.samples), buf__string(&written.lines));
		assert_string_equal(back.session.env.hostname, "host");
		assert_string_equal(back.session.env.events.all.items[0]->name, "mine");
		assert_progs(&back.session.env, &plan);

		/* The latest perf insists on it, even of compressed records. */
		assert_int_equal(written.records_end % sizeof(u64), 0);
	}
}

static void run_out_of_room_everywhere(u32 zstd_level)
{
	struct plan plan = { { zstd_level }, .nr_samples = 12, .nr_progs = 1, .code_size = 16 };
	struct written whole __cleanup(written__deinit) = write_within(&plan, U64_MAX);

	for (u64 room = whole.header_size; room < whole.bytes.len; room++) {
		struct written written __cleanup(written__deinit) = write_within(&plan, room);
		struct readback back __autoreadback = {}, ideal __autoreadback = {};

		assert_int_equal(written.err, -EFBIG);
		readback__run(&back, written.bytes.data, written.bytes.len);
		assert_int_equal(back.err, 0);
		assert_contains(buf__string(&back.messages), "was cut short");

		/* No sample that fitted is lost. */
		readback__run(&ideal, whole.bytes.data, room);
		assert_string_equal(buf__string(&back.samples), buf__string(&ideal.samples));
		if (room >= whole.records_end)
			assert_progs(&back.session.env, &plan);
	}
}

TEST(a_full_disk_at_any_byte)
{
	run_out_of_room_everywhere(0);
}

TEST(a_full_disk_at_any_compressed_byte)
{
	run_out_of_room_everywhere(1);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(write_then_read_gives_the_same),
		cmocka_unit_test(a_full_disk_at_any_byte),
		cmocka_unit_test(a_full_disk_at_any_compressed_byte),
	};

	signal(SIGXFSZ, SIG_IGN);
	return cmocka_run_group_tests(tests, NULL, NULL);
}

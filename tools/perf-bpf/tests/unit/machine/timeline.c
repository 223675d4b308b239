// SPDX-License-Identifier: GPL-2.0-only
/*
 * Random histories, written as a recorder would and read back, must agree with a naive model: one
 * that knows only the present, keeps a table of pages for each process, and copies it at a fork.
 */
#include <stdio.h>

#include "tests/support/forge.h"
#include "tests/support/readback.h"
#include "tests/support/unit.h"

#define NR_SEEDS 300
#define NR_PIDS 6
#define NR_PAGES 24
#define NR_CPUS 3
#define PAGE 0x1000
#define JIT 0xffffffffc0000000

struct page {
	char owner[48]; /* "" if nothing is mapped */
	u64 shift; /* from an address to what is printed for it */
};

struct process {
	char comm[16];
	struct page pages[NR_PAGES];
};

struct model {
	u64 random;
	struct process processes[NR_PIDS + 1];
	struct page kernel[NR_PAGES];
	u32 nr_progs;

	struct forge forge;
	struct buf rings[NR_CPUS];
	struct buf expected;
};

static u64 pick(struct model *model, u64 limit)
{
	return random_below(&model->random, limit);
}

static void map_pages(struct page *pages, u64 first, u64 nr, const char *owner, u64 shift)
{
	for (u64 i = first; i < first + nr; i++) {
		snprintf(pages[i].owner, sizeof(pages[i].owner), "%s", owner);
		pages[i].shift = shift;
	}
}

static void do_mmap(struct model *model, u32 pid)
{
	static const char *const paths[] = { "/a", "/b", "/c" };
	u64 first = pick(model, NR_PAGES), nr = 1 + pick(model, NR_PAGES - first);
	u64 shift = pick(model, 2) * 0x100000; /* so often the same, as when a mapping grows */
	const char *path = paths[pick(model, ARRAY_SIZE(paths))];

	forge__mmap(&model->forge, pid, first * PAGE, nr * PAGE, first * PAGE + shift, path);
	map_pages(model->processes[pid].pages, first, nr, path + 1, shift);
}

static void do_load(struct model *model)
{
	u64 first = pick(model, NR_PAGES), nr = 1 + pick(model, min(NR_PAGES - first, 3));
	u64 tag = pick(model, 3);
	char name[32], owner[48];

	snprintf(name, sizeof(name), "bpf_prog_%016llx", tag);
	snprintf(owner, sizeof(owner), "%s#%u", name, ++model->nr_progs);
	forge__ksymbol(&model->forge, JIT + first * PAGE, nr * PAGE, 0, name);
	forge__prog_load(&model->forge, model->nr_progs, tag);
	map_pages(model->kernel, first, nr, owner, 0);
}

static u64 pick_address(struct model *model, const struct process *process)
{
	u64 offset = pick(model, NR_PAGES) * PAGE + pick(model, 2) * (PAGE - 1);
	u64 addr = pick(model, 3) ? offset : JIT + offset;
	const struct page *page = &(addr == offset ? process->pages : model->kernel)[offset / PAGE];

	buf__printf(&model->expected, " %llx%s%s", addr + page->shift, *page->owner ? "@" : "",
		    page->owner);
	return addr;
}

static void do_sample(struct model *model, u32 pid)
{
	const struct process *process = &model->processes[pid];
	struct forged_sample sample = { pick(model, 2), pid };
	u64 chain[8];

	sample.period = 1 + pick(model, 1000);
	buf__printf(&model->expected, "%s %u*%llu", *process->comm ? process->comm : "?",
		    sample.event, sample.period);
	sample.ip = pick_address(model, process);
	sample.chain = (struct forged_words){ chain, sample.event ? pick(model, 8) : 0 };
	for (size_t i = 0; i < sample.chain.nr; i++)
		chain[i] = pick_address(model, process);
	buf__putc(&model->expected, '\n');
	forge__sample(&model->forge, sample);
}

static void do_something(struct model *model)
{
	u32 pid = 1 + pick(model, NR_PIDS), other = 1 + (pid + pick(model, NR_PIDS - 1)) % NR_PIDS;
	struct process *process = &model->processes[pid];

	switch (pick(model, 12)) {
	case 0:
		snprintf(process->comm, sizeof(process->comm), "name%llu", pick(model, 100));
		forge__comm(&model->forge, pid, process->comm);
		break;
	case 1:
		*process = model->processes[other];
		forge__fork(&model->forge, pid, other);
		break;
	case 2:
		do_load(model);
		break;
	case 3 ... 5:
		do_mmap(model, pid);
		break;
	default:
		do_sample(model, pid);
	}
}

static void end_round(struct model *model)
{
	for (int cpu = 0; cpu < NR_CPUS; cpu++) {
		buf__add(&model->forge.records, model->rings[cpu].data, model->rings[cpu].len);
		buf__deinit(&model->rings[cpu]);
	}
	forge__round(&model->forge);
}

/* A recorder empties one ring after another, so some of what happens meanwhile waits a round. */
static void run_round(struct model *model, size_t nr_steps)
{
	struct buf *records = &model->forge.records, late __autobuf = {};

	for (size_t step = 0; step < nr_steps; step++) {
		size_t before = records->len, cpu = pick(model, NR_CPUS);
		bool is_late = !cpu && step > nr_steps / 2;

		do_something(model);
		buf__add(is_late ? &late : &model->rings[cpu], records->data + before,
			 records->len - before);
		records->len = before;
	}
	end_round(model);
	buf__add(&model->rings[0], late.data, late.len);
}

static void check_seed(u64 seed, size_t nr_rounds, size_t most_steps)
{
	static const u32 packings[] = { 0, 0, RECORD_COMPRESSED, RECORD_COMPRESSED2 };
	struct readback back __autoreadback = { seed % NR_ROUTES, .jobs = 1 + seed / 3 % 3 };
	struct model *model __autofree = calloc(1, sizeof(*model));
	struct forge *forge = &model->forge;

	model->random = seed << 32;
	forge->form = (struct forge_form){ seed & 1, seed & 2, .packing = packings[seed / 4 % 4] };
	forge__event(forge, forged_attr(0));
	forge__event(forge, forged_attr(PERF_SAMPLE_CALLCHAIN | PERF_SAMPLE_STREAM_ID));
	while (nr_rounds--)
		run_round(model, pick(model, most_steps));
	end_round(model);

	forge__finish(forge);
	readback__run(&back, forge->bytes.data, forge->bytes.len);
	if (back.err || back.messages.len ||
	    !streq(buf__string(&back.samples), buf__string(&model->expected)))
		fail_msg("seed %llu disagrees. %s", seed, buf__string(&back.messages));

	buf__deinit(&model->expected);
	forge__deinit(forge);
}

TEST(short_histories)
{
	for (u64 seed = 0; seed < NR_SEEDS; seed++)
		check_seed(seed, 10, 60);
}

/* Long enough to take several batches, and to reuse the reader's blocks. */
TEST(long_histories)
{
	for (u64 seed = 0; seed < 16; seed += 5)
		check_seed(seed, 40, 5000);
}

/* This would take gigabytes if each announcement covered all the earlier ones again. */
TEST(a_growing_mapping_costs_the_same_at_each_step)
{
	const struct dso heap = { DSO_ANON };
	struct address_space space = {};
	struct arena arena = {};
	struct span valid = ALL_TIME;

	for (u64 step = 1; step <= 100000; step++) {
		struct mapping up = { GiB, GiB + step * PAGE, .dso = &heap };
		struct mapping down = { 9 * GiB - step * PAGE, 9 * GiB, .dso = &heap };

		assert_int_equal(address_space__map(&space, &arena, &up, step), 0);
		assert_int_equal(address_space__map(&space, &arena, &down, step), 0);
		assert_ptr_equal(address_space__find(&space, GiB, step, &valid),
				 address_space__find(&space, GiB, 1, &valid));
	}
	assert_null(address_space__find(&space, GiB + 5 * PAGE, 5, &valid));
	assert_non_null(address_space__find(&space, GiB + 5 * PAGE, 6, &valid));
	arena__deinit(&arena);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(short_histories),
		cmocka_unit_test(long_histories),
		cmocka_unit_test(a_growing_mapping_costs_the_same_at_each_step),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}

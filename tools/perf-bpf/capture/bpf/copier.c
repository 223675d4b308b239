// SPDX-License-Identifier: GPL-2.0-only
#include "capture/bpf/copier.h"

#include <fcntl.h>
#include <sys/syscall.h>

#include "base/file.h"
#include "base/log.h"
#include "capture/bpf/copy.h"
#include "capture/bpf/embed.h"
#include "capture/bpf/info.h"

EMBED_BPF(perf_bpf_copier, "capture/bpf/copier.bpf.o")

#define RING_NAME OUR_PROG_PREFIX "copies"

static const char *const prog_names[NR_COPIER_HOOKS] = {
	[HOOK_SYS_EXIT] = OUR_PROG_PREFIX "exit",
	[HOOK_FENTRY] = OUR_PROG_PREFIX "load",
};

struct bpf_copier {
	int progs[NR_COPIER_HOOKS], links[NR_COPIER_HOOKS]; /* negative if absent */
	int any_prog; /* the first of @progs to be loaded */
	int ring_map;
	struct ring_buffer *ring;

	int nr_cpus;
	struct buf *copies; /* by CPU: what has come of the current program */

	prog_copy_fn fn;
	void *ctx;
};

/*
 * Whether the kernel shows us JIT addresses. That is the same for all programs, so ask about our
 * own.
 */
static bool may_see_code(const struct bpf_copier *copier)
{
	u64 addr = 0;
	struct bpf_prog_info info = { .nr_jited_ksyms = 1, .jited_ksyms = (uintptr_t)&addr };

	return !bpf__get_info(copier->any_prog, &info) && addr;
}

static int hand_over(struct bpf_copier *copier, const struct buf *copy)
{
	struct cursor in = cursor__over(copy->data, copy->len, false);
	struct prog *prog;
	int err = prog__from_copy(&in, may_see_code(copier), &prog);

	if (err)
		return err == -ENOMEM ? err : 0;
	return copier->fn(copier->ctx, prog, in.data + in.at, cursor__left(&in));
}

/*
 * If the ring dropped a chunk, the next one's offset does not match, and the whole copy is dropped.
 */
static int add_chunk(void *ctx, void *data, size_t size)
{
	const struct copy_chunk_head *head = data;
	struct bpf_copier *copier = ctx;
	struct buf *copy;
	int err;

	if (size < sizeof(*head) || head->cpu >= (u32)copier->nr_cpus)
		return 0;
	copy = &copier->copies[head->cpu];
	if (!head->offset)
		copy->len = 0;
	if (head->offset != copy->len)
		return 0;

	buf__add(copy, head + 1, size - sizeof(*head));
	if (copy->err || !head->is_last)
		return copy->err;
	err = hand_over(copier, copy);
	buf__deinit(copy);
	return err;
}

static int configure(struct bpf_object *object, enum copier_hook hook, int ring)
{
	struct bpf_map *constants = bpf_object__find_map_by_name(object, ".rodata");
	struct bpf_map *copies = bpf_object__find_map_by_name(object, RING_NAME);
	struct bpf_program *program;
	u64 syscall_nr = SYS_bpf;
	int err;

	bpf_object__for_each_program(program, object)
		bpf_program__set_autoload(program,
					  streq(bpf_program__name(program), prog_names[hook]));
	err = bpf_map__set_initial_value(constants, &syscall_nr, sizeof(syscall_nr));
	return err ?: bpf_map__reuse_fd(copies, ring);
}

int bpf_copier__load(struct bpf_copier *copier, enum copier_hook hook)
{
	struct bpf_program *program;
	struct bpf_object *object;
	int err;

	if (copier->progs[hook] >= 0)
		return 0;
	object = perf_bpf_copier__open();
	if (!object)
		return last_error();

	err = configure(object, hook, copier->ring_map) ?: bpf_object__load(object);
	if (!err) {
		program = bpf_object__find_program_by_name(object, prog_names[hook]);
		copier->progs[hook] = fcntl(bpf_program__fd(program), F_DUPFD_CLOEXEC, 0);
		err = copier->progs[hook] < 0 ? last_error() : 0;
	}
	bpf_object__close(object);
	if (!err && copier->any_prog < 0)
		copier->any_prog = copier->progs[hook];
	return err;
}

static int set_up(struct bpf_copier *copier)
{
	/* The BPF program assumes 64-bit pointers. */
	if (sizeof(long) != sizeof(u64))
		return -EOPNOTSUPP;
	copier->nr_cpus = libbpf_num_possible_cpus();
	if (copier->nr_cpus < 0)
		return copier->nr_cpus;
	copier->copies = calloc(copier->nr_cpus, sizeof(*copier->copies));
	if (!copier->copies)
		return -ENOMEM;

	copier->ring_map = bpf_map_create(BPF_MAP_TYPE_RINGBUF, RING_NAME, 0, 0, COPY_RING_SIZE,
					  NULL);
	if (copier->ring_map >= 0)
		copier->ring = ring_buffer__new(copier->ring_map, add_chunk, copier, NULL);
	return copier->ring ? 0 : last_error();
}

int bpf_copier__new(struct bpf_copier **result)
{
	struct bpf_copier *copier = calloc(1, sizeof(*copier));
	int err;

	if (!copier)
		return -ENOMEM;
	copier->ring_map = copier->any_prog = -1;
	for (int hook = 0; hook < NR_COPIER_HOOKS; hook++)
		copier->progs[hook] = copier->links[hook] = -1;

	err = set_up(copier);
	if (err)
		bpf_copier__delete(copier);
	else
		*result = copier;
	return err;
}

void bpf_copier__delete(struct bpf_copier *copier)
{
	if (!copier)
		return;
	for (int hook = 0; hook < NR_COPIER_HOOKS; hook++) {
		close_fd(&copier->links[hook]);
		close_fd(&copier->progs[hook]);
	}
	for (int cpu = 0; copier->copies && cpu < copier->nr_cpus; cpu++)
		buf__deinit(&copier->copies[cpu]);
	free(copier->copies);
	ring_buffer__free(copier->ring);
	close_fd(&copier->ring_map);
	free(copier);
}

int bpf_copier__attach(struct bpf_copier *copier, enum copier_hook hook)
{
	int err = bpf_copier__load(copier, hook);

	if (err || copier->links[hook] >= 0)
		return err;
	copier->links[hook] = bpf_raw_tracepoint_open(NULL, copier->progs[hook]);
	return copier->links[hook] < 0 ? last_error() : 0;
}

void bpf_copier__detach(struct bpf_copier *copier, enum copier_hook hook)
{
	close_fd(&copier->links[hook]);
}

int bpf_copier__fd(const struct bpf_copier *copier)
{
	return ring_buffer__epoll_fd(copier->ring);
}

int bpf_copier__take(struct bpf_copier *copier, prog_copy_fn fn, void *ctx)
{
	int nr;

	copier->fn = fn;
	copier->ctx = ctx;
	nr = ring_buffer__consume(copier->ring);
	return min(nr, 0);
}

// SPDX-License-Identifier: GPL-2.0-only
#include "capture/scriptlet/follower.h"

#include <bpf/bpf.h>
#include <sys/mman.h>

#include "base/cursor.h"
#include "base/file.h"
#include "base/log.h"
#include "capture/bpf/embed.h"
#include "capture/scriptlet/follower-abi.h"
#include "capture/system/privilege.h"

EMBED_BPF(follower_bpf, "capture/scriptlet/follower.bpf.o")

#define BITMAP_SIZE (PERF_BPF_TID_WORDS * sizeof(u64))

struct follower {
	struct bpf_object *object;
	struct bpf_link *on_fork, *on_exec;
	struct follower_state *state;
	u64 *by_kernel_tid, *by_our_tid;
	u32 exec_tid;
};

static void *map_memory(const struct follower *follower, const char *name, size_t size)
{
	void *memory = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_SHARED,
			    bpf_object__find_map_fd_by_name(follower->object, name), 0);

	return memory == MAP_FAILED ? NULL : memory;
}

static int load(struct follower *follower)
{
	follower->object = follower_bpf__open();
	if (!follower->object || bpf_object__load(follower->object))
		return last_error();

	follower->state = map_memory(follower, "follower_state", sizeof(*follower->state));
	follower->by_kernel_tid = map_memory(follower, PERF_BPF_IGNORED, BITMAP_SIZE);
	follower->by_our_tid = map_memory(follower, "ignored_here", BITMAP_SIZE);
	if (!follower->state || !follower->by_kernel_tid || !follower->by_our_tid)
		return last_error();
	return 0;
}

static struct bpf_link *attach(const struct follower *follower, const char *name)
{
	return bpf_program__attach(bpf_object__find_program_by_name(follower->object, name));
}

static int list_threads(const struct follower *follower, struct buf *list)
{
	struct bpf_link *link = attach(follower, "perf_bpf_tids");
	int fd __autoclose = link ? bpf_iter_create(bpf_link__fd(link)) : -1;
	int err = fd < 0 ? last_error() : file__read_fd(fd, list);

	bpf_link__destroy(link);
	return err;
}

static void set_bit(u64 *bitmap, u32 tid, bool value)
{
	if (value)
		__atomic_fetch_or(&bitmap[tid / 64], BIT(tid % 64), __ATOMIC_RELAXED);
	else
		__atomic_fetch_and(&bitmap[tid / 64], ~BIT(tid % 64), __ATOMIC_RELAXED);
}

static void mark(struct follower *follower, const struct follower_thread *thread, bool ignored)
{
	set_bit(follower->by_kernel_tid, thread->kernel_tid, ignored);
	set_bit(follower->by_our_tid, thread->tid, ignored);
}

static bool is_named(const struct target *target, const struct follower_thread *thread)
{
	array__for_each(named, &target->threads) {
		if (named->may_vanish ? named->pid == thread->pid : named->tid == thread->tid)
			return true;
	}
	return false;
}

static void judge(struct follower *follower, const struct follower_opts *opts,
		  const struct follower_thread *thread)
{
	const struct target *target = opts->target;
	bool is_workload = opts->workload && thread->tid == (u32)opts->workload;

	if (is_workload && (target->is_workload || target__is_cpu_wide(target)))
		follower->exec_tid = follower->state->exec_tid = thread->kernel_tid;

	if (is_workload || thread->pid == (u32)getpid() ||
	    id_list__has(opts->ignored_pids, thread->pid))
		mark(follower, thread, true);
	else if (is_named(target, thread))
		mark(follower, thread, false);
}

/*
 * Attach to fork and exec before listing the threads, so that none is created in between and
 * missed.
 */
static int follow(struct follower *follower, const struct follower_opts *opts)
{
	bool is_wide = target__is_cpu_wide(opts->target);
	struct buf list __autobuf = {};
	struct follower_thread thread;
	struct cursor in;
	int err;

	*follower->state = (struct follower_state){
		.threads_inherit = is_wide || !opts->no_inherit,
		.processes_inherit = !is_wide && !opts->no_inherit,
		.ignores_others = !is_wide,
	};
	memset(follower->by_kernel_tid, is_wide ? 0 : ~0, BITMAP_SIZE);
	memset(follower->by_our_tid, is_wide ? 0 : ~0, BITMAP_SIZE);

	follower->on_fork = attach(follower, "perf_bpf_fork");
	follower->on_exec = follower->on_fork ? attach(follower, "perf_bpf_exec") : NULL;
	err = follower->on_exec ? list_threads(follower, &list) : last_error();

	in = cursor__over(list.data, list.len, false);
	while (!err && cursor__copy(&in, sizeof(thread), &thread))
		judge(follower, opts, &thread);
	return err;
}

int follower__start(struct follower **result, const struct follower_opts *opts)
{
	struct follower *follower = *result = calloc(1, sizeof(*follower));
	const char *why = "it takes Linux 5.10 with CONFIG_DEBUG_INFO_BTF, and -v says more";
	int err;

	if (!follower)
		return -ENOMEM;
	err = load(follower) ?: follow(follower, opts);
	if (!err || err == -ENOMEM)
		return err;
	return pr_fail(err, "cannot follow threads with BPF: %s; %s", strerror(-err),
		       err == -EPERM ? WHY_OVERRULED : why);
}

static void unmap(void *memory, size_t size)
{
	if (memory)
		munmap(memory, size);
}

void follower__delete(struct follower *follower)
{
	if (!follower)
		return;
	bpf_link__destroy(follower->on_fork);
	bpf_link__destroy(follower->on_exec);
	unmap(follower->state, sizeof(*follower->state));
	unmap(follower->by_kernel_tid, BITMAP_SIZE);
	unmap(follower->by_our_tid, BITMAP_SIZE);
	bpf_object__close(follower->object);
	free(follower);
}

int follower__map(const struct follower *follower)
{
	return bpf_object__find_map_fd_by_name(follower->object, PERF_BPF_IGNORED);
}

u32 follower__exec_tid(const struct follower *follower)
{
	return follower->exec_tid;
}

const struct follower_state *follower__state(const struct follower *follower)
{
	return follower->state;
}

bool follower__ignores(const struct follower *follower, u32 tid)
{
	/* An exiting thread may have no tid any more. */
	if (tid / 64 >= PERF_BPF_TID_WORDS)
		return follower->state->ignores_others;
	return __atomic_load_n(&follower->by_our_tid[tid / 64], __ATOMIC_RELAXED) & BIT(tid % 64);
}

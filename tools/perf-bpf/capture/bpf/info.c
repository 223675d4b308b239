// SPDX-License-Identifier: GPL-2.0-only
#include "capture/bpf/info.h"

#include <bpf/libbpf.h>

#include "base/file.h"
#include "base/log.h"
#include "capture/system/kernfs.h"

/* Maps can be bound to a program at any time, so their number may change between the two calls. */
int prog__fetch(int fd, struct prog **result)
{
	struct prog *prog __autofree = NULL;
	struct bpf_prog_info sizes = {};
	int err = bpf__get_info(fd, &sizes);

	if (err)
		return err;
	prog = prog__new(&sizes, PROG_ALL_ARRAYS);
	if (!prog)
		return -ENOMEM;
	err = bpf__get_info(fd, &prog->info);
	if (err)
		return err;

	prog->info.nr_map_ids = min(prog->info.nr_map_ids, sizes.nr_map_ids);
	prog__drop_withheld(prog);
	*result = take_pointer(prog);
	return 0;
}

static int fetch_btf(struct perf_env *env, u32 id)
{
	struct bpf_btf_info info = {};
	void *raw __autofree = NULL;
	int fd __autoclose = -1, err;

	if (!id || perf_env__find_btf(env, id))
		return 0;
	fd = bpf_btf_get_fd_by_id(id);
	err = fd < 0 ? last_error() : bpf__get_info(fd, &info);
	if (err)
		return err;

	raw = malloc(info.btf_size);
	if (!raw)
		return -ENOMEM;
	info = (struct bpf_btf_info){ .btf = (uintptr_t)raw, .btf_size = info.btf_size };
	err = bpf__get_info(fd, &info);
	return err ?: perf_env__insert_btf(env, id, raw, info.btf_size);
}

int perf_env__fetch_prog(struct perf_env *env, u32 id)
{
	int fd __autoclose = -1, err;
	struct prog *prog;

	if (perf_env__find_prog(env, id))
		return 0;
	fd = bpf_prog_get_fd_by_id(id);
	err = fd < 0 ? last_error() : prog__fetch(fd, &prog);
	if (err)
		return err;

	/* While we hold the program, it holds its BTF. */
	perf_env__insert_prog(env, prog);
	return fetch_btf(env, prog->info.btf_id) == -ENOMEM ? -ENOMEM : 0;
}

/* The info call does not say what kind of object it describes, but only these two have the field. */
int bpf__pinned_prog(const char *path, u32 *id)
{
	int fd __autoclose = bpf_obj_get(path);
	u64 number;

	if (fd < 0)
		return fd;
	if (!fdinfo__number(fd, "prog_id:", &number))
		return -EINVAL;
	*id = number;
	return 0;
}

bool bpf__prog_info(u32 id, struct bpf_prog_info *info)
{
	int fd __autoclose = bpf_prog_get_fd_by_id(id);

	*info = (struct bpf_prog_info){};
	return fd >= 0 && !bpf__get_info(fd, info);
}

u64 bpf_object__count_missed(const struct bpf_object *object)
{
	struct bpf_program *prog;
	u64 nr = 0;

	bpf_object__for_each_program(prog, object) {
		struct bpf_prog_info info = {};

		if (!bpf__get_info(bpf_program__fd(prog), &info))
			nr += info.recursion_misses;
	}
	return nr;
}

int bpf__may_list_progs(void)
{
	u32 id;

	return !bpf_prog_get_next_id(0, &id) || errno == ENOENT ? 0 : last_error();
}

// SPDX-License-Identifier: GPL-2.0-only
#include "capture/bpf-info.h"

#include <bpf/bpf.h>

#include "base/file.h"
#include "base/log.h"

static int get_info(int fd, void *info, u32 size)
{
	return bpf_obj_get_info_by_fd(fd, info, &size) ? last_error() : 0;
}

/* Maps can be bound to a program at any time, so their number may change between the two calls. */
int prog__fetch(int fd, struct prog **result)
{
	struct prog *prog __autofree = NULL;
	struct bpf_prog_info sizes = {};
	int err = get_info(fd, &sizes, sizeof(sizes));

	if (err)
		return err;
	prog = prog__new(&sizes, PROG_ALL_ARRAYS);
	if (!prog)
		return -ENOMEM;
	err = get_info(fd, &prog->info, sizeof(prog->info));
	if (err)
		return err;

	prog->info.nr_map_ids = min(prog->info.nr_map_ids, sizes.nr_map_ids);
	prog__drop_withheld(prog);
	*result = take_pointer(prog);
	return 0;
}

int perf_env__fetch_btf(struct perf_env *env, u32 id)
{
	struct bpf_btf_info info = {};
	void *raw __autofree = NULL;
	int fd __autoclose = -1, err;

	if (!id || perf_env__find_btf(env, id))
		return 0;
	fd = bpf_btf_get_fd_by_id(id);
	err = fd < 0 ? last_error() : get_info(fd, &info, sizeof(info));
	if (err)
		return err;

	raw = malloc(info.btf_size);
	if (!raw)
		return -ENOMEM;
	info = (struct bpf_btf_info){ .btf = (uintptr_t)raw, .btf_size = info.btf_size };
	err = get_info(fd, &info, sizeof(info));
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
	return perf_env__fetch_btf(env, prog->info.btf_id) == -ENOMEM ? -ENOMEM : 0;
}

int bpf__may_list_progs(void)
{
	u32 id;

	return !bpf_prog_get_next_id(0, &id) || errno == ENOENT ? 0 : last_error();
}

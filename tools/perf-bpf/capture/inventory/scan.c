// SPDX-License-Identifier: GPL-2.0-only
#include "capture/inventory/scan.h"

#include <bpf/btf.h>
#include <mntent.h>
#include <stdarg.h>
#include <stdio.h>

/* The kernel's limit on the programs of one hook. */
#define MAX_PROGS_PER_HOOK 64
#define MAX_MAPS_PER_PROG 64

bool scan__is_new(struct scan *scan, u64 hash)
{
	if (hash_index__find_u64(&scan->said, hash))
		return false;
	scan__check(scan, hash_index__add_u64(&scan->said, hash, scan));
	return !hash_index__find_u64(&scan->said_before, hash);
}

void scan__keep_if_new(struct scan *scan, size_t begin)
{
	struct buf *out = scan->out;

	if (!out->err && !scan__is_new(scan, hash_bytes(0, out->data + begin, out->len - begin)))
		out->len = begin;
}

void scan__attach(struct scan *scan, u32 prog_id, struct attach_point point)
{
	size_t begin = scan->out->len;

	if (!prog_id)
		return;
	fact__write_attach(prog_id, &point, scan->out);
	scan__keep_if_new(scan, begin);
}

void scan__query(struct scan *scan, int target, u32 attach_type, struct attach_point point)
{
	u32 ids[MAX_PROGS_PER_HOOK] = {}, flags[MAX_PROGS_PER_HOOK];
	LIBBPF_OPTS(bpf_prog_query_opts, query, .prog_ids = ids, .prog_cnt = ARRAY_SIZE(ids));
	int err;

	/* This hook refuses a query without room for the flags, and most others one with. */
	if (attach_type == BPF_LSM_CGROUP)
		query.prog_attach_flags = flags;
	err = bpf_prog_query_opts(target, attach_type, &query);
	if (err && err != -ENOSPC)
		return;
	for (u32 i = 0; i < min(query.prog_cnt, ARRAY_SIZE(ids)); i++)
		scan__attach(scan, ids[i], point);
}

const char *scan__printf(struct scan *scan, const char *fmt, ...)
{
	char text[PATH_MAX + 64];
	const char *copy;
	va_list args;

	va_start(args, fmt);
	vsnprintf(text, sizeof(text), fmt, args);
	va_end(args);

	copy = arena__strdup(&scan->arena, text);
	scan__check(scan, copy ? 0 : -ENOMEM);
	return copy ?: "";
}

const struct btf *scan__kernel_btf(struct scan *scan, u32 id)
{
	struct kernel_btf module = { .id = id };
	struct bpf_btf_info info = {};
	int fd __autoclose = -1;

	array__for_each(known, &scan->btfs) {
		if (known->id == id)
			return known->btf;
	}

	fd = bpf_btf_get_fd_by_id(id);
	if (fd < 0 || bpf__get_info(fd, &info) || !info.kernel_btf)
		return NULL;
	if (!scan->vmlinux)
		scan->vmlinux = btf__load_from_kernel_by_id(VMLINUX_BTF_ID);
	if (id == VMLINUX_BTF_ID || !scan->vmlinux)
		return scan->vmlinux;

	module.btf = btf__load_from_kernel_by_id_split(id, scan->vmlinux);
	if (!array__push(&scan->btfs, module))
		return module.btf;
	btf__free(module.btf);
	scan__check(scan, -ENOMEM);
	return NULL;
}

struct dirent *next_entry(DIR *dir)
{
	struct dirent *entry = NULL;

	while (dir && (entry = readdir(dir))) {
		if (!streq(entry->d_name, ".") && !streq(entry->d_name, ".."))
			break;
	}
	return entry;
}

static void list_mounts(struct scan *scan)
{
	FILE *table = setmntent("/proc/self/mounts", "re");
	struct mntent entry;
	char line[2 * PATH_MAX];

	if (!table)
		return;
	while (getmntent_r(table, &entry, line, sizeof(line))) {
		struct mount mount = { scan__printf(scan, "%s", entry.mnt_dir),
				       scan__printf(scan, "%s", entry.mnt_type) };

		scan__check(scan, array__push(&scan->mounts, mount));
	}
	endmntent(table);
}

/* Notes which types of program are loaded, since we search only the hooks that those can use. */
static void add_prog_type(struct scan *scan, u32 id)
{
	struct bpf_prog_info info;

	if (bpf__prog_info(id, &info))
		scan->prog_types |= BIT(min(info.type, 63));
}

static void search(struct scan *scan)
{
	/* Loading the lister takes longer than a whole scan. */
	bool has_maps = !bpf_map_get_next_id(0, &(u32){ 0 });

	if (!scan->prog_types && (!has_maps || scan->recent_loads))
		return;
	if (has_maps)
		scan__list_maps(scan);
	list_mounts(scan);
	scan__cgroups(scan);
	scan__links(scan);
	scan__processes(scan);
	scan__networks(scan);
	scan__pins(scan);
	if (has_maps)
		scan__maps(scan);
}

static void end_scan(struct scan *scan)
{
	array__deinit(&scan->mounts);
	array__deinit(&scan->pids);
	array__deinit(&scan->maps);
	array__deinit(&scan->progs);
	array__deinit(&scan->vague_links);
	hash_index__deinit(&scan->cgroups);
	hash_index__deinit(&scan->on_perf_event);
	arena__deinit(&scan->arena);
	scan->prog_types = 0;
	scan->recent_loads = NULL;
	scan->out = NULL;
}

void scan__run(struct scan *scan, struct buf *out)
{
	/* What is gone is dropped here, so memory follows what is loaded now. */
	hash_index__deinit(&scan->said_before);
	scan->said_before = scan->said;
	scan->said = (struct hash_index){};
	scan->out = out;

	for (u32 id = 0; !bpf_prog_get_next_id(id, &id);)
		add_prog_type(scan, id);
	search(scan);
	end_scan(scan);
	if (scan->listener.ctx)
		scan->listener.end_scan(scan->listener.ctx);
}

void scan__run_partial(struct scan *scan, const recent_load_list *recent_loads, struct buf *out)
{
	scan->out = out;
	scan->recent_loads = recent_loads;
	array__for_each(recent_load, recent_loads)
		add_prog_type(scan, recent_load->prog_id);
	search(scan);
	end_scan(scan);
}

void scan__new_loader(struct scan *scan, u32 prog_id, u32 pid, struct buf *out)
{
	scan->out = out;
	scan__loader(scan, prog_id, pid);
	end_scan(scan);
}

void scan__maps_of(struct scan *scan, int prog, struct buf *out)
{
	u32 maps[MAX_MAPS_PER_PROG];
	struct bpf_prog_info info = { .nr_map_ids = ARRAY_SIZE(maps), .map_ids = (uintptr_t)maps };

	scan->out = out;
	if (!bpf__get_info(prog, &info))
		scan__these_maps(scan, maps, min(info.nr_map_ids, ARRAY_SIZE(maps)));
	end_scan(scan);
}

void scan__forget(struct scan *scan)
{
	hash_index__deinit(&scan->said);
	hash_index__deinit(&scan->said_before);
}

void scan__deinit(struct scan *scan)
{
	scan__forget(scan);
	array__for_each(module, &scan->btfs)
		btf__free(module->btf);
	array__deinit(&scan->btfs);
	array__deinit(&scan->prog_maps);
	btf__free(scan->vmlinux);
}

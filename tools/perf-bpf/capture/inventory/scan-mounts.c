// SPDX-License-Identifier: GPL-2.0-only
/* The two file systems that programs hang from: cgroups, and the pins of bpffs. */
#include <sys/stat.h>

#include "capture/inventory/scan.h"

#define MAX_DEPTH 64

#define CGROUP_PROG_TYPES                                                         \
	(BIT(BPF_PROG_TYPE_CGROUP_SKB) | BIT(BPF_PROG_TYPE_CGROUP_SOCK) |         \
	 BIT(BPF_PROG_TYPE_SOCK_OPS) | BIT(BPF_PROG_TYPE_CGROUP_DEVICE) |         \
	 BIT(BPF_PROG_TYPE_CGROUP_SOCK_ADDR) | BIT(BPF_PROG_TYPE_CGROUP_SYSCTL) | \
	 BIT(BPF_PROG_TYPE_CGROUP_SOCKOPT) | BIT(BPF_PROG_TYPE_LSM))

struct walk {
	struct scan *scan;
	size_t root_len; /* of the mount point's path */
	dev_t device;
	void (*visit_folder)(struct walk *walk, int fd, const char *path, u64 inode);
	void (*visit_file)(struct walk *walk, const char *path);
};

static void walk_folder(struct walk *walk, const char *path, int depth)
{
	__autoclosedir DIR *dir = opendir(path);
	struct dirent *entry;
	struct stat stat;

	if (!dir || fstat(dirfd(dir), &stat) || depth > MAX_DEPTH)
		return;
	if (!depth)
		walk->device = stat.st_dev;
	if (stat.st_dev != walk->device)
		return;
	if (walk->visit_folder)
		walk->visit_folder(walk, dirfd(dir), path, stat.st_ino);

	while ((entry = next_entry(dir))) {
		if (entry->d_type == DT_DIR)
			walk_folder(walk, scan__printf(walk->scan, "%s/%s", path, entry->d_name),
				    depth + 1);
		else if (entry->d_type == DT_REG && walk->visit_file)
			walk->visit_file(walk,
					 scan__printf(walk->scan, "%s/%s", path, entry->d_name));
	}
}

static void walk_mounts(struct walk walk, const char *type)
{
	array__for_each(mount, &walk.scan->mounts) {
		walk.root_len = strlen(mount->path);
		if (streq(mount->type, type))
			walk_folder(&walk, mount->path, 0);
	}
}

static void visit_cgroup(struct walk *walk, int fd, const char *path, u64 id)
{
	struct scan *scan = walk->scan;

	/* There is one tree, however often it is mounted. */
	if (hash_index__find_u64(&scan->cgroups, id))
		return;
	scan__check(scan, hash_index__add_u64(&scan->cgroups, id, scan));

	path = path[walk->root_len] ? path + walk->root_len : "/";
	for (u32 type = 0; type < NR_ATTACH_TYPES; type++) {
		const char *hook = cgroup_hook__name(type);

		if (hook)
			scan__query(scan, fd, type, (struct attach_point){ hook, path });
	}
}

void scan__cgroups(struct scan *scan)
{
	if (scan->prog_types & CGROUP_PROG_TYPES)
		walk_mounts((struct walk){ scan, .visit_folder = visit_cgroup }, "cgroup2");
}

/* Reading takes less privilege, but the kernel opens a link only for writing too. */
static int open_pin(const char *path)
{
	LIBBPF_OPTS(bpf_obj_get_opts, opts, .file_flags = BPF_F_RDONLY);
	int fd = bpf_obj_get_opts(path, &opts);

	return fd == -EINVAL ? bpf_obj_get(path) : fd;
}

static void visit_pin(struct walk *walk, const char *path)
{
	int fd __autoclose = open_pin(path);
	struct scan *scan = walk->scan;
	size_t begin = scan->out->len;
	u64 id;

	if (fd >= 0 && fdinfo__number(fd, "prog_id:", &id))
		fact__write_pin(id, path, scan->out);
	else if (fd >= 0 && fdinfo__number(fd, "map_id:", &id) && id <= scan->newest_map)
		fact__write_map_pin(id, path, scan->out);
	else
		return;
	scan__keep_if_new(scan, begin);
}

void scan__pins(struct scan *scan)
{
	walk_mounts((struct walk){ scan, .visit_file = visit_pin }, "bpf");
}

/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * One scan of the machine's BPF objects, for inventory.c. It writes facts to @out, and only those
 * that the previous scan did not find. Objects come and go meanwhile, so one that cannot be opened
 * or understood is skipped. Running out of memory is recorded in @out.
 */
#ifndef PERF_BPF_CAPTURE_INVENTORY_SCAN_H
#define PERF_BPF_CAPTURE_INVENTORY_SCAN_H

#include <dirent.h>

#include "base/file.h"
#include "capture/bpf/info.h"
#include "capture/inventory/inventory.h"
#include "capture/inventory/later-abi.h"
#include "capture/inventory/map-lister.h"
#include "capture/system/kernfs.h"
#include "env/hook.h"

#define VMLINUX_BTF_ID 1

struct kernel_btf {
	u32 id;
	struct btf *btf;
};

struct mount {
	const char *path;
	const char *type;
};

struct recent_load {
	u32 prog_id, loader;
	u64 loaded_at;
};

typedef ARRAY(struct recent_load) recent_load_list;

/* Set @lister and @listener, and zero the rest. */
struct scan {
	struct lister *lister; /* borrowed */
	struct owner_listener listener;
	struct buf *out;

	/* These last from one scan to the next. */
	struct hash_index said, said_before; /* hashes of the facts in this scan and in the last */
	struct btf *vmlinux;
	ARRAY(struct kernel_btf) btfs;
	u32 last_link, last_map; /* the highest ids in the last full scan */
	u32 nr_outer_visits; /* full scans that have yet to look for inner maps */
	ARRAY(u32) prog_maps; /* its maps that can hold programs, but for program arrays */

	/* These do not. */
	const recent_load_list *recent_loads; /* NULL in a full scan */
	struct arena arena;
	u64 prog_types; /* a bit for each that is loaded */
	ARRAY(struct mount) mounts;
	ARRAY(u32) pids;
	listed_maps maps; /* in a partial scan, only those since the last full one */
	u32 newest_map; /* later ones have not been described, so say nothing of them yet */
	struct hash_index cgroups; /* the ids of those that we can see */
	listed_progs progs; /* empty until a link needs them */
	ARRAY(u32) vague_links; /* programs on perf events that their links do not describe */
	struct hash_index on_perf_event; /* programs whose perf event was found another way */
};

/* Adds to @out the facts that the last scan did not find. */
void scan__run(struct scan *scan, struct buf *out);

/*
 * The same, but only where @recent_loads are likely to be attached. Its cost does not depend on how
 * many other programs there are.
 */
void scan__run_partial(struct scan *scan, const recent_load_list *recent_loads, struct buf *out);

/*
 * Counts the things that are loaded once and kept, such as BTF. A scan that adds one takes
 * unusually long.
 */
static inline size_t scan__nr_tools(const struct scan *scan)
{
	return !!scan->vmlinux + scan->btfs.nr + lister__has_started(scan->lister);
}

void scan__deinit(struct scan *scan);

/* Makes the next scan state every fact again. */
void scan__forget(struct scan *scan);

/* For a new program, which may be gone before the next scan. @prog is its descriptor. */
void scan__new_loader(struct scan *scan, u32 prog_id, u32 pid, struct buf *out);
void scan__maps_of(struct scan *scan, int prog, struct buf *out);

/* Adds the entry that describes @map. To learn its memory, it opens it for a moment. */
void listed_map__write(const struct listed_map *map, struct buf *out);

/* The rest is between the scan-*.c files. */
void scan__cgroups(struct scan *scan);
void scan__links(struct scan *scan);
void scan__list_maps(struct scan *scan);
void scan__maps(struct scan *scan);
void scan__networks(struct scan *scan);
void scan__pins(struct scan *scan);
void scan__processes(struct scan *scan);

/* Describes those of the maps that are new. It reorders @ids. */
void scan__these_maps(struct scan *scan, u32 *ids, size_t nr);
void scan__loader(struct scan *scan, u32 prog_id, u32 pid);

/* For a probe or tracepoint, by the kernel's BPF_FD_TYPE_*. */
struct probe {
	u32 type;
	const char *name;
	u64 offset, addr;
};

void scan__probe(struct scan *scan, u32 prog_id, const struct probe *probe);

/* Remembers @hash, and returns whether neither this scan nor the previous one had it. */
bool scan__is_new(struct scan *scan, u64 hash);

/* Removes the fact that starts at offset @begin of the output, if it has been stated before. */
void scan__keep_if_new(struct scan *scan, size_t begin);

void scan__attach(struct scan *scan, u32 prog_id, struct attach_point point);

/* Asks the kernel which programs of one attach type are on @target. */
void scan__query(struct scan *scan, int target, u32 attach_type, struct attach_point point);

/* The text lasts until the scan ends. "" after a failure. */
const char *scan__printf(struct scan *scan, const char *fmt, ...) __printf(2, 3);

/* The kernel's or a module's, kept for later scans. NULL for a program's. */
const struct btf *scan__kernel_btf(struct scan *scan, u32 id);

static inline void scan__check(struct scan *scan, int err)
{
	if (err)
		buf__fail(scan->out, err);
}

static inline bool scan__has(const struct scan *scan, u32 prog_type)
{
	return scan->prog_types & BIT(prog_type);
}

static inline void close_dir(DIR **dir)
{
	if (*dir)
		closedir(*dir);
}

#define __autoclosedir __cleanup(close_dir)

/* The next entry other than "." and "..". NULL at the end, or if @dir is. */
struct dirent *next_entry(DIR *dir);

#endif

// SPDX-License-Identifier: GPL-2.0-only
#include "capture/jit/process.h"

#include <fcntl.h>
#include <stdio.h>
#include <sys/syscall.h>
#include <zlib.h>
#include <zstd.h>

#include "base/log.h"
#include "base/process.h"
#include "capture/system/clock.h"
#include "capture/system/kernfs.h"
#include "format/sideband.h"

#define KEEP_THE_FILE "report on this machine, while the file is there"

#define TAIL_SIZE (4 * KiB)

/* The times of files and of processes are counted in ticks. */
#define TICK_ERROR_NSEC (20 * NSEC_PER_MSEC)

static u64 nsec_of(struct timespec time)
{
	return time.tv_sec * NSEC_PER_SEC + time.tv_nsec;
}

static u64 less_or_zero(u64 value, u64 less)
{
	return value - min(value, less);
}

static s64 read_monotonic_offset(int dir, const char *path)
{
	s64 sec = 0, nsec = 0;
	char line[64];

	if (!kernfs__read_line(dir, line, sizeof(line), "%s", path))
		sscanf(line, "monotonic %lld %lld", &sec, &nsec);
	return sec * (s64)NSEC_PER_SEC + nsec;
}

struct opening {
	const struct access *access;
	int folder; /* or -1 for a path from the root */
	const char *path;
};

static int open_with_its_rights(void *ctx)
{
	const struct opening *opening = ctx;
	int fd __autoclose = -1;

	if (opening->folder < 0)
		return access__open(opening->access, opening->path);
	fd = openat(opening->folder, opening->path, O_PATH | O_NOFOLLOW | O_CLOEXEC);
	return fd < 0 ? last_error() : access__reopen(opening->access, fd);
}

static int open_as_process(const struct jit_process *process, int folder, const char *path)
{
	return access__run(&process->access, open_with_its_rights,
			   &(struct opening){ &process->access, folder, path });
}

static struct jit_file *add_file(struct jit_process *process, enum jit_part_kind kind,
				 const char *folder)
{
	struct jit_file file = { kind, .folder = -1, .fd = -1 };

	if (process->nr_files < MAX_JIT_FILES)
		file.folder = open_as_process(process, -1, folder);
	if (file.folder < 0)
		return NULL;
	snprintf(file.name, sizeof(file.name), kind == JIT_MAP ? "perf-%u.map" : "jit-%u.dump",
		 process->own_pid);
	process->files[process->nr_files] = file;
	return &process->files[process->nr_files++];
}

void jit_process__add_dump(struct jit_process *process, const char *path, u64 inode)
{
	const char *inside = access__inside(&process->access, path);
	char *folder __autofree = strndup(inside, basename(inside) - inside);
	struct jit_file *file;

	/* A forked child has its parent's marker too. */
	if (!folder || jitdump_path__pid(path) != process->own_pid)
		return;
	for (u32 i = 0; i < process->nr_files; i++) {
		if (process->files[i].kind == JIT_DUMP && process->files[i].inode == inode)
			return;
	}

	file = add_file(process, JIT_DUMP, folder);
	if (file)
		file->inode = inode;
}

static bool attach(struct jit_process *process, int proc, u64 *age)
{
	struct process_origin origin;
	const struct jit_file *map;
	char name[16];

	/* Through one descriptor, so that all is of one process even if its pid is reused. */
	snprintf(name, sizeof(name), "%u", process->pid);
	process->dir = openat(proc, name, O_PATH | O_CLOEXEC);
	process->pidfd = (int)syscall(SYS_pidfd_open, process->pid, 0);
	if (!process__origin(process->dir, &origin))
		return false;

	*age = origin.age;
	process->started = origin.started;
	process->parent = origin.has_execed ? 0 : origin.parent;
	process->own_pid = process__own_pid(process->dir, process->pid);
	process->is_contained = process->own_pid != process->pid;
	process->monotonic_offset = read_monotonic_offset(process->dir, "timens_offsets") -
				    read_monotonic_offset(proc, "self/timens_offsets");
	if (process->pidfd < 0 || !access__take_root(&process->access, process->dir) ||
	    !access__take_rights(&process->access, process->dir))
		return false;

	map = add_file(process, JIT_MAP, "/tmp");
	process->is_contained |= !map || !folder__is_our_tmp(map->folder);
	return true;
}

static struct jit_part part_of(const struct jit_process *process, enum jit_part_kind kind,
			       struct jit_clocks clocks)
{
	if (clocks.time)
		clocks.monotonic += process->monotonic_offset;
	return (struct jit_part){ .kind = kind, .pid = process->pid, .clocks = clocks };
}

struct jit_process *jit_process__new(int proc, u32 pid, u64 not_before, struct jit_output *out)
{
	struct jit_process *process = malloc(sizeof(*process));
	struct jit_part part;
	bool is_attached;
	u64 age = U64_MAX, looked_at;

	if (!process)
		return NULL;
	*process = (struct jit_process){ pid, .dir = -1, .pidfd = -1, .started = not_before };
	access__init(&process->access, proc);
	looked_at = now_nsec();
	is_attached = attach(process, proc, &age);

	part = part_of(process, JIT_PROCESS, clock_probe__read(&out->probe));
	part.flags = process->is_contained ? JIT_IS_CONTAINED : 0;
	part.parent = process->parent;
	part.started = process->started;
	part.earliest = less_or_zero(less_or_zero(part.clocks.time, age), now_nsec() - looked_at);
	part.latest = part.earliest + TICK_ERROR_NSEC;
	out->add(out->ctx, &part);

	if (!is_attached)
		jit_process__delete(take_pointer(process));
	return process;
}

void jit_process__delete(struct jit_process *process)
{
	if (!process)
		return;
	for (u32 i = 0; i < process->nr_files; i++) {
		close_fd(&process->files[i].folder);
		close_fd(&process->files[i].fd);
	}
	access__deinit(&process->access);
	close_fd(&process->pidfd);
	close_fd(&process->dir);
	free(process);
}

/* Servers start as root, and change their user later. Once it has gone, the last rights stand. */
static void update_rights(struct jit_process *process)
{
	size_t nr_groups = process->access.groups.nr;

	process->access.groups.nr = 0;
	if (!access__take_rights(&process->access, process->dir))
		process->access.groups.nr = nr_groups;
}

/* Anyone can make a file of that name, and an earlier process with the same pid may have. */
static const char *why_not_its_own(const struct jit_process *process, const struct jit_file *file,
				   const struct stat *st)
{
	if (st->st_uid && st->st_uid != process->access.uid)
		return "another user owns it";
	if (st->st_nlink > 1)
		return "it is a hard link, which anyone may have made";
	if (st->st_mode & S_IWOTH)
		return "anyone can write to it";
	if (file->inode && st->st_ino != file->inode)
		return "it is not the file that the process mapped";
	return NULL;
}

static bool is_unchanged(const struct stat *a, const struct stat *b)
{
	return a->st_ino == b->st_ino && a->st_size == b->st_size &&
	       nsec_of(a->st_ctim) == nsec_of(b->st_ctim);
}

/* If the name leads to another file than we have open, and that is the process's, takes that. */
static void follow_name(struct jit_process *process, struct jit_file *file)
{
	int fd __autoclose = -1;
	const char *problem;
	struct stat st;

	if (fstatat(file->folder, file->name, &st, AT_SYMLINK_NOFOLLOW) || !S_ISREG(st.st_mode) ||
	    !st.st_size || (file->fd >= 0 && st.st_ino == file->seen.st_ino) ||
	    is_unchanged(&st, &file->refused) ||
	    nsec_of(st.st_mtim) + TICK_ERROR_NSEC < process->started)
		return;

	update_rights(process);
	fd = open_as_process(process, file->folder, file->name);
	problem = fd < 0 || fstat(fd, &st) ? "the process cannot read it" :
					     why_not_its_own(process, file, &st);
	if (problem) {
		/* Outside a container, a reader finds the file too, and gives the warning. */
		if (process->is_contained && !file->refused.st_ino)
			pr_warn("%s of process %u is not saved: %s; let only the process write it",
				file->name, process->pid, problem);
		file->refused = st;
		return;
	}

	close_fd(&file->fd);
	file->fd = take_fd(&fd);
	file->seen = (struct stat){ .st_ino = st.st_ino };
	file->offset = 0;
}

static u32 tail_crc(const struct jit_file *file)
{
	size_t size = min(file->offset, TAIL_SIZE);
	u8 tail[TAIL_SIZE];
	ssize_t nr = file__pread_full(file->fd, tail, size, file->offset - size);

	return crc32_z(0, tail, max(nr, 0));
}

static bool fits_budget(const struct jit_process *process, struct jit_file *file,
			struct jit_output *out)
{
	u64 size = file->seen.st_size;

	if (size > JIT_MAX_SAVED_FILE)
		pr_warn("%s of process %u is not saved whole: it is over %llu MiB; " KEEP_THE_FILE,
			file->name, process->pid, (u64)JIT_MAX_SAVED_FILE / MiB);
	else if (size - file->offset > out->budget - out->spent)
		pr_warn("%s of process %u is not saved whole: this recording has %llu KiB for all such files; " KEEP_THE_FILE,
			file->name, process->pid, out->budget / KiB);
	else
		return true;
	file->is_over_budget = true;
	return false;
}

static void copy_parts(struct jit_file *file, struct jit_part part, struct jit_output *out)
{
	size_t most = min(file->seen.st_size - file->offset, JIT_MAX_PART_SIZE);
	size_t room = ZSTD_compressBound(most);
	void *bytes __autofree = malloc(most), *frame __autofree = malloc(room);

	while (bytes && frame && file->offset < (u64)file->seen.st_size) {
		ssize_t size = file__pread_full(file->fd, bytes,
						min(file->seen.st_size - file->offset, most),
						file->offset);
		size_t packed = size > 0 ? ZSTD_compress(frame, room, bytes, size, 1) : 0;

		if (!packed || ZSTD_isError(packed))
			break;
		part.offset = file->offset;
		part.frame = frame;
		part.frame_size = packed;
		out->add(out->ctx, &part);
		file->offset += size;
		out->spent += size;
	}
	file->tail_crc = tail_crc(file);
}

static void save_news(const struct jit_process *process, struct jit_file *file,
		      struct jit_output *out)
{
	struct jit_clocks now = clock_probe__read(&out->probe);
	struct jit_part part = part_of(process, file->kind, now);
	u64 age = less_or_zero(clock_nsec(CLOCK_REALTIME),
			       nsec_of(file->seen.st_mtim) + TICK_ERROR_NSEC);

	if ((u64)file->seen.st_size < file->offset || tail_crc(file) != file->tail_crc)
		file->offset = 0;
	if ((u64)file->seen.st_size == file->offset)
		return;

	/* A map that is written anew may list any code that came after the one before. */
	part.inode = file->inode;
	part.earliest = file->offset ? less_or_zero(now.time, now.monotonic - file->checked) :
				       file->written;
	part.latest = max(less_or_zero(now.time, age), part.earliest);
	if (!now.time) {
		part.earliest = 0;
		part.latest = U64_MAX;
	}

	if (fits_budget(process, file, out)) {
		file->written = part.latest;
		copy_parts(file, part, out);
		return;
	}
	part.flags = JIT_IS_OVER_BUDGET;
	out->add(out->ctx, &part);
}

static void save_file(struct jit_process *process, struct jit_file *file, bool is_last,
		      struct jit_output *out)
{
	u64 now = now_nsec();
	struct jit_part end;
	struct stat st;

	follow_name(process, file);
	if (file->fd >= 0 && !fstat(file->fd, &st) && !is_unchanged(&st, &file->seen)) {
		if (file->kind == JIT_MAP && file->offset)
			process->map_grew = now;
		file->seen = st;
		save_news(process, file, out);
	}
	file->checked = now;
	if (!is_last || !file->offset || file->is_over_budget)
		return;

	end = part_of(process, file->kind, clock_probe__read(&out->probe));
	end.inode = file->inode;
	end.offset = file->offset;
	out->add(out->ctx, &end);
}

void jit_process__save(struct jit_process *process, bool is_last, struct jit_output *out)
{
	for (u32 i = 0; i < process->nr_files; i++) {
		if (!process->files[i].is_over_budget)
			save_file(process, &process->files[i], is_last, out);
	}
}

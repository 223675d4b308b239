/* SPDX-License-Identifier: (LGPL-2.1 OR BSD-2-Clause) */
#ifndef LIBBPERF_INTERNAL_H
#define LIBBPERF_INTERNAL_H

#include <bpf/bpf.h>
#include <bpf/libbpf.h>
#include <errno.h>
#include <limits.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "bpf_perf.h"

#define __cleanup(fn) __attribute__((cleanup(fn)))

static inline void close_fd(int *fd)
{
	if (*fd >= 0)
		close(*fd);
	*fd = -1;
}

#define __autoclose __cleanup(close_fd)

static inline int get_info(int fd, void *info, __u32 size)
{
	return bpf_obj_get_info_by_fd(fd, info, &size) ? -errno : 0;
}

/* Opens the object that the build compiled from @name.bpf.c. NULL with errno set on failure. */
/* clang-format off */
#define EMBED_BPF(name)									\
	__asm__(".pushsection .rodata\n"						\
		".balign 8\n"								\
		"bperf_" #name "_elf: .incbin \"" #name ".bpf.o\"\n"			\
		"bperf_" #name "_size: .long . - bperf_" #name "_elf\n"			\
		".popsection");								\
	extern const char bperf_##name##_elf[] __attribute__((visibility("hidden")));	\
	extern const char bperf_##name##_size[] __attribute__((visibility("hidden")));	\
											\
	static struct bpf_object *open_object(void)					\
	{										\
		LIBBPF_OPTS(bpf_object_open_opts, opts, .object_name = "bperf");	\
		__u32 size;								\
											\
		memcpy(&size, bperf_##name##_size, sizeof(size));			\
		return bpf_object__open_mem(bperf_##name##_elf, size, &opts);		\
	}
/* clang-format on */

/* error.c: both fill in @error, which may be NULL, and return @err. */
int bperf_fail(struct bperf_error *error, enum bperf_step step, int err, const char *fmt, ...)
	__attribute__((format(printf, 4, 5)));

/* "cannot @what", for a bpf() call that failed. */
int bperf_refused(struct bperf_error *error, enum bperf_step step, int err, const char *what);

/* key.c */
#define MAX_KEY_SIZE 512

union bperf_key {
	struct perf_event_attr attr;
	__u8 bytes[MAX_KEY_SIZE];
};

/* Drops what has no bearing on the count. Fails for an event that cannot be shared. */
int bperf_key__init(union bperf_key *key, const struct perf_event_attr *attr,
		    struct bperf_error *error);

/* The keys that perf may have for @event. Returns how many, or 0 if @size is too small for it. */
int bperf_key__spellings(const union bperf_key *event, __u32 size, union bperf_key keys[2]);

/* key-size.c: the size that suits the installed perf. */
__u32 bperf_key__best_size(void);

/* attr-map.c */
struct bperf_attr_map {
	int fd;
	__u32 key_size;
	__u32 max_entries;
	char path[PATH_MAX];
};

/* Opens or makes the map, and locks it. Unlock it after a failure too. */
int bperf_attr_map__lock(struct bperf_attr_map *map, const struct bperf_opts *opts,
			 struct bperf_error *error);
void bperf_attr_map__unlock(struct bperf_attr_map *map);

/* leader.c */
struct bperf_leader {
	int link, prog, diff_map;
};

#define NO_LEADER ((struct bperf_leader){ -1, -1, -1 })

/* Whether this machine has @event, and lets us count it. It takes no counter to find out. */
int bperf_leader__probe(const union bperf_key *event, int nr_cpus, struct bperf_error *error);
int bperf_leader__start(struct bperf_leader *leader, const union bperf_key *event, int nr_cpus,
			struct bperf_error *error);

/* Returns -ENOENT if @entry's leader has ended. */
int bperf_leader__hold(struct bperf_leader *leader, const struct perf_event_attr_map_entry *entry);
void bperf_leader__release(struct bperf_leader *leader);
int bperf_leader__entry(const struct bperf_leader *leader, struct perf_event_attr_map_entry *entry);

/* Returns a new descriptor for the array of its events. */
int bperf_leader__open_events(const struct bperf_leader *leader);

/* Has it pass on what @cpu has counted since its last context switch. */
int bperf_leader__flush(const struct bperf_leader *leader, int cpu);

/* registry.c: holds the leader of @event, which it starts if there is none. */
int bperf_leader__join(struct bperf_leader *leader, const union bperf_key *event, int nr_cpus,
		       const struct bperf_opts *opts, struct bperf_error *error);

/* follower.c. When zeroed, it is closed. */
struct bperf_follower {
	struct bpf_object *object;
	struct bpf_link *links[4];
};

int bperf_follower__open(struct bperf_follower *follower, const struct bperf_leader *leader,
			 const union bperf_key *event, const struct bperf_opts *opts,
			 struct bperf_error *error);
void bperf_follower__close(struct bperf_follower *follower);

/* @by_cpu has room for every possible CPU. */
int bperf_follower__read(const struct bperf_follower *follower, struct bperf_reading *by_cpu);
long bperf_follower__missed_tasks(const struct bperf_follower *follower);

#endif

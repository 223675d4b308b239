/* SPDX-License-Identifier: GPL-2.0-only */
/* The kernel's records other than samples, as structs that are the same to read and to write. */
#ifndef PERF_BPF_FORMAT_SIDEBAND_H
#define PERF_BPF_FORMAT_SIDEBAND_H

#include <linux/bpf.h>

#include "base/buf.h"
#include "format/sample.h"

struct sample_id {
	u32 pid, tid, cpu;
	u64 time;
	u64 id;
};

/* Strings point into the record. */
struct sideband {
	u32 type;
	u16 misc;
	const struct event *event; /* NULL if there is no sample_id that makes sense */
	struct sample_id id;

	union {
		struct mmap_record { /* MMAP and MMAP2 */
			u32 pid, tid;
			u64 start, len, pgoff;
			u32 major, minor;
			u64 inode, inode_generation;
			struct build_id build_id; /* in place of the four above */
			u32 prot, flags;
			const char *path;
		} mmap;
		struct comm_record {
			u32 pid, tid;
			const char *name;
		} comm;
		struct task_record { /* FORK and EXIT */
			u32 pid, ppid, tid, ptid;
			u64 time;
		} task;
		struct ksymbol_record {
			u64 addr;
			u32 len;
			u16 type, flags;
			const char *name;
		} ksymbol;
		struct bpf_record {
			u16 type, flags;
			u32 id;
			u8 tag[BPF_TAG_SIZE];
		} bpf;
		struct cgroup_record {
			u64 id;
			const char *path;
		} cgroup;
		struct lost_record { /* LOST, and LOST_SAMPLES without the id */
			u64 id;
			u64 count;
		} lost;
		struct switch_record { /* SWITCH_CPU_WIDE: the other thread */
			u32 pid, tid;
		} context_switch;
		struct namespaces_record {
			u32 pid, tid;
			struct words links; /* a device and an inode for each */
		} namespaces;
		struct text_poke_record {
			u64 addr;
			u16 old_len, new_len;
			const void *bytes; /* the old code, and then the new */
		} text_poke;
		struct deferred_record {
			u64 cookie;
			struct words chain;
		} deferred;
	};
};

/* True if no file holds what is mapped, as with the code of a JIT. */
bool mmap_record__is_anonymous(const struct mmap_record *mmap);

/* A JIT maps its jitdump, "DIR/jit-PID.dump", to say where that is. 0 for any other path. */
u32 jitdump_path__pid(const char *path);

/* True if it counts samples that were dropped on purpose, and so are no loss. */
static inline bool sideband__counts_filtered(const struct sideband *record)
{
	return record->type == PERF_RECORD_LOST_SAMPLES && (record->misc & MISC_LOST_SAMPLES_BPF);
}

/* Types without a struct above get only their sample_id. False if the record is too short. */
bool sideband__parse(struct sideband *record, const struct event_list *events, const u8 *data,
		     size_t size);

/* Ends it with the sample_id that record->event asks for, if that is set. */
void sideband__write(const struct sideband *record, struct buf *out);

#endif

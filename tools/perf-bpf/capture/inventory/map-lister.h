/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Reads what bpf() does not tell, or cannot tell safely, through BPF iterators.
 *
 * A program array must never be opened by id. Each time that its last user reference goes, the
 * kernel takes a reference to the array and queues work to empty it. If that work is still queued
 * from the time before, the reference is never dropped, and the array stays until reboot. Checking
 * first would race with the owner's close(), and only the open map tells its type. An iterator
 * takes no user reference, so every look at other people's maps starts here.
 *
 * The iterators need Linux 5.9 with BTF, and are loaded on first use. Where they cannot run, every
 * list is empty. Any thread may call these. They print nothing, and fail only for lack of memory.
 */
#ifndef PERF_BPF_CAPTURE_INVENTORY_MAP_LISTER_H
#define PERF_BPF_CAPTURE_INVENTORY_MAP_LISTER_H

#include "base/array.h"
#include "base/buf.h"
#include "capture/inventory/map-lister-abi.h"

struct lister;

typedef ARRAY(struct listed_map) listed_maps;
typedef ARRAY(struct listed_slot) listed_slots;
typedef ARRAY(struct listed_prog) listed_progs;

/* NULL for lack of memory. */
struct lister *lister__new(void);
void lister__delete(struct lister *lister);

/* Starts to load the iterators on another thread, for a caller that has other things to do first. */
void lister__prefetch(struct lister *lister);

/* Whether loading the iterators is over. That is slow, and happens once. This never waits. */
bool lister__has_started(struct lister *lister);

/*
 * Adds the maps whose ids are from @first to @last, in order of id. Their addresses are 0 if
 * kallsyms would hide addresses from this user.
 */
int lister__maps(struct lister *lister, u32 first, u32 last, listed_maps *maps);

/*
 * Adds a struct listed_fill for each map to @fills, in order of id, having counted the entries in up to
 * @nr_slots of its slots. Unless @first_slot is 0, it leaves out the maps that have none from there on.
 * It takes no lock of any map, and reads no key or value. Needs Linux 5.13, and unlike the others,
 * it fails if it cannot run.
 */
int lister__fills(struct lister *lister, u32 first_slot, u32 nr_slots, struct buf *fills);

/* Copies out the entry at *@at and steps past it. Returns its slots' counts, or NULL after the last. */
const u8 *listed_fill__next(const struct buf *fills, size_t *at, struct listed_fill *fill);

/* Adds the slots of every program array that hold a program. */
int lister__slots(struct lister *lister, listed_slots *slots);

/* Adds every program with its expected attach type, in order of id. */
int lister__progs(struct lister *lister, listed_progs *progs);

#endif

/* SPDX-License-Identifier: GPL-2.0-only */
/* Records as text, one by one, as perf shows them. */
#ifndef PERF_BPF_OUTPUT_SCRIPT_DUMP_H
#define PERF_BPF_OUTPUT_SCRIPT_DUMP_H

#include "machine/session.h"

/* "PERF_RECORD_COMM: sh:7/7", and a newline. */
void dump__sideband(const struct sideband *record, struct buf *out);

/* The same for a TEXT_POKE, with the function that it changed if @symbol is not NULL. */
void dump__text_poke(const struct text_poke_record *poke, const char *symbol, u64 offset,
		     struct buf *out);

/* Runs @session, and prints each record's bytes and meaning. It leaves a failure of @out unsaid. */
int dump__recording(struct session *session, struct buf *out);

/* One line of a hex dump, without its offset: at most @width bytes, and the same as characters. */
void dump__bytes(const u8 *bytes, size_t size, size_t width, struct buf *out);

#endif

/* SPDX-License-Identifier: GPL-2.0-only */
/* The files of script --per-event-dump: RECORDING.EVENT.dump, one for each event. */
#ifndef PERF_BPF_OUTPUT_SCRIPT_EVENT_FILES_H
#define PERF_BPF_OUTPUT_SCRIPT_EVENT_FILES_H

#include "base/outfile.h"
#include "format/event.h"

struct event_file {
	char *path;
	struct outfile file;
	struct buf out;
	u64 nr_samples, size;
};

/* When zeroed, it is empty. */
struct event_files {
	ARRAY(struct event_file *) all;
	ARRAY(struct event_file *) by_event; /* events of one name share a file */
};

/* Creates the files of those @events that have none yet. */
int event_files__open(struct event_files *files, const char *recording,
		      const struct event_list *events);

/* Moves @text, which is one sample's or none, to its event's file. */
int event_files__add(struct event_files *files, u32 event, struct buf *text);

/* Finishes the files, and tells @out what each holds. */
int event_files__close(struct event_files *files, struct buf *out);
void event_files__deinit(struct event_files *files);

#endif

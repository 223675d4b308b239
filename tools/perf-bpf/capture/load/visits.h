/* SPDX-License-Identifier: GPL-2.0-only */
/* Writes the verifier's visits as a recording: see struct verification. */
#ifndef PERF_BPF_CAPTURE_LOAD_VISITS_H
#define PERF_BPF_CAPTURE_LOAD_VISITS_H

#include "capture/load/layout.h"
#include "capture/load/verifier-log.h"
#include "data/writer.h"
#include "env/verification.h"

/* It must not move once it is open. */
struct visit_writer {
	struct perf_env env;
	struct writer writer;
};

/* These return 0 or -ENOMEM. Close it even if opening fails. */
int visit_writer__open(struct visit_writer *writer, struct buf *out);
int visit_writer__add(struct visit_writer *writer, const struct verified_prog *prog,
		      struct bpf_object_file *file, const prog_layout *layout,
		      const struct verifier_log *log);
int visit_writer__finish(struct visit_writer *writer);
void visit_writer__close(struct visit_writer *writer);

#endif

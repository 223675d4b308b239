/* SPDX-License-Identifier: GPL-2.0-only */
/* One scriptlet, from its file into the kernel. */
#ifndef PERF_BPF_CAPTURE_SCRIPTLET_SCRIPTLET_H
#define PERF_BPF_CAPTURE_SCRIPTLET_SCRIPTLET_H

#include <bpf/libbpf.h>

#include "capture/scriptlet/spec.h"

/* What <perf-bpf.h> declares. */
#define HEADER_PREFIX "__bpf_"
#define STATE_MAP "__bpf_state__"
#define SEND_FUNCTION "__bpf_send"

/* When zeroed, it is closed. */
struct scriptlet {
	const struct scriptlet_spec *spec;
	const char *name; /* as the user gave it */
	struct buf source; /* empty for an object */
	struct buf image;
	struct bpf_object *object;
	ARRAY(struct bpf_link *) links;
};

/* Compiles it if need be. Close it after a failure too. */
int scriptlet__open(struct scriptlet *scriptlet, const struct scriptlet_spec *spec,
		    struct compiler *compiler);
void scriptlet__close(struct scriptlet *scriptlet);

int scriptlet__load(struct scriptlet *scriptlet);

/* scriptlet-attach.c */
int scriptlet__check_sections(struct scriptlet *scriptlet);
int scriptlet__check_kernel_hooks(const struct scriptlet *scriptlet);
bool scriptlet__hooks_only_syscalls(const struct scriptlet *scriptlet);
int scriptlet__attach(struct scriptlet *scriptlet);
void scriptlet__detach(struct scriptlet *scriptlet);

/* verdict.c: tells the user why the verifier refused @prog. Returns @err. */
int scriptlet__explain_refusal(const struct scriptlet *scriptlet, const struct bpf_program *prog,
			       const char *log, int err);

#endif

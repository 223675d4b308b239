/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Loads a user's object file to try it out. Nothing is attached or pinned, and no pinned map is reused,
 * so all of it goes when we close it or die. A program that is refused does not keep the others out.
 */
#ifndef PERF_BPF_CAPTURE_LOAD_OBJECT_H
#define PERF_BPF_CAPTURE_LOAD_OBJECT_H

#include <bpf/libbpf.h>

#include "base/buf.h"
#include "base/parse.h"

struct object_opts {
	struct word_list progs; /* the names of those that are wanted; all if it is empty */
	const char *
		type; /* a section name such as "xdp", for programs whose own tells libbpf nothing */
};

struct object_prog {
	char *name;
	u32 type, attach_type;
	bool is_wanted; /* it is named; or none is, and it is not optional, as SEC("?xdp") is */

	/* The caller may set these before a load. */
	bool is_left_out;
	char *log;
	size_t log_size;
	u32 log_level;

	struct bpf_program *handle; /* valid until the next load */
	int err; /* why it was refused, or 0 */
	char *complaint; /* what libbpf said of that */
};

/* When zeroed, it is closed. */
struct user_object {
	const char *path;
	const struct object_opts *opts;
	struct buf image;
	ARRAY(struct object_prog) progs; /* in the order of the file */
	struct bpf_object *object;
};

/* These say why they fail. @path and @opts must outlive @object, which needs closing either way. */
int user_object__open(struct user_object *object, const char *path, const struct object_opts *opts);
void user_object__close(struct user_object *object);

/* Called on the opened object before each attempt to load it. */
typedef int prepare_fn(void *ctx, struct user_object *object);

/*
 * Loads afresh all programs that are neither left out nor known to be refused. @prepare may be NULL.
 * Returns -ENOLINK, with no message, if the rest passed but a program array needs one of those.
 */
int user_object__load(struct user_object *object, prepare_fn *prepare, void *ctx);

/* Called for a program whose log has been written, while its handle is that of this attempt. */
typedef int logged_fn(void *ctx, const struct object_prog *prog);

/* Has the verifier look once at each program that is not left out, refused or not, for its log. */
int user_object__verify(struct user_object *object, logged_fn *logged, void *ctx);

struct object_prog *user_object__find(const struct user_object *object, const char *name);

/* Fails, and says so, if @opts names a program that none of the @nr objects has, or none is wanted. */
int user_objects__check_names(const struct user_object *objects, size_t nr);

#endif

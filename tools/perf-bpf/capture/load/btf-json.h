/* SPDX-License-Identifier: GPL-2.0-only */
/* Turns JSON into the bytes of a type that BTF describes: the reverse of "bpftool map dump". */
#ifndef PERF_BPF_CAPTURE_LOAD_BTF_JSON_H
#define PERF_BPF_CAPTURE_LOAD_BTF_JSON_H

#include <bpf/btf.h>
#include <jansson.h>

#include "base/buf.h"

/* Also takes the few things in bpftool's plain output that are not JSON. It says why it fails. */
int json__read_file(const char *path, json_t **root);

/* Where in a file we are, for messages. */
struct json_place {
	const char *path;
	struct buf steps; /* "flows[3].key" */
};

/* Says what is wrong at @place, and returns -EINVAL. */
int json_place__fail(struct json_place *place, const char *fmt, ...) __printf(2, 3);

/*
 * Writes @value over @bytes, which are @size long and of type @id. Members that it lacks stay as they
 * are. A list of all the bytes, as in ["0x01", "0x00"], fits any type, and is all that fits type 0.
 */
int json__encode(json_t *value, const struct btf *btf, u32 id, u8 *bytes, size_t size,
		 struct json_place *place);

#endif

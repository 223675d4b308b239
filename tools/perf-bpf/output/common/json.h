/* SPDX-License-Identifier: GPL-2.0-only */
/* Writes JSON as it goes. @key is NULL for the items of an array, and at the top. */
#ifndef PERF_BPF_OUTPUT_COMMON_JSON_H
#define PERF_BPF_OUTPUT_COMMON_JSON_H

#include "base/buf.h"

struct json {
	struct buf *out;
	bool needs_comma;
	u32 depth;
};

static inline struct json json__for(struct buf *out)
{
	return (struct json){ .out = out };
}

/* The outermost end adds a newline. */
void json__begin_object(struct json *json, const char *key);
void json__end_object(struct json *json);
void json__begin_array(struct json *json, const char *key);
void json__end_array(struct json *json);

/*
 * NULL is null. Malformed UTF-8 becomes U+FFFD. Controls and '<' are escaped, so that the text is
 * safe on a terminal and inside a <script>.
 */
void json__string(struct json *json, const char *key, const char *text);
void json__u64(struct json *json, const char *key, u64 value);
void json__bool(struct json *json, const char *key, bool value);

/* What is not finite is null. */
void json__double(struct json *json, const char *key, double value, int decimals);

/* @text must be JSON already. */
void json__literal(struct json *json, const char *key, const char *text);

static inline void json__null(struct json *json, const char *key)
{
	json__literal(json, key, "null");
}

#endif

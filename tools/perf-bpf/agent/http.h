/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * A small HTTP server that only answers GET and HEAD, on the caller's thread. It never blocks: poll
 * http__fd(), and call http__serve() when that is readable or http__deadline() has come.
 *
 * A connection carries one request, and has limits on its size and time. When there are too many
 * connections, the oldest that has not yet made its request is closed, so slow ones lock nobody out.
 */
#ifndef PERF_BPF_AGENT_HTTP_H
#define PERF_BPF_AGENT_HTTP_H

#include "base/buf.h"

struct http;
struct http_request;

struct http_route {
	const char *path; /* NULL ends the list */

	/* Must answer the request, now or after http_request__defer(). */
	void (*handle)(void *ctx, struct http_request *request);
	bool needs_no_token;
};

struct http_opts {
	const char *listen; /* [ADDRESS:]PORT */
	const char *cert_path, *key_path; /* for TLS; both or neither */
	const char *token_path; /* may be NULL */
};

/* Says why if it fails. Close @http even then. */
int http__open(struct http **http, const struct http_opts *opts, const struct http_route *routes,
	       void *ctx);

/* All requests must have been answered. It gives them one chance to be sent. */
void http__close(struct http *http);

/* Such as "http://127.0.0.1:9477", with the port that it really got. */
const char *http__url(const struct http *http);

/* Whether it answers other machines without a token. */
bool http__is_open_to_all(const struct http *http);

int http__fd(const struct http *http);
u64 http__deadline(const struct http *http); /* in CLOCK_MONOTONIC, or U64_MAX */
void http__serve(struct http *http);

/* The value of @name in the query, or NULL. */
const char *http_request__argument(const struct http_request *request, const char *name);

/* The request lasts until it is answered, even if the client goes. */
void http_request__defer(struct http_request *request);

/* Each copies what it is given. If @body has failed, the answer is an error. */
void http_request__answer(struct http_request *request, const char *type, const struct buf *body);
void http_request__say(struct http_request *request, unsigned int status, const char *fmt, ...)
	__printf(3, 4);

#endif

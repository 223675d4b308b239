/* SPDX-License-Identifier: GPL-2.0-only */
/* What http.c makes of its options: a socket, and secrets. Each says why if it fails. */
#ifndef PERF_BPF_AGENT_HTTP_SETUP_H
#define PERF_BPF_AGENT_HTTP_SETUP_H

#include "base/buf.h"

struct listener {
	int fd;
	bool is_loopback;
	char name[64]; /* ADDRESS:PORT */
};

/* @address is PORT, which means on loopback, or ADDRESS:PORT. An empty ADDRESS means all of them. */
int listener__open(struct listener *listener, const char *address);

/* @option is the one that named the file. */
int secret__read(const char *path, const char *option, struct buf *contents);

/* The one word in the file. */
int token__read(const char *path, struct buf *token);

#endif

/* SPDX-License-Identifier: GPL-2.0-only */
/* As much of rtnetlink as it takes to ask for a list and read the answer. It prints nothing. */
#ifndef PERF_BPF_CAPTURE_INVENTORY_NETLINK_H
#define PERF_BPF_CAPTURE_INVENTORY_NETLINK_H

#include <linux/rtnetlink.h>

#include "base/buf.h"
#include "base/cursor.h"

/* In the calling thread's network namespace. */
int netlink__open(void);

/* Adds the whole reply to @reply, so that the socket is free again while that is read. */
int netlink__dump(int fd, u16 type, const void *request, size_t size, struct buf *reply);

/* Copies the next message's fixed part to @header, and sets @attrs to the rest. */
bool netlink__next_message(struct cursor *reply, void *header, size_t size, struct cursor *attrs);

bool netlink__next_attr(struct cursor *attrs, u16 *type, struct cursor *value);

/* Empty, 0 or "" if it is not there. */
struct cursor netlink__attr(struct cursor attrs, u16 type);
u32 netlink__u32(struct cursor attrs, u16 type);
const char *netlink__string(struct cursor attrs, u16 type);

#endif

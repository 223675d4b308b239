// SPDX-License-Identifier: GPL-2.0-only
#include "capture/inventory/netlink.h"

#include <sys/socket.h>
#include <unistd.h>

#include "base/log.h"

/* The kernel never sends more at once. */
#define MAX_DATAGRAM (32 * KiB)

int netlink__open(void)
{
	int fd = socket(AF_NETLINK, SOCK_RAW | SOCK_CLOEXEC, NETLINK_ROUTE);

	return fd < 0 ? last_error() : fd;
}

static bool next_raw(struct cursor *in, struct nlmsghdr *header, struct cursor *body)
{
	const void *bytes;

	if (!cursor__copy(in, sizeof(*header), header) || header->nlmsg_len < sizeof(*header) ||
	    !cursor__bytes(in, header->nlmsg_len - sizeof(*header), &bytes))
		return false;
	*body = cursor__over(bytes, header->nlmsg_len - sizeof(*header), false);
	cursor__skip(in, NLMSG_ALIGN(header->nlmsg_len) - header->nlmsg_len);
	return true;
}

static bool ends_dump(struct cursor in)
{
	struct nlmsghdr header;
	struct cursor body;

	while (next_raw(&in, &header, &body)) {
		if (header.nlmsg_type == NLMSG_DONE || header.nlmsg_type == NLMSG_ERROR)
			return true;
	}
	return false;
}

int netlink__dump(int fd, u16 type, const void *request, size_t size, struct buf *reply)
{
	struct nlmsghdr header = { NLMSG_LENGTH(size), type, NLM_F_REQUEST | NLM_F_DUMP };
	struct iovec parts[] = { { &header, sizeof(header) }, { (void *)request, size } };
	struct msghdr whole = { .msg_iov = parts, .msg_iovlen = ARRAY_SIZE(parts) };

	if (sendmsg(fd, &whole, 0) < 0)
		return last_error();

	for (;;) {
		ssize_t len;

		if (!buf__make_room(reply, MAX_DATAGRAM))
			return reply->err;
		len = TEMP_FAILURE_RETRY(recv(fd, reply->data + reply->len, MAX_DATAGRAM, 0));
		if (len <= 0)
			return last_error();

		reply->len += len;
		if (ends_dump(cursor__over(reply->data + reply->len - len, len, false)))
			return 0;
	}
}

bool netlink__next_message(struct cursor *reply, void *header, size_t size, struct cursor *attrs)
{
	struct nlmsghdr raw;

	while (next_raw(reply, &raw, attrs)) {
		if (raw.nlmsg_type >= NLMSG_MIN_TYPE && cursor__copy(attrs, size, header))
			return true;
	}
	return false;
}

bool netlink__next_attr(struct cursor *attrs, u16 *type, struct cursor *value)
{
	struct nlattr attr;
	const void *bytes;

	if (!cursor__copy(attrs, sizeof(attr), &attr) || attr.nla_len < sizeof(attr) ||
	    !cursor__bytes(attrs, attr.nla_len - sizeof(attr), &bytes))
		return false;
	*type = attr.nla_type & NLA_TYPE_MASK;
	*value = cursor__over(bytes, attr.nla_len - sizeof(attr), false);
	cursor__skip(attrs, NLA_ALIGN(attr.nla_len) - attr.nla_len);
	return true;
}

struct cursor netlink__attr(struct cursor attrs, u16 type)
{
	struct cursor value;
	u16 found;

	while (netlink__next_attr(&attrs, &found, &value)) {
		if (found == type)
			return value;
	}
	return (struct cursor){};
}

u32 netlink__u32(struct cursor attrs, u16 type)
{
	struct cursor value = netlink__attr(attrs, type);
	u32 number;

	return cursor__u32(&value, &number) ? number : 0;
}

const char *netlink__string(struct cursor attrs, u16 type)
{
	struct cursor value = netlink__attr(attrs, type);
	const char *text;

	return cursor__string(&value, &text) ? text : "";
}

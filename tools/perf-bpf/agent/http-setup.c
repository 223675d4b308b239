// SPDX-License-Identifier: GPL-2.0-only
#include "agent/http-setup.h"

#include <arpa/inet.h>
#include <ctype.h>
#include <fcntl.h>
#include <stdio.h>

#include "base/file.h"
#include "base/log.h"
#include "base/parse.h"

#define MAX_SECRET_SIZE (256 * KiB)
#define MAX_TOKEN_LEN (4 * KiB)
#define BYTE_ORDER_MARK "\xef\xbb\xbf"

union address {
	struct sockaddr any;
	struct sockaddr_in v4;
	struct sockaddr_in6 v6;
};

/* Names are not looked up: a static build cannot, and a name could turn out not to be loopback. */
static bool parse_address(const char *text, union address *address)
{
	const char *colon = strrchr(text, ':');
	char host[INET6_ADDRSTRLEN + sizeof("[]")] = "localhost";
	u64 port;

	if (!parse_u64(colon ? colon + 1 : text, &port) || port > UINT16_MAX)
		return false;
	if (colon &&
	    snprintf(host, sizeof(host), "%.*s", (int)(colon - text), text) >= (int)sizeof(host))
		return false;

	if (!*host || (*host == '[' && ends_with(host, "]"))) {
		address->v6 = (struct sockaddr_in6){ AF_INET6, htons(port) };
		*strchrnul(host, ']') = '\0';
		return !*host || inet_pton(AF_INET6, host + 1, &address->v6.sin6_addr) > 0;
	}
	address->v4 = (struct sockaddr_in){ AF_INET, htons(port), { htonl(INADDR_LOOPBACK) } };
	return streq(host, "localhost") || inet_pton(AF_INET, host, &address->v4.sin_addr) > 0;
}

static int listen_on(struct listener *listener, union address *address)
{
	socklen_t size = address->any.sa_family == AF_INET ? sizeof(address->v4) :
							     sizeof(address->v6);
	int fd __autoclose = socket(address->any.sa_family,
				    SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0);

	if (fd >= 0 && address->any.sa_family == AF_INET6)
		setsockopt(fd, IPPROTO_IPV6, IPV6_V6ONLY, &(int){ false }, sizeof(int));
	if (fd < 0 || setsockopt(fd, SOL_SOCKET, SO_REUSEADDR, &(int){ true }, sizeof(int)) ||
	    bind(fd, &address->any, size) || listen(fd, SOMAXCONN) ||
	    getsockname(fd, &address->any, &size))
		return last_error();
	listener->fd = take_fd(&fd);
	return 0;
}

static void describe(struct listener *listener, const union address *address)
{
	char host[INET6_ADDRSTRLEN];

	if (address->any.sa_family == AF_INET) {
		listener->is_loopback = ntohl(address->v4.sin_addr.s_addr) >> IN_CLASSA_NSHIFT ==
					IN_LOOPBACKNET;
		snprintf(listener->name, sizeof(listener->name), "%s:%u",
			 inet_ntop(AF_INET, &address->v4.sin_addr, host, sizeof(host)),
			 ntohs(address->v4.sin_port));
	} else {
		listener->is_loopback = IN6_IS_ADDR_LOOPBACK(&address->v6.sin6_addr);
		snprintf(listener->name, sizeof(listener->name), "[%s]:%u",
			 inet_ntop(AF_INET6, &address->v6.sin6_addr, host, sizeof(host)),
			 ntohs(address->v6.sin6_port));
	}
}

int listener__open(struct listener *listener, const char *text)
{
	union address address;
	int err;

	if (!parse_address(text, &address))
		return pr_fail(-EINVAL,
			       "'%s' is not an address; give --listen such as 9477, 10.0.0.5:9477, [::1]:9477 or :9477",
			       text);
	err = listen_on(listener, &address);

	/* All addresses, on a kernel without IPv6. */
	if (err == -EAFNOSUPPORT && *text == ':') {
		address.v4 = (struct sockaddr_in){ AF_INET, address.v6.sin6_port };
		err = listen_on(listener, &address);
	}
	if (err)
		return pr_fail(err,
			       "cannot listen on %s: %s; give --listen another address or port",
			       text, strerror(-err));
	describe(listener, &address);
	return 0;
}

int secret__read(const char *path, const char *option, struct buf *contents)
{
	int fd __autoclose = open(path, O_RDONLY | O_CLOEXEC);
	char *room = fd < 0 ? NULL : buf__extend(contents, MAX_SECRET_SIZE);
	ssize_t size = room ? file__read_full(fd, room, MAX_SECRET_SIZE) : last_error();

	if (size < 0)
		return pr_fail(size, "cannot read %s: %s; check %s", path, strerror(-size), option);
	if (size == MAX_SECRET_SIZE)
		return pr_fail(-EFBIG, "%s is far too large; check %s", path, option);
	contents->len = size;
	return 0;
}

int token__read(const char *path, struct buf *token)
{
	struct buf text __autobuf = {};
	int err = secret__read(path, "--token-file", &text);
	const char *start = buf__string(&text), *end = start + text.len;

	if (err)
		return err;
	if (starts_with(start, BYTE_ORDER_MARK))
		start += strlen(BYTE_ORDER_MARK);
	while (start < end && isspace((u8)*start))
		start++;
	while (start < end && isspace((u8)end[-1]))
		end--;

	for (const char *at = start; at < end; at++)
		err = isgraph((u8)*at) ? err : -EINVAL;
	if (err || start == end || end - start > (s64)MAX_TOKEN_LEN)
		return pr_fail(-EINVAL,
			       "%s does not hold one word of ASCII; make a token with 'openssl rand -hex 32'",
			       path);
	buf__add(token, start, end - start);
	return token->err;
}

// SPDX-License-Identifier: GPL-2.0-only
#include "agent/http.h"

#include <microhttpd.h>
#include <stdarg.h>
#include <stdio.h>
#include <strings.h>

#include "agent/http-setup.h"
#include "base/array.h"
#include "base/fd-limit.h"
#include "base/file.h"
#include "base/library.h"
#include "base/log.h"
#include "capture/system/clock.h"

DEFINE_LIBRARY(libmicrohttpd, MICROHTTPD_SONAME);
LIBRARY_FUNCTION(libmicrohttpd, MHD_add_response_header);
LIBRARY_FUNCTION(libmicrohttpd, MHD_create_response_from_buffer);
LIBRARY_FUNCTION(libmicrohttpd, MHD_destroy_response);
LIBRARY_FUNCTION(libmicrohttpd, MHD_get_connection_info);
LIBRARY_FUNCTION(libmicrohttpd, MHD_get_daemon_info);
LIBRARY_FUNCTION(libmicrohttpd, MHD_get_timeout);
LIBRARY_FUNCTION(libmicrohttpd, MHD_is_feature_supported);
LIBRARY_FUNCTION(libmicrohttpd, MHD_lookup_connection_value);
LIBRARY_FUNCTION(libmicrohttpd, MHD_queue_response);
LIBRARY_FUNCTION(libmicrohttpd, MHD_resume_connection);
LIBRARY_FUNCTION(libmicrohttpd, MHD_run);
LIBRARY_FUNCTION(libmicrohttpd, MHD_start_daemon);
LIBRARY_FUNCTION(libmicrohttpd, MHD_stop_daemon);
LIBRARY_FUNCTION(libmicrohttpd, MHD_suspend_connection);

/* Those that we have closed linger for a moment, so the library's own limit is higher. */
#define MAX_CONNECTIONS 32
#define MAX_SOCKETS (2 * MAX_CONNECTIONS)
#define MAX_REQUEST_SIZE (16 * KiB)

/* For the whole of a request, and for the whole of an answer, however steadily they trickle. */
#define TRANSFER_NSEC (10 * NSEC_PER_SEC)

#define PLAIN_TEXT "text/plain; charset=utf-8"
#define BEARER "Bearer "

/* It stands for the connection too. */
struct http_request {
	struct http *http;
	struct MHD_Connection *connection;
	u64 deadline; /* U64_MAX while the client is waiting for us, and once it is closed */
	bool has_begun, is_deferred, is_closed;

	struct MHD_Response *answer; /* until the library has it */
	unsigned int status;
};

struct http {
	const struct http_route *routes;
	void *ctx;
	struct listener listener;
	struct buf cert, key, token, url;
	struct MHD_Daemon *daemon;
	ARRAY(struct http_request *) requests; /* the oldest first */
	bool has_resumed;
};

static void close_connection(struct http_request *request)
{
	shutdown(dl_MHD_get_connection_info(request->connection, MHD_CONNECTION_INFO_CONNECTION_FD)
			 ->connect_fd,
		 SHUT_RDWR);
	request->deadline = U64_MAX;
	request->is_closed = true;
}

/* Closes the oldest of the clients that we are waiting for, preferring one that has asked nothing yet. */
static void make_room(struct http *http)
{
	struct http_request *victim = NULL;
	size_t nr_open = 0;

	array__for_each(entry, &http->requests) {
		struct http_request *request = *entry;

		nr_open += !request->is_closed;
		if (request->deadline != U64_MAX &&
		    (!victim || (victim->has_begun && !request->has_begun)))
			victim = request;
	}
	if (nr_open >= MAX_CONNECTIONS && victim)
		close_connection(victim);
}

static struct http_request *add_connection(struct http *http, struct MHD_Connection *connection)
{
	struct http_request *request = malloc(sizeof(*request));

	make_room(http);
	if (!request || array__push(&http->requests, request)) {
		free(request);
		return NULL;
	}
	*request = (struct http_request){ http, connection, now_nsec() + TRANSFER_NSEC };
	return request;
}

static void remove_connection(struct http *http, struct http_request *request)
{
	size_t kept = 0;

	array__for_each(entry, &http->requests) {
		if (*entry != request)
			http->requests.items[kept++] = *entry;
	}
	http->requests.nr = kept;
	if (request && request->answer)
		dl_MHD_destroy_response(request->answer);
	free(request);
}

static void follow_connection(void *http, struct MHD_Connection *connection, void **request,
			      enum MHD_ConnectionNotificationCode code)
{
	if (code == MHD_CONNECTION_NOTIFY_STARTED)
		*request = add_connection(http, connection);
	else
		remove_connection(http, *request);
}

static void set_answer(struct http_request *request, unsigned int status, const char *type,
		       const void *body, size_t size)
{
	struct MHD_Response *answer = dl_MHD_create_response_from_buffer(size, (void *)body,
									 MHD_RESPMEM_MUST_COPY);

	if (answer) {
		dl_MHD_add_response_header(answer, MHD_HTTP_HEADER_CONTENT_TYPE, type);
		dl_MHD_add_response_header(answer, MHD_HTTP_HEADER_CONNECTION, "close");
		dl_MHD_add_response_header(answer, "X-Content-Type-Options", "nosniff");
		if (status == MHD_HTTP_UNAUTHORIZED)
			dl_MHD_add_response_header(answer, MHD_HTTP_HEADER_WWW_AUTHENTICATE,
						   "Bearer");
		if (status == MHD_HTTP_METHOD_NOT_ALLOWED)
			dl_MHD_add_response_header(answer, MHD_HTTP_HEADER_ALLOW, "GET, HEAD");
	}
	request->answer = answer;
	request->status = status;
	request->deadline = now_nsec() + TRANSFER_NSEC;

	if (request->is_deferred) {
		request->is_deferred = false;
		request->http->has_resumed = true;
		dl_MHD_resume_connection(request->connection);
	}
}

void http_request__say(struct http_request *request, unsigned int status, const char *fmt, ...)
{
	char text[512];
	va_list args;

	va_start(args, fmt);
	vsnprintf(text, sizeof(text), fmt, args);
	va_end(args);
	set_answer(request, status, PLAIN_TEXT, text, strlen(text));
}

void http_request__answer(struct http_request *request, const char *type, const struct buf *body)
{
	if (body->err)
		http_request__say(request, MHD_HTTP_INTERNAL_SERVER_ERROR, "%s\n",
				  strerror(-body->err));
	else
		set_answer(request, MHD_HTTP_OK, type, body->data, body->len);
}

void http_request__defer(struct http_request *request)
{
	request->is_deferred = true;
	request->deadline = U64_MAX;
	dl_MHD_suspend_connection(request->connection);
}

const char *http_request__argument(const struct http_request *request, const char *name)
{
	return dl_MHD_lookup_connection_value(request->connection, MHD_GET_ARGUMENT_KIND, name);
}

/* It takes as long however much of the token is right. */
static bool has_token(const struct http_request *request, const struct buf *token)
{
	const char *given = dl_MHD_lookup_connection_value(request->connection, MHD_HEADER_KIND,
							   MHD_HTTP_HEADER_AUTHORIZATION);
	volatile u8 difference = 0;

	if (!given || strncasecmp(given, BEARER, strlen(BEARER)) ||
	    strlen(given) != strlen(BEARER) + token->len)
		return false;
	for (size_t i = 0; i < token->len; i++)
		difference |= given[strlen(BEARER) + i] ^ token->data[i];
	return !difference;
}

static void route(struct http *http, struct http_request *request, const char *path,
		  const char *method)
{
	const struct http_route *route = http->routes;

	while (route->path && !streq(route->path, path))
		route++;

	if (!streq(method, MHD_HTTP_METHOD_GET) && !streq(method, MHD_HTTP_METHOD_HEAD))
		http_request__say(request, MHD_HTTP_METHOD_NOT_ALLOWED,
				  "Only GET and HEAD are served.\n");
	else if (http->token.len && !route->needs_no_token && !has_token(request, &http->token))
		http_request__say(request, MHD_HTTP_UNAUTHORIZED,
				  "Send the header 'Authorization: Bearer TOKEN'.\n");
	else if (!route->path)
		http_request__say(request, MHD_HTTP_NOT_FOUND,
				  "There is no such page; / lists them.\n");
	else
		route->handle(http->ctx, request);
}

/* It is called once the headers are in, and again after a resume. A body is never read. */
static enum MHD_Result handle(void *http, struct MHD_Connection *connection, const char *path,
			      const char *method, __unused_arg const char *version,
			      __unused_arg const char *body, __unused_arg size_t *body_size,
			      __unused_arg void **state)
{
	struct http_request *request =
		dl_MHD_get_connection_info(connection, MHD_CONNECTION_INFO_SOCKET_CONTEXT)
			->socket_context;
	enum MHD_Result result;

	if (!request || request->is_closed)
		return MHD_NO;
	if (!request->has_begun) {
		request->has_begun = true;
		route(http, request, path, method);
	}
	if (!request->answer)
		return request->is_deferred ? MHD_YES : MHD_NO;

	result = dl_MHD_queue_response(connection, request->status, request->answer);
	dl_MHD_destroy_response(take_pointer(request->answer));
	return result;
}

static int read_secrets(struct http *http, const struct http_opts *opts)
{
	int err = opts->token_path ? token__read(opts->token_path, &http->token) : 0;

	if (err || (!opts->cert_path && !opts->key_path))
		return err;
	if (!opts->cert_path || !opts->key_path)
		return pr_fail(-EINVAL,
			       "TLS takes a certificate and its key; give both --tls-cert and --tls-key");
	if (dl_MHD_is_feature_supported(MHD_FEATURE_TLS) != MHD_YES)
		return pr_fail(-EOPNOTSUPP,
			       "this libmicrohttpd has no TLS; use another, or a proxy");
	return secret__read(opts->cert_path, "--tls-cert", &http->cert) ?:
		       secret__read(opts->key_path, "--tls-key", &http->key);
}

static int start(struct http *http, const struct http_opts *opts)
{
	struct MHD_OptionItem options[] = {
		{ MHD_OPTION_LISTEN_SOCKET, http->listener.fd },
		{ MHD_OPTION_CONNECTION_LIMIT, MAX_SOCKETS },
		{ MHD_OPTION_CONNECTION_MEMORY_LIMIT, MAX_REQUEST_SIZE },
		{ MHD_OPTION_NOTIFY_CONNECTION, (intptr_t)follow_connection, http },
		{ opts->cert_path ? MHD_OPTION_HTTPS_MEM_CERT : MHD_OPTION_END, 0,
		  (void *)buf__string(&http->cert) },
		{ MHD_OPTION_HTTPS_MEM_KEY, 0, (void *)buf__string(&http->key) },
		{ MHD_OPTION_HTTPS_PRIORITIES, 0,
		  (void *)"NORMAL:-VERS-ALL:+VERS-TLS1.3:+VERS-TLS1.2" },
		{ MHD_OPTION_END },
	};

	/* The library closes the socket, even when it fails. */
	http->listener.fd = -1;
	http->daemon = dl_MHD_start_daemon(MHD_USE_EPOLL | MHD_ALLOW_SUSPEND_RESUME |
						   (opts->cert_path ? MHD_USE_TLS : 0),
					   0, NULL, NULL, handle, http, MHD_OPTION_ARRAY, options,
					   MHD_OPTION_END);
	if (!http->daemon && opts->cert_path)
		return pr_fail(-EINVAL,
			       "%s and %s are not a certificate and its key; give both as PEM, without a password",
			       opts->cert_path, opts->key_path);
	if (!http->daemon)
		return pr_fail(last_error(), "cannot start the server: %m; raise 'ulimit -n'");

	buf__printf(&http->url, "%s://%s", opts->cert_path ? "https" : "http", http->listener.name);
	buf__string(&http->url);
	return http->url.err;
}

int http__open(struct http **result, const struct http_opts *opts, const struct http_route *routes,
	       void *ctx)
{
	struct http *http = *result = malloc(sizeof(*http));
	int err;

	if (!http)
		return -ENOMEM;
	*http = (struct http){ routes, ctx, .listener.fd = -1 };
	err = library__load(&libmicrohttpd, "the agent");
	err = err ?: fd_limit__check(MAX_SOCKETS) ?: read_secrets(http, opts);
	return err ?: listener__open(&http->listener, opts->listen) ?: start(http, opts);
}

void http__close(struct http *http)
{
	if (!http)
		return;
	if (http->daemon) {
		if (http->has_resumed)
			dl_MHD_run(http->daemon);
		dl_MHD_stop_daemon(http->daemon);
	}
	array__deinit(&http->requests);
	buf__deinit(&http->cert);
	buf__deinit(&http->key);
	buf__deinit(&http->token);
	buf__deinit(&http->url);
	free(http);
}

const char *http__url(const struct http *http)
{
	return http->url.data;
}

bool http__is_open_to_all(const struct http *http)
{
	return !http->listener.is_loopback && !http->token.len;
}

int http__fd(const struct http *http)
{
	return dl_MHD_get_daemon_info(http->daemon, MHD_DAEMON_INFO_EPOLL_FD)->epoll_fd;
}

u64 http__deadline(const struct http *http)
{
	MHD_UNSIGNED_LONG_LONG msec;
	u64 deadline = http->has_resumed ? 0 : U64_MAX;

	if (dl_MHD_get_timeout(http->daemon, &msec) == MHD_YES)
		deadline = min(deadline, now_nsec() + msec * NSEC_PER_MSEC);
	array__for_each(request, &http->requests)
		deadline = min(deadline, (*request)->deadline);
	return deadline;
}

void http__serve(struct http *http)
{
	u64 now = now_nsec();

	array__for_each(request, &http->requests) {
		if ((*request)->deadline <= now)
			close_connection(*request);
	}
	http->has_resumed = false;
	dl_MHD_run(http->daemon);
}

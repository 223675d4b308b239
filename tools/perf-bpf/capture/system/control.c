// SPDX-License-Identifier: GPL-2.0-only
#include "capture/system/control.h"

#include <fcntl.h>
#include <poll.h>
#include <sys/epoll.h>
#include <sys/stat.h>
#include <sys/timerfd.h>

#include "base/file.h"
#include "base/log.h"
#include "base/parse.h"
#include "capture/system/clock.h"

#define MAX_COMMAND 1024

/* So that a flood of commands cannot keep the caller from its other work. */
#define MAX_COMMANDS_AT_ONCE 16

static bool add_time(struct control_opts *opts, const char *text)
{
	u64 msec;

	if (!text || !parse_u64(text, &msec) || msec > INT32_MAX ||
	    opts->nr_times == ARRAY_SIZE(opts->times_msec) ||
	    (opts->nr_times && msec <= opts->times_msec[opts->nr_times - 1]))
		return false;
	opts->times_msec[opts->nr_times++] = msec;
	return true;
}

int control_opts__parse_delay(struct control_opts *opts, const char *text)
{
	char *copy __autofree = strdup(text), *rest = copy;

	if (!copy)
		return -ENOMEM;
	opts->nr_times = 0;
	opts->is_delayed = !streq(text, "0");
	if (!opts->is_delayed || streq(text, "-1"))
		return 0;
	if (!strchr(text, '-'))
		return add_time(opts, text) ? 0 : -EINVAL;

	for (char *range; (range = strsep(&rest, ","));) {
		const char *start = strsep(&range, "-");

		if (!add_time(opts, start) || !add_time(opts, range))
			return -EINVAL;
	}
	opts->is_delayed = opts->times_msec[0];
	return 0;
}

static int check_fd(const char *text, int wrong_mode)
{
	int flags;
	u64 fd;

	if (!parse_u64(text, &fd) || fd > INT32_MAX)
		return -EINVAL;
	flags = fcntl(fd, F_GETFL);
	if (flags < 0 || (flags & O_ACCMODE) == wrong_mode)
		return pr_fail(-EINVAL,
			       "descriptor %llu of --control is not open for %s; open it in the shell",
			       fd, wrong_mode == O_WRONLY ? "reading" : "writing");
	return 0;
}

/* Descriptors are checked now, before one of our own can take the number. */
int control_opts__parse_channel(struct control_opts *opts, const char *text)
{
	char *copy __autofree = strdup(text), *acks = copy;
	const char *kind = strsep(&acks, ":"), *commands = strsep(&acks, ",");

	if (!copy)
		return -ENOMEM;
	opts->channel = text;
	if (!commands || !*commands)
		return -EINVAL;
	if (streq(kind, "fd"))
		return check_fd(commands, O_WRONLY) ?: acks ? check_fd(acks, O_RDONLY) : 0;
	return streq(kind, "fifo") ? 0 : -EINVAL;
}

static int open_end(const char *kind, const char *name, int *fd)
{
	struct stat st;

	if (streq(kind, "fd")) {
		*fd = fcntl(strtol(name, NULL, starts_with(name, "0x") ? 16 : 10), F_DUPFD_CLOEXEC,
			    0);
		return *fd < 0 ? last_error() : 0;
	}
	if (!stat(name, &st) && !S_ISFIFO(st.st_mode))
		return pr_fail(-EINVAL, "%s is no FIFO; make one for --control with mkfifo", name);

	/* With both ends open here, the other side may come and go. */
	*fd = open(name, O_RDWR | O_NONBLOCK | O_CLOEXEC);
	if (*fd < 0)
		return pr_fail(last_error(), "cannot open %s: %m; make it with mkfifo", name);
	return 0;
}

static int watch(const struct control *control, int fd)
{
	struct epoll_event wanted = { .events = EPOLLIN };

	return fd < 0 || epoll_ctl(control->fd, EPOLL_CTL_ADD, fd, &wanted) ? last_error() : 0;
}

static int open_channel(struct control *control)
{
	char *copy __autofree = strdup(control->opts->channel), *acks = copy;
	const char *kind = strsep(&acks, ":"), *commands = strsep(&acks, ",");
	int err = copy ? open_end(kind, commands, &control->commands) : -ENOMEM;

	if (!err && acks && *acks)
		err = open_end(kind, acks, &control->acks);
	if (!err && watch(control, control->commands))
		return pr_fail(-EINVAL,
			       "cannot wait for commands: %m; give --control a pipe or a FIFO");
	return err;
}

int control__open(struct control *control, const struct control_opts *opts)
{
	*control = NO_CONTROL;
	control->opts = opts;
	if (opts->is_delayed && !opts->nr_times && !opts->channel)
		pr_warn("after a delay of -1 nothing will enable the events; add --control");
	if (!opts->channel && !opts->nr_times)
		return 0;

	control->fd = epoll_create1(EPOLL_CLOEXEC);
	if (control->fd < 0)
		return last_error();
	control->timer = timerfd_create(CLOCK_MONOTONIC, TFD_CLOEXEC | TFD_NONBLOCK);
	return watch(control, control->timer) ?: opts->channel ? open_channel(control) : 0;
}

void control__close(struct control *control)
{
	close_fd(&control->fd);
	close_fd(&control->commands);
	close_fd(&control->acks);
	close_fd(&control->timer);
}

static int set_timer(const struct control *control)
{
	const struct control_opts *opts = control->opts;
	struct itimerspec when = {};

	if (control->next_time < opts->nr_times)
		when.it_value = timespec_of(control->start +
					    opts->times_msec[control->next_time] * NSEC_PER_MSEC);
	return timerfd_settime(control->timer, TFD_TIMER_ABSTIME, &when, NULL) ? last_error() : 0;
}

int control__start(struct control *control)
{
	if (control->opts && control->opts->is_delayed)
		pr_info("Events disabled");
	if (!control->opts || control->fd < 0)
		return 0;
	control->start = now_nsec();
	control->next_time = !control->opts->is_delayed;
	return set_timer(control);
}

static int request(control_fn fn, void *ctx, enum control_verb verb, const char *arg)
{
	const char *state = verb == CONTROL_ENABLE ? "enabled" : "disabled";
	int err = fn(ctx, verb, arg);

	if (err || (verb != CONTROL_ENABLE && verb != CONTROL_DISABLE))
		return err;
	if (arg)
		pr_info("Event %s %s", arg, state);
	else
		pr_info("Events %s", state);
	return 0;
}

static int serve_timer(struct control *control, control_fn fn, void *ctx)
{
	bool turns_off = control->next_time % 2;
	u64 expirations;
	int err;

	if (read(control->timer, &expirations, sizeof(expirations)) <= 0)
		return 0;
	err = request(fn, ctx, turns_off ? CONTROL_DISABLE : CONTROL_ENABLE, NULL);
	if (++control->next_time == control->opts->nr_times && turns_off)
		err = err ?: fn(ctx, CONTROL_STOP, NULL);
	return err ?: set_timer(control);
}

/* A descriptor from the shell may block, and its flags are not ours to change. */
static bool is_ready(int fd, short events)
{
	return poll(&(struct pollfd){ fd, events }, 1, 0) > 0;
}

/* As in perf, a command ends at a newline, at a NUL, or where the input pauses. */
static void read_command(struct control *control, char *line, size_t size)
{
	size_t len = 0;

	while (len < size - 1 && is_ready(control->commands, POLLIN)) {
		if (read(control->commands, line + len, 1) <= 0) {
			epoll_ctl(control->fd, EPOLL_CTL_DEL, control->commands, NULL);
			close_fd(&control->commands);
			break;
		}
		if (!line[len] || line[len] == '\n')
			break;
		len++;
	}
	while (len && strchr(" \t\r", line[len - 1]))
		len--;
	line[len] = '\0';
}

static int obey(char *line, control_fn fn, void *ctx)
{
	static const char *const verbs[] = {
		[CONTROL_ENABLE] = "enable",	 [CONTROL_DISABLE] = "disable",
		[CONTROL_SNAPSHOT] = "snapshot", [CONTROL_EVLIST] = "evlist",
		[CONTROL_STOP] = "stop",
	};
	const char *verb = strsep(&line, " ");
	int err = streq(verb, "ping") ? 0 : -EOPNOTSUPP;

	for (size_t i = 0; i < ARRAY_SIZE(verbs); i++) {
		if (streq(verb, verbs[i]))
			err = request(fn, ctx, i, line);
	}

	/* A slip on the other side is no reason to lose the measurement. */
	if (err == -ENOENT)
		pr_warn("cannot %s '%s'; send 'evlist' for the events' names", verb, line);
	else if (err == -EOPNOTSUPP)
		pr_warn("the command '%s' does nothing here; the manual lists those of --control",
			verb);
	else
		return err;
	return 0;
}

/* perf sends the NUL too, and clients count on five bytes. */
static void acknowledge(const struct control *control)
{
	static const char ack[] = "ack\n";
	struct pollfd room = { control->acks, POLLOUT };

	if (control->acks < 0)
		return;
	if (poll(&room, 1, 0) <= 0 || room.revents != POLLOUT ||
	    file__write_all(control->acks, ack, sizeof(ack)))
		pr_debug("nobody reads the acknowledgements of --control");
}

int control__serve(struct control *control, control_fn fn, void *ctx)
{
	int err = serve_timer(control, fn, ctx);
	char line[MAX_COMMAND];

	for (int i = 0; !err && i < MAX_COMMANDS_AT_ONCE && is_ready(control->commands, POLLIN);
	     i++) {
		read_command(control, line, sizeof(line));
		if (!*line)
			continue;
		err = obey(line, fn, ctx);
		if (!err)
			acknowledge(control);
	}
	return err;
}

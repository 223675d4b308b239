// SPDX-License-Identifier: GPL-2.0-only
#include "tui/terminal.h"

#include <curses.h>
#include <fcntl.h>
#include <langinfo.h>
#include <locale.h>
#include <sys/ioctl.h>
#include <sys/mman.h>

#include "base/cursor.h"
#include "base/file.h"
#include "base/log.h"
#include "tui/pen.h"

/* How long a lone Esc waits for the rest of a key's sequence. */
#define ESCAPE_MSEC 50

static const int crashes[] = { SIGSEGV, SIGBUS, SIGABRT, SIGFPE, SIGILL };

/* Not stdin if the recording comes through that. */
static FILE *open_keyboard(void)
{
	FILE *keyboard;
	int fd;

	if (!isatty(STDIN_FILENO))
		return fopen("/dev/tty", "re");

	fd = fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 0);
	keyboard = fd < 0 ? NULL : fdopen(fd, "r");
	if (!keyboard)
		close_fd(&fd);
	return keyboard;
}

bool terminal__is_usable(void)
{
	const char *name = getenv("TERM");
	FILE *keyboard;

	if (!isatty(STDOUT_FILENO) || !name || !*name || streq(name, "dumb"))
		return false;
	keyboard = open_keyboard();
	return keyboard && !fclose(keyboard);
}

/*
 * endwin() is not async-signal-safe, but we are crashing anyway, and the terminal must be restored.
 */
static void restore_and_crash(int signal)
{
	endwin();
	raise(signal);
}

static void replace_crash_handlers(sighandler_t from, sighandler_t to)
{
	struct sigaction action = { .sa_handler = to, .sa_flags = SA_RESETHAND }, before;

	for (size_t i = 0; i < ARRAY_SIZE(crashes); i++) {
		if (!sigaction(crashes[i], NULL, &before) && before.sa_handler == from)
			sigaction(crashes[i], &action, NULL);
	}
}

static void divert_messages(struct terminal *terminal)
{
	int fd __autoclose = isatty(STDERR_FILENO) ? memfd_create("messages", MFD_CLOEXEC) : -1;

	terminal->stderr_copy = fd < 0 ? -1 : fcntl(STDERR_FILENO, F_DUPFD_CLOEXEC, 0);
	if (terminal->stderr_copy >= 0 && dup2(fd, STDERR_FILENO) < 0)
		close_fd(&terminal->stderr_copy);
}

static void drain_messages(const struct terminal *terminal, struct buf *text)
{
	if (terminal->stderr_copy < 0 || lseek(STDERR_FILENO, 0, SEEK_CUR) <= 0)
		return;
	lseek(STDERR_FILENO, 0, SEEK_SET);
	if (!file__read_fd(STDERR_FILENO, text) && !ftruncate(STDERR_FILENO, 0))
		lseek(STDERR_FILENO, 0, SEEK_SET);
}

void terminal__take_message(struct terminal *terminal, struct buf *last)
{
	struct buf text __autobuf = {};
	const char *line, *end;
	struct cursor in;

	drain_messages(terminal, &text);
	for (in = cursor__over(text.data, text.len, false); cursor__line(&in, &line, &end);) {
		last->len = 0;
		buf__add(last, line, end - line);
	}
}

static int start_curses(struct terminal *terminal)
{
	/*
	 * Only LC_CTYPE, for wide characters. LC_NUMERIC could put decimal commas into our output.
	 */
	setlocale(LC_CTYPE, "");
	terminal->has_unicode = streq(nl_langinfo(CODESET), "UTF-8");

	terminal->keyboard = open_keyboard();
	terminal->screen = terminal->keyboard ? newterm(NULL, stdout, terminal->keyboard) : NULL;
	if (!terminal->screen)
		return pr_fail(-ENOTTY,
			       "cannot draw on a terminal of type '%s'; set TERM to one that is known here, such as xterm, or give --stdio",
			       getenv("TERM") ?: "");

	cbreak();
	noecho();
	nonl();
	curs_set(0);
	keypad(stdscr, true);
	nodelay(stdscr, true);
	set_escdelay(ESCAPE_MSEC);

	terminal->has_colour = !colour__is_unwanted() && has_colors() && start_color() == OK &&
			       use_default_colors() == OK;
	if (terminal->has_colour)
		styles__init();
	return 0;
}

int terminal__open(struct terminal *terminal)
{
	int err;

	*terminal = (struct terminal){ .stderr_copy = -1, .signals = NO_SIGNALS };

	/* First, or curses installs handlers of its own. */
	err = signals__catch(&terminal->signals,
			     (const int[]){ SIGINT, SIGTERM, SIGHUP, SIGQUIT, SIGWINCH, 0 });
	err = err ?: start_curses(terminal);
	if (err)
		return err;

	replace_crash_handlers(SIG_DFL, restore_and_crash);
	divert_messages(terminal);
	return 0;
}

void terminal__close(struct terminal *terminal)
{
	struct buf messages __autobuf = buf__for_fd(STDERR_FILENO), text __autobuf = {};

	if (terminal->screen) {
		endwin();
		delscreen(terminal->screen);
		replace_crash_handlers(restore_and_crash, SIG_DFL);
	}
	if (terminal->keyboard)
		fclose(terminal->keyboard);

	drain_messages(terminal, &text);
	if (terminal->stderr_copy >= 0)
		dup2(terminal->stderr_copy, STDERR_FILENO);
	close_fd(&terminal->stderr_copy);
	buf__add(&messages, text.data, text.len);
	buf__flush(&messages);

	signals__release(&terminal->signals);
}

int terminal__take_signals(struct terminal *terminal)
{
	struct winsize size;
	int signal;

	while ((signal = signals__take(&terminal->signals)) == SIGWINCH) {
		if (!ioctl(STDOUT_FILENO, TIOCGWINSZ, &size) && size.ws_row && size.ws_col)
			resizeterm(size.ws_row, size.ws_col);
	}
	return signal;
}

// SPDX-License-Identifier: GPL-2.0-only
/*
 * While it waits for us, perf has no signal handlers. SIGINT kills it at once, and whoever waits
 * for it then goes on before we have finished the file or printed the table; sudo even closes our
 * terminal. In a script's background job, perf ignores SIGINT, and we would never hear of it.
 *
 * The only way to take another process's signals is to trace it. So a small child of ours traces
 * perf, and sends to us what was meant for perf. Where tracing is not allowed, perf dies as before,
 * and the kernel then sends us SIGTERM.
 */
#include "cmd/common/under-perf.h"

#include <signal.h>
#include <sys/prctl.h>
#include <sys/ptrace.h>
#include <sys/wait.h>

#include "base/log.h"
#include "capture/system/clock.h"
#include "capture/system/kernfs.h"

#define STATUS_CANNOT_EXECUTE 126
#define STATUS_NOT_FOUND 127
#define STATUS_SIGNALLED 128

/* timeout(1) signals both perf and the group. Within this time, those are one signal. */
#define REPEAT_NSEC (500 * NSEC_PER_MSEC)

static bool is_under_perf;
static pid_t tracer;

static bool buf_ends_with(const struct buf *buf, const struct buf *end)
{
	return buf->len >= end->len &&
	       !memcmp(buf->data + buf->len - end->len, end->data, end->len);
}

/* perf is also our parent in "perf stat perf-bpf ...", so its arguments have to tell. */
static bool runs_us_as_subcommand(int proc, pid_t parent, char *const *args)
{
	struct buf theirs __autobuf = {}, ours __autobuf = {};
	char name[32];

	if (kernfs__read_line(proc, name, sizeof(name), "%d/comm", parent) ||
	    !starts_with(name, "perf") || kernfs__read(proc, &theirs, "%d/cmdline", parent))
		return false;

	buf__add(&ours, "\0bpf", sizeof("\0bpf"));
	for (; *args; args++)
		buf__add(&ours, *args, strlen(*args) + 1);
	return !ours.err && buf_ends_with(&theirs, &ours);
}

static bool is_for_us(int number)
{
	return number == SIGINT || number == SIGTERM || number == SIGHUP || number == SIGQUIT ||
	       number == SIGUSR2;
}

/*
 * The tracer blocks all signals, and is in our process group. So if it has this one pending, the
 * signal went to the whole group, as Ctrl-C does, and we must not get it a second time.
 */
static bool went_to_whole_group(int number)
{
	static u64 repeats_end[NSIG];
	sigset_t set;

	sigemptyset(&set);
	sigaddset(&set, number);
	if (sigtimedwait(&set, NULL, &(struct timespec){}) == number)
		repeats_end[number] = now_nsec() + REPEAT_NSEC;
	return now_nsec() < repeats_end[number];
}

/* perf has stopped with the signal @number. Returns the one that it is to get instead, or 0. */
static int redirect_signal(pid_t perf, pid_t us, int number)
{
	siginfo_t info;

	if (is_for_us(number) && getppid() == us) {
		if (!went_to_whole_group(number))
			kill(us, number);
		return 0;
	}

	/* If a signal has killed us, perf should die of it too, and not say that it could not run us. */
	if (number == SIGCHLD && !ptrace(PTRACE_GETSIGINFO, perf, NULL, &info) &&
	    info.si_pid == us && info.si_code == CLD_KILLED && is_for_us(info.si_status))
		return info.si_status;
	return number;
}

/* It closes @ready once it has attached, or has failed to. */
static __attribute__((noreturn)) void trace_perf(pid_t perf, pid_t us, int ready)
{
	int status;

	prctl(PR_SET_NAME, "signal-relay");
	if (ptrace(PTRACE_SEIZE, perf, NULL, NULL))
		_exit(EXIT_FAILURE);
	close(ready);

	while (waitpid(perf, &status, 0) == perf && WIFSTOPPED(status)) {
		int number = WSTOPSIG(status);

		/* These events are job control: SIGTRAP for going on, and any other for a stop. */
		if (status >> 16 == PTRACE_EVENT_STOP)
			ptrace(number == SIGTRAP ? PTRACE_CONT : PTRACE_LISTEN, perf, NULL, NULL);
		else
			ptrace(PTRACE_CONT, perf, NULL, (long)redirect_signal(perf, us, number));
	}
	_exit(EXIT_SUCCESS);
}

/* Yama logs every attempt that it refuses, and perf is no descendant of ours. */
static bool may_trace_parent(void)
{
	return sysctl__read("kernel/yama/ptrace_scope", 0) < (geteuid() ? 1 : 3);
}

static void start_tracer(pid_t perf)
{
	pid_t us = getpid();
	sigset_t all, before;
	int ready[2];
	char none;

	if (!may_trace_parent() || pipe(ready))
		return;

	sigfillset(&all);
	sigprocmask(SIG_SETMASK, &all, &before);
	tracer = fork();
	if (!tracer)
		trace_perf(perf, us, ready[1]);
	sigprocmask(SIG_SETMASK, &before, NULL);

	close(ready[1]);
	file__read_full(ready[0], &none, 1);
	close(ready[0]);
}

/* Left alone it would end with perf, as an orphan that some containers never reap. */
static void stop_tracer(void)
{
	if (tracer > 0 && !waitpid(tracer, NULL, WNOHANG)) {
		kill(tracer, SIGKILL);
		waitpid(tracer, NULL, 0);
	}
}

/* perf would report our death by this signal, which is how "perf bpf script | head" ends. */
static void exit_quietly(int number)
{
	stop_tracer();
	_exit(STATUS_SIGNALLED + number);
}

void under_perf__start(char *const *args)
{
	pid_t perf = getppid();
	int proc __autoclose = kernfs__open_proc();

	is_under_perf = proc >= 0 && runs_us_as_subcommand(proc, perf, args);
	if (!is_under_perf)
		return;

	prctl(PR_SET_PDEATHSIG, SIGTERM);
	if (getppid() != perf)
		raise(SIGTERM);
	if (signal(SIGPIPE, exit_quietly) == SIG_IGN)
		signal(SIGPIPE, SIG_IGN);
	start_tracer(perf);
}

int under_perf__finish(int status)
{
	stop_tracer();
	if (!is_under_perf || status != STATUS_NOT_FOUND)
		return status;
	pr_info("the command ended with status 127, which perf cannot pass on; ours is 126");
	return STATUS_CANNOT_EXECUTE;
}

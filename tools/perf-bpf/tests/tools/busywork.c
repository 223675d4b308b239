// SPDX-License-Identifier: GPL-2.0-only
/*
 * busywork [-s] jobs|threads|forks|switches|churn N: causes events to count. -s first stops itself.
 *
 * The first three run N jobs, one after another: itself, in threads, or in grandchildren. Each job
 * spins, touches 500 new pages and sleeps 20 times. switches makes N round trips between two
 * processes on one CPU. churn starts N threads that do nothing.
 */
#include <err.h>
#include <pthread.h>
#include <sched.h>
#include <signal.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/types.h"

#define NR_PAGES 500
#define NR_SPINS 30000000

/* In counts that must agree to 5%: so many that a stray switch does not show, but one per exit does. */
#define NR_SLEEPS 20

static void *job(void *unused __unused_arg)
{
	size_t size = (size_t)NR_PAGES * getpagesize();
	char *pages = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

	if (pages == MAP_FAILED)
		err(EXIT_FAILURE, "mmap");
	for (size_t at = 0; at < size; at += getpagesize())
		pages[at] = 1;
	munmap(pages, size);

	for (int i = 0; i < NR_SLEEPS; i++)
		usleep(1000);
	for (volatile int i = 0; i < NR_SPINS; i++)
		;
	return NULL;
}

static pid_t fork_or_die(void)
{
	pid_t pid = fork();

	if (pid < 0)
		err(EXIT_FAILURE, "fork");
	return pid;
}

static void job_in_grandchild(void)
{
	if (!fork_or_die()) {
		if (fork_or_die())
			wait(NULL);
		else
			job(NULL);
		_exit(EXIT_SUCCESS);
	}
	wait(NULL);
}

static void *nothing(void *unused __unused_arg)
{
	return NULL;
}

static void run_in_thread(void *(*function)(void *))
{
	pthread_t thread;

	if (pthread_create(&thread, NULL, function, NULL) || pthread_join(thread, NULL))
		errx(EXIT_FAILURE, "cannot run a thread");
}

static void switch_back_and_forth(u64 rounds)
{
	int there[2], back[2];
	bool is_parent;
	cpu_set_t cpu;
	char byte = 0;

	CPU_ZERO(&cpu);
	CPU_SET(sched_getcpu(), &cpu);
	if (sched_setaffinity(0, sizeof(cpu), &cpu) || pipe(there) || pipe(back))
		err(EXIT_FAILURE, "cannot set up");

	is_parent = fork_or_die();
	while (rounds--) {
		if (is_parent ? write(there[1], &byte, 1) != 1 || read(back[0], &byte, 1) != 1 :
				read(there[0], &byte, 1) != 1 || write(back[1], &byte, 1) != 1)
			err(EXIT_FAILURE, "cannot pass the byte");
	}
	wait(NULL);
}

int main(int argc, char **argv)
{
	bool stops = argc > 1 && streq(argv[1], "-s");
	const char *kind;
	u64 count;

	if (argc != 3 + stops)
		errx(EXIT_FAILURE, "usage: busywork [-s] jobs|threads|forks|switches|churn N");
	if (stops)
		raise(SIGSTOP);

	kind = argv[argc - 2];
	count = strtoull(argv[argc - 1], NULL, 10);
	if (streq(kind, "switches")) {
		switch_back_and_forth(count);
		return EXIT_SUCCESS;
	}
	while (count--) {
		if (streq(kind, "forks"))
			job_in_grandchild();
		else if (streq(kind, "threads"))
			run_in_thread(job);
		else if (streq(kind, "churn"))
			run_in_thread(nothing);
		else
			job(NULL);
	}
	return EXIT_SUCCESS;
}

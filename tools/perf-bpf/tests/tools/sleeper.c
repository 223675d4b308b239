// SPDX-License-Identifier: GPL-2.0-only
/*
 * sleeper: sleeps 100 times for 1 ms in one function, and once for 350 ms in another, and spins in
 * between. It prints the nanoseconds that each of the two took.
 * sleeper N: starts N threads that sleep until it ends.
 */
#include <pthread.h>
#include <stdio.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "capture/system/clock.h"

#define STATUS_NO_THREAD 77

/* Taking the frame's address gives a function a frame pointer, whatever the compiler's flags. */
static void *volatile frame;

static __attribute__((noinline)) u64 nap(u64 msec)
{
	struct timespec time = timespec_of(msec * NSEC_PER_MSEC);
	u64 start = now_nsec();

	frame = __builtin_frame_address(0);
	syscall(SYS_nanosleep, &time, NULL);
	return now_nsec() - start;
}

static __attribute__((noinline)) void sleep_often(void)
{
	u64 nsec = 0;

	for (int i = 0; i < 100; i++)
		nsec += nap(1);
	printf("sleep_often %llu\n", nsec);
}

static __attribute__((noinline)) void sleep_once(void)
{
	printf("sleep_once %llu\n", nap(350));
}

static void *sleep_for_ever(void *unused)
{
	pause();
	return unused;
}

static int start_threads(long nr)
{
	pthread_attr_t attr;
	pthread_t thread;

	pthread_attr_init(&attr);
	pthread_attr_setstacksize(&attr, 128 * KiB);
	pthread_attr_setguardsize(&attr, 0);
	while (nr--) {
		if (pthread_create(&thread, &attr, sleep_for_ever, NULL))
			return STATUS_NO_THREAD;
	}
	nap(100);
	return EXIT_SUCCESS;
}

int main(int argc, char **argv)
{
	if (argc > 1)
		return start_threads(strtol(argv[1], NULL, 10));

	sleep_often();
	for (u64 end = now_nsec() + 50 * NSEC_PER_MSEC; now_nsec() < end;)
		;
	sleep_once();
	return 0;
}

// SPDX-License-Identifier: GPL-2.0-only
/*
 * sleeper: sleeps 100 times for 1 ms in one function, and once for 350 ms in another, and spins in
 * between. It prints the nanoseconds that each of the two took.
 */
#include <stdio.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "capture/system/clock.h"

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

int main(void)
{
	sleep_often();
	for (u64 end = now_nsec() + 50 * NSEC_PER_MSEC; now_nsec() < end;)
		;
	sleep_once();
	return 0;
}

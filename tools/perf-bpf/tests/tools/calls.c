// SPDX-License-Identifier: GPL-2.0-only
/* calls MODE [ARGUMENT...]: makes system calls that a test knows beforehand. */
#include <arpa/inet.h>
#include <err.h>
#include <fcntl.h>
#include <linux/bpf.h>
#include <linux/futex.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <sys/file.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/un.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#include "base/types.h"

#define PAGE 4096L
#define FIXED_ADDRESS 0x200000000L

/* A call that nothing else makes, with a number to know it by. */
static void mark(long number)
{
	syscall(SYS_getpgid, -number);
}

/* Plain numbers, so that no C library has a say, and only calls that all architectures have. */
static void sequence(char **args __unused_arg)
{
	char buffer[16];

	mark(1);
	syscall(SYS_close_range, 3, ~0U, 0);
	syscall(SYS_mkdirat, AT_FDCWD, "known", 0750);
	syscall(SYS_mkdirat, AT_FDCWD, "known", 0750);
	syscall(SYS_openat, AT_FDCWD, "known", O_RDONLY | O_DIRECTORY | O_CLOEXEC, 0777);
	syscall(SYS_openat, 3, "a \"file\"", O_RDWR | O_CREAT | O_EXCL, 0640);
	syscall(SYS_write, 4, "twelve bytes", 12);
	syscall(SYS_lseek, 4, -5L, SEEK_END);
	syscall(SYS_lseek, 4, 2L, SEEK_SET);
	syscall(SYS_read, 4, buffer, sizeof(buffer));
	syscall(SYS_ftruncate, 4, 1L << 33);
	syscall(SYS_fchmod, 4, 0600);
	syscall(SYS_flock, 4, LOCK_EX | LOCK_NB);
	syscall(SYS_dup3, 4, 9, O_CLOEXEC);
	syscall(SYS_fcntl, 9, F_DUPFD, 20);
	syscall(SYS_mmap, FIXED_ADDRESS, PAGE * 16, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_FIXED,
		4, 0L);
	syscall(SYS_mprotect, FIXED_ADDRESS, PAGE * 16, PROT_NONE);
	syscall(SYS_madvise, FIXED_ADDRESS, PAGE * 16, MADV_DONTNEED);
	syscall(SYS_munmap, FIXED_ADDRESS, PAGE * 16);
	syscall(SYS_renameat2, 3, "a \"file\"", 3, "b\n\303\251\033", RENAME_NOREPLACE);
	syscall(SYS_linkat, 3, "b\n\303\251\033", 3, "c", AT_SYMLINK_FOLLOW);
	syscall(SYS_symlinkat, "nowhere", 3, "d");
	syscall(SYS_faccessat, 3, "d", R_OK | W_OK);
	syscall(SYS_openat, 3, "c", O_WRONLY | O_APPEND | O_NOFOLLOW);
	syscall(SYS_close, 5);
	syscall(SYS_close, 5);
	syscall(SYS_close, -1);
	syscall(SYS_unlinkat, 3, "b\n\303\251\033", 0);
	syscall(SYS_unlinkat, 3, "c", 0);
	syscall(SYS_unlinkat, 3, "d", 0);
	syscall(SYS_unlinkat, AT_FDCWD, "known", AT_REMOVEDIR);
	syscall(SYS_chdir, "known");
	syscall(SYS_socket, AF_UNIX, SOCK_DGRAM | SOCK_CLOEXEC, 0);
	syscall(SYS_kill, 1 << 30, SIGUSR1);
	mark(2);
}

/* The strings lie in a page of a file, which nothing has touched. */
static void untouched(char **args __unused_arg)
{
	static const char strings[] = "/no/such/file\0/bin/true\0an argument";
	int fd = memfd_create("strings", 0);
	char *page;

	if (write(fd, strings, sizeof(strings)) < 0)
		err(EXIT_FAILURE, "write");
	page = mmap(NULL, PAGE, PROT_READ, MAP_SHARED, fd, 0);
	syscall(SYS_openat, AT_FDCWD, page, O_RDONLY);

	page = mmap(NULL, PAGE, PROT_READ, MAP_SHARED, fd, 0);
	syscall(SYS_execve, page + 14, (char *[]){ page + 14, page + 24, NULL }, NULL);
}

/* There is no socket, so nothing is sent anywhere. */
static void structs(char **args __unused_arg)
{
	struct sockaddr_in in = { AF_INET, htons(80), { htonl(0xc0000201) } };
	struct sockaddr_un un = { AF_UNIX, "some/socket" };

	syscall(SYS_connect, -1, &in, sizeof(in));
	syscall(SYS_bind, -1, &un, sizeof(un));
	syscall(SYS_clock_nanosleep, CLOCK_MONOTONIC, 0, &(struct timespec){ 0, 60000000 }, NULL);
	syscall(1000, 1L, 2L, 3L, 4L, 5L, 6L);
#ifdef __x86_64__
	__asm__ volatile("syscall" : : "a"(-1L) : "rcx", "r11", "memory");
#endif
}

static void do_nothing(int signal __unused_arg)
{
}

/* Calls whose arguments mean different things at different times, and one that is interrupted. */
static void oddities(char **args __unused_arg)
{
	struct sockaddr_in6 in6 = { AF_INET6, htons(53), .sin6_addr = IN6ADDR_LOOPBACK_INIT };
	int fd = socket(AF_UNIX, SOCK_STREAM, 0), word = 0;
	sigset_t alarm, none;

	syscall(SYS_connect, -1, &in6, sizeof(in6));
	syscall(SYS_fcntl, fd, F_SETFL, O_RDWR | O_NONBLOCK);
	syscall(SYS_futex, &word, FUTEX_WAKE_PRIVATE, 3, 4L, 5L, 6L);
	syscall(SYS_flock, -1, LOCK_SH | 0x1000);
	syscall(SYS_bpf, 1000, NULL, 0);
	syscall(SYS_bpf, BPF_MAP_FREEZE | 1 << 16, &(union bpf_attr){ .map_fd = fd },
		sizeof(union bpf_attr), NULL, 0);

	sigemptyset(&none);
	sigemptyset(&alarm);
	sigaddset(&alarm, SIGALRM);
	sigprocmask(SIG_BLOCK, &alarm, NULL);
	signal(SIGALRM, do_nothing);
	raise(SIGALRM);
	sigsuspend(&none);
}

static void *mark_in_thread(void *number)
{
	mark((long)number);
	return NULL;
}

/* 1 by itself, 2 by a thread, 3 by a child and 4 by a grandchild. */
static void family(char **args __unused_arg)
{
	pthread_t thread;

	mark(1);
	if (pthread_create(&thread, NULL, mark_in_thread, (void *)2) || pthread_join(thread, NULL))
		errx(EXIT_FAILURE, "no thread");
	for (long number = 3; number <= 4 && !fork(); number++)
		mark(number);
	wait(NULL);
}

static void wait_for_file(const char *path)
{
	while (access(path, F_OK))
		usleep(5000);
}

static void *mark_when_told(void *path)
{
	wait_for_file(path);
	mark(5);
	return NULL;
}

/* waiting FILE: once that exists, a thread that was there before marks 5. Then comes the family. */
static void waiting(char **args)
{
	pthread_t thread;

	if (pthread_create(&thread, NULL, mark_when_told, args[0]))
		errx(EXIT_FAILURE, "no thread");
	printf("ready\n");
	fflush(stdout);
	pthread_join(thread, NULL);
	family(NULL);
}

/* storm COUNT [PER_SECOND]: marks 1 to COUNT. */
static void storm(char **args)
{
	long count = atol(args[0]), rate = args[1] ? atol(args[1]) : 0;
	struct timespec next;

	clock_gettime(CLOCK_MONOTONIC, &next);
	for (long number = 1; number <= count; number++) {
		mark(number);
		if (!rate || number % (rate / 1000))
			continue;
		next.tv_nsec += NSEC_PER_MSEC;
		next.tv_sec += next.tv_nsec / NSEC_PER_SEC;
		next.tv_nsec %= NSEC_PER_SEC;
		clock_nanosleep(CLOCK_MONOTONIC, TIMER_ABSTIME, &next, NULL);
	}
}

int main(int argc, char **argv)
{
	static const struct {
		const char *name;
		void (*run)(char **args);
		int nr_args;
	} modes[] = {
		{ "sequence", sequence }, { "untouched", untouched }, { "structs", structs },
		{ "family", family },	  { "waiting", waiting, 1 },  { "storm", storm, 1 },
		{ "oddities", oddities },
	};

	for (size_t i = 0; i < ARRAY_SIZE(modes); i++) {
		if (argc >= 2 + modes[i].nr_args && streq(argv[1], modes[i].name)) {
			modes[i].run(argv + 2);

			/* At exit a leak checker would trace us, which it cannot beside strace. */
			_exit(EXIT_SUCCESS);
		}
	}
	errx(EXIT_FAILURE, "usage: calls MODE [ARGUMENT...]");
}

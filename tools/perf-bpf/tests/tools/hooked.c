// SPDX-License-Identifier: GPL-2.0-only
/*
 * hooked [-r ROUNDS] [-c CALLEE-ROUNDS] [-g CGROUP] WORK SECONDS [HOOK...]: a workload whose true
 * loss to BPF can be timed, by running it with and without hooks.
 *
 * It attaches the program on_HOOK of hooked.bpf.c for each HOOK, or a "seccomp" or "socket_filter",
 * and prints "HOOK ID" for each and then "ready". It repeats one of the kinds of WORK below for so
 * long, and prints the median nanoseconds that one took. It has network and mount namespaces of
 * its own.
 */
#include <arpa/inet.h>
#include <bpf/bpf.h>
#include <err.h>
#include <fcntl.h>
#include <linux/filter.h>
#include <linux/perf_event.h>
#include <linux/seccomp.h>
#include <net/if.h>
#include <sched.h>
#include <stdio.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/mount.h>
#include <sys/prctl.h>
#include <sys/syscall.h>

#include "base/array.h"
#include "base/file.h"
#include "capture/bpf/embed.h"
#include "capture/bpf/info.h"
#include "capture/system/clock.h"

#define BATCH 100
#define SLICE_NSEC (20 * NSEC_PER_MSEC)
#define FILTER_ROUNDS 500
#define TEST_RUNS 1000
#define LOOPBACK 1

EMBED_BPF(hooked, "tests/tools/hooked.bpf.o")

static const char *cgroup;
static int udp_socket, tc_prog;

static int check(long result, const char *what)
{
	if (result < 0)
		err(EXIT_FAILURE, "cannot %s", what);
	return result;
}

/* What a uprobe costs depends on its instruction: the kernel emulates a push, but steps the rest. */
void stepped(void);
void emulated(void);
void never_called(void);

#define FUNCTION(name, code)                                                            \
	__asm__(".text\n.globl " #name "\n.type " #name ", %function\n" #name ": " code \
		"\n.size " #name ", . - " #name)

#if defined(__x86_64__)
FUNCTION(stepped, "lea 1(%rdi), %rax; ret");
FUNCTION(emulated, "push %rbp; pop %rbp; ret");
FUNCTION(never_called, "lea 1(%rdi), %rax; ret");
#elif defined(__aarch64__)
FUNCTION(stepped, "add x0, x0, #1; ret");
FUNCTION(emulated, "b 1f; 1: ret");
FUNCTION(never_called, "add x0, x0, #1; ret");
#else
#define PLAIN_FUNCTION(name)                      \
	__attribute__((noinline)) void name(void) \
	{                                         \
		__asm__ volatile("");             \
	}
PLAIN_FUNCTION(stepped)
PLAIN_FUNCTION(emulated)
PLAIN_FUNCTION(never_called)
#endif

static void call_getppid(void)
{
	syscall(SYS_getppid);
}

static void call_getuid(void)
{
	syscall(SYS_getuid);
}

static void call_getpgid(void)
{
	syscall(SYS_getpgid, 1);
}

/* The kernel takes a buffer for the path, and frees it. */
static void check_access(void)
{
	syscall(SYS_faccessat, AT_FDCWD, "", F_OK);
}

/* Runs the tc program TEST_RUNS times, with nothing between them. */
static void run_alone(void)
{
	char packet[64] = {};
	LIBBPF_OPTS(bpf_test_run_opts, opts, .data_in = packet, .data_size_in = sizeof(packet),
		    .repeat = TEST_RUNS);

	check(bpf_prog_test_run_opts(tc_prog, &opts), "run the tc program");
}

static void get_option(void)
{
	int type;

	getsockopt(udp_socket, SOL_SOCKET, SO_TYPE, &type, &(socklen_t){ sizeof(type) });
}

static void bounce_packet(void)
{
	char byte = 0;

	check(send(udp_socket, &byte, 1, 0), "send");
	check(recv(udp_socket, &byte, 1, 0), "receive");
}

static void take_page_fault(void)
{
	static volatile char *page;

	page = page ?: mmap(NULL, 1, PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
	*page = 1;
	madvise((void *)page, 1, MADV_DONTNEED);
}

/* Both functions, so that two probes are at work in one process. */
static void call_both(void)
{
	stepped();
	emulated();
}

static const struct {
	const char *name;
	void (*run)(void);
} kinds_of_work[] = {
	{ "call", stepped },	     { "call_push", emulated },	   { "call_both", call_both },
	{ "getppid", call_getppid }, { "getuid", call_getuid },	   { "getpgid", call_getpgid },
	{ "access", check_access },  { "test_run", run_alone },	   { "getsockopt", get_option },
	{ "packet", bounce_packet }, { "fault", take_page_fault },
};

/* libbpf looks for tracepoints only where tracefs is usually mounted. */
static void mount_tracefs(void)
{
	check(unshare(CLONE_NEWNS), "make a mount namespace");
	check(mount(NULL, "/", NULL, MS_REC | MS_PRIVATE, NULL), "make the mounts private");
	if (access("/sys/kernel/tracing/events", F_OK))
		check(mount("tracefs", "/sys/kernel/tracing", "tracefs", 0, NULL), "mount tracefs");
}

static void make_network(void)
{
	struct sockaddr_in address = { AF_INET, htons(7), { htonl(INADDR_LOOPBACK) } };
	struct ifreq up = { .ifr_name = "lo", .ifr_flags = IFF_UP };

	check(unshare(CLONE_NEWNET), "make a network namespace");
	udp_socket = check(socket(AF_INET, SOCK_DGRAM, 0), "make a socket");
	check(ioctl(udp_socket, SIOCSIFFLAGS, &up), "bring lo up");
	check(bind(udp_socket, (void *)&address, sizeof(address)), "bind");
	check(connect(udp_socket, (void *)&address, sizeof(address)), "connect");
}

/* It starts from a word of its input, so that the kernel cannot cache its answer. */
static struct sock_fprog long_filter(u32 offset, u32 verdict)
{
	static struct sock_filter insns[2 * FILTER_ROUNDS + 2];
	u16 nr = 0;

	insns[nr++] = (struct sock_filter)BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offset);
	for (u32 i = 0; i < FILTER_ROUNDS; i++) {
		insns[nr++] = (struct sock_filter)BPF_STMT(BPF_ALU | BPF_MUL | BPF_K, 0x2545f491);
		insns[nr++] = (struct sock_filter)BPF_STMT(BPF_ALU | BPF_XOR | BPF_K, i);
	}
	insns[nr++] = (struct sock_filter)BPF_STMT(BPF_RET | BPF_K, verdict);
	return (struct sock_fprog){ nr, insns };
}

static bool attach_classic(const char *name)
{
	struct sock_fprog filter;

	if (streq(name, "seccomp")) {
		filter = long_filter(offsetof(struct seccomp_data, args), SECCOMP_RET_ALLOW);
		check(prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0), "give up privileges");
		return !check(prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &filter), "add a filter");
	}
	if (!streq(name, "socket_filter"))
		return false;
	filter = long_filter(0, U32_MAX);
	return !check(setsockopt(udp_socket, SOL_SOCKET, SO_ATTACH_FILTER, &filter, sizeof(filter)),
		      "add a filter");
}

static bool attach_uprobe(struct bpf_program *prog, const char *name)
{
	LIBBPF_OPTS(bpf_uprobe_opts, opts, .func_name = "stepped",
		    .retprobe = streq(name, "uretprobe"));
	char *path __autofree = realpath("/proc/self/exe", NULL);

	if (streq(name, "uprobe_push"))
		opts.func_name = "emulated";
	if (streq(name, "uprobe_idle"))
		opts.func_name = "never_called";
	return bpf_program__attach_uprobe_opts(prog, 0, path, 0, &opts);
}

static bool attach_to_faults(struct bpf_program *prog)
{
	struct perf_event_attr attr = { PERF_TYPE_SOFTWARE, sizeof(attr), PERF_COUNT_SW_PAGE_FAULTS,
					.sample_period = 1 };

	return bpf_program__attach_perf_event(prog,
					      syscall(SYS_perf_event_open, &attr, 0, -1, -1, 0));
}

static bool attach_tc(const struct bpf_program *prog)
{
	LIBBPF_OPTS(bpf_tc_hook, hook, .ifindex = LOOPBACK, .attach_point = BPF_TC_EGRESS);
	LIBBPF_OPTS(bpf_tc_opts, opts, .prog_fd = bpf_program__fd(prog));

	tc_prog = opts.prog_fd;
	return !bpf_tc_hook_create(&hook) && !bpf_tc_attach(&hook, &opts);
}

static bool attach(struct bpf_object *object, struct bpf_program *prog)
{
	const char *name = bpf_program__name(prog) + strlen("on_");
	int fd = bpf_program__fd(prog);

	if (starts_with(bpf_program__section_name(prog), "u"))
		return attach_uprobe(prog, name);
	if (starts_with(name, "cgroup"))
		return cgroup && bpf_program__attach_cgroup(prog, open(cgroup, O_RDONLY));
	if (streq(name, "perf_event"))
		return attach_to_faults(prog);
	if (streq(name, "tc"))
		return attach_tc(prog);
	if (streq(name, "xdp"))
		return bpf_program__attach_xdp(prog, LOOPBACK);
	if (streq(name, "callee"))
		return !bpf_map_update_elem(bpf_object__find_map_fd_by_name(object, "chain"),
					    &(u32){ 0 }, &fd, BPF_ANY);
	return bpf_program__attach(prog);
}

static struct bpf_program *find_prog(const struct bpf_object *object, const char *hook)
{
	char name[64];

	snprintf(name, sizeof(name), "on_%s", hook);
	return bpf_object__find_program_by_name(object, name);
}

static void attach_all(char **names, const u32 rounds[2])
{
	struct bpf_object *object = hooked__open();
	struct bpf_program *prog;

	check(object ? 0 : -1, "open the programs");
	check(bpf_map__set_initial_value(bpf_object__find_map_by_name(object, ".rodata"), rounds,
					 2 * sizeof(*rounds)),
	      "set the rounds");
	bpf_object__for_each_program(prog, object)
		bpf_program__set_autoload(prog, false);
	for (char **name = names; *name; name++) {
		prog = find_prog(object, *name);
		if (prog)
			bpf_program__set_autoload(prog, true);
	}
	check(bpf_object__load(object), "load the programs");

	for (char **name = names; *name; name++) {
		struct bpf_prog_info info = {};

		if (attach_classic(*name))
			continue;
		prog = find_prog(object, *name);
		if (!prog || !attach(object, prog) || bpf__get_info(bpf_program__fd(prog), &info))
			err(EXIT_FAILURE, "cannot attach %s", *name);
		printf("%s %u\n", *name, info.id);
	}
}

static int compare_doubles(const void *a, const void *b)
{
	return compare(*(const double *)a, *(const double *)b);
}

static double median_nsec(void (*run)(void), u64 duration)
{
	ARRAY(double) slices __autofree_array = {};
	u64 now = now_nsec(), end = now + duration;

	do {
		u64 start = now, nr = 0;

		for (; now - start < SLICE_NSEC; now = now_nsec(), nr += BATCH) {
			for (int i = 0; i < BATCH; i++)
				run();
		}
		check(array__push(&slices, (double)(now - start) / (double)nr), "keep a time");
	} while (now < end);

	array__sort(&slices, compare_doubles);
	return slices.items[slices.nr / 2];
}

static void join_cgroup(void)
{
	int folder __autoclose = check(open(cgroup, O_PATH), "open the cgroup");
	int procs __autoclose = check(openat(folder, "cgroup.procs", O_WRONLY), "open the cgroup");

	check(write(procs, "0", 1), "join the cgroup");
}

int main(int argc, char **argv)
{
	u32 rounds[2] = {};
	size_t kind = 0;
	int option;

	while ((option = getopt(argc, argv, "r:c:g:")) > 0) {
		if (option == '?')
			return EXIT_FAILURE;
		if (option == 'g')
			cgroup = optarg;
		else
			rounds[option == 'c'] = strtoul(optarg, NULL, 10);
	}
	argv += optind;
	while (argc - optind >= 2 && kind < ARRAY_SIZE(kinds_of_work) &&
	       !streq(kinds_of_work[kind].name, argv[0]))
		kind++;
	if (argc - optind < 2 || kind == ARRAY_SIZE(kinds_of_work))
		errx(EXIT_FAILURE, "usage: hooked [OPTION...] WORK SECONDS [HOOK...]");

	if (cgroup)
		join_cgroup();
	mount_tracefs();
	make_network();
	attach_all(argv + 2, rounds);
	check(puts("ready") < 0 || fflush(stdout) ? -1 : 0, "write");
	printf("%.1f\n",
	       median_nsec(kinds_of_work[kind].run, strtod(argv[1], NULL) * NSEC_PER_SEC));
	check(fflush(stdout), "write");

	/* The kernel frees the programs, and LeakSanitizer need not mind that we did not. */
	_exit(EXIT_SUCCESS);
}

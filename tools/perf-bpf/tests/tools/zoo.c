// SPDX-License-Identifier: GPL-2.0-only
/*
 * zoo SECONDS PROGRAM[:HOW[:WHERE]]...: loads programs of zoo.bpf.c, attaches each in the way of
 * that name below, prints "PROGRAM ID" for each and then "ready", and stays for so long.
 *
 * zoo SECONDS crowd COUNT: loads so many programs, each with a map and on a quiet tracepoint.
 */
#include <bpf/bpf.h>
#include <err.h>
#include <fcntl.h>
#include <linux/perf_event.h>
#include <net/if.h>
#include <stdio.h>
#include <sys/ioctl.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <time.h>

#include "base/file.h"
#include "base/parse.h"
#include "capture/bpf/embed.h"
#include "capture/inventory/later-abi.h"

#define MAX_PROGS 32
#define RUNS_PER_CALL 500
#define SLOT 2

EMBED_BPF(zoo, "tests/tools/zoo.bpf.o")

struct zoo {
	struct bpf_object *object;
	int running[MAX_PROGS];
	int nr_running;
	bool makes_calls;
};

struct request {
	struct zoo *zoo;
	struct bpf_program *prog;
	const char *how, *where;
	int fd;
};

static int map_fd(const struct request *req)
{
	return bpf_object__find_map_fd_by_name(req->zoo->object, req->where);
}

static int open_perf_event(u32 type, u64 config)
{
	struct perf_event_attr attr = {
		.type = type, .size = sizeof(attr), .config = config, .sample_period = NSEC_PER_SEC
	};

	return syscall(SYS_perf_event_open, &attr, 0, -1, -1, 0);
}

static bool by_link(struct request *req)
{
	return bpf_program__attach(req->prog);
}

static bool not_at_all(struct request *req __unused_arg)
{
	return true;
}

static bool by_running(struct request *req)
{
	req->zoo->running[req->zoo->nr_running++] = req->fd;
	return true;
}

/* Runs it WHERE times, which unlike SECONDS is the same work on a busy machine. */
static bool by_burst(struct request *req)
{
	char packet[64] = {};
	LIBBPF_OPTS(bpf_test_run_opts, opts, .data_in = packet, .data_size_in = sizeof(packet),
		    .repeat = strtoul(req->where, NULL, 10));

	return !bpf_prog_test_run_opts(req->fd, &opts);
}

static bool by_link_with_calls(struct request *req)
{
	req->zoo->makes_calls = true;
	return by_link(req);
}

static bool by_pin(struct request *req)
{
	return !bpf_obj_pin(req->fd, req->where);
}

static bool by_pinned_link(struct request *req)
{
	struct bpf_link *link = bpf_program__attach(req->prog);

	return link && !bpf_link__pin(link, req->where);
}

/* The way from before there were links. WHERE is the tracepoint's id. */
static bool by_ioctl(struct request *req)
{
	int fd = open_perf_event(PERF_TYPE_TRACEPOINT, strtoull(req->where, NULL, 10));

	return fd >= 0 && !ioctl(fd, PERF_EVENT_IOC_SET_BPF, req->fd);
}

static bool by_clock(struct request *req)
{
	int fd = open_perf_event(PERF_TYPE_SOFTWARE, PERF_COUNT_SW_CPU_CLOCK);

	return fd >= 0 && bpf_program__attach_perf_event(req->prog, fd);
}

/* On main() of the file WHERE. */
static bool by_uprobe(struct request *req)
{
	LIBBPF_OPTS(bpf_uprobe_opts, opts, .func_name = "main");

	return bpf_program__attach_uprobe_opts(req->prog, 0, req->where, 0, &opts);
}

static bool by_cgroup(struct request *req)
{
	int fd __autoclose = open(req->where, O_RDONLY);

	return !bpf_prog_attach(req->fd, fd, bpf_program__expected_attach_type(req->prog), 0);
}

/* To the cgroup or network namespace WHERE. */
static bool by_link_to(struct request *req)
{
	int fd __autoclose = open(req->where, O_RDONLY);

	return bpf_link_create(req->fd, fd, bpf_program__expected_attach_type(req->prog), NULL) >=
	       0;
}

static bool by_xdp_link(struct request *req)
{
	return bpf_program__attach_xdp(req->prog, if_nametoindex(req->where));
}

static bool by_tcx(struct request *req)
{
	return bpf_link_create(req->fd, if_nametoindex(req->where),
			       (enum bpf_attach_type)ATTACH_TCX_EGRESS, NULL) >= 0;
}

static bool by_slot(struct request *req)
{
	return !bpf_map_update_elem(map_fd(req), &(u32){ SLOT }, &req->fd, 0);
}

static bool by_devmap(struct request *req)
{
	struct bpf_devmap_val value = { if_nametoindex(req->where), { req->fd } };

	req->where = "ports";
	return !bpf_map_update_elem(map_fd(req), &(u32){ SLOT }, &value, 0);
}

static bool by_sockmap(struct request *req)
{
	return !bpf_prog_attach(req->fd, map_fd(req), BPF_SK_MSG_VERDICT, 0);
}

static const struct {
	const char *name;
	bool (*attach)(struct request *req);
} ways[] = {
	{ "link", by_link },	       { "none", not_at_all },
	{ "run", by_running },	       { "pin", by_pin },
	{ "pinlink", by_pinned_link }, { "ioctl", by_ioctl },
	{ "clock", by_clock },	       { "uprobe", by_uprobe },
	{ "cgroup", by_cgroup },       { "linkto", by_link_to },
	{ "xdp", by_xdp_link },	       { "tcx", by_tcx },
	{ "slot", by_slot },	       { "devmap", by_devmap },
	{ "sockmap", by_sockmap },     { "calls", by_link_with_calls },
	{ "burst", by_burst },
};

static void attach(struct request *req)
{
	struct bpf_prog_info info = {};
	size_t way = 0;

	while (way < ARRAY_SIZE(ways) && !streq(ways[way].name, req->how))
		way++;
	if (way == ARRAY_SIZE(ways))
		errx(EXIT_FAILURE, "no way called %s", req->how);

	req->fd = bpf_program__fd(req->prog);
	if (!ways[way].attach(req) ||
	    bpf_obj_get_info_by_fd(req->fd, &info, &(u32){ sizeof(info) }))
		err(EXIT_FAILURE, "cannot attach %s", bpf_program__name(req->prog));
	printf("%s %u\n", bpf_program__name(req->prog), info.id);
}

static void load(struct zoo *zoo, char **specs, int nr)
{
	struct request requests[MAX_PROGS];
	struct bpf_program *prog;

	zoo->object = zoo__open();
	if (!zoo->object || nr > MAX_PROGS)
		errx(EXIT_FAILURE, "cannot open the programs");
	bpf_object__for_each_program(prog, zoo->object)
		bpf_program__set_autoload(prog, false);

	for (int i = 0; i < nr; i++) {
		const char *name = strsep(&specs[i], ":"), *how = strsep(&specs[i], ":");

		prog = bpf_object__find_program_by_name(zoo->object, name);
		if (!prog)
			errx(EXIT_FAILURE, "no program called %s", name);
		bpf_program__set_autoload(prog, true);
		requests[i] = (struct request){ zoo, prog, how ?: "link", specs[i] ?: "" };
	}

	if (bpf_object__load(zoo->object))
		err(EXIT_FAILURE, "cannot load the programs");
	for (int i = 0; i < nr; i++)
		attach(&requests[i]);
}

static void load_crowd(u32 count)
{
	struct rlimit files;

	if (!getrlimit(RLIMIT_NOFILE, &files))
		setrlimit(RLIMIT_NOFILE, &(struct rlimit){ files.rlim_max, files.rlim_max });

	for (u32 i = 0; i < count; i++) {
		int map __autoclose = bpf_map_create(BPF_MAP_TYPE_ARRAY, "crowd", 4, 8, 1, NULL);
		const struct bpf_insn insns[] = {
			{ BPF_LD | BPF_DW, BPF_REG_1, BPF_PSEUDO_MAP_FD, .imm = map },
			{},
			{ BPF_ALU64 | BPF_MOV | BPF_K, BPF_REG_0 },
			{ BPF_JMP | BPF_EXIT },
		};
		int fd __autoclose = bpf_prog_load(BPF_PROG_TYPE_RAW_TRACEPOINT, "crowd", "GPL",
						   insns, ARRAY_SIZE(insns), NULL);

		if (fd < 0 || bpf_raw_tracepoint_open("mark_victim", fd) < 0)
			err(EXIT_FAILURE, "cannot load program %u", i);
	}
}

static u64 now(void)
{
	struct timespec time;

	clock_gettime(CLOCK_MONOTONIC, &time);
	return time.tv_sec * NSEC_PER_SEC + time.tv_nsec;
}

static void stay(const struct zoo *zoo, u64 nsec)
{
	char packet[64] = {};
	LIBBPF_OPTS(bpf_test_run_opts, opts, .data_in = packet, .data_size_in = sizeof(packet),
		    .repeat = RUNS_PER_CALL);

	for (u64 end = now() + nsec; now() < end;) {
		for (int i = 0; i < zoo->nr_running; i++) {
			if (bpf_prog_test_run_opts(zoo->running[i], &opts) && errno != EINTR)
				err(EXIT_FAILURE, "cannot run a program");
		}
		for (int i = 0; zoo->makes_calls && i < RUNS_PER_CALL; i++)
			getppid();
		if (!zoo->nr_running && !zoo->makes_calls)
			usleep(50 * 1000);
	}
}

int main(int argc, char **argv)
{
	struct zoo zoo = {};
	u64 nsec, count;

	if (argc < 3 || !parse_seconds(argv[1], &nsec))
		errx(EXIT_FAILURE, "usage: zoo SECONDS PROGRAM[:HOW[:WHERE]]...");

	if (argc == 4 && streq(argv[2], "crowd") && parse_u64(argv[3], &count))
		load_crowd(count);
	else
		load(&zoo, argv + 2, argc - 2);
	if (puts("ready") < 0 || fflush(stdout))
		err(EXIT_FAILURE, "cannot write");

	stay(&zoo, nsec);

	/* The kernel takes everything down with us; LeakSanitizer would list the links. */
	_exit(EXIT_SUCCESS);
}

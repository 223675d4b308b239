// SPDX-License-Identifier: GPL-2.0-only
/*
 * make-maps NAME:TYPE:CAPACITY:FILL[:OPTION...]...: makes maps in known states, prints "NAME ID" for
 * each and then "ready", and waits. TYPE is as bpftool has it. A ring buffer's figures are in bytes.
 *
 *	run=PROGRAM	loads that program of make-maps.bpf.c for the map, and keeps running it
 *	load=PROGRAM	only loads it
 *	rate=N		runs it N times a second, rather than as often as possible
 *	threads=N	runs it on the first N CPUs
 *	flags=N		the map's
 *	copies=N	makes that many maps
 *	read		empties a ring buffer as fast as it fills
 */
#include <bpf/bpf.h>
#include <err.h>
#include <netinet/in.h>
#include <pthread.h>
#include <stdio.h>
#include <sys/resource.h>

#include "base/file.h"
#include "capture/bpf/embed.h"
#include "capture/bpf/info.h"
#include "capture/system/clock.h"

#define RECORD_SIZE 64
#define BATCH 4096

EMBED_BPF(make_maps, "tests/tools/make-maps.bpf.o")

struct spec {
	const char *name, *prog_name;
	u32 type, capacity, fill, flags, rate, nr_threads, nr_copies;
	bool runs, is_read;
	int map, prog;
};

static int check(int result, const char *what)
{
	if (result < 0)
		err(EXIT_FAILURE, "cannot %s", what);
	return result;
}

static u32 number(const char *text)
{
	if (!text)
		errx(EXIT_FAILURE, "usage: make-maps NAME:TYPE:CAPACITY:FILL[:OPTION...]...");
	return strtoul(text, NULL, 0);
}

static u32 type_named(const char *name)
{
	for (u32 type = 0; name && libbpf_bpf_map_type_str(type); type++) {
		if (streq(libbpf_bpf_map_type_str(type), name))
			return type;
	}
	return number(name);
}

static void parse_option(struct spec *spec, char *value)
{
	const char *key = strsep(&value, "=");

	spec->runs |= streq(key, "run");
	if (streq(key, "run") || streq(key, "load"))
		spec->prog_name = value;
	else if (streq(key, "rate"))
		spec->rate = number(value);
	else if (streq(key, "threads"))
		spec->nr_threads = number(value);
	else if (streq(key, "flags"))
		spec->flags = number(value);
	else if (streq(key, "copies"))
		spec->nr_copies = number(value);
	else if (streq(key, "read"))
		spec->is_read = true;
	else
		errx(EXIT_FAILURE, "there is no option %s", key);
}

static struct spec parse(char *text)
{
	struct spec spec = { strsep(&text, ":"), .nr_threads = 1, .nr_copies = 1 };

	spec.type = type_named(strsep(&text, ":"));
	spec.capacity = number(strsep(&text, ":"));
	spec.fill = number(strsep(&text, ":"));
	while (text)
		parse_option(&spec, strsep(&text, ":"));
	return spec;
}

static int make_inner_map(void)
{
	return check(bpf_map_create(BPF_MAP_TYPE_HASH, "inner", 4, 8, 2, NULL), "make a map");
}

static int create(const struct spec *spec)
{
	LIBBPF_OPTS(bpf_map_create_opts, opts, .map_flags = spec->flags);
	u32 key_size = 4, value_size = 8;
	int inner __autoclose = -1;

	if (spec->type == BPF_MAP_TYPE_RINGBUF)
		key_size = value_size = 0;
	if (spec->type == BPF_MAP_TYPE_QUEUE || spec->type == BPF_MAP_TYPE_STACK ||
	    spec->type == BPF_MAP_TYPE_BLOOM_FILTER)
		key_size = 0;
	if (spec->type == BPF_MAP_TYPE_LPM_TRIE) {
		key_size = 8;
		opts.map_flags |= BPF_F_NO_PREALLOC;
	}
	if (spec->type == BPF_MAP_TYPE_ARRAY_OF_MAPS || spec->type == BPF_MAP_TYPE_HASH_OF_MAPS) {
		opts.inner_map_fd = inner = make_inner_map();
		value_size = 4;
	}
	return check(bpf_map_create(spec->type, spec->name, key_size, value_size, spec->capacity,
				    &opts),
		     "make a map");
}

static int load(const struct spec *spec, const char *name)
{
	struct bpf_object *object = make_maps__open();
	struct bpf_program *prog;

	bpf_object__for_each_program(prog, object)
		bpf_program__set_autoload(prog, streq(bpf_program__name(prog), name));
	bpf_map__set_autocreate(bpf_object__find_map_by_name(object, "guarded"),
				streq(name, "locks"));
	check(bpf_map__reuse_fd(bpf_object__find_map_by_name(object, "target"), spec->map) ?:
		      bpf_map__set_initial_value(bpf_object__find_map_by_name(object, ".rodata"),
						 &spec->fill, sizeof(spec->fill)),
	      "set up a program");
	check(bpf_object__load(object), "load a program");
	return check(bpf_program__fd(bpf_object__find_program_by_name(object, name)),
		     "find a program");
}

static void run(int prog, u32 times)
{
	char packet[64] = {};
	LIBBPF_OPTS(bpf_test_run_opts, opts, .data_in = packet, .data_size_in = sizeof(packet),
		    .repeat = times);

	if (times && bpf_prog_test_run_opts(prog, &opts) && errno != EINTR)
		err(EXIT_FAILURE, "cannot run a program");
}

/* A socket map takes UDP sockets once they are bound. These receive nothing. */
static int make_socket(void)
{
	struct sockaddr_in address = { AF_INET, .sin_addr.s_addr = htonl(INADDR_LOOPBACK) };
	int fd = check(socket(AF_INET, SOCK_DGRAM, 0), "make a socket");

	check(bind(fd, (struct sockaddr *)&address, sizeof(address)), "bind a socket");
	return fd;
}

/* The entry, of whichever kind, whose key is @index. An inner map is full. */
static void add_entry(const struct spec *spec, u32 index, u64 *value)
{
	u32 prefix[] = { 32, index };
	const void *key = spec->type == BPF_MAP_TYPE_LPM_TRIE ? prefix : &index;
	int inner __autoclose = -1;

	if (spec->type == BPF_MAP_TYPE_QUEUE || spec->type == BPF_MAP_TYPE_STACK)
		key = NULL;
	if (spec->type == BPF_MAP_TYPE_SOCKMAP || spec->type == BPF_MAP_TYPE_SOCKHASH)
		*value = make_socket();
	if (spec->type == BPF_MAP_TYPE_ARRAY_OF_MAPS || spec->type == BPF_MAP_TYPE_HASH_OF_MAPS) {
		inner = make_inner_map();
		for (u32 i = 0; i < 2; i++)
			check(bpf_map_update_elem(inner, &i, value, BPF_ANY), "fill an inner map");
		memcpy(value, &inner, sizeof(inner));
	}
	check(bpf_map_update_elem(spec->map, key, value, BPF_ANY), "fill a map");
}

static void fill(const struct spec *spec)
{
	u64 *value __autofree = calloc(libbpf_num_possible_cpus(), sizeof(*value));

	if (spec->type == BPF_MAP_TYPE_RINGBUF) {
		if (spec->fill)
			run(load(spec, "emits"), spec->fill / RECORD_SIZE);
		return;
	}
	for (u32 i = 0; value && i < spec->fill; i++)
		add_entry(spec, i, value);
}

static void *keep_running(void *arg)
{
	const struct spec *spec = arg;
	u64 start = now_nsec(), done = 0;

	for (;;) {
		u64 due = spec->rate ? (now_nsec() - start) * spec->rate / NSEC_PER_SEC :
				       done + BATCH;

		run(spec->prog, due - done);
		done = due;
		if (spec->rate)
			usleep(5000);
	}
	return NULL;
}

static int drop_record(__unused_arg void *ctx, __unused_arg void *data, __unused_arg size_t size)
{
	return 0;
}

static void *keep_reading(void *arg)
{
	const struct spec *spec = arg;
	struct ring_buffer *ring = ring_buffer__new(spec->map, drop_record, NULL, NULL);

	while (ring)
		ring_buffer__poll(ring, -1);
	err(EXIT_FAILURE, "cannot read a ring buffer");
}

/* On @cpu, or anywhere if that is negative. */
static void start_thread(void *(*work)(void *), struct spec *spec, int cpu)
{
	pthread_t thread;
	cpu_set_t cpus;

	check(-pthread_create(&thread, NULL, work, spec), "start a thread");
	if (cpu < 0)
		return;
	CPU_ZERO(&cpus);
	CPU_SET(cpu, &cpus);
	check(-pthread_setaffinity_np(thread, sizeof(cpus), &cpus), "move a thread");
}

static void make(struct spec *spec)
{
	struct bpf_map_info info = {};

	for (u32 i = 0; i < spec->nr_copies; i++) {
		spec->map = create(spec);
		fill(spec);
	}
	if (spec->prog_name)
		spec->prog = load(spec, spec->prog_name);
	check(bpf__get_info(spec->map, &info), "get a map's id");
	check(printf("%s %u\n", spec->name, info.id), "write");
}

int main(int argc, char **argv)
{
	struct spec *specs __autofree = calloc(argc, sizeof(*specs));
	struct rlimit files;

	check(getrlimit(RLIMIT_NOFILE, &files), "get the limit on files");
	files.rlim_cur = files.rlim_max;
	check(setrlimit(RLIMIT_NOFILE, &files), "raise the limit on files");

	for (int i = 1; specs && i < argc; i++) {
		specs[i] = parse(argv[i]);
		make(&specs[i]);
	}
	for (struct spec *spec = specs; specs && spec < specs + argc; spec++) {
		for (int cpu = 0; spec->runs && cpu < (int)spec->nr_threads; cpu++)
			start_thread(keep_running, spec, spec->nr_threads > 1 ? cpu : -1);
		if (spec->is_read)
			start_thread(keep_reading, spec, -1);
	}
	check(puts("ready") < 0 ? -1 : fflush(stdout), "write");
	pause();
	return EXIT_SUCCESS;
}

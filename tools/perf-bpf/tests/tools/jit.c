// SPDX-License-Identifier: GPL-2.0-only
/*
 * jit STEP...: acts as a JIT. Its code has numbered slots, each for one copy of a loop. While a function
 * runs, the thread has its name, so that each sample says which name it must get.
 *
 *   user UID
 *   memory memfd|shared      where the code goes, if not into private memory
 *   map                      from now on, lists each load in /tmp/perf-PID.map
 *   snapshot                 writes that file anew, with the functions that there are now
 *   dump FLAVOUR             from now on, logs to ./jit-PID.dump: plain, counter or swapped
 *   load SLOT NAME           its line is 100 + SLOT, in NAME.js
 *   move SLOT NEW-SLOT
 *   run SLOT MSEC            of CPU time
 *   fork                     the child goes on, and the parent waits for it
 *   ready                    prints its pid
 *   until SLOT FILE          runs until there is such a file
 *   wait FILE                sleeps until then
 */
#include <err.h>
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <time.h>

#include "base/bytes.h"
#include "base/file.h"

#define CODE_SIZE 128
#define NR_SLOTS 32

static struct {
	char *code, *writable;
	const char *names[NR_SLOTS];
	u64 indexes[NR_SLOTS], nr_loads;
	int map, dump;
	bool uses_counter, swaps;
} jit = { .map = -1, .dump = -1 };

/* It refers to nothing outside itself, so it runs anywhere. */
static __attribute__((noinline, no_sanitize("address", "undefined", "thread"))) void spin(
	long count)
{
	while (count--)
		__asm__ volatile("");
}

static u64 nsec_by(clockid_t clock)
{
	struct timespec time;

	clock_gettime(clock, &time);
	return time.tv_sec * NSEC_PER_SEC + time.tv_nsec;
}

static void *map_or_die(int prot, int flags, int fd)
{
	void *memory = mmap(NULL, (size_t)NR_SLOTS * CODE_SIZE, prot, flags, fd, 0);

	if (memory == MAP_FAILED)
		err(1, "mmap");
	return memory;
}

static void make_memory(const char *kind)
{
	int fd __autoclose = streq(kind, "memfd") ? memfd_create("code", 0) : -1;

	if (fd >= 0 && !ftruncate(fd, (off_t)NR_SLOTS * CODE_SIZE)) {
		jit.writable = map_or_die(PROT_READ | PROT_WRITE, MAP_SHARED, fd);
		jit.code = map_or_die(PROT_READ | PROT_EXEC, MAP_SHARED, fd);
		return;
	}
	jit.code = jit.writable =
		map_or_die(PROT_READ | PROT_WRITE | PROT_EXEC,
			   MAP_ANONYMOUS | (streq(kind, "shared") ? MAP_SHARED : MAP_PRIVATE), -1);
}

static u64 address_of(u32 slot)
{
	return (uintptr_t)jit.code + (u64)slot * CODE_SIZE;
}

static int create(const char *prefix, const char *suffix)
{
	char path[64];
	int fd;

	snprintf(path, sizeof(path), "%s-%d.%s", prefix, getpid(), suffix);
	fd = open(path, O_RDWR | O_CREAT | O_TRUNC, 0644);
	if (fd < 0)
		err(1, "%s", path);
	return fd;
}

static void list_slot(int fd, u32 slot)
{
	if (dprintf(fd, "%llx %x %s\n", address_of(slot), CODE_SIZE, jit.names[slot]) < 0)
		err(1, "map");
}

static void write_snapshot(void)
{
	int fd __autoclose = create("/tmp/perf", "map");

	for (u32 slot = 0; slot < NR_SLOTS; slot++) {
		if (jit.names[slot])
			list_slot(fd, slot);
	}
}

static void put32(struct buf *out, u32 value)
{
	buf__u32(out, load_u32(&value, jit.swaps));
}

static void put64(struct buf *out, u64 value)
{
	buf__u64(out, load_u64(&value, jit.swaps));
}

static u64 timestamp(void)
{
#ifdef __x86_64__
	if (jit.uses_counter)
		return __builtin_ia32_rdtsc();
#endif
	return nsec_by(CLOCK_MONOTONIC);
}

static void write_dump(const struct buf *bytes)
{
	if (bytes->err || file__write_all(jit.dump, bytes->data, bytes->len))
		errx(1, "cannot write the dump");
}

static void start_dump(const char *flavour)
{
	struct buf header __autobuf = {};

	jit.dump = create("jit", "dump");
	jit.uses_counter = streq(flavour, "counter");
	jit.swaps = streq(flavour, "swapped");

	/* The magic number, the version, this size, the machine, padding. */
	put32(&header, 0x4a695444);
	put32(&header, 1);
	put32(&header, 40);
	put32(&header, 0);
	put32(&header, 0);
	put32(&header, getpid());
	put64(&header, timestamp());
	put64(&header, jit.uses_counter);
	write_dump(&header);
	map_or_die(PROT_READ | PROT_EXEC, MAP_PRIVATE, jit.dump);
}

static void write_record(u32 type, struct buf *body)
{
	struct buf record __autobuf = {};

	put32(&record, type);
	put32(&record, 16 + body->len);
	put64(&record, timestamp());
	buf__add(&record, body->data, body->len);
	if (jit.dump >= 0)
		write_dump(&record);
	body->len = 0;
}

static void put_line(struct buf *out, u64 addr, u32 line, const char *name, const char *suffix)
{
	put64(out, addr);
	put32(out, line);
	put32(out, 0);
	buf__printf(out, "%s%s%c", name, suffix, 0);
}

static void put_thread_and_vma(struct buf *out, u32 slot)
{
	put32(out, getpid());
	put32(out, getpid());
	put64(out, address_of(slot));
}

static void fill(u32 slot, const char *name, u64 index)
{
	if (!jit.code)
		make_memory("private");
	memcpy(jit.writable + (size_t)slot * CODE_SIZE, (const void *)spin, CODE_SIZE);

	/* 'perf inject' takes functions with the same bytes for one. The last byte is never run. */
	jit.writable[(size_t)(slot + 1) * CODE_SIZE - 1] = (char)index;
	__builtin___clear_cache(jit.code, jit.code + (size_t)NR_SLOTS * CODE_SIZE);
	jit.names[slot] = name;
	jit.indexes[slot] = index;
}

static void load(u32 slot, const char *name)
{
	struct buf body __autobuf = {};

	fill(slot, name, jit.nr_loads++);
	if (jit.map >= 0)
		list_slot(jit.map, slot);

	/* The loop is between the second line and the third. */
	put64(&body, address_of(slot));
	put64(&body, 3);
	put_line(&body, address_of(slot), 1, name, ".js");
	put_line(&body, address_of(slot), 100 + slot, "\xff", "");
	put_line(&body, address_of(slot) + CODE_SIZE - 1, 2, "\xff", "");
	write_record(2, &body);

	put_thread_and_vma(&body, slot);
	put64(&body, address_of(slot));
	put64(&body, CODE_SIZE);
	put64(&body, jit.indexes[slot]);
	buf__add(&body, name, strlen(name) + 1);
	buf__add(&body, (const void *)spin, CODE_SIZE - 1);
	buf__putc(&body, (char)jit.indexes[slot]);
	write_record(0, &body);
}

static void move(u32 from, u32 to)
{
	struct buf body __autobuf = {};

	fill(to, jit.names[from], jit.indexes[from]);
	jit.names[from] = NULL;

	put_thread_and_vma(&body, to);
	put64(&body, address_of(from));
	put64(&body, address_of(to));
	put64(&body, CODE_SIZE);
	put64(&body, jit.indexes[to]);
	write_record(1, &body);
}

static void run(u32 slot, u64 msec)
{
	u64 end = nsec_by(CLOCK_THREAD_CPUTIME_ID) + msec * NSEC_PER_MSEC;

	prctl(PR_SET_NAME, jit.names[slot]);
	while (nsec_by(CLOCK_THREAD_CPUTIME_ID) < end)
		((void (*)(long))address_of(slot))(100000);
}

static void fork_and_wait(void)
{
	pid_t child = fork();
	int status;

	if (child < 0 || (child && waitpid(child, &status, 0) < 0))
		err(1, "fork");
	if (child)
		exit(status != 0);
	prctl(PR_SET_PDEATHSIG, SIGKILL);
}

static void wait_for(const char *path)
{
	while (access(path, F_OK))
		usleep(5000);
}

static const char *word(char ***words)
{
	if (!**words)
		errx(2, "a step lacks a word");
	return *(*words)++;
}

static u32 number(char ***words)
{
	return strtoul(word(words), NULL, 10);
}

static void step_with_slot(const char *step, char ***words)
{
	u32 slot = number(words) % NR_SLOTS;

	if (streq(step, "load")) {
		load(slot, word(words));
	} else if (streq(step, "move")) {
		move(slot, number(words) % NR_SLOTS);
	} else if (streq(step, "run")) {
		run(slot, number(words));
	} else if (streq(step, "until")) {
		for (const char *path = word(words); access(path, F_OK);)
			run(slot, 2);
	} else {
		errx(2, "there is no step '%s'", step);
	}
}

int main(int argc __unused_arg, char **argv)
{
	for (char **words = argv + 1; *words;) {
		const char *step = word(&words);
		int result = 0;

		if (streq(step, "user"))
			result = setuid(number(&words));
		else if (streq(step, "memory"))
			make_memory(word(&words));
		else if (streq(step, "map"))
			jit.map = create("/tmp/perf", "map");
		else if (streq(step, "snapshot"))
			write_snapshot();
		else if (streq(step, "dump"))
			start_dump(word(&words));
		else if (streq(step, "fork"))
			fork_and_wait();
		else if (streq(step, "wait"))
			wait_for(word(&words));
		else if (streq(step, "ready"))
			result = dprintf(STDOUT_FILENO, "%d\n", getpid());
		else
			step_with_slot(step, &words);
		if (result < 0)
			err(1, "%s", step);
	}
	return 0;
}

// SPDX-License-Identifier: GPL-2.0-only
/* All that the header offers, and each kind of map that --maps prints. */
#include <stdio.h>

enum colour {
	RED,
	GREEN = 5
};

struct record {
	s16 small;
	bool flag;
	enum colour colour;
	unsigned int low : 3;
	int high : 5;
	u8 bytes[2];
	struct {
		char name[8];
	} inner;
	void *pointer;
};

struct pair {
	int left, right;
};

HASH_MAP(by_number, int, struct pair, 16);

struct {
	__uint(type, BPF_MAP_TYPE_PERCPU_ARRAY);
	__uint(max_entries, 4);
	__type(key, u32);
	__type(value, u64);
} per_cpu SEC(".maps");

struct {
	__uint(type, BPF_MAP_TYPE_QUEUE);
	__uint(max_entries, 4);
	__type(value, u32);
} queue SEC(".maps");

struct log2_histogram sizes;
long total = 100;

static __always_inline void print(void *ctx)
{
	struct record record = { -2, true, GREEN, 5, -3, { 1, 2 }, { "in\"side" }, (void *)0xabc };
	char word[] = "stack";

	puts("plain");
	puts(word);
	puts("two\nlines\033[2J\n");
	puts((char *)8);
	printf("no arguments, 100%%\n");
	printf("%d %u %ld %llx %#o %c %5d|%-5d|%05d %p", -1, -1, -5000000000L, ~0ULL, 8, 'z', 1, 2,
	       3, (void *)0x1234);
	printf("%s %.3s %7s %s %s", "literal", word, word, (char *)NULL, (char *)8);
	printf("%d%d%d%d%d%d%d%d%d%d%d%s", 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, "!");
	emit(&record);
	error("perf-bpf test %d", MARK);
}

SYSCALL_ENTER(getpgid, int pid)
{
	u64 *count = bpf_map_lookup_elem(&per_cpu, &(u32){ 2 });

	if (!is_target() || !count)
		return;
	if (pid == -1)
		print(ctx);

	++*count;
	total += pid;
	bpf_map_update_elem(&by_number, &pid, &(struct pair){ pid, -pid }, BPF_ANY);
	bpf_map_push_elem(&queue, &(u32){ 10 + pid }, 0);
	histogram_add(&sizes, -pid - 1);
}

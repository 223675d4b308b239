/* SPDX-License-Identifier: GPL-2.0-only */
/* A scriptlet's stdout. Include <perf-bpf.h> instead. Names that start with __bpf are private. */
#ifndef __PERF_BPF_OUTPUT_H
#define __PERF_BPF_OUTPUT_H

#define __BPF_STRING_SIZE 4096
#define __BPF_LINE_SIZE (3 * __BPF_STRING_SIZE)

/* A program can be interrupted by another, or by itself, in the middle of a line. */
#define __BPF_LINES_PER_CPU 4

struct __bpf_line {
	volatile __u64 users;

	/* Read afresh each time, so that to the verifier all strings are of the same length. */
	volatile __u64 size;
	char data[__BPF_LINE_SIZE + __BPF_STRING_SIZE];
};

struct {
	__uint(type, BPF_MAP_TYPE_PERF_EVENT_ARRAY);
	__type(key, int);
	__type(value, int);
} __bpf_stdout__ SEC(".maps");

struct {
	__uint(type, BPF_MAP_TYPE_PERCPU_ARRAY);
	__uint(max_entries, __BPF_LINES_PER_CPU);
	__type(key, __u32);
	__type(value, struct __bpf_line);
} __bpf_lines__ SEC(".maps");

struct {
	__uint(type, BPF_MAP_TYPE_ARRAY);
	__uint(max_entries, PERF_BPF_TID_WORDS);
	__type(key, __u32);
	__type(value, __u64);
} __bpf_ignored__ SEC(".maps");

struct {
	__uint(type, BPF_MAP_TYPE_ARRAY);
	__uint(max_entries, 1);
	__type(key, __u32);
	__type(value, struct perf_bpf_state);
} __bpf_state__ SEC(".maps");

/* As the kernel knows it, whatever pid namespace we are in. */
static __always_inline __u32 current_tid(void)
{
	return bpf_get_current_pid_tgid();
}

/* Whether the running thread is being traced. The output of others is left out. */
static __always_inline int is_target(void)
{
	__u32 tid = current_tid(), index = tid / 64;
	const __u64 *ignored = bpf_map_lookup_elem(&__bpf_ignored__, &index);

	return ignored && !(*ignored >> tid % 64 & 1);
}

static __always_inline struct perf_bpf_state *__bpf_state(void)
{
	__u32 zero = 0;

	return bpf_map_lookup_elem(&__bpf_state__, &zero);
}

static __always_inline struct __bpf_line *__bpf_take_line(void)
{
	struct perf_bpf_state *state;

	if (!is_target())
		return NULL;

	for (__u32 i = 0; i < __BPF_LINES_PER_CPU; i++) {
		struct __bpf_line *line = bpf_map_lookup_elem(&__bpf_lines__, &(__u32){ i });

		if (!line)
			break;
		__sync_fetch_and_add(&line->users, 1);
		if (line->users == 1)
			return line;
		__sync_fetch_and_add(&line->users, -1);
	}

	state = __bpf_state();
	if (state)
		__sync_fetch_and_add(&state->dropped, 1);
	return NULL;
}

/* The loader looks for this function's name to learn whether the scriptlet prints at all. */
static __noinline __attribute__((unused)) void __bpf_send(void *ctx, struct __bpf_line *line)
{
	__u64 size = line->size;

	/* perf shows a sample as a string only if zeroes fill it, to 4 short of a multiple of 8. */
	if (size <= sizeof(line->data) - 16) {
		__builtin_memset(line->data + size, 0, 8);
		bpf_perf_event_output(ctx, &__bpf_stdout__, BPF_F_CURRENT_CPU, line->data,
				      ((size + 3) | 7) - 3);
	}
	__sync_fetch_and_add(&line->users, -1);
}

static __always_inline int __bpf_add_string(struct __bpf_line *line, const void *text)
{
	__u64 at = line->size;
	long size;

	if (at > __BPF_LINE_SIZE - 16)
		return 0;
	size = bpf_probe_read_kernel_str(line->data + at, __BPF_STRING_SIZE, text);
	if (size <= 0)
		size = bpf_probe_read_user_str(line->data + at, __BPF_STRING_SIZE, text);
	if (size <= 0)
		return 0;
	line->size = at + size;
	return 1;
}

static __noinline __attribute__((unused)) void __bpf_puts(void *ctx, const char *text)
{
	static const char unreadable[] = "(unreadable)";
	struct __bpf_line *line = __bpf_take_line();

	if (!line)
		return;
	line->size = 0;
	if (!__bpf_add_string(line, text))
		__bpf_add_string(line, unreadable);
	__bpf_send(ctx, line);
}

/* The reader does the formatting, which costs the traced program less and knows all of C's. */
static __noinline __attribute__((unused)) void __bpf_printf(void *ctx, const char *format,
							    const __u64 *args, __u64 nr_args,
							    __u64 strings)
{
	struct __bpf_line *line = __bpf_take_line();
	volatile struct perf_bpf_format *head;

	if (!line)
		return;
	head = (void *)line->data;
	head->magic = PERF_BPF_FORMAT;
	head->nr_args = nr_args;
	head->strings = 0;
	bpf_probe_read_kernel((void *)(head + 1), nr_args * sizeof(*args), args);
	line->size = sizeof(*head) + nr_args * sizeof(*args);

	__bpf_add_string(line, format);
	for (__u64 i = 0; i < nr_args; i++) {
		if (strings >> i & 1 && __bpf_add_string(line, (void *)args[i]))
			head->strings |= 1 << i;
	}
	__bpf_send(ctx, line);
}

static __noinline __attribute__((unused)) void __bpf_emit(void *ctx, const void *value, __u64 size,
							  __u32 type_id)
{
	const struct perf_bpf_state *state = __bpf_state();
	struct __bpf_line *line = __bpf_take_line();
	struct perf_bpf_struct *head;

	if (!line)
		return;
	head = (void *)line->data;
	*head = (struct perf_bpf_struct){ PERF_BPF_STRUCT, size, state ? state->btf_id : 0,
					  type_id };
	bpf_probe_read_kernel(head + 1, size, value);
	line->size = sizeof(*head) + size;
	__bpf_send(ctx, line);
}

/* clang-format off */
#define __bpf_paste(a, b) a##b
#define __bpf_join(a, b) __bpf_paste(a, b)
#define __bpf_13th(_, a, b, c, d, e, f, g, h, i, j, k, l, m, ...) m
#define __bpf_count(args...) __bpf_13th(_, ##args, 12, 11, 10, 9, 8, 7, 6, 5, 4, 3, 2, 1, 0)
#define __bpf_by_count(name, args...) __bpf_join(name, __bpf_count(args))

#define __bpf_each0(f, ...) 0
#define __bpf_each1(f, x) f(x, 1)
#define __bpf_each2(f, x, rest...) (f(x, 2) | __bpf_each1(f, rest))
#define __bpf_each3(f, x, rest...) (f(x, 3) | __bpf_each2(f, rest))
#define __bpf_each4(f, x, rest...) (f(x, 4) | __bpf_each3(f, rest))
#define __bpf_each5(f, x, rest...) (f(x, 5) | __bpf_each4(f, rest))
#define __bpf_each6(f, x, rest...) (f(x, 6) | __bpf_each5(f, rest))
#define __bpf_each7(f, x, rest...) (f(x, 7) | __bpf_each6(f, rest))
#define __bpf_each8(f, x, rest...) (f(x, 8) | __bpf_each7(f, rest))
#define __bpf_each9(f, x, rest...) (f(x, 9) | __bpf_each8(f, rest))
#define __bpf_each10(f, x, rest...) (f(x, 10) | __bpf_each9(f, rest))
#define __bpf_each11(f, x, rest...) (f(x, 11) | __bpf_each10(f, rest))
#define __bpf_each12(f, x, rest...) (f(x, 12) | __bpf_each11(f, rest))

/* Calls @f with each argument and how far that is from the end, and ORs the results. */
#define __bpf_each(f, args...) __bpf_by_count(__bpf_each, ##args)(f, ##args)

/* One by one: an initializer would become constant data, in which libbpf relocates no pointer. */
#define __bpf_store(x, left) (__bpf_args[__bpf_nr_args - left] = (__u64)(x), 0)

#define __bpf_points_to(x, type)							\
	(__builtin_types_compatible_p(typeof((void)0, (x)), type *) ||			\
	 __builtin_types_compatible_p(typeof((void)0, (x)), const type *))
#define __bpf_string_bit(x, left)							\
	((__bpf_points_to(x, char) || __bpf_points_to(x, unsigned char)) << (__bpf_nr_args - left))
/* clang-format on */

static __always_inline __attribute__((format(printf, 1, 2))) void __bpf_check_format(
	const char *format __attribute__((unused)), ...)
{
}

/* Each of these prints one line, and needs the program's context in a variable named ctx. */
#define puts(text) __bpf_puts(ctx, text)

/* clang-format off */
#define printf(format, args...)                                                \
	({                                                                     \
		enum { __bpf_nr_args = __bpf_count(args) };                    \
		__u64 __bpf_args[__bpf_nr_args + 1]; \
									\
		(void)__bpf_each(__bpf_store, ##args); \
		if (0)                                                         \
			__bpf_check_format(format, ##args);                    \
		__bpf_printf(ctx, format, __bpf_args, __bpf_nr_args,           \
			     __bpf_each(__bpf_string_bit, ##args));          \
	})
/* clang-format on */

#define emit(pointer)                                                                             \
	({                                                                                        \
		_Static_assert(sizeof(*(pointer)) <= __BPF_LINE_SIZE, "too large to emit");       \
		__bpf_emit(ctx, pointer, sizeof(*(pointer)), bpf_core_type_id_local(*(pointer))); \
	})

/* To the kernel's trace buffer, from any thread. */
#define error(format, args...) bpf_printk(format, ##args)

#endif

// SPDX-License-Identifier: GPL-2.0-only
/* Copies each program as it is loaded, while its loader cannot yet have closed it. */
#include "capture/bpf/copy.h"
#include "capture/bpf/kernel-types.bpf.h"
#include "format/syscall-record.h"

#define EVENT_PROG_LOAD 1 /* of enum perf_bpf_event_type */

/* Do not wake the reader for less than this. The BPF_EVENT record of the load wakes it anyway. */
#define WAKEUP_SIZE (COPY_RING_SIZE / 16)

/*
 * Where each architecture keeps the number of a system call, and its first argument. They share a struct
 * because libbpf searches all of the kernel's types for each one, which takes 2 ms.
 */
struct pt_regs {
	unsigned long orig_ax, di; /* x86 */
	int syscallno; /* arm64 */
	__u64 orig_x0;
	unsigned int int_code; /* s390 */
	unsigned long orig_gpr2;
	unsigned long gpr[32], orig_gpr3; /* powerpc */
	unsigned long a7, orig_a0; /* riscv */
} __attribute__((preserve_access_index));

/* The state is in a map, not on the stack, where the verifier would track every change to it. */
struct copy {
	struct bpf_prog *prog;
	const char *from;
	__u32 left;
	__u32 has_failed;
	struct copy_chunk_head head;
	char data[COPY_CHUNK_SIZE];
};

struct {
	__uint(type, BPF_MAP_TYPE_PERCPU_ARRAY);
	__uint(max_entries, 1);
	__type(key, __u32);
	__type(value, struct copy);
} perf_bpf_state SEC(".maps");

struct {
	__uint(type, BPF_MAP_TYPE_RINGBUF);
	__uint(max_entries, COPY_RING_SIZE);
} perf_bpf_copies SEC(".maps");

const volatile unsigned long bpf_syscall_nr;

static __always_inline struct copy *this_copy(void)
{
	return bpf_map_lookup_elem(&perf_bpf_state, &(__u32){ 0 });
}

static __always_inline void send(struct copy *copy, __u64 size)
{
	__u64 waiting = bpf_ringbuf_query(&perf_bpf_copies, BPF_RB_AVAIL_DATA);

	if (bpf_ringbuf_output(&perf_bpf_copies, &copy->head, sizeof(copy->head) + size,
			       waiting > WAKEUP_SIZE ? BPF_RB_FORCE_WAKEUP : BPF_RB_NO_WAKEUP))
		copy->has_failed = 1;
	copy->head.offset += size;
}

#define send_struct(copy, value) \
	(__builtin_memcpy((copy)->data, &(value), sizeof(value)), send(copy, sizeof(value)))

static long send_chunk(__u32 index __attribute__((unused)), void *ctx __attribute__((unused)))
{
	struct copy *copy = this_copy();
	__u64 size;

	if (!copy || copy->has_failed)
		return 1;

	size = copy->left;
	barrier_var(size);
	if (size > COPY_CHUNK_SIZE)
		size = COPY_CHUNK_SIZE;
	if (bpf_probe_read_kernel(copy->data, size, copy->from))
		copy->has_failed = 1;
	send(copy, size);
	copy->from += size;
	copy->left -= size;
	return 0;
}

static __always_inline void send_memory(struct copy *copy, const void *from, __u32 size)
{
	copy->from = from;
	copy->left = size;
	bpf_loop((size + COPY_CHUNK_SIZE - 1) / COPY_CHUNK_SIZE, send_chunk, NULL, 0);
}

static long send_func(__u32 index, void *ctx __attribute__((unused)))
{
	struct copy *copy = this_copy();
	struct copy_func func = {};
	struct bpf_prog *prog;

	if (!copy)
		return 1;
	prog = copy->prog;
	if (BPF_CORE_READ(prog, aux, func_cnt))
		prog = pointer_at(BPF_CORE_READ(prog, aux, func), index);

	func.addr = (__u64)BPF_CORE_READ(prog, bpf_func);
	func.len = BPF_CORE_READ(prog, jited_len);
	func.nr_insns = BPF_CORE_READ(prog, len);
	BPF_CORE_READ_INTO(&func.tag, prog, tag);
	send_struct(copy, func);
	send_memory(copy, (void *)func.addr, func.len);
	return 0;
}

static long send_map(__u32 index, void *ctx __attribute__((unused)))
{
	struct copy *copy = this_copy();
	struct copy_map entry = {};
	struct bpf_array *array;
	struct bpf_prog *prog;
	struct bpf_map *map;

	if (!copy)
		return 1;
	prog = copy->prog;
	map = pointer_at(BPF_CORE_READ(prog, aux, used_maps), index);
	array = (void *)map;

	entry.addr = (__u64)map;
	entry.id = BPF_CORE_READ(map, id);
	if (BPF_CORE_READ(map, map_type) == BPF_MAP_TYPE_ARRAY &&
	    BPF_CORE_READ(map, max_entries) == 1) {
		entry.value_addr = entry.addr + bpf_core_field_offset(array->value);
		entry.value_size = BPF_CORE_READ(array, elem_size);
	}
	send_struct(copy, entry);
	return 0;
}

static __always_inline void describe(struct copy_head *head, struct bpf_prog *prog,
				     struct bpf_prog_aux *aux)
{
	head->load_time = BPF_CORE_READ(aux, load_time);
	head->id = BPF_CORE_READ(aux, id);
	head->type = BPF_CORE_READ(prog, type);
	head->uid = BPF_CORE_READ(aux, user, uid.val);
	head->is_gpl = BPF_CORE_READ_BITFIELD_PROBED(prog, gpl_compatible);
	head->verified_insns = BPF_CORE_READ(aux, verified_insns);
	BPF_CORE_READ_INTO(&head->tag, prog, tag);
	BPF_CORE_READ_INTO(&head->name, aux, name);

	/* A read through NULL gives 0. */
	head->btf_id = BPF_CORE_READ(aux, btf, id);
	head->btf_size = BPF_CORE_READ(aux, btf, data_size);
	head->attach_btf_id = BPF_CORE_READ(aux, attach_btf_id);
	head->attach_btf_obj_id = BPF_CORE_READ(aux, attach_btf, id);
	if (!head->attach_btf_obj_id)
		head->attach_btf_obj_id = BPF_CORE_READ(aux, dst_prog, aux, btf, id);

	head->nr_funcs = BPF_CORE_READ(aux, func_cnt) ?: 1;
	head->nr_maps = BPF_CORE_READ(aux, used_map_cnt);
	head->nr_insns = BPF_CORE_READ(prog, len);
	head->nr_func_infos = BPF_CORE_READ(aux, func_info_cnt);
	head->nr_lines = BPF_CORE_READ(aux, nr_linfo);
	head->nr_jited_lines = BPF_CORE_READ(aux, jited_linfo) ? head->nr_lines : 0;
}

/* Global, so that it is verified once, and not for each way of getting here. */
__noinline int perf_bpf_copy_prog(__u64 addr)
{
	struct bpf_prog *prog = (void *)addr;
	struct bpf_prog_aux *aux = BPF_CORE_READ(prog, aux);
	struct copy *copy = this_copy();
	struct copy_head head = {};

	/* Another thread may have put any other file at the descriptor. */
	if (!copy || !aux || BPF_CORE_READ(aux, prog) != prog)
		return 0;

	copy->prog = prog;
	copy->has_failed = 0;
	copy->head = (struct copy_chunk_head){ .cpu = bpf_get_smp_processor_id() };

	describe(&head, prog, aux);
	send_struct(copy, head);
	bpf_loop(head.nr_funcs, send_func, NULL, 0);
	bpf_loop(head.nr_maps, send_map, NULL, 0);
	send_memory(copy, (char *)prog + bpf_core_field_offset(prog->insnsi),
		    head.nr_insns * sizeof(struct bpf_insn));
	send_memory(copy, BPF_CORE_READ(aux, func_info),
		    head.nr_func_infos * sizeof(struct bpf_func_info));
	send_memory(copy, BPF_CORE_READ(aux, linfo), head.nr_lines * sizeof(struct bpf_line_info));
	send_memory(copy, BPF_CORE_READ(aux, jited_linfo), head.nr_jited_lines * sizeof(__u64));
	send_memory(copy, BPF_CORE_READ(aux, btf, data), head.btf_size);

	copy->head.is_last = !copy->has_failed;
	send(copy, 0);
	return 0;
}

SEC("fentry/perf_event_bpf_event")
int perf_bpf_load(__u64 *args)
{
	__u64 prog;

	/* Going through memory turns the pointer into a plain number for the verifier. */
	if ((__u32)args[1] == EVENT_PROG_LOAD && !bpf_probe_read_kernel(&prog, sizeof(prog), args))
		perf_bpf_copy_prog(prog);
	return 0;
}

static __always_inline int is_prog_load(const struct pt_regs *regs)
{
#define IS_CALL(nr, command) \
	((nr) == bpf_syscall_nr && ((__u32)(command) & ~COMMON_ATTRS_FLAG) == BPF_PROG_LOAD)
	if (bpf_core_field_exists(regs->orig_ax))
		return IS_CALL(regs->orig_ax, regs->di);
	if (bpf_core_field_exists(regs->orig_x0))
		return IS_CALL((unsigned int)regs->syscallno, regs->orig_x0);
	if (bpf_core_field_exists(regs->int_code))
		return IS_CALL(regs->int_code & 0xffff, regs->orig_gpr2);
	if (bpf_core_field_exists(regs->orig_gpr3))
		return IS_CALL(regs->gpr[0], regs->orig_gpr3);
	return IS_CALL(regs->a7, regs->orig_a0);
}

SEC("tp_btf/sys_exit")
int perf_bpf_exit(__u64 *args)
{
	struct file *file = is_prog_load((void *)args[0]) ? file_of(args[1]) : NULL;

	return file ? perf_bpf_copy_prog((__u64)BPF_CORE_READ(file, private_data)) : 0;
}

char LICENSE[] SEC("license") = "GPL";

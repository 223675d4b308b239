// SPDX-License-Identifier: GPL-2.0-only
#include "env/kernel-code.h"

void kernel_code__deinit(struct kernel_code *code)
{
	hash_index__deinit(&code->functions);
	arena__deinit(&code->arena);
}

int kernel_code__read(struct kernel_code *code, struct cursor *in)
{
	while (cursor__left(in)) {
		struct saved_function *function;
		const void *bytes;
		u64 addr;
		u32 size;

		if (!cursor__u64(in, &addr) || !cursor__u32(in, &size) ||
		    !cursor__bytes(in, size, &bytes))
			return cursor__fail(in, "a kernel function's code is cut short");
		if (!size || kernel_code__find(code, addr))
			continue;

		function = arena__alloc(&code->arena, sizeof(*function) + size);
		if (!function || hash_index__add_u64(&code->functions, addr, function))
			return -ENOMEM;
		function->size = size;
		memcpy(function->bytes, bytes, size);
	}
	return 0;
}

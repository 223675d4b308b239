/* SPDX-License-Identifier: GPL-2.0-only */
/* Puts a compiled BPF object into the program, so that it needs no file or compiler to run. */
#ifndef PERF_BPF_CAPTURE_BPF_EMBED_H
#define PERF_BPF_CAPTURE_BPF_EMBED_H

#include <bpf/libbpf.h>

/* Defines @name__open(), for the object at @path in the build folder. */
/* clang-format off */
#define EMBED_BPF(name, path)								\
	__asm__(".pushsection .rodata\n"						\
		".balign 8\n"								\
		#name "_start: .incbin \"" path "\"\n"					\
		#name "_end:\n"								\
		".popsection");								\
	extern const char name##_start[] __attribute__((visibility("hidden")));		\
	extern const char name##_end[] __attribute__((visibility("hidden")));		\
											\
	static struct bpf_object *name##__open(void)					\
	{										\
		LIBBPF_OPTS(bpf_object_open_opts, opts, .object_name = #name);		\
		size_t size = (uintptr_t)name##_end - (uintptr_t)name##_start;		\
											\
		return bpf_object__open_mem(name##_start, size, &opts);			\
	}
/* clang-format on */

#endif

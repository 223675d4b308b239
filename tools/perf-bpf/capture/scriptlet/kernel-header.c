// SPDX-License-Identifier: GPL-2.0-only
/* vmlinux.h: all the running kernel's types, from its BTF. */
#include <bpf/btf.h>
#include <stdio.h>
#include <sys/stat.h>

#include "base/file.h"
#include "base/hash.h"
#include "base/log.h"
#include "capture/scriptlet/compiler.h"

/* With the attribute, an object that was compiled here finds its fields on other kernels too. */
static const char prologue[] =
	"#ifndef __VMLINUX_H__\n"
	"#define __VMLINUX_H__\n"
	"#ifndef BPF_NO_PRESERVE_ACCESS_INDEX\n"
	"#pragma clang attribute push(__attribute__((preserve_access_index)), apply_to = record)\n"
	"#endif\n\n";

static const char epilogue[] = "#ifndef BPF_NO_PRESERVE_ACCESS_INDEX\n"
			       "#pragma clang attribute pop\n"
			       "#endif\n"
			       "#endif\n";

static __printf(2, 0) void print_to_stream(void *stream, const char *fmt, va_list args)
{
	vfprintf(stream, fmt, args);
}

static int dump_types(const struct btf *btf, FILE *stream)
{
	struct btf_dump *dump = btf_dump__new(btf, print_to_stream, stream, NULL);
	int err = dump ? 0 : last_error();

	fputs(prologue, stream);
	for (u32 id = 1; !err && id < btf__type_cnt(btf); id++)
		err = btf_dump__dump_type(dump, id);
	fputs(epilogue, stream);
	btf_dump__free(dump);
	return err;
}

static int generate(const char *path)
{
	struct buf text __autobuf = {};
	FILE *stream = open_memstream(&text.data, &text.len);
	struct btf *btf;
	int err;

	if (!stream)
		return -ENOMEM;
	btf = btf__parse_raw(KERNEL_BTF);
	err = btf ? dump_types(btf, stream) : last_error();
	btf__free(btf);
	if (ferror(stream) | fclose(stream))
		return -ENOMEM;
	if (err && err != -ENOMEM)
		pr_err("cannot make sense of " KERNEL_BTF ": %s; try a newer libbpf",
		       strerror(-err));
	return err ?: private_cache__save(path, &text);
}

/*
 * Hashes the kernel's notes, which hold its build id. Hashing the BTF itself would take a quarter
 * of our start-up time.
 */
static u64 identify_kernel(u64 btf_size)
{
	struct buf text __autobuf = {};

	file__read("/sys/kernel/notes", &text);
	file__read("/proc/version", &text);
	return hash_bytes(btf_size, buf__string(&text), text.len);
}

int kernel_header__prepare(const struct private_cache *cache, struct buf *folder)
{
	struct buf path __autobuf = {};
	struct stat btf;

	if (stat(KERNEL_BTF, &btf))
		return pr_fail(last_error(), "cannot compile scriptlets: " WHY_NO_BTF);

	buf__printf(folder, "%s/kernel-%016llx", cache->path, identify_kernel(btf.st_size));
	buf__printf(&path, "%s/vmlinux.h", buf__string(folder));
	if (folder->err || path.err)
		return -ENOMEM;
	if (!access(buf__string(&path), F_OK))
		return 0;

	mkdir(buf__string(folder), 0700);
	return generate(buf__string(&path));
}

// SPDX-License-Identifier: GPL-2.0-only
/* vmlinux.h: all the running kernel's types, from its BTF. */
#include <bpf/btf.h>
#include <stdio.h>
#include <sys/stat.h>

#include "base/file.h"
#include "base/hash.h"
#include "base/log.h"
#include "capture/compiler.h"

#define KERNEL_BTF "/sys/kernel/btf/vmlinux"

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

static int generate(const struct buf *raw, const char *path)
{
	struct buf text __autobuf = {};
	FILE *stream = open_memstream(&text.data, &text.len);
	struct btf *btf;
	int err;

	if (!stream)
		return -ENOMEM;
	btf = btf__new(raw->data, raw->len);
	err = btf ? dump_types(btf, stream) : last_error();
	btf__free(btf);
	if (ferror(stream) | fclose(stream))
		return -ENOMEM;
	if (err && err != -ENOMEM)
		pr_err("cannot make sense of " KERNEL_BTF ": %s; try a newer libbpf",
		       strerror(-err));
	return err ?: private_cache__save(path, &text);
}

int kernel_header__prepare(const struct private_cache *cache, struct buf *folder)
{
	struct buf raw __autobuf = {}, path __autobuf = {};
	int err = file__read(KERNEL_BTF, &raw);

	if (err == -ENOMEM)
		return err;
	if (err)
		return pr_fail(err,
			       "cannot read " KERNEL_BTF
			       ": %s; scriptlets need a kernel with CONFIG_DEBUG_INFO_BTF",
			       strerror(-err));

	buf__printf(folder, "%s/kernel-%016llx", cache->path, hash_bytes(0, raw.data, raw.len));
	buf__printf(&path, "%s/vmlinux.h", buf__string(folder));
	if (folder->err || path.err)
		return -ENOMEM;
	if (!access(buf__string(&path), F_OK))
		return 0;

	mkdir(buf__string(folder), 0700);
	return generate(&raw, buf__string(&path));
}

// SPDX-License-Identifier: GPL-2.0-only
#include "symbol/kernel/kcore.h"

#include "base/file.h"

static int read_segments(struct kcore *kcore, Elf *elf)
{
	GElf_Phdr header;

	for (int i = 0; gelf_getphdr(elf, i, &header); i++) {
		struct elf_segment segment = { header.p_vaddr, header.p_offset, header.p_filesz };

		if (header.p_type == PT_LOAD && array__push(&kcore->segments, segment))
			return -ENOMEM;
	}
	return kcore->segments.nr ? 0 : -ENOEXEC;
}

/* A container's /proc/kcore is usually /dev/null, which is refused as any device is. */
int kcore__open(struct kcore *kcore)
{
	int fd __autoclose = file__open_regular("/proc/kcore");
	Elf *elf;
	int err;

	*kcore = (struct kcore){};
	if (fd < 0)
		return fd;

	elf_version(EV_CURRENT);
	elf = elf_begin(fd, ELF_C_READ, NULL);
	err = read_segments(kcore, elf);
	elf_end(elf);
	if (err)
		return err;

	kcore->fd = take_fd(&fd);
	kcore->is_open = true;
	return 0;
}

void kcore__close(struct kcore *kcore)
{
	if (kcore->is_open)
		close(kcore->fd);
	kcore->is_open = false;
	array__deinit(&kcore->segments);
}

bool kcore__read(const struct kcore *kcore, u64 addr, void *to, u32 size)
{
	array__for_each(segment, &kcore->segments) {
		u64 offset = addr - segment->addr;

		if (offset < segment->file_size && size <= segment->file_size - offset)
			return file__pread_full(kcore->fd, to, size, segment->offset + offset) ==
			       size;
	}
	return false;
}

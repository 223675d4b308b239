// SPDX-License-Identifier: GPL-2.0-only
#include "symbol/elf/unpack.h"

#include <lzma.h>
#include <zstd.h>

/* ELFCOMPRESS_ZSTD, which is later than some C libraries' <elf.h>. */
#define COMPRESSED_WITH_ZSTD 2

/* As for a recording: any section may unpack to the first size, and past that by the factor. */
#define FREE_EXPANSION (64 * MiB)
#define MAX_EXPANSION 4096

/* libelf knows zstd only from 0.189 on, and then only if it was built with it. */
static int unpack_zstd(struct elf_file *file, struct elf_section *section, const GElf_Chdr *packed)
{
	size_t skipped = gelf_fsize(file->elf, ELF_T_CHDR, 1, EV_CURRENT);
	const Elf_Data *data = elf_rawdata(section->scn, NULL);
	void *bytes __autofree = NULL;

	if (!data || data->d_size < skipped ||
	    packed->ch_size >
		    min(FREE_EXPANSION + MAX_EXPANSION * data->d_size, min(U32_MAX, SIZE_MAX / 2)))
		return -EBADMSG;
	bytes = malloc(packed->ch_size + 1);
	if (!bytes || array__reserve(&file->unpacked, 1))
		return -ENOMEM;
	if (ZSTD_decompress(bytes, packed->ch_size, (u8 *)data->d_buf + skipped,
			    data->d_size - skipped) != packed->ch_size ||
	    !elf_section__set_bytes(section->scn, bytes, packed->ch_size))
		return -EBADMSG;
	file->unpacked.items[file->unpacked.nr++] = take_pointer(bytes);

	section->header.sh_flags &= ~(u64)SHF_COMPRESSED;
	section->header.sh_size = packed->ch_size;
	return gelf_update_shdr(section->scn, &section->header) ? 0 : -EBADMSG;
}

int elf_file__unpack(struct elf_file *file, struct elf_section *section)
{
	GElf_Chdr packed;

	if (!(section->header.sh_flags & SHF_COMPRESSED))
		return 0;
	if (!gelf_getchdr(section->scn, &packed))
		return -EBADMSG;
	if (packed.ch_type == COMPRESSED_WITH_ZSTD)
		return unpack_zstd(file, section, &packed);
	if (elf_compress(section->scn, 0, 0) < 0)
		return -EBADMSG;
	return gelf_getshdr(section->scn, &section->header) ? 0 : -EBADMSG;
}

/* From the index at the end of the stream, so that nothing is unpacked to learn it. 0 if damaged. */
static u64 xz_unpacked_size(const u8 *xz, size_t size)
{
	uint64_t memory = MAX_MINI_DEBUG_SIZE, unpacked;
	lzma_stream_flags footer;
	lzma_index *index;
	size_t at;

	if (size < LZMA_STREAM_HEADER_SIZE)
		return 0;
	size -= LZMA_STREAM_HEADER_SIZE;
	if (lzma_stream_footer_decode(&footer, xz + size) != LZMA_OK || footer.backward_size > size)
		return 0;

	at = size - footer.backward_size;
	if (lzma_index_buffer_decode(&index, &memory, NULL, xz, &at, size) != LZMA_OK)
		return 0;
	unpacked = lzma_index_uncompressed_size(index);
	lzma_index_end(index, NULL);
	return unpacked;
}

int elf_file__open_mini_debug(struct elf_file *mini, const struct elf_file *code)
{
	uint64_t memory = MAX_MINI_DEBUG_SIZE;
	void *image __autofree = NULL;
	struct elf_section section;
	size_t read = 0, written = 0;
	const Elf_Data *xz;
	lzma_ret result;
	u64 size;

	*mini = (struct elf_file){};
	if (!elf_file__section(code, ".gnu_debugdata", &section))
		return 0;
	xz = elf_rawdata(section.scn, NULL);
	size = xz && xz->d_buf ? xz_unpacked_size(xz->d_buf, xz->d_size) : 0;
	if (!size || size > MAX_MINI_DEBUG_SIZE)
		return size ? -EFBIG : 0;

	image = malloc(size);
	if (!image)
		return -ENOMEM;
	result = lzma_stream_buffer_decode(&memory, 0, NULL, xz->d_buf, &read, xz->d_size, image,
					   &written, size);
	if (result != LZMA_OK)
		return result == LZMA_MEM_ERROR ? -ENOMEM : 0;
	return elf_file__open_memory(mini, take_pointer(image), written) == -ENOMEM ? -ENOMEM : 0;
}

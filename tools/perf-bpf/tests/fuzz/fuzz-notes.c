// SPDX-License-Identifier: GPL-2.0-only
/* Our own records. After the command, each is a byte for its kind, a u16 size and its contents. */
#include <zstd.h>

#include "base/cursor.h"
#include "format/note.h"
#include "tests/fuzz/harness.h"

/* Mutations of a zstd frame hardly ever decompress, so most go to the text inside. */
static void add_kallsyms(struct forge *forge, const void *text, size_t size)
{
	size_t room = ZSTD_compressBound(size);
	void *frame __autofree = malloc(room);

	forge__note(forge, NOTE_KALLSYMS, frame, ZSTD_compress(frame, room, text, size, 1));
}

int LLVMFuzzerTestOneInput(const u8 *data, size_t size)
{
	struct cursor in = cursor__over(data, size, false);
	struct forge forge __autoforge = { { .is_big_endian = HOST_IS_BIG_ENDIAN } };
	const void *bytes;
	u16 note_size;
	u8 kind;

	if (!cursor__skip(&in, 1))
		return 0;

	while (cursor__copy(&in, 1, &kind) && cursor__u16(&in, &note_size) &&
	       cursor__bytes(&in, note_size, &bytes)) {
		if (kind == FUZZ_PLAIN_KALLSYMS)
			add_kallsyms(&forge, bytes, note_size);
		else
			forge__note(&forge, kind, bytes, note_size);
	}
	fuzz__sample_and_run(data[0], &forge);
	return 0;
}

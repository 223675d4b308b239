// SPDX-License-Identifier: GPL-2.0-only
/*
 * seeds FOLDER RECORDING...: fills FOLDER/recording, bpf and notes with first inputs for the fuzz
 * targets. Fuzzing wants them small, so each keeps only a little of everything in its recording.
 */
#include <err.h>
#include <limits.h>
#include <stdio.h>

#include "base/file.h"
#include "machine/session.h"
#include "tests/fuzz/harness.h"

#define RECORDS_PER_TYPE 12
#define SAMPLES_KEPT 48
#define MOST_KEPT (24 * KiB) /* of one feature or note */

struct seeder {
	const char *folder;
	const char *name;
	struct buf file;
	struct session session;

	u64 seen[NR_RECORD_TYPES];
	struct buf records;
	struct note note;
	struct buf notes;
};

static void save(const struct seeder *seeder, const char *target, const struct buf *seed)
{
	for (int choice = 0; choice < FUZZ_NR_CHOICES; choice++) {
		struct buf bytes __autobuf = {};
		char path[PATH_MAX];

		buf__putc(&bytes, choice);
		buf__add(&bytes, seed->data, seed->len);
		snprintf(path, sizeof(path), "%s/%s/%s.%d", seeder->folder, target, seeder->name,
			 choice);
		save_bytes(path, bytes.data, bytes.len);
	}
}

static void add_note(struct buf *notes, u8 kind, const void *data, size_t size)
{
	buf__putc(notes, kind);
	buf__u16(notes, size);
	buf__add(notes, data, size);
}

/* Returns whether the note is small enough to stay in the recording too. */
static bool keep_note(struct seeder *seeder, const struct raw_record *record)
{
	struct cursor in = cursor__over(record->data, record->header.size,
					seeder->session.env.events.swap);
	const struct note *note = &seeder->note;

	if (note__add_part(&seeder->note, &in) > 0 && note->size <= MOST_KEPT &&
	    seeder->notes.len <= 2 * MOST_KEPT)
		add_note(&seeder->notes, note->kind, note->data.data, note->size);
	return note->size <= MOST_KEPT && seeder->records.len <= 2 * MOST_KEPT;
}

static bool is_worth_keeping(struct seeder *seeder, const struct raw_record *record)
{
	u32 type = record->header.type;
	u64 nth = type < NR_RECORD_TYPES ? seeder->seen[type]++ : 0;

	switch (type) {
	case PERF_RECORD_SAMPLE:
		return nth >= 1000 ? nth < 1000 + SAMPLES_KEPT : nth < RECORDS_PER_TYPE;
	case RECORD_EVENT_TYPE:
		return record__is_note(record->data, record->header.size) &&
		       keep_note(seeder, record);
	case RECORD_COMPRESSED:
	case RECORD_COMPRESSED2:
		return false;
	default:
		return nth < RECORDS_PER_TYPE;
	}
}

static int watch(void *ctx, const struct raw_record *record, u64 offset __unused_arg)
{
	struct seeder *seeder = ctx;

	if (is_worth_keeping(seeder, record))
		buf__add(&seeder->records, record->data, record->header.size);
	return seeder->records.err;
}

static struct cursor feature_of(const struct seeder *seeder, int bit)
{
	const struct input *input = &seeder->session.reader.input;
	u64 bits = input->header.features[0], index = __builtin_popcountll(bits & (BIT(bit) - 1));
	const char *entry = seeder->file.data + input->records_end +
			    index * sizeof(struct file_section);
	bool swap = seeder->session.env.events.swap;

	if (!(bits & BIT(bit)))
		return cursor__over("", 0, swap);
	return cursor__over(seeder->file.data + load_u64(entry, swap), load_u64(entry + 8, swap),
			    swap);
}

static void store_u64(const struct seeder *seeder, void *to, u64 value)
{
	value = load_u64(&value, seeder->session.env.events.swap);
	memcpy(to, &value, sizeof(value));
}

static void save_recording(const struct seeder *seeder)
{
	const struct input *input = &seeder->session.reader.input;
	struct buf seed __autobuf = {}, sections __autobuf = {};
	u64 bits = 0, offset;

	for (int bit = 0; bit < NR_FEATURES; bit++) {
		if (feature_of(seeder, bit).size && feature_of(seeder, bit).size <= MOST_KEPT)
			bits |= BIT(bit);
	}

	buf__add(&seed, seeder->file.data, input->records_start);
	store_u64(seeder, seed.data + offsetof(struct file_header, data.size), seeder->records.len);
	store_u64(seeder, seed.data + offsetof(struct file_header, features), bits);
	if (input->header.features[FEATURE_BPF_INLINES / 64])
		store_u64(seeder,
			  seed.data +
				  offsetof(struct file_header, features[FEATURE_BPF_INLINES / 64]),
			  0);
	buf__add(&seed, seeder->records.data, seeder->records.len);

	offset = seed.len + __builtin_popcountll(bits) * sizeof(struct file_section);
	for (; bits; bits &= bits - 1) {
		struct cursor section = feature_of(seeder, __builtin_ctzll(bits));

		store_u64(seeder, buf__extend(&seed, 8), offset + sections.len);
		store_u64(seeder, buf__extend(&seed, 8), section.size);
		buf__add(&sections, section.data, section.size);
	}
	buf__add(&seed, sections.data, sections.len);
	save(seeder, "recording", &seed);
}

static void save_bpf(const struct seeder *seeder)
{
	static const char *const arches[] = { FUZZ_ARCHES };
	struct cursor progs = feature_of(seeder, FEATURE_BPF_PROG_INFO);
	struct cursor btfs = feature_of(seeder, FEATURE_BPF_BTF);
	struct buf seed __autobuf = {};
	u8 arch = ARRAY_SIZE(arches) - 1;

	if (!progs.size || progs.size > MOST_KEPT || btfs.size > MOST_KEPT)
		return;
	while (arch && !streq(arches[arch], seeder->session.env.arch ?: ""))
		arch--;

	add_note(&seed, arch, progs.data, progs.size);
	buf__add(&seed, btfs.data, btfs.size);
	save(seeder, "bpf", &seed);
}

static void save_notes(struct seeder *seeder)
{
	static const char kallsyms[] = "ffffffff81000000 T _text\n"
				       "ffffffff81000000 t first\n"
				       "ffffffff81000100 W second\n"
				       "ffffffffc1000000 t third\t[module]\n";
	struct buf code __autobuf = {};

	buf__u64(&code, 0xffffffff81000000);
	buf__u32(&code, 32);
	buf__fill(&code, 0x55, 32);
	add_note(&seeder->notes, NOTE_KERNEL_CODE, code.data, code.len);
	add_note(&seeder->notes, FUZZ_PLAIN_KALLSYMS, kallsyms, strlen(kallsyms));
	save(seeder, "notes", &seeder->notes);
}

static void make_seeds(const char *folder, const char *path)
{
	struct seeder seeder = { folder, basename(path) };
	struct visitor visitor = { .reading = { .watch = watch, .ctx = &seeder } };

	if (file__read(path, &seeder.file) ||
	    session__open(&seeder.session, source__of_path(path), 1) ||
	    session__run(&seeder.session, &visitor))
		errx(1, "cannot read %s", path);

	if (!seeder.session.reader.input.is_pipe && !seeder.session.reader.input.is_cut) {
		save_recording(&seeder);
		save_bpf(&seeder);
	} else if (seeder.file.len <= MOST_KEPT) {
		save(&seeder, "recording", &seeder.file);
	}
	save_notes(&seeder);

	session__close(&seeder.session);
	buf__deinit(&seeder.notes);
	note__deinit(&seeder.note);
	buf__deinit(&seeder.records);
	buf__deinit(&seeder.file);
}

int main(int argc, char **argv)
{
	for (int i = 2; i < argc; i++)
		make_seeds(argv[1], argv[i]);
	return 0;
}

// SPDX-License-Identifier: GPL-2.0-only
/* Perf maps and jitdumps, given in two parts as a recorder would, and then asked about. */
#include <sys/mman.h>
#include <zstd.h>

#include "symbol/jit/java-name.h"
#include "symbol/jit/jit.h"
#include "tests/fuzz/harness.h"

/* No process has it, so no file of this machine is read. */
#define PID 0x40000000
#define CODE 0x1000

/* The bits of the first byte. */
#define IS_DUMP 1
#define IS_FRAMED 2 /* each record is a byte for its type, one for its size, and its contents */
#define IS_SWAPPED 4
#define HAS_OWN_HEADER 8
#define HAS_NO_CLOCKS 16
#define IS_REWRITTEN 32

static void put32(struct buf *out, u32 value, u8 flags)
{
	buf__u32(out, load_u32(&value, flags & IS_SWAPPED));
}

static void make_file(struct cursor *in, u8 flags, struct buf *file)
{
	const u32 header[] = { 0x4a695444, 1, 40, 0, 0, PID, 0, 0, 0, 0 };
	const void *bytes;
	u8 type, size;

	for (size_t i = 0; (flags & IS_DUMP) && !(flags & HAS_OWN_HEADER) && i < ARRAY_SIZE(header);
	     i++)
		put32(file, header[i], flags);
	while ((flags & IS_FRAMED) && cursor__copy(in, 1, &type) && cursor__copy(in, 1, &size) &&
	       cursor__bytes(in, size, &bytes)) {
		put32(file, type % 4, flags);
		put32(file, 16 + size, flags);
		buf__u64(file, in->at);
		buf__add(file, bytes, size);
	}
	buf__add(file, in->data + in->at, cursor__left(in));
}

static void add_part(struct perf_env *env, u8 flags, const char *bytes, u64 offset, size_t size)
{
	size_t room = ZSTD_compressBound(size);
	void *frame __autofree = malloc(room);
	struct buf entry __autobuf = {};
	struct jit_part part = {
		.id = env->jit_parts.all.nr + 1,
		.kind = flags & IS_DUMP ? JIT_DUMP : JIT_MAP,
		.pid = PID,
		.clocks = { !(flags & HAS_NO_CLOCKS), 1, 1, NSEC_PER_SEC },
		.earliest = offset,
		.latest = offset + size,
		.offset = flags & IS_REWRITTEN ? 0 : offset,
		.frame = frame,
		.frame_size = size ? ZSTD_compress(frame, room, bytes + offset, size, 1) : 0,
	};
	struct cursor in;

	jit_part__write(&part, &entry);
	in = cursor__over(entry.data, entry.len, false);
	if (jit_parts__read(&env->jit_parts, &in))
		abort();
}

static void ask(struct jit *jit, struct jit_query query)
{
	struct span valid = ALL_TIME;
	struct code_addr at = { jit__resolve(jit, &query, &valid), query.addr };
	struct source_line line;
	struct jit_code code;

	if (!span__has(valid, query.time))
		abort();
	if (jit__code(jit, at, &code) <= 0)
		return;
	if (code.offset >= code.size)
		abort();

	/* Touch all that it hands out. */
	if (code.bytes)
		free(memcpy(malloc(code.size), code.bytes, code.size));
	if (jit__line(jit, at, &line) > 0 &&
	    strlen(line.file) + strlen(code.name) > JIT_MAX_PART_SIZE)
		abort();
}

/* Any eight bytes of a dump may be an address. */
static void ask_all(struct jit *jit, const struct timeline *timeline, const struct buf *file,
		    u8 flags)
{
	const struct address_space *space = timeline__task(timeline, PID, PID, 1).space;
	struct jit_query query = { timeline, space, address_space__find(space, CODE, 1, &ALL_TIME),
				   CODE };

	for (size_t at = 0; at + sizeof(u64) <= min(file->len, 1024); at++) {
		query.time = at;
		ask(jit, query);
		query.addr = flags & IS_DUMP ? load_u64(file->data + at, flags & IS_SWAPPED) :
					       CODE + at;
	}
}

int LLVMFuzzerTestOneInput(const u8 *data, size_t size)
{
	struct sideband mmap = { PERF_RECORD_MMAP2, PERF_RECORD_MISC_USER,
				 .mmap = { PID, PID, 0, U64_MAX, .prot = PROT_EXEC,
					   .path = "//anon" } };
	struct perf_env env __cleanup(perf_env__deinit) = {};
	struct timeline timeline __cleanup(timeline__deinit) = {};
	struct cursor in = cursor__over(data, size, false);
	struct buf file __autobuf = {};
	struct symbolizer_opts opts = {};
	struct jit *jit;
	size_t half;
	u8 flags;

	if (!cursor__copy(&in, 1, &flags) || timeline__init(&timeline, &env) ||
	    timeline__apply(&timeline, &mmap, 1))
		return 0;
	make_file(&in, flags, &file);
	half = file.len / 2;
	free(demangle_java(buf__string(&file)));

	jit = jit__new(&env, &opts);
	add_part(&env, flags, file.data, 0, half);
	ask_all(jit, &timeline, &file, flags);
	add_part(&env, flags, file.data, half, file.len - half);
	add_part(&env, flags, file.data, file.len, 0);
	ask_all(jit, &timeline, &file, flags);
	jit__delete(jit);
	return 0;
}

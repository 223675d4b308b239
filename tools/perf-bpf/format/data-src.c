// SPDX-License-Identifier: GPL-2.0-only
#include "format/data-src.h"

#include "format/abi.h"

/* Old copies of <linux/perf_event.h> lack these. */
#define BLOCK_SHIFT 40
#define HOPS_SHIFT 43
#define LEVEL_NUMBER_UNKNOWN 15

#define NOT_AVAILABLE BIT(0)
#define HIT BIT(1)
#define MISS BIT(2)

static u32 field(u64 data_src, int shift, int width)
{
	return data_src >> shift & (BIT(width) - 1);
}

u32 data_src__bits(u64 data_src, enum data_src_part part)
{
	static const struct {
		u8 shift, width;
	} parts[] = {
		[DATA_SRC_OPERATION] = { PERF_MEM_OP_SHIFT, 5 },
		[DATA_SRC_LEVEL] = { PERF_MEM_LVL_SHIFT, 14 },
		[DATA_SRC_SNOOP] = { PERF_MEM_SNOOP_SHIFT, 5 },
		[DATA_SRC_TLB] = { PERF_MEM_TLB_SHIFT, 7 },
		[DATA_SRC_LOCK] = { PERF_MEM_LOCK_SHIFT, 2 },
		[DATA_SRC_BLOCK] = { BLOCK_SHIFT, 3 },
	};

	return field(data_src, parts[part].shift, parts[part].width);
}

/* @names go from the lowest bit up. */
static void print_bits(u32 bits, const char *const *names, const char *separator, struct buf *out)
{
	if (!bits)
		buf__puts(out, DATA_SRC_UNKNOWN);
	for (; bits; bits &= bits - 1) {
		buf__puts(out, names[__builtin_ctz(bits)]);
		buf__puts(out, bits & (bits - 1) ? separator : "");
	}
}

static void print_numbered_level(u64 data_src, u32 number, struct buf *out)
{
	static const char *const levels[16] = {
		NULL,	"L1",	    "L2",  "L3",  "L4",	       "L2 MHB",  "Memory-side Cache",
		"L0",	"Uncached", "CXL", "I/O", "Any cache", "LFB/MAB", "RAM",
		"PMEM",
	};
	static const char *const hops[8] = {
		"", "core, same node ", "node, same socket ", "socket, same board ", "board ",
	};
	u32 hop_level = field(data_src, HOPS_SHIFT, 3);

	if (field(data_src, PERF_MEM_REMOTE_SHIFT, 1))
		buf__puts(out, "Remote ");
	if (hops[hop_level])
		buf__puts(out, hops[hop_level]);
	else
		buf__printf(out, "hop level %u ", hop_level);
	if (levels[number])
		buf__puts(out, levels[number]);
	else
		buf__printf(out, "Unknown level %u", number);
}

/* Kernels have gone over from a bit for each level to a number, and some give both. */
static void print_level(u64 data_src, u32 bits, struct buf *out)
{
	static const char *const levels[] = {
		[3] = "L1",
		"LFB/MAB",
		"L2",
		"L3",
		"Local RAM",
		"Remote RAM (1 hop)",
		"Remote RAM (2 hops)",
		"Remote Cache (1 hop)",
		"Remote Cache (2 hops)",
		"I/O",
		"Uncached",
	};
	u32 number = field(data_src, PERF_MEM_LVLNUM_SHIFT, 4);
	u32 where = bits & ~(NOT_AVAILABLE | HIT | MISS);
	bool is_numbered = number && number != LEVEL_NUMBER_UNKNOWN;

	if (is_numbered)
		print_numbered_level(data_src, number, out);
	else
		print_bits(where, levels, " or ", out);

	if (is_numbered || where)
		buf__puts(out, bits & HIT ? " hit" : bits & MISS ? " miss" : "");
}

void data_src__print(u64 data_src, enum data_src_part part, struct buf *out)
{
	static const char *const operations[] = {
		DATA_SRC_UNKNOWN, "LOAD", "STORE", "PFETCH", "EXEC",
	};
	static const char *const snoops[] = {
		DATA_SRC_UNKNOWN, "None", "Hit", "Miss", "HitM", "Fwd", "Peer",
	};
	static const char *const tlbs[] = { DATA_SRC_UNKNOWN, [3] = "L1", "L2", "Walker", "Fault" };
	static const char *const blocks[] = { DATA_SRC_UNKNOWN, "Data", "Addr" };
	u32 bits = data_src__bits(data_src, part);

	switch (part) {
	case DATA_SRC_OPERATION:
		buf__puts(out, bits ? operations[__builtin_ctz(bits)] : "No");
		break;
	case DATA_SRC_LEVEL:
		print_level(data_src, bits, out);
		break;
	case DATA_SRC_SNOOP:
		print_bits(bits | field(data_src, PERF_MEM_SNOOPX_SHIFT, 2) << 5, snoops, " or ",
			   out);
		break;
	case DATA_SRC_TLB:
		print_bits(bits & ~(HIT | MISS), tlbs, " or ", out);
		buf__puts(out, bits & HIT ? " hit" : "");
		buf__puts(out, bits & MISS ? " miss" : "");
		break;
	case DATA_SRC_LOCK:
		buf__puts(out, bits & NOT_AVAILABLE ? DATA_SRC_UNKNOWN : bits ? "Yes" : "No");
		break;
	case DATA_SRC_BLOCK:
		print_bits(bits & NOT_AVAILABLE ? 0 : bits, blocks, " ", out);
		break;
	}
}

void data_src__print_all(u64 data_src, struct buf *out)
{
	static const char *const labels[] = {
		"|OP ", "|LVL ", "|SNP ", "|TLB ", "|LCK ", "|BLK  "
	};

	for (enum data_src_part part = 0; part < ARRAY_SIZE(labels); part++) {
		buf__puts(out, labels[part]);
		data_src__print(data_src, part, out);
	}
}

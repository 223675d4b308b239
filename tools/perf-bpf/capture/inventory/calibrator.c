// SPDX-License-Identifier: GPL-2.0-only
/*
 * The time reported for an empty program overstates the clock's cost, because the CPU overlaps a real
 * program's first and last instructions with the readings of the clock. So we time a program that
 * does some work, and then twice as much, and extrapolate to no work.
 */
#include "capture/inventory/calibrator.h"

#include "base/file.h"
#include "capture/bpf/info.h"

/* An interrupt spoils a batch of runs, so we take the quickest of several. */
#define NR_BATCHES 5
#define RUNS_PER_BATCH 100

/* Each takes three cycles and needs the one before. Together they outlast the overlap. */
#define NR_MULTIPLIES 64

/* The packet's length tells the program whether to do its work once or twice. */
enum packet_size {
	WORK_ONCE = 64,
	WORK_TWICE = 128,
};

struct timing {
	u64 counted_psec; /* by the run statistics; 0 if they are off */
	u64 whole_psec;
};

static int load_prog(void)
{
	struct bpf_insn insns[2 * NR_MULTIPLIES + 3], *insn = insns;

	*insn++ = (struct bpf_insn){ BPF_LDX | BPF_MEM | BPF_W, BPF_REG_0, BPF_REG_1,
				     offsetof(struct __sk_buff, len) };
	*insn++ = (struct bpf_insn){ BPF_JMP | BPF_JLE | BPF_K, BPF_REG_0, 0, NR_MULTIPLIES,
				     WORK_ONCE };
	for (int i = 0; i < 2 * NR_MULTIPLIES; i++)
		*insn++ = (struct bpf_insn){ BPF_ALU64 | BPF_MUL | BPF_X, BPF_REG_0, BPF_REG_0 };
	*insn = (struct bpf_insn){ BPF_JMP | BPF_EXIT };

	return bpf_prog_load(BPF_PROG_TYPE_SOCKET_FILTER, CALIBRATION_PROG_NAME, "GPL", insns,
			     ARRAY_SIZE(insns), NULL);
}

/* Runs one batch, and lowers @best to its figures. */
static bool time_batch(int prog, enum packet_size size, struct timing *best)
{
	static const char packet[WORK_TWICE];
	struct bpf_prog_info before = {}, after = {};
	LIBBPF_OPTS(bpf_test_run_opts, run, .data_in = packet, .data_size_in = size,
		    .repeat = RUNS_PER_BATCH);

	if (bpf__get_info(prog, &before) || bpf_prog_test_run_opts(prog, &run) ||
	    bpf__get_info(prog, &after))
		return false;
	best->counted_psec = min(best->counted_psec,
				 (after.run_time_ns - before.run_time_ns) * 1000 / RUNS_PER_BATCH);
	best->whole_psec = min(best->whole_psec, run.duration * 1000ULL);
	return true;
}

static bool time_runs(int prog, struct timing *once, struct timing *twice)
{
	*once = *twice = (struct timing){ U64_MAX, U64_MAX };
	for (int i = 0; i < NR_BATCHES; i++) {
		if (!time_batch(prog, WORK_ONCE, once) || !time_batch(prog, WORK_TWICE, twice))
			return false;
	}
	return true;
}

void calibrator__init(struct calibrator *calibrator)
{
	struct timing once, twice;

	*calibrator = (struct calibrator){ load_prog() };
	if (time_runs(calibrator->prog, &once, &twice) && !once.counted_psec)
		calibrator->bare_psec = once.whole_psec ?: 1;
}

void calibrator__deinit(struct calibrator *calibrator)
{
	close_fd(&calibrator->prog);
}

static u64 excess(u64 value, u64 base)
{
	return value - min(value, base);
}

bool calibrator__measure(const struct calibrator *calibrator, struct stats_cost *cost)
{
	struct timing once, twice;

	if (!time_runs(calibrator->prog, &once, &twice))
		return false;
	cost->counted_psec = excess(once.counted_psec,
				    excess(twice.counted_psec, once.counted_psec));

	/*
	 * If another process had statistics on before we started, we could not time a run without them.
	 * They read the clock twice, and a run's reported time spans about one of those readings.
	 */
	cost->added_psec = calibrator->bare_psec ? excess(once.whole_psec, calibrator->bare_psec) :
						   2 * cost->counted_psec;
	return true;
}

/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * The libFuzzer targets run whole commands, from options to output. The first byte of an input
 * chooses the command, and the target makes a recording of the rest.
 */
#ifndef PERF_BPF_TESTS_FUZZ_HARNESS_H
#define PERF_BPF_TESTS_FUZZ_HARNESS_H

#include "tests/support/forge.h"

/* What the seeds and the targets must agree on. */
#define FUZZ_NR_CHOICES 28 /* at least as many as there are commands */
#define FUZZ_ARCHES "x86_64", "aarch64", "s390x", "ppc64le", "riscv64"
#define FUZZ_PLAIN_KALLSYMS 0 /* in place of a kind of note */

int LLVMFuzzerInitialize(int *argc, char ***argv);
int LLVMFuzzerTestOneInput(const u8 *data, size_t size);

/* Aborts if the output holds anything that a terminal might obey. */
void fuzz__run_command(u8 choice, const void *recording, size_t size);

/* Adds an event, a kernel and samples in every function that @forge describes, then runs it. */
void fuzz__sample_and_run(u8 choice, struct forge *forge);

#endif

// SPDX-License-Identifier: GPL-2.0-only
/* A whole perf.data, file or pipe. */
#include "tests/fuzz/harness.h"

int LLVMFuzzerTestOneInput(const u8 *data, size_t size)
{
	if (size)
		fuzz__run_command(data[0], data + 1, size - 1);
	return 0;
}

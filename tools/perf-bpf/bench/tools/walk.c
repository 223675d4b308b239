// SPDX-License-Identifier: GPL-2.0-only
/* walk FILE: hashes each sample, on one thread. No reader can do much less. */
#include <stdio.h>

#include "base/hash.h"
#include "bench/tools/mapped-file.h"

int main(int argc, char **argv)
{
	size_t size;
	const struct file_header *file = map_recording(argv[argc - 1], &size);
	const u8 *at = (const u8 *)file + file->data.offset, *end = at + file->data.size;
	u64 nr_samples = 0, sum = 0;

	while (at < end) {
		struct perf_event_header header = record__header(at, false);

		if (header.type == PERF_RECORD_SAMPLE) {
			sum += hash_bytes(0, at, header.size);
			nr_samples++;
		}
		at += header.size;
	}
	printf("%llu %llx\n", nr_samples, sum);
	return 0;
}

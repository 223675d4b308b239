// SPDX-License-Identifier: GPL-2.0-only
/* After the command: a byte for the machine, the u16 size of BPF_PROG_INFO, that, and BPF_BTF. */
#include "base/cursor.h"
#include "tests/fuzz/harness.h"

int LLVMFuzzerTestOneInput(const u8 *data, size_t size)
{
	static const char *const arches[] = { FUZZ_ARCHES };
	struct cursor in = cursor__over(data, size, false);
	struct forge forge __autoforge = {};
	const char *arch;
	const void *progs;
	u16 progs_size;

	if (!cursor__skip(&in, 2) || !cursor__u16(&in, &progs_size) ||
	    !cursor__bytes(&in, progs_size, &progs))
		return 0;

	arch = arches[data[1] % ARRAY_SIZE(arches)];
	forge.form.is_big_endian = streq(arch, "s390x");
	forge__string_feature(&forge, FEATURE_ARCH, arch);
	forge__feature(&forge, FEATURE_BPF_PROG_INFO);
	forge__bytes(&forge, progs, progs_size);
	forge__feature(&forge, FEATURE_BPF_BTF);
	forge__bytes(&forge, data + in.at, cursor__left(&in));
	fuzz__sample_and_run(data[0], &forge);
	return 0;
}

// SPDX-License-Identifier: GPL-2.0-only
#include "cmd/common/object-options.h"

#include <math.h>

#include "base/log.h"

#define OPTIONS_TYPE struct object_opts
const struct option_spec object_options[] = {
	OPT_VALUE(0, "prog", "NAMES", progs, "only these programs"),
	OPT_VALUE(0, "type", "TYPE", type,
		  "for programs whose section does not say, such as xdp or tc"),
	OPT_END(),
};

int check_object_operands(int nr, double fail_above)
{
	if (nr < 1 || nr > MAX_OBJECTS)
		return pr_fail(-EINVAL, "give one object file, or an old and a new one to compare");
	if (nr == 1 && !isnan(fail_above))
		return pr_fail(-EINVAL,
			       "--fail-above compares two objects; give the old one first");
	return 0;
}

int check_comparison(bool has_common, double fail_above)
{
	if (has_common || isnan(fail_above))
		return 0;
	return pr_fail(-ENODATA,
		       "no verdict: no program is in both objects; keep its name, or leave out --fail-above");
}

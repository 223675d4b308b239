// SPDX-License-Identifier: GPL-2.0-only
/* fetch-source OBJECT SOURCE: prints where the symbolizer has downloaded that source file to. */
#include <err.h>
#include <stdio.h>

#include "symbol/symbolizer.h"

int main(int argc, char **argv)
{
	struct perf_env env __cleanup(perf_env__deinit) = {};
	struct dso dso = { .kind = DSO_FILE, .path = argv[1] };
	struct symbolizer *symbolizer;
	char *path __autofree = NULL;

	if (argc != 3)
		errx(2, "usage: fetch-source OBJECT SOURCE");
	if (symbolizer__new(&symbolizer, &env, &(struct symbolizer_opts){}))
		return 2;
	path = symbolizer__fetch_source(symbolizer, &dso, argv[2]);
	symbolizer__delete(symbolizer);
	return !path || puts(path) < 0;
}

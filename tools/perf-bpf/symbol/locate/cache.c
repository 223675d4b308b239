// SPDX-License-Identifier: GPL-2.0-only
#include "symbol/locate/cache.h"

#include <stdio.h>
#include <unistd.h>

#include "base/hash.h"
#include "symbol/elf/build-id.h"

#define UNTRUSTED "[untrusted]"

void cache__find_root(char root[PATH_MAX], const char *symfs)
{
	/* perf passes its buildid.dir setting on to its subcommands in this variable. */
	const char *cache = symfs ? NULL : getenv("PERF_BUILDID_DIR");
	const char *home = symfs ?: getenv("HOME");

	*root = '\0';
	if (cache || home)
		snprintf(root, PATH_MAX, cache ? "%s" : "%s/.debug", cache ?: home);
}

struct cache_name cache__link(const struct build_id *id)
{
	struct build_id_text text = build_id__text(id);
	struct cache_name name;

	snprintf(name.path, sizeof(name.path), ".build-id/%.2s/%s", text.hex, text.hex + 2);
	return name;
}

struct cache_name cache__untrusted_folder(const char *path, const struct build_id *id)
{
	struct cache_name name;

	snprintf(name.path, sizeof(name.path), UNTRUSTED "/%016llx/%s", hash_string(path),
		 build_id__text(id).hex);
	return name;
}

bool cache__links_to_untrusted(const char *root, const struct build_id *id)
{
	char link[PATH_MAX + sizeof(struct cache_name)], target[32] = {};

	snprintf(link, sizeof(link), "%s/%s", root, cache__link(id).path);
	return readlink(link, target, sizeof(target) - 1) > 0 &&
	       starts_with(target, "../../" UNTRUSTED "/");
}

// SPDX-License-Identifier: GPL-2.0-only
/* The input is a BPF object. It is matched with each program of a recording of the seed's programs. */
#include <err.h>
#include <sys/mman.h>

#include "base/file.h"
#include "machine/session.h"
#include "symbol/bpf/bpf-inlines.h"
#include "tests/fuzz/harness.h"

static const struct perf_env *recorded_env(void)
{
	static struct session session;
	static struct buf path;

	if (path.len)
		return &session.env;
	buf__printf(&path, "%s/staged-old.data", getenv("FIXTURES") ?: ".");
	if (session__open(&session, source__of_path(buf__string(&path)), 1))
		errx(2, "FIXTURES must name tests/fixtures");
	return &session.env;
}

static void look_up(const struct perf_env *env, const struct prog *prog,
		    struct bpf_object_file *file)
{
	struct inlines_search search __cleanup(inlines_search__deinit);
	struct inlines *inlines = NULL, *copy;

	if (inlines_search__init(&search, env, prog) || inlines_search__offer(&search, file) ||
	    inlines_search__take(&search, &inlines) || !inlines)
		return;

	/* A reader must accept whatever the recorder would save. */
	copy = inlines__copy(inlines);
	if (!copy)
		abort();
	inlines__delete(copy);
	inlines__delete(inlines);
}

int LLVMFuzzerTestOneInput(const u8 *data, size_t size)
{
	struct bpf_object_file file __cleanup(bpf_object_file__close) = {};
	int fd __autoclose = memfd_create("fuzz", 0);
	const struct perf_env *env = recorded_env();
	struct prog_tree progs = env->progs;
	struct prog *prog;

	if (fd < 0 || file__write_all(fd, data, size))
		err(2, "memfd");
	if (bpf_object_file__read(&file, "input", fd, 0, bpf_object_file__size_at(fd, 0) ?: size))
		return 0;
	RB_FOREACH(prog, prog_tree, &progs)
		look_up(env, prog, &file);
	return 0;
}

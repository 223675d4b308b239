// SPDX-License-Identifier: GPL-2.0-only
/*
 * compare-copies sys_exit|fentry: copies programs in the kernel until it gets SIGTERM. Then, for
 * each that is still loaded, it prints the name and whether the info call gives the same.
 */
#include <bpf/libbpf.h>
#include <err.h>
#include <signal.h>
#include <stdio.h>

#include "capture/bpf/copier.h"
#include "capture/bpf/info.h"

static const char *difference(struct prog *copy, const void *btf, u32 btf_size,
			      const struct prog *prog, const struct btf_node *node)
{
	struct buf ours __autobuf = {}, kernels __autobuf = {};

	copy->info.run_cnt = prog->info.run_cnt;
	copy->info.run_time_ns = prog->info.run_time_ns;
	copy->info.recursion_misses = prog->info.recursion_misses;
	prog__write(copy, &ours);
	prog__write(prog, &kernels);

	if (btf_size != (node ? node->size : 0) || (node && memcmp(btf, node->raw, btf_size)))
		return "other BTF";
	if (copy->data_size != prog->data_size)
		return "other sizes";
	for (size_t i = 0; i < prog->data_size / sizeof(u64); i++) {
		if (copy->data[i] == prog->data[i])
			continue;
		printf("word %zu is %llx, not %llx\n", i, copy->data[i], prog->data[i]);
		return "other arrays";
	}
	return ours.len != kernels.len || memcmp(ours.data, kernels.data, ours.len) ? "other info" :
										      "same";
}

static int compare_copy(void *ctx __unused_arg, struct prog *copy, const void *btf, u32 btf_size)
{
	struct perf_env env __cleanup(perf_env__deinit) = {};
	const struct prog *prog;

	if (!perf_env__fetch_prog(&env, copy->info.id)) {
		prog = perf_env__find_prog(&env, copy->info.id);
		printf("%s: %s\n", prog->info.name,
		       difference(copy, btf, btf_size, prog,
				  perf_env__find_btf(&env, prog->info.btf_id)));
	}
	free(copy);
	return 0;
}

int main(int argc, char **argv)
{
	struct bpf_copier *copier = NULL;
	enum copier_hook hook;
	int number, status;
	sigset_t stop;

	if (argc != 2)
		errx(EXIT_FAILURE, "usage: compare-copies sys_exit|fentry");
	libbpf_set_print(NULL);
	sigemptyset(&stop);
	sigaddset(&stop, SIGTERM);
	sigprocmask(SIG_BLOCK, &stop, NULL);

	hook = streq(argv[1], "fentry") ? HOOK_FENTRY : HOOK_SYS_EXIT;
	status = bpf_copier__new(&copier) ?: bpf_copier__attach(copier, hook);
	if (!status && puts("ready") >= 0 && !fflush(stdout) && !sigwait(&stop, &number))
		status = bpf_copier__take(copier, compare_copy, NULL);
	bpf_copier__delete(copier);
	if (status)
		errx(EXIT_FAILURE, "%s", strerror(-status));
	return EXIT_SUCCESS;
}

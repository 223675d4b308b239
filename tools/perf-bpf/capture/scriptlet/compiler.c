// SPDX-License-Identifier: GPL-2.0-only
#include "capture/scriptlet/compiler.h"

#include <fcntl.h>
#include <limits.h>
#include <signal.h>
#include <spawn.h>
#include <stdio.h>
#include <sys/stat.h>
#include <sys/wait.h>

#include "base/arena.h"
#include "base/file.h"
#include "base/hash.h"
#include "base/log.h"
#include "capture/scriptlet/object-cache.h"
#include "capture/system/workload.h"

/* This architecture's name in <bpf/bpf_tracing.h>, and in Debian's folder for <asm/types.h>. */
#if defined(__x86_64__)
#define ARCH "x86"
#define TRIPLET "x86_64-linux-gnu"
#elif defined(__aarch64__)
#define ARCH "arm64"
#define TRIPLET "aarch64-linux-gnu"
#elif defined(__s390x__)
#define ARCH "s390"
#define TRIPLET "s390x-linux-gnu"
#elif defined(__powerpc64__)
#define ARCH "powerpc"
#define TRIPLET "powerpc64le-linux-gnu"
#elif defined(__riscv)
#define ARCH "riscv"
#define TRIPLET "riscv64-linux-gnu"
#else
#define ARCH "unknown"
#define TRIPLET ""
#endif

#define DEFAULT_CLANG "clang"
#define WHY_NO_HEADERS \
	"our headers are not in ../lib/perf-bpf/include, as seen from this program; run 'make install'"

static const char *const fixed_args[] = {
	"-target",
	"bpf",
	"-O2",
	"-g",
	"-Wall",
	"-fno-stack-protector",
	"-fno-crash-diagnostics", /* it crashes on a signed division, and would litter /tmp */
	"-fmacro-backtrace-limit=1", /* or a slip in printf()'s arguments gets a page of our macros */
	("-D__TARGET_ARCH_" ARCH),
	("-idirafter/usr/include/" TRIPLET),

	/* So that no path of this machine gets into BTF, and from there into a recording. */
	"-fdebug-compilation-dir=.",

	/* Newer kernels embed one struct in another without giving it a name. */
	"-fms-extensions",
	"-Wno-microsoft-anon-tag",
};

/* One run of clang. */
struct job {
	struct arena arena;
	ARRAY(const char *) argv;
	bool is_out_of_memory;
	const char *source;
};

static void job__deinit(struct job *job)
{
	array__deinit(&job->argv);
	arena__deinit(&job->arena);
}

static void add_arg(struct job *job, const char *start, const char *end)
{
	const char *arg = arena__printf(&job->arena, "%s%s", start, end);

	job->is_out_of_memory |= !arg || array__push(&job->argv, arg);
}

bool installed_folder(const char *name, struct buf *path)
{
	static const char *const places[] = { "lib/perf-bpf", "../lib/perf-bpf" };
	char *program __autofree = realpath("/proc/self/exe", NULL);
	char guess[PATH_MAX], found[PATH_MAX];

	for (size_t i = 0; program && i < ARRAY_SIZE(places); i++) {
		snprintf(guess, sizeof(guess), "%.*s/%s/%s", (int)(strrchr(program, '/') - program),
			 program, places[i], name);
		if (realpath(guess, found)) {
			buf__puts(path, found);
			return true;
		}
	}
	return false;
}

const char *compiler__why_unusable(void)
{
	struct buf headers __autobuf = {};

	if (access(KERNEL_BTF, R_OK))
		return WHY_NO_BTF;
	if (!installed_folder("include", &headers))
		return WHY_NO_HEADERS;
	if (!command_may_exist(DEFAULT_CLANG))
		return "there is no clang on PATH; install it, or name one with --clang-path";
	return NULL;
}

static int make_command(struct compiler *compiler, struct job *job)
{
	struct buf headers __autobuf = {};

	if (!installed_folder("include", &headers))
		return pr_fail(-ENOENT, "cannot compile scriptlets: " WHY_NO_HEADERS);

	add_arg(job, compiler->opts->clang ?: DEFAULT_CLANG, "");
	for (size_t i = 0; i < ARRAY_SIZE(fixed_args); i++)
		add_arg(job, fixed_args[i], "");
	add_arg(job, "-isystem", buf__string(&headers));
	add_arg(job, "-isystem", buf__string(&compiler->folder));
	array__for_each(arg, &compiler->opts->args.words)
		add_arg(job, *arg, "");

	/* Such a name would be taken for an option, or for a file of options. */
	add_arg(job, "-c", "");
	add_arg(job, strchr("-@", job->source[0]) ? "./" : "", job->source);
	return job->is_out_of_memory ? -ENOMEM : headers.err;
}

/*
 * The cache key. It includes the working folder and the include paths, which change what a command
 * means.
 */
static u64 hash_command(const struct job *job)
{
	static const char *const variables[] = { "CPATH", "C_INCLUDE_PATH" };
	char *folder __autofree = getcwd(NULL, 0);
	u64 hash = hash_string(folder ?: "");

	for (size_t i = 0; i < ARRAY_SIZE(variables); i++)
		hash = hash_mix(hash, hash_string(getenv(variables[i]) ?: ""));
	array__for_each(arg, &job->argv)
		hash = hash_mix(hash, hash_string(*arg));
	return hash;
}

/* It gets none of the command's input, and none of the signals that we have blocked. */
static int spawn(const struct job *job, pid_t *pid)
{
	posix_spawn_file_actions_t files;
	posix_spawnattr_t attr;
	sigset_t none;
	int err;

	sigemptyset(&none);
	if (posix_spawnattr_init(&attr) || posix_spawn_file_actions_init(&files))
		return -ENOMEM;
	posix_spawnattr_setsigmask(&attr, &none);
	posix_spawnattr_setflags(&attr, POSIX_SPAWN_SETSIGMASK);

	err = posix_spawn_file_actions_addopen(&files, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
	err = err ?: posix_spawn_file_actions_adddup2(&files, STDERR_FILENO, STDOUT_FILENO);
	if (!err)
		err = posix_spawnp(pid, job->argv.items[0], &files, &attr,
				   (char *const *)job->argv.items, environ);
	posix_spawn_file_actions_destroy(&files);
	posix_spawnattr_destroy(&attr);
	return -err;
}

/*
 * If clang rejects the source, this returns -ENOEXEC without a message, and the caller prints one.
 */
static int run(struct job *job)
{
	struct buf command __autobuf = {};
	int err, status;
	pid_t pid = 0;

	array__for_each(arg, &job->argv)
		buf__printf(&command, " %s", *arg);
	pr_debug("running%s", buf__string(&command));
	if (job->is_out_of_memory || array__push(&job->argv, NULL))
		return -ENOMEM;

	/* If our parent left SIGCHLD ignored, the kernel would discard clang's exit status. */
	signal(SIGCHLD, SIG_DFL);
	err = spawn(job, &pid);
	if (err)
		return pr_fail(err,
			       "cannot run %s to compile %s: %s; install clang, name it with --clang-path, or give a .o",
			       job->argv.items[0], job->source, strerror(-err));
	if (TEMP_FAILURE_RETRY(waitpid(pid, &status, 0)) < 0)
		return last_error();
	return status ? -ENOEXEC : 0;
}

static int read_object(const struct job *job, const char *path, struct buf *object)
{
	int err = file__read(path, object);

	if (err && err != -ENOMEM)
		pr_err("clang made no object of %s; check --clang-opt", job->source);
	return err;
}

static int compile(struct job *job, const char *entry, struct buf *object)
{
	const char *output = arena__printf(&job->arena, "%s.%d.o", entry, getpid());
	const char *rules = arena__printf(&job->arena, "%s.%d.d", entry, getpid());
	struct buf rule __autobuf = {};
	struct timespec began;
	int err;

	if (!output || !rules)
		return -ENOMEM;
	add_arg(job, "-o", output);
	add_arg(job, "-MD", "");
	add_arg(job, "-MTobject", "");
	add_arg(job, "-MF", rules);

	clock_gettime(CLOCK_REALTIME, &began);
	err = run(job);
	err = err ?: read_object(job, output, object);
	if (!err && !file__read(rules, &rule))
		err = object_cache__put(entry, object, buf__string(&rule), began);

	unlink(output);
	unlink(rules);
	return err;
}

int compiler__build(struct compiler *compiler, const char *source, struct buf *object)
{
	struct job job __cleanup(job__deinit) = { .source = source };
	const char *entry;
	int err = 0;

	if (!compiler->cache.path) {
		err = private_cache__open(&compiler->cache);
		err = err ?: kernel_header__prepare(&compiler->cache, &compiler->folder);
	}
	err = err ?: make_command(compiler, &job);
	if (err)
		return err;

	entry = arena__printf(&job.arena, "%s/%016llx", buf__string(&compiler->folder),
			      hash_command(&job));
	if (!entry)
		return -ENOMEM;
	if (!object_cache__get(entry, object))
		return compile(&job, entry, object);

	pr_debug("%s is in the cache", source);
	return object->err;
}

void compiler__deinit(struct compiler *compiler)
{
	private_cache__close(&compiler->cache);
	buf__deinit(&compiler->folder);
}

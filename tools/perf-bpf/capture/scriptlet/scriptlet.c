// SPDX-License-Identifier: GPL-2.0-only
#include "capture/scriptlet/scriptlet.h"

#include <elf.h>

#include "base/fd-limit.h"
#include "base/file.h"
#include "base/log.h"
#include "capture/bpf/complaint.h"

/* Before Linux 6.4, a log that does not fit loses its end. Only what is written takes memory. */
#define LOG_SIZE (16 * MiB - 1)

#define OLD_MAP "bpf_map_def"

static int refuse_old_map(const struct scriptlet *scriptlet)
{
	return pr_fail(-EOPNOTSUPP,
		       "%s declares a map as struct " OLD_MAP ", which libbpf has dropped; write "
		       "struct { __uint(type, BPF_MAP_TYPE_PERF_EVENT_ARRAY); __type(key, int); "
		       "__type(value, int); } NAME SEC(\".maps\"); with your map's type, and "
		       "__uint(max_entries, N); if it needs that",
		       scriptlet->name);
}

/* A bare name that is not in this folder may be that of an example. */
static void find_file(const char *name, struct buf *path)
{
	if (!strchr(name, '/') && access(name, F_OK) && installed_folder("examples", path)) {
		buf__printf(path, "/%s", name);
		if (!access(buf__string(path), F_OK)) {
			pr_debug("using the example %s", buf__string(path));
			return;
		}
	}
	path->len = 0;
	buf__puts(path, name);
}

static int read_file(const char *path, struct buf *contents)
{
	int fd __autoclose = file__open_regular(path);
	int err = fd < 0 ? fd : file__read_fd(fd, contents);

	if (err && err != -ENOMEM)
		pr_err("cannot read the scriptlet %s: %s; check its name and mode", path,
		       strerror(-err));
	return err;
}

static int get_image(struct scriptlet *scriptlet, struct compiler *compiler)
{
	struct buf path __autobuf = {};
	int err;

	find_file(scriptlet->name, &path);
	if (path.err || ends_with(scriptlet->name, ".o"))
		return path.err ?: read_file(buf__string(&path), &scriptlet->image);

	err = read_file(buf__string(&path), &scriptlet->source);
	if (err)
		return err;
	err = compiler__build(compiler, buf__string(&path), &scriptlet->image);
	if (err != -ENOEXEC || log__has_error())
		return err;
	if (strstr(buf__string(&scriptlet->source), OLD_MAP))
		return refuse_old_map(scriptlet);
	return pr_fail(err, "cannot compile %s; clang says why above", scriptlet->name);
}

static int open_object(struct scriptlet *scriptlet)
{
	LIBBPF_OPTS(bpf_object_open_opts, opts, .object_name = "scriptlet");
	const char *fix = "it has to be compiled with clang -target bpf -O2 -g";
	const struct buf *image = &scriptlet->image;
	const char *complaint;
	int err;

	if (image->len < SELFMAG || memcmp(image->data, ELFMAG, SELFMAG))
		return pr_fail(-ENOEXEC,
			       "%s is no BPF object; give the .c, or compile it with clang -target bpf -O2 -g",
			       scriptlet->name);

	complaint__listen();
	scriptlet->object = bpf_object__open_mem(image->data, image->len, &opts);
	err = scriptlet->object ? 0 : last_error();
	complaint = complaint__take(err).first;
	if (!err)
		return 0;

	if (strstr(complaint, "legacy map"))
		return refuse_old_map(scriptlet);
	if (strstr(complaint, "extern"))
		fix = "BPF has no C library, so define it or do without";
	return pr_fail(err, "cannot open %s: %s; %s", scriptlet->name, complaint, fix);
}

int scriptlet__open(struct scriptlet *scriptlet, const struct scriptlet_spec *spec,
		    struct compiler *compiler)
{
	int err;

	*scriptlet = (struct scriptlet){ .spec = spec, .name = spec->path };
	err = get_image(scriptlet, compiler) ?: open_object(scriptlet);
	return err ?: scriptlet__check_sections(scriptlet);
}

void scriptlet__close(struct scriptlet *scriptlet)
{
	scriptlet__detach(scriptlet);
	bpf_object__close(take_pointer(scriptlet->object));
	buf__deinit(&scriptlet->image);
	buf__deinit(&scriptlet->source);
}

static int explain_failure(const struct scriptlet *scriptlet, const char *complaint, int err)
{
	const char *fix = "-v says more";
	struct bpf_program *prog;
	size_t size;

	/* libbpf asks for a log only after a failure, so at most one program has any. */
	bpf_object__for_each_program(prog, scriptlet->object) {
		const char *log = bpf_program__log_buf(prog, &size);

		if (*log && err != -EPERM)
			return scriptlet__explain_refusal(scriptlet, prog, log, err);
	}
	if (scriptlet__check_kernel_hooks(scriptlet))
		return err;
	if (err == -EPERM)
		fix = "this kernel forbids it even with the capabilities, so try a tracepoint";
	return pr_fail(err, "cannot load %s: %s; %s", scriptlet->name, complaint, fix);
}

int scriptlet__load(struct scriptlet *scriptlet)
{
	struct word_list logs __cleanup(word_list__deinit) = {};
	struct bpf_program *prog;
	const char *complaint;
	struct bpf_map *map;
	size_t nr_fds = 0;
	int err;

	bpf_object__for_each_map(map, scriptlet->object)
		nr_fds++;
	bpf_object__for_each_program(prog, scriptlet->object)
		nr_fds++;
	err = fd_limit__check(nr_fds);
	if (err)
		return err;

	bpf_object__for_each_program(prog, scriptlet->object) {
		char *log = array__reserve(&logs.words, 1) ? NULL : calloc(1, LOG_SIZE);

		if (!log)
			return -ENOMEM;
		logs.words.items[logs.words.nr++] = log;
		bpf_program__set_log_buf(prog, log, LOG_SIZE);
	}

	complaint__listen();
	err = bpf_object__load(scriptlet->object);
	complaint = complaint__take(err).first;
	return err ? explain_failure(scriptlet, complaint, err) : 0;
}

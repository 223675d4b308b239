// SPDX-License-Identifier: GPL-2.0-only
#include "capture/load/object.h"

#include <sys/stat.h>

#include "base/fd-limit.h"
#include "base/file.h"
#include "base/log.h"
#include "capture/bpf/complaint.h"
#include "capture/system/privilege.h"
#include "symbol/bpf/bpf-object.h"

#define HOW_TO_COMPILE "give a file that 'clang -target bpf -O2 -g -c' made"

static int read_image(struct user_object *object)
{
	int fd __autoclose = file__open_regular(object->path), err = min(fd, 0);
	struct stat st;

	if (!err && !bpf_object_file__starts_at(fd, 0))
		return pr_fail(-ENOEXEC, "%s is no BPF object; " HOW_TO_COMPILE, object->path);
	if (!err && (fstat(fd, &st) || (u64)st.st_size > MAX_BPF_OBJECT_SIZE))
		return pr_fail(-EFBIG, "%s is larger than 256 MiB; strip it, or split it",
			       object->path);

	err = err ?: file__read_fd(fd, &object->image);
	if (err && err != -ENOMEM)
		pr_err("cannot read %s: %s; check its name and mode", object->path,
		       err == -EINVAL ? "it is no regular file" : strerror(-err));
	return err;
}

static int set_type(const struct user_object *object, struct bpf_program *handle)
{
	const char *name = object->opts->type;
	enum bpf_attach_type attach_type;
	enum bpf_prog_type type;

	if (!name)
		return 0;
	if (libbpf_prog_type_by_name(name, &type, &attach_type))
		return pr_fail(-EINVAL,
			       "libbpf knows no type %s; give --type a section name such as xdp or tc",
			       name);
	if (bpf_program__type(handle) != BPF_PROG_TYPE_UNSPEC)
		return 0;
	return bpf_program__set_type(handle, type) ?:
		       bpf_program__set_expected_attach_type(handle, attach_type);
}

/* libbpf can load an object only once, so each attempt starts from the file's bytes. */
static int reopen(struct user_object *object)
{
	char *name __autofree = strndup(basename(object->path),
					strcspn(basename(object->path), "."));
	LIBBPF_OPTS(bpf_object_open_opts, opts, .object_name = name);
	struct bpf_program *handle;
	const char *complaint;
	struct bpf_map *map;
	size_t nr_fds = 0;
	int err;

	bpf_object__close(object->object);
	complaint__listen();
	object->object = bpf_object__open_mem(object->image.data, object->image.len, &opts);
	err = object->object ? 0 : last_error();
	complaint = complaint__take(err).first;
	if (err)
		return pr_fail(err, "cannot open %s: %s; " HOW_TO_COMPILE, object->path, complaint);

	bpf_object__for_each_map(map, object->object) {
		err = err ?: bpf_map__set_pin_path(map, NULL);
		nr_fds++;
	}
	bpf_object__for_each_program(handle, object->object) {
		err = err ?: set_type(object, handle);
		nr_fds++;
	}
	return err ?: fd_limit__check(nr_fds);
}

int user_object__open(struct user_object *object, const char *path, const struct object_opts *opts)
{
	struct bpf_program *handle;
	int err;

	*object = (struct user_object){ path, opts };
	err = read_image(object) ?: reopen(object);
	if (err)
		return err;

	bpf_object__for_each_program(handle, object->object) {
		struct object_prog prog = { strdup(bpf_program__name(handle)),
					    bpf_program__type(handle),
					    bpf_program__expected_attach_type(handle) };

		prog.is_wanted = prog.name &&
				 (opts->progs.words.nr ? word_list__has(&opts->progs, prog.name) :
							 bpf_program__autoload(handle));
		if (!prog.name || array__push(&object->progs, prog)) {
			free(prog.name);
			return -ENOMEM;
		}
	}
	if (!object->progs.nr)
		return pr_fail(-ENOENT, "%s has no programs; each needs a SEC() of its type", path);
	return 0;
}

void user_object__close(struct user_object *object)
{
	array__for_each(prog, &object->progs) {
		free(prog->name);
		free(prog->complaint);
	}
	array__deinit(&object->progs);
	bpf_object__close(object->object);
	buf__deinit(&object->image);
	*object = (struct user_object){};
}

struct object_prog *user_object__find(const struct user_object *object, const char *name)
{
	array__for_each(prog, &object->progs) {
		if (streq(prog->name, name))
			return prog;
	}
	return NULL;
}

int user_objects__check_names(const struct user_object *objects, size_t nr)
{
	array__for_each(name, &objects->opts->progs.words) {
		size_t i = 0;

		while (i < nr && !user_object__find(&objects[i], *name))
			i++;
		if (i == nr)
			return pr_fail(-ENOENT, "%s has no program %s; try --prog %s",
				       objects[nr - 1].path, *name,
				       objects[nr - 1].progs.items->name);
	}
	for (size_t i = 0; i < nr; i++) {
		array__for_each(prog, &objects[i].progs) {
			if (prog->is_wanted)
				return 0;
		}
	}
	return pr_fail(-ENOENT, "all programs of %s are optional; name some, as in --prog %s",
		       objects[nr - 1].path, objects[nr - 1].progs.items->name);
}

/* @is_skipped has an entry for each program. */
static int configure(struct user_object *object, const bool *is_skipped)
{
	struct bpf_program *handle = NULL;
	int err = 0;

	array__for_each(prog, &object->progs) {
		handle = prog->handle = bpf_object__next_program(object->object, handle);
		err = err   ?:
			      bpf_program__set_autoload(handle,
							!is_skipped[prog - object->progs.items]);
		if (prog->log)
			err = err								  ?:
				      bpf_program__set_log_buf(handle, prog->log, prog->log_size) ?:
				      bpf_program__set_log_level(handle, prog->log_level);
	}
	return err;
}

static int explain_failure(const struct user_object *object, const char *complaint, int err)
{
	struct privilege privilege = privilege__probe();

	if (err == -EPERM && (!privilege.has_bpf || privilege.is_in_user_namespace))
		return pr_fail(err, "cannot load %s: that takes CAP_BPF; run as root",
			       object->path);
	return pr_fail(err, "cannot load %s: %s; try another kernel, or leave that part out",
		       object->path, complaint);
}

/* One attempt. If it fails for the sake of one program, that is @culprit. */
static int try_loading(struct user_object *object, const bool *is_skipped,
		       struct complaint *complaint, struct object_prog **culprit)
{
	int err;

	complaint__listen();
	err = bpf_object__load(object->object);
	*complaint = complaint__take(err);
	*culprit = err ? user_object__find(object, complaint->prog) : NULL;
	if (*culprit && is_skipped[*culprit - object->progs.items])
		*culprit = NULL;
	return err;
}

/* libbpf fills program arrays last, and fails if a program that they name was not loaded. */
static bool lacks_only_tail_calls(const struct complaint *complaint)
{
	return strstr(complaint->last, "failed to initialize slot");
}

int user_object__load(struct user_object *object, prepare_fn *prepare, void *ctx)
{
	bool *is_skipped __autofree = calloc(object->progs.nr, sizeof(bool));
	struct complaint complaint;
	struct object_prog *culprit;
	int err;

	do {
		if (!is_skipped)
			return -ENOMEM;
		array__for_each(prog, &object->progs)
			is_skipped[prog - object->progs.items] = prog->is_left_out || prog->err;
		err = reopen(object) ?: configure(object, is_skipped);
		err = err ?: prepare ? prepare(ctx, object) : 0;
		if (err)
			return err;

		err = try_loading(object, is_skipped, &complaint, &culprit);
		if (culprit) {
			culprit->err = err;
			culprit->complaint = strdup(complaint.about_prog);
		}
	} while (culprit);

	if (err && lacks_only_tail_calls(&complaint) && memchr(is_skipped, true, object->progs.nr))
		return -ENOLINK;
	return err ? explain_failure(object, complaint.last, err) : 0;
}

int user_object__verify(struct user_object *object, logged_fn *logged, void *ctx)
{
	bool *is_skipped __autofree = calloc(object->progs.nr, sizeof(bool));
	struct complaint complaint;
	struct object_prog *culprit;
	int err;

	if (!is_skipped)
		return -ENOMEM;
	array__for_each(prog, &object->progs)
		is_skipped[prog - object->progs.items] = prog->is_left_out;
	do {
		err = reopen(object) ?: configure(object, is_skipped);
		if (err)
			return err;
		try_loading(object, is_skipped, &complaint, &culprit);

		array__for_each(prog, &object->progs) {
			bool *is_done = &is_skipped[prog - object->progs.items];

			/* A log that overflowed makes the load fail, and may then start with anything. */
			if (*is_done || (!*prog->log && prog != culprit))
				continue;
			err = err ?: logged(ctx, prog);
			*is_done = true;
		}
	} while (!err && culprit);
	return err;
}

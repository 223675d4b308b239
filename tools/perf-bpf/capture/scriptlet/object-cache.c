// SPDX-License-Identifier: GPL-2.0-only
#include "capture/scriptlet/object-cache.h"

#include <sys/stat.h>

#include "base/cursor.h"
#include "base/file.h"
#include "base/hash.h"
#include "capture/scriptlet/private-cache.h"

static bool hash_file(const char *path, u64 *hash, struct stat *status)
{
	int fd __autoclose = file__open_regular(path);
	struct buf contents __autobuf = {};

	if (fd < 0 || file__read_fd(fd, &contents) || fstat(fd, status))
		return false;
	*hash = hash_bytes(0, buf__string(&contents), contents.len);
	return true;
}

/*
 * The list of sources ends with an empty name. The hash beside that is the object's, and the object
 * follows.
 */
bool object_cache__get(const char *path, struct buf *object)
{
	struct buf entry __autobuf = {};
	struct stat status;
	const char *source;
	struct cursor in;
	u64 then, now;

	if (file__read(path, &entry))
		return false;

	in = cursor__over(entry.data, entry.len, false);
	do {
		if (!cursor__string(&in, &source) || !cursor__u64(&in, &then))
			return false;
		if (!*source)
			now = hash_bytes(0, in.data + in.at, cursor__left(&in));
		else if (!hash_file(source, &now, &status))
			return false;
	} while (*source && now == then);

	if (now == then)
		buf__add(object, in.data + in.at, cursor__left(&in));
	return now == then;
}

/* Takes the next name of a rule for make, in which a space is "\ " and a dollar sign "$$". */
static bool take_name(const char **rule, struct buf *name)
{
	const char *at = *rule;

	while (*at == ' ' || starts_with(at, "\\\n"))
		at += *at == ' ' ? 1 : 2;
	for (name->len = 0; *at && *at != ' ' && *at != '\n'; at++) {
		if (starts_with(at, "\\ ") || starts_with(at, "\\#") || starts_with(at, "$$"))
			at++;
		buf__putc(name, *at);
	}
	*rule = at;
	return name->len;
}

static bool is_before(struct timespec a, struct timespec b)
{
	return a.tv_sec < b.tv_sec || (a.tv_sec == b.tv_sec && a.tv_nsec < b.tv_nsec);
}

int object_cache__put(const char *path, const struct buf *object, const char *rule,
		      struct timespec began)
{
	struct buf entry __autobuf = {}, name __autobuf = {};
	struct stat status;
	u64 hash;

	take_name(&rule, &name); /* the target */
	while (take_name(&rule, &name)) {
		/*
		 * Skip files in the cache's own folder. That is vmlinux.h, which is large and never
		 * changes.
		 */
		if (!strncmp(buf__string(&name), path, strrchr(path, '/') + 1 - path))
			continue;
		if (!hash_file(buf__string(&name), &hash, &status) ||
		    !is_before(status.st_ctim, began))
			return 0;
		buf__add(&entry, buf__string(&name), name.len + 1);
		buf__u64(&entry, hash);
	}
	if (!entry.len || name.err)
		return name.err;

	buf__putc(&entry, '\0');
	buf__u64(&entry, hash_bytes(0, object->data, object->len));
	buf__add(&entry, object->data, object->len);
	return private_cache__save(path, &entry);
}

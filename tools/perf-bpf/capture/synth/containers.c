// SPDX-License-Identifier: GPL-2.0-only
/* Finds the names of containers and pods in the files that their runtimes keep on the node. */
#include <glob.h>
#include <jansson.h>
#include <limits.h>
#include <stdio.h>

#include "base/file.h"
#include "capture/synth/cgroups.h"
#include "env/cgroup.h"
#include "env/facts.h"

/* Sets @path to the first file that matches @root, and @pattern with @id in place of its '@'. */
static bool find_file(const char *root, const char *pattern, const char *id, char path[PATH_MAX])
{
	const char *mark = strchrnul(pattern, '@');
	glob_t found = {};
	bool is_found;

	snprintf(path, PATH_MAX, "%s%.*s%s%s", root, (int)(mark - pattern), pattern,
		 *mark ? id : "", *mark ? mark + 1 : "");
	is_found = !glob(path, 0, NULL, &found);
	if (is_found)
		snprintf(path, PATH_MAX, "%s", found.gl_pathv[0]);
	globfree(&found);
	return is_found;
}

static json_t *read_json(const char *root, const char *pattern, const char *id)
{
	char path[PATH_MAX];
	int fd __autoclose = find_file(root, pattern, id, path) ? file__open_regular(path) : -1;
	struct buf text __autobuf = {};

	return fd < 0 || file__read_fd(fd, &text) ? NULL : json_loadb(text.data, text.len, 0, NULL);
}

static const char *string_in(const json_t *object, const char *key)
{
	return json_string_value(json_object_get(object, key));
}

static bool say(const char *id, const char *name, const char *namespace, struct buf *facts)
{
	if (name && *name)
		fact__write_container(&(struct container_facts){ id, name, namespace }, facts);
	return name && *name;
}

/* The kubelet links POD_NAMESPACE_CONTAINER-ID.log to each container's log, whatever the runtime. */
static bool ask_kubelet(const char *root, const char *id, struct buf *facts)
{
	char path[PATH_MAX];

	if (!find_file(root, "/var/log/containers/*_*_*-@.log", id, path))
		return false;
	*strrchr(path, '-') = '\0';
	return say(id, strrchr(path, '_') + 1, NULL, facts);
}

static bool ask_docker(const char *root, const char *id, struct buf *facts)
{
	json_auto_t *config = read_json(root, "/var/lib/docker/containers/@/config.v2.json", id);
	const char *name = string_in(config, "Name");

	return say(id, name ? name + (*name == '/') : NULL, NULL, facts);
}

static bool ask_containerd(const char *root, const char *id, struct buf *facts)
{
	json_auto_t *config =
		read_json(root, "/run/containerd/io.containerd.runtime.v2.task/*/@/config.json",
			  id);
	const json_t *notes = json_object_get(config, "annotations");

	return say(id,
		   string_in(notes, "io.kubernetes.cri.container-name") ?:
			   string_in(notes, "nerdctl/name"),
		   NULL, facts);
}

/* podman and CRI-O list all their containers in one file. */
static bool ask_storage(const char *root, const char *id, struct buf *facts)
{
	json_auto_t *all =
		read_json(root, "/var/lib/containers/storage/*-containers/containers.json", id);
	const json_t *container;
	size_t i;

	json_array_foreach(all, i, container) {
		const json_t *name = json_array_get(json_object_get(container, "names"), 0);

		if (streq(string_in(container, "id") ?: "", id))
			return say(id, json_string_value(name), NULL, facts);
	}
	return false;
}

/* The kubelet keeps a pod's logs in the folder NAMESPACE_POD_UID. No name has an underscore. */
static void name_pod(const char *root, const char *uid, struct buf *facts)
{
	char path[PATH_MAX], *namespace, *name;

	if (!find_file(root, "/var/log/pods/*_*_@", uid, path))
		return;
	name = strrchr(path, '/') + 1;
	namespace = strsep(&name, "_");
	say(uid, strsep(&name, "_"), namespace, facts);
}

void containers__name(const char *root, const char *path, struct buf *facts)
{
	static bool (*const runtimes[])(const char *root, const char *id,
					struct buf *facts) = { ask_kubelet, ask_docker,
							       ask_containerd, ask_storage };
	struct cgroup_ids ids = cgroup__ids(path);

	/* Only a cgroup that ends in the id, so that those below it do not repeat the search. */
	if (*ids.pod && (!*ids.container || strstr(base_name(path), ".slice:")))
		name_pod(root, ids.pod, facts);
	if (!*ids.container || !strstr(base_name(path), ids.container))
		return;
	for (size_t i = 0; i < ARRAY_SIZE(runtimes) && !runtimes[i](root, ids.container, facts);
	     i++)
		;
}

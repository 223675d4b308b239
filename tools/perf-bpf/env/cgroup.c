// SPDX-License-Identifier: GPL-2.0-only
#include "env/cgroup.h"

#include <limits.h>

#define HEX_DIGITS "0123456789abcdef"

/* A static pod's uid is a hash, with no dashes. */
#define STATIC_POD_UID_LEN 32

/* "ID", "docker-ID.scope", "libpod-ID" or "POD.slice:cri-containerd:ID". */
static void find_container(const char *name, struct cgroup_ids *ids)
{
	size_t len = strlen(name) - (ends_with(name, ".scope") ? strlen(".scope") : 0);
	const char *id = name + len - min(len, CONTAINER_ID_LEN);

	if (strspn(id, HEX_DIGITS) != CONTAINER_ID_LEN || (id > name && !strchr("-:", id[-1])))
		return;

	/* CRI-O and podman run a monitor beside each container, and podman's pods look alike. */
	if (!strstr(name, "conmon-") && !strstr(name, "libpod_pod_"))
		memcpy(ids->container, id, CONTAINER_ID_LEN);
}

/* "podUID", or "kubepods-burstable-podUID.slice", where systemd has '_' for each '-'. */
static void find_pod(const char *name, struct cgroup_ids *ids)
{
	const char *uid = starts_with(name, "pod") ? name : strstr(name, "-pod");
	size_t len;

	if (!uid)
		return;
	uid += strlen("pod") + (uid != name);
	len = strspn(uid, HEX_DIGITS "-_");
	if (len != POD_UID_LEN && len != STATIC_POD_UID_LEN)
		return;

	*ids = (struct cgroup_ids){};
	for (size_t i = 0; i < len; i++)
		ids->pod[i] = uid[i] == '_' ? '-' : uid[i];
}

struct cgroup_ids cgroup__ids(const char *path)
{
	struct cgroup_ids ids = {};

	while (*(path += strspn(path, "/"))) {
		size_t len = strcspn(path, "/");
		char name[NAME_MAX + 1] = {};

		memcpy(name, path, min(len, NAME_MAX));
		find_pod(name, &ids);
		find_container(name, &ids);
		path += len;
	}
	return ids;
}

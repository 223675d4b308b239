// SPDX-License-Identifier: GPL-2.0-only
/* Containers and pods: their ids in the paths of cgroups, and their names in the node's files. */
#include <fcntl.h>
#include <sys/stat.h>

#include "base/file.h"
#include "capture/synth/cgroups.h"
#include "env/cgroup.h"
#include "env/facts.h"
#include "tests/support/unit.h"

#define ID "0123456789abcdef0123456789abcdef0123456789abcdef0123456789abcdef"
#define OUTER "ffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffff"
#define POD "0f3a1c2e-1111-2222-3333-444455556666"
#define SLICE \
	"/kubepods.slice/kubepods-burstable.slice/kubepods-burstable-pod0f3a1c2e_1111_2222_3333_444455556666.slice"

TEST(every_runtimes_paths_give_their_ids)
{
	static const char *const cases[][3] = {
		{ "/docker/" ID, ID, "" },
		{ "/system.slice/docker-" ID ".scope", ID, "" },
		{ "/system.slice/docker-" ID ".scope/init.scope", ID, "" },
		{ "/default/" ID, ID, "" },
		{ "/machine.slice/libpod-" ID ".scope/container", ID, "" },
		{ "/libpod_parent/libpod-" ID, ID, "" },
		{ "/kubepods/burstable/pod" POD "/" ID, ID, POD },
		{ "/kubepods/pod" POD "/crio-" ID, ID, POD },
		{ "/kubepods/pod0123456789abcdef0123456789abcdef", "",
		  "0123456789abcdef0123456789abcdef" },
		{ SLICE "/cri-containerd-" ID ".scope", ID, POD },
		{ SLICE "/crio-" ID ".scope", ID, POD },
		{ SLICE ":cri-containerd:" ID, ID, POD },
		{ "/docker/" OUTER "/kubepods/pod" POD "/" ID, ID, POD },
		{ "/docker/" OUTER "/kubepods/pod" POD, "", POD },
		{ SLICE "/crio-conmon-" ID ".scope", "", POD },
		{ "/machine.slice/machine-libpod_pod_" ID ".slice", "", "" },
		{ "/system.slice/podman.service", "", "" },
		{ "/a" ID, "", "" },
		{ "/", "", "" },
	};

	for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
		struct cgroup_ids ids = cgroup__ids(cases[i][0]);

		assert_string_equal(ids.container, cases[i][1]);
		assert_string_equal(ids.pod, cases[i][2]);
	}
}

static void make_file(const char *path, const char *text)
{
	char *copy __autofree = strdup(path);
	int fd __autoclose = -1;

	for (char *slash = copy; (slash = strchr(slash, '/')); *slash++ = '/') {
		*slash = '\0';
		mkdir(copy, 0700);
	}
	fd = open(path, O_WRONLY | O_CREAT, 0600);
	assert_int_equal(file__write_all(fd, text, strlen(text)), 0);
}

static void assert_named(const char *root, const char *cgroup, const char *id, const char *name)
{
	struct facts facts __cleanup(facts__deinit) = {};
	struct buf entries __autobuf = {};
	const struct container_facts *found;
	struct cursor in;

	containers__name(root, cgroup, &entries);
	in = cursor__over(entries.data, entries.len, false);
	assert_int_equal(facts__read(&facts, &in), 0);
	found = facts__container(&facts, id);
	assert_string_equal(found ? found->name : "(none)", name);
}

TEST(names_come_from_the_nodes_files)
{
	make_file("k/var/log/containers/web-0_shop_my-nginx-" ID ".log", "");
	make_file("k/var/log/pods/shop_web-0_" POD "/x", "");
	assert_named("k", SLICE "/cri-containerd-" ID ".scope", ID, "my-nginx");
	assert_named("k", SLICE, POD, "web-0");

	make_file("d/var/lib/docker/containers/" ID "/config.v2.json",
		  "{\"Config\": {\"Name\": \"no\"}, \"Name\": \"/happy_\\u0062ell\"}");
	assert_named("d", "/docker/" ID, ID, "happy_bell");

	make_file("c/run/containerd/io.containerd.runtime.v2.task/default/" ID "/config.json",
		  "{\"annotations\": {\"nerdctl/name\": \"db\"}}");
	assert_named("c", "/default/" ID, ID, "db");

	make_file("p/var/lib/containers/storage/overlay-containers/containers.json",
		  "[{\"id\": \"" OUTER "\", \"names\": [\"no\"]}, {\"id\": \"" ID
		  "\", \"names\": [\"cache\"]}]");
	assert_named("p", "/machine.slice/libpod-" ID ".scope", ID, "cache");

	make_file("bad/var/lib/docker/containers/" ID "/config.v2.json", "{\"Name\": [");
	assert_named("bad", "/docker/" ID, ID, "(none)");
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(every_runtimes_paths_give_their_ids),
		cmocka_unit_test(names_come_from_the_nodes_files),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}

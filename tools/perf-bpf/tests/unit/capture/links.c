// SPDX-License-Identifier: GPL-2.0-only
/* Kinds of link, program and map that no kernel here has. Three of libbpf's calls are stood in for. */
#include <fcntl.h>

#include "capture/inventory/scan.h"
#include "tests/support/unit.h"

#define PROG_ID 7

/* The one link that there is. */
static union link_info only_link;

int bpf_link_get_next_id(__u32 start_id, __u32 *next_id)
{
	*next_id = 1;
	return start_id ? -ENOENT : 0;
}

int bpf_link_get_fd_by_id(__u32 id __unused_arg)
{
	return open("/", O_RDONLY | O_CLOEXEC);
}

int bpf_obj_get_info_by_fd(int bpf_fd __unused_arg, void *info, __u32 *info_len)
{
	memcpy(info, &only_link, min(*info_len, sizeof(only_link)));
	return 0;
}

struct fields {
	u32 words[4];
};

#define FIELDS(...) (((struct fields){ { __VA_ARGS__ } }).words)

/* @fields are the words of struct bpf_link_info's union. */
static void expect(u32 type, const u32 fields[static 4], const char *wanted)
{
	struct buf found __autobuf = {}, text __autobuf = {};
	struct facts facts __cleanup(facts__deinit) = {};
	struct scan scan = { .out = &found };
	struct cursor in;

	only_link = (union link_info){ .known = { .type = type, .id = 1, .prog_id = PROG_ID } };
	memcpy((u8 *)&only_link + offsetof(struct bpf_link_info, tracing), fields, 4 * sizeof(u32));
	scan__links(&scan);
	arena__deinit(&scan.arena);
	array__deinit(&scan.vague_links);
	scan__deinit(&scan);

	in = cursor__over(found.data, found.len, false);
	assert_int_equal(facts__read(&facts, &in), 0);
	assert_non_null(facts__prog(&facts, PROG_ID));
	attach_point__print(facts__prog(&facts, PROG_ID)->attached.items, &text);
	assert_string_equal(buf__string(&text), wanted);
}

TEST(tracing_multi_links_are_named)
{
	expect(15, FIELDS(59, 3), "fentry_multi 3 functions");
	expect(15, FIELDS(60, 1), "fexit_multi 1 function");
	expect(15, FIELDS(61, 2), "fsession_multi 2 functions");
}

TEST(an_unknown_link_or_hook_is_shown_by_its_number)
{
	u32 cgroup[4] = { [2] = 200 };

	memcpy(cgroup, &(u64){ 5 }, sizeof(u64));
	expect(200, FIELDS(0), "link of type 200");
	expect(15, FIELDS(200, 2), "tracing (attach type 200) 2 functions");
	expect(BPF_LINK_TYPE_CGROUP, cgroup, "cgroup (attach type 200) cgroup id 5");
	expect(BPF_LINK_TYPE_PERF_EVENT, FIELDS(200), "perf_link of type 200");
	expect(LINK_TYPE_NETFILTER, FIELDS(2, 200), "netfilter ip hook 200");
}

TEST(an_unknown_type_of_program_or_map_is_shown_by_its_number)
{
	assert_string_equal(prog_type__name(BPF_PROG_TYPE_XDP).text, "xdp");
	assert_string_equal(prog_type__name(200).text, "type 200");
	assert_string_equal(map_type__name(33).text, "arena");
	assert_string_equal(map_type__name(U32_MAX).text, "type 4294967295");
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(tracing_multi_links_are_named),
		cmocka_unit_test(an_unknown_link_or_hook_is_shown_by_its_number),
		cmocka_unit_test(an_unknown_type_of_program_or_map_is_shown_by_its_number),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}

# SPDX-License-Identifier: GPL-2.0-only
# scripts/quickstart, on the build that is under test.

# quickstart [COMMAND...]: that it is to run under.
quickstart() {
	env -u MAKEFLAGS O="$BUILD" "$@" "$TESTS/../../../scripts/quickstart" >out 2>err ||
		fail "it failed: $(cat err)"
}

test_it_profiles_the_example() {
	need_root
	quickstart
	assert_no_grep bundled err
	assert_grep '% .* classify .* workload\.bpf\.c:[0-9]+$' out
	assert_grep '% +\[k\] bpf_prog_[0-9a-f]+_hash_heavy' out
	assert_grep '% +workload\.bpf\.c:[0-9]+ +hash = hash_heavy\(hash\);$' out
	assert_grep '% in htab_map_update_elem \(map flows\)$' out
}

test_without_privilege_it_says_so_and_shows_a_bundled_recording() {
	if [ "$(id -u)" = 0 ]; then
		need setpriv
		quickstart setpriv --bounding-set -all --inh-caps -all
	else
		quickstart
	fi
	assert_grep 'Cannot record here.*bundled recording' err
	assert_grep '% +\[k\] bpf_prog_[0-9a-f]+_two_maps' out
	assert_grep '% in htab_map_update_elem \(map quiet\)$' out
}

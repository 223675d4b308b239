# shellcheck shell=bash
# SPDX-License-Identifier: GPL-2.0-only
# For the tests and benchmarks of export and of the HTML page.

# No binary of this machine may name a guest's frames.
hot() {
	perf-bpf export -i "$FIXTURES/hot-$1.data" --kallsyms "$FIXTURES/hot-$1.kallsyms.gz" --symfs "$PWD" "${@:2}"
}

# A source line, a file's name and a comm that try every way out of every format.
make_hostile_recordings() {
	local line='=1+1,"</script><script>document.title=7*6</script>]]>\&;\n\x27\xff\xef\xbf\xbf\x1b[2J'

	sed "s|bpf_map_update_elem(&flows, &key, &x, BPF_ANY); /\\* UPDATE_LINE \\*/|$line|; s|hot\\.bpf\\.c|<b>;\\n\"\\&.c|g" \
		"$FIXTURES/hot-amd64.data" >lines.data
	assert_eq "$(stat -c %s lines.data)" "$(stat -c %s "$FIXTURES/hot-amd64.data")" size
	printf 'callchains\ncomm 1 =</script>;"N\xff\nsample 1 1000\n' | forge comm.data
	sed -i 's/"N/"\n/' comm.data
}

hostile() {
	perf-bpf export -i lines.data -i comm.data --symfs "$PWD" --lines "$@"
}

# need_browser NAME...: sets BROWSER to the first that is installed.
need_browser() {
	need node
	BROWSER=$(command -v "$@" | sed -n 1p) || true
	[ -n "$BROWSER" ] || skip "${*: -1} is not installed"
}

need_chromium() {
	need_browser chromium-headless-shell chromium
}

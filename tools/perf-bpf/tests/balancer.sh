# shellcheck shell=bash
# SPDX-License-Identifier: GPL-2.0-only
# For tests and benchmarks of bench and verify, which load tools/balancer.bpf.c.
# shellcheck source=stages.sh
. "$TESTS/stages.sh"

# shellcheck disable=SC2034 # for the tests
BALANCER=$BUILD/tests/tools/balancer.bpf.o

# build_balancer OBJECT [FLAG...]
build_balancer() {
	cp "$TESTS/tools/balancer.bpf.c" .
	compile_bpf balancer.bpf.c "$@"
	rm balancer.bpf.c
}

# line_of TEXT
line_of() {
	grep -nF -- "$1" "$TESTS/tools/balancer.bpf.c" | cut -d : -f 1
}

# service ADDRESS PORT PROTOCOL: maps with which it forwards those packets.
service() {
	printf '{"services": [{"key": {"address": "%s", "port": %d, "protocol": %d},
		"value": {"address": "10.9.9.9", "action": "FORWARD"}}]}\n' "$@"
}

# Sets XDP_TOOLS to the folder of the objects that come with xdp-tools.
need_xdp_tools() {
	XDP_TOOLS=/usr/lib/$(uname -m)-linux-gnu/bpf
	[ -e "$XDP_TOOLS/xdpfilt_alw_all.o" ] || skip "xdp-tools is not installed"
}

# bytes HEX...
bytes() {
	local hex=$*

	# shellcheck disable=SC2001 # bash cannot refer to the match everywhere
	printf '%b' "$(sed 's/../\\x&/g' <<<"${hex// /}")"
}

# An empty UDP datagram for 127.0.0.1, port 53, from its IP header on.
# shellcheck disable=SC2034 # for the tests
DATAGRAM='4500001c 00000000 40110000 7f000001 7f000001 9c400035 00080000'

# pcap_header LINK: in big-endian order, which this machine may have to swap.
pcap_header() {
	bytes a1b2c3d4 00020004 00000000 00000000 0000ffff "$1"
}

# compile_text OBJECT [FLAG...]: from standard input, which needs no includes.
compile_text() {
	{ printf '#include <%s.h>\n' linux/bpf bpf/bpf_helpers && cat; } >text.c
	compile_bpf text.c "$@"
}

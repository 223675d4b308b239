# shellcheck shell=bash
# SPDX-License-Identifier: GPL-2.0-only
# elf-seeds.sh FOLDER: makes a small object for each place that names can be in.
set -euo pipefail
seeds=$(realpath "$1") fixtures=$(realpath "$(dirname "$0")/../fixtures")
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"

link() {
	clang -shared -nostdlib -Wl,-z,noseparate-code,-z,norelro "$@"
}

# compile FLAG...: makes unit.o and lib.so.
compile() {
	clang -O2 -g -fPIC -fdebug-compilation-dir=/ "$@" -c unit.c -o unit.o
	link unit.o -o lib.so
}

# with_sections_of FILE OUTPUT: the target takes one file for the object, its .dwo and its .dwp.
with_sections_of() {
	local name
	local -a added=()

	for name in $(readelf -SW "$1" | grep -o '\.debug_[a-z_.]*'); do
		llvm-objcopy --dump-section "$name=part$name" "$1" unused
		added+=(--add-section "$name=part$name")
	done
	llvm-objcopy "${added[@]}" lib.so "$seeds/$2"
}

cat >unit.c <<'EOF'
extern int work(int);
static inline int inner(int x) { return __builtin_expect(x > 9, 0) ? work(x) * 3 : x * x; }
int outer(int x) { return work(inner(x)) + inner(x + 1); }
__asm__(".globl no_size; no_size: nop");
EOF

for release in 16 18 20; do
	link -s -fuse-ld=lld -DRELEASE=$release "$fixtures/go-table.S" -o "$seeds/go-$release"
done

for version in 4 5; do
	compile -gdwarf-$version -gsplit-dwarf
	with_sections_of unit.dwo dwo-$version
	llvm-dwp unit.dwo -o lib.dwp
	with_sections_of lib.dwp dwp-$version
done

compile
objcopy --compress-debug-sections=zstd lib.so "$seeds/zstd" || echo "There is no seed with zstd."
objcopy --only-keep-debug lib.so mini
xz --check=none -0 mini
objcopy --strip-all --add-section .gnu_debugdata=mini.xz lib.so "$seeds/mini"

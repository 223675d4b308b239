# SPDX-License-Identifier: GPL-2.0-only
# Every command that reads, on machines that are larger than this one. crowd makes up their samples.
# shellcheck source=../tests/zoo.sh
. "$TESTS/zoo.sh"

# record_programs FILE PROGRAMS MAPS: real ones, with their code and lines.
record_programs() {
	local loader

	start_loader make-maps "many:hash:64:16:copies=$3:load=looks_up"
	load-progs -k -f 2 -i 40 "$2" >loaded &
	loader=$!
	until grep -q loaded loaded; do
		kill -0 "$loader"
		sleep 0.1
	done
	perf-bpf record -q -a -g -F 99 -o "$1" -- sleep 1
	kill "$loader"
	stop "$PID"
}

# With ten times the programs, maps, cgroups, threads, mappings and samples, linear time takes ten
# times as long, and quadratic time a hundred. Tables that outgrow the caches add a little.
bench_ten_times_everything() {
	local n command

	for n in 1 10; do
		[ -e "crowd-$n.data" ] && continue
		record_programs programs.data $((400 * n)) $((200 * n))
		crowd programs.data "crowd-$n.data" $((10 * n)) 8 $((1000 * n)) $((5000 * n)) $((100 * n))
	done

	while read -r command; do
		for n in 1 10; do
			# shellcheck disable=SC2086 # they are words
			measure "$n" perf-bpf ${command//FILE/crowd-$n.data} >/dev/null
		done
		printf '  %-48s %6.2f s\n' "${command//FILE/}" "${CPU[10]}"
		target "  times the CPU" "${CPU[10]} / ${CPU[1]}" '<= 15'
	done <<-'EOF'
		progs -i FILE
		progs -i FILE -v
		progs -i FILE -v --format json
		progs -i FILE -i FILE
		progs -i FILE --group-by payer
		maps -i FILE
		mem report --maps -i FILE
		annotate -i FILE --all
		report -i FILE --stdio
		report -i FILE --stdio -s prog,pid,srcline
		report -i FILE --stdio --hierarchy
		report -i FILE --mmaps
		script -i FILE
		script -i FILE --show-task-events --show-mmap-events --show-bpf-events
		diff FILE FILE
		diff FILE FILE --by line
		diff FILE FILE --by inlined
		export -i FILE
		export -i FILE --to svg
		export -i FILE --to pprof
		export -i FILE --to html
	EOF
}

# Rounds of 2 GiB. perf holds two of them, and takes ten minutes, so it is left out.
bench_256_cpus_and_10_gb() {
	local command mib

	record_programs programs.data 100 100
	for mib in 1024 10240; do
		crowd programs.data "$mib.data" $mib 256 5000 25000 500
	done
	while read -r command; do
		for mib in 1024 10240; do
			# shellcheck disable=SC2086 # they are words
			RUNS=2 measure "$command, $((mib / 1024)) GiB" perf-bpf $command -i $mib.data
		done
		target "times the time" "${WALL[$command, 10 GiB]} / ${WALL[$command, 1 GiB]}" '<= 11'
		target "times the memory" "${RSS[$command, 10 GiB]} / ${RSS[$command, 1 GiB]}" '<= 1.3'
	done <<-EOF
		report
		progs
		script
	EOF
	rm 1024.data 10240.data
}

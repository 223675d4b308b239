# shellcheck shell=bash
# SPDX-License-Identifier: GPL-2.0-only
# Compares reports with perf's, but for what Documentation/differences.rst lists.

# From a report made with -t '|': each line of a graph beside its row, all in one order.
canonical_report() {
	awk -F '|' -v OFS='|' '
		/^# Samples: / { sub(/of events/, "of event"); table = $0; print; comm = 0; next }
		/^# Event count/ { print; next }
		/^#.*Command *(\||$)/ {
			for (i = 1; i <= NF; i++)
				if ($i ~ /^(# )?Command/)
					comm = i
		}
		/^#/ || /^[ |]*$/ { next }
		/^           / || /^[0-9.]+%? [^ ]/ && !/^[0-9.]+% +[0-9|]/ {
			gsub(/\|/, " ")
			sub(/\[\.\.\.\] \(inlined\)/, "[...]")
			print table, row, $0
			next
		}
		{
			if (comm)
				$comm = substr($comm, 1, 7)
			gsub(/ +/, " ")
			sub(/[^ ]*@plt/, "@plt")
			gsub(/ ?\| ?/, "|")
			sub(/ $/, "")
			sub(/\[unknown\]\|\[[k.H]\]/, "[unknown]|")
			print table, row = $0
		}' | sort
}

# same_report PERF ARGUMENT...
same_report() {
	local perf=$1
	shift
	"$perf" report -f --stdio -t '|' "$@" 2>perf.err | canonical_report >perf.rows
	perf-bpf report --stdio -t '|' "$@" 2>our.err | canonical_report >our.rows
	assert_grep '\|' perf.rows
	diff perf.rows our.rows >rows.diff ||
		fail "report $* differs from $perf's:"$'\n'"$(head -n 20 rows.diff)"
}

# perf misnames some PLT stubs, and 6.1 has no name for their header, so where ours names one,
# both files lose the name. A line may have two names, each before a "(DSO)".
unname_stubs() {
	awk 'function unname(line, stubs,  count, parts, i, result) {
			count = split(line, parts, / \(/)
			for (i = 1; i < count; i++) {
				if (stubs[i] ~ /(@| \.)plt[^ ]*$/)
					sub(/[^ ]+$/, "STUB", parts[i])
				result = result parts[i] " ("
			}
			return result parts[count]
		}
		{ getline theirs <"perf.script" }
		$0 != theirs && /(@| \.)plt/ {
			split($0, ours, / \(/)
			$0 = unname($0, ours)
			theirs = unname(theirs, ours)
		}
		{ print >"our.new"; print theirs >"perf.new" }
		END { while ((getline theirs <"perf.script") > 0) print theirs >"perf.new" }' our.script
	mv our.new our.script
	mv perf.new perf.script
}

# same_script PERF ARGUMENT...: byte for byte.
same_script() {
	local perf=$1
	shift
	"$perf" script -f "$@" >perf.script 2>perf.err
	perf-bpf script --like "$("$perf" version | cut -d ' ' -f 3)" "$@" >our.script 2>our.err
	[ -s perf.script ] || fail "$perf script $* printed nothing: $(cat perf.err)"
	! cmp -s perf.script our.script || return 0
	! grep -Eq '(@| \.)plt' our.script || unname_stubs
	cmp -s perf.script our.script ||
		fail "script $* differs from $perf's:"$'\n'"$(diff perf.script our.script | head -n 20)"
}

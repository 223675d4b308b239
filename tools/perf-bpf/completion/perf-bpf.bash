# shellcheck shell=bash
# SPDX-License-Identifier: GPL-2.0-only
# The program lists its own commands and options. perf's completion asks it the same way.

_perf_bpf() {
	local word=${COMP_WORDS[COMP_CWORD]} choices i
	local -a command=("$1")

	# As deep as there are commands under commands.
	for ((i = 1; ; i++)); do
		choices=$("${command[@]}" --list-cmds 2>/dev/null)
		[[ $i -lt $COMP_CWORD && " $choices " == *" ${COMP_WORDS[i]} "* ]] || break
		command+=("${COMP_WORDS[i]}")
	done

	[[ $word != -* ]] || choices=$("${command[@]}" --list-opts 2>/dev/null)
	mapfile -t COMPREPLY < <(compgen -W "$choices" -- "$word")
}

complete -o default -F _perf_bpf perf-bpf

# SPDX-License-Identifier: GPL-2.0-only
# Makes up stacks through the programs of fixtures/hot-amd64.data, as lines for tools/restack.
#
# It plays out what the machine did, from the outermost frame in, so it knows whom each sample counts
# for. It writes "PROGRAM TOTAL INNERMOST" to the file "truth": how many samples count for the program,
# and in how many of those no other program ran under it.
#
# Variables: seed, count, and precise, which lets the machine run on before the chain is taken.

# awk's own generator differs between implementations.
function random(n) {
	seed = seed * 16807 % 2147483647
	return seed % n
}

function any(list, words) {
	return words[1 + random(split(list, words, " "))]
}

function push(address) {
	frames[++depth] = address
}

function enter(program) {
	running[program] = 1
	innermost = program
}

function interrupt() {
	push(TIMER)
	push(SOFTIRQ)
	split("", running)
	innermost = ""
}

# Each of these returns whether the stack goes on.
function run_helper(choice) {
	push(AFTER_HELPER)
	push(HELPER)
	choice = random(6)
	if (choice == 0)
		interrupt()
	else if (choice == 1)
		push(FAULT)
	else if (choice == 2)
		push(ALLOC)
	else if (choice == 3)
		push(any(HEAVY " " LIGHT)) # a callback
	return choice < 3 && random(2)
}

function run_program(choice) {
	push(HOOK)
	choice = random(5)
	enter(choice ? MAIN : "tail_stage")
	if (choice > 2)
		return run_helper()
	if (choice == 2)
		push(AFTER_HEAVY)
	push(choice == 2 ? HEAVY : choice ? any(PROLOGUE " " LOOP " " PAST_HELPER) : TAIL)
	if (random(4))
		return 0

	# An interrupt whose entry has no name that we know shows only in the program's code.
	interrupt()
	if (!random(3))
		frames[--depth] = TICK
	return random(2)
}

function move(frames_back, to) {
	depth -= frames_back
	frames[depth] = to
}

function skid(leaf) {
	if (leaf == HELPER) {
		move(1, any(AFTER_HELPER " " PAST_HELPER " " LOOP))
	} else if (leaf == ALLOC) {
		move(2, any(PAST_HELPER " " LOOP))
	} else if (leaf == HEAVY && frames[depth - 1] == AFTER_HEAVY) {
		move(1, PAST_HEAVY)
	} else if (leaf == LOOP) {
		move(0, AFTER_HELPER)
		push(HELPER)
	} else if (leaf == PAST_HELPER) {
		move(0, TAIL)
	} else if (leaf == TAIL && depth == 3 && random(2)) {
		depth--
	} else if (leaf == TAIL) {
		push(TIMER)
	} else if (leaf == CLOCK) {
		move(0, HOOK)
		push(any(PROLOGUE " " TAIL))
	} else if (leaf == HOOK) {
		push(PAST_HELPER)
	}
}

BEGIN {
	MAIN = "classify_packets_with_a_long_name"
	PROLOGUE = "ffffffffc032165e"
	AFTER_HEAVY = "ffffffffc032167b"
	PAST_HEAVY = "ffffffffc032167e"
	LOOP = "ffffffffc0321695"
	AFTER_HELPER = "ffffffffc03216bb"
	PAST_HELPER = "ffffffffc03216c2"
	HEAVY = "ffffffffc0321888"
	LIGHT = "ffffffffc032191c"
	TAIL = "ffffffffc03217a6"

	SYSCALL = "ffffffffb1c0fb9d"
	HOOK = "ffffffffb225bee1"
	CLOCK = "ffffffffb1b58460"
	HELPER = "ffffffffb1c35990"
	ALLOC = "ffffffffb1c34100"
	FAULT = "ffffffffb2600bf0"
	TIMER = "ffffffffb2600f00"
	SOFTIRQ = "ffffffffb1aa8e10"
	TICK = "ffffffffb1ae30c0"

	while (count--) {
		depth = 0
		innermost = ""
		split("", running)

		push(SYSCALL)
		if (random(10)) {
			while (run_program())
				continue
		} else {
			push(any(HOOK " " CLOCK))
		}

		for (program in running)
			total[program]++
		own[innermost]++

		line = frames[depth]
		if (precise && random(2))
			skid(line)
		while (depth)
			line = line " " frames[depth--]
		print line
	}
	for (program in total)
		print program, total[program], own[program] >"truth"
}

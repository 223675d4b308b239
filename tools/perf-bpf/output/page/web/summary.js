// SPDX-License-Identifier: GPL-2.0-only
// The summary of recordings: the answer, cost over time, and the table of programs.
import { answer, hottestSentence } from "./answer.js";
import { el, joined } from "./dom.js";
import { UNKNOWN, counted, decimal, grouped, percent } from "./format.js";
import { link, mainLink, toProgram, toRecording, toSpot } from "./links.js";
import { mapWarnings } from "./maps.js";
import { hottestOf, programsOf, recordingLabel, tableBase, titleOf } from "./model.js";
import { lasting, scopeOf } from "./state.js";
import { table } from "./table.js";
import { inRange, rangeOf, rangeText, timeline } from "./timeline.js";

/** @typedef {import("./model.js").Program} Program */
/** @typedef {import("./model.js").Recording} Recording */
/** @typedef {import("./state.js").State} State */
/** @typedef {import("./tree.js").Slices} Slices */

/**
 * @typedef {object} Cost A program's figures, in the chosen range or else in the whole recording.
 * @property {Program} program
 * @property {Record<"bill" | "hook" | "total", number | null>} figures
 * @property {Record<"bill" | "hook" | "total", string>} cells
 */

/** @type {(program: Program, range: Slices | null) => Cost} */
export function costOf(program, range) {
	const { row, recording, over_time } = program;

	if (!range)
		return { program, cells: program.cells,
			figures: { bill: row.bill_percent, hook: row.hook_percent, total: row.total_percent } };

	// Run statistics do not say when a program ran.
	const total = row.total_from === "samples" ? inRange(recording, range, over_time.total) : null;
	const hook = total !== null && row.hook_percent !== null ? inRange(recording, range, over_time.hook) : null;
	const bill = total === null ? null : total + (hook ?? 0),
		mark = hook !== null && program.cells.hook[0] === "~" ? "~" : "";

	return { program, figures: { bill, hook, total },
		cells: { bill: mark + percent(bill), hook: mark + percent(hook), total: percent(total) } };
}

/** @type {(cell: string) => string} A sentence has words where the table has marks. */
export const inWords = cell =>
	cell.replace(/^[~*]/, "about ").replace(/^\?(?=.)/, "at least ").replace(/^[?-]$/, "an unknown part");

/** @type {(state: State, scope: Recording[]) => HTMLElement} */
function noProgramAnswer(state, scope) {
	const idle = scope.reduce((sum, { nr_idle }) => sum + nr_idle, 0);

	return answer(`No BPF program was seen to run in ${scope.length > 1 ? "these recordings" : "this recording"}.`,
		idle > 0 && el("p", `${counted(idle, "program")} ${idle > 1 ? "were" : "was"} loaded. One that runs rarely can escape the samples.`),
		scope.some(each => each.whole && each.whole_tree) &&
			el("p.quote", mainLink({ ...lasting(state), view: "graph" }, "See where the time went")),
		mapWarnings(state, scope));
}

/** @type {(state: State, scope: Recording[], costs: Cost[], range: Slices | null) => HTMLElement} */
function costliestAnswer(state, scope, costs, range) {
	const { program, figures, cells } = costs[0], { recording } = program;
	const name = [link(toProgram(state, program), titleOf(program)),
		scope.length > 1 && ` in ${recordingLabel(recording)}`];
	const isMostlyHook = (figures.hook ?? 0) > (figures.total ?? 0), base = tableBase(recording);

	if (range && !figures.bill)
		return answer(`No BPF program was sampled ${rangeText(recording, range)}.`, mapWarnings(state, scope));
	return answer(
		[name, costs.length > 1 ? " costs the most" : " costs", range && ` ${rangeText(recording, range)}`,
			costs.length > 1 ? ": " : " ",
			figures.bill === null && program.row.self_percent ? `at least ${program.cells.self}` : inWords(cells.bill),
				` of ${base}.`],
		isMostlyHook && el("p",
			`Most of that, ${inWords(cells.hook)} of ${base}, is not its code but its hook: the kernel's work to call it. `,
			program.advice && `Advice: ${program.advice}.`),
		hottestSentence(state, program,
			range ? "Over the whole recording, its hottest line is" : "Its hottest line is"),
		mapWarnings(state, scope));
}

/** @type {(state: State, program: Program) => Content} */
function hottestCell(state, program) {
	const spot = hottestOf(program);

	return spot ? link(toSpot(state, spot), program.cells.hottest) : program.cells.hottest;
}

/** @type {(state: State, scope: Recording[], range: Slices | null) => (import("./table.js").Column<Cost> | false)[]} */
function programColumns(state, scope, range) {
	const isAlike = scope.every(each => tableBase(each) === tableBase(scope[0]));
	const unit = isAlike ? `% of ${tableBase(scope[0])}` : "";

	/** @type {(title: string, key: keyof Cost["cells"], help: string) => import("./table.js").Column<Cost>} */
	const share = (title, key, help) =>
		({ title, unit, help, isNumber: true, hasBar: key === "bill", value: cost => cost.figures[key],
			show: cost => cost.cells[key] });

	return [
		{ title: "Program", help: "Its name, its type and the kernel's id for it.",
			value: ({ program }) => program.cells.name,
			show: ({ program }) => [link(toProgram(state, program), program.cells.name),
				el("small", joined([program.row.type, program.row.id !== null && `id ${program.row.id}`], " · "))] },
		scope.length > 1 && { title: "Recording", help: "Where it was seen.",
			value: ({ program }) => recordingLabel(program.recording),
			show: ({ program: { recording } }) => [link(toRecording(state, recording), recordingLabel(recording)),
				!isAlike && el("small", `% of ${tableBase(recording)}`)] },
		share("Bill", "bill",
			"What the machine would get back if the program were detached: Total and Hook together. On several CPUs it can pass 100%."),
		share("Total", "total", "The program's own code, with the functions and helpers that it calls."),
		share("Hook", "hook",
			"The kernel's work that is done only because the program is attached, such as a uprobe's traps. Sampling cannot see every hook."),
		!range && { title: "Runs", unit: "a second", isNumber: true,
			help: "From the kernel's run statistics. It counts none for a program that is tail-called.",
			value: ({ program }) => program.row.runs_per_second, show: ({ program }) => program.cells.rate },
		!range && { title: "Time", unit: "ns a run", isNumber: true,
			help: "The mean time of one run, in nanoseconds, without the hook.",
			value: ({ program }) => program.row.ns_per_run, show: ({ program }) => grouped(program.cells.run_time) },
		{ title: "Attached to", isMinor: true,
			help: "Its first hook and how many more it has, and the process that loaded it.",
			value: ({ program }) => program.row.attach[0],
			show: ({ program: { cells } }) =>
				[cells.attached, cells.loader !== UNKNOWN && el("small", `loaded by ${cells.loader}`)] },
		{ title: "Hottest line", unit: range ? "in the whole recording" : "",
			value: ({ program }) => program.row.hottest_line,
			help: "Its costliest line, counting helpers, after the function that the line is in.",
				show: ({ program }) => hottestCell(state, program) },
	];
}

/** @type {(recording: Recording, range: Slices | null) => Record<string, Content>} */
function sumOfPrograms(recording, range) {
	const { over_time, progs, is_lower_bound, is_filtered } = recording;
	const bill = range ? inRange(recording, range, over_time.total) + inRange(recording, range, over_time.hook) :
		progs.all_percent;

	return { Program: is_filtered ? "All that was kept" : "All BPF",
		Bill: `${is_lower_bound ? "≥\u00a0" : ""}${percent(bill)}` };
}

/** @type {(scope: Recording[], range: Slices | null) => Content} */
function notesOf(scope, range) {
	const [{ progs }] = scope;

	// The lines about maps in trouble are in the answer already.
	const notes = scope.flatMap(each => each.notes.split("\n").filter(line => /^[^! ]/.test(line))
		.map(line => (scope.length > 1 && /^\w/.test(line) ? `${each.slug}: ${line}` : line)));

	if (range && scope[0].programs.some(({ row }) => row.total_from !== "samples"))
		notes.unshift("Programs whose cost is not from samples have no figure for a range, and are not in the chart");
	if (scope.length === 1 && !range && !scope[0].is_filtered && progs.machine_percent && progs.cpus)
		notes.unshift(`The machine has ${counted(progs.cpus, "CPU")}, so all BPF took ${percent(progs.machine_percent)} of the whole machine for these ${decimal(progs.seconds)} s`);
	return Array.from(new Set(notes), note => el("p.note", `${note}.`));
}

/** @type {(state: State) => Content} */
export function recordingsSummary(state) {
	const scope = scopeOf(state), range = rangeOf(state, scope), [first] = scope;
	const costs = programsOf(scope).map(program => costOf(program, range)).sort((a, b) =>
		(b.figures.bill ?? 0) - (a.figures.bill ?? 0));

	if (!costs.length)
		return [noProgramAnswer(state, scope), el("div", notesOf(scope, null))];
	return [
		costliestAnswer(state, scope, costs, range),
		scope.length === 1 && timeline(state, first, "All BPF", first.over_time, first.progs.percent_of === "cpu"),
		el("h3", "Programs ", range && el("small", rangeText(first, range))),
		table(state, "programs", programColumns(state, scope, range), costs,
			{ sortedBy: "Bill", footer: scope.length === 1 ? sumOfPrograms(first, range) : undefined,
				notes: notesOf(scope, range) }),
	];
}

// SPDX-License-Identifier: GPL-2.0-only
// What diff found: its summary, and one program's changes.
import { answer, nameLink, quotedLine } from "./answer.js";
import { el, warning } from "./dom.js";
import { counted, decimal, percent, signedPercent } from "./format.js";
import { link, toSpot } from "./links.js";
import { mapWarnings } from "./maps.js";
import { findProgram, page, recordings } from "./model.js";
import { lasting, presentOf } from "./state.js";
import { numberColumn, table } from "./table.js";

/** @typedef {import("./model.js").Program} Program */
/** @typedef {import("./model.js").Spot} Spot */
/** @typedef {import("./state.js").State} State */
/** @typedef {"old" | "new"} Side */

const programChanges = page.program_changes?.changes ?? [];
const lineChanges = page.line_changes?.changes ?? [];
const MEASURE = page.is_by_share ? "share of the samples" : "time per run";

/** @type {(side: Side, name: string) => Program | undefined} */
export const programOn = (side, name) => findProgram(recordings.filter(each => each.side === side), name);

/** @type {(change: Judged) => string} */
const verdictOf = ({ verdict, match }) => (match === "added" || match === "removed" ? match : verdict ?? "no verdict");

/** @type {(word: string) => HTMLElement} */
const verdictWord = word => el(`span.verdict${word === "worse" || word === "better" ? `.${word}` : ""}`,
	{ worse: "▲\u00a0", better: "▼\u00a0" }[word], word);

/** @type {(help: string) => import("./table.js").Column<Judged>} */
export const verdictColumn = help =>
	({ title: "Verdict", help, value: verdictOf, show: change => verdictWord(verdictOf(change)) });

/** @type {(state: State) => import("./table.js").Column<Judged>} */
export const changedProgramColumn = state =>
	({ title: "Program", help: "Programs are matched by name.", value: change => change.prog,
		show: change => [nameLink(state, change.prog),
			change.match === "ambiguous" && el("small", "the sum of several of this name")] });

/**
 * @template {Judged} Row
 * @param {Row[]} changes
 * @returns {Row | undefined} The one to open with: the worst, or else the best.
 */
export function mostChanged(changes) {
	const bySize = changes.filter(change => verdictOf(change) === change.verdict)
		.sort((a, b) => Math.abs(b.change_percent ?? Infinity) - Math.abs(a.change_percent ?? Infinity));

	return bySize.find(({ verdict }) => verdict === "worse") ?? bySize.find(({ verdict }) => verdict === "better");
}

/** @type {(change: Judged, what: string, from: string, to: string) => Content} Follows the program's name. */
export function changeSentence(change, what, from, to) {
	const word = verdictOf(change), figures = `${what} went from ${from} to ${to}`;

	if (word === "added" || word === "removed")
		return ` is only on the ${word === "added" ? "new" : "old"} side.`;
	if (word === "no verdict")
		return ` has no verdict, as its ${MEASURE} is not known on both sides.`;
	if (word === "worse" || word === "better")
		return [" is ", verdictWord(word), `: ${figures}`,
			change.change_percent !== null && ` (${signedPercent(change.change_percent)})`, "."];
	return ` has not changed beyond the noise: ${figures}.`;
}

/** @type {(change: Change) => Content} */
function diffSentence(change) {
	const hook = `${decimal(change.old_hook_ns_per_run)} to ${decimal(change.new_hook_ns_per_run)} ns a run`;

	return [
		page.is_by_share ?
			changeSentence(change, `its ${MEASURE}`, percent(change.old_percent), percent(change.new_percent)) :
			changeSentence(change, `its ${MEASURE}`, `${decimal(change.old_ns_per_run)} ns`,
				`${decimal(change.new_ns_per_run)} ns`),
		(change.hook_verdict === "worse" || change.hook_verdict === "better") &&
			[" Its hook is ", verdictWord(change.hook_verdict),
			change.old_hook_ns_per_run !== null && `, from ${hook}`, "."],
	];
}

/** @type {(name: string) => Content} */
export const diffOfProgram = name =>
	programChanges.filter(({ prog }) => prog === name).map(change => el("p", "It", diffSentence(change)));

/** @type {(change: Change, side: Side) => Spot | null} */
function spotOfChange(change, side) {
	const line = side === "old" ? change.old_line : change.new_line, place = `${change.file}:${line || "?"}`;
	const code = programOn(side, change.prog)?.codes.find(({ name }) => name === change.function);

	return code && line !== null ? { code, place } : null;
}

/** @type {(change: Change) => Spot | null} */
const shownSpot = change => spotOfChange(change, "new") ?? spotOfChange(change, "old");

/** @type {(name: string, verdict?: string | null) => Change | undefined} Its line that changed most, in that way. */
const mostChangedLine = (name, verdict) =>
	lineChanges.find(change => change.prog === name && change.verdict === verdict && shownSpot(change));

/** @type {(name: string) => Spot | null} */
export function mostChangedSpot(name) {
	/** @type {Judged[]} */
	const judged = page.bench?.changes ?? programChanges;
	const verdict = judged.find(({ prog }) => prog === name)?.verdict;
	const change = verdict === "worse" || verdict === "better" ? mostChangedLine(name, verdict) : undefined;

	return change ? shownSpot(change) : null;
}

/** @type {(spot: Spot, name: string) => Spot | null} The same line on the other side, as diff matched it. */
export function matchedSpot({ code, place }, name) {
	const [side, other] = /** @type {Side[]} */ (code.recording.side === "old" ? ["old", "new"] : ["new", "old"]);
	const change = lineChanges.find(each =>
		each.prog === name && each.function === code.name && spotOfChange(each, side)?.place === place);

	return change ? spotOfChange(change, other) : null;
}

/** @type {(state: State, changed: Judged) => Content} */
export function changedLineSentence(state, { prog, verdict }) {
	const change = mostChangedLine(prog, verdict), spot = change && shownSpot(change);

	return change && spot ? [
		el("p", `The line that ${verdict === "worse" ? "grew" : "shrank"} most is `, el("strong", spot.place),
			change.function !== prog && [", in ", el("strong", change.function)],
			change.slowdown_percent !== null &&
				`: it alone changes the program by ${signedPercent(change.slowdown_percent)}`, "."),
		quotedLine(change.text, toSpot(state, spot)),
	] : null;
}

const DIFF_VERDICTS = "Worse, better, or noise if chance alone could make such a change. There is none without the time per run of both sides.";

/** @type {(isWhole: boolean) => (import("./table.js").Column<Change> | false)[]} */
const changeColumns = isWhole => [
	verdictColumn(DIFF_VERDICTS),
	numberColumn("Change", "", `The change in its own ${MEASURE}.`, change => change.change_percent, signedPercent),
	!isWhole && numberColumn("Effect", "on the program", "The same change, as a share of the whole program's old cost.",
		change => change.slowdown_percent, signedPercent),
	numberColumn("Old time", "ns a run", "Its part of one run of the program, in nanoseconds.",
		change => change.old_ns_per_run, decimal),
	numberColumn("New time", "ns a run", "The same, on the new side.", change => change.new_ns_per_run, decimal),
	!page.bench && numberColumn("Old share", "% of samples", "Its share of all samples, which also follows the load.",
		change => change.old_percent, percent),
	!page.bench && numberColumn("New share", "% of samples", "The same, on the new side.", change => change.new_percent,
		percent),
];

/** @type {(state: State, change: Change) => Content} */
function changedLineCell(state, change) {
	const spot = shownSpot(change), { file, old_line, new_line, match } = change;
	const place = file ? `${file}:${(new_line ?? old_line) || "?"}` : "(no line information)";
	const moved = old_line && new_line && old_line !== new_line ? `was line ${old_line}` : "";

	return [
		spot ? link(toSpot(state, spot), place) : place,
		el("small", [change.prog, change.function !== change.prog && change.function, moved,
			match === "edited" && match].filter(Boolean).join(" · ")),
		change.text && el("code", change.text),
	];
}

/** @type {(state: State, name?: string) => Content} Of one program, or of all. */
export function lineChangesTable(state, name = "") {
	const changes = lineChanges.filter(({ prog }) => !name || prog === name);

	return changes.length > 0 && [
		el("h3", "Lines, those that changed most first"),
		table(state, "lines", [
			{ title: "Line",
				help: "Lines are matched by their text, so they may have moved. Each counts the helpers that it calls.",
				value: change => change.text, show: change => changedLineCell(state, change) },
			...changeColumns(false),
		], changes, { notes: page.bench && el("p.note",
			"These come from a second run, which sampling slows. Take a program's time from the table of programs.") }),
	];
}

/** @type {(state: State) => Content} */
export function diffSummary(state) {
	const judged = programChanges.filter(change => verdictOf(change) === change.verdict);
	const lead = judged.find(change => change.verdict === "worse" || change.hook_verdict === "worse") ??
		judged.find(change => change.verdict === "better" || change.hook_verdict === "better");
	const hasHooks = programChanges.some(change => change.hook_verdict), functions = page.function_changes?.changes;
	const others = judged.filter(change => change !== lead && change.verdict === "worse").length;
	const nothing = !programChanges.length ? "No BPF program was seen on either side." :
		judged.length ? "No program changed beyond the noise." :
		programChanges.some(change => verdictOf(change) === "no verdict") ? "There is no verdict." :
			"No program is on both sides.";

	return [
		answer(lead ? [nameLink(state, lead.prog), diffSentence(lead)] : nothing,
			lead && changedLineSentence(state, lead),
			others > 0 && el("p", `${counted(others, "other program")} got worse too.`),
			programChanges.some(change => verdictOf(change) === "no verdict") &&
				warning("A verdict needs the time per run of both sides. Record with perf bpf record --run-stats, or if both did the same work, give diff --shares."),
			mapWarnings(state, presentOf(state))),
		programChanges.length > 0 && [el("h3", "Programs"), table(state, "changes", [
			changedProgramColumn(state),
			...changeColumns(true),
			hasHooks && { title: "Hook", help: "The verdict on the kernel's work to call the program.",
				value: change => change.hook_verdict },
			hasHooks && numberColumn("Old hook", "ns a run", "The time of that work.",
				change => change.old_hook_ns_per_run, decimal),
			hasHooks && numberColumn("New hook", "ns a run", "The same, on the new side.",
				change => change.new_hook_ns_per_run, decimal),
		], programChanges)],
		functions && [el("h3", "Functions"), table(state, "functions", [
			{ title: "Function", help: "Functions are matched by name.", value: change => change.function,
				show: change => [link({ ...lasting(state), program: change.prog, function: change.function ?? "" },
					change.function ?? change.prog), el("small", change.prog)] },
			...changeColumns(false),
		], functions)],
		el("div", lineChangesTable(state)),
	];
}

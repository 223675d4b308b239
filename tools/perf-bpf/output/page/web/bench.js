// SPDX-License-Identifier: GPL-2.0-only
// What bench measured: its summary, and one program's times.
import { answer, hottestSentence, nameLink } from "./answer.js";
import { changeSentence, changedLineSentence, changedProgramColumn, lineChangesTable, mostChanged, verdictColumn } from "./changes.js";
import { el, warning } from "./dom.js";
import { decimal, percent, signedPercent } from "./format.js";
import { findProgram, page, recordings } from "./model.js";
import { numberColumn, table } from "./table.js";

/** @typedef {import("./state.js").State} State */

const benchTimes = page.bench?.programs ?? [];
const benchChanges = page.bench?.changes;

/** @type {(change: BenchChange) => Content} */
const benchSentence = change =>
	changeSentence(change, "its time per run", `${decimal(change.old_ns_per_run)} ns`,
		`${decimal(change.new_ns_per_run)} ns`);

/** @type {(time: BenchTime) => string} */
const timeSentence = time => ` takes ${decimal(time.ns_per_run)} ± ${decimal(time.margin_ns)} ns a run.`;

/** @type {(change: BenchChange) => Content} */
const differences = ({ prog, other_results_percent: results, other_packets_percent: packets }) => [
	!!results && warning(`The new ${prog} returned another value than the old in ${percent(results)} of the runs.`),
	!!packets && warning(`The new ${prog} left another packet than the old in ${percent(packets)} of the runs.`),
];

/** @type {(name: string) => Content} */
export function benchOfProgram(name) {
	const change = benchChanges?.find(({ prog }) => prog === name), time = benchTimes.find(each => each.name === name);

	return change ? [el("p", "It", benchSentence(change)), el("div", differences(change))] :
		time && el("p", "It", timeSentence(time));
}

/** @type {(state: State) => HTMLElement} */
function benchAnswer(state) {
	if (benchChanges) {
		const lead = mostChanged(benchChanges);

		return answer(lead ? [nameLink(state, lead.prog), benchSentence(lead)] : "No program changed beyond the noise.",
			lead && changedLineSentence(state, lead), ...benchChanges.map(differences));
	}

	const [slowest] = [...benchTimes].sort((a, b) => (b.ns_per_run ?? 0) - (a.ns_per_run ?? 0));
	const program = slowest && findProgram(recordings, slowest.name);

	return answer(slowest ? [nameLink(state, slowest.name), benchTimes.length > 1 && " is the slowest, and",
		timeSentence(slowest)] : "No program ran.",
		program && hottestSentence(state, program, "Its hottest line is"));
}

/** @type {(state: State) => Content} */
export const benchSummary = state => [
	benchAnswer(state),
	benchChanges && [el("h3", "Programs"), table(state, "changes", [
		changedProgramColumn(state),
		verdictColumn("Worse, better, or noise if chance alone could make such a change."),
		numberColumn("Change", "", "The change in the time per run.", change => change.change_percent, signedPercent),
		numberColumn("Margin", "±", "Half of the change's 95% confidence interval.", change => change.margin_percent,
			percent),
		numberColumn("Old time", "ns a run", "The mean time of a test run, in nanoseconds.",
			change => change.old_ns_per_run, decimal),
		numberColumn("New time", "ns a run", "The same, for the new object.", change => change.new_ns_per_run, decimal),
	], benchChanges)],
	el("h3", "Times, by what the program returned"),
	table(state, "times", [
		{ title: "Program", help: "Its name and type.", value: time => time.name,
			show: time => [nameLink(state, time.name), el("small", time.type)] },
		!!benchChanges && { title: "Object", help: "The old or the new one.", value: time => time.object },
		{ title: "Returned",
			help: "Check that these are the values you expect: with empty maps, most programs take an early exit.",
			value: time => time.returned },
		numberColumn("Time", "ns a run",
			"The mean time of a test run, less that of an empty program. The hook is not included, and caches are warm.",
			time => time.ns_per_run, decimal),
		numberColumn("Margin", "± ns", "Half of its 95% confidence interval.", time => time.margin_ns, decimal),
		numberColumn("Runs", "% of all", "The share of the runs that returned this.", time => time.runs_percent,
			percent),
	], benchTimes.flatMap(time => time.results ?? [])),
	el("div", lineChangesTable(state)),
];

// SPDX-License-Identifier: GPL-2.0-only
// One program: its bill, and its code at the chosen line. A comparison has old and new side by side.
import { whyNoLine } from "./answer.js";
import { benchOfProgram } from "./bench.js";
import { diffOfProgram, lineChangesTable, matchedSpot, mostChangedSpot, programOn } from "./changes.js";
import { insnListing, sourceListing } from "./code.js";
import { el, joined, warning } from "./dom.js";
import { UNKNOWN, grouped } from "./format.js";
import { chooser, link, toProgram } from "./links.js";
import { mapWarnings } from "./maps.js";
import { findProgram, hasInsns, hasSource, hottestOf, hottestOfCode, isFilter, isOfMachine, lineAt } from "./model.js";
import { page, programsOf, recordingLabel, recordings, tableBase, titleOf } from "./model.js";
import { billCards, factsCard, helpersCard, mapsCard, whereInCode } from "./parts.js";
import { isCompared, lasting, scopeOf } from "./state.js";
import { costOf, inWords } from "./summary.js";
import { rangeOf, rangeText, timeline, wholeTimeNote } from "./timeline.js";
import { refusedSpot, verifyOfProgram } from "./verify.js";

/** @typedef {import("./model.js").Code} Code */
/** @typedef {import("./model.js").Program} Program */
/** @typedef {import("./model.js").Spot} Spot */
/** @typedef {import("./state.js").State} State */

/** @type {(state: State, code: Code) => Spot} */
export const spotInCode = (state, code) =>
	(state.line && lineAt({ code, place: state.line }) ? { code, place: state.line } : hottestOfCode(code));

/** @type {(state: State, program: Program | undefined) => Spot | null} The one that the address names, if any. */
function namedSpot(state, program) {
	const code = program?.codes.find(each =>
		(state.function ? each.slug === state.function : state.line && lineAt({ code: each, place: state.line })));

	return code ? spotInCode(state, code) : null;
}

/** @type {(state: State) => Program[]} Each once, though a comparison has it twice. */
export function choosablePrograms(state) {
	const all = programsOf(scopeOf(state));

	return isCompared(state) ? all.filter((program, i) => all.findIndex(({ slug }) => slug === program.slug) === i) :
		all;
}

/** @type {(state: State, name: string, program: Program | undefined, ...facts: Content[]) => HTMLElement} */
function programHeading(state, name, program, ...facts) {
	const isMerged = scopeOf(state).length > 1 && !isCompared(state), others = choosablePrograms(state);
	const choices = others.map(each => ({
		text: `${each.slug}${isMerged ? ` in ${recordingLabel(each.recording)}` : ""}${isOfMachine && !isCompared(state) ? ` (${each.cells.bill})` : ""}`,
		to: toProgram(state, each),
		isChosen: isMerged ? each === program : each.slug === program?.slug,
	}));
	const about = program && isOfMachine && !isCompared(state) ? [
		program.row.id !== null && `id ${program.row.id}`,
		program.cells.attached !== UNKNOWN && `on ${program.cells.attached}`,
		program.cells.loader !== UNKNOWN && `loaded by ${program.cells.loader}`,
		recordings.length > 1 && `in ${recordingLabel(program.recording)}`,
	] : [];

	return el("section.subject",
		el("div.heading", el("h2", name, " ", el("small", joined([program?.row.type, ...about], " · "))),
			program && others.length > 1 && chooser("program-chooser", "Program", choices)),
		...facts);
}

/** @type {(state: State, program: Program) => Content} */
function billSentence(state, program) {
	const { recording, row } = program, range = rangeOf(state, [recording]),
		{ cells, figures } = costOf(program, range);
	const runs = joined([row.runs_per_second !== null && `${program.cells.rate} runs a second`,
		row.ns_per_run !== null && `${grouped(program.cells.run_time)} ns a run`], ", ");

	return [
		el("p", "It costs ", el("strong", inWords(cells.bill), ` of ${tableBase(recording)}`),
			range && ` ${rangeText(recording, range)}`,
			figures.hook ? `: ${inWords(cells.total)} in its code and helpers, and ${inWords(cells.hook)} in its hook. ` : ". ",
			!range && runs.length > 0 && [runs, ". "],
			link({ ...toProgram(state, program), program: "", view: "graph", graph: "bpf",
				search: isFilter(program) ? "filter]" : program.cells.name }, "Find it in the flame graph")),
		program.advice && warning(`Its hook is most of the bill. Advice: ${program.advice}.`),
		el("div", mapWarnings(state, [recording], program)),
	];
}

/** @type {(name: string) => Content} */
const objectFacts = name => (page.bench ? benchOfProgram(name) : verifyOfProgram(name));

/** @type {(state: State, program: Program) => Content} */
function loneProgram(state, program) {
	const { recording, cells } = program, refused = refusedSpot(cells.name);
	const spot = namedSpot(state, program) ?? (refused?.code.recording === recording ? refused : hottestOf(program));
	const showsSource = spot && hasSource(spot.code);

	return [
		programHeading(state, titleOf(program), program,
			isOfMachine ? billSentence(state, program) : objectFacts(cells.name)),
		program.row.hottest_line ? !showsSource && el("p", "This function has no line information.") :
			el("p", whyNoLine(program)),
		spot && wholeTimeNote(state, [recording], "The figures of its code"),
		spot && el(`div.workspace${showsSource ? "" : ".no-source"}${hasInsns(spot.code) ? "" : ".no-insns"}`,
			showsSource && sourceListing(state, spot, "source"),
			hasInsns(spot.code) && insnListing(state, spot, "insns"),
			el("aside", whereInCode(state, program, spot))),
		timeline(state, recording, "Its bill", program.over_time, recording.progs.percent_of === "cpu"),
		wholeTimeNote(state, [recording], "Its helpers, maps, hook and payers"),
		el("div.cards", helpersCard(state, program),
			isOfMachine && [mapsCard(state, program), billCards(program), factsCard(program)]),
	];
}

/** @type {(spot: Spot, other: Program) => Spot | null} Where diff has matched no line, the text decides. */
function counterpart(spot, other) {
	const code = other.codes.find(({ name }) => name === spot.code.name), text = lineAt(spot)?.[4].trim();
	const alike = code?.source.filter(row => row[0] === "line" && row[4].trim() === text) ?? [];
	const row = alike.find(([, , , place]) => place === spot.place) ?? alike[0];

	return matchedSpot(spot, other.cells.name) ?? (code ? { code, place: row?.[3] ?? "(none)" } : null);
}

/** @type {(state: State, key: string) => Content} */
function comparedProgram(state, key) {
	const sides = { old: programOn("old", key), new: programOn("new", key) }, either = sides.new ?? sides.old;
	const name = either?.cells.name ?? key;
	const named = namedSpot(state, state.side === "old" ? sides.old : either);
	const spot = named ?? refusedSpot(name) ?? mostChangedSpot(name) ?? (either && hottestOf(either));

	const columns = Object.entries(sides).map(([side, program]) => {
		const own = spot && program && (spot.code.recording.side === side ? spot : counterpart(spot, program));

		if (!own)
			return el("div", el("p", el("span.side", side),
				`There are no samples of this ${program ? "function" : "program"} here.`));
		return el("div", sourceListing(state, own, `${side}-source`),
			own.place === "(none)" ? el("p.note", "This side has no such line.") :
				hasInsns(own.code) && insnListing(state, own, `${side}-insns`));
	});

	return [
		programHeading(state, name, either, isOfMachine ? diffOfProgram(name) : objectFacts(name)),
		el("div.sides", columns),
		el("div", lineChangesTable(state, name)),
		el("div.sides", Object.entries(sides).map(([side, program]) =>
			el("div", program && el("h3", el("span.side", side)), program && whereInCode(state, program, null)))),
	];
}

/** @type {(state: State) => Content} */
export function programView(state) {
	const program = findProgram(scopeOf(state), state.program);
	const isOfObject = (page.bench ?? page.verify)?.programs.some(({ name }) => name === state.program);

	if (program)
		return isCompared(state) ? comparedProgram(state, state.program) : loneProgram(state, program);
	if (isOfObject)
		return [programHeading(state, state.program, undefined, objectFacts(state.program)),
			el("p", "There is no profile of its code.")];
	return [el("h2", `No program “${state.program}” was seen here.`),
		el("p", link(lasting(state), "See the programs that were"))];
}

// SPDX-License-Identifier: GPL-2.0-only
// A function's source, and the instructions of the chosen line.
import { attrs, el, joined, withBar } from "./dom.js";
import { percent } from "./format.js";
import { link, toSpot, toggle } from "./links.js";
import { amount, hottestOfCode, page, recordingLabel, recordings, weightFactor, weightUnit } from "./model.js";
import { adjust, go } from "./state.js";

/** @typedef {import("./model.js").Code} Code */
/** @typedef {import("./model.js").Spot} Spot */
/** @typedef {import("./state.js").State} State */

// Laying out more would make each click slow. Of a longer listing, the hottest parts are shown.
const MOST_CODE_ROWS = 400;
const ROWS_AROUND = 3;

/** @type {ListingRow} */
const GAP_ROW = ["gap", 0, 0, "", ""];

/** @type {(state: State, rows: ListingRow[], chosen: ListingRow | undefined) => ListingRow[]} */
function shorten(state, rows, chosen) {
	if (rows.length <= MOST_CODE_ROWS || state.rows === "all")
		return rows;

	const sampled = Array.from(rows.keys()).filter(i => rows[i][1]).sort((a, b) => rows[b][1] - rows[a][1]);
	const kept = new Set();

	for (const centre of [chosen ? rows.indexOf(chosen) : 0, ...sampled]) {
		for (let i = centre - ROWS_AROUND; kept.size < MOST_CODE_ROWS && i <= centre + ROWS_AROUND; i++)
			kept.add(i);
	}
	return rows.flatMap((row, i) => (kept.has(i) ? [row] : kept.has(i - 1) || !i ? [GAP_ROW] : []));
}

/** @type {(code: Code) => {title: string, weight: number}} What the first column's shares are of. */
const wholeOf = ({ program, recording, total }) =>
	(program?.weight && recording.is_of_table ? { title: "program", weight: program.weight } :
		{ title: "function", weight: total });

/** @type {(code: Code, weight: number) => HTMLElement} */
function shareCell(code, weight) {
	const share = weight / wholeOf(code).weight;

	return withBar(el("td.number", weight > 0 && percent(100 * share)), share);
}

/**
 * @param {State} state
 * @param {string} id
 * @param {Content} heading
 * @param {HTMLElement[]} heads
 * @param {HTMLElement[]} rows
 * @param {boolean} isShortened
 */
function listing(state, id, heading, heads, rows, isShortened) {
	const pane = el("div.pane", el("table", el("thead", el("tr", heads)), el("tbody", rows)),
		isShortened && el("p.note", "Only the hottest parts are shown. ", link({ ...state, rows: "all" }, "Show all")));

	return el(`section.listing.${id}`, el("div.heading", heading), attrs(pane, { id, tabindex: "0", role: "group" }));
}

/** @type {(state: State, code: Code, row: ListingRow) => Content} */
function calleeOrText(state, code, [, , , , text, number]) {
	const callee = code.recording.codes[number ?? -1];

	return callee && callee !== code ? link(toSpot(state, hottestOfCode(callee)), text) : text;
}

/** @type {(rows: ListingRow[]) => (text: string) => string} Takes off what all lines are indented by. */
function unindenter(rows) {
	const indent = rows.filter(([kind, , , place, text]) =>
		(kind === "line" || kind === "context") && /:[1-9]/.test(place) && text.trim())
		.reduce((least, row) => Math.min(least, row[4].search(/\S/)), Infinity);

	return text => text.slice(Math.min(indent, Math.max(text.search(/\S/), 0)));
}

/**
 * Clicks and the arrow keys choose a line.
 * @type {(pane: HTMLElement, places: Map<Element, string>, place: string, to: (place: string) => Partial<State>) => void}
 */
function makeChoosable(pane, places, place, to) {
	pane.onclick = ({ target }) => {
		const row = target instanceof Element && !target.closest("a") && target.closest("tr");
		const clicked = row ? places.get(row) : undefined;

		if (clicked !== undefined && getSelection()?.isCollapsed)
			go(to(clicked));
	};
	pane.onkeydown = event => {
		const step = { ArrowUp: -1, ArrowDown: 1 }[event.key], all = Array.from(places.values());
		const next = step && all[all.indexOf(place) + step];

		if (typeof next === "string") {
			event.preventDefault();
			adjust(to(next));
		}
	};
}

/** @type {(state: State, spot: Spot, id: string, extra?: Content) => HTMLElement} */
export function sourceListing(state, { code, place }, id, extra = null) {
	const { recording } = code, unindent = unindenter(code.source), hasAmounts = !page.bench;
	const chosen = code.source.find(row => row[0] === "line" && row[3] === place);
	/** @type {Map<Element, string>} */
	const places = new Map();
	let file = "", isUnderChosen = false;

	// Only the chosen line is broken down further than into its calls.
	const wanted = code.source.filter(row => {
		isUnderChosen = row[0] === "line" ? row === chosen : isUnderChosen;
		return isUnderChosen || (row[0] !== "callee" && row[0] !== "stage");
	});
	const shown = shorten(state, wanted, chosen);
	const rows = shown.flatMap(row => {
		const [kind, total, , at, text] = row, colon = at.lastIndexOf(":"),
			isSource = kind === "line" || kind === "context";
		const startsFile = at !== "" && at.slice(0, colon) !== file;
		const element = el(`tr.${kind}`,
			isSource ? shareCell(code, total) : el("td"),
			hasAmounts && el("td.number.amount",
				kind === "line" && total > 0 && amount(total * weightFactor(recording))),
			el("td.place", kind === "gap" ? "⋯" : at.slice(colon + 1)),
			el("td.text", isSource ? unindent(text) :
				kind !== "gap" &&
					[percent((100 * total) / wholeOf(code).weight), " ", calleeOrText(state, code, row)]));

		if (kind === "line")
			places.set(attrs(element, { "aria-current": row === chosen && "true" }), at);
		if (!startsFile)
			return [element];
		file = at.slice(0, colon);
		return [el("tr.file", el("td"), hasAmounts && el("td.amount"), attrs(el("td", file), { colspan: "2" })),
			element];
	});
	const heads = [
		el("th.number", `% of ${wholeOf(code).title}`),
		...(hasAmounts ? [el("th.number.amount", weightUnit(recording))] : []),
		attrs(el("th", "Source, with all that each line calls"), { colspan: "2" }),
	];
	const where = joined([place, code.object, recordings.length > 1 && !recording.side && recordingLabel(recording)],
		" · ");
	const heading = el("h3", recording.side && el("span.side", recording.side), code.name, " ", el("small", where));
	const section = listing(state, id, [heading, extra], heads, rows, shown !== wanted);

	makeChoosable(attrs(/** @type {HTMLElement} */ (section.lastChild),
		{ "aria-label": `Source of ${code.name}. The arrow keys choose a line.` }),
		places, place, next => ({ ...toSpot(state, { code, place: next }), rows: state.rows }));
	return section;
}

/** @type {(rows: ListingRow[], place: string) => ListingRow[]} A line may have many runs of instructions. */
function rowsOfLine(rows, place) {
	let isIn = false, hasAny = false;

	return rows.flatMap(row => {
		if (row[0] !== "block")
			return isIn && row[0] !== "inlined" ? [row] : [];
		isIn = row[3] === place;

		const gap = isIn && hasAny ? [GAP_ROW] : [];

		hasAny ||= isIn;
		return gap;
	});
}

/** @type {(state: State, spot: Spot, id: string) => HTMLElement} */
export function insnListing(state, { code, place }, id) {
	const hasBytecode = code.insns.some(([kind]) => kind === "bytecode"),
		hasMachineCode = code.insns.some(([kind]) => kind === "insn");
	const showsBytecode = state.bytecode === "1" || !hasMachineCode;
	const all = code.insns.filter(([kind]) => kind !== "bytecode" || showsBytecode);
	const ofLine = rowsOfLine(all, place), isWhole = state.insns === "all" || !ofLine.length;
	const wanted = isWhole ? all : ofLine, marked = new Set(isWhole ? ofLine : []);
	const hottest = (ofLine.length ? ofLine : all).filter(([kind]) => kind === "insn" || kind === "bytecode")
		.reduce((best, row) => (!best || row[1] > best[1] ? row : best),
			/** @type {ListingRow | undefined} */ (undefined));
	const shown = shorten(state, wanted, hottest);
	const rows = shown.map(row => {
		const [kind, total, , at, text] = row;

		return el(`tr.${kind}${marked.has(row) ? ".marked" : ""}${row === hottest ? ".hottest" : ""}`,
			kind === "block" ? el("td") : shareCell(code, total),
			el("td.place", kind === "gap" ? "⋯" : kind !== "block" && at),
			el("td.text", kind === "block" ? `${at}  ${text}` : calleeOrText(state, code, row)));
	});
	const heading = [
		el("h3", "Instructions ",
			el("small", isWhole ? `of ${code.name}` : `of line ${place.slice(place.lastIndexOf(":") + 1)}`)),
		ofLine.length > 0 &&
			toggle(`${id}-all`, "All lines", isWhole, isOn => ({ ...state, insns: isOn ? "all" : "" })),
		hasBytecode && hasMachineCode &&
			toggle(`${id}-bytecode`, "Bytecode", showsBytecode, isOn => ({ ...state, bytecode: isOn ? "1" : "" })),
	];
	const heads = [
		el("th.number", `% of ${wholeOf(code).title}`),
		attrs(el("th", hasMachineCode ? "Offset and machine code" : "Index and bytecode"), { colspan: "2" }),
	];

	return listing(state, id, heading, heads, rows, shown !== wanted);
}

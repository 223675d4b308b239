// SPDX-License-Identifier: GPL-2.0-only
// The flame graph's view: its switches, its search, and the code of the frame that is zoomed to.
import { sourceListing } from "./code.js";
import { attrs, el, joined, refill } from "./dom.js";
import { ANYWHERE, followZoom, memberValue, nameKey, searchSources, seriesOf, sourcesOf, spotOfMember } from "./flames.js";
import { counted, percent } from "./format.js";
import { framesPane, layOut, markFound } from "./frames.js";
import { link, toSpot, toggle } from "./links.js";
import { amount, amountWithUnit, hasSource, page, recordingLabel, weighsTime } from "./model.js";
import { go, isCompared, scopeOf } from "./state.js";
import { rangeOf, rangeText, stretch, timeline } from "./timeline.js";
import { namesWith } from "./tree.js";

/** @typedef {import("./flames.js").Frame} Frame */
/** @typedef {import("./flames.js").Source} Source */
/** @typedef {import("./model.js").Spot} Spot */
/** @typedef {import("./state.js").State} State */

const MOST_MATCHES = 4;

const KIND_WORDS = { root: "", process: "process", user: "user code", kernel: "kernel code", bpf: "BPF",
	line: "BPF line", thin: "" };

/** @type {(frame: Frame) => Spot[]} One for each recording that has it: the new side, and the costliest, first. */
function spotsOfFrame({ members }) {
	const sorted = [...members].sort((a, b) =>
		Number(a.source.isOld) - Number(b.source.isOld) || memberValue(b) - memberValue(a));
	const heaviest = new Map(sorted.map(({ source }) => [source, sorted.find(each => each.source === source)]));

	return Array.from(heaviest.values()).flatMap(member => (member && spotOfMember(member)) || []);
}

/** @type {(state: State, sources: Source[], figures: {value: number, before: number}) => string} */
const graphFigure = (state, sources, { value, before }) =>
	amountWithUnit(sources[0].recording, value) + (isCompared(state) ? `, was ${amount(before)}` : "");

/** @type {(state: State, sources: Source[], found: ReturnType<typeof searchSources>) => Content} */
function searchResult(state, sources, found) {
	const links = found.each.slice(0, MOST_MATCHES).map(([name, value]) =>
		el("span", link({ ...state, zoom: `${ANYWHERE}.${nameKey(name)}` }, name.label), ` ${amount(value)}`));

	if (!found.each.length)
		return state.search && `No frame matches “${state.search}”.`;
	return [el("strong", `${counted(found.each.length, "name")} ${found.each.length > 1 ? "match" : "matches"}, in ${graphFigure(state, sources, found)}`),
		": ", joined(links, " · "), found.each.length > MOST_MATCHES && " …"];
}

/** @type {(name: import("./tree.js").Name, isBpfOnly: boolean) => Content} */
function frameTitle({ kind, text }, isBpfOnly) {
	const caveat = kind === "bpf" && !isBpfOnly && ", under this caller only, and with any interrupts that landed on it";

	if (kind === "root")
		return isBpfOnly ? "all BPF" : "everything that was sampled";
	return [text, " ", el("small", KIND_WORDS[kind], caveat)];
}

/** @type {(state: State) => HTMLElement} */
function graphKey(state) {
	const kinds = isCompared(state) ? [["grew much", "▲ grew"], ["shrank much", "▼ shrank"]] :
		[["bpf", "BPF"], ["line", ":12 BPF line"], ["kernel", "kernel [k]"], ["user", "user"]];

	return attrs(el("p.note", kinds.map(([kind, text]) => [el(`span.key.${kind.replace(" ", ".")}`, text), " "]),
		el("span.key.thin"), " too thin to draw. ",
		`Each frame is under its caller, and as wide as its ${isCompared(state) ? "new " : ""}cost. `,
		"A click or Enter zooms, the arrow keys move, Esc zooms out and / searches."), { id: "graph-keys" });
}

/** @type {(state: State, spots: Spot[]) => HTMLElement} */
function frameCode(state, spots) {
	const isOne = scopeOf(state).length === 1 || isCompared(state);
	const links = (isOne ? spots.slice(0, 1) : spots).map(spot =>
		link(toSpot(state, spot),
			isOne ? `Open ${spot.place || spot.code.name} →` : recordingLabel(spot.code.recording)));

	return el("p.opener", !isOne && "Open its code in: ", joined(links, " · "));
}

/**
 * Typing in the search box changes the address too. That must not make the box anew, so the view comes
 * with a way to bring it up to date.
 * @type {(state: State) => {content: Content, search: (state: State) => void}}
 */
export function graphView(state) {
	const scope = scopeOf(state), range = rangeOf(state, scope), [first] = scope;
	const hasBoth = first.whole_tree && scope.some(({ bpf_tree }) => bpf_tree.nr_nodes > 1);
	const isBpfOnly = !first.whole_tree || (!!hasBoth && state.graph !== "all");
	const showsLines = state.lines ? state.lines === "1" : page.shows_lines;
	const sources = sourcesOf(scope, isBpfOnly, range, range && weighsTime(first) ? stretch(first, range) : 1);
	const path = followZoom(sources, state.zoom, isBpfOnly, showsLines), top = path[path.length - 1].frame,
		root = path[0].frame;
	const spots = top === root ? [] : spotsOfFrame(top), hasCode = spots.length > 0 && hasSource(spots[0].code);
	const hasRoomForCode = matchMedia("(width > 900px)").matches; // this and the next are as in page.css
	const width = (document.body.clientWidth - 40) * (hasCode && hasRoomForCode ? 0.6 : 1);
	const boxes = layOut(path, { width, showsLines, isCompared: isCompared(state) });
	const status = attrs(el("p.status"), { id: "status", "aria-live": "polite" }),
		result = attrs(el("output"), { id: "found" });
	const input = /** @type {HTMLInputElement} */ (attrs(el("input"),
		{ id: "search", type: "search", placeholder: "Search (/)", "aria-label": "Search the frames" }));
	const subject = top !== root ? top.name.label : isBpfOnly ? "All BPF" : "Everything";

	/** @type {(box: {frame: Frame}) => void} */
	const point = ({ frame }) => refill(status,
		el("strong", graphFigure(state, sources, frame)), range && ` ${rangeText(first, range)}`,
		frame !== root && ` (${percent((100 * frame.value) / root.value)} of this graph)`, ": ",
		frameTitle(frame.name, isBpfOnly));
	const pane = framesPane(boxes, boxes[path.length - 1], { point, zoom: box => go({ ...state, zoom: box.zoom() }) });
	const series = scope.length === 1 && seriesOf(top, sources[0]), time = el("div"), zoomOut = el("span");

	/** @type {(now: State) => void} */
	const search = now => {
		const names = new Set(Array.from(namesWith(now.search)).filter(({ kind }) => showsLines || kind !== "line"));
		const found = searchSources(sources, names);

		state = now;
		if (input.value !== now.search)
			input.value = now.search;
		markFound(pane, boxes, new Set(found.each.map(([name]) => name)));
		refill(result, searchResult(now, sources, found));

		// These lead to addresses that keep the search.
		refill(time, series && timeline(now, first, subject, { total: series }, weighsTime(first)));
		refill(zoomOut, top !== root && link({ ...now, zoom: "" }, "Zoom out"));
	};
	const code = hasCode && sourceListing(state, spots[0], "frame-source", range && el("small", "of the whole recording"));
	const switches = [
		hasBoth && toggle("bpf-only", "BPF only", isBpfOnly, isOn => ({ ...state, graph: isOn ? "" : "all" })),
		(hasBoth || isBpfOnly) &&
			toggle("lines", "Source lines", showsLines, isOn => ({ ...state, lines: isOn ? "1" : "0" })),
	];

	point({ frame: top });
	search(state);

	return { search, content: [
		time,
		el("div.toolbar", switches, input, zoomOut, result),
		sources.length < scope.length &&
			el("p.note", "Recordings of other events are left out. Choose one above to see it."),
		el("div.statusbar", status, spots.length > 0 && frameCode(state, spots)),
		root.value > 0 ? el(`div.graph${hasCode ? ".with-code" : ""}`, pane, code) : el("h2", "There are no samples to draw."),
		graphKey(state),
	] };
}

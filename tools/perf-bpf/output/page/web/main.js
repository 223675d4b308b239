// SPDX-License-Identifier: GPL-2.0-only
// Shows what the address names, inside the page's header and footer.
import { aboutView, madeBy } from "./about.js";
import { benchSummary } from "./bench.js";
import { diffSummary } from "./changes.js";
import { attrs, el, joined, refill } from "./dom.js";
import { prepareTree } from "./flames.js";
import { counted, decimal, moment } from "./format.js";
import { graphView } from "./graph.js";
import { chooser, link, toProgram } from "./links.js";
import { mapsView } from "./maps.js";
import { isOfMachine, page, recordingLabel, recordings } from "./model.js";
import { nativesView } from "./natives.js";
import { choosablePrograms, programView } from "./program.js";
import { addressOf, adjust, go, isCompared, lasting, presentOf, readState, scopeOf } from "./state.js";
import { recordingsSummary } from "./summary.js";
import { verifySummary } from "./verify.js";

/** @typedef {import("./state.js").State} State */

const FILTER_NOTE = "This page was made with a filter. It shows only the samples that were kept, as parts of the whole recording.";

const header = el("header"), main = attrs(el("main"), { tabindex: "-1" });

/** @type {{state: State, search?: (state: State) => void} | null} */
let onScreen = null;

/** @type {(state: State) => string} */
const viewOf = ({ program, view }) =>
	(program ? "program" : ["graph", "maps", "native", "about"].includes(view) ? view : "");

/** @type {(state: State) => {content: Content, search?: (state: State) => void}} */
function makeView(state) {
	const ofRecordings = isCompared(state) ? diffSummary : recordingsSummary;
	const summary = page.bench ? benchSummary : page.verify ? verifySummary : ofRecordings;
	/** @type {Record<string, (state: State) => Content>} */
	const views = { program: programView, maps: mapsView, native: nativesView, about: aboutView };
	const view = views[viewOf(state)] ?? summary;

	return viewOf(state) === "graph" ? graphView(state) : { content: view(state) };
}

/** @type {(state: State) => HTMLElement} */
function tabs(state) {
	const scope = scopeOf(state), [costliest] = choosablePrograms(state);
	const troubled = presentOf(state).flatMap(({ maps }) => maps.maps).filter(({ trouble }) => trouble).length;

	/** @type {(view: string, text: string, to?: Partial<State>) => HTMLElement} */
	const tab = (view, text, to = { ...lasting(state), view }) =>
		attrs(link(to, text), { id: `tab-${view || "summary"}`, "aria-current": view === viewOf(state) && "page" });

	return el("nav",
		tab("", "Summary"),
		costliest && tab("program", "Program",
			state.program ? { ...lasting(state), program: state.program } : toProgram(state, costliest)),
		tab("graph", "Flame graph"),
		isOfMachine && costliest && tab("maps", troubled ? `Maps (${troubled} in trouble)` : "Maps"),
		scope.some(({ natives }) => natives.length) && tab("native", "Native code"),
		tab("about", "About"));
}

/** @type {(state: State) => Content} */
function headerOf(state) {
	const scope = scopeOf(state), [{ host, started_at, progs, event, side }] = scope;
	const facts = isOfMachine && scope.length === 1 ?
		[host, started_at > 0 && moment(started_at), progs.seconds !== null && `${decimal(progs.seconds)} s`,
			`${counted(progs.samples, "sample")} of ${progs.event ?? event}`] : [];
	const kept = { view: state.view, program: state.program, graph: state.graph, lines: state.lines, zoom: state.zoom,
		search: state.search };
	const choices = [
		{ text: side ? "Old and new" : `All ${recordings.length}`, to: kept, isChosen: scope.length > 1 },
		...recordings.map(each => ({ text: recordingLabel(each), to: { ...kept, recording: each.slug },
			isChosen: scope.length === 1 && each === scope[0] })),
	];

	return [
		el("h1", document.title, " ", el("small", joined(facts, " · "))),
		tabs(state),
		recordings.length > 1 && chooser("recording-chooser", isOfMachine ? "Recording" : "Object", choices),
	];
}

/** @type {(pane: Element) => void} Brings its chosen row to the middle, unless that is well in sight. */
function revealChosen(pane) {
	const row = pane.querySelector('[aria-current], .hottest, .zoomed');

	if (!row)
		return;

	const outer = pane.getBoundingClientRect(), inner = row.getBoundingClientRect();
	const margin = Math.min(64, outer.height / 4);

	// A frame needs room for those under it.
	const isFrame = row.matches(".zoomed"), lowest = outer.bottom - (isFrame ? outer.height / 2 : margin);

	if (inner.top < outer.top + margin || inner.bottom > lowest)
		pane.scrollTop += inner.top - outer.top - outer.height * (isFrame ? 0.15 : 0.4);
}

/** @type {() => () => void} Notes what the address does not hold, and gives a way to put it back in a new view. */
function notePositions() {
	const focused = document.activeElement, address = focused?.getAttribute("href");
	const scrolled = Array.from(main.querySelectorAll(".pane"), ({ id, scrollTop }) => ({ id, scrollTop }));
	const opened = Array.from(main.querySelectorAll("details[open]"), ({ id }) => id), { scrollY } = window;

	return () => {
		const same = document.getElementById(focused?.id ?? "") ??
			Array.from(document.links).find(each => each.getAttribute("href") === address);

		opened.forEach(id => document.getElementById(id)?.setAttribute("open", ""));
		scrolled.forEach(({ id, scrollTop }) => document.getElementById(id)?.scrollTo(0, scrollTop));
		(same ?? main).focus({ preventScroll: true });
		scrollTo(0, scrollY);
	};
}

/** @type {(a: State, b: State, ...keys: (keyof State)[]) => boolean} */
const agreeOn = (a, b, ...keys) => keys.every(key => a[key] === b[key]);

function show() {
	const state = readState(), before = onScreen?.state;

	if (onScreen?.search && before && addressOf({ ...before, search: state.search }) === addressOf(state)) {
		onScreen.state = state;
		refill(header, headerOf(state));
		return onScreen.search(state);
	}

	const putBack = notePositions(), { content, search } = makeView(state);
	const keepsFocus = document.activeElement?.matches("header *, select");
	const isSameView = before && viewOf(before) === viewOf(state) && agreeOn(before, state, "program", "recording") &&
		(viewOf(state) !== "native" || agreeOn(before, state, "function"));

	onScreen = { state, search };
	refill(header, headerOf(state));
	refill(main, scopeOf(state).some(({ is_filtered }) => is_filtered) && el("p.note", FILTER_NOTE), content);
	main.className = viewOf(state) || "summary";

	if (isSameView || keepsFocus)
		putBack();
	else if (before)
		main.focus({ preventScroll: true });
	if (!isSameView)
		scrollTo(0, 0);

	main.querySelectorAll(".pane").forEach(revealChosen);
	if (viewOf(state) !== "graph" && (!isSameView || !agreeOn(before, state, "function", "line")))
		Array.from(main.querySelectorAll(".pane [aria-current]")).pop()?.scrollIntoView({ block: "nearest" });
}

/** @type {(event: KeyboardEvent) => void} */
function handleKey(event) {
	const state = readState(), input = document.getElementById("search");

	if (!input || event.ctrlKey || event.metaKey)
		return;
	if (event.key === "/" && event.target !== input) {
		event.preventDefault();
		input.focus();
	} else if (event.key === "Escape" && event.target === input) {
		adjust({ ...state, search: "" });
	} else if (event.key === "Escape" && state.zoom) {
		go({ ...state, zoom: "" });
	}
}

history.scrollRestoration = "manual";
document.body.append(header, main, el("footer", madeBy, " ", link({ view: "about" }, "How to read this page")));
addEventListener("hashchange", show);
addEventListener("keydown", handleKey);
addEventListener("input", ({ target }) => {
	if (target instanceof HTMLInputElement && target.id === "search")
		adjust({ ...readState(), search: target.value });
});

// The graph has as many frames as fit. A phone's keyboard changes only the height.
let drawnWidth = innerWidth;

addEventListener("resize", () => {
	if (innerWidth !== drawnWidth && onScreen?.search) {
		onScreen.search = undefined;
		show();
	}
	drawnWidth = innerWidth;
});
show();

// While the reader looks at the first view, so that the first click on the graph need not wait.
recordings.flatMap(({ bpf_tree, whole_tree }) => [bpf_tree, whole_tree ?? bpf_tree])
	.forEach((tree, i) => setTimeout(() => prepareTree(tree), 100 + 20 * i));

// SPDX-License-Identifier: GPL-2.0-only
// Cost over time, as a bar for each slice. Dragging, or the arrow keys, select a range.
import { attrs, el } from "./dom.js";
import { percent } from "./format.js";
import { link } from "./links.js";
import { adjust, go } from "./state.js";

/** @typedef {import("./model.js").Recording} Recording */
/** @typedef {import("./state.js").State} State */
/** @typedef {import("./tree.js").Slices} Slices */

/** @type {(recording: Recording, index: number) => string} With enough digits to tell the edges apart. */
const edgeText = ({ edges }, index) =>
	edges[index].toFixed(Math.max(Math.ceil(-Math.log10((edges[2] - edges[1]) / 2)), 0));

/** @type {(recording: Recording, range: Slices) => string} */
export const rangeText = (recording, { first, end }) =>
	`from ${edgeText(recording, first)} s to ${edgeText(recording, end)} s`;

/**
 * The slices nearest to the address's seconds. Several recordings have no time in common.
 * @type {(state: State, scope: Recording[]) => Slices | null}
 */
export function rangeOf(state, scope) {
	const { edges } = scope[0], times = state.time.split("-").map(parseFloat);
	const [first, end] = times.map(time =>
		edges.reduce((best, edge, i) => (Math.abs(edge - time) < Math.abs(edges[best] - time) ? i : best), 0));

	return scope.length === 1 && times[0] < times[1] && first < end ? { first, end } : null;
}

/** @type {(state: State, scope: Recording[], subject: string) => Content} For what does not follow the range. */
export function wholeTimeNote(state, scope, subject) {
	const range = rangeOf(state, scope);

	return range && el("p.whole-time", `${subject} are of the `, el("strong", "whole recording"),
		`, not of the range ${rangeText(scope[0], range)}. `, link({ ...state, time: "" }, "Clear the range"));
}

/**
 * A slice's figure is its part of the whole recording's. This turns it into a share of one CPU in the range.
 * @type {(recording: Recording, range: Slices) => number}
 */
export const stretch = ({ edges, progs }, { first, end }) => (progs.seconds ?? 0) / (edges[end] - edges[first]);

/** @type {(recording: Recording, range: Slices, series: number[] | undefined) => number} In the table's unit. */
export const inRange = (recording, range, series = []) =>
	series.slice(range.first, range.end).reduce((sum, part) => sum + part, 0) *
	(recording.progs.percent_of === "cpu" ? stretch(recording, range) : 1);

/** @type {(event: KeyboardEvent, range: Slices | null, nr: number) => Slices | null} */
function stepRange({ key, shiftKey }, range, nr) {
	const step = key === "ArrowLeft" ? -1 : 1;

	if (!range)
		return step > 0 ? { first: 0, end: 1 } : { first: nr - 1, end: nr };

	const first = range.first + (shiftKey ? 0 : step), end = range.end + step;

	return first >= 0 && end <= nr && first < end ? { first, end } : range;
}

/** @type {(chart: HTMLElement, state: State, recording: Recording) => void} */
function makeSelectable(chart, state, recording) {
	const { edges } = recording, nr = edges.length - 1, range = rangeOf(state, [recording]);
	const mark = chart.appendChild(el("div.range"));
	let anchor = -1;

	/** @type {(shown: Slices | null) => void} */
	const show = shown => {
		mark.hidden = !shown;
		if (shown) {
			mark.style.left = `${(100 * edges[shown.first]) / edges[nr]}%`;
			mark.style.right = `${100 - (100 * edges[shown.end]) / edges[nr]}%`;
		}
	};
	/** @type {(chosen: Slices | null) => State} */
	const stateWith = chosen =>
		({ ...state, time: chosen ? `${edgeText(recording, chosen.first)}-${edgeText(recording, chosen.end)}` : "" });
	/** @type {(event: PointerEvent) => number} */
	const sliceAt = ({ clientX }) => {
		const { left, width } = chart.getBoundingClientRect();

		return edges.slice(1, nr).filter(edge => edge <= ((clientX - left) / width) * edges[nr]).length;
	};
	/** @type {(event: PointerEvent) => Slices} */
	const dragged = event => ({ first: Math.min(anchor, sliceAt(event)), end: Math.max(anchor, sliceAt(event)) + 1 });

	chart.onpointerdown = event => {
		anchor = event.button ? -1 : sliceAt(event);
		chart.setPointerCapture(event.pointerId);
	};
	chart.onpointermove = event => anchor >= 0 && show(dragged(event));
	chart.onpointerup = event => {
		if (anchor >= 0)
			go(stateWith(dragged(event)));
		anchor = -1;
	};
	chart.onpointercancel = () => {
		anchor = -1;
		show(range);
	};
	chart.onkeydown = event => {
		if (event.altKey || !["ArrowLeft", "ArrowRight", "Escape"].includes(event.key))
			return;
		event.preventDefault();
		event.stopPropagation();
		(range && event.key !== "Escape" ? adjust :
			go)(stateWith(event.key === "Escape" ? null : stepRange(event, range, nr)));
	};
	show(range);
}

/**
 * @param {State} state
 * @param {Recording} recording
 * @param {string} subject
 * @param {OverTime} series
 * @param {boolean} isTime Whether it is in shares of one CPU. If not, the bars have no scale.
 * @returns {HTMLElement | null}
 */
export function timeline(state, recording, subject, { total, hook = [] }, isTime) {
	const { edges } = recording, range = rangeOf(state, [recording]);

	if (!edges.length || !total)
		return null;

	const slices = total.map((part, i) => {
		const slice = { first: i, end: i + 1 }, factor = stretch(recording, slice);

		return { slice, height: (part + (hook[i] ?? 0)) * factor, ofHook: (hook[i] ?? 0) * factor };
	});
	const peak = Math.max(...slices.map(({ height }) => height));
	const bars = slices.map(({ slice, height, ofHook }) => {
		const bar = el("div.slice", el("div.hook"), el("div.total"));

		bar.style.cssText = `flex-grow:${(1000 * (edges[slice.end] - edges[slice.first])) / edges[slices.length]};` +
			`--hook-share:${(100 * ofHook) / (peak || 1)}%;--total-share:${(100 * (height - ofHook)) / (peak || 1)}%`;
		bar.title = `${isTime ? `${percent(height)} of one CPU ` : ""}${rangeText(recording, slice)}`;
		return bar;
	});
	const chart = attrs(el("div.chart", bars),
		{ id: "timeline", tabindex: "0", role: "group", "aria-label": `${subject} over time`,
			"aria-describedby": "range" });

	makeSelectable(chart, state, recording);
	return el("section.timeline",
		el("h3", subject, " over time ", isTime && el("small", `peak ${percent(peak)} of one CPU`),
			hook.some(Boolean) && el("small", " · ", el("span.swatch.hook"), " striped: hook")),
		chart,
		el("p.axis", el("span", "0 s"),
			attrs(range ?
				el("span.chosen", `Selected: ${rangeText(recording, range)} · `,
					link({ ...state, time: "" }, "Show all")) :
				el("span", "Drag to select a range, or use ← → and Shift"), { id: "range" }),
			el("span", `${edgeText(recording, slices.length)} s`)));
}

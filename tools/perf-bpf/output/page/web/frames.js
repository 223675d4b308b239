// SPDX-License-Identifier: GPL-2.0-only
// Draws the frames of a flame graph, root on top, and moves among them by mouse and keyboard.
import { attrs, el } from "./dom.js";
import { childrenOf, frameOf, hasAnyOf, nameKey } from "./flames.js";
import { amount } from "./model.js";
import { flagsOf } from "./tree.js";

/** @typedef {import("./flames.js").Frame} Frame */
/** @typedef {import("./tree.js").Name} Name */

/**
 * @typedef {object} Box A frame as it is drawn.
 * @property {Frame} frame
 * @property {() => string} zoom The path to it.
 * @property {HTMLElement} element
 * @property {number} depth
 * @property {Box | null} parent
 * @property {Box[]} children
 */

const FRAME_HEIGHT = 20;
const LEAST_PIXELS = 2.5;
const LEAST_LABEL_PIXELS = 28;
const CHARACTER_PIXELS = 7.5;

// Very deep stacks could make many more than the width alone allows.
const MOST_BOXES = 2500;

// In a comparison, a frame that changed by less than this part of the whole graph has no mark.
const LEAST_CHANGE = 0.005;

/** @type {(element: HTMLElement, frame: Frame, whole: number) => string} Colours it, and returns its mark. */
function markChange(element, { value, before }, whole) {
	const change = (value - before) / whole;

	element.classList.add(Math.abs(change) < LEAST_CHANGE ? "same" : change > 0 ? "grew" : "shrank");
	element.classList.toggle("much", Math.abs(change) > 10 * LEAST_CHANGE);
	return Math.abs(change) < LEAST_CHANGE ? "" : change > 0 ? "▲ " : "▼ ";
}

/** @type {(frames: Frame[]) => Frame} One for all of them, since a gap would read as their caller's own time. */
function thinFrame(frames) {
	const text = `${frames.length} frames that are too thin to draw; zoom in to see them`;

	return frameOf({ id: -1, kind: "thin", text, label: text }, frames.flatMap(({ members }) => members));
}

/** @type {(frame: Frame, pixels: number) => string} With its figure, unless that might be cut short. */
function labelOf({ name, value }, pixels) {
	const label = name.kind === "kernel" ? `${name.label} [k]` : name.label, full = `${label} · ${amount(value)}`;

	return (full.length + 2) * CHARACTER_PIXELS < pixels ? full : label;
}

/**
 * @param {{frame: Frame, zoom: string}[]} path From the root to the frame that gets the whole width.
 * @param {{width: number, showsLines: boolean, isCompared: boolean}} style
 * @returns {Box[]} Row by row, and from the left.
 */
export function layOut(path, { width, showsLines, isCompared }) {
	const top = path[path.length - 1].frame, whole = Math.max(path[0].frame.value, path[0].frame.before);
	/** @type {(Box & {left: number})[]} */
	const boxes = [];

	/** @type {(frame: Frame, parent: Box | null, left: number, share: number, zoom: () => string) => void} */
	const add = (frame, parent, left, share, zoom) => {
		const element = el(`div.frame.${frame.name.kind}`), depth = parent ? parent.depth + 1 : 0;
		const mark = isCompared ? markChange(element, frame, whole) : "";

		element.style.cssText = `top:${depth * FRAME_HEIGHT}px;left:${100 * left}%;width:${100 * share}%`;
		if (share * width >= LEAST_LABEL_PIXELS && frame.name.kind !== "thin")
			element.textContent = mark + labelOf(frame, share * width);
		boxes.push({ frame, zoom, element, depth, parent, children: [], left });
		parent?.children.push(boxes[boxes.length - 1]);
	};

	/** @type {(frame: Frame) => boolean} */
	const isWide = frame => (frame.value / top.value) * width >= LEAST_PIXELS;

	path.forEach(({ frame, zoom }, i) => add(frame, boxes[i - 1] ?? null, 0, 1, () => zoom));
	boxes.slice(0, -1).forEach(({ element }) => element.classList.add("outer"));

	for (let i = path.length - 1; i < boxes.length && boxes.length < MOST_BOXES; i++) {
		const parent = boxes[i];
		const children = parent.frame.name.kind === "thin" ? [] : childrenOf(parent.frame, showsLines);
		const wide = children.filter(isWide).sort((a, b) => (a.name.text < b.name.text ? -1 : 1));
		let left = parent.left;

		for (const child of [...wide, thinFrame(children.filter(each => !isWide(each)))].filter(isWide)) {
			add(child, parent, left, child.value / top.value,
				() => [parent.zoom(), child.name.kind !== "thin" && nameKey(child.name)].filter(Boolean).join("."));
			left += child.value / top.value;
		}
	}
	return boxes;
}

/** @type {(boxes: Box[], box: Box, key: string) => Box | null | undefined} */
function neighbour(boxes, box, key) {
	const beside = boxes[boxes.indexOf(box) + (key === "ArrowLeft" ? -1 : 1)];

	if (key === "ArrowUp" || key === "ArrowDown")
		return key === "ArrowUp" ? box.parent : [...box.children].sort((a, b) => b.frame.value - a.frame.value)[0];
	return beside?.depth === box.depth ? beside : null;
}

/**
 * The graph is one stop for Tab, and has a cursor of its own.
 * @type {(boxes: Box[], start: Box, on: {point: (box: Box) => void, zoom: (box: Box) => void}) => HTMLElement}
 */
export function framesPane(boxes, start, on) {
	const byElement = new Map(boxes.map(box => [/** @type {EventTarget | null} */ (box.element), box]));
	const stack = el("div.stack", boxes.map(({ element }) => element));
	const pane = attrs(el("div.pane", stack),
		{ id: "frames", tabindex: "0", role: "application", "aria-label": "Flame graph",
			"aria-describedby": "graph-keys" });
	let cursor = start;

	stack.style.height = `${(boxes[boxes.length - 1].depth + 1) * FRAME_HEIGHT}px`;
	start.element.classList.add("cursor", "zoomed");
	pane.onmouseover = event => on.point(byElement.get(event.target) ?? cursor);
	pane.onmouseleave = () => on.point(cursor);
	pane.onclick = event => {
		const box = byElement.get(event.target);

		if (box)
			on.zoom(box);
	};
	pane.onkeydown = event => {
		if (event.key === "Enter")
			on.zoom(cursor);
		if (!event.key.startsWith("Arrow") || event.altKey)
			return;
		event.preventDefault();
		cursor.element.classList.remove("cursor");
		cursor = neighbour(boxes, cursor, event.key) ?? cursor;
		cursor.element.classList.add("cursor");
		cursor.element.scrollIntoView({ block: "nearest" });
		on.point(cursor);
	};
	return pane;
}

/** @type {(pane: HTMLElement, boxes: Box[], found: Set<Name>) => void} */
export function markFound(pane, boxes, found) {
	const flags = flagsOf(found);

	pane.classList.toggle("has-found", found.size > 0);
	for (const { element, frame } of boxes)
		element.classList.toggle("found",
			found.has(frame.name) || (frame.name.kind === "thin" && found.size > 0 && hasAnyOf(frame, flags)));
}

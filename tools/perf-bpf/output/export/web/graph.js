// SPDX-License-Identifier: GPL-2.0-only
// Zoom and search for the SVG flame graph.
import { namesWith, sumTree, unpackTree, weighNames } from "../../page/web/tree.js";

/**
 * @typedef {object} Box A frame as it was first drawn. Left and width are percentages.
 * @property {Element} element
 * @property {string} tip
 * @property {string} name
 * @property {number} left
 * @property {number} width
 * @property {number} y
 */

const ROUNDING = 1e-4;
const LEAST_LABEL = 2;

/** @type {(id: string) => Element} */
const byId = id => /** @type {Element} */ (document.getElementById(id));

/** @type {(element: Element, name: string) => number} */
const numberOf = (element, name) => parseFloat(element.getAttribute(name) ?? "0");

/** @type {Box[]} */
const boxes = Array.from(byId("frames").children, element => ({
	element,
	tip: element.firstElementChild?.textContent ?? "",
	name: element.firstElementChild?.textContent?.replace(/ \(\d+ [^(]*$/, "") ?? "",
	left: numberOf(element, "x"),
	width: numberOf(element, "width"),
	y: numberOf(element, "y"),
}));

/** @type {(outer: Box, inner: Box) => boolean} */
const spans = (outer, inner) =>
	inner.left > outer.left - ROUNDING &&
	inner.left + inner.width < outer.left + outer.width + ROUNDING;

/** @type {(top: Box) => void} */
const zoom = top => {
	for (const box of boxes) {
		const isOuter = box.y < top.y && spans(box, top);
		const isInner = box.y >= top.y && spans(top, box);
		const width = isOuter ? 100 : (100 * box.width) / top.width;
		const left = isOuter ? 0 : (100 * (box.left - top.left)) / top.width;

		box.element.setAttribute("display", isOuter || isInner ? "inline" : "none");
		box.element.setAttribute("x", `${left.toFixed(4)}%`);
		box.element.setAttribute("width", `${width.toFixed(4)}%`);
		box.element.classList.toggle("outer", isOuter);
		box.element.lastElementChild?.setAttribute("display", width < LEAST_LABEL ? "none" : "inline");
	}
};

/** @type {import("../../page/web/tree.js").Tree | undefined} It also has the frames that are too thin to draw. */
let tree;

/** @type {(text: string) => void} */
const search = text => {
	tree ??= unpackTree(JSON.parse(byId("tree").textContent ?? ""));

	const totals = sumTree(tree, null), { any, each } = weighNames(tree, totals, namesWith(text));
	const found = new Set(Array.from(each.keys(), name => name.text)), share = (100 * any) / totals[0];
	const result = `${each.size} ${each.size > 1 ? "names" : "name"}, ${share < 0.05 ? "<0.1" : share.toFixed(1)}%`;

	for (const box of boxes)
		box.element.classList.toggle("found", found.has(box.name));
	byId("search").textContent = text ? `${text}: ${any ? result : "no frame matches"}` : "Search";
};

const ask = () => search(prompt("Mark the frames whose names have:") ?? "");

for (const box of boxes) {
	box.element.addEventListener("click", () => zoom(box));
	box.element.addEventListener("mouseenter", () => (byId("status").textContent = box.tip));
}
byId("search").addEventListener("click", ask);
addEventListener("keydown", event => {
	if (event.key === "/")
		ask();
	else if (event.key === "Escape")
		zoom(boxes[0]);
});

document.documentElement.setAttribute("width", "100%");
byId("search").textContent = "Search";

// SPDX-License-Identifier: GPL-2.0-only
// Zoom and search for the SVG flame graph.
"use strict";
{
	/**
	 * @typedef {object} Box A frame as it was first drawn. Left and width are percentages.
	 * @property {Element} element
	 * @property {string} tip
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
			const isBelow = box.y > top.y && spans(box, top);
			const isAbove = box.y <= top.y && spans(top, box);
			const width = isBelow ? 100 : (100 * box.width) / top.width;
			const left = isBelow ? 0 : (100 * (box.left - top.left)) / top.width;

			box.element.setAttribute("display", isBelow || isAbove ? "inline" : "none");
			box.element.setAttribute("x", `${left.toFixed(4)}%`);
			box.element.setAttribute("width", `${width.toFixed(4)}%`);
			box.element.classList.toggle("below", isBelow);
			box.element.lastElementChild?.setAttribute("display", width < LEAST_LABEL ? "none" : "inline");
		}
	};

	/** @type {(text: string) => void} */
	const search = text => {
		let share = 0, end = 0;

		// A frame comes before those above it, so one that starts before the end is counted already.
		for (const box of boxes) {
			const name = box.tip.slice(0, box.tip.lastIndexOf(" ("));
			const isFound = text !== "" && name.toLowerCase().includes(text.toLowerCase());

			box.element.classList.toggle("found", isFound);
			if (isFound && box.left > end - ROUNDING) {
				share += box.width;
				end = box.left + box.width;
			}
		}
		byId("search").textContent = text ? `${text}: ${share.toFixed(1)}%` : "Search";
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
	search("");
}

// SPDX-License-Identifier: GPL-2.0-only
// Makes elements. A string only ever becomes a text node or an attribute's value, and never markup.

/** @type {(parent: Element, content: Content) => void} */
function appendAll(parent, content) {
	if (Array.isArray(content))
		content.forEach(piece => appendAll(parent, piece));
	else if (content)
		parent.append(content);
}

/**
 * @param {string} kind A tag and its classes, as in "p.note".
 * @param {...Content} content
 * @returns {HTMLElement}
 */
export function el(kind, ...content) {
	const [tag, ...classes] = kind.split(".");
	const element = document.createElement(tag);

	if (classes.length)
		element.className = classes.join(" ");
	appendAll(element, content);
	return element;
}

/** @type {(element: HTMLElement, attributes: Record<string, string | false | undefined>) => HTMLElement} */
export function attrs(element, attributes) {
	for (const [name, value] of Object.entries(attributes)) {
		if (typeof value === "string")
			element.setAttribute(name, value);
	}
	return element;
}

/** @type {(element: HTMLElement, ...content: Content[]) => void} */
export function refill(element, ...content) {
	element.replaceChildren();
	appendAll(element, content);
}

/** @type {(pieces: Piece[], separator: string) => Piece[]} */
export const joined = (pieces, separator) =>
	pieces.filter(Boolean).flatMap((piece, i) => (i ? [separator, piece] : [piece]));

/**
 * Draws a bar behind the element's text.
 * @type {(element: HTMLElement, fraction: number) => HTMLElement}
 */
export function withBar(element, fraction) {
	if (fraction > 0) {
		element.classList.add("bar");
		element.style.setProperty("--share", `${Math.min(100 * fraction, 100).toFixed(1)}%`);
	}
	return element;
}

/** @type {(title: string, unit: string, ...content: Content[]) => HTMLElement} */
export const card = (title, unit, ...content) =>
	el("section.card", el("h3", title, " ", unit && el("small", unit)), ...content);

/** @type {(...content: Content[]) => HTMLElement} */
export const warning = (...content) => el("p.warning", el("span.sign", "!"), el("span", ...content));

/** @type {(terms: [string, Content][]) => HTMLElement} */
export const definitions = terms =>
	el("dl", terms.filter(([, text]) => text).map(([term, text]) => [el("dt", term), el("dd", text)]));

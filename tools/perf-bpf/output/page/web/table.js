// SPDX-License-Identifier: GPL-2.0-only
// A table that sorts by any column and explains each. On a narrow screen its rows become blocks.
import { attrs, definitions, el, withBar } from "./dom.js";
import { UNKNOWN, count } from "./format.js";
import { link } from "./links.js";

/** @typedef {import("./state.js").State} State */

/**
 * @template Row
 * @typedef {object} Column
 * @property {string} title
 * @property {string} help
 * @property {(row: Row) => string | number | null | undefined} value What it sorts by.
 * @property {(row: Row) => Content} [show] By default, the value.
 * @property {string} [unit]
 * @property {boolean} [isNumber]
 * @property {boolean} [hasBar]
 * @property {boolean} [isMinor] A narrow screen leaves it out, so another view must have it too.
 */

const MOST_TABLE_ROWS = 100;

/**
 * @template Row
 * @param {string} title
 * @param {string} unit
 * @param {string} help
 * @param {(row: Row) => number | null | undefined} value
 * @param {(value: number | null | undefined) => string} format
 * @returns {Column<Row>}
 */
export const numberColumn = (title, unit, help, value, format) =>
	({ title, unit, help, value, isNumber: true, show: row => format(value(row)) });

/**
 * What is unknown goes last, either way.
 * @template Row
 * @param {Row[]} rows
 * @param {Column<Row>} column
 * @param {boolean} isFalling
 */
function sortedBy(rows, { value }, isFalling) {
	return rows.map(row => ({ row, key: value(row) ?? null })).sort((a, b) => {
		if (a.key === null || b.key === null)
			return Number(a.key === null) - Number(b.key === null);
		return (a.key < b.key ? -1 : Number(a.key > b.key)) * (isFalling ? -1 : 1);
	}).map(({ row }) => row);
}

/**
 * @template Row
 * @param {State} state
 * @param {string} id
 * @param {(Column<Row> | false)[]} wanted
 * @param {Row[]} rows In their own order, which holds until the reader chooses another.
 * @param {{sortedBy?: string, footer?: Record<string, Content>, notes?: Content}} extras By columns' titles.
 * @returns {HTMLElement}
 */
export function table(state, id, wanted, rows, extras = {}) {
	const columns = wanted.flatMap(column => (column ? [column] : []));
	const keys = columns.map(({ title }) => `${id}.${title.toLowerCase().replace(/\W+/g, "_")}`);
	const chosen = keys.indexOf(state.sort.replace(/^-/, ""));
	const marked = chosen >= 0 ? chosen : columns.findIndex(({ title }) => title === extras.sortedBy);
	const isFalling = chosen < 0 || state.sort.startsWith("-");
	const sorted = chosen < 0 ? rows : sortedBy(rows, columns[chosen], isFalling);
	const shown = state.rows === "all" ? sorted : sorted.slice(0, MOST_TABLE_ROWS);
	const classes = columns.map(column => `${column.isNumber ? ".number" : ""}${column.isMinor ? ".minor" : ""}`);
	const largest = columns.map(({ hasBar, value }) =>
		(hasBar ? rows.reduce((most, row) => Math.max(most, Number(value(row))), 0) : 0));
	let hasUnknown = false;

	/** @type {(column: Column<Row>, i: number) => HTMLElement} */
	const head = ({ title, unit, help, isNumber }, i) => {
		const falls = i === marked ? !isFalling : isNumber;
		const arrow = i === marked && (isFalling ? "\u00a0▾" : "\u00a0▴");
		const sorter = link({ ...state, sort: `${falls ? "-" : ""}${keys[i]}` }, title, arrow,
			unit && el("small", unit));

		return attrs(el(`th${classes[i]}`, attrs(sorter, { id: keys[i], title: help })),
			{ scope: "col", "aria-sort": i === marked && (isFalling ? "descending" : "ascending") });
	};

	/** @type {(content: Content, i: number) => HTMLElement} */
	const cell = (content, i) => {
		hasUnknown ||= content === UNKNOWN;
		return attrs(el(`td${classes[i]}`, content),
			{ "data-title": i > 0 && [columns[i].title, columns[i].unit].filter(Boolean).join(", ") });
	};

	const body = shown.map(row => el("tr", columns.map(({ show, value }, i) =>
		withBar(cell(show ? show(row) : `${value(row) ?? UNKNOWN}`, i),
			largest[i] && Number(value(row)) / largest[i]))));

	// A click anywhere in a row follows the link in its first cell.
	for (const row of body.filter(each => each.firstElementChild?.querySelector("a"))) {
		row.className = "leads";
		row.onclick = ({ target }) => {
			if (target instanceof Element && !target.closest("a") && getSelection()?.isCollapsed)
				row.firstElementChild?.querySelector("a")?.click();
		};
	}

	return el("div.table",
		attrs(el("table",
			el("thead", el("tr", columns.map(head))),
			el("tbody", body),
			extras.footer && el("tfoot", el("tr", columns.map(({ title }, i) => cell(extras.footer?.[title], i))))),
				{ id }),
		shown.length < rows.length && el("p", link({ ...state, rows: "all" }, `Show all ${count(rows.length)} rows`)),
		hasUnknown && el("p.note", "A dash means that the figure is unknown or does not apply. It does not mean zero."),
		extras.notes,
		attrs(el("details", el("summary", "What the columns mean"),
			definitions(columns.map(({ title, help }) => [title, help]))), { id: `${id}-help` }));
}

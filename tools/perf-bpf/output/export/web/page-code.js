// SPDX-License-Identifier: GPL-2.0-only
// The page's tables: the programs, and one function's source and instructions.

// A browser takes seconds to lay out many more. Of a longer listing, the sampled parts are shown.
const MOST_ROWS = 5000;

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Element} parent
 * @param {Tag} tag
 * @param {string} text
 * @param {string} className
 * @returns {HTMLElementTagNameMap[Tag]}
 */
function add(parent, tag, text = "", className = "") {
	const child = parent.appendChild(document.createElement(tag));

	child.textContent = text;
	if (className)
		child.className = className;
	return child;
}

/**
 * @param {Element} parent
 * @param {ReportData["columns"]} columns
 * @param {RecordingData} input
 * @param {(code: BpfFunction) => void} open
 */
function addPrograms(parent, columns, input, open) {
	const name = input.name === document.title ? "" : input.name;
	const facts = [name, input.host, input.kernel && `Linux ${input.kernel}`, input.arch, input.event];

	add(parent, "p", facts.filter(Boolean).join(" · "), "note");
	if (input.programs.length) {
		const table = add(add(parent, "div", "", "frame"), "table");
		const titles = add(table, "tr");

		for (const column of columns)
			add(titles, "th", column.title, column.isNumber ? "number" : "");

		for (const program of input.programs) {
			const code = input.functions.find(each => each.program && each.program === program.id);
			const row = add(table, "tr", "", code ? "opens" : "");

			columns.forEach((column, i) => {
				const cell = add(row, "td", "", column.isNumber ? "number" : "");

				add(cell, column.isName && code ? "button" : "span", program.cells[i]);
				cell.title = program.cells[i];
			});
			if (code)
				row.onclick = () => open(code);
		}
	}
	add(parent, "p", input.notes, "note");
}

/**
 * @param {ListingRow[]} rows
 * @returns {ListingRow[]}
 */
function shorten(rows) {
	const NEAR = 4;

	if (rows.length <= MOST_ROWS)
		return rows;

	const isKept = rows.map((_, i) => rows.slice(Math.max(i - NEAR, 0), i + NEAR).some(row => row[1]));

	return rows.flatMap((row, i) => (isKept[i] ? [row] : i && !isKept[i - 1] ? [] : [["gap", 0, 0, "", ""]]));
}

/**
 * @param {Element} table
 * @param {string} title
 * @param {ListingRow[]} rows
 * @param {number} whole
 * @param {string} line The text of the frame that led here.
 */
function addRows(table, title, rows, whole, line) {
	const titles = add(table, "tr");

	add(titles, "th", "TOTAL", "number");
	add(titles, "th", "SELF", "number");
	add(titles, "th");
	add(titles, "th", `${title} (% of this function)`);

	for (const [kind, total, self, place, text] of shorten(rows)) {
		const row = add(table, "tr", "", `is-${kind}`);
		const isSource = kind === "line" || kind === "block";
		const isUnderLine = kind === "call" || kind === "callee" || kind === "stage";

		for (const cost of [isUnderLine || (kind === "insn" && total === self) ? 0 : total, self]) {
			const cell = add(row, "td", cost ? percent(cost, whole) : "", "number");

			if (cost)
				cell.style.setProperty("--share", `${(100 * cost) / whole}%`);
		}
		add(row, "td", kind === "gap" ? "⋯" : place, "place");
		add(row, "td", isUnderLine ? `${percent(total, whole).padStart(6)} ${text}` : text);
		row.classList.toggle("chosen", isSource && place !== "" && `${line} `.startsWith(`${place} `));
	}
}

/**
 * @param {BpfFunction} code
 * @returns {string} As in "flow.bpf.c:58".
 */
function hottestLine({ source }) {
	const lines = source.filter(([kind]) => kind === "line");

	return lines.sort((a, b) => b[1] - a[1])[0]?.[3] ?? "";
}

/**
 * @param {HTMLElement} pane
 * @param {BpfFunction} code
 * @param {{bytecode: boolean, insn: boolean}} shown
 * @param {string} line
 */
function showListing(pane, code, shown, line) {
	const rows = code.code.filter(([kind]) => (kind !== "bytecode" && kind !== "insn") || shown[kind]);

	pane.replaceChildren();
	const table = add(pane, "table");

	addRows(table, "SOURCE", code.source, code.total, line);
	if (!code.code.length)
		add(pane, "p", "The recording lacks this function's code.", "note");
	else if (shown.bytecode || shown.insn)
		addRows(table, "INSTRUCTIONS", rows, code.total, line);

	const chosen = pane.querySelector(".chosen");

	pane.scrollTop = chosen instanceof HTMLElement ? chosen.offsetTop - pane.clientHeight / 3 : 0;
}

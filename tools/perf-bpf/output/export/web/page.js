// SPDX-License-Identifier: GPL-2.0-only
// Ties the page together. Text from a recording only ever becomes textContent.
{
	/** @type {(id: string) => HTMLElement} */
	const byId = id => /** @type {HTMLElement} */ (document.getElementById(id));
	/** @type {(id: string) => HTMLInputElement} */
	const control = id => /** @type {HTMLInputElement} */ (byId(id));

	/** @type {ReportData} */
	const data = JSON.parse(byId("data").textContent ?? "");
	const functions = data.inputs.flatMap(input => input.functions);
	const chooser = /** @type {HTMLSelectElement} */ (byId("function"));
	let chosenLine = "";

	const showCode = () => {
		const code = functions[chooser.selectedIndex];
		const shown = { bytecode: control("bytecode").checked, insn: control("jit").checked };

		control("bytecode").disabled = !code.code.some(([kind]) => kind === "bytecode");
		showListing(byId("listing"), code, shown, chosenLine || hottestLine(code));
	};

	/** @type {(code: BpfFunction, line?: string) => void} */
	const openCode = (code, line = "") => {
		chooser.selectedIndex = functions.indexOf(code);
		chosenLine = line;
		showCode();
		chooser.scrollIntoView({ block: "nearest" });
	};

	/** @type {(node: FlameNode) => void} */
	const describe = ({ name, total }) => {
		byId("status").textContent =
			`${percent(total, graph.root.total)} of ${control("bpf-only").checked ? "BPF's" : "all"} ${data.unit}, ${total} ${data.unit}: ${name.text}`;
	};

	/**
	 * A helper opens the function that called it.
	 * @type {(node: FlameNode) => void}
	 */
	const followZoom = node => {
		/** @type {FlameNode | null} */
		let at = node;
		let line = "";

		control("reset").disabled = node === graph.root;
		describe(node);
		for (; at && (at.name.kind !== "bpf" || at.name.text.endsWith(" (inlined)")); at = at.parent)
			line = at.name.kind === "line" ? at.name.text : line;

		const code = functions.find(each => each.symbol === at?.name.text);

		if (code)
			openCode(code, line);
	};

	const tree = () =>
		buildTree(data, { isBpfOnly: control("bpf-only").checked, showsLines: control("lines").checked });

	const search = () => {
		const text = control("search").value;

		graph.search(text);
		byId("found").textContent = text && percent(graph.totalFound(), graph.root.total);
	};

	byId("heading").textContent = document.title;
	for (const input of data.inputs) {
		addPrograms(byId("programs"), data.columns, input, openCode);
		for (const code of input.functions) {
			const where = data.inputs.length > 1 ? `, ${input.name}` : "";

			add(chooser, "option", `${code.name} (${code.type}, id ${code.program}${where}): ${code.total} ${data.unit}`);
		}
	}
	byId("code").hidden = !functions.length;
	if (functions.length)
		showCode();

	control("lines").checked = data.showsLines;
	control("bpf-only").checked = control("bpf-only").disabled = data.isBpfOnly;
	const graph = new FlameGraph(byId("flames"), tree(), { point: describe, zoom: followZoom });

	graph.zoom(graph.root);
	// The first drawing may have brought a scroll bar.
	graph.draw();

	chooser.onchange = () => openCode(functions[chooser.selectedIndex]);
	byId("bytecode").onchange = byId("jit").onchange = showCode;
	byId("search").oninput = search;
	byId("reset").onclick = () => graph.zoom(graph.root);
	byId("lines").onchange = byId("bpf-only").onchange = () => {
		graph.setRoot(tree());
		search();
	};
	addEventListener("keydown", event => {
		if (event.key === "Escape" && event.target !== byId("search")) {
			graph.zoom(graph.root);
		} else if (event.key === "/" && event.target !== byId("search")) {
			event.preventDefault();
			byId("search").focus();
		}
	});
}

// SPDX-License-Identifier: GPL-2.0-only
// check.js BROWSER FILE [PATTERN]: runs the checks of FILE in one browser, on the pages in the current folder.
// Each starts at 1366x768.
"use strict";
const { Reader } = require("./reader.js");

async function main(command, file, pattern = "") {
	const reader = await Reader.start(command);

	for (const [name, check] of Object.entries(require(`./${file}`)).filter(([each]) => each.match(pattern))) {
		try {
			await reader.resize(1366, 768);
			await check(reader);
		} catch (error) {
			console.log(`FAIL ${name}: ${error.stack.split("\n").filter(line => !line.includes("node:")).join("\n")}`);
			console.log(`On the screen: ${await reader.see("h2, h3, p, tr, output, .frame, text")}`);
			process.exitCode = 1;
		}
	}
	await reader.browser.close();
}

main(...process.argv.slice(2));

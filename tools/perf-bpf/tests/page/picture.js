// SPDX-License-Identifier: GPL-2.0-only
// picture.js CHROMIUM PAGE PICTURE: makes the README's picture, of the summary and then the program. PAGE is from
//   perf-bpf export -i tests/fixtures/lb.data --source-dir tests/fixtures -o PAGE
"use strict";
const fs = require("fs");
const { Reader } = require("./reader.js");

const WIDTH = 1280;

async function main(command, page, picture) {
	const reader = await Reader.start(command), parts = [["#", 578], ["#program=balance", 560]];
	let html = '<body style="margin: 0; display: grid; gap: 10px; background: #8c959f">';

	for (const [address, height] of parts) {
		await reader.resize(WIDTH, 1400);
		await reader.open(page, address);
		html += `<div style="height: ${height}px; background: url(data:image/png;base64,${await reader.browser.screenshot()})"></div>`;
	}
	fs.writeFileSync("picture.html", html);
	await reader.resize(WIDTH, parts.reduce((sum, [, height]) => sum + height + 10, -10));
	await reader.open("picture.html");
	await reader.screenshot(picture);
	await reader.browser.close();
}

main(...process.argv.slice(2));

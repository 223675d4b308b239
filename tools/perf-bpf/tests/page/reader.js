// SPDX-License-Identifier: GPL-2.0-only
// Uses a page as its reader does: finds things by their text, and only if they are on the screen.
"use strict";
const fs = require("fs");
const { pathToFileURL } = require("url");
const { pause, startBrowser } = require("./browser.js");

const PATIENCE_MS = 20000;

// These run in the page.
const IN_PAGE = {
	// The middle of its first line, unless that is off the screen, scrolled out of a pane, or covered.
	middleOf(element) {
		const box = Array.from(element.getClientRects()).find(({ width, height }) => width && height);
		const point = box && { x: box.left + box.width / 2, y: box.top + box.height / 2 };

		return point && element.contains(document.elementFromPoint(point.x, point.y)) ? point : null;
	},
	textOf(element) {
		return (element.innerText ?? element.textContent).replace(/\s+/g, " ").trim();
	},
	visible(selector, pattern) {
		return Array.from(document.querySelectorAll(selector)).filter(each =>
			new RegExp(pattern).test(this.textOf(each)) && this.middleOf(each));
	},
	// Text that is lost to the side: off the window, or cut by a box that is not meant to cut.
	cutOff() {
		const width = document.documentElement.clientWidth;
		const isCut = element => element.getBoundingClientRect().right > width + 1 ||
			(element.matches(".pane, aside") && element.scrollWidth > element.clientWidth + 1);

		return [...(document.documentElement.scrollWidth > width ? ["the page"] : []),
			...Array.from(document.querySelectorAll("body *:not(option)")).filter(isCut).map(each =>
				this.textOf(each).slice(0, 40))];
	},
	// The lowest contrast between a text and what is behind it, by WCAG's formula.
	leastContrast() {
		const parts = colour => colour.match(/[\d.]+/g).map(Number);
		const luminance = colour => parts(colour).slice(0, 3).map(value => ((value / 255 + 0.055) / 1.055) ** 2.4)
			.reduce((sum, value, i) => sum + value * [0.2126, 0.7152, 0.0722][i], 0.05);
		const behind = element => (parts(getComputedStyle(element).backgroundColor)[3] === 0 ?
			behind(element.parentElement) : getComputedStyle(element).backgroundColor);

		return Math.min(...Array.from(document.querySelectorAll("body :not(script, noscript, select, option)"))
			.filter(element => Array.from(element.childNodes).some(node => node.nodeType === 3 && node.data.trim()))
			.map(element => luminance(getComputedStyle(element).color) / luminance(behind(element)))
			.map(ratio => Math.max(ratio, 1 / ratio)));
	},
};

class Reader {
	static async start(command) {
		return Object.assign(new Reader(), { browser: await startBrowser(command) });
	}

	// Calls a function in the page, with IN_PAGE as its first argument.
	run(code, ...args) {
		return this.browser.evaluate(`(${code})({${Object.values(IN_PAGE).join(",")}}, ...${JSON.stringify(args)})`);
	}

	// Polls for a true result. A page that is loading may not answer.
	async until(what, code, ...args) {
		for (const end = Date.now() + PATIENCE_MS; Date.now() < end; await pause(10)) {
			const result = await this.run(code, ...args).catch(() => false);

			if (result)
				return result;
		}
		throw new Error(`waited in vain for ${what}, at ${await this.address()}`);
	}

	// Until the page has handled its address, which must not be @left any more.
	settle(left = null) {
		return this.until("a new view", (_, old) =>
			location.hash !== old && document.documentElement.dataset.handled === location.hash, left);
	}

	// Loads it afresh, as from a link in a message.
	async open(file, hash = "") {
		const url = `${pathToFileURL(file)}?${(this.nrOpened = (this.nrOpened ?? 0) + 1)}`;

		await this.browser.navigate(url + hash);
		await this.until(file, (_, wanted) => location.href.startsWith(wanted) && document.readyState === "complete",
			url);
		await this.run(() => {
			const note = () => (document.documentElement.dataset.handled = location.hash);

			window.addEventListener("hashchange", note);
			note();
		});
	}

	// Changes the address of the page that is open.
	async visit(hash) {
		await this.run((_, to) => void (location.hash = to), hash);
		await this.settle();
	}

	async resize(width, height) {
		await this.browser.resize(width, height);
		await this.until("the new size", (_, across, down) => innerWidth === across && innerHeight === down, width,
			height);
	}

	async history(step) {
		const before = await this.address();

		await this.run((_, by) => history.go(by), step);
		await this.settle(before);
	}

	address() {
		return this.run(() => location.hash);
	}

	// The texts of those that are on the screen.
	see(selector, pattern = /(?:)/) {
		return this.run((page, ...args) => page.visible(...args).map(page.textOf), selector, pattern.source);
	}

	// The same, of all that scrolling would bring there.
	read(selector) {
		return this.run((page, wanted) => Array.from(document.querySelectorAll(wanted))
			.filter(each => each.getClientRects().length).map(page.textOf), selector);
	}

	// Where the first such thing is. It fails unless that comes onto the screen.
	box(selector, pattern = /(?:)/) {
		return this.until(`${selector} with ${pattern} on the screen`, (page, ...args) => {
			const [element] = page.visible(...args), { left, width } = element.getBoundingClientRect();

			return { ...page.middleOf(element), left, width };
		}, selector, pattern.source);
	}

	// For a click that leaves the address as it is.
	async poke(selector, pattern) {
		const point = await this.box(selector, pattern);

		await this.browser.drag(point, point);
	}

	async click(selector, pattern) {
		const before = await this.address();

		await this.poke(selector, pattern);
		await this.settle(before);
	}

	// As in press("Tab", "Shift+ArrowRight", ..."text").
	async press(...keys) {
		for (const key of keys) {
			await this.browser.press(key.replace(/^Shift\+/, ""), key.startsWith("Shift+"));
			await this.settle();
		}
	}

	async screenshot(file) {
		fs.writeFileSync(file, await this.browser.screenshot(), "base64");
	}
}

exports.Reader = Reader;

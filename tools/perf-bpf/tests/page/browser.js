// SPDX-License-Identifier: GPL-2.0-only
// Starts Chromium or Firefox without a window, and uses it with real mouse and key events. It speaks their own
// protocols, which needs nothing but Node: DevTools' over a pipe, and Marionette's over a local socket.
"use strict";
const { spawn } = require("child_process");
const { once } = require("events");
const fs = require("fs");
const net = require("net");
const path = require("path");

const pause = ms => new Promise(resolve => setTimeout(resolve, ms));

// Matches answers with the requests that wait for them.
class Requests {
	#waiting = new Map();
	#lastId = 0;

	send(write) {
		return new Promise((resolve, reject) => {
			this.#waiting.set(++this.#lastId, { resolve, reject });
			write(this.#lastId);
		});
	}

	answer(id, error, result) {
		this.#waiting.get(id)?.[error ? "reject" : "resolve"](error ? new Error(error.message) : result);
		this.#waiting.delete(id);
	}
}

function launch(command, args, folder, pipes = []) {
	const log = fs.openSync(path.join(folder, "log"), "w");
	const child = spawn(command, args, { stdio: ["ignore", log, log, ...pipes] });

	const died = () => {
		throw new Error(`the browser has gone:\n${fs.readFileSync(path.join(folder, "log"))}`);
	};

	child.on("exit", died);
	process.on("exit", () => child.kill());
	return { child, ended: () => once(child.off("exit", died), "exit") };
}

async function startChromium(command, folder) {
	const flags = ["--headless", "--disable-gpu", "--disable-quic", "--no-first-run", "--disable-background-networking",
		"--disable-component-update", "--disable-sync", "--host-resolver-rules=MAP * ~NOTFOUND",
		// These save it a new process or frame for each page, and the keeping of old pages.
		"--disable-back-forward-cache", "--disable-features=RenderDocument,ProactivelySwapBrowsingInstance,PaintHolding",
		"--in-process-gpu", "--disable-software-rasterizer",
		"--remote-debugging-pipe", `--user-data-dir=${folder}`, ...(process.getuid() ? [] : ["--no-sandbox"])];
	const { child, ended } = launch(command, flags, folder, ["pipe", "pipe"]), requests = new Requests();
	let pending = "", sessionId;

	const send = (method, params = {}) =>
		requests.send(id => child.stdio[3].write(`${JSON.stringify({ id, method, params, sessionId })}\0`));

	child.stdio[4].setEncoding("utf8").on("data", text => {
		const messages = (pending + text).split("\0");

		pending = messages.pop();
		messages.map(message => JSON.parse(message)).forEach(({ id, error, result }) =>
			requests.answer(id, error, result));
	});

	const { targetId } = await send("Target.createTarget", { url: "about:blank" });

	({ sessionId } = await send("Target.attachToTarget", { targetId, flatten: true }));
	await send("Emulation.setFocusEmulationEnabled", { enabled: true });
	await send("Performance.enable", { timeDomain: "threadTicks" });

	const mouse = (type, { x, y }) => send("Input.dispatchMouseEvent", { type, x, y, button: "left", clickCount: 1 });

	return {
		navigate: url => send("Page.navigate", { url }),
		resize: (width, height) =>
			send("Emulation.setDeviceMetricsOverride", { width, height, deviceScaleFactor: 1, mobile: false }),
		scheme: value => send("Emulation.setEmulatedMedia", { features: [{ name: "prefers-color-scheme", value }] }),
		screenshot: async () => (await send("Page.captureScreenshot")).data,
		cpuTime: async () =>
			(await send("Performance.getMetrics")).metrics.find(({ name }) => name === "ThreadTime").value,
		async evaluate(expression) {
			const { result, exceptionDetails } = await send("Runtime.evaluate",
				{ expression, awaitPromise: true, returnByValue: true });

			if (exceptionDetails)
				throw new Error(result.description);
			return result.value;
		},
		async drag(from, to) {
			await mouse("mousePressed", from);
			if (to !== from)
				await mouse("mouseMoved", to);
			await mouse("mouseReleased", to);
		},
		async press(key, withShift) {
			const windowsVirtualKeyCode = { Tab: 9, Enter: 13, Escape: 27, ArrowLeft: 37, ArrowUp: 38, ArrowRight: 39,
				ArrowDown: 40 }[key];
			const event = { key, windowsVirtualKeyCode, modifiers: withShift ? 8 : 0 };

			await send("Input.dispatchKeyEvent",
				{ type: "keyDown", ...event, text: key === "Enter" ? "\r" : key.length === 1 ? key : "" });
			await send("Input.dispatchKeyEvent", { type: "keyUp", ...event });
		},
		async close() {
			const gone = ended();

			sessionId = undefined;
			send("Browser.close");
			await gone;
		},
	};
}

const FIREFOX_PREFERENCES = {
	"marionette.port": 0,
	"network.dns.disabled": true,
	"network.captive-portal-service.enabled": false,
	"network.connectivity-service.enabled": false,
	"browser.newtabpage.enabled": false,
	"browser.startup.page": 0,
	"dom.ipc.processPrelaunch.enabled": false,
	"toolkit.legacyUserProfileCustomizations.stylesheets": true,
	"layout.css.prefers-color-scheme.content-override": 0, // dark

	// Work that no check needs: keeping old pages and a history of visits, and animation.
	"browser.sessionhistory.max_total_viewers": 0,
	"fission.bfcacheInParent": false,
	"places.history.enabled": false,
	"browser.sessionstore.interval": 3600000,
	"browser.chrome.site_icons": false,
	"browser.translations.enable": false,
	"ui.prefersReducedMotion": 1,
	"general.smoothScroll": false,
	"widget.gtk.overlay-scrollbars.enabled": false,
	"layout.frame_rate": 15,
};

async function connectToFirefox(folder) {
	const portFile = path.join(folder, "MarionetteActivePort"), requests = new Requests();
	let pending = Buffer.alloc(0), port;

	while (!(port = fs.existsSync(portFile) && Number(fs.readFileSync(portFile))))
		await pause(50);

	const socket = net.connect(port, "127.0.0.1").setNoDelay();

	// A message is its length, a colon and JSON. The first is a greeting.
	socket.on("data", data => {
		pending = Buffer.concat([pending, data]);
		for (let colon, end; (colon = pending.indexOf(":")) > 0 &&
			(end = colon + 1 + Number(pending.subarray(0, colon))) <= pending.length;) {
			const message = JSON.parse(pending.subarray(colon + 1, end));

			pending = pending.subarray(end);
			if (Array.isArray(message))
				requests.answer(...message.slice(1));
		}
	});
	await once(socket, "data");

	return (command, params = {}) => requests.send(id => {
		const text = JSON.stringify([0, id, command, params]);

		socket.write(`${Buffer.byteLength(text)}:${text}`);
	});
}

async function startFirefox(command, folder) {
	fs.writeFileSync(path.join(folder, "user.js"),
		Object.entries(FIREFOX_PREFERENCES).map(pair => `user_pref(${JSON.stringify(pair).slice(1, -1)});\n`).join(""));

	// Its toolbars would keep the window wider than a phone.
	fs.mkdirSync(path.join(folder, "chrome"));
	fs.writeFileSync(path.join(folder, "chrome/userChrome.css"),
		":root, body, #browser, #tabbrowser-tabbox { min-width: 0 !important; } #navigator-toolbox { display: none !important; }");

	const { ended } = launch(command, ["--headless", "--marionette", "--no-remote", "--profile", folder], folder);
	const send = await connectToFirefox(folder);
	const act = (type, actions) => send("WebDriver:PerformActions", { actions: [{ type, id: type, actions }] });
	const move = ({ x, y }) => ({ type: "pointerMove", x: Math.round(x), y: Math.round(y) });
	const evaluate = async expression =>
		(await send("WebDriver:ExecuteScript", { script: `return ${expression}`, args: [] })).value;

	await send("WebDriver:NewSession");
	return {
		evaluate,
		navigate: url => send("WebDriver:Navigate", { url }),
		screenshot: async () => (await send("WebDriver:TakeScreenshot", { full: false })).value,
		async resize(width, height) {
			const [across, down] = await evaluate("[outerWidth - innerWidth, outerHeight - innerHeight]");

			await send("WebDriver:SetWindowRect", { width: width + across, height: height + down });
		},
		drag: (from, to) => act("pointer",
			[move(from), { type: "pointerDown", button: 0 }, move(to), { type: "pointerUp", button: 0 }]),
		press(key, withShift) {
			const codes = { Tab: "\ue004", Enter: "\ue007", Escape: "\ue00c", ArrowLeft: "\ue012", ArrowUp: "\ue013",
				ArrowRight: "\ue014", ArrowDown: "\ue015" };
			const keys = [...(withShift ? ["\ue008"] : []), codes[key] ?? key];

			return act("key", ["keyDown", "keyUp"].flatMap(type => keys.map(value => ({ type, value }))));
		},
		async close() {
			const gone = ended();

			send("Marionette:Quit", { flags: ["eForceQuit"] });
			await gone;
		},
	};
}

// Its profile goes in a new folder under the current one.
exports.startBrowser = command =>
	(command.includes("firefox") ? startFirefox : startChromium)(command, path.resolve(fs.mkdtempSync("browser-")));
exports.pause = pause;

import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtemp, rm } from "node:fs/promises";
import { join } from "node:path";
import { createInterface } from "node:readline";
import CDP from "chrome-remote-interface";
import { chromeFlags } from "../../activities/browser/hosts/flags.js";
import { CHROME, findProgram } from "../../worker/programs.js";
import { BrowserSettings } from "../../workflows/contract/task.js";
import { signalAll } from "../support/command.js";

const SETTINGS = BrowserSettings.parse({});
/** Far more than a row or the mix takes. */
const LIFETIME_MS = 300_000;
const MOST_CAPTURES = 20;

/** The baseline: Lumen's Chrome and flags over bare CDP. It waits for nothing but a page's load. */
export async function openBareChrome(rig, url) {
  const folder = await mkdtemp(join(rig.dir, "chrome-"));
  const chrome = spawn(await findProgram(CHROME, process.env), chromeFlags(SETTINGS, folder), {
    cwd: folder,
    env: { ...process.env, TMPDIR: ".", CHROME_CONFIG_HOME: folder },
    detached: true,
    timeout: LIFETIME_MS,
    stdio: ["ignore", "ignore", "pipe"],
  });
  const exited = once(chrome, "exit");
  let closing;
  const close = () =>
    (closing ??= (async () => {
      signalAll([{ pid: -chrome.pid }]);
      await exited;
      await rm(folder, { recursive: true, force: true, maxRetries: 10 });
    })());
  rig.defer(close);

  const cdp = await connectTo(await portOf(chrome));
  const metrics = { ...SETTINGS.viewport, deviceScaleFactor: 1, mobile: false };
  await Promise.all([cdp.Page.enable(), cdp.Emulation.setDeviceMetricsOverride(metrics)]);
  /** Carries out a move, and takes the screenshot that a model would be sent next. */
  async function step(move) {
    const loads = move.name === "navigate" || move.loads;
    const loaded = loads && Promise.race([cdp.Page.loadEventFired(), exited]);
    await Promise.all([loaded, ...send(cdp, move)]);
    await capture(cdp);
  }
  await step({ name: "navigate", input: { url } });
  return { step, close };
}

/** On a busy machine, a page that has loaded may have nothing to show yet. */
async function capture({ Page }) {
  for (let tries = 1; ; tries++) {
    try {
      return await Page.captureScreenshot({ format: "png", optimizeForSpeed: true });
    } catch (error) {
      if (!(error instanceof CDP.ProtocolError) || tries === MOST_CAPTURES) throw error;
    }
  }
}

async function portOf(chrome) {
  for await (const line of createInterface(chrome.stderr)) {
    const port = /^DevTools listening on ws:\/\/[\d.]+:(\d+)/.exec(line)?.[1];
    if (port) return (chrome.stderr.resume(), Number(port));
  }
  throw new Error("The baseline's Chrome ended before it listened.");
}

async function connectTo(port) {
  const address = { host: "127.0.0.1", port };
  // The first tab may come a moment after the port.
  const tab = (await CDP.List(address)).find(({ type }) => type === "page");
  return CDP({ ...address, local: true, target: tab ?? (await CDP.New(address)) });
}

function send({ Input, Page }, { kind, x, y, ...move }) {
  const mouse = (type, more) => Input.dispatchMouseEvent({ type, x, y, ...more });
  const press = (key, text) => [
    Input.dispatchKeyEvent({ type: "keyDown", key, text }),
    Input.dispatchKeyEvent({ type: "keyUp", key }),
  ];
  const left = { button: "left", clickCount: 1 };
  switch (kind) {
    case "click":
      return [mouse("mouseMoved"), mouse("mousePressed", left), mouse("mouseReleased", left)];
    case "type":
      return [...move.text].flatMap((letter) => press(letter, letter));
    case "key":
      return press(move.chord);
    case "scroll":
      return [mouse("mouseWheel", { deltaX: 0, deltaY: move.pixels })];
    default:
      return [Page.navigate(move.input)];
  }
}

import { spawn, type ChildProcess } from "node:child_process";
import { once } from "node:events";
import { mkdir, open, readFile, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { hasDisplay } from "../../../common/display.js";
import { unlessCode, unlessMissing } from "../../../common/errors.js";
import { registerOwnPort } from "../../../common/own-ports.js";
import { killStartedWith } from "../../../common/processes.js";
import type { Variables } from "../../../common/variables.js";
import { countdown } from "../../../common/waiting.js";
import type { BrowserSettings } from "../../../workflows/contract/task.js";
import { isGuarded } from "../guards/rules.js";
import { loadBrowserLibraries } from "../libraries.js";
import type { HostContext } from "../state.js";
import { chromeFlags, preferences, profileFlag } from "./flags.js";
import { GuardProxy, upstreamProxyOf } from "./guard-proxy.js";
import type { Host } from "./host.js";
import { userAgentFor } from "./user-agent.js";

const LAUNCH_MS = 45_000;

/** Chrome runs untrusted code, so it is given no key and no secret. */
const INHERITED =
  /^(PATH|HOME|USER|LANG|LANGUAGE|LC_\w+|TZ|DISPLAY|WAYLAND_DISPLAY|XAUTHORITY|XDG_\w+|FONTCONFIG_\w+|LD_LIBRARY_PATH|CHROME_DEVEL_SANDBOX)$/;

/**
 * For a link such as `tel:`, Chrome on Linux asks this program whether Chrome itself handles the
 * scheme. On "yes" it drops the link. Otherwise it starts another application, or shows a prompt that
 * blocks all input. No flag turns that off, and a page script cannot stop a redirect or a new frame.
 */
const CLAIM_SCHEMES = "#!/bin/sh\necho yes\n";

export const downloadsIn = (folder: string): string => join(folder, "downloads");
export const crashesIn = (folder: string): string => join(folder, "crashes");
const profileIn = (folder: string): string => join(folder, "profile");
const binIn = (folder: string): string => join(folder, "bin");
const logIn = (folder: string): string => join(folder, "chrome.log");

/** Needs no record, so it also ends a launch that a crash cut short. */
export function killChromeIn(folder: string): Promise<void> {
  return killStartedWith(profileFlag(profileIn(folder)));
}

export function needsProxy(context: HostContext): boolean {
  return isGuarded(context.run.settings) || upstreamProxyOf(context) !== undefined;
}

/** A Chrome of the owner's own, which outlives the process that starts it. */
export const local: Host = {
  async start(context, signal) {
    const { record, folder } = context.recordFile;
    const proxy = needsProxy(context) ? await GuardProxy.start(context) : undefined;
    try {
      record.proxyPort = proxy?.port;
      const address = await launchChrome(context, { folder, proxyPort: proxy?.port }, signal);
      Object.assign(record, address);
      return { endpoint: address.endpoint, proxy };
    } catch (error) {
      await proxy?.close();
      throw error;
    }
  },

  async reconnect(context) {
    const { endpoint, proxyPort } = context.recordFile.record;
    if (!endpoint) return undefined;
    if (!proxyPort) return { endpoint };
    // If the port is taken, this Chrome would send its requests to its holder, such as a frozen worker.
    const proxy = await unlessCode(["EADDRINUSE"], GuardProxy.start(context));
    return proxy && { endpoint, proxy };
  },

  stop: ({ recordFile }) => killChromeIn(recordFile.folder),
};

interface LaunchOptions {
  folder: string;
  proxyPort?: number;
  /** It opens no tab, and will hold the browser contexts of several rows. */
  isShared?: boolean;
}

interface ChromeConfig {
  program: string;
  variables: Variables;
  browser: BrowserSettings;
}

interface ChromeAddress {
  endpoint: string;
  pid?: number;
}

export async function launchChrome(
  { deps, run }: HostContext,
  options: LaunchOptions,
  signal: AbortSignal,
): Promise<ChromeAddress> {
  const program = await deps.findChrome();
  const config = { program, variables: deps.variables, browser: run.settings.browser };
  const address = await startChrome(config, options, signal);
  await registerOwnPort(deps.home, Number(new URL(address.endpoint).port), address.pid);
  return address;
}

export async function startChrome(
  config: ChromeConfig,
  options: LaunchOptions,
  signal: AbortSignal,
): Promise<ChromeAddress> {
  const chrome = await spawnChrome(config, options);
  const [endpoint] = await Promise.all([
    endpointOf(chrome, options.folder, signal),
    loadBrowserLibraries(),
  ]);
  return { endpoint, pid: chrome.pid };
}

async function spawnChrome(
  { program, variables, browser }: ChromeConfig,
  { folder, proxyPort, isShared }: LaunchOptions,
): Promise<ChildProcess> {
  if (!browser.headless && !hasDisplay(variables)) {
    throw new Error(
      "there is no display for its window. Set DISPLAY, or leave --headed out and watch it in `lumen ui`.",
    );
  }
  const profile = profileIn(folder);
  const temporary = join(folder, "tmp");
  for (const path of [join(profile, "Default"), temporary, downloadsIn(folder)]) {
    await mkdir(path, { recursive: true, mode: 0o700 });
  }
  await writeFile(
    join(profile, "Default", "Preferences"),
    JSON.stringify(preferences(downloadsIn(folder))),
  );
  const userAgent = await userAgentFor(program, browser);
  await mkdir(binIn(folder), { recursive: true, mode: 0o700 });
  if (browser.headless)
    await writeFile(join(binIn(folder), "xdg-settings"), CLAIM_SCHEMES, { mode: 0o700 });
  const log = await open(logIn(folder), "w", 0o600);
  try {
    const chrome = spawn(
      program,
      chromeFlags({ ...browser, userAgent }, profile, proxyPort, isShared),
      {
        cwd: temporary,
        env: environment(variables, folder, browser),
        detached: true,
        stdio: ["ignore", "ignore", log.fd],
      },
    );
    chrome.unref();
    await once(chrome, "spawn");
    return chrome;
  } finally {
    await log.close();
  }
}

function environment(
  variables: Variables,
  folder: string,
  { timezone }: BrowserSettings,
): Variables {
  return {
    ...Object.fromEntries(Object.entries(variables).filter(([name]) => INHERITED.test(name))),
    ...(timezone && { TZ: timezone }),
    PATH: [binIn(folder), variables.PATH ?? "/usr/bin:/bin"].join(":"),
    // Relative, because Chrome binds a socket under it, and a socket's path holds about 100 bytes.
    TMPDIR: ".",
    CHROME_CONFIG_HOME: folder,
    BREAKPAD_DUMP_LOCATION: crashesIn(folder),
  };
}

async function endpointOf(
  chrome: ChildProcess,
  folder: string,
  signal: AbortSignal,
): Promise<string> {
  const file = join(profileIn(folder), "DevToolsActivePort");
  for (const left = countdown(LAUNCH_MS); left() > 0; await sleep(10, undefined, { signal })) {
    const [port, path] = (await unlessMissing(readFile(file, "utf8")))?.split("\n") ?? [];
    if (path) return `ws://127.0.0.1:${port}${path}`;
    if (chrome.exitCode !== null || chrome.signalCode !== null) {
      throw new Error(`Chrome ended at once: ${causeIn(await readFile(logIn(folder), "utf8"))}`);
    }
  }
  throw new Error(`Chrome did not start in ${LAUNCH_MS / 1000} s`);
}

function causeIn(log: string): string {
  // Chrome's own advice is `--no-sandbox`, which Lumen does not offer.
  if (log.includes("No usable sandbox")) {
    return "its sandbox cannot start. Allow this user to make user namespaces, which AppArmor or a container may forbid, or install a Chrome with a sandbox helper, such as Debian's chromium-sandbox.";
  }
  if (/SingletonLock: Permission denied/.test(log)) {
    return "it may not write its profile under LUMEN_HOME. A snap, such as Ubuntu's Chromium, cannot use a hidden folder: run `lumen setup`, which finds or installs another Chrome.";
  }
  const lines = log.trim().split("\n").slice(-2);
  return lines.map((line) => line.replace(/^\[.*?\] /, "")).join(" ") || "it gave no reason";
}

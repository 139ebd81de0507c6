import type { OpenRequest } from "../../workflows/contract/browser.js";
import type { RunContext } from "../dependencies.js";
import type { Browser } from "./browser.js";
import type { Browsers } from "./browsers.js";
import { CdpError, unlessRefused } from "./cdp.js";
import { saveCheckpoint } from "./checkpoint.js";
import { checkpointOfLogin } from "./logins.js";
import { webUrl } from "./navigation.js";
import { Refusal } from "./refusal.js";
import { load, restore } from "./restore.js";

export async function openBrowser(
  browsers: Browsers,
  run: RunContext,
  request: OpenRequest,
  signal: AbortSignal,
): Promise<Browser> {
  const { owner, previousId: id, checkpoint, startUrl } = request;
  const previous = id === undefined ? undefined : await browsers.find(run, { owner, id }, signal);
  const alive = previous && (await unlessRefused(previous.camera.capture().then(() => previous)));
  const kept = alive?.suitsRun ? alive : undefined;
  // A session's next run may have guards that its browser was not started for.
  const latest = alive && !kept ? await unlessRefused(saveCheckpoint(alive)) : undefined;
  const origin = kept
    ? undefined
    : (latest ?? checkpoint ?? (await checkpointOfLogin(browsers.deps.store, run)));
  const browser = kept ?? (await browsers.start(run, owner, signal));
  if (origin) await tolerating(browser, restore(browser, origin, signal));
  if (latest) browser.note("The browser was restarted for this task, so unsaved input is gone.");
  if (startUrl) await tolerating(browser, visitStart(browser, startUrl, signal));
  browser.record.usable = true;
  await browser.save();
  return browser;
}

async function visitStart(browser: Browser, startUrl: string, signal: AbortSignal): Promise<void> {
  await load(browser, webUrl(startUrl), signal);
}

/** A page that will not open is no reason to have no browser: the first screenshot judges it. */
async function tolerating(browser: Browser, opening: Promise<void>): Promise<void> {
  try {
    await opening;
  } catch (error) {
    if (!(error instanceof Refusal || error instanceof CdpError) || browser.connection.closed)
      throw error;
    browser.note(`A page could not be opened: ${error.message}`);
  }
}

import { unlessThrown } from "../../common/errors.js";
import type { BlobKey } from "../../workflows/contract/blob.js";
import { ActionError } from "./action-error.js";
import type { Browser } from "./browser.js";
import { Checkpoint, type Items, type SavedDatabases, type SavedTab } from "./checkpoint.js";
import { addCookies } from "./cookies.js";
import { go, visit } from "./navigation.js";
import { answerDialog } from "./page/dialogs.js";
import { addDatabases } from "./page/indexed-db.js";
import { addItems, scrollPage } from "./page/state.js";
import type { Tab } from "./page/tab.js";
import { unseal } from "./sealing.js";
import { withSettle } from "./settle.js";

/** Builds a checkpoint's pages in a new browser. */
export async function restore(browser: Browser, key: BlobKey, signal: AbortSignal): Promise<void> {
  const { secrets } = browser.run;
  const checkpoint = await browser.deps.store.getJson(key, Checkpoint);
  await addCookies(
    browser,
    checkpoint.cookies.map((cookie) => ({ ...cookie, value: unseal(cookie.value, secrets) })),
  );
  for (const [origin, items] of checkpoint.localStorage) {
    await fillStorage(browser, origin, "localStorage", items, signal);
  }
  for (const [origin, saved] of checkpoint.indexedDB) {
    await fillDatabases(browser, origin, saved, signal);
  }
  const shown = checkpoint.tabs.map(({ url }) => URL.parse(unseal(url, secrets))?.origin);
  for (const [origin, items] of checkpoint.sessionStorage) {
    if (!shown.includes(origin))
      await fillStorage(browser, origin, "sessionStorage", items, signal);
  }
  await showTabs(browser, checkpoint.tabs, [await browser.tabs.current()], signal);
  browser.record.checkpoint = key;
}

/** Brings the tabs back, with today's cookies and storage. */
export async function rollBack(browser: Browser, key: BlobKey, signal: AbortSignal): Promise<void> {
  const { tabs } = await browser.deps.store.getJson(key, Checkpoint);
  for (const extra of browser.tabs.all.slice(Math.max(1, tabs.length)))
    await browser.tabs.close(extra);
  const kept = [...browser.tabs.all];
  // A tab that is still open has newer session storage than the checkpoint.
  const wanted = tabs.map((tab, index) => (kept[index] ? { ...tab, sessionStorage: [] } : tab));
  await showTabs(browser, wanted, kept, signal);
}

/** Loads a page afresh by GET, over any dialog. A failure is a note for the model. */
export async function load(browser: Browser, url: string, signal: AbortSignal): Promise<void> {
  const tab = await browser.tabs.current();
  try {
    if (tab.dialog) await answerDialog(tab, false);
    await withSettle(browser, signal, () => visit(tab, url));
    if (tab.dialog?.type === "beforeunload")
      await withSettle(browser, signal, () => answerDialog(tab, true));
  } catch (error) {
    if (!(error instanceof ActionError)) throw error;
    browser.note(error.message);
  }
}

async function showTabs(
  browser: Browser,
  saved: SavedTab[],
  tabs: Tab[],
  signal: AbortSignal,
): Promise<void> {
  for (const [index, { url: sealed, scroll, sessionStorage }] of saved.entries()) {
    const tab = (tabs[index] ??= await browser.tabs.open());
    browser.tabs.focus(tab);
    const url = unseal(sealed, browser.run.secrets);
    const isWeb = /^https?:/.test(url);
    if (isWeb)
      await fillStorage(browser, new URL(url).origin, "sessionStorage", sessionStorage, signal);
    // Going to a fragment of the page that is showing would not load it again.
    if (!isWeb || url.includes("#")) await load(browser, "about:blank", signal);
    if (isWeb) await load(browser, url, signal);
    await tab.session.sendMayFail("Page.resetNavigationHistory");
    if (scroll.x || scroll.y)
      await withSettle(browser, signal, () => tab.evaluate(scrollPage, scroll));
  }
  browser.tabs.focus(tabs[saved.findIndex(({ active }) => active)] ?? tabs[0]);
}

async function fillStorage(
  browser: Browser,
  origin: string,
  kind: "localStorage" | "sessionStorage",
  items: Items,
  signal: AbortSignal,
): Promise<void> {
  if (items.length === 0) return;
  const { secrets } = browser.run;
  const entries = items.map(([key, value]): [string, string] => [
    unseal(key, secrets),
    unseal(value, secrets),
  ]);
  await atOrigin(browser, origin, signal, (tab) => tab.evaluate(addItems, origin, kind, entries));
}

async function fillDatabases(
  browser: Browser,
  origin: string,
  { databases }: SavedDatabases,
  signal: AbortSignal,
): Promise<void> {
  if (databases.length === 0) return;
  const { secrets } = browser.run;
  const dumps = databases.map(({ name, layout, texts }) => ({
    name: unseal(name, secrets),
    layout,
    texts: texts.map((text) => unseal(text, secrets)),
  }));
  await atOrigin(browser, origin, signal, (tab) => tab.evaluate(addDatabases, origin, dumps));
}

/** Storage is written from an empty page that stands in for the origin, so the site sees nothing. */
async function atOrigin(
  browser: Browser,
  origin: string,
  signal: AbortSignal,
  write: (tab: Tab) => Promise<unknown>,
): Promise<void> {
  const tab = await browser.tabs.current();
  await browser.guard.interception.withStubResponse(tab.session, 200, async () => {
    await load(browser, `${origin}/.lumen-restore`, signal);
    await write(tab);
  });
}

export async function reloadPage(browser: Browser, signal: AbortSignal): Promise<void> {
  const reloading = withSettle(browser, signal, (tab) => go(tab, "reload"));
  // The next screenshot tells whether the site is still down.
  await unlessThrown(ActionError, reloading);
}

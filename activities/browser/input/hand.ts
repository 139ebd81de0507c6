import type { Protocol } from "devtools-protocol";
import type { Attempt } from "../../dependencies.js";
import type { Browser } from "../browser.js";
import type { Tab } from "../page/tab.js";
import { MODIFIER_BITS, type Key } from "./keys.js";

/** What stays pressed from one action to the next. */
export interface Held {
  keys: Map<string, Key>;
  buttons: Set<Protocol.Input.MouseButton>;
}

/** One action's means of reaching a tab. */
export interface Hand {
  browser: Browser;
  tab: Tab;
  signal: AbortSignal;
  /** To be awaited before each input, so that a worker that was replaced sends no more. */
  check(): Promise<void>;
}

export function nothingHeld(): Held {
  return { keys: new Map(), buttons: new Set() };
}

export function handOn(browser: Browser, tab: Tab, attempt: Attempt): Hand {
  const check = async (): Promise<void> => {
    await attempt.checkLease();
    attempt.signal.throwIfAborted();
  };
  return { browser, tab, signal: attempt.signal, check };
}

export function modifiersOf({ keys }: Held): number {
  return [...keys.values()].reduce((bits, { key }) => bits | (MODIFIER_BITS[key] ?? 0), 0);
}

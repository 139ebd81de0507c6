import { z } from "zod";
import { jsonOrText } from "../../model/text.js";
import type { Session } from "../cdp.js";
import { pasteInto, reportCopies } from "../page/clipboard.js";
import { focusedElement, ifReachable } from "../page/focus.js";
import type { Tab } from "../page/tab.js";

const MARKER = "lumen-copy:";

const Copied = z.record(z.string(), z.string());

/**
 * A clipboard for one browser context, since Chrome has one for all of them. Pages report what they
 * copy, a paste is made from that, and Chrome's own clipboard is never read. It is only in memory.
 */
export class ContextClipboard {
  private report?: string;

  /** Chrome repeats a page's console to a new session, so a copy there outlives its worker. */
  watch(session: Session): Promise<unknown> {
    session.on("Console.messageAdded", ({ message: { text } }) => {
      if (text.startsWith(MARKER)) this.report = text.slice(MARKER.length);
    });
    return Promise.all([
      session.sendMayFail("Console.enable"),
      session.sendMayFail("Page.addScriptToEvaluateOnNewDocument", {
        source: `(${reportCopies})("${MARKER}");`,
        runImmediately: true,
      }),
    ]);
  }

  async paste(tab: Tab, asText: boolean): Promise<void> {
    await ifReachable(tab, async () => {
      const focus = await focusedElement(tab);
      await focus?.world.evaluateOn(focus.element, pasteInto, this.content(), asText);
    });
  }

  /** A page can write anything to its console. */
  private content(): z.infer<typeof Copied> {
    return Copied.safeParse(jsonOrText(this.report ?? "{}")).data ?? {};
  }
}

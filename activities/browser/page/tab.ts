import type { Protocol } from "devtools-protocol";
import type { BrowserSettings } from "../../../workflows/contract/task.js";
import {
  ANSWER_MS,
  CdpTimeout,
  unlessRefused,
  type Command,
  type Params,
  type Session,
} from "../cdp.js";
import { NOWHERE } from "../hosts/flags.js";
import { Refusal } from "../refusal.js";
import { within } from "../waiting.js";
import { Loading } from "./loading.js";
import { installProbe, PROBE, type Probe } from "./probe.js";
import { standingIn } from "./stand-in.js";
import { installStyles } from "./styles.js";

const PAGE_SCRIPT = `(${installProbe})(${PROBE}); (${installStyles})(${PROBE});`;

/** A page that is taken over during a navigation answers only when its server does. */
const HELD_MS = 300_000;

export interface Chooser {
  session: Session;
  backendNodeId: number;
}

/** One tab: its frames, and what is going on in it that a screenshot does not show. */
export class Tab {
  readonly loading: Loading;
  /** The tab's own session, then one for each frame that runs in another process. */
  readonly sessions = new Set<Session>();
  readonly frameIds = new Set<string>();
  readonly prepared: Promise<void>;
  /** False while the page has not yet answered anything, as behind a slow navigation. */
  answering = false;
  dialog?: Protocol.Page.JavascriptDialogOpeningEvent;
  chooser?: Chooser;
  crashed = false;

  constructor(
    readonly id: string,
    readonly session: Session,
    readonly openerId: string | undefined,
    private readonly settings: BrowserSettings,
    private readonly note: (text: string) => void,
  ) {
    this.frameIds.add(id);
    this.loading = new Loading(id, note);
    this.loading.followNavigations(session);
    this.followDialogs();
    session.on("Inspector.targetCrashed", () => (this.crashed = true));
    session.on("Page.frameNavigated", ({ frame }) => frame.id === id && (this.chooser = undefined));
    const { ignoreHttpsErrors } = settings;
    this.prepared = Promise.all([
      session.tell("Inspector.enable"),
      this.emulate(),
      session.tell("Emulation.setFocusEmulationEnabled", { enabled: true }),
      ignoreHttpsErrors && session.tell("Security.setIgnoreCertificateErrors", { ignore: true }),
      this.prepare(session),
    ]).then(() => void (this.answering = true));
  }

  /** While this holds, the page runs no script for us. */
  get unreachable(): boolean {
    return (
      this.crashed ||
      this.dialog !== undefined ||
      this.loading.phase === "requested" ||
      !this.answering
    );
  }

  /**
   * Emulation ends with the connection. In a window of the same size, a page sees no resize when its
   * worker dies.
   */
  async fitWindow(): Promise<void> {
    const { root } = this.session.connection;
    const { windowId } = await root.send("Browser.getWindowForTarget", { targetId: this.id });
    // Chrome goes back to the size that the page had when the emulation began.
    await this.session.tell("Emulation.clearDeviceMetricsOverride");
    await root.tell("Browser.setContentsSize", { windowId, ...this.settings.viewport });
    await this.emulate();
  }

  /** Chrome confirms an input once the page has handled it, which a dialog puts off. */
  async input<Name extends Command>(method: Name, params: Params<Name>): Promise<void> {
    const { connection } = this.session;
    const sent = this.session.send(method, params).catch((error: unknown) => {
      // The input may itself close the tab, or send it to another process.
      if (error instanceof CdpTimeout || !/closed|navigated/.test(String(error))) throw error;
    });
    await connection.unless(sent, () => this.crashed || this.dialog !== undefined, 2 * ANSWER_MS);
  }

  async answerDialog(accept: boolean, text?: string): Promise<void> {
    const { dialog, session } = this;
    if (!dialog)
      throw new Refusal(
        "No dialog of the browser is open. One that is part of the page is answered by clicking.",
      );
    // A navigation that the dialog held up is now to be waited for.
    this.loading.navigated = true;
    await session.send("Page.handleJavaScriptDialog", {
      accept,
      promptText: text ?? dialog.defaultPrompt,
    });
    await session.connection.until(() => this.dialog !== dialog, ANSWER_MS);
  }

  /**
   * Only the connection that saw a dialog open can answer it. But any navigation cancels it, even one
   * that brings no content and so leaves the page as it is. Tells whether the page answers again.
   */
  async cancelOrphanedDialog(): Promise<boolean> {
    const { session } = this;
    await standingIn(session, 204, async () => {
      await within(session.tell("Page.navigate", { url: `https://${NOWHERE}/` }), ANSWER_MS / 2);
    });
    await within(this.prepared, ANSWER_MS / 2);
    if (this.dialog) await this.answerDialog(false);
    if (this.answering)
      this.note("A dialog was open when the run was interrupted, and has been cancelled.");
    return this.answering;
  }

  /** Calls a function in the top frame. Undefined if the page cannot answer now. */
  ask<Args extends unknown[], Answer>(
    question: (...args: Args) => Answer,
    ...args: Args
  ): Promise<Awaited<Answer> | undefined> {
    return this.evaluate(this.session, `(${question})(...${JSON.stringify(args)})`, ANSWER_MS / 2);
  }

  askFrames<Answer>(question: () => Answer): Promise<(Answer | undefined)[]> {
    return this.evaluateInFrames(`(${question})()`, 1000);
  }

  probe<Name extends keyof Probe>(
    name: Name,
    ms: number,
  ): Promise<(Awaited<ReturnType<Probe[Name]>> | undefined)[]> {
    return this.evaluateInFrames(`window[${PROBE}]?.${name}(${ms}) ?? true`, ms);
  }

  private emulate(): Promise<void> {
    const { viewport, deviceScaleFactor } = this.settings;
    return this.session.tell("Emulation.setDeviceMetricsOverride", {
      ...viewport,
      deviceScaleFactor,
      mobile: false,
    });
  }

  private evaluateInFrames<T>(expression: string, ms: number): Promise<(T | undefined)[]> {
    return Promise.all(
      [...this.sessions].map((session) => this.evaluate<T>(session, expression, ms)),
    );
  }

  private async evaluate<T>(
    session: Session,
    expression: string,
    ms: number,
  ): Promise<T | undefined> {
    if (this.unreachable) return undefined;
    const params = { expression, awaitPromise: true, returnByValue: true, silent: true };
    const asked = unlessRefused(session.send("Runtime.evaluate", params, ms));
    const reply = await session.connection.unless(asked, () => this.unreachable, ms);
    return reply?.exceptionDetails ? undefined : reply?.result.value;
  }

  /** Chrome takes commands in order, so a new page is let go only once all of this is in place. */
  private async prepare(session: Session): Promise<void> {
    this.sessions.add(session);
    this.loading.followRequests(session);
    this.followFrames(session);
    await Promise.all([
      unlessRefused(session.send("Page.enable", {}, HELD_MS)),
      session.tell("Network.enable", { maxTotalBufferSize: 0, maxResourceBufferSize: 0 }),
      session.tell("Page.setInterceptFileChooserDialog", { enabled: true }),
      session.tell("Page.addScriptToEvaluateOnNewDocument", {
        source: PAGE_SCRIPT,
        runImmediately: true,
      }),
      session.tell("Target.setAutoAttach", {
        autoAttach: true,
        waitForDebuggerOnStart: true,
        flatten: true,
      }),
      session.tell("Runtime.runIfWaitingForDebugger"),
    ]);
  }

  private followFrames(session: Session): void {
    session.on("Page.frameAttached", ({ frameId }) => this.frameIds.add(frameId));
    session.on(
      "Page.frameDetached",
      ({ frameId, reason }) => reason === "remove" && this.frameIds.delete(frameId),
    );
    session.on("Page.fileChooserOpened", ({ backendNodeId }) => {
      if (backendNodeId) this.chooser = { session, backendNodeId };
      else this.note("The page asked for a kind of file picker that cannot be used here.");
    });
    session.on("Target.attachedToTarget", ({ sessionId, targetInfo }) => {
      const child = session.connection.session(sessionId);
      if (targetInfo.type === "iframe") void this.prepare(child);
      else void child.tell("Runtime.runIfWaitingForDebugger");
    });
    session.on("Target.detachedFromTarget", ({ sessionId }) => {
      for (const child of this.sessions) if (child.id === sessionId) this.sessions.delete(child);
    });
  }

  private followDialogs(): void {
    this.session.on("Page.javascriptDialogOpening", (dialog) => {
      if (dialog.type !== "alert") return void (this.dialog = dialog);
      this.note(`The page showed an alert, which was dismissed: ${JSON.stringify(dialog.message)}`);
      void this.session.tell("Page.handleJavaScriptDialog", { accept: true });
    });
    this.session.on("Page.javascriptDialogClosed", ({ result }) => {
      if (this.dialog?.type === "beforeunload" && !result) this.loading.cancel();
      this.dialog = undefined;
    });
  }
}

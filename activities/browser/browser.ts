import type { BlobKey } from "../../workflows/contract/blob.js";
import type { Dependencies, RunContext } from "../dependencies.js";
import { Camera } from "./camera.js";
import { CdpError, Connection } from "./cdp.js";
import { Downloads } from "./downloads.js";
import { Gate } from "./guards/gate.js";
import { guardsWrites, isGuarded } from "./guards/rules.js";
import type { Access, Place } from "./hosts/host.js";
import { nothingHeld } from "./input/hand.js";
import { News, type BrowserRecord, type Dossier } from "./record.js";
import { coverSecrets } from "./secrets/cover.js";
import { Tabs } from "./tabs.js";
import { LONGEST, tidy } from "./text.js";

const MOST_NOTES = 10;

/** A browser that this process is connected to. */
export class Browser implements Place {
  readonly deps: Dependencies;
  readonly dossier: Dossier;
  readonly record: BrowserRecord;
  readonly gate: Gate;
  readonly tabs: Tabs;
  readonly downloads: Downloads;
  readonly camera: Camera;
  readonly held = nothingHeld();
  /** The run that it last worked for. A session's browser serves several. */
  run: RunContext;
  isMac = false;
  /** Until the first screenshot after a takeover. */
  adopted: boolean;

  static async connect(place: Place, access: Access): Promise<Browser> {
    let connection: Connection | undefined;
    try {
      connection = await Connection.open(access.endpoint, place.deps.logs.cdp);
      const browser = new Browser(place, connection, access);
      await browser.gate.refresh();
      if (browser.isLocal && !browser.adopted && place.run.secrets.size > 0) {
        // Chrome writes URLs, cookies, storage and form fields to its profile, but not from here.
        const made = await connection.root.send("Target.createBrowserContext", {});
        browser.record.context = made.browserContextId;
      }
      const [{ userAgent }] = await Promise.all([
        connection.root.send("Browser.getVersion"),
        browser.downloads.watch(),
        browser.tabs.attach(),
      ]);
      await browser.gate.open();
      browser.isMac = userAgent.includes("Macintosh");
      return browser;
    } catch (error) {
      await access.relay?.close();
      await connection?.close();
      throw error;
    }
  }

  private constructor(
    place: Place,
    readonly connection: Connection,
    private readonly access: Access,
  ) {
    this.deps = place.deps;
    this.run = place.run;
    this.dossier = place.dossier;
    this.record = place.dossier.record;
    this.adopted = this.record.usable;
    this.gate = new Gate(this, access.relay);
    this.tabs = new Tabs(connection, this.record, {
      settings: place.run.settings.browser,
      interception: this.gate.interception,
      note: (text) => this.note(text),
    });
    this.downloads = new Downloads(this);
    this.camera = new Camera(this.tabs, place.run.settings.browser.viewport, (tab) =>
      coverSecrets(tab, this.run.secrets),
    );
  }

  /** Why its pages are gone, if they are. */
  get loss(): string | undefined {
    if (this.connection.closed) return "The browser has gone away.";
    return this.tabs.active?.crashed ? "The tab has crashed." : undefined;
  }

  get isLocal(): boolean {
    return this.record.type === "local";
  }

  /** Whether it can keep its run's guards and secrets. If not, another must be built. */
  get suitsRun(): boolean {
    const { record, run } = this;
    if (!this.isLocal) return true;
    if (isGuarded(run.settings) && !record.proxyPort) return false;
    if (guardsWrites(run.settings) && this.gate.mayMissWrites) return false;
    return run.secrets.size === 0 || record.context !== undefined;
  }

  get isOnThisMachine(): boolean {
    return /^(127\.0\.0\.1|localhost|\[::1\])$/.test(new URL(this.access.endpoint).hostname);
  }

  assertWell(): void {
    if (this.loss) throw new CdpError(this.loss);
  }

  /** From now on no worker uses these pages. If only the connection dropped, one may join again. */
  async giveUp(): Promise<void> {
    if (this.connection.closed) return;
    this.record.usable = false;
    await this.save();
  }

  /** Keeps a sentence for the next screenshot. */
  note(text: string): void {
    const { news } = this.record;
    news.notes = joined(news.notes, [tidy(this.run, text, LONGEST.note)]);
  }

  /** The same for what a guard refused. Returns the sentence. */
  block(text: string): string {
    const { news } = this.record;
    news.blocked = joined(news.blocked, [tidy(this.run, text, LONGEST.note)]);
    return text;
  }

  /** What happened since the observation `after`. A second try at one screenshot gets it again. */
  takeNews(after: BlobKey | undefined): News {
    const { news, told } = this.record;
    const again = told?.after === after ? told : undefined;
    const all = {
      notes: joined(again?.notes, news.notes),
      blocked: joined(again?.blocked, news.blocked),
      stopped: again?.stopped ?? news.stopped,
      downloads: [...(again?.downloads ?? []), ...news.downloads],
    };
    this.record.news = News.parse({});
    const isNews = all.notes.length > 0 || all.blocked.length > 0 || all.stopped;
    this.record.told = after && isNews ? { ...all, after } : undefined;
    return all;
  }

  /** Writes down what the next worker would need. */
  save(): Promise<void> {
    this.record.dialogOpen = this.tabs.active?.dialog !== undefined;
    return this.dossier.save();
  }

  /** Leaves the browser running. */
  async disconnect(): Promise<void> {
    // The relay first: Chrome sends the requests that it holds as soon as the connection ends.
    await this.access.relay?.close();
    await this.connection.close();
  }
}

function joined(earlier: string[] = [], later: string[]): string[] {
  return [...earlier.filter((text) => !later.includes(text)), ...later].slice(-MOST_NOTES);
}

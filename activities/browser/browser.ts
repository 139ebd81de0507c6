import type { BlobKey } from "../../workflows/contract/blob.js";
import type { Dependencies, RunContext } from "../dependencies.js";
import { Camera } from "./camera.js";
import { CdpError, Connection } from "./cdp.js";
import { Downloads } from "./downloads.js";
import type { Access, Place } from "./hosts/host.js";
import { nothingHeld } from "./input/hand.js";
import type { BrowserRecord, Dossier, News } from "./record.js";
import { Tabs } from "./tabs.js";
import { LONGEST, tidy } from "./text.js";

const MOST_NOTES = 10;

/** A browser that this process is connected to. */
export class Browser implements Place {
  readonly deps: Dependencies;
  readonly dossier: Dossier;
  readonly record: BrowserRecord;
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
      const [{ userAgent }] = await Promise.all([
        connection.root.send("Browser.getVersion"),
        browser.downloads.watch(),
        browser.tabs.attach(),
      ]);
      browser.isMac = userAgent.includes("Macintosh");
      return browser;
    } catch (error) {
      await Promise.all([connection?.close(), access.release?.()]);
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
    this.tabs = new Tabs(connection, this.record, place.run.settings.browser, (text) =>
      this.note(text),
    );
    this.downloads = new Downloads(this);
    this.camera = new Camera(this.tabs, place.run.settings.browser.viewport);
  }

  /** Why its pages are gone, if they are. */
  get loss(): string | undefined {
    if (this.connection.closed) return "The browser has gone away.";
    return this.tabs.active?.crashed ? "The tab has crashed." : undefined;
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
    const note = tidy(this.run, text, LONGEST.note);
    news.notes = [...news.notes.filter((other) => other !== note), note].slice(-MOST_NOTES);
  }

  /** What happened since the observation `after`. A second try at one screenshot gets it again. */
  takeNews(after: BlobKey | undefined): News {
    const { news, told } = this.record;
    const again = told?.after === after ? told : undefined;
    const all = {
      notes: [...(again?.notes ?? []), ...news.notes].slice(-MOST_NOTES),
      downloads: [...(again?.downloads ?? []), ...news.downloads],
    };
    this.record.news = { notes: [], downloads: [] };
    this.record.told = after && all.notes.length > 0 ? { ...all, after } : undefined;
    return all;
  }

  /** Writes down what the next worker would need. */
  save(): Promise<void> {
    this.record.dialogOpen = this.tabs.active?.dialog !== undefined;
    return this.dossier.save();
  }

  /** Leaves the browser running. */
  async disconnect(): Promise<void> {
    await Promise.all([this.access.release?.(), this.connection.close()]);
  }
}

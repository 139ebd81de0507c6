import { mkdir, readdir, readFile } from "node:fs/promises";
import { join, resolve } from "node:path";
import writeFileAtomic from "write-file-atomic";
import { z } from "zod";
import { unlessMissing } from "../../common/errors.js";
import { needsPerson } from "../../common/failures.js";
import { isNewerThan } from "../../common/formats.js";
import { digest } from "../../common/store/store.js";
import { BrowserAction, Point } from "../../workflows/contract/action.js";
import { BlobKey } from "../../workflows/contract/blob.js";
import { BrowserOwner, Download, Outage, StoppedWrite } from "../../workflows/contract/browser.js";
import { BrowserSettings } from "../../workflows/contract/task.js";
import { SentWrite } from "../../workflows/contract/write.js";
import { jsonOrText } from "../model/text.js";

/** Version 1 knows no shared Chrome, and its reader would take every tab for the owner's. */
const VERSION = 2;

/** An action, with the page as it was just before. */
export const Cause = z.object({
  action: BrowserAction,
  /** The tiles of the screen. */
  before: z.string(),
  /** A digest of what the fields held, those out of view too, and of the answers to dialogs. */
  entered: z.string(),
});
export type Cause = z.infer<typeof Cause>;

/** What has happened in the browser that a screenshot cannot show. */
export const Notices = z.object({
  notes: z.array(z.string()).default([]),
  downloads: z.array(Download).default([]),
  blocked: z.array(z.string()).default([]),
  writes: z.array(SentWrite).default([]),
  stopped: z.object({ write: StoppedWrite, cause: Cause.optional() }).optional(),
});
export type Notices = z.infer<typeof Notices>;

export const HitKind = z.enum(["disabled", "field", "control", "nothing"]);
export type HitKind = z.infer<typeof HitKind>;

/** What was noticed while an action was sent, from which its hint is made. */
const ActionFacts = z.object({
  /** What the model was looking at. The calls of one reply share it, and a replayed form has none. */
  observation: BlobKey.optional(),
  /** The tiles of the screen just before, if an earlier call came after that observation. */
  before: z.string().optional(),
  /** What lay under the pointer before a click. */
  hit: HitKind.optional(),
  /** The page changed its document, scrolled, navigated or sent a request. */
  reacted: z.boolean().optional(),
  /** The requests that it led to, with their answers, in words. */
  requests: z.string().optional(),
  /** Text was typed while no field had the focus. */
  missedField: z.boolean().optional(),
  /** A note already says what happened. */
  isExplained: z.boolean().optional(),
});
export type ActionFacts = z.infer<typeof ActionFacts>;

/** All that another process needs to take a browser over. It holds no credential. */
export const BrowserRecord = z.object({
  version: z.literal([1, VERSION]),
  id: z.string(),
  /** Whose it is, for whoever finds it left behind. */
  tenant: BrowserOwner,
  type: BrowserSettings.shape.type,
  /** Keys the digest of the cookies. */
  salt: z.string().default(() => crypto.randomUUID()),
  pid: z.int().optional(),
  endpoint: z.string().optional(),
  proxyPort: z.int().optional(),
  /** The browser context that holds the tabs, if it is one that keeps nothing on disk. */
  context: z.string().optional(),
  /** The Chrome that holds that context, if it holds those of other rows too. */
  sharedChrome: z
    .object({ name: z.string().regex(/^[@\w-]+$/), proxyPort: z.int().optional() })
    .optional(),
  /** Browserbase's id for the browser. */
  session: z.string().optional(),
  /** Set once the pages are built, and cleared when they are lost. */
  usable: z.boolean().default(false),
  /** Its worker stopped in order, and no other has taken it over since. */
  released: z.boolean().optional(),
  tabs: z.array(z.string()).default([]),
  activeTab: z.string().optional(),
  dialogOpen: z.boolean().optional(),
  pointer: Point.optional(),
  zoom: z.number().optional(),
  lastAction: ActionFacts.optional(),
  /** The writes that had no answer yet, in words. */
  unanswered: z.string().optional(),
  checkpoint: BlobKey.optional(),
  /** What a person who teaches has done so far. */
  lesson: BlobKey.optional(),
  /** The names of unfinished downloads, by Chrome's id for each. */
  downloading: z.record(z.string(), z.string()).default({}),
  /** By tab. `retryAt` is from `Retry-After`. */
  outages: z
    .record(
      z.string(),
      Outage.omit({ retryAfterMs: true }).extend({ retryAt: z.number().optional() }),
    )
    .default({}),
  news: Notices.prefault({}),
  /** The last news given out, in case that screenshot is asked for again. */
  told: Notices.extend({ after: BlobKey }).optional(),
});
export type BrowserRecord = z.infer<typeof BrowserRecord>;

export function browsersIn(home: string): string {
  return resolve(home, "browsers");
}

/** The hash keeps owners apart that differ only in case or in characters that a path cannot hold. */
export function folderOf(home: string, owner: string): string {
  const readable = owner.replace(/[^\w-]/g, "_").slice(0, 40);
  return join(browsersIn(home), `${readable}-${digest(owner).slice(0, 12)}`);
}

/** An owner's folder, and the record in it. */
export class RecordFile {
  private saved = "";
  private saving: Promise<unknown> = Promise.resolve();

  private constructor(
    readonly folder: string,
    readonly record: BrowserRecord,
  ) {}

  static async create(
    folder: string,
    type: BrowserRecord["type"],
    tenant: BrowserOwner,
  ): Promise<RecordFile> {
    await mkdir(folder, { recursive: true, mode: 0o700 });
    const record = BrowserRecord.parse({ version: VERSION, id: crypto.randomUUID(), tenant, type });
    const recordFile = new RecordFile(folder, record);
    await recordFile.save();
    return recordFile;
  }

  /** Undefined also for a record that a power cut tore: its Chrome is gone in any case. */
  static async read(folder: string): Promise<RecordFile | undefined> {
    const stored = await storedIn(folder);
    if (isNewerThan(VERSION, stored))
      throw needsPerson(
        `The browser in ${folder} was started by a newer Lumen: upgrade lumen-durable.`,
      );
    const { data } = BrowserRecord.safeParse(stored);
    return data && new RecordFile(folder, data);
  }

  /** Writes only what has changed, and with no fsync: the record need not outlive its Chrome. */
  save(): Promise<void> {
    const write = async (): Promise<void> => {
      const text = JSON.stringify(this.record);
      if (text === this.saved) return;
      // The next worker would take a record that it cannot read for a lost browser.
      BrowserRecord.parse(this.record);
      await writeFileAtomic(join(this.folder, "browser.json"), text, { mode: 0o600, fsync: false });
      this.saved = text;
    };
    const written = this.saving.then(write, write);
    this.saving = written;
    return written;
  }
}

/** The folder of each browser in this home. */
export async function foldersIn(home: string): Promise<string[]> {
  const root = browsersIn(home);
  return ((await unlessMissing(readdir(root))) ?? []).map((name) => join(root, name));
}

/** Those of a newer Lumen are left out: they are for it to remove. */
export async function browserOwnersIn(home: string): Promise<BrowserOwner[]> {
  const records = await Promise.all((await foldersIn(home)).map(storedIn));
  return records.flatMap((stored) => BrowserRecord.safeParse(stored).data?.tenant ?? []);
}

/** The names of the shared Chromes that hold a row. */
export async function sharedChromesIn(home: string): Promise<string[]> {
  const records = await Promise.all((await foldersIn(home)).map(storedIn));
  const Sharing = BrowserRecord.pick({ sharedChrome: true });
  return records.flatMap((stored) => Sharing.safeParse(stored).data?.sharedChrome?.name ?? []);
}

async function storedIn(folder: string): Promise<unknown> {
  const text = await unlessMissing(readFile(join(folder, "browser.json"), "utf8"));
  return text && jsonOrText(text);
}

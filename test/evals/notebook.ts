import { readFile } from "node:fs/promises";
import { join } from "node:path";
import { unlessMissing } from "../../common/errors.js";
import { writeDurably } from "../../common/store/folder.js";
import { invalidOptions } from "../../build/workflows/contract/error.js";

const VERSION = 1;

/** What an eval must know again after a crash, beyond its batch's history. */
export class Notebook {
  constructor(readonly folder) {}

  async read(name) {
    const text = await unlessMissing(readFile(this.pathOf(name), "utf8"));
    if (!text) return undefined;
    const { version, value } = JSON.parse(text);
    if (version === VERSION) return value;
    throw invalidOptions(`${this.folder} is from another version of the evals: use a new --id.`);
  }

  write(name, value) {
    return writeDurably(this.pathOf(name), JSON.stringify({ version: VERSION, value }));
  }

  /** What `make` gave the first time that it was asked. */
  async once(name, make) {
    const known = await this.read(name);
    if (known !== undefined) return known;
    const value = await make();
    await this.write(name, value);
    return value;
  }

  private pathOf(name) {
    return join(this.folder, `${encodeURIComponent(name)}.json`);
  }
}

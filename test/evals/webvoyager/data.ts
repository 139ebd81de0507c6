import { createHash } from "node:crypto";
import { readFile } from "node:fs/promises";
import { join } from "node:path";
import { writeDurably } from "../../../common/store/folder.js";
import { cellsBy } from "../../../build/activities/batch/row-task.js";
import { readTable } from "../../../build/client/tables/read.js";
import { refusal } from "../../../build/client/tables/grid.js";
import { invalidOptions } from "../../../build/workflows/contract/error.js";

/** The tasks are the work of He et al. (2024), https://arxiv.org/abs/2401.13919. */
export const AUTHORS_FILE =
  "https://raw.githubusercontent.com/MinorJerry/WebVoyager/main/data/WebVoyager_data.jsonl";
const FIELDS = ["id", "web_name", "ques", "web"];
const DOWNLOAD_MS = 60_000;

/** The tasks of a file or URL, with a digest that tells one edition of the file from another. */
export async function loadTasks(source, folder) {
  const path = /^https?:\/\//i.test(source) ? await download(source, folder) : source;
  const tasks = await readTasks(path);
  const digest = createHash("sha256")
    .update(await readFile(path))
    .digest("hex");
  return { tasks, digest };
}

export async function readTasks(path) {
  const table = await readTable(path, FIELDS);
  const ids = new Set();
  const cellsOf = cellsBy(table.columns);
  return table.rows.map((line) => {
    const values = FIELDS.map((field) => cellsOf(line.cells)(field)?.trim());
    const [id, group, instruction, url] = values;
    const missing = FIELDS.find((_, at) => !values[at]);
    if (missing) throw refusal(table, line, `it has no "${missing}". Give it one.`);
    if (!/^https?:\/\//i.test(url) || !URL.canParse(url)) {
      throw refusal(table, line, `"${url}" is no http or https address. Mend its "web".`);
    }
    if (ids.has(id)) throw refusal(table, line, `the id "${id}" comes twice. Give it another.`);
    ids.add(id);
    return { id, group, instruction, url };
  });
}

async function download(url, folder) {
  const failed = (reason) =>
    invalidOptions(`Cannot download ${url} (${reason}): get the file, and give it as --data.`);
  const unreachable = (error) => Promise.reject(failed((error.cause ?? error).message));
  const response = await fetch(url, { signal: AbortSignal.timeout(DOWNLOAD_MS) }).catch(
    unreachable,
  );
  if (!response.ok) throw failed(`status ${response.status}`);
  const path = join(folder, "data.jsonl");
  await writeDurably(path, Buffer.from(await response.arrayBuffer().catch(unreachable)));
  return path;
}

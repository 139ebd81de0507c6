import { readFile, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { parse } from "csv-parse/sync";
import { startScene } from "../support/lumen.js";
import { BLUE, button, GREEN, patch, redirect } from "../support/pages.js";
import { click, complete, wait } from "../support/stand-in/index.js";

/** A form that its address fills in, with an order button (blue), and a receipt (green). */
export function desk(onOrder = () => {}) {
  return {
    "/form": ({ query }) =>
      `<form method="post" action="/orders"><input type="hidden" name="item" value="${query.item}">${button(BLUE)}</form>`,
    "POST /orders": async (entry, response) => {
      await onOrder(entry.form.item);
      redirect(response, "/receipt");
    },
    "/receipt": patch(GREEN),
  };
}

export const itemOf = (view) => /Order <(.*?)>/.exec(view.text)[1];

export async function clerk(view) {
  if (await view.find(GREEN)) return complete(`Ordered ${itemOf(view)}`);
  const order = await view.find(BLUE);
  return order ? click(order) : wait(0.1);
}

export const giveUp = () => complete("Out of stock", { status: "failure" });

/** A scene with `items.csv`. `batch(...flags)` gives the arguments that order each item. */
export async function startBatchScene({ items, csv = `Item\n${items.join("\n")}\n`, ...more }) {
  const scene = await startScene({ routes: desk(), brain: clerk, ...more });
  const { lumen, site, id } = scene;
  await writeFile(join(lumen.dir, "items.csv"), csv);
  const instruction = "Order <{{item}}>";
  const startUrl = `${site.url}/form?item={{item}}`;
  const read = (name) => readFile(join(lumen.dir, name), "utf8");
  return {
    ...scene,
    batch: (...flags) => [
      "batch",
      "items.csv",
      "--task",
      instruction,
      "--url",
      startUrl,
      "--id",
      id,
      "--out",
      "out.csv",
      ...flags,
    ],
    options: { id, instruction, startUrl, env: lumen.env },
    read,
    results: async () => parse(await read("out.csv"), { bom: true, columns: true }),
    statuses: async () =>
      (await lumen.run(["show", id, "--json"])).json.rows.map(({ status }) => status),
  };
}

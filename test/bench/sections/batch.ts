import { openBareChrome } from "../bare-chrome.js";
import { serveInstantModel } from "../instant-model.js";
import { figure } from "../report.js";
import { AT_ONCE, rowNames, serveEntries } from "../rows.js";

export async function measure(rig, { rows = 60 }) {
  const site = rig.keep(await serveEntries());
  const model = rig.keep(await serveInstantModel(site.movesOf));
  const lumen = rig.lumen(model.env);
  await lumen.connect();
  const names = rowNames(rows);
  const args = await site.batchOf(rig.dir, names);
  async function rowsAMinute(work) {
    const startedAt = performance.now();
    await work();
    const minutes = (performance.now() - startedAt) / 60_000;
    site.check(names);
    return rows / minutes;
  }

  const bare = await rowsAMinute(() => baseline(rig, site, names));
  const own = await rowsAMinute(() => lumen.run(args));
  return [
    figure(`${rows} rows, ${AT_ONCE} at once`, own, "rows a minute"),
    figure("baseline", bare, "rows a minute"),
    figure("against the baseline", (100 * own) / bare, "%", { atLeast: 70 }),
  ];
}

async function baseline(rig, site, names) {
  const waiting = names.values();
  async function lane() {
    for (const name of waiting) {
      const chrome = await openBareChrome(rig, site.url);
      for (const move of site.movesOf(name)) await chrome.step(move);
      await chrome.close();
    }
  }
  await Promise.all(Array.from({ length: AT_ONCE }, lane));
}

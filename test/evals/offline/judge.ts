import { readFile } from "node:fs/promises";
import { isDeepStrictEqual } from "node:util";

/** The whole state must be as wanted, so a change that nobody asked for fails a trial too. */
export async function verdictOn({ start, change, download }, state, downloads) {
  const wanted = structuredClone(start);
  change?.(wanted);
  const [difference] = differences(state, wanted, "state");
  if (difference) return { passed: false, reason: difference };
  const files = await Promise.all(downloads.map(({ path }) => readFile(path, "utf8")));
  if (download && !files.includes(download)) {
    return { passed: false, reason: "The file that was asked for is not among the downloads." };
  }
  return { passed: true, reason: "" };
}

function differences(actual, wanted, path) {
  if (isDeepStrictEqual(actual, wanted)) return [];
  if (!(actual instanceof Object && wanted instanceof Object)) {
    const [is, not] = [actual, wanted].map((value) => JSON.stringify(value) ?? "absent");
    return [`${path} is ${is}, not ${not}.`];
  }
  const keys = Object.keys({ ...actual, ...wanted });
  return keys.flatMap((key) => differences(actual[key], wanted[key], `${path}.${key}`));
}

import { expect, onTestFinished } from "vitest";
import { serveStandIn } from "./index.js";

/** A stand-in that lasts as long as the test, and fails it if a request was refused. */
export async function startStandIn(provider, brain) {
  const standIn = await serveStandIn(provider, brain);
  onTestFinished(async () => {
    await standIn.close();
    expect(standIn.refusals, "requests that the stand-in refused").toEqual([]);
  });
  return standIn;
}

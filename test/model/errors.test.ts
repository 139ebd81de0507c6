import { getEventListeners } from "node:events";
import { describe, expect, onTestFinished, test, vi } from "vitest";
import { attempt } from "../support/activities.js";
import * as moves from "../support/stand-in/index.js";
import { converse, inTurn } from "./harness.js";

const { complete, httpError, PROVIDERS } = moves;
const OUTAGE = { type: "OUTAGE", nonRetryable: false };
const needsPerson = (pattern) => ({
  type: "NEEDS_PERSON",
  nonRetryable: true,
  message: expect.stringMatching(pattern),
});
const KEYS = {
  anthropic: "ANTHROPIC_API_KEY",
  openai: "OPENAI_API_KEY",
  google: "GOOGLE_API_KEY",
  compatible: "LUMEN_API_KEY",
};

describe.each(PROVIDERS)("%s", (provider) => {
  const variable = KEYS[provider];

  test("passing trouble is an outage, after one request", async () => {
    const troubles = [
      httpError(500),
      httpError(529),
      httpError(408),
      moves.errorInBody(),
      [complete(), moves.hangUp()],
    ];
    const talk = await converse(provider, inTurn(...troubles));
    for (const _ of troubles) await expect(talk.step()).rejects.toMatchObject(OUTAGE);
    expect(talk.requests).toHaveLength(troubles.length);
  });

  test("a finished call leaves no listener on its attempt's signal", async () => {
    const talk = await converse(provider, () => complete());
    const given = attempt();
    await talk.step({}, given);
    expect(getEventListeners(given.signal, "abort")).toEqual([]);
  });

  test("a rate limit says how long to wait", async () => {
    const talk = await converse(provider, () => httpError(429, { retryAfter: 7 }));
    await expect(talk.step()).rejects.toMatchObject({ ...OUTAGE, nextRetryDelay: 7000 });
  });

  test("a wait of hours is not sat out", async () => {
    const talk = await converse(provider, () => httpError(429, { retryAfter: 7200 }));
    await expect(talk.step()).rejects.toMatchObject({
      ...OUTAGE,
      nonRetryable: true,
      message: expect.stringContaining("a wait of 120 minutes"),
    });
  });

  test("a stalled reply is an outage", async () => {
    const talk = await converse(
      provider,
      () => [complete(), moves.stall()],
      {},
      { LUMEN_STALL_SECONDS: "0.2" },
    );
    await expect(talk.step()).rejects.toMatchObject({
      ...OUTAGE,
      message: expect.stringContaining("sent nothing"),
    });
  });

  test("a server that is gone is an outage", async () => {
    const talk = await converse(provider, complete);
    await talk.standIn.close();
    await expect(talk.step()).rejects.toMatchObject({
      ...OUTAGE,
      message: expect.stringContaining("ECONNREFUSED"),
    });
  });

  test("a cancelled call ends with the reason of its signal", async () => {
    const cancel = new AbortController();
    const talk = await converse(provider, () => {
      setTimeout(() => cancel.abort(new Error("cancelled")), 20);
      return [complete(), moves.stall()];
    });
    await expect(talk.step({}, { signal: cancel.signal })).rejects.toThrow(/^cancelled$/);
  });

  test("a bad key needs a person after one request, and names its variable", async () => {
    const talk = await converse(provider, complete, {}, { [variable]: "wrong-key-123" });
    await expect(talk.step()).rejects.toMatchObject(needsPerson(`refused the key.*${variable}`));
    expect(talk.standIn.unauthorized).toEqual(["wrong-key-123"]);
  });

  test("a spent quota or an unknown model needs a person", async () => {
    const talk = await converse(
      provider,
      inTurn(moves.quotaSpent(), httpError(404, { message: "No such model" })),
    );
    await expect(talk.step()).rejects.toMatchObject(needsPerson(`quota.*${variable}`));
    await expect(talk.step()).rejects.toMatchObject(needsPerson("404: No such model"));
  });

  test("an error that quotes the key is redacted and short", async () => {
    const talk = await converse(provider, () =>
      httpError(403, { message: `${talk.standIn.env[variable]} ${"x".repeat(5000)}` }),
    );
    const { message } = await talk.step().catch((error) => error);
    expect(message).not.toContain(talk.standIn.env[variable]);
    expect(message.length).toBeLessThan(500);
  });

  test("an overflow is reported as such", async () => {
    const talk = await converse(provider, moves.overflow);
    expect(await talk.step()).toEqual({ type: "overflow" });
  });
});

test("a key in the process's environment is not used", async () => {
  vi.stubEnv("ANTHROPIC_API_KEY", "from-the-process");
  onTestFinished(vi.unstubAllEnvs);
  const talk = await converse("anthropic", complete, {}, { ANTHROPIC_API_KEY: undefined });
  await expect(talk.step()).rejects.toMatchObject(needsPerson("set ANTHROPIC_API_KEY"));
  expect(talk.standIn.unauthorized).toEqual([]);
});

test("a compatible endpoint needs no key, and never gets a vendor's", async () => {
  vi.stubEnv("OPENAI_API_KEY", "vendor-key-1");
  vi.stubEnv("OPENAI_CUSTOM_HEADERS", "api-key: vendor-key-2");
  onTestFinished(vi.unstubAllEnvs);
  const talk = await converse(
    "compatible",
    () => complete(),
    {},
    { LUMEN_API_KEY: undefined, OPENAI_API_KEY: "vendor-key-3" },
  );
  await talk.step();
  expect(JSON.stringify(talk.requests[0].headers)).not.toMatch(/vendor-key|authorization/);
});

test("a base URL that is none needs a person", async () => {
  const talk = await converse("compatible", complete, { baseURL: "localhost:11434" });
  await expect(talk.step()).rejects.toMatchObject(needsPerson("not an http or https URL"));
});

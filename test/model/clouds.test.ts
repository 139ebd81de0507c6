import { writeFile } from "node:fs/promises";
import { join } from "node:path";
import { afterEach, beforeEach, describe, expect, test, vi } from "vitest";
import { scratch } from "../support/activities.js";
import { startScene } from "../support/lumen.js";
import { startSite } from "../support/site.js";
import { AWS, CLOUD_WIRES } from "../support/stand-in/clouds.js";
import * as moves from "../support/stand-in/index.js";
import { KEY } from "../support/stand-in/rules.js";
import { converse, inTurn, RED } from "./harness.js";

const { click, complete, httpError } = moves;
const OUTAGE = { type: "OUTAGE", nonRetryable: false };
const needsPerson = (pattern) => ({
  type: "NEEDS_PERSON",
  message: expect.stringMatching(pattern),
});

/** No SDK may look for a metadata server, or at the credentials of whoever runs the tests. */
const NO_LOOKUPS = {
  AWS_EC2_METADATA_DISABLED: "true",
  AWS_SHARED_CREDENTIALS_FILE: "/dev/null",
  AWS_CONFIG_FILE: "/dev/null",
  METADATA_SERVER_DETECTION: "none",
  AZURE_TOKEN_CREDENTIALS: "AzureCliCredential",
};

beforeEach(() => {
  for (const name of Object.keys(process.env).filter((one) => /^(AWS|GOOGLE|AZURE)_/.test(one)))
    vi.stubEnv(name, undefined);
  for (const [name, value] of Object.entries(NO_LOOKUPS)) vi.stubEnv(name, value);
});
afterEach(vi.unstubAllEnvs);

async function file(name, content) {
  const path = join(await scratch(), name);
  await writeFile(path, content, { mode: 0o755 });
  return path;
}

describe.each(Object.keys(CLOUD_WIRES))("%s", (cloud) => {
  const { keyVariable } = CLOUD_WIRES[cloud];

  test("carries a talk with thinking, and prices it", async () => {
    const brain = async (view) => ({ thinking: "Hm.", moves: click(await view.find(RED)) });
    const talk = await converse(cloud, brain, { thinkingBudget: "low" });
    for (let step = 0; step < 3; step++) {
      const decision = await talk.step();
      expect(await talk.actionsOf(decision)).toEqual([{ type: "click", x: 320, y: 180 }]);
      expect(decision.bill.costUsd).toBeGreaterThan(0);
      expect(decision.occupancy.window).toBeGreaterThanOrEqual(200_000);
    }
  });

  test("tells passing trouble, an overflow and an unknown model apart", async () => {
    const troubles = [httpError(429), moves.errorInBody(), [complete(), moves.hangUp()]];
    const unknown = httpError(404, { message: `No such model for ${KEY}` });
    const talk = await converse(cloud, inTurn(...troubles, moves.overflow(), unknown));
    for (const _ of troubles) await expect(talk.step()).rejects.toMatchObject(OUTAGE);
    expect(await talk.step()).toEqual({ type: "overflow" });
    await expect(talk.step()).rejects.toMatchObject(
      needsPerson(`No such model for {{${keyVariable}}}.*region`),
    );
    expect(talk.requests).toHaveLength(5);
  });

  test("gets its own key, and never a vendor's", async () => {
    const vendors = { ANTHROPIC_API_KEY: "v", OPENAI_API_KEY: "v", GOOGLE_API_KEY: "v" };
    for (const name of [...Object.keys(vendors), "ANTHROPIC_AUTH_TOKEN"]) vi.stubEnv(name, "v");
    const talk = await converse(cloud, complete, {}, { ...vendors, [keyVariable]: "wrong-key" });
    await expect(talk.step()).rejects.toMatchObject(needsPerson(`refused the key.*${keyVariable}`));
    expect(talk.standIn.unauthorized).toEqual(["wrong-key"]);
  });
});

describe("with no key", () => {
  const signedIn = (cloud, variables, task = {}) =>
    converse(cloud, () => complete(), task, {
      [CLOUD_WIRES[cloud].keyVariable]: undefined,
      ...variables,
    });

  test("Bedrock's requests are signed with the variables' access key", async () => {
    const model = "bedrock/global.anthropic.claude-sonnet-5-6";
    const talk = await signedIn("bedrock", { ...AWS, AWS_SESSION_TOKEN: "session" }, { model });
    await talk.step();
    expect(talk.requests[0].headers["x-amz-security-token"]).toBe("session");
    const wrong = await signedIn("bedrock", { ...AWS, AWS_SECRET_ACCESS_KEY: "another" });
    await expect(wrong.step()).rejects.toMatchObject(needsPerson("403.*aws sso login"));
  });

  test("or with a profile's", async () => {
    const entries = Object.entries(AWS).map(([name, value]) => `${name.toLowerCase()} = ${value}`);
    const talk = await signedIn("bedrock", {
      AWS_PROFILE: "work",
      AWS_SHARED_CREDENTIALS_FILE: await file("credentials", `[work]\n${entries.join("\n")}\n`),
    });
    expect((await talk.step()).type).toBe("calls");
  });

  test.each(["vertexClaude", "vertexGemini"])("%s gets one token for all steps", async (cloud) => {
    const token = { access_token: KEY, token_type: "Bearer", expires_in: 3600 };
    const site = await startSite({
      "/token": (_, response) =>
        void response.setHeader("content-type", "application/json").end(JSON.stringify(token)),
    });
    const account = {
      type: "external_account",
      audience: "stand-in",
      subject_token_type: "urn:ietf:params:oauth:token-type:jwt",
      token_url: new URL("/token", site.url).href,
      credential_source: { file: await file("subject", "made-up") },
    };
    vi.stubEnv("GOOGLE_API_KEY", "a-gemini-key");
    const debug = vi.spyOn(console, "debug");
    const talk = await signedIn(cloud, {
      GOOGLE_APPLICATION_CREDENTIALS: await file("account.json", JSON.stringify(account)),
    });
    await talk.step();
    await talk.step();
    expect([talk.requests.length, site.posts().length]).toEqual([2, 1]);
    expect(debug).not.toHaveBeenCalled();
  });

  test.each(["azureClaude", "azureOpenAI"])("%s gets the token of `az login`", async (cloud) => {
    const token = JSON.stringify({ accessToken: KEY, expires_on: 4e9 });
    vi.stubEnv("PATH", join(await file("az", `#!/bin/sh\necho '${token}'\n`), ".."));
    const talk = await signedIn(cloud);
    await talk.step();
    expect(talk.requests[0].headers.authorization).toBe(`Bearer ${KEY}`);
  });

  test.each([
    ["bedrock", "aws sso login"],
    ["vertexClaude", "gcloud auth"],
    ["vertexGemini", "gcloud auth"],
    ["azureOpenAI", "az login"],
  ])("and no credentials, %s pauses at once and names `%s`", async (cloud, remedy) => {
    vi.stubEnv("PATH", await scratch());
    const talk = await signedIn(cloud, { GOOGLE_APPLICATION_CREDENTIALS: await file("a", "{}") });
    await expect(talk.step()).rejects.toMatchObject(needsPerson(`credentials.*${remedy}`));
    expect([talk.requests, talk.standIn.unauthorized]).toEqual([[], []]);
  });
});

test("a token for Vertex AI with no project names the project's variable", async () => {
  // The SDK asks gcloud and the metadata server for a project.
  const metadata = await startSite({});
  vi.stubEnv("GCE_METADATA_HOST", new URL(metadata.url).host);
  vi.stubEnv("PATH", await scratch());
  const talk = await converse("vertexClaude", complete, {}, { GOOGLE_CLOUD_PROJECT: undefined });
  await expect(talk.step()).rejects.toMatchObject(needsPerson("set GOOGLE_CLOUD_PROJECT"));
});

test("`lumen run` does a task on a cloud, within a budget", async () => {
  const brain = () => complete("Done");
  const { lumen, task } = await startScene({ provider: "bedrock", brain, env: NO_LOOKUPS });
  expect(await lumen.run(task("--max-cost", 1))).toMatchObject({ code: 0, stdout: "Done\n" });
});

// The other tests run the source, and the package loads Anthropic's SDK in another way.
test.each(Object.keys(CLOUD_WIRES))(
  "`lumen run` tells what kind of error %s gave",
  async (provider) => {
    const brain = () => httpError(404, { message: "No such model" });
    const { lumen, task } = await startScene({ provider, brain, env: NO_LOOKUPS });
    expect(await lumen.run(task())).toMatchObject({
      code: 3,
      stderr: expect.stringMatching(/No such model.*region/),
    });
  },
);

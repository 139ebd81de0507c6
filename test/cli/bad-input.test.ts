import { existsSync } from "node:fs";
import { writeFile } from "node:fs/promises";
import { join } from "node:path";
import { expect, test } from "vitest";
import { Agent } from "../../client/index.js";
import { startLumen } from "../support/lumen.js";
import { listen } from "../support/site.js";

const KEY = { ANTHROPIC_API_KEY: "sk-unused-key", ANTHROPIC_BASE_URL: "http://127.0.0.1:9" };

test.each([
  ["no key", ["run", "x"], { ANTHROPIC_API_KEY: undefined }, /set ANTHROPIC_API_KEY/],
  ["no Chrome", ["run", "x"], { LUMEN_CHROME: "/no/chrome" }, /LUMEN_CHROME.*lumen setup/],
  [
    "no Temporal CLI",
    ["run", "x"],
    { LUMEN_TEMPORAL: "/no/temporal" },
    /LUMEN_TEMPORAL.*lumen setup/,
  ],
  ["a start URL that is none", ["run", "x", "--url", "not a url"], {}, /"not a url".*https:/],
  [
    "an unknown flag",
    ["run", "x", "--maxsteps", "3"],
    {},
    /--maxsteps.*--max-steps.*lumen run --help/,
  ],
  ["a task without quotes", ["run", "Buy", "it"], {}, /too many arguments.*quotes/],
  [
    "a task after --thinking",
    ["run", "--thinking", "Buy a lamp"],
    {},
    /not "Buy a lamp": if that is meant as the task, put it before --thinking/,
  ],
  ["an unknown id", ["resume", "nope"], {}, /"nope".*lumen list/],
  ["--detach alone", ["run", "x", "--detach"], {}, /--task-queue/],
])("%s ends with one sentence, and starts nothing", async (_, args, env, message) => {
  const lumen = await startLumen({ embedded: true, env: KEY });

  const { code, stdout, stderr } = await lumen.run(args, env);

  expect({ code, stdout }).toEqual({ code: 2, stdout: "" });
  expect(stderr).toMatch(/^lumen: .*\n$/);
  expect(stderr).toMatch(message);
  expect(existsSync(join(lumen.home, "server", "temporal.db"))).toBe(false);
});

test("a server that cannot be reached is named", async () => {
  const { port, close } = await listen(() => {});
  await close();
  const lumen = await startLumen({ env: { ...KEY, TEMPORAL_ADDRESS: `127.0.0.1:${port}` } });

  const { code, stderr } = await lumen.run(["run", "x"]);

  expect(code).toBe(2);
  expect(stderr).toMatch(new RegExp(`^lumen: .*127.0.0.1:${port}.*TEMPORAL_ADDRESS.*\n$`));
});

test.each([
  [{ maxSteps: 0 }, "--max-steps (maxSteps) must be at least 1"],
  [{ maxStep: 3 }, 'no option "maxStep"'],
  [{ timeout: "soon" }, "--timeout must be a time such as"],
  [{ browser: { viewport: "wide" } }, "--viewport (browser.viewport) must be a size"],
  [{ once: "(" }, "--once is not valid"],
  [{ id: "a/b" }, "--id must be up to 80"],
  [{ instruction: "x".repeat(200_001) }, "at most 200000 characters"],
  [{ initialState: "x".repeat(20_000) }, "over 16 KB"],
  [{ secrets: ["UNSET_SECRET@example.com"] }, "variable UNSET_SECRET"],
  [{ model: "anthropic/claude-unheard-of", maxCost: 1 }, "give --price"],
  [{ uploads: ["/no/such/file"] }, "no file /no/such/file"],
  [{ preActionHook: "audit" }, 'without its hook "audit"'],
  [{ taskQueue: "q", baseURL: "http://127.0.0.1:9" }, "belongs on the worker"],
  [{ taskQueue: "q", preActionHook: () => ({ decision: "allow" }) }, "--config module"],
  [{ env: { LUMEN_STORE: "s3://bucket" } }, "needs LUMEN_ENCRYPTION_KEY"],
])("the library refuses bad options, case %$", async (options, message) => {
  const { env } = await startLumen({ env: KEY });
  const run = Agent.run({ instruction: "x", ...options, env: { ...env, ...options.env } });
  await expect(run).rejects.toMatchObject({
    code: "INVALID_OPTIONS",
    message: expect.stringContaining(message),
  });
});

test.each([
  ["siteKB", '[{"domain": "a.example", "rules": ["x", 3]}]', /\[0\]\.rules\[1\] must be text/],
  ["siteKB", '[{"domain": "a.example",\n "rules": [}]', /line 2/],
  ["workflowMemory", "{", /given\.json/],
  ["schema", '{"type": "object", "properties": {"n": {"type": "nmber"}}}', /properties\/n\/type/],
])("a malformed %s file is refused with the place of the fault", async (option, content, place) => {
  const { env, dir } = await startLumen({ env: KEY });
  await writeFile(join(dir, "given.json"), content);
  await expect(
    Agent.run({ instruction: "x", env, [option]: join(dir, "given.json") }),
  ).rejects.toThrow(place);
});

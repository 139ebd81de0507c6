import { mkdtemp, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { connect } from "../../build/worker/services.js";
import { readSettings } from "../../build/common/settings.js";
import { apiAt, TOKEN } from "../support/api.js";
import { BIN, CLEAN_ENV, startProgram } from "../support/command.js";

const PATIENCE_MS = 300_000;

/** Gives `use` a folder, and clears away all that it started, after Ctrl-C too. */
export async function withRig(use) {
  const dir = await mkdtemp(join(tmpdir(), "lumen-bench-"));
  const undo = [() => rm(dir, { recursive: true, force: true, maxRetries: 10 })];
  const defer = (action) => void undo.push(action);
  let clearing;
  const clear = () =>
    (clearing ??= (async () => {
      while (undo.length > 0) await Promise.resolve().then(undo.pop()).catch(console.error);
    })());
  const interrupt = () => clear().then(() => process.exit(130));
  const crash = (error) => (console.error(error), clear().then(() => process.exit(1)));
  process.on("SIGINT", interrupt).on("SIGTERM", interrupt).on("uncaughtException", crash);
  try {
    return await use({
      dir,
      defer,
      /** Takes charge of anything with a `close`. */
      keep: (server) => (defer(server.close), server),
      lumen: (env, name = "home") => lumenAt(dir, join(dir, name), env, defer),
    });
  } finally {
    await clear();
    process.off("SIGINT", interrupt).off("SIGTERM", interrupt).off("uncaughtException", crash);
  }
}

/** The built command, with a home of its own. */
function lumenAt(cwd, home, variables, defer) {
  const env = { ...CLEAN_ENV, LUMEN_HOME: home, ...variables };
  const started = [];
  function start(args, overrides) {
    const startedAt = performance.now();
    const command = startProgram(BIN, args.map(String), { cwd, env: { ...env, ...overrides } });
    started.push(command);
    return { ...command, startedAt };
  }
  const run = (args, overrides) => succeeding(start(args, overrides));
  async function stop() {
    await Promise.all(started.splice(0).map((command) => command.kill()));
    await run(["stop"]);
  }
  defer(stop);
  return {
    home,
    env,
    start,
    run,
    stop,
    /** Starts the embedded server, if it is not up. */
    async connect() {
      const services = await connect(await readSettings({ env }));
      defer(() => services.close());
      return services;
    },
    async service(flags = []) {
      const service = start(["serve", "--port", 0, ...flags], { LUMEN_SERVE_TOKEN: TOKEN });
      await until(() => service.output.stdout.includes("\n"), service);
      const pageUrl = service.output.stdout.trim();
      return { ...service, pageUrl, ...apiAt(new URL(pageUrl).origin) };
    },
    async worker(flags = [], overrides = {}) {
      const worker = start(["worker", ...flags], overrides);
      await until(() => worker.output.stderr.includes("Serving"), worker);
      return worker;
    },
  };
}

const lastWords = (stderr) => stderr.trim().split("\n").slice(-5).join("\n");

export async function succeeding(command) {
  const outcome = await command.done;
  const { code, signal, stderr } = outcome;
  if (code !== 0) throw new Error(`A command ended with ${code ?? signal}:\n${lastWords(stderr)}`);
  return outcome;
}

/** Waits for what `command` is to bring about, and returns it. */
export async function until(find, { child, output }) {
  for (const deadline = performance.now() + PATIENCE_MS; ; await sleep(5)) {
    const found = find();
    if (found) return found;
    if (child.exitCode !== null || child.signalCode || performance.now() > deadline) {
      throw new Error(`A command ended or hung before its time:\n${lastWords(output.stderr)}`);
    }
  }
}

import { once } from "node:events";
import { serveStdio } from "@modelcontextprotocol/server/stdio";
import { Charter } from "../../mcp/charter.js";
import { Desk } from "../../mcp/desk.js";
import { createMcpServer } from "../../mcp/server.js";
import { loadConfig } from "../../options/functions.js";
import { McpOptions } from "../../options/mcp.js";
import { parseOptions } from "../../options/parse.js";
import { checkShareable } from "../../options/readiness.js";
import { meansOf } from "../../runs/prepare.js";
import { EXIT, interruption } from "../exit.js";
import type { Invocation } from "../program.js";
import { say } from "../terminal.js";

export async function mcp({ flags, options }: Invocation): Promise<number> {
  const interrupted = once(interruption(), "abort");
  const parsed = parseOptions(McpOptions, options);
  if (parsed.taskQueue) checkShareable(parsed);
  const charter = new Charter(parsed);
  const { settings } = await meansOf(parsed);
  await charter.checkGuards(settings);
  await using desk = new Desk(charter, await loadConfig(flags.config), parsed.concurrency);
  const serving = serveStdio(() => createMcpServer(settings, charter, desk), {
    onerror: (error) => say(`lumen: ${error.message}`),
  });
  await Promise.race([interrupted, once(process.stdin, "end"), once(process.stdin, "close")]);
  await serving.close();
  return EXIT.success;
}

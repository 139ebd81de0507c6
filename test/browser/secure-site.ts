import { execFileSync } from "node:child_process";
import { once } from "node:events";
import { readFile } from "node:fs/promises";
import { createServer } from "node:https";
import { join } from "node:path";
import { onTestFinished } from "vitest";
import { scratch } from "../support/activities.js";
import { startSite } from "../support/site.js";

/** A site with a ledger, over https with a certificate that nobody trusts. */
export async function serveSecurely(routes) {
  const folder = await scratch();
  const request =
    "req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=localhost";
  const files = ["-keyout", "key", "-out", "cert"];
  execFileSync("openssl", [...request.split(" "), ...files], { cwd: folder, stdio: "ignore" });
  const [key, cert] = await Promise.all(
    ["key", "cert"].map((name) => readFile(join(folder, name))),
  );
  const site = await startSite(routes);
  const server = createServer({ key, cert }, site.server.listeners("request")[0]);
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => void server.close().closeAllConnections());
  const { port } = server.address();
  return { ...site, server, port, url: `https://127.0.0.1:${port}` };
}

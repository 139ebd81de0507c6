import { readFile } from "node:fs/promises";
import { isIPv6 } from "node:net";
import { join } from "node:path";
import { upgradeWebSocket, type HttpBindings } from "@hono/node-server";
import { Hono, type Context } from "hono";
import type { WebSocket } from "ws";
import { builtFile } from "../../../common/package.js";
import { WORKER_PATH } from "../../service/live-view/live-views.js";
import type { ViewOptions } from "../../service/live-view/relay.js";
import type { RunService } from "../../service/run-service.js";
import { liveViewPage } from "./page.js";

const SCRIPTS_FOLDER = builtFile("client/web/live-view/browser");
const SCRIPTS = "{(?:main|elements|input|review|socket|status)\\.js}";

/** Below the page's address, so that they need its token. `home` is that address, as a path. */
export function liveViewRoutes(
  { liveViews }: RunService,
  home: string,
  takeUp: ViewOptions["takeUp"],
): Hono {
  return new Hono()
    .get("/live", (c) => c.html(liveViewPage(c.req.query("id") ?? "", home)))
    .get(`/live/:script${SCRIPTS}`, async (c) => {
      const script = await readFile(join(SCRIPTS_FOLDER, c.req.param("script")), "utf8");
      return c.body(script, 200, { "content-type": "text/javascript" });
    })
    .get(
      "/live/socket",
      // The server has refused any Origin but its own. A socket must also name one.
      async (c, next) => (c.req.header("origin") ? next() : c.text("There is no Origin.", 403)),
      upgradeWebSocket((c) => {
        const options = { id: c.req.query("id") ?? "", origin: originOf(c), takeUp };
        return { onOpen: (_, { raw }) => liveViews.add(raw as WebSocket, options) };
      }),
    );
}

/** Outside the page's address: a worker has no token, but a ticket that it was given through Temporal. */
export function workerRoutes({ liveViews }: RunService): Hono {
  return new Hono().get(`${WORKER_PATH}/:ticket`, (c) => {
    const accept = liveViews.redeem(c.req.param("ticket"));
    if (!accept) return c.text("This server has given out no such ticket.", 403);
    return upgradeWebSocket(c, { onOpen: (_, { raw }) => accept(raw as WebSocket) });
  });
}

/** The address on this machine at which the request came in. */
function originOf(c: Context): string {
  const { localAddress = "", localPort } = (c.env as HttpBindings).incoming.socket;
  return `http://${isIPv6(localAddress) ? `[${localAddress}]` : localAddress}:${localPort}`;
}

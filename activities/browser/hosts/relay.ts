import { browserDisconnected } from "../../failures.js";
import { NOWHERE } from "./flags.js";
import type { Place } from "./host.js";

const PROXY_SCHEMES = /^(https?|socks(4a?|5h?)?):$/;

export interface Relay {
  port: number;
  close(): Promise<void>;
}

export function proxyOf({ run, deps }: Place): URL | undefined {
  const text = run.settings.browser.proxy ?? deps.variables.LUMEN_PROXY;
  if (!text) return undefined;
  const url = URL.parse(text.includes("://") ? text : `http://${text}`);
  if (url && PROXY_SCHEMES.test(url.protocol)) return url;
  throw browserDisconnected("The proxy is not a URL such as http://user:password@host:3128.");
}

/**
 * A proxy inside the worker, which passes Chrome's requests on to the user's. So the credentials
 * stay in this process, and nothing gets out while no worker is alive. Undefined if none is needed.
 */
export async function startRelay(place: Place): Promise<Relay | undefined> {
  const upstream = proxyOf(place);
  if (!upstream) return undefined;
  const { Server, RequestError } = await import("proxy-chain");
  const server = new Server({
    host: "127.0.0.1",
    port: place.dossier.record.proxyPort ?? 0,
    prepareRequestFunction({ hostname }) {
      if (hostname === NOWHERE) throw new RequestError("Not a request of the page", 403);
      return { upstreamProxyUrl: upstream.href };
    },
  });
  await server.listen();
  return { port: server.port, close: () => server.close(true) };
}

import { once } from "node:events";
import { createServer } from "node:http";
import { text } from "node:stream/consumers";
import { onTestFinished } from "vitest";

/** Serves on a free loopback port. `close` also drops the requests that are being held. */
export async function listen(handler) {
  const server = createServer(handler).listen(0, "127.0.0.1");
  await once(server, "listening");
  const { port } = server.address();
  const close = () => new Promise((closed) => server.close(closed).closeAllConnections());
  return { server, port, url: `http://127.0.0.1:${port}`, close };
}

/**
 * A site that keeps a ledger of what it received. A route is HTML, or a function of
 * `(entry, response)` that returns HTML or answers by itself.
 */
export async function serveSite(routes) {
  const ledger = [];
  const site = await listen(async (request, response) => {
    const url = new URL(request.url, `http://${request.headers.host}`);
    const body = await text(request).catch(() => "");
    const entry = {
      method: request.method,
      host: url.hostname,
      path: url.pathname,
      query: Object.fromEntries(url.searchParams),
      headers: request.headers,
      body,
      form: Object.fromEntries(new URLSearchParams(body)),
    };
    if (entry.path !== "/favicon.ico") ledger.push(entry);
    const route = routes[`${entry.method} ${entry.path}`] ?? routes[entry.path];
    if (route === undefined) return void response.writeHead(404).end("Not found");
    const html = typeof route === "function" ? await route(entry, response) : route;
    if (typeof html !== "string") return;
    response.setHeader("content-type", "text/html; charset=utf-8");
    response.end(`<!doctype html>${html}`);
  });
  return { ...site, ledger, posts: () => ledger.filter((entry) => entry.method === "POST") };
}

/** A site that lasts as long as the test. */
export async function startSite(routes) {
  const site = await serveSite(routes);
  onTestFinished(site.close);
  return site;
}

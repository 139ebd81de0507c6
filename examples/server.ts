// `lumen worker` does the work, and history is the only state, so this server may restart at any time.
//   POST /ID starts a job, GET /ID says where it stands, and GET /ID/events follows it.
// It needs LUMEN_MODEL, and no key.
import { createServer, type IncomingMessage, type ServerResponse } from "node:http";
import { json } from "node:stream/consumers";
import { Agent, LumenError } from "lumen-durable";
import { z } from "zod";

const Job = z.object({ instruction: z.string(), startUrl: z.string() });
const taskQueue = process.env.TASK_QUEUE ?? "lumen";

async function answer(request: IncomingMessage, response: ServerResponse): Promise<void> {
  const [, id = "", part] = request.url?.split("/") ?? [];
  if (part === "events") return sendEvents(id, request, response);
  // The caller names the job, so a request that is sent twice starts it once.
  if (request.method === "POST")
    await Agent.start({ ...Job.parse(await json(request)), id, taskQueue });
  response.end(JSON.stringify(await Agent.show(id)));
}

/** Server-sent events. A browser that reconnects says which one it had last. */
async function sendEvents(id: string, request: IncomingMessage, response: ServerResponse) {
  const after = Number(request.headers["last-event-id"] ?? 0);
  const left = new AbortController();
  response.setHeader("content-type", "text/event-stream").on("close", () => left.abort());
  for await (const event of Agent.events(id, { after, signal: left.signal }))
    response.write(`id: ${event.seq}\ndata: ${JSON.stringify(event)}\n\n`);
  response.end();
}

const server = createServer((request, response) => {
  answer(request, response).catch((error: Error) => {
    if (response.headersSent) return response.destroy();
    const isUnknown = error instanceof LumenError && error.code === "NOT_FOUND";
    return response.writeHead(isUnknown ? 404 : 500).end(error.message);
  });
});
server.listen(Number(process.env.PORT ?? 3000), "127.0.0.1", () =>
  console.log(JSON.stringify(server.address())),
);

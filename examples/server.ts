// POST a task, then GET its result. `lumen worker` does the work, so this server may restart at any time.
import { createServer, type IncomingMessage } from "node:http";
import { json } from "node:stream/consumers";
import { Agent, LumenError } from "lumen-durable";
import { z } from "zod";

const Job = z.object({ instruction: z.string(), startUrl: z.string() });
const taskQueue = process.env.TASK_QUEUE ?? "lumen";

async function answer(request: IncomingMessage): Promise<unknown> {
  const id = request.url?.slice(1) ?? "";
  if (request.method !== "POST") return (await Agent.resume(id)).result();
  // The caller names the job, so a request that is sent twice starts it once.
  const run = await Agent.start({ ...Job.parse(await json(request)), id, taskQueue });
  return { id: run.id };
}

const server = createServer((request, response) => {
  answer(request).then(
    (body) => response.end(JSON.stringify(body)),
    (error: Error) =>
      response.writeHead(error instanceof LumenError ? 400 : 500).end(error.message),
  );
});
server.listen(Number(process.env.PORT ?? 3000), "127.0.0.1", () =>
  console.log(JSON.stringify(server.address())),
);

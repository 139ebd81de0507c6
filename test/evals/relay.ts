import { createHash } from "node:crypto";
import { mkdir, readdir, readFile, writeFile } from "node:fs/promises";
import { createServer } from "node:http";
import { join, resolve } from "node:path";
import { text } from "node:stream/consumers";
import writeFileAtomic from "write-file-atomic";
import { z } from "zod";
import { jsonOrText } from "../../activities/model/text.js";
import { messageOf, unlessMissing } from "../../common/errors.js";
import { tick } from "../../common/waiting.js";
import { invalidOptions } from "../../build/workflows/contract/error.js";
import { listenAsBefore } from "./loopback.js";

const POLL_MS = 200;
const HOW_TO_REPLY = `Write reply.json beside this file: a list of calls, such as [{"tool": "click", "x": 10, "y": 20}]. Where no tool is listed, write your words as a JSON string.`;

const Reply = z.union([z.string(), z.array(z.looseObject({ tool: z.string() })).min(1)]);

/** An OpenAI-compatible model whose replies are whatever a reader of `relay`'s folders writes. */
export async function openRelay({ relay, contextWindow = 200_000, notebook, say }) {
  const root = resolve(relay);
  await mkdir(root, { recursive: true }).catch((error) => {
    throw invalidOptions(`Cannot use ${root} (${messageOf(error)}): give another --relay.`);
  });
  const folders = await readdir(root);

  /** A request that comes again, after a timeout or a crash, finds its folder and any reply. */
  async function folderOf(body) {
    const mark = createHash("sha256")
      .update(notebook.folder)
      .update(body)
      .digest("hex")
      .slice(0, 8);
    const fresh = `${String(folders.length + 1).padStart(4, "0")}-${mark}`;
    const known = folders.find((name) => name.endsWith(`-${mark}`));
    if (!known) folders.push(fresh);
    const folder = join(root, known ?? fresh);
    await writeRequest(folder, JSON.parse(body));
    return folder;
  }

  async function answer(request, response) {
    const gone = new AbortController();
    response.on("close", () => gone.abort());
    const folder = await folderOf(await text(request));
    say(`Waiting for ${join(folder, "reply.json")}`);
    const reply = await replyIn(folder, gone.signal, say);
    if (!reply) return;
    response.setHeader("content-type", "application/json");
    response.end(JSON.stringify({ choices: [{ message: messageWith(reply) }] }));
  }

  const server = createServer((request, response) =>
    answer(request, response).catch((error) => response.writeHead(500).end(messageOf(error))),
  );
  const { url, close } = await listenAsBefore(server, notebook, "relay port");
  return {
    model: "relay",
    env: { LUMEN_BASE_URL: url, LUMEN_API_KEY: "" },
    options: { contextWindow },
    measure: "Passed through the relay",
    [Symbol.asyncDispose]: close,
  };
}

async function writeRequest(folder, { messages, tools = [] }) {
  const pictures = new Map();
  function textOf({ text: words, image_url }) {
    if (!image_url) return words;
    const [, extension, base64] = /^data:image\/(\w+);base64,(.*)/.exec(image_url.url);
    const name = `${pictures.size + 1}.${extension}`;
    pictures.set(name, Buffer.from(base64, "base64"));
    return `![](${name})`;
  }
  const [system, ...turns] = messages.map(({ role, content, tool_calls = [] }) =>
    [
      `# ${role}`,
      ...(Array.isArray(content) ? content.map(textOf) : [content]),
      ...tool_calls.map(({ function: call }) => `${call.name} ${call.arguments}`),
    ]
      .filter(Boolean)
      .join("\n"),
  );
  const listed = tools.map(
    ({ function: tool }) =>
      `- ${tool.name}: ${tool.description} ${JSON.stringify(tool.parameters)}`,
  );
  const sections = [HOW_TO_REPLY, system, ["# tools", ...listed].join("\n"), ...turns];
  await mkdir(folder, { recursive: true });
  await Promise.all([...pictures].map(([name, bytes]) => writeFile(join(folder, name), bytes)));
  // Last and at once, so that a reader who finds it finds all.
  await writeFileAtomic(join(folder, "request.md"), `${sections.join("\n\n")}\n`);
}

/** Waits until the file is right, or the request is given up. */
async function replyIn(folder, signal, say) {
  const path = join(folder, "reply.json");
  let refused;
  do {
    const written = await unlessMissing(readFile(path, "utf8"));
    if (!written || written === refused) continue;
    const parsed = jsonOrText(written);
    const { data } = Reply.safeParse(parsed === written ? undefined : parsed);
    if (data) return data;
    refused = written;
    say(`${path} is not a reply. ${HOW_TO_REPLY}`);
  } while (await tick(POLL_MS, signal));
}

function messageWith(reply) {
  if (typeof reply === "string") return { content: reply };
  const calls = reply.map(({ tool, ...input }) => ({
    function: { name: tool, arguments: JSON.stringify(input) },
  }));
  return { tool_calls: calls };
}

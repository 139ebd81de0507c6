import { createHash, randomUUID } from "node:crypto";

export const KEY = "stand-in-key-0123456789";

/** A request that the real API would refuse. */
export class Refused extends Error {}

export function demand(condition, message) {
  if (!condition) throw new Refused(message);
}

export function onlyFields(object, allowed, where) {
  const extra = Object.keys(object).find((field) => !allowed.split(" ").includes(field));
  demand(!extra, `${where}.${extra}: extra inputs are not permitted`);
}

const KEYWORDS = "type properties required items enum description additionalProperties anyOf";

export function checkSchema(schema, where) {
  onlyFields(schema, KEYWORDS, where);
  demand(schema.type !== "array" || schema.items, `${where}: array schema missing items`);
  for (const [name, inner] of Object.entries(schema.properties ?? {}))
    checkSchema(inner, `${where}.${name}`);
}

export function checkFunctions(functions) {
  for (const { name, schema } of functions) {
    demand(/^[\w-]{1,64}$/.test(name), `bad tool name ${name}`);
    demand(schema?.type === "object", `${name}: the schema must be of an object`);
    checkSchema(schema, name);
  }
  demand(
    new Set(functions.map(({ name }) => name)).size === functions.length,
    "tool names must be unique",
  );
}

export const newId = (prefix) => `${prefix}_${randomUUID().replaceAll("-", "")}`;
export const hash = (value) => createHash("sha1").update(JSON.stringify(value)).digest("hex");
export const asJson = (input) => (typeof input === "string" ? input : JSON.stringify(input));

/** Four characters a token: the vendors publish no tokenizer for these models. */
export const textTokens = (value) => Math.ceil((asJson(value) ?? "").length / 4);

/** An image with the size in its header, which must be of the type that it claims. */
export function imageOf(mediaType, base64) {
  const head = Buffer.from(base64.slice(0, 4096), "base64");
  if (mediaType === "image/png") {
    demand(head.toString("latin1", 1, 4) === "PNG", "the image is not a PNG");
    return { base64, width: head.readUInt32BE(16), height: head.readUInt32BE(20) };
  }
  demand(
    mediaType === "image/jpeg" && head[0] === 0xff && head[1] === 0xd8,
    "the image is not a JPEG",
  );
  let at = 2;
  while (head[at + 1] < 0xc0 || head[at + 1] > 0xc2) at += 2 + head.readUInt16BE(at + 2);
  return { base64, width: head.readUInt16BE(at + 7), height: head.readUInt16BE(at + 5) };
}

export function imageAt(url) {
  const [prefix, mediaType] = /^data:([\w/]+);base64,/.exec(url) ?? [];
  demand(prefix, "an image must be a data URL");
  return imageOf(mediaType, url.slice(prefix.length));
}

/** For pieces `{ content, tokens }`: the hash and the tokens of the request up to each. */
export function prefixesOf(pieces) {
  let prefix = { hash: "", tokens: 0 };
  return pieces.map(({ content, tokens }) => {
    prefix = { hash: hash([prefix.hash, content]), tokens: prefix.tokens + tokens };
    return prefix;
  });
}

/** A cache that needs no marks: the longest prefix that was seen before is read. */
export function implicitUsage(pieces, cache, leastTokens) {
  const prefixes = prefixesOf(pieces);
  const seen = prefixes.findLast((prefix) => cache.has(prefix.hash))?.tokens ?? 0;
  for (const prefix of prefixes) cache.add(prefix.hash);
  const cacheReadTokens = seen >= leastTokens ? seen : 0;
  return {
    inputTokens: prefixes.at(-1).tokens - cacheReadTokens,
    cacheReadTokens,
    cacheWriteTokens: 0,
  };
}

/** A move with its points on a grid of 1000 by 1000 over the screenshot. */
export function onGrid(move, size) {
  if (move.x === undefined) return move;
  const cell = (pixel, length) => Math.min(999, Math.round(((pixel + 0.5) / length) * 1000));
  return {
    ...move,
    x: cell(move.x, size.width),
    y: cell(move.y, size.height),
    to: move.to && onGrid(move.to, size),
  };
}

import type { Variables } from "./dependencies.js";

/** A value to hide, with the name that stands in for it. */
export type Hidden = readonly [name: string, value: string];

const KEY_VARIABLES = [
  "ANTHROPIC_API_KEY",
  "ANTHROPIC_AUTH_TOKEN",
  "OPENAI_API_KEY",
  "GOOGLE_API_KEY",
  "GEMINI_API_KEY",
  "LUMEN_API_KEY",
  "BROWSERBASE_API_KEY",
  "TEMPORAL_API_KEY",
  "AWS_SECRET_ACCESS_KEY",
  "LUMEN_ENCRYPTION_KEY",
];
const URL_VARIABLES = ["LUMEN_PROXY", "LUMEN_CDP"];

/** Local servers take any word for a key, and hiding "ollama" or "x" would garble honest text. */
const SHORTEST_KEY = 8;

export function credentialsIn(variables: Variables): Hidden[] {
  const keys = KEY_VARIABLES.map((name): Hidden => [name, variables[name] ?? ""]);
  const inUrls = URL_VARIABLES.flatMap((name) =>
    credentialsOfUrl(variables[name] ?? "").map((value): Hidden => [name, value]),
  );
  return [...keys.filter(([, value]) => value.length >= SHORTEST_KEY), ...inUrls];
}

/** The password (or a lone user name, which is then a token) and any long query value. */
export function credentialsOfUrl(text: string): string[] {
  if (!URL.canParse(text)) return [];
  const url = new URL(text);
  const login = url.password || url.username;
  const decoded = new URLSearchParams(`v=${login.replaceAll("+", "%2B")}`).get("v") ?? "";
  const tokens = [...url.searchParams.values()].filter((value) => value.length >= SHORTEST_KEY);
  return [login, decoded, ...tokens].filter(Boolean);
}

/** Replaces each value with `{{NAME}}`, also where it is encoded for a URL, a form or JSON. */
export function redactor(hidden: readonly Hidden[]): (text: string) => string {
  const names = new Map(
    hidden.flatMap(([name, value]) => spellings(value).map((text) => [text, name] as const)),
  );
  if (names.size === 0) return (text) => text;
  const longestFirst = [...names.keys()].toSorted((a, b) => b.length - a.length);
  const pattern = new RegExp(longestFirst.map(escapeRegExp).join("|"), "g");
  return (text) => text.replace(pattern, (found) => `{{${names.get(found)}}}`);
}

function spellings(value: string): string[] {
  const inForm = new URLSearchParams({ v: value }).toString().slice("v=".length);
  const inJson = JSON.stringify(value).slice(1, -1);
  return [value, encodeURIComponent(value), encodeURI(value), inForm, inJson];
}

export function escapeRegExp(text: string): string {
  return text.replace(/[\\^$.*+?()[\]{}|/]/g, "\\$&");
}

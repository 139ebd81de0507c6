import { credentialsOfHeaders, HEADER_VARIABLES } from "./custom-headers.js";
import type { Variables } from "./variables.js";

/** A value to hide, with the name that stands in for it. */
export type Hidden = readonly [name: string, value: string];

const KEY_VARIABLES = [
  "ANTHROPIC_API_KEY",
  "ANTHROPIC_AUTH_TOKEN",
  "OPENAI_API_KEY",
  "GOOGLE_API_KEY",
  "GEMINI_API_KEY",
  "LUMEN_API_KEY",
  "AWS_BEARER_TOKEN_BEDROCK",
  "AWS_SESSION_TOKEN",
  "CLOUDSDK_AUTH_ACCESS_TOKEN",
  "ANTHROPIC_FOUNDRY_API_KEY",
  "AZURE_OPENAI_API_KEY",
  "AZURE_CLIENT_SECRET",
  "BROWSERBASE_API_KEY",
  "TEMPORAL_API_KEY",
  "AWS_SECRET_ACCESS_KEY",
  "LUMEN_ENCRYPTION_KEY",
  "LUMEN_WEBHOOK_SECRET",
  "LUMEN_SERVE_TOKEN",
  "LUMEN_NOTIFY",
];
const URL_VARIABLES = ["LUMEN_PROXY", "LUMEN_CDP"];

/** Local servers take any word for a key, and hiding "ollama" or "x" would garble honest text. */
const SHORTEST_KEY = 8;

const inForm = (v: string): string => new URLSearchParams({ v }).toString().slice("v=".length);
const percent = (character: string): string =>
  `%${character.charCodeAt(0).toString(16).toUpperCase().padStart(2, "0")}`;

/** The ways in which a value turns up in text. Checkpoints store these names. */
export const SPELL = {
  plain: (value) => value,
  component: encodeURIComponent,
  uri: encodeURI,
  form: inForm,
  json: (value) => JSON.stringify(value).slice(1, -1),
  /** As most servers encode. */
  strict: (value) => encodeURIComponent(value).replace(/[!'()*]/g, percent),
  /** As .NET encodes a form's value. */
  lowerCase: (value) =>
    inForm(value)
      .replace(/%\w\w/g, (code) => code.toLowerCase())
      .replace(/%2[189]/g, decodeURIComponent),
  /** As Chrome leaves a component in a query. */
  query: (value) => encodeURIComponent(value).replaceAll("'", percent),
  /** As Chrome mends what a page put into a query unencoded. */
  mended: (value) => value.replace(/[ "'<>]/g, percent).replace(/[^ -~]+/g, encodeURIComponent),
  /** In a URL that is itself a parameter, such as the page to return to. */
  nested: (value) => encodeURIComponent(inForm(value)),
} satisfies Record<string, (value: string) => string>;

export function credentialsIn(variables: Variables): Hidden[] {
  const keys = KEY_VARIABLES.map((name): Hidden => [name, variables[name] ?? ""]);
  const inHeaders = Object.values(HEADER_VARIABLES).flatMap((name) =>
    credentialsOfHeaders(variables[name]).map((value): Hidden => [name, value]),
  );
  const inUrls = URL_VARIABLES.flatMap((name) =>
    credentialsOfUrl(variables[name] ?? "").map((value): Hidden => [name, value]),
  );
  return [
    ...[...keys, ...inHeaders].filter(([, value]) => value.length >= SHORTEST_KEY),
    ...inUrls,
  ];
}

/** The password (or a lone user name, which is then a token) and any long query value. */
export function credentialsOfUrl(text: string): string[] {
  const url = URL.parse(text);
  if (!url) return [];
  const login = url.password || url.username;
  const decoded = new URLSearchParams(`v=${login.replaceAll("+", "%2B")}`).get("v") ?? "";
  const tokens = [...url.searchParams.values()].filter((value) => value.length >= SHORTEST_KEY);
  return [login, decoded, ...tokens].filter(Boolean);
}

/** Replaces each value with `{{NAME}}`, also where it is encoded for a URL, a form or JSON. */
export function redactor(hidden: readonly Hidden[]): (text: string) => string {
  const names = new Map(
    hidden.flatMap(([name, value]) => spellingsOf(value).map((text) => [text, name] as const)),
  );
  if (names.size === 0) return (text) => text;
  const longestFirst = [...names.keys()].toSorted((a, b) => b.length - a.length);
  const pattern = new RegExp(longestFirst.map(escapeRegExp).join("|"), "g");
  return (text) => text.replace(pattern, (found) => `{{${names.get(found)}}}`);
}

export function spellingsOf(value: string): string[] {
  return Object.values(SPELL).map((spell) => spell(value));
}

export function escapeRegExp(text: string): string {
  return text.replace(/[\\^$.*+?()[\]{}|/]/g, "\\$&");
}

import ipaddr from "ipaddr.js";
import { invalidOptions } from "../../../workflows/contract/error.js";

const WILDCARD = "*.";

/** One spelling for each host: lower case, punycode, no last dot, an address in its usual form. */
export function hostOf(url: URL): string {
  const name = url.hostname.replace(/\.+$/, "");
  return name.startsWith("[") ? ipaddr.process(name.slice(1, -1)).toString() : name;
}

export function portOf(url: URL): number {
  return Number(url.port) || (url.protocol === "https:" ? 443 : 80);
}

/** The host that a bare name or address stands for. Undefined if the text is anything more. */
export function parseHost(text: string): string | undefined {
  const name = ipaddr.IPv6.isValid(text) ? `[${text}]` : text;
  if (!/^(\[[\da-f:.]+\]|[^\s/\\:@?#]+)$/i.test(name)) return undefined;
  const url = URL.parse(`http://${name}`);
  const host = url ? hostOf(url) : "";
  return ipaddr.isValid(host) || /^[\w-]+(\.[\w-]+)*$/.test(host) ? host : undefined;
}

export function isDomain(domain: string): boolean {
  if (!domain.startsWith(WILDCARD)) return domain === "*" || parseHost(domain) !== undefined;
  const parent = parseHost(domain.slice(WILDCARD.length));
  return parent !== undefined && !ipaddr.isValid(parent);
}

/** `example.com` is that host alone, `*.example.com` is it and all below it, and `*` is any. */
export function covers(domain: string, host: string): boolean {
  if (!domain.startsWith(WILDCARD)) return domain === "*" || parseHost(domain) === host;
  return isDomain(domain) && `.${host}`.endsWith(`.${parseHost(domain.slice(WILDCARD.length))}`);
}

/** `where` names the flag or setting that gave it. */
export function checkDomain(domain: string, where: string): void {
  if (isDomain(domain)) return;
  throw invalidOptions(
    `${where} takes a host such as example.com or *.example.com, with no scheme, port or path, and not "${domain.slice(0, 100)}".`,
  );
}

import { invalidOptions } from "../../workflows/contract/error.js";

const LONGEST_URL = 8000;

/** `example.com` means https. A name or address of this machine, which seldom has a certificate, means http. */
export function startUrlOf(text: string): string {
  const hasScheme = /^[a-z][a-z\d+.-]*:(?!\d+(\/|\?|#|$))/i.test(text);
  const isLocal = /^([\w.-]*\blocalhost|\d+(\.\d+){3}|\[[\da-f:]+\])([:/?#]|$)/i.test(text);
  const full = hasScheme ? text : `${isLocal ? "http" : "https"}://${text}`;
  const url = URL.canParse(full) ? new URL(full) : undefined;
  // A lone word, a path or an email address would parse as a host too.
  const isHost =
    hasScheme || isLocal || /^[^\s/.@][^\s/@]*(\.[^\s/@]|:\d{2})[^\s/@]*([/?#]|$)/.test(text);
  if (url && isHost && /^https?:$/.test(url.protocol) && url.href.length <= LONGEST_URL)
    return url.href;
  throw invalidOptions(
    `The start URL "${text.slice(0, 100)}" is not a web address: give an http or https one, such as https://example.com.`,
  );
}

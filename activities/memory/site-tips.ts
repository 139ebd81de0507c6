import { domainToASCII } from "node:url";
import type { SiteTips } from "../../workflows/contract/task.js";

const BUILT_IN: SiteTips = [
  {
    domain: "wikipedia.org",
    rules: ["To search, navigate to /w/index.php?search=WORDS on this host."],
  },
  {
    domain: "github.com",
    rules: [
      "To search, navigate to /search?q=WORDS&type=repositories; q takes language:, stars:>N and pushed:>DATE.",
      "A repository has /releases, /issues, /pulls and /commits under its own path.",
    ],
  },
  {
    domain: "arxiv.org",
    rules: [
      "Read a paper's details at /abs/ID rather than in its PDF; /search/advanced filters by date.",
    ],
  },
  {
    domain: "amazon.com",
    rules: ["To search, navigate to /s?k=WORDS. Skip results marked Sponsored."],
  },
  {
    domain: "huggingface.co",
    rules: ["To search, navigate to /models?search=WORDS&sort=downloads (or likes, or modified)."],
  },
  {
    domain: "booking.com",
    rules: [
      "Pick the destination from the suggestions, and dates in the calendar: typing alone sets neither.",
    ],
  },
];

export function hostOf(url: string): string {
  return URL.parse(url)?.hostname.replace(/\.$/, "") ?? "";
}

/** A site covers its subdomains. People write it as a host, with `*.` before it, or as a URL. */
export function isOnSite(host: string, site: string): boolean {
  const bare = site.trim().replace(/^\w+:\/\/|^\*\.|(:\d+)?(\/.*)?$/g, "");
  const name = domainToASCII(bare).replace(/\.$/, "");
  return site === "*" || (name !== "" && `.${host}`.endsWith(`.${name}`));
}

/** The task's own tips come first. */
export function tipsFor(url: string, own: SiteTips): string[] {
  const host = hostOf(url);
  const covering = [...own, ...BUILT_IN].filter(({ domain }) => isOnSite(host, domain));
  return [...new Set(covering.flatMap(({ rules }) => rules))];
}

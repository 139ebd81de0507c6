import { createHash } from "node:crypto";
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { raw } from "hono/html";
import type { Child } from "hono/jsx";
import { builtFile } from "../../common/package.js";
import { printable } from "../../common/text.js";
import { RenderContext, type RenderOptions } from "./views/render-context.js";

const STYLES = builtFile("client/report/styles");
const STYLE = readdirSync(STYLES)
  .toSorted()
  .map((name) => readFileSync(join(STYLES, name), "utf8").replaceAll("\r\n", "\n"))
  .join("\n");
const STYLE_HASH = createHash("sha256").update(STYLE).digest("base64");

/** Nothing may load or run but the style sheet and what `allowed` adds. */
export function policyWith(allowed: string): string {
  return `default-src 'none'; base-uri 'none'; style-src 'sha256-${STYLE_HASH}'; ${allowed}`;
}

export interface Page {
  title: string;
  head?: Child;
  view: Child;
  /** Links after the name. */
  nav?: Child;
  /** Links at the other end. */
  tools?: Child;
  banner?: Child;
}

export function render(
  { title, head, view, nav, tools, banner }: Page,
  renderOptions: RenderOptions,
): string {
  const html = (
    <html lang="en">
      <head>
        <meta charset="utf-8" />
        {head}
        <meta name="viewport" content="width=device-width, initial-scale=1" />
        <link rel="icon" href="data:," />
        <title>{`${title} · Lumen`}</title>
        <style>{raw(STYLE)}</style>
      </head>
      <body>
        {banner}
        <div id="live">
          <header class="masthead">
            <a class="brand" href={renderOptions.home}>
              Lumen
            </a>
            <nav aria-label={nav ? "Sections" : undefined}>{nav}</nav>
            {tools}
          </header>
          <RenderContext.Provider value={renderOptions}>
            <main>{view}</main>
          </RenderContext.Provider>
        </div>
      </body>
    </html>
  );
  return `<!doctype html>${printable(String(html))}`;
}

import { writeFile } from "node:fs/promises";
import { join } from "node:path";
import { expect, test } from "vitest";
import { parseOptions } from "../../client/options/parse.js";
import { Options } from "../../client/options/schema.js";
import { startUrlOf } from "../../client/options/start-url.js";
import { readTaskFile } from "../../client/options/task-file.js";
import { scratch } from "../support/activities.js";

test.each([
  ["example.com", "https://example.com/"],
  ["example.com:8443/a?b=c", "https://example.com:8443/a?b=c"],
  ["localhost:3000", "http://localhost:3000/"],
  ["shop.localhost/cart", "http://shop.localhost/cart"],
  ["127.0.0.1:8080/x", "http://127.0.0.1:8080/x"],
  ["HTTP://intranet", "http://intranet/"],
])("the start URL %s is %s", (given, url) => {
  expect(startUrlOf(given)).toBe(url);
});

test.each([
  "not a url",
  "word",
  "file:///etc/hosts",
  "javascript:1",
  "http://",
  "./page.html",
  "a@b.example",
])("%s is no start URL", (given) => expect(() => startUrlOf(given)).toThrow("not a web address"));

test.each([
  ["UTF-8 with a mark", (text) => Buffer.from(`\ufeff${text}`)],
  ["UTF-16", (text) => Buffer.from(`\ufeff${text}`, "utf16le")],
  ["Windows-1252 with CRLF", (text) => Buffer.from(text.replaceAll("\n", "\r\n"), "latin1")],
])(
  "a task file in %s takes options by either name, and paths from where it is",
  async (_, encode) => {
    const dir = await scratch();
    const text =
      "task: Café\nmax-steps: 5\nheaded: true\nbrowser:\n  viewport: 800x600\nupload: a.pdf\ntimeout: 2m\n";
    await writeFile(join(dir, "task.yaml"), encode(text));

    expect(parseOptions(Options, await readTaskFile(join(dir, "task.yaml"), Options))).toEqual({
      instruction: "Café",
      maxSteps: 5,
      browser: { headless: false, viewport: { width: 800, height: 600 } },
      uploads: [join(dir, "a.pdf")],
      timeout: 120_000,
    });
  },
);

import { readdir, readFile } from "node:fs/promises";
import { join } from "node:path";
import { expect, test } from "vitest";
import { page, sharedBrowser } from "./driver.js";

const driver = sharedBrowser(
  async ({ home, deps }) => ({
    downloadDir: join(home, "saved"),
    uploads: [{ name: "cv.txt", blob: await deps.store.put("run", "my life") }],
    secrets: [{ name: "PIN", domain: "127.0.0.1" }],
  }),
  { PIN: "s3cret pin" },
);
const button = (script) => `<button class=box onclick='${script}'>Go</button>`;
const answer = (accept, text?) => driver.do({ type: "answerDialog", accept, text });
const titles = () => driver.seen.tabs.map(({ title, active }) => (active ? `[${title}]` : title));
const attachment = (name, body) => (_, response) =>
  void response
    .writeHead(200, { "content-disposition": `attachment; filename="${name}"` })
    .end(body);

/** The downloads of a step, and of as many more looks as it takes for them to finish. */
async function downloadsOf(step) {
  const downloads = [...(step.downloads ?? [])];
  await expect.poll(async () => downloads.push(...((await driver.look()).downloads ?? []))).toBe(1);
  return downloads;
}

test("dismisses an alert and reports it once, or again to a second try", async () => {
  await driver.show(button(`alert("Sold out"); tell("after")`));
  const previous = driver.seen.observation;
  const { notes } = await driver.click();
  expect(notes).toEqual([expect.stringContaining('"Sold out"')]);
  expect(driver.told).toBe("after");
  expect((await driver.look({ previous })).notes).toEqual(notes);
  expect((await driver.look()).notes).toEqual([]);
});

test("leaves a confirm and a prompt to the model", async () => {
  await driver.show(button(`hear(confirm("Delete?")); hear(prompt("Name?"))`));
  expect((await driver.click()).notes).toEqual([expect.stringMatching(/confirm.*"Delete\?"/)]);
  expect((await driver.try({ type: "type", text: "x" })).outcome.reason).toMatch(/answer_dialog/);
  expect((await answer(false)).notes).toEqual([expect.stringMatching(/prompt.*"Name\?"/)]);
  expect((await answer(true, "Ada")).notes).toEqual([]);
  expect(driver.told).toEqual([false, "Ada"]);
  expect((await driver.try({ type: "answerDialog", accept: true })).outcome.reason).toMatch(
    /No dialog/,
  );
});

test("leaves beforeunload to the model", async () => {
  const site = await driver.show(`<script>onbeforeunload = (e) => e.preventDefault()</script>`, {
    "/next": "Next",
  });
  await driver.click();
  expect((await driver.goto(`${site.url}/next`)).notes).toEqual([
    expect.stringMatching(/whether to leave/),
  ]);
  expect(await answer(false)).toMatchObject({ url: `${site.url}/`, notes: [] });
  await driver.goto(`${site.url}/next`);
  expect(await answer(true)).toMatchObject({ url: `${site.url}/next`, notes: [] });
});

test("gives a file chooser the task's files and no other", async () => {
  const site = await driver.show(
    `<form method=post enctype=multipart/form-data><input type=file name=f class=box onchange="form.submit()"></form>`,
  );
  expect((await driver.try({ type: "uploadFile", name: "cv.txt" })).outcome.reason).toMatch(
    /No file chooser/,
  );
  expect((await driver.click(20, 10)).notes).toEqual([
    expect.stringMatching(/upload_file.*"cv.txt"/),
  ]);
  const other = join(driver.folder, "browser.json");
  expect((await driver.try({ type: "uploadFile", name: other })).outcome.reason).toMatch(
    /has no file/,
  );
  await driver.do({ type: "uploadFile", name: "cv.txt" });
  expect(site.posts().map(({ body }) => body)).toEqual([
    expect.stringMatching(/filename="cv.txt".*text\/plain.*my life/s),
  ]);
});

test("keeps downloads of links, blobs and PDFs whole, with like names apart", async () => {
  const site = await driver.show(
    `<a class=box href=/a>a</a><a class=box href=/b target=_blank>b</a>
     <a class=box id=c download=made.txt>c</a><script>c.href = URL.createObjectURL(new Blob(["made here"]))</script>
     <a class=box href=/d>d</a>`,
    {
      "/a": attachment("report.csv", "first"),
      "/b": attachment("report.csv", "second"),
      "/d": attachment("../../out.txt", "stays in"),
      "/bill.pdf": (_, response) =>
        void response.writeHead(200, { "content-type": "application/pdf" }).end("%PDF-1.4"),
    },
  );
  const downloads = [];
  for (const y of [20, 70, 120, 170])
    downloads.push(...(await downloadsOf(await driver.click(20, y))));
  downloads.push(...(await downloadsOf(await driver.goto(`${site.url}/bill.pdf`))));
  const contents = ["first", "second", "made here", "stays in", "%PDF-1.4"];
  const names = downloads.map(({ name }) => name);
  expect(names).toEqual([
    "report.csv",
    "report (2).csv",
    "made.txt",
    expect.stringMatching(/out.txt$/),
    "bill.pdf",
  ]);
  expect((await readdir(join(driver.home, "saved"))).toSorted()).toEqual(names.toSorted());
  expect(await Promise.all(downloads.map(({ path }) => readFile(path, "utf8")))).toEqual(contents);
  expect(await Promise.all(downloads.map(({ blob }) => driver.deps.store.getText(blob)))).toEqual(
    contents,
  );
  expect(driver.seen.tabs).toHaveLength(1);
});

test("keeps a download that finishes while no worker is alive", async () => {
  let finish;
  await driver.show(`<a class=box href=/big>big</a>`, {
    "/big": (_, response) => {
      response.writeHead(200, {
        "content-type": "application/zip",
        "content-disposition": "attachment; filename=big.zip",
      });
      response.write("x".repeat(4096));
      finish = () => response.end("end");
    },
  });
  await driver.click();
  await expect
    .poll(async () => (await driver.look()).notes.join())
    .toMatch(/"big.zip" is still downloading/);
  await driver.replaceWorker();
  finish();
  const [{ name, path }] = await downloadsOf({});
  expect([name, (await readFile(path)).length]).toEqual(["big.zip", 4099]);
});

test("names HTTP authentication, and gets past it with a login in the URL", async () => {
  const site = await driver.show("", {
    "/private": ({ headers }, response) =>
      headers.authorization === `Basic ${btoa("ada:lovelace")}`
        ? page("<script>tell('in')</script>")
        : void response.writeHead(401, { "www-authenticate": 'Basic realm="r"' }).end("No"),
  });
  expect((await driver.try({ type: "goto", url: `${site.url}/private` })).notes).toEqual([
    expect.stringMatching(/HTTP authentication/),
  ]);
  const { url } = await driver.goto(`http://ada:lovelace@127.0.0.1:${site.port}/private`);
  expect([driver.told, url]).toEqual(["in", `${site.url}/private`]);
});

test("names network and HTTP errors", async () => {
  const site = await driver.show("", { "/drop": (_, response) => void response.destroy() });
  expect((await driver.goto(`${site.url}/missing`)).notes).toEqual([
    expect.stringMatching(/HTTP 404/),
  ]);
  expect((await driver.try({ type: "goto", url: `${site.url}/drop` })).outcome.reason).toMatch(
    /ERR_EMPTY_RESPONSE/,
  );
});

test.for([
  "about:blank",
  "data:text/html,hello",
  "javascript:tell(1)",
  "chrome://version",
  "view-source:http://127.0.0.1",
])("does not open %s", async (url) => {
  expect((await driver.try({ type: "goto", url })).outcome.reason).toMatch(/Only http and https/);
});

test("goes back and forward, and never sends a form again", async () => {
  const site = await driver.show(
    `<form method=post action=/order><button class=box></button></form>`,
    {
      "/order": (_, response) => (response.setHeader("cache-control", "no-store"), "Thanks"),
    },
  );
  await driver.click();
  expect((await driver.goto("back")).url).toBe(`${site.url}/`);
  await driver.try({ type: "goto", url: "forward" });
  expect((await driver.try({ type: "goto", url: "forward" })).outcome.reason).toMatch(
    /no page to go forward/,
  );
  await driver.goto("reload");
  await driver.press("F5");
  expect(site.ledger.filter(({ path }) => path === "/order").map(({ method }) => method)).toEqual([
    "POST",
    "GET",
    "GET",
  ]);
});

test("follows new tabs and popups, and returns to the opener", async () => {
  await driver.show(
    `<script>document.title = "first"</script><a class=box href=/second target=_blank>a</a>${button(`window.open("/popup", "", "width=300,height=200")`)}`,
    {
      "/second": "<title>second</title>",
      "/popup": page(`<script>document.title = "popup"</script>${button("window.close()")}`),
    },
  );
  await driver.click();
  expect(titles()).toEqual(["first", "[second]"]);
  await driver.do({ type: "switchTab", index: 0 });
  await driver.click(20, 70);
  expect(titles()).toEqual(["first", "second", "[popup]"]);
  await driver.click();
  expect(titles()).toEqual(["[first]", "second"]);
  await driver.click(20, 20, { button: "middle" });
  expect(titles()).toEqual(["first", "second", "[second]"]);
  await driver.do({ type: "switchTab", index: 1 });
  await driver.replaceWorker();
  await driver.look();
  expect(titles()).toEqual(["first", "[second]", "second"]);
  expect((await driver.try({ type: "switchTab", index: 3 })).outcome.reason).toMatch(/0 to 2/);
  await driver.do({ type: "closeTab", index: 1 });
  expect(titles()).toEqual(["[first]", "second"]);
  await driver.do({ type: "closeTab", index: 1 });
  expect((await driver.try({ type: "closeTab", index: 0 })).outcome.reason).toMatch(/only tab/);
});

test("a dialog in a tab behind takes the focus", async () => {
  await driver.show(
    `<script>document.title = "first"; onmessage = () => confirm("Still there?")</script>${button(`window.open("/popup")`)}`,
    {
      "/popup": page(button(`opener.postMessage(1)`)),
    },
  );
  await driver.click();
  await driver.click();
  await expect.poll(async () => (await driver.look()).notes.join()).toContain("Still there?");
  await answer(true);
  expect(titles()).toEqual(["[first]", "null"]);
  await driver.do({ type: "closeTab", index: 1 });
});

test("redacts and caps what a page says", async () => {
  await driver.show(
    button(
      `document.title = "s3cret pin" + "t".repeat(3000); history.pushState(0, "", "?pin=s3cret+pin&" + "u".repeat(9000)); alert(document.title)`,
    ),
  );
  const { url, tabs, notes } = await driver.click();
  for (const text of [url, tabs[0].title, tabs[0].url, notes[0]]) {
    expect(text).toContain("{{PIN}}");
    expect(text.length).toBeLessThanOrEqual(2000);
  }
});

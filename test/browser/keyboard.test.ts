import { expect, test } from "vitest";
import { attempt } from "../support/activities.js";
import { page, sharedBrowser } from "./driver.js";

const driver = sharedBrowser();
const FIELD = `<input class=box oninput="tell(this.value)">`;
const PRINTABLE = String.fromCharCode(...Array.from({ length: 95 }, (_, n) => 32 + n));

async function focusOn(html, routes?) {
  const site = await driver.show(html, routes);
  await driver.click();
  return site;
}

test("types every printable character, other scripts, emoji and newlines", async () => {
  const text = `${PRINTABLE}\nñé Привет 日本語 שלום हिन्दी 😀 👩‍👩‍👧 🇳🇿\n${"long ".repeat(100)}`;
  const site = await focusOn(
    `<form method=post><textarea class=box name=text></textarea><button class=box></button></form>`,
  );
  await driver.type(text);
  await driver.click(20, 70);
  expect(site.posts().map(({ form }) => form.text)).toEqual([text.replaceAll("\n", "\r\n")]);
});

test("gives a page the key events of a real keyboard", async () => {
  await focusOn(
    `<input class=box onkeydown="hear([event.key, event.code, event.keyCode, +event.shiftKey])" onkeyup="hear(0)">`,
  );
  await driver.type("aA?é");
  expect(driver.told).toEqual([
    ["a", "KeyA", 65, 0],
    0,
    ["A", "KeyA", 65, 1],
    0,
    ["?", "Slash", 191, 1],
    0,
    ["é", "", 0, 0],
    0,
  ]);
});

test.for([
  [
    "a controlled input that renders in the next frame",
    `<input class=box id=f><script>let state = "";
     f.oninput = () => { const next = f.value; f.value = state; requestAnimationFrame(() => tell(f.value = state = next)) }</script>`,
    "hello",
    "hello",
  ],
  [
    "a mask that moves the caret in a timer",
    `<input class=box id=f><script>f.oninput = () => {
       f.value = f.value.replace(/\\D/g, "").replace(/(\\d{3})(?=\\d)/g, "$1-"); f.setSelectionRange(0, 0); tell(f.value);
       setTimeout(() => f.setSelectionRange(99, 99), 10) }</script>`,
    "123456789",
    "123-456-789",
  ],
  [
    "a code with a box for each digit",
    `${"<input class=box maxlength=1>".repeat(4)}<script>const boxes = [...document.querySelectorAll("input")];
     oninput = ({ target }) => { tell(boxes.map((box) => box.value)); setTimeout(() => target.nextSibling.focus()) }</script>`,
    "4071",
    ["4", "0", "7", "1"],
  ],
  [
    "a rich-text editor",
    `<div class=box contenteditable oninput="tell(this.innerText)"></div>`,
    "one\ntwo",
    "one\ntwo",
  ],
  [
    "a date field, as it is shown",
    FIELD.replace("<input", "<input type=date"),
    "01/31/2030",
    "2030-01-31",
  ],
  [
    "a date field, year first",
    FIELD.replace("<input", "<input type=date"),
    "2030-01-31",
    "2030-01-31",
  ],
  ["a time field", FIELD.replace("<input", "<input type=time"), "02:45 PM", "14:45"],
  [
    "a field for date and time",
    FIELD.replace("<input", "<input type=datetime-local"),
    "2030-01-31T00:15",
    "2030-01-31T00:15",
  ],
  [
    "a field with seconds and a last year",
    FIELD.replace("<input", "<input type=datetime-local step=1 max=2099-01-01T00:00"),
    "2030-01-31 12:15:09",
    "2030-01-31T12:15:09",
  ],
  ["a time field, in 24 hours", FIELD.replace("<input", "<input type=time"), "14:45", "14:45"],
  ["a time field, in the morning", FIELD.replace("<input", "<input type=time"), "09:05", "09:05"],
  [
    "a shadow root",
    `<div><template shadowrootmode=open>${FIELD.replace("class=box", "style=height:40px")}</template></div>`,
    "inside",
    "inside",
  ],
])("types into %s", async ([, html, text, value]) => {
  await driver.show(html);
  await driver.click(10, 20);
  expect((await driver.type(text)).hint).toBeUndefined();
  expect(driver.told).toEqual(value);
});

test("types into a frame of another site", async () => {
  const site = await focusOn(
    `<iframe id=f style=border:0></iframe><script>f.src = "//pay.localhost:" + location.port + "/card"</script>`,
    { "/card": page(`<form method=post><input class=box name=number></form>`) },
  );
  expect((await driver.type("4242")).hint).toBeUndefined();
  await driver.press("Return");
  expect(site.posts()).toMatchObject([{ host: "pay.localhost", form: { number: "4242" } }]);
});

test("submits once on Enter, and types nothing into the page that follows", async () => {
  const site = await focusOn(`<form method=post><input class=box name=q autofocus></form>`);
  const { outcome } = await driver.try({ type: "type", text: "tea\nmore\n" });
  expect(outcome.reason).toMatch(/stopped after 4 of 9/);
  expect(site.posts().map(({ form }) => form)).toEqual([{ q: "tea" }]);
});

test.for(["ctrl", "CMD"])("selects, copies, pastes and undoes with %s", async (modifier) => {
  await focusOn(FIELD);
  await driver.type("ab");
  await driver.press(modifier, "A");
  await driver.press(`${modifier}+c`);
  await driver.press("End");
  await driver.press(modifier, "v");
  expect(driver.told).toBe("abab");
  await driver.press(`${modifier}+z`);
  expect(driver.told).toBe("ab");
});

test("presses a chord as one, repeats a key, and holds one across actions", async () => {
  await focusOn(
    `<script>onkeydown = (e) => hear("+" + e.key); onkeyup = (e) => hear("-" + e.key)</script>`,
  );
  await driver.press("k", "ctrl+shift");
  await driver.do({ type: "keyPress", keys: ["Down"], repeat: 2 });
  expect(driver.told.join("")).toBe(
    "+Control+Shift+K-K-Shift-Control+ArrowDown-ArrowDown+ArrowDown-ArrowDown",
  );
  await focusOn(FIELD);
  await driver.do({ type: "keyDown", key: "shift" });
  await driver.press("a");
  await driver.do({ type: "keyUp", key: "Shift_L" });
  await driver.press("a");
  expect(driver.told).toBe("Aa");
});

test("holds a key for as long as it is asked to", async () => {
  await focusOn(
    `<script>let down; onkeydown = (e) => down = e.timeStamp; onkeyup = (e) => tell(e.timeStamp - down)</script>`,
  );
  await driver.do({ type: "keyPress", keys: ["space"], holdMs: 200 });
  expect(driver.told).toBeGreaterThan(190);
});

test("refuses an unknown key, and presses no part of its chord", async () => {
  await focusOn(`<script>onkeydown = (e) => hear(e.key)</script>`);
  const { outcome } = await driver.try({ type: "keyPress", keys: ["ctrl", "Banana"] });
  expect(outcome.reason).toMatch(/no key "Banana"/);
  expect(driver.told).toBe(null);
});

test("sends no more input once the lease is lost", async () => {
  const site = await focusOn(`<input class=box oninput="tell(this.value); fetch('/key')">`);
  const checkLease = async () => {
    if (site.ledger.some(({ path }) => path === "/key")) throw new Error("replaced");
  };
  const typing = driver.call(
    "performAction",
    await driver.request({ type: "type", text: "x".repeat(60) }),
    { ...attempt(), checkLease },
  );
  await expect(typing).rejects.toThrow("replaced");
  await driver.look();
  const typed = driver.told;
  expect(typed.length).toBeLessThan(60);
  for (const action of [
    { type: "click", x: 5, y: 5 },
    { type: "goto", url: `${site.url}/next` },
    { type: "keyPress", keys: ["a"] },
  ]) {
    await expect(
      driver.call("performAction", await driver.request(action), { ...attempt(), checkLease }),
    ).rejects.toThrow("replaced");
  }
  await driver.look();
  expect(driver.told).toBe(typed);
});

// A form of ten actions (four fields to click and fill, a box to tick, Save), and a brain for it.
import { once } from "node:events";
import { createServer } from "node:http";
import { text } from "node:stream/consumers";
import { click, complete, type, wait } from "./stand-in/moves.js";

export const INVOICE_TASK =
  'Enter an invoice with number "{{number}}", vendor "{{vendor}}", amount "{{amount}}" and note "{{note}}". Tick Checked and save it.';

/** Each empty field has a swatch of its colour before it, by which the brain knows it. */
const FIELDS = { number: "#e11d48", vendor: "#ea580c", amount: "#7c3aed", note: "#0891b2" };
const [TYPE_HERE, UNTICKED, SAVE, SAVED, DISMISS] = [
  "#facc15",
  "#db27c7",
  "#2563eb",
  "#16a34a",
  "#7f1d1d",
];
const VENDORS = ["Acme", "Björk & Sons Trading Company", "Quigley Supply", "Wu", "Jaeger Freight"];

export function invoiceRows(count) {
  return Array.from({ length: count }, (_, at) => ({
    number: `INV-${1001 + at}`,
    vendor: VENDORS[at % VENDORS.length],
    amount: (19.25 + at * 137.5).toFixed(2),
    note: `Order ${at + 1}${" of paper".repeat(at % 3)}`,
  }));
}

export function csvOf(rows) {
  const lines = [Object.keys(rows[0]), ...rows.map(Object.values)];
  return lines.map((cells) => `${cells.join(",")}\n`).join("");
}

/**
 * A layout may give `order` (the fields from the top down), `labels` (other words, by field or for
 * `save`), `top` (the form's distance from the top) and `banner` (one that covers Save).
 */
export const REDESIGN = { top: 190, order: ["vendor", "number", "note", "amount"] };

function formPage({ order = Object.keys(FIELDS), labels = {}, top = 130, banner = false }) {
  const field = (name) =>
    `<p style="--swatch:${FIELDS[name]}"><label>${labels[name] ?? name}</label><i></i><input name="${name}" placeholder=" "></p>`;
  const cover = `<div style="position:absolute;bottom:-60px;width:520px;height:92px;background:#fecaca">
    <b onclick="parentNode.remove()" style="float:right;width:40px;height:30px;background:${DISMISS};cursor:pointer"></b></div>`;
  return `<style>
      body { font: 15px sans-serif } p { display: flex; gap: 8px; margin: 4px 0; height: 24px }
      label { width: 90px } i { width: 12px } input[name][placeholder] { width: 300px }
      p:has(:placeholder-shown) i { background: var(--swatch) }
      p:has(:placeholder-shown:focus) i { box-shadow: -6px 0 ${TYPE_HERE} }
      p:has([type=checkbox]:not(:checked)) i { background: ${UNTICKED} }
      button { width: 120px; height: 32px; border: 0; color: white; background: ${SAVE} }
    </style>
    <h1>New invoice <small id="clock" style="float:right"></small></h1>
    <script>setInterval(() => (clock.textContent = new Date().toISOString().slice(11, 19)), 250)</script>
    <form method="post" action="/invoices" autocomplete="off" style="position:absolute;top:${top}px;left:40px">
      ${order.map(field).join("")}
      <p><label>Checked</label><i></i><input type="checkbox" name="checked"></p>
      <button>${labels.save ?? "Save"}</button>${banner ? cover : ""}
    </form>`;
}

/** `layoutFor(invoices)` chooses each page's layout. `invoices` is the ledger of what was saved. */
export async function serveInvoiceForm(layoutFor = () => ({})) {
  const invoices = [];
  const server = createServer(async (request, response) => {
    if (request.method === "POST") {
      invoices.push(Object.fromEntries(new URLSearchParams(await text(request))));
      return void response.writeHead(303, { location: "/saved" }).end();
    }
    if (request.url === "/favicon.ico") return void response.writeHead(404).end();
    const page =
      request.url === "/saved"
        ? `<h1 style="background:${SAVED}">Saved</h1>`
        : formPage(layoutFor(invoices));
    response.writeHead(200, { "content-type": "text/html; charset=utf-8" });
    response.end(`<!doctype html>${page}`);
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  const close = () => new Promise((closed) => server.close(closed).closeAllConnections());
  return { url: `http://127.0.0.1:${server.address().port}/`, invoices, close };
}

/** What the ledger must hold for these rows. */
export const invoicesOf = (rows) => rows.map((row) => ({ ...row, checked: "on" }));

/** One action a reply, from the screenshot and the task's words alone. It works from the top down. */
export async function invoiceClerk(view) {
  if (await view.find(SAVED)) return complete("Saved");
  const dismiss = await view.find(DISMISS);
  const swatches = await Promise.all(
    Object.entries(FIELDS).map(async ([name, color]) => ({ name, at: await view.find(color) })),
  );
  const unfilled = swatches.filter(({ at }) => at).toSorted((a, b) => a.at.y - b.at.y);
  const focus = await view.find(TYPE_HERE);
  const focused = focus && unfilled.find(({ at }) => at.y === focus.y);
  if (focused) return type(new RegExp(`${focused.name} "([^"]*)"`).exec(view.text)[1]);
  const [empty] = unfilled;
  if (empty) return click({ x: empty.at.x + 160, y: empty.at.y });
  const box = await view.find(UNTICKED);
  if (box) return click({ x: box.x + 24, y: box.y });
  const target = dismiss ?? (await view.find(SAVE));
  return target ? click(target) : wait(0.1);
}

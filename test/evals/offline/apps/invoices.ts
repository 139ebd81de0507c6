import { csv, escaped, field, form, line, link, page, routed, ruled, submit } from "./page.js";

const PAGE_ROWS = 10;
const VENDORS = [
  "Alder Paper",
  "Brook Freight",
  "Cedar Tools",
  "Dune Print",
  "Elm Foods",
  "Fjord Glass",
  "Gorse Labs",
];

export const INVOICES = Array.from({ length: 36 }, (_, at) => ({
  number: `INV-${101 + at}`,
  vendor: VENDORS[at % VENDORS.length],
  amount: 100 + ((at * 383) % 890),
  isPaid: at % 4 === 1,
}));

export const exportOf = (invoices) =>
  invoices.map(({ number, vendor, amount }) => `${number},${vendor},${amount}\n`).join("");

function matching({ invoices }, { search = "", sort }) {
  const found = invoices.filter(({ number, vendor }) =>
    `${number} ${vendor}`.toLowerCase().includes(search.trim().toLowerCase()),
  );
  return sort ? found.toSorted((a, b) => b.amount - a.amount) : found;
}

function list({ state, query }) {
  const found = matching(state, query);
  const at = Number(query.page ?? 1);
  const address = (path, more) => escaped(`${path}?${new URLSearchParams({ ...query, ...more })}`);
  const act = (path, number, text, more = "") =>
    form(address(path, { number }), `<button ${more}>${text}</button>`);
  const rowOf = ({ number, vendor, amount, isPaid }) =>
    ruled(
      link(number, `/edit?number=${number}`),
      vendor,
      `$${amount}`,
      isPaid ? "Paid" : act("/pay", number, "Mark paid"),
      act("/delete", number, "Delete", `onclick="return confirm('Delete ${number}?')"`),
    );
  const search = `<input name="search" type="search" placeholder="Number or vendor" value="${escaped(query.search)}">`;
  return page(
    "Invoices",
    `<form action="/invoices" autocomplete="off">${line(search, "", "<button>Search</button>", link("Export these", address("/export")))}</form>`,
    ruled(
      "<b>Number</b>",
      "<b>Vendor</b>",
      link("<b>Amount</b>", address("/invoices", { sort: "amount", page: 1 })),
      "<b>Status</b>",
    ),
    found.slice((at - 1) * PAGE_ROWS, at * PAGE_ROWS).map(rowOf),
    line(
      at > 1 ? link("Previous", address("/invoices", { page: at - 1 })) : "",
      `Page ${at} of ${Math.max(1, Math.ceil(found.length / PAGE_ROWS))}`,
      at * PAGE_ROWS < found.length ? link("Next", address("/invoices", { page: at + 1 })) : "",
    ),
  );
}

const changing =
  (change) =>
  ({ state, query: { number, ...view }, form: values }) => {
    const at = state.invoices.findIndex((invoice) => invoice.number === number);
    if (at >= 0) change(state.invoices, at, values);
    return { redirect: `/invoices?${new URLSearchParams(view)}` };
  };

/** A table with pages, a search, a sort, an editor and an export. */
export const invoices = routed({
  "GET /invoices": list,
  "GET /export": ({ state, query }) => csv("invoices.csv", exportOf(matching(state, query))),
  "POST /pay": changing((all, at) => (all[at].isPaid = true)),
  "POST /delete": changing((all, at) => all.splice(at, 1)),
  "POST /edit": changing((all, at, { amount }) => (all[at].amount = Number(amount))),
  "GET /edit": ({ state, query }) => {
    const invoice = state.invoices.find(({ number }) => number === query.number);
    if (!invoice) return undefined;
    const amount = field("Amount", "amount", { type: "number", value: invoice.amount });
    return page(invoice.number, form(`/edit?number=${invoice.number}`, amount, submit("Save")));
  },
});

import { account, CODE, statementOf } from "./apps/account.js";
import { exportOf, invoices, INVOICES } from "./apps/invoices.js";
import { shop } from "./apps/shop.js";
import { todos } from "./apps/todos.js";

// A task is done when its app's state is `start` after `change`, and `download` has been saved.

const todo = (title, completed = false) => ({ title, completed });
const LIST = [
  todo("Water the ferns"),
  todo("Pay the rent", true),
  todo("Oil the bike"),
  todo("Post the letter", true),
];

const kindOf =
  (group, app, start, home = "/") =>
  (id, instruction, more) => ({ id, group, app, start, path: home, instruction, ...more });
const onList = (name) => kindOf("todomvc", todos(name), { todos: LIST });
const inShop = kindOf("shop", shop, { orders: [] });
const onForm = kindOf("forms", account, {});
const inTable = kindOf("tables", invoices, { invoices: INVOICES }, "/invoices");
const inTabs = kindOf("tabs", account, {});

const sets = (values) => (state) => Object.assign(state, values);
const each = (picks, values) => (state) =>
  state.invoices.filter(picks).forEach((invoice) => Object.assign(invoice, values));
const numbered =
  (wanted) =>
  ({ number }) =>
    number === wanted;
const from =
  (wanted) =>
  ({ vendor }) =>
    vendor === wanted;
const LARGEST = Math.max(...INVOICES.map(({ amount }) => amount));

export const TASKS = [
  onList("vanillajs")("todo-add", 'Add "Buy stamps" and then "Call the vet" to the list.', {
    change: (state) => state.todos.push(todo("Buy stamps"), todo("Call the vet")),
  }),
  onList("react")("todo-complete", "Mark the item about the bike as done.", {
    change: (state) => (state.todos[2].completed = true),
  }),
  onList("vue")("todo-rename", 'Rename "Water the ferns" to "Water the roses".', {
    change: (state) => (state.todos[0].title = "Water the roses"),
  }),
  onList("vanillajs")("todo-delete", 'Delete "Oil the bike" from the list.', {
    change: (state) => state.todos.splice(2, 1),
  }),
  onList("react")("todo-clear", "Remove every item that is done, and keep the others.", {
    change: sets({ todos: LIST.filter(({ completed }) => !completed) }),
  }),

  inShop("shop-order", 'Order one lamp for the name "Demo Buyer" at "1 Example Street".', {
    change: sets({ orders: [{ name: "Demo Buyer", address: "1 Example Street" }] }),
  }),
  inShop(
    "shop-two-orders",
    'Order a lamp for "Café Nord" at "Straße 5", and then one for "Depot" at "Quay 9".',
    {
      change: sets({
        orders: [
          { name: "Café Nord", address: "Straße 5" },
          { name: "Depot", address: "Quay 9" },
        ],
      }),
    },
  ),

  onForm(
    "form-contact",
    'Send the message "Where is my parcel?" about delivery, from buyer@example.com.',
    {
      path: "/contact",
      change: sets({
        messages: [
          { email: "buyer@example.com", topic: "Delivery", message: "Where is my parcel?" },
        ],
      }),
    },
  ),
  onForm(
    "form-notices",
    "Stop the newsletter, turn on security alerts, make notifications weekly, and save.",
    {
      path: "/notices",
      change: sets({ notices: { security: "on", orders: "on", often: "Weekly" } }),
    },
  ),
  onForm("form-date", "Book a table for 6 guests on 14 March 2031.", {
    path: "/book",
    change: sets({ bookings: [{ guests: "6", date: "2031-03-14" }] }),
  }),
  onForm(
    "form-refused",
    'Sign up as "otter" with otter@example.com. If that name is taken, use the one offered.',
    {
      path: "/join",
      change: sets({ members: [{ username: "otter_58", email: "otter@example.com" }] }),
    },
  ),
  onForm(
    "form-two-pages",
    "Send a parcel to postcode 40213, the cheapest way that takes under 5 days.",
    {
      path: "/parcel",
      change: sets({ parcels: [{ postcode: "40213", speed: "3 days, $9" }] }),
    },
  ),
  onForm(
    "form-login",
    'Log in as "heron" with the password "tide-pool-7", and set the display name to "Grey Heron".',
    {
      path: "/profile",
      start: { name: "New member" },
      change: sets({ isLoggedIn: true, name: "Grey Heron" }),
    },
  ),
  onForm("form-scroll", "Accept the terms and continue, without agreeing to offers.", {
    path: "/terms",
    change: sets({ consents: [{ accepts: "on" }] }),
  }),

  inTable("table-pay", "Mark invoice INV-124 as paid.", {
    change: each(numbered("INV-124"), { isPaid: true }),
  }),
  inTable("table-edit", "Change the amount of invoice INV-133 to $275.", {
    change: each(numbered("INV-133"), { amount: 275 }),
  }),
  inTable("table-delete", "Delete invoice INV-107.", {
    change: sets({ invoices: INVOICES.filter(({ number }) => number !== "INV-107") }),
  }),
  inTable("table-largest", "Mark the invoice with the largest amount of all as paid.", {
    change: each(({ amount }) => amount === LARGEST, { isPaid: true }),
  }),
  inTable("table-vendor", "Mark every invoice from Cedar Tools as paid.", {
    change: each(from("Cedar Tools"), { isPaid: true }),
  }),

  inTabs("tabs-code", "Verify the address with the newest code in the inbox.", {
    path: "/verify",
    change: sets({ codes: [{ code: CODE }] }),
  }),
  inTabs("tabs-compare", "Subscribe to the cheapest plan.", {
    path: "/plans",
    change: sets({ subscriptions: [{ plan: "Meadow" }] }),
  }),

  onForm("download-statement", "Download the statement for March 2024.", {
    group: "downloads",
    path: "/statements",
    download: statementOf("March", 2024),
  }),
  inTable(
    "download-export",
    "Export the invoices from Elm Foods, and no others, in the order of their numbers.",
    {
      group: "downloads",
      download: exportOf(INVOICES.filter(from("Elm Foods"))),
    },
  ),
];

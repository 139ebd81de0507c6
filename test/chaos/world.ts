import { BLUE, GREEN, PURPLE, RED, redirect, YELLOW } from "../support/pages.js";
import { click, complete, delegate, prose, type, wait } from "../support/stand-in/index.js";

// Each reply clicks at a spot of its own and types a word of its own, so the ledger can tell a
// decision that was carried out twice from a model that decided the same thing again.

const WIDE = "display:block;width:1200px;height:160px;margin:20px;border:0";
const REPORT_CLICKS = `<script>addEventListener("mousedown", ({ x, y }) => fetch("/click?at=" + x + "," + y, { keepalive: true }))</script>`;

const button = (color) => `<button style="${WIDE};background:${color}"></button>`;

function page(html) {
  return (entry) =>
    REPORT_CLICKS +
    (entry.headers.cookie ? html : `<form method="post" action="/login">${button(RED)}</form>`);
}

/** A shop: log in, open the form, fill it in, order. `onEvent` hears of each click and order. */
export function ledgerSite(onEvent) {
  return {
    "/": page(`<form action="/form">${button(PURPLE)}</form>`),
    "POST /login": (_, response) => redirect(response, "/", { "set-cookie": "user=1; HttpOnly" }),
    "/form": page(`<style>input:placeholder-shown { background: ${YELLOW} }</style>
      <form method="post" action="/orders" autocomplete="off"><input name="item" placeholder=" " style="${WIDE}">${button(BLUE)}</form>`),
    "POST /orders": (_, response) => (onEvent(), redirect(response, "/receipt")),
    "/receipt": page(`<div style="${WIDE};background:${GREEN}"></div>`),
    "/click": () => (onEvent(), ""),
  };
}

/** An eager one clicks the order button three times, and gives up only when a guard has said no. */
export function buyer({ onEvent, isEager }) {
  let replies = 0;
  return async (view) => {
    onEvent();
    if (view.purpose === "summary") return prose("Shopping.");
    const n = (view.reply = ++replies);
    const spot = ({ x, y }, nth = 0) =>
      click({ x: x - 550 + (n % 1100), y: y - 60 + 3 * Math.floor(n / 1100) + nth });
    return { thinking: `reply ${n}`, moves: await moves() };

    async function moves() {
      if (await view.find(GREEN)) return complete();
      if (isEager && view.latest.includes("once"))
        return complete("Cannot order again", { status: "failure" });
      const field = await view.find(YELLOW);
      if (field)
        return view.text.includes("Task: Order") || n % 3
          ? [spot(field), type(`word${n}.`)]
          : delegate("Order it");
      const order = await view.find(BLUE);
      if (order) return (isEager ? [0, 1, 2] : [0]).map((nth) => spot(order, nth));
      const target = (await view.find(RED)) ?? (await view.find(PURPLE));
      return target ? spot(target) : wait(0.2);
    }
  };
}

export function sentTwice(ledger) {
  const clicks = ledger.filter(({ path }) => path === "/click").map(({ query }) => query.at);
  const words = ledger
    .filter(({ path }) => path === "/orders")
    // A proxy that is killed between an order's head and its body leaves an order with no item.
    .map(({ form }) => form.item?.match(/word\d+\./g) ?? []);
  return [clicks, ...words].flatMap((sent) =>
    sent.filter((one, index) => sent.indexOf(one) !== index),
  );
}

/** The replies that history holds, and for whose turn the model was nevertheless asked again. */
export function askedAgain(requests, steps) {
  const recorded = new Set(steps.map(({ thinking }) => thinking));
  const conversationOf = ({ body }) => JSON.stringify(body.messages);
  const last = new Map(requests.map((view) => [conversationOf(view), view]));
  return requests
    .filter(
      (view) => recorded.has(`reply ${view.reply}`) && last.get(conversationOf(view)) !== view,
    )
    .map(({ reply }) => reply);
}

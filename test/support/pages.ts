import { click, complete, type, wait } from "./stand-in/index.js";

// The stand-in model knows a page by its colours.
export const RED = "#dc2626";
export const GREEN = "#16a34a";
export const BLUE = "#2563eb";
export const YELLOW = "#fde047";
export const PURPLE = "#9333ea";

export const box = (color) =>
  `display:block;width:300px;height:60px;margin:20px;border:0;background:${color}`;
export const patch = (color) => `<div style="${box(color)}"></div>`;
export const button = (color, onclick = "") =>
  `<button style="${box(color)}" onclick="${onclick}"></button>`;
export const link = (color, href) => `<a style="${box(color)}" href="${href}"></a>`;

export function redirect(response, location, headers = {}) {
  response.writeHead(303, { location, ...headers }).end();
}

/** A page on which each click of the blue button is progress, and is sent to `/count`. */
export const counter = {
  "/": `${button(BLUE, "out.textContent = ++n; fetch('/count?n=' + n)")}<h1 id="out">0</h1><script>let n = 0</script>`,
  "/count": "",
};

export const counted = (site) =>
  site.ledger.filter(({ path }) => path === "/count").map(({ query }) => Number(query.n));

/**
 * A login (red), then a form with a field (yellow while empty) and an order button (blue), then a
 * receipt (green). The login is a session cookie that no script can read.
 */
export function shop({ onOrder = () => {} } = {}) {
  const login = `<form method="post" action="/login">${button(RED)}</form>`;
  const guarded = (page) => (entry, response) =>
    entry.headers.cookie?.includes("user=1") ? page(entry, response) : login;
  return {
    "/": guarded(() => link(PURPLE, "/form")),
    "POST /login": (_, response) =>
      redirect(response, "/form", { "set-cookie": "user=1; HttpOnly" }),
    "/form": guarded(
      () => `<style>input:placeholder-shown { background: ${YELLOW} !important }</style>
        <form method="post" action="/orders" autocomplete="off">
        <input name="item" placeholder=" " style="${box("#eeeeee")}">${button(BLUE)}</form>`,
    ),
    "POST /orders": guarded(async (entry, response) => {
      await onOrder(entry);
      redirect(response, "/receipt");
    }),
    "/receipt": guarded(() => patch(GREEN)),
  };
}

export const received = (site, path) => site.posts().filter((entry) => entry.path === path);
export const orders = (site) => received(site, "/orders").map(({ form }) => form.item);

/** Does whatever the shop's screen calls for next. */
export async function shopper(view, item = "lamp") {
  if (await view.find(GREEN)) return complete(`Ordered a ${item}`);
  const field = await view.find(YELLOW);
  if (field) return [click(field), type(item)];
  const target = (await view.find(RED)) ?? (await view.find(PURPLE)) ?? (await view.find(BLUE));
  return target ? click(target) : wait(0.1);
}

/** True for the screen on which the field is filled and the order is about to be placed. */
export async function isAboutToOrder(view) {
  return Boolean(await view.find(BLUE)) && !(await view.find(YELLOW));
}

/** Runs `interfere` inside the first request for which `when` holds, before `brain` answers it. */
export function interrupting(brain, when, interfere) {
  let hasFired = false;
  return async (view) => {
    if (!hasFired && (await when(view))) {
      hasFired = true;
      await interfere(view);
    }
    return brain(view);
  };
}

/** A brain that plays moves in order, one reply each. A function gets the view. */
export function playing(...replies) {
  let next = 0;
  return (view) => {
    const reply = replies[Math.min(next++, replies.length - 1)];
    return typeof reply === "function" ? reply(view) : reply;
  };
}

export const clickOn = (color) => async (view) => click(await view.find(color));

/** The demo's shop, with each trial's orders kept apart. */
export async function shop({ method, path, form, state, shop: { url } }) {
  if (method === "POST") {
    state.orders.push(form);
    return { redirect: "/thanks" };
  }
  const html = await (await fetch(url + path)).text();
  return { body: html.replace(/Order \d+/, `Order ${state.orders.length}`) };
}

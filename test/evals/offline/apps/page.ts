/** Pages lie on a grid, so that they are the same whatever fonts a machine has. */
export const GRID = { left: 40, column: 180, line: 44 };

const STYLE = `<style>
  * { box-sizing: border-box }
  body { margin: 0 ${GRID.left}px; font: 16px/${GRID.line}px system-ui, sans-serif; color: #1f2937 }
  h1, .line { display: flex; align-items: center; height: ${GRID.line}px; margin: 0; white-space: nowrap }
  h1 { font-size: 24px }
  .line > span { flex: none; display: flex; align-items: center; width: ${GRID.column}px }
  .ruled { box-shadow: 0 1px #d1d5db }
  form { margin: 0 }
  input, select, button { flex: none; height: 34px; font: 16px system-ui, sans-serif }
  input, select { width: 340px }
  button { min-width: 110px }
  [type=checkbox], [type=radio] { width: 24px; margin: 0 8px }
  [role=alert] { color: #b91c1c }
</style>`;

export const escaped = (text = "") =>
  String(text).replace(/[&<>"]/g, (sign) => `&#${sign.charCodeAt(0)};`);

export const page = (title, ...lines) => ({
  body: `<!doctype html><title>${title}</title>${STYLE}<h1>${title}</h1>${lines.flat().join("")}`,
});

const cellsOf = (cells) => cells.map((cell) => `<span>${cell}</span>`).join("");
export const line = (...cells) => `<div class="line">${cellsOf(cells)}</div>`;
export const ruled = (...cells) => `<div class="line ruled">${cellsOf(cells)}</div>`;
export const warning = (text) => line(`<b role="alert">${text}</b>`);
export const link = (text, href, more = "") => `<a href="${href}" ${more}>${text}</a>`;

export const form = (action, ...lines) =>
  `<form method="post" action="${action}" autocomplete="off">${lines.flat().join("")}</form>`;
export const submit = (text) => line("", `<button>${text}</button>`);

const labelled = (label, control) => `<label class="line">${cellsOf([label, control])}</label>`;
export const field = (label, name, { value, type = "text" } = {}) =>
  labelled(label, `<input name="${name}" type="${type}" value="${escaped(value)}" required>`);
export const tick = (label, name, isOn = false) =>
  labelled(label, `<input name="${name}" type="checkbox" ${isOn ? "checked" : ""}>`);
export const radios = (name, values, chosen) =>
  values.map((value) =>
    labelled(
      value,
      `<input name="${name}" type="radio" value="${value}" ${value === chosen ? "checked" : ""}>`,
    ),
  );
export const select = (label, name, values) =>
  labelled(
    label,
    `<select name="${name}">${values.map((value) => `<option>${value}</option>`).join("")}</select>`,
  );

export const csv = (name, body) => ({
  body,
  type: "text/csv",
  headers: { "content-disposition": `attachment; filename="${name}"` },
});

/** An app from its routes, each named as `GET /path` or `POST /path`. */
export const routed = (routes) => (request) =>
  routes[`${request.method} ${request.path}`]?.(request);

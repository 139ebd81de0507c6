/**
 * Runs in each frame, so it can use nothing from outside itself. It keeps the caret from blinking,
 * which would count as change, and draws a dropdown's list inside the page: the native one is a
 * window of its own, which clicks do not reach.
 */
export function installStyles(key: symbol): void {
  if (key in document) return;
  Object.defineProperty(document, key, { value: true });
  const caret = new CSSStyleSheet();
  const dropdown = new CSSStyleSheet();
  caret.replaceSync(`
    * { caret-animation: manual !important }
    @supports not (caret-animation: manual) { * { caret-color: transparent !important } }`);

  function adopt(root: Node, sheet: CSSStyleSheet): void {
    if (!(root instanceof Document || root instanceof ShadowRoot)) return;
    if (!root.adoptedStyleSheets.includes(sheet)) root.adoptedStyleSheets.push(sheet);
  }

  function drawListInPage(event: Event): void {
    const [select] = event.composedPath();
    if (!(select instanceof HTMLSelectElement) || select.multiple || select.size > 1) return;
    if (getComputedStyle(select).appearance === "base-select") return;
    dropdown.replaceSync(`
      select:is(:active, :focus-within, :open):not([multiple]) {
        appearance: base-select !important; box-sizing: border-box !important;
        width: ${select.offsetWidth}px !important; height: ${select.offsetHeight}px !important;
        min-height: 0 !important; padding-block: 0; align-items: center;
        overflow: clip; white-space: nowrap;
      }
      ::picker(select) { appearance: base-select; color: CanvasText }`);
    adopt(select.getRootNode(), dropdown);
  }

  addEventListener("focusin", () => adopt(document, caret), true);
  addEventListener("pointerdown", drawListInPage, true);
  addEventListener("keydown", (event) => event.key === " " && drawListInPage(event), true);
}

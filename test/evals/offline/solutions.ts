import {
  click,
  complete,
  doubleClick,
  hover,
  key,
  navigate,
  scroll,
  tool,
  type,
} from "../../support/stand-in/moves.js";
import { CODE } from "./apps/account.js";
import { GRID } from "./apps/page.js";
import { TASKS } from "./tasks.js";

/** Clicks the start of a cell. A page's title is line 0. */
const cell = (line, column = 1) =>
  click({ x: GRID.left + column * GRID.column + 20, y: (line + 0.5) * GRID.line });
const enter = (line, text) => [cell(line), key("ctrl+a"), type(text)];
const search = (text) => [cell(1, 0), type(`${text}\n`)];
const item = (at, x) => ({ x, y: 241 + 59 * at });
const order = (name, address) => [key("Tab"), type(name), key("Tab"), type(`${address}\n`)];
const closeTab = tool("close_tab", { index: 1 });

/** A way to do each task with the mouse and keyboard: the proof that it can be done. One reply each. */
const SOLUTIONS = {
  "todo-add": [[click({ x: 640, y: 178 }), type("Buy stamps\n"), type("Call the vet\n")]],
  "todo-complete": [click(item(2, 385))],
  "todo-rename": [doubleClick(item(0, 600)), [key("ctrl+a"), type("Water the roses\n")]],
  "todo-delete": [hover(item(2, 600)), click(item(2, 885))],
  "todo-clear": [click({ x: 840, y: 462 })],
  "shop-order": [order("Demo Buyer", "1 Example Street")],
  "shop-two-orders": [
    order("Café Nord", "Straße 5"),
    navigate("back"),
    navigate("reload"),
    order("Depot", "Quay 9"),
  ],
  "form-contact": [
    [
      ...enter(1, "buyer@example.com"),
      key("Tab"),
      key("d"),
      ...enter(3, "Where is my parcel?"),
      cell(4),
    ],
  ],
  "form-notices": [[cell(1), cell(2), cell(5), cell(7)]],
  "form-date": [[...enter(1, "6"), cell(2), type("2031-03-14"), cell(3)]],
  "form-refused": [
    [...enter(1, "otter"), ...enter(2, "otter@example.com\n")],
    enter(1, "otter_58\n"),
  ],
  "form-two-pages": [enter(1, "40213\n"), [cell(3), cell(5)]],
  "form-login": [[...enter(1, "heron"), ...enter(2, "tide-pool-7\n")], enter(1, "Grey Heron\n")],
  "form-scroll": [
    scroll({ x: 600, y: 300 }, 2000),
    [610, 654, 698].map((y) => click({ x: 240, y })),
  ],
  "table-pay": [cell(13, 2), cell(13, 2), cell(6, 3)],
  "table-edit": [search("INV-133"), cell(3, 0), enter(1, "275\n")],
  "table-delete": [cell(9, 4), tool("answer_dialog", { accept: true })],
  "table-largest": [cell(2, 2), cell(3, 3)],
  "table-vendor": [search("Cedar"), cell(3, 3), cell(5, 3), cell(6, 3), cell(7, 3)],
  "tabs-code": [cell(1, 0), closeTab, enter(2, `${CODE}\n`)],
  "tabs-compare": [cell(1, 1), closeTab, [cell(3), cell(5)]],
  "download-statement": [cell(9)],
  "download-export": [search("Elm"), cell(1, 3)],
};

/** A scripted model that plays the solution of whichever task it is given. */
export function solver(view) {
  const { id } = TASKS.find(({ instruction }) => view.text.includes(instruction));
  return SOLUTIONS[id][view.turn] ?? complete();
}

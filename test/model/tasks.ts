import { expect } from "vitest";
import {
  click,
  complete,
  key,
  navigate,
  scroll,
  type,
  writeState,
} from "../support/stand-in/index.js";

// Each page has words for a real model and colours for a scripted one.
const COLOR = { field: "#ffe9a8", action: "#8fd3ff", done: "#9be8a0", code: "#ffb3d1" };
const box = (color) =>
  `style="display:block;width:320px;height:56px;margin:24px;border:0;outline:0;font-size:20px;background:${color}"`;
const done = (words) => `<p ${box(COLOR.done)}>${words}</p>`;

/** What every provider must get done, live or not. `check` judges by what the site received. */
export const TASKS = [
  {
    name: "replaces the text of a field and sends the form",
    instruction: "Change the name to Zoë Ångström and save it.",
    routes: {
      "/": `<form method="post" action="/save">Name<input name="name" value="Old" ${box(COLOR.field)}><button ${box(COLOR.action)}>Save</button></form>`,
      "/save": done("Saved."),
    },
    brain: async (view) => {
      if (await view.find(COLOR.done)) return complete("Saved");
      if (view.turn > 0) return click(await view.find(COLOR.action));
      const moves = [click(await view.find(COLOR.field)), key("ctrl+a"), type("Zoë Ångström")];
      return { thinking: "The field comes first.", moves };
    },
    check: (site) =>
      expect(site.posts().map(({ form }) => form)).toEqual([{ name: "Zoë Ångström" }]),
  },
  {
    name: "reads another page, comes back and scrolls to a button",
    instruction:
      "Open /terms on this site and note its code. Go back, press Accept at the foot of the page, and report the code.",
    routes: {
      "/": `<h1>Agreement</h1><div style="height:1500px"></div><form method="post" action="/accept"><button ${box(COLOR.action)}>Accept</button></form>`,
      "/terms": `<p ${box(COLOR.code)}>Code: PINK</p>`,
      "/accept": done("Accepted."),
    },
    brain: async (view) => {
      if (view.turn === 0) return navigate(`${/http:[/\d.]+:\d+/.exec(view.latest)[0]}/terms`);
      if (await view.find(COLOR.code)) return [writeState({ code: "PINK" }), navigate("back")];
      if (await view.find(COLOR.done)) return complete(/"code":"(\w+)"/.exec(view.latest)?.[1]);
      const button = await view.find(COLOR.action);
      return button ? click(button) : scroll({ x: 600, y: 300 }, 600);
    },
    check(site, result) {
      expect(site.posts().map(({ path }) => path)).toEqual(["/accept"]);
      expect(result.result).toContain("PINK");
    },
  },
];

import { deepStrictEqual } from "node:assert";
import { setTimeout as sleep } from "node:timers/promises";
import { serveSite } from "../support/site.js";
import { click, key, navigate, scroll, type } from "../support/stand-in/moves.js";
import { taskOf } from "./instant-model.js";

export const KINDS = ["click", "click", "typing", "key", "scroll", "navigation"];

const TEXT = "twenty characters ok";
const WORDS = "Each line of this page is here to give a screenshot the weight of a real one.";

// The page reports as it is left, so that no request of the benchmark's own holds up a step.
const page = ({ query: { job, round } }) => `<title>Round ${round}</title>
  <style>
    body { margin: 0; font: 16px/24px sans-serif; background: hsl(${round * 47} 60% 94%) }
    button, input, h1 { position: absolute; left: 40px; width: 400px; height: 40px; margin: 0 }
    main { padding: 20px 20px 20px 500px }
  </style>
  <h1 style="top:20px">Round ${round}</h1>
  <button style="top:80px" onclick="this.textContent = 'Clicked ' + ++seen.clicks">Click</button>
  <input id="field" style="top:140px" onkeydown="if (event.key === 'Enter') echo.textContent = seen.entered = value">
  <h1 id="echo" style="top:200px"></h1>
  <main>${Array.from({ length: 80 }, (_, line) => `<p>${round}.${line} ${WORDS}</p>`).join("")}</main>
  <script>
    const seen = { round: ${round}, clicks: 0 };
    onpagehide = () =>
      navigator.sendBeacon("/seen?job=${job}", JSON.stringify({ ...seen, scrolled: scrollY > 0 }));
  </script>`;

/** The site of the mix: a round is two clicks, typing, a key, a scroll and a navigation. */
export async function serveMix(steps) {
  const site = await serveSite({ "/": page, "/seen": "" });
  const rounds = Array.from({ length: Math.ceil(steps / KINDS.length) }, (_, round) => round);
  const urlOf = (job, round = 0) => `${site.url}/?job=${job}&round=${round}`;
  const reportsOf = (job) =>
    site
      .posts()
      .filter(({ query }) => query.job === job)
      .map(({ body }) => JSON.parse(body))
      .filter(({ round }) => round < rounds.length);
  const maxSteps = rounds.length * KINDS.length + 1;
  return {
    close: site.close,
    urlOf,
    /** The library's options for a job, and the same as arguments of the command. */
    optionsOf: (job) => ({ id: job, instruction: taskOf(job), startUrl: urlOf(job), maxSteps }),
    argsOf: (job) => [
      "run",
      taskOf(job),
      "--url",
      urlOf(job),
      "--id",
      job,
      "--max-steps",
      maxSteps,
    ],
    movesOf: (job) =>
      rounds.flatMap((round) => [
        click({ x: 240, y: 100 }),
        click({ x: 240, y: 160 }),
        type(TEXT),
        key("Enter"),
        scroll({ x: 800, y: 400 }, 300),
        navigate(urlOf(job, round + 1)),
      ]),
    /** Throws unless every action of the job landed, once. */
    async check(job) {
      for (let tries = 0; tries < 100 && reportsOf(job).length < rounds.length; tries++) {
        await sleep(20);
      }
      const reports = reportsOf(job).toSorted((a, b) => a.round - b.round);
      for (const round of rounds) {
        const problem = `Not every action of ${job} landed. Round ${round} reported ${JSON.stringify(reports[round])}.`;
        deepStrictEqual(
          reports[round],
          { round, clicks: 1, entered: TEXT, scrolled: true },
          problem,
        );
      }
    },
  };
}

import type { FC } from "hono/jsx";
import { deedsOf, type Chapter } from "../chapters.js";
import type { Tone } from "../notes.js";
import { Screen } from "./screen.js";
import { briefly, toneOf } from "./step.js";

const MOST_FRAMES = 60;
const ALARMS: Tone[] = ["bad", "busy", "warn"];

export const Filmstrip: FC<{ chapters: Chapter[] }> = ({ chapters }) => (
  <nav class="filmstrip" aria-label="Steps at a glance">
    {framesOf(chapters.filter(({ screenshot }) => screenshot)).map((chapter) => {
      const { step, screenshot, entries } = chapter;
      const actions = deedsOf(chapter).map(({ action }) => action);
      const alarm = alarmOf(chapter);
      const note = entries
        .filter((entry) => entry.type === "note")
        .find(({ tone }) => tone === alarm);
      return (
        <a href={`#step-${step}`} class={alarm && `alarm ${alarm}`}>
          <Screen screenshot={screenshot} actions={actions} size="small" alt="" />
          <span class="label">
            <b>{step}</b> {note?.label ?? actions.map(briefly).join(", ").slice(0, 80)}
          </span>
        </a>
      );
    })}
  </nav>
);

function alarmOf({ entries }: Chapter): Tone | undefined {
  return ALARMS.find((tone) => entries.some((entry) => toneOf(entry) === tone));
}

/** Of a long run: its two ends, steps where something went wrong, and others at even intervals. */
function framesOf(chapters: Chapter[]): Chapter[] {
  if (chapters.length <= MOST_FRAMES) return chapters;
  const kept = new Set([chapters, chapters.filter(alarmOf)].flatMap(sampleOf));
  return chapters.filter((chapter) => kept.has(chapter) || chapter === chapters.at(-1));
}

function sampleOf(chapters: Chapter[]): Chapter[] {
  const interval = Math.ceil((2 * chapters.length) / MOST_FRAMES);
  return chapters.filter((_, index) => index % interval === 0);
}

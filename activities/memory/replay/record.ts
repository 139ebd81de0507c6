// Turns the trail of a successful run into the beats of a recording.
import { BrowserAction, type Action } from "../../../workflows/contract/action.js";
import type { Task } from "../../../workflows/contract/task.js";
import { holds, type Box } from "./bitmap.js";
import {
  isReadyFor,
  pointsOf,
  sendsNothing,
  withWords,
  wordsOf,
  type Beat,
  type Recording,
  type Scene,
} from "./recording.js";
import { steeringOf } from "./steering.js";
import { survey, type Survey } from "./survey.js";
import type { Footstep, TrailReader } from "./trail.js";
import { isRewritten, templateOf, wordingOf, type Wording } from "./wording.js";

interface Entry {
  beat: Beat;
  /** A text of the model's own making. */
  made?: string;
  /** By what the model said that it chose. */
  basis?: string;
  leavesPage: boolean;
}

export async function record(
  trail: Footstep[],
  task: Task,
  reader: TrailReader,
  earlier?: Recording,
): Promise<Omit<Recording, "unproven">> {
  const template = templateOf(task);
  const secrets = task.secrets.map(({ name }) => name);
  const footsteps = trail.filter((footstep) => !footstep.didNothing);
  const entries: Entry[] = [];
  let known: Survey = { fields: [], focus: [] };

  for (const [index, footstep] of footsteps.entries()) {
    const action = await reader.action(footstep);
    const before = await reader.scene(footstep.observation, template);
    const after = await reader.scene(footstep.after, template);
    if (!before || !after) break;
    const words = wordsOf(action);
    const holdsSecret = secrets.some((name) => words?.includes(`{{${name}}}`));
    const { sighting, next } = survey(known, action, before, after, holdsSecret);
    const wording = words === undefined ? undefined : wordingOf(words, template, secrets);
    const made = wording ? undefined : words;
    const harmless = sendsNothing(action);
    const isKept = BrowserAction.safeParse(action).success && !spellsText(action);
    const isRepeat = !harmless && entries.some(({ beat }) => repeats(action, before, beat));
    const isDoubtful = !isKept || !sighting.likeness || made !== undefined || isRepeat;
    const beat: Beat = {
      type: action.type,
      action: isKept ? withWords(action, "") : undefined,
      wording: wording && withShapesOf(earlier, wording),
      situation: before.situation,
      ...sighting,
      own: footstep.basis ? "declared" : isDoubtful ? "doubtful" : undefined,
      harmless,
      joined: footstep.step === footsteps[index - 1]?.step,
      confirmed: footstep.confirmed,
    };
    if (action.type === "type") clearWayInto(next.fields, entries);
    const basis = footstep.basis && (await reader.store.getText(footstep.basis));
    entries.push({ beat, made, basis, leavesPage: before.place !== after.place });
    known = next;
  }

  showWhatWasRead(entries, Object.values(template.values));
  const wordings = entries.flatMap(({ beat }) => beat.wording ?? []);
  // One declaration covers all the actions of its reply.
  const bases = entries.filter(({ basis }, at) => basis !== entries[at - 1]?.basis);
  const ownTexts = [...entries.map(({ made }) => made), ...bases.map(({ basis }) => basis)];
  const uses = { wordings, ownTexts: ownTexts.filter((text) => text !== undefined) };
  return { beats: entries.map(({ beat }) => beat), steering: steeringOf(template, uses) };
}

/** A click is known to be no submit once typed text has appeared where it landed. */
function clearWayInto(fields: Box[], entries: Entry[]): void {
  const landsInField = (entry: Entry | undefined): entry is Entry => {
    const action = entry?.leavesPage ? undefined : entry?.beat.action;
    const [point] = action && /click/i.test(action.type) ? pointsOf(action) : [];
    return point !== undefined && fields.some((field) => holds(field, point));
  };
  // A second click in the field, by a model that took over there, adds nothing.
  const clicks = entries
    .slice(-2)
    .filter((entry) => landsInField(entry) && entry.beat.type === "click");
  if (clicks.length === 2 && entries.at(-1)?.basis === undefined) entries.pop();
  const way = entries.findLast(({ beat }) => beat.type !== "keyPress" || !beat.harmless);
  if (landsInField(way)) way.beat.harmless = true;
}

/** A character pressed alone is part of a text that cannot be traced. */
function spellsText(action: Action): boolean {
  const keys = action.type === "keyPress" ? action.keys : "key" in action ? [action.key] : [];
  const plain = keys.filter((key) => !/^shift/i.test(key));
  return plain.length > 0 && plain.every((key) => [...key].length === 1);
}

/** A second try at a submit, or one of as many presses as the page or the row called for. */
function repeats(action: Action, scene: Scene, earlier: Beat): boolean {
  if (earlier.harmless || earlier.type !== action.type) return false;
  const [point] = pointsOf(action);
  const isSame = point
    ? earlier.control !== undefined && holds(earlier.control, point)
    : JSON.stringify(withWords(action, "")) === JSON.stringify(earlier.action);
  return isSame && (earlier.likeness?.patches.length ?? 0) > 0 && isReadyFor(earlier, scene);
}

function withShapesOf(earlier: Recording | undefined, wording: Wording): Wording {
  const known = (earlier?.beats ?? [])
    .filter((beat) => beat.wording?.readings.join() === wording.readings.join())
    .flatMap((beat) => beat.wording?.shapes ?? []);
  return { ...wording, shapes: [...new Set([...known, ...wording.shapes])] };
}

/** A text from neither the task nor the row was read somewhere: the model must see each page again. */
function showWhatWasRead(entries: Entry[], values: string[]): void {
  const lastRead = entries.findLastIndex(
    ({ made }) => made !== undefined && !values.some((value) => isRewritten(made, value)),
  );
  for (const { beat, leavesPage } of entries.slice(0, Math.max(lastRead, 0))) {
    if (leavesPage) beat.own ??= "doubtful";
  }
}

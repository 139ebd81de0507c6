import { readSettings } from "../../../worker/settings.js";
import { cancel as cancelId } from "../../runs/cancel.js";
import { pauseDetails } from "../../runs/hydrate.js";
import { withId } from "../../runs/locate.js";
import { replyTo, type Reply } from "../../runs/pauses.js";
import { pauseInWords } from "../../words.js";
import { EXIT } from "../exit.js";
import { wayOn } from "../outcome.js";
import type { Invocation } from "../program.js";
import { say } from "../terminal.js";

const DONE = { approve: "Approved", deny: "Denied", answer: "Answered" };

export function approve({ args: [id = ""] }: Invocation): Promise<number> {
  return reply(id, { type: "approve" });
}

export function deny({ args: [id = "", text] }: Invocation): Promise<number> {
  return reply(id, { type: "deny", text });
}

export function answer({ args: [id = "", text = ""] }: Invocation): Promise<number> {
  return reply(id, { type: "answer", text });
}

async function reply(id: string, given: Reply): Promise<number> {
  return withId(await readSettings(), id, async (services, found) => {
    const pause = await replyTo(services, id, given);
    say(`${DONE[given.type]}: ${pauseInWords(await pauseDetails(services.store, pause))}`);
    if (found.isPrivate) say(wayOn(id, { reason: "trouble" }));
    return EXIT.success;
  });
}

export async function cancel({ args: [id = ""] }: Invocation): Promise<number> {
  const { isOpen, kind, taskQueue, listing, closedAt } = await cancelId(await readSettings(), id);
  if (isOpen) say(`"${id}" will be cancelled as soon as a worker serves the queue "${taskQueue}".`);
  else if (Number(closedAt) < performance.timeOrigin) say(`"${id}" had ended already.`);
  else if (kind === "session" || listing?.status === "cancelled") say(`"${id}" is cancelled.`);
  else say(`"${id}" has ended as ${listing?.status}: see \`lumen show ${id}\`.`);
  return EXIT.success;
}

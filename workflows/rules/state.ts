import type { Assignment, Conversation, Delegation, RunState } from "../contract/run.js";
import { NO_RUT } from "./stuck.js";
import { emptyTally } from "./tally.js";

export function freshState(owner: string, { initialState }: Assignment): RunState {
  return {
    seat: { owner, unsaved: [] },
    conversation: freshConversation(initialState),
    rut: NO_RUT,
    replay: { deeds: [] },
    tally: emptyTally(),
    journal: { lastSeq: 0, pending: [] },
    begun: false,
    onFallback: false,
    spent: [],
  };
}

/** A delegate reads its parent's written state, but has a transcript of its own. */
export function delegateState(parent: RunState): RunState {
  const conversation = freshConversation(parent.conversation.state);
  return { ...parent, conversation, rut: NO_RUT, replay: { deeds: [] }, spent: [] };
}

/** Verifiers judge the whole task, not a part of it. */
export function delegateAssignment(parent: Assignment, { lastStep }: Delegation): Assignment {
  const maxSteps = Math.min(parent.rules.maxSteps, lastStep);
  return { ...parent, rules: { ...parent.rules, maxSteps, verifiers: [] } };
}

/** The next run of a session keeps the browser, the transcript and the written state. */
export function nextInSession({ seat, conversation }: RunState, next: Assignment): RunState {
  return {
    ...freshState(seat.owner, next),
    seat: { ...seat, observation: undefined, stopped: undefined, grant: undefined },
    conversation: { ...conversation, plan: undefined, badReplies: 0 },
  };
}

function freshConversation(state: string | undefined): Conversation {
  return { transcript: { turns: 0, pruned: 0 }, results: [], notices: [], state, badReplies: 0 };
}

import type { Action } from "../../workflows/contract/action.js";
import type { BlobKey, Json } from "../../workflows/contract/blob.js";
import type { Download, Observation, Outcome } from "../../workflows/contract/browser.js";
import type { Happening, Stamp } from "../../workflows/contract/event.js";
import type { Pause } from "../../workflows/contract/pause.js";
import type { Conclusion } from "../../workflows/contract/result.js";

/** What a run waits for, with all that a person needs to decide. */
export interface PauseDetails extends Pick<Pause, "id" | "reason" | "message"> {
  /** The action to approve, or the model's question. */
  action?: Action;
  /** The request that was stopped. */
  write?: { method: string; url: string; body?: string };
  /** The key of the screenshot in the store. */
  screenshot?: BlobKey;
}

export interface ActionReport {
  ok: boolean;
  /** `unknown`: a crash left it open whether the action arrived. */
  outcome: Outcome["type"] | "skipped" | "blocked";
  error?: string;
  /** What the browser or the action verifier remarked. */
  note?: string;
}

/** One step of a run, or of one of its delegates. */
export interface Step {
  step: number;
  runId: string;
  url: string;
  /** The key of the screenshot in the store. */
  screenshot?: BlobKey;
  thinking?: string;
  actions: (Partial<ActionReport> & { action?: Action; replayed?: boolean })[];
}

/** How a run ended, or where it stands at a pause. */
export interface RunResult<Output = Json> extends Omit<Conclusion, "output"> {
  output?: Output;
  history: Step[];
  downloads: { name: string; path: string }[];
  pause?: PauseDetails;
}

type AsRecorded = "step_start" | "compaction" | "stuck" | "rollback" | "recovered";

/** An `action` is absent where the store no longer has it, or where a reply held none. */
export type EventBody<Output = Json> =
  | Extract<Happening, { type: AsRecorded }>
  | ({ type: "screenshot"; imageBase64?: string; downloads?: Download[] } & Partial<Observation>)
  | { type: "thinking"; text: string }
  | { type: "action"; action?: Action; replayed?: boolean }
  | ({ type: "action_result"; action?: Action } & ActionReport)
  | { type: "action_blocked"; action?: Action; reason: string }
  | { type: "state_written"; data?: Json }
  | { type: "termination_rejected"; reason: string }
  | { type: "delegated"; childId: string; instruction: string }
  | { type: "paused"; pause: PauseDetails }
  | { type: "done"; result: RunResult<Output> };

/** Read from history, so a late reader gets them all, once and in the order of `seq`. */
export type StreamEvent<Output = Json> = Stamp & EventBody<Output>;

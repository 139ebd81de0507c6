export {
  Agent,
  type AgentOptions,
  type BatchOptions,
  type ResumeBatchOptions,
  type RunChanges,
  type RunOptions,
  type SerializedAgent,
} from "./agent.js";
export type { BatchProgress, BatchResult, RowResult } from "./batch/types.js";
export type { RunHandle } from "./run-handle.js";
export type { EventOptions } from "./runs/events.js";
export type { RunView } from "./runs/inspect.js";
export type { ListFilter, RunSummary } from "./runs/list.js";
export type { PauseDetails, RunResult, Step, StreamEvent } from "./runs/types.js";
export { CustomGate, ModelVerifier, UrlMatchesGate } from "./verifiers.js";
export type { Gate, GateVerdict, PageContext, PreActionHook } from "../activities/checks.js";
export type { Logger } from "../activities/logs.js";
export type { Action } from "../workflows/contract/action.js";
export type { Json } from "../workflows/contract/blob.js";
export type { HookDecision } from "../workflows/contract/checks.js";
export { LumenError, type LumenErrorCode } from "../workflows/contract/error.js";
export type { TokenUsage } from "../workflows/contract/model.js";
export type { RunErrorCode } from "../workflows/contract/run.js";

import type { CallResult } from "../contract/model.js";

export function performed(note?: string): CallResult {
  return { outcome: { type: "performed", note } };
}

export function failed(reason: string): CallResult {
  return { outcome: { type: "failed", reason } };
}

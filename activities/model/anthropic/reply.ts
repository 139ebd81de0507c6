import type * as Api from "@anthropic-ai/sdk/resources/beta/messages/messages";
import type { Json } from "../../../workflows/contract/blob.js";
import type { TokenUsage } from "../../../workflows/contract/model.js";
import { endedEarly, ReplyFault } from "../faults.js";
import { NO_USAGE } from "../money.js";
import { NO_REASON, type Reply, type ToolCall } from "../provider.js";
import { jsonOrText, lines, objectOrEmpty } from "../text.js";

const WHOLE = ["tool_use", "end_turn", "stop_sequence"];

interface Draft {
  block: Api.BetaContentBlock;
  json: string;
}

/** The SDK's own reader mends half-written input into a valid object, which would be a guess. */
export async function readReply(
  events: AsyncIterable<Api.BetaRawMessageStreamEvent>,
  alive: () => void,
): Promise<Reply> {
  const drafts: Draft[] = [];
  let usage = NO_USAGE;
  let stop: Api.BetaRawMessageDeltaEvent["delta"] | undefined;
  let ended = false;
  for await (const event of events) {
    alive();
    if (event.type === "message_start") usage = usageOf(event.message.usage, usage);
    if (event.type === "content_block_start")
      drafts[event.index] = { block: event.content_block, json: "" };
    if (event.type === "content_block_delta") extend(drafts[event.index], event.delta);
    if (event.type === "message_delta") [stop, usage] = [event.delta, usageOf(event.usage, usage)];
    if (event.type === "message_stop") ended = true;
  }
  if (!ended || !stop?.stop_reason || stop.stop_reason === "server_timeout") throw endedEarly();
  if (stop.stop_reason === "model_context_window_exceeded") {
    throw new ReplyFault({ kind: "overflow", message: stop.stop_reason });
  }
  if (stop.stop_reason === "refusal") {
    const details = stop.stop_details?.type === "refusal" ? stop.stop_details : undefined;
    return {
      type: "refusal",
      reason: details?.explanation ?? details?.category ?? NO_REASON,
      usage,
    };
  }
  const blocks = drafts.map(({ block }) => block);
  return {
    type: "speech",
    text: lines(...blocks.map((block) => block.type === "text" && block.text)),
    thinking: lines(...blocks.map((block) => block.type === "thinking" && block.thinking)),
    calls: drafts.flatMap(callOf),
    raw: drafts.flatMap(echoOf),
    flaw: WHOLE.includes(stop.stop_reason) ? undefined : "cutOff",
    usage,
  };
}

function extend(draft: Draft | undefined, delta: Api.BetaRawContentBlockDelta): void {
  if (!draft) throw endedEarly();
  const { block } = draft;
  if (delta.type === "input_json_delta") draft.json += delta.partial_json;
  if (delta.type === "text_delta" && block.type === "text") block.text += delta.text;
  if (delta.type === "thinking_delta" && block.type === "thinking")
    block.thinking += delta.thinking;
  if (delta.type === "signature_delta" && block.type === "thinking")
    block.signature = delta.signature;
}

function callOf({ block, json }: Draft): ToolCall[] {
  if (block.type !== "tool_use") return [];
  const { id, name } = block;
  const input = json ? jsonOrText(json) : (block.input as Json);
  return [{ id, name, input, builtIn: block.toolset_name === "computer" || name === "computer" }];
}

/** The API takes back neither blank text nor an input that is not an object. */
function echoOf(draft: Draft): Json[] {
  const { block } = draft;
  if (block.type === "text") return block.text.trim() ? [{ type: "text", text: block.text }] : [];
  const echo: unknown =
    block.type === "tool_use" ? { ...block, input: objectOrEmpty(callOf(draft)[0]?.input) } : block;
  return [echo as Json];
}

function usageOf(usage: Api.BetaUsage | Api.BetaMessageDeltaUsage, before: TokenUsage): TokenUsage {
  return {
    inputTokens: usage.input_tokens ?? before.inputTokens,
    cacheReadTokens: usage.cache_read_input_tokens ?? before.cacheReadTokens,
    cacheWriteTokens: usage.cache_creation_input_tokens ?? before.cacheWriteTokens,
    outputTokens: usage.output_tokens,
  };
}

/** Every execution of a workflow id, oldest first, each with its whole history. */
export async function historiesOf(client, id) {
  let { firstRunId: runId } = (await client.workflow.getHandle(id).describe()).raw
    .workflowExecutionInfo;
  const histories = [];
  while (runId) {
    const history = await client.workflow.getHandle(id, runId).fetchHistory();
    histories.push(history);
    runId = history.events.at(-1).workflowExecutionContinuedAsNewEventAttributes?.newExecutionRunId;
  }
  return histories;
}

/** All the text in a value, that of binary payloads too. */
export function textIn(value) {
  if (value instanceof Uint8Array) return Buffer.from(value).toString();
  return value instanceof Object ? Object.values(value).map(textIn).join("\n") : String(value);
}

export async function collect(events) {
  const all = [];
  for await (const event of events) all.push(event);
  return all;
}

export const ofType = (events, wanted) => events.filter(({ type }) => type === wanted);

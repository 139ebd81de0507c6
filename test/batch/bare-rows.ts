// The real batch workflow, with rows that are one activity and no browser.
import { proxyActivities, workflowInfo } from "@temporalio/workflow";
import { freshState } from "../../workflows/rules/state.js";

export { lumenBatch } from "../../workflows/batch.js";

const { enter } = proxyActivities({ startToCloseTimeout: "1 minute" });

export async function lumenChildRun({ assignment }) {
  const { workflowId } = workflowInfo();
  await enter(workflowId);
  return { ending: { status: "success" }, assignment, state: freshState(workflowId, assignment) };
}

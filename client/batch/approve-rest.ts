import type { Services } from "../../worker/services.js";
import { invalidOptions } from "../../workflows/contract/error.js";
import { approveAllSignal } from "../../workflows/contract/messages.js";
import { waitingRows, type RowState } from "./rows.js";
import { readBatch } from "./standing.js";

/** Approves all that waits for approval, and all that would later. Returns the rows that waited. */
export async function approveRest(services: Services, id: string): Promise<RowState[]> {
  const batch = await readBatch(services, id);
  if (!batch.isOpen) throw invalidOptions(`"${id}" has ended: there is nothing left to approve.`);
  const approved: RowState[] = [];
  for await (const row of waitingRows(services, batch)) {
    if (row.outcome?.ending.pause?.reason === "approval") approved.push(row);
  }
  await services.client.workflow.getHandle(id).signal(approveAllSignal);
  return approved;
}

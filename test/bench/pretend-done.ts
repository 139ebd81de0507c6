import { LedgerDraft } from "../../build/activities/batch/ledger.js";
import { readSavedState, saveState } from "../../build/activities/batch/saved-state.js";

/** Adds rows to the batch `big` that have ended as the first one did. Running them would take days. */
export async function pretendDone(store, names) {
  const { state } = await readSavedState(store, "big");
  const draft = await LedgerDraft.of(store, { ledger: state.ledger, plan: state.terms.plan });
  const entry = await draft.get(0);
  for (const [at, name] of names.entries()) {
    await draft.add({ name, cells: [name] });
    await draft.set(at + 1, entry);
  }
  const { ledger, totals, plan } = await draft.save("big");
  const next = {
    ...state,
    ledger,
    totals,
    terms: { ...state.terms, plan },
    revision: state.revision + 1,
  };
  await saveState(store, next, { checkLease: async () => {} });
}

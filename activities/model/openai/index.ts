import type { Provider } from "../provider.js";
import { patchSight } from "../sight.js";
import { vocabulary } from "./actions.js";
import { clientFor } from "./client.js";
import { faultOf } from "./faults.js";
import { readReply } from "./reply.js";
import { requestOf } from "./request.js";

export const provider: Provider = {
  vocabulary,
  coordinates: "pixels",
  streams: true,
  screenshotPerCall: true,
  sight: () => patchSight(32, 6000, 10_000, 1.2),
  faultOf,

  async ask(conversation, { endpoint, id, signal, alive }) {
    const events = await clientFor(endpoint).responses.create(requestOf(conversation, id), {
      signal,
    });
    return readReply(events, alive);
  },
};

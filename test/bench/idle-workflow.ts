import { proxyActivities } from "@temporalio/workflow";

const { idle } = proxyActivities({ startToCloseTimeout: "1 minute", heartbeatTimeout: "10s" });

export async function idleActivities(count, payload) {
  for (let done = 0; done < count; done++) await idle(payload);
}

// A worker's config. The worker freezes itself once it has been handed the shop's third click, the order.
import { Context } from "@temporalio/activity";

const { current } = Context;
let clicks = 0;

function freezeInAction() {
  const context = current.call(Context);
  if (context.info.activityType !== "performAction") return context;
  Context.current = current;
  console.error("freezing");
  process.kill(process.pid, "SIGSTOP");
  return context;
}

export const hooks = {
  count({ type }) {
    if (type === "click" && ++clicks === 3) Context.current = freezeInAction;
    return { decision: "allow" };
  },
};

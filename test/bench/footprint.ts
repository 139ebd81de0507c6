import { readdir, stat } from "node:fs/promises";
import { join } from "node:path";
import proto from "@temporalio/proto";
import { historiesOf } from "../support/history.js";
import { figure } from "./report.js";
import { coveredBy, sum } from "./statistics.js";

const msOf = ({ eventTime }) => Number(eventTime.seconds) * 1000 + eventTime.nanos / 1e6;

/** Each completed activity, with the times at which the server handed it out and had it back. */
function activitiesIn({ events }) {
  return events.flatMap((event) => {
    const completed = event.activityTaskCompletedEventAttributes;
    if (!completed) return [];
    const [scheduled, started] = [completed.scheduledEventId, completed.startedEventId].map(
      (id) => events[Number(id) - 1],
    );
    const { name } = scheduled.activityTaskScheduledEventAttributes.activityType;
    return { name, from: msOf(started), to: msOf(event) };
  });
}

async function bytesUnder(folder) {
  const names = await readdir(folder, { recursive: true });
  const entries = await Promise.all(names.map((name) => stat(join(folder, name))));
  return sum(entries.filter((entry) => entry.isFile()).map(({ size }) => size));
}

/** Where a run's time went and what it left behind, by step, from its history and its blobs. */
export async function footprintOf({ client, home }, id) {
  const histories = await historiesOf(client, id);
  const all = histories.flatMap(activitiesIn);
  const calls = all.filter(({ name }) => name === "callModel");
  const [from, to, steps] = [calls[0].to, calls.at(-1).to, calls.length - 1];
  const during = all.filter((activity) => activity.from >= from && activity.to <= to);
  const events = histories.flatMap((history) => history.events);
  const { History } = proto.temporal.api.history.v1;
  const historyBytes = sum(histories.map((history) => History.encode(history).finish().length));
  const blobBytes = await bytesUnder(join(home, "blobs", id));
  const timeIn = (wanted) => coveredBy(during.filter(({ name }) => name === wanted)) / steps;
  return [
    figure("a step between activities, by history", (to - from - coveredBy(during)) / steps, "ms"),
    ...[...new Set(during.map(({ name }) => name))].map((name) =>
      figure(`a step in ${name}, by history`, timeIn(name), "ms"),
    ),
    figure("activities a step", during.length / steps),
    figure("history events a step", events.length / calls.length),
    figure("history a step", historyBytes / calls.length / 1000, "kB"),
    figure("blobs a step", blobBytes / calls.length / 1000, "kB"),
  ];
}

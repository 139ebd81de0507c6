import { serveInstantModel } from "../instant-model.js";
import { peakResidentMb, residentMb } from "../machine.js";
import { figure } from "../report.js";
import { succeeding, until } from "../rig.js";
import { rowNames, serveEntries } from "../rows.js";
import { between, mean } from "../statistics.js";

const GOAL = { atMost: 1.1 };
const FILE_FACTOR = 100;

export async function measure(rig, { rows = 1000 }) {
  if (rows < 40)
    throw new Error("Give --rows 40 or more, so that a fifth is several turns of four.");
  const site = rig.keep(await serveEntries());
  let command;
  const starts = [];
  const onStep = ({ index, arrivedAt }) => {
    if (index === 0) starts.push({ arrivedAt, mb: residentMb(command.child.pid) });
  };
  const model = rig.keep(await serveInstantModel(site.movesOf, { onStep }));
  const lumen = rig.lumen(model.env);
  await lumen.connect();

  command = lumen.start(await site.batchOf(rig.dir, rowNames(rows)));
  await succeeding(command);
  site.check(rowNames(rows));
  const all = starts.splice(0);
  const windows = [between(all, 0.1, 0.3), between(all, 0.8, 1)];
  const msARow = (some) => (some.at(-1).arrivedAt - some[0].arrivedAt) / (some.length - 1);

  const fileRows = rows * FILE_FACTOR;
  command = lumen.start(await site.batchOf(rig.dir, rowNames(fileRows, "big")));
  const { arrivedAt } = await until(() => starts[0], command);
  return [
    figure("rows, each saved once", rows),
    ...compare("time a row", windows.map(msARow), "ms"),
    ...compare(
      "memory",
      windows.map((some) => mean(some.map(({ mb }) => mb))),
      "MB",
    ),
    figure(`${fileRows} rows: first request`, arrivedAt - command.startedAt, "ms"),
    figure(`${fileRows} rows: peak memory by then`, peakResidentMb(command.child.pid), "MB"),
  ];
}

function compare(what, [early, late], unit) {
  return [
    figure(`${what}, early`, early, unit),
    figure(`${what}, late`, late, unit),
    figure(`${what}, late against early`, late / early, "times", GOAL),
  ];
}

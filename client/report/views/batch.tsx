import type { Child, FC } from "hono/jsx";
import { counted, dollars } from "../../../common/text.js";
import {
  countStatuses,
  needsAttention,
  ROW_ORDER,
  type BatchReport,
  type RowReport,
} from "../batch-report.js";
import { count, STATUSES } from "../format.js";
import {
  AnswerView,
  Badge,
  Cells,
  Decision,
  hasOwnResult,
  Heading,
  Holdup,
  IdLink,
  SettlementView,
  Shares,
  Stat,
  TableHead,
} from "./parts.js";
import { LargeScreen } from "./screen.js";
import { Writes } from "./writes.js";

interface BatchProps {
  report: BatchReport;
  /** Buttons below the heading. */
  actions?: Child;
  /** Above the rows. */
  filters?: Child;
  controlsOf?(row: RowReport): Child;
}

export const BatchView: FC<BatchProps> = ({ report, actions, filters, controlsOf }) => (
  <>
    <Heading report={report} />
    <Holdup report={report} awaitsReply={report.rows.some(({ pause }) => pause)} />
    <div>
      {report.batch?.pause && <p class="notice warn prose">{report.batch.pause.message}</p>}
    </div>
    {actions}
    {report.task && <Totals report={report} />}
    {report.task && filters}
    {report.task && (
      <table class="card rows">
        <TableHead columns={["Row", "Status", "Cells", "Result"]} numbers={["Steps", "Cost"]} />
        <tbody>
          {report.rows.map((row) => (
            <Row row={row} keyColumn={report.batch?.plan.table.key} controls={controlsOf?.(row)} />
          ))}
        </tbody>
      </table>
    )}
  </>
);

const Totals: FC<{ report: BatchReport }> = ({ report: { outline, costUsd } }) => {
  const counts = countStatuses(outline);
  const { length: underWay } = outline.filter(({ isUnderWay }) => isUnderWay);
  const { length: needy } = outline.filter(({ status }) => needsAttention(status));
  const shares = ROW_ORDER.map((status) => {
    const amount = counts.get(status) ?? 0;
    const { tone, label } = STATUSES[status];
    return { color: tone, label, amount, text: count(amount) };
  });
  const cost = costUsd || (costUsd === 0 && underWay === 0) ? dollars(costUsd) : "Unknown";
  return (
    <section class="card usage" aria-label="Totals">
      <dl class="stats">
        <Stat label="Rows" value={count(outline.length)} />
        <Stat label="Succeeded" value={count(counts.get("success") ?? 0)} />
        <Stat label="Need attention" value={count(needy)} />
        <Stat
          label="Cost"
          value={cost}
          more={underWay > 0 && `without ${counted(underWay, "row")} under way`}
        />
      </dl>
      <Shares shares={shares} />
    </section>
  );
};

const Row: FC<{ row: RowReport; keyColumn?: string; controls: Child }> = ({
  row,
  keyColumn,
  controls,
}) => {
  const { id, index, name, status, cells, costUsd, pause, screenshot, retries, settled } = row;
  const { result, error, output, steps, writes = [] } = row.result ?? {};
  return (
    <tr id={`row-${index + 1}`}>
      <th scope="row">
        <IdLink id={id}>{name}</IdLink>
      </th>
      <td>
        <Badge status={status} />
        {retries && <small> attempt {retries + 1}</small>}
      </td>
      <td class="cells">
        <Cells cells={cells} except={keyColumn} />
      </td>
      <td class="wide">
        <div class="entries">
          {row.answers?.map((answer) => (
            <AnswerView answer={answer} />
          ))}
          {settled && <SettlementView settled={settled} />}
        </div>
        <div class={needsAttention(status) ? "beside" : "beside brief"}>
          <div class="entries">
            {pause ? (
              <Decision id={id} pause={pause} />
            ) : (
              <p class="prose">{hasOwnResult(settled) && result}</p>
            )}
            {error && error.message !== result && <p class="prose muted">{error.message}</p>}
            {output !== undefined && <code class="prose muted">{JSON.stringify(output)}</code>}
            {needsAttention(status) && writes.length > 0 && <Writes writes={writes} />}
          </div>
          {screenshot && (
            <LargeScreen screenshot={screenshot} alt={`The last screen of row ${name}`} />
          )}
        </div>
        <div class="controls">{controls}</div>
      </td>
      <td class="number" data-unit="steps">
        {steps}
      </td>
      <td class="number">{costUsd !== undefined && dollars(costUsd)}</td>
    </tr>
  );
};

import type { FC } from "hono/jsx";
import { dollars } from "../../../common/text.js";
import { WORKFLOW_TYPES } from "../../../workflows/contract/messages.js";
import { rootOf } from "../../../workflows/contract/queues.js";
import { count, moment } from "../../report/format.js";
import { Badge, Cells, IdLink, TableHead } from "../../report/views/parts.js";
import type { RowState } from "../../service/batch/rows.js";
import type { Listed } from "../../service/overview/catalog.js";
import { MOST_FOUND_ROWS, type Filter, type Survey } from "../../service/overview/overview.js";
import { useUi } from "../ui.js";
import { Filters, Pager } from "./filters.js";
import { Needs, type JobProblem } from "./needs.js";

export const LISTED_A_PAGE = 50;

const ORDER: Listed["status"][] = [
  "needsReview",
  "paused",
  "running",
  "failure",
  "maxSteps",
  "budget",
  "success",
  "cancelled",
  "idle",
  "unreadable",
];

interface HomeProps {
  survey: Survey;
  jobs: JobProblem[];
  filter: Filter;
  page: number;
}

export const Home: FC<HomeProps> = ({ survey, jobs, filter, page }) => {
  const { needs, isCurrent, counts, total, fitting, listed, rows } = survey;
  const { urls } = useUi();
  const Title = needs ? "h2" : "h1";
  return (
    <>
      {needs && <Needs {...needs} jobs={jobs} isCurrent={isCurrent} />}
      <section class="section" aria-labelledby="list-title">
        <Title class="title" id="list-title">
          Runs and batches <small>{!isCurrent && "still counting…"}</small>
        </Title>
        <Filters
          label="Task, id or row key"
          query={filter}
          total={total}
          counts={ORDER.map((status) => [status, counts.get(status) ?? 0])}
          to={(query) => urls.at("", query)}
        >
          <select name="kind" aria-label="Kind">
            <option value="">Any kind</option>
            {Object.keys(WORKFLOW_TYPES).map((kind) => (
              <option selected={kind === filter.kind}>{kind}</option>
            ))}
          </select>
        </Filters>
        <div>{rows.length > 0 && <FoundRows rows={rows} />}</div>
        <div>
          {listed.length > 0 ? (
            <List listed={listed} />
          ) : (
            rows.length === 0 && isCurrent && <Empty isFiltered={!needs} />
          )}
        </div>
        <Pager
          page={page}
          pages={Math.ceil(fitting / LISTED_A_PAGE)}
          to={(other) => urls.at("", { ...filter, page: other })}
        />
      </section>
    </>
  );
};

const Empty: FC<{ isFiltered: boolean }> = ({ isFiltered }) => {
  const { urls, daemon } = useUi();
  if (isFiltered)
    return <p class="card empty">Nothing fits. Try other words, or another status.</p>;
  return (
    <p class="card empty">
      Nothing has run yet. Start{" "}
      {daemon ? (
        <a class="link" href={urls.at("jobs")}>
          a job
        </a>
      ) : (
        <>
          a task with <code>lumen run</code>
        </>
      )}
      .
    </p>
  );
};

const List: FC<{ listed: Listed[] }> = ({ listed }) => (
  <table class="card" id="list">
    <TableHead columns={["Task", "Status", "Progress"]} numbers={["Cost", "Started"]} />
    <tbody>
      {listed.map((run) => (
        <tr data-id={run.id}>
          <td class="main prose">
            <IdLink id={run.id}>{run.title || run.id}</IdLink>
            <br />
            <small>{run.kind === "run" ? run.id : `${run.id} · ${run.kind}`}</small>
            {run.problem && <p class="muted">{run.problem}</p>}
          </td>
          <td>
            <Badge status={run.status} />
          </td>
          <td class="progress">
            <Progress run={run} />
          </td>
          <td class="number">{run.costUsd !== undefined && dollars(run.costUsd)}</td>
          <td class="number muted">{moment(run.startedAt)}</td>
        </tr>
      ))}
    </tbody>
  </table>
);

const Progress: FC<{ run: Listed }> = ({ run: { rows, steps, closedAt } }) => {
  if (!rows)
    return <>{steps !== undefined && `${count(steps)} ${steps === 1 ? "step" : "steps"}`}</>;
  const { succeeded, waiting, needsReview, failed } = rows.counts;
  const part = (amount: number, tone: string, words: string) =>
    amount > 0 && <span class={`toned ${tone}`}>{`${count(amount)} ${words}`}</span>;
  return (
    <>
      <span>{`${count(succeeded)} of ${count(rows.total)} done`}</span>{" "}
      {!closedAt && part(waiting, "busy", "waiting")} {part(needsReview, "warn", "to review")}{" "}
      {part(failed, "bad", "failed")}
    </>
  );
};

const FoundRows: FC<{ rows: RowState[] }> = ({ rows }) => (
  <table class="card" id="found">
    <caption>
      {rows.length < MOST_FOUND_ROWS ? "Rows that fit" : `The first ${rows.length} rows that fit`}
    </caption>
    <TableHead columns={["Row", "Status", "Cells", "Batch"]} />
    <tbody>
      {rows.map(({ id, name, status, cells }) => (
        <tr data-id={id}>
          <th scope="row">
            <IdLink id={id}>{name}</IdLink>
          </th>
          <td>
            <Badge status={status} />
          </td>
          <td class="wide">
            <Cells cells={cells} />
          </td>
          <td class="prose">
            <IdLink id={rootOf(id)} />
          </td>
        </tr>
      ))}
    </tbody>
  </table>
);

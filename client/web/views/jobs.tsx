import cronstrue from "cronstrue";
import type { FC, PropsWithChildren } from "hono/jsx";
import { moment } from "../../report/format.js";
import { Badge, IdLink, TableHead } from "../../report/views/parts.js";
import type { JobSummary } from "../../service/serve/job-summary.js";
import { LARGEST_TABLE_MB } from "../../service/serve/limits.js";
import { useUi } from "../ui.js";

/** Before a column's name in the name of its field. */
export const VALUE = "value:";

/** What fills a job's placeholders. `own` is what a firing does. */
type Source = "own" | "values" | "table";

type JobProps = { job: JobSummary };

export const JobsPage: FC<{ jobs: JobSummary[] }> = ({ jobs }) => {
  const { urls } = useUi();
  return (
    <>
      <h1>Jobs</h1>
      {jobs.length === 0 ? (
        <p class="card empty">
          There are no jobs. Whoever runs this service adds them as files, in the folder that{" "}
          <code>lumen serve --jobs</code> names.
        </p>
      ) : (
        <table class="card">
          <TableHead columns={["Job", "Schedule", "Last firing", "Next firing"]} />
          <tbody>
            {jobs.map((job) => (
              <tr data-id={job.name}>
                <td class="main prose">
                  <a class="id" href={urls.at("job", { name: job.name })}>
                    <b>{job.name}</b>
                  </a>
                  <p class={job.problem ? "toned bad" : "muted clamped"}>
                    {job.problem ?? job.instruction}
                  </p>
                </td>
                <td class="whole">{scheduleOf(job)}</td>
                <td class="whole" data-unit="Last">
                  <Last job={job} />
                </td>
                <td class="whole" data-unit="Next">
                  <Next job={job} />
                </td>
              </tr>
            ))}
          </tbody>
        </table>
      )}
    </>
  );
};

function scheduleOf({ schedule, timezone, problem }: JobSummary): string {
  if (!schedule) return problem ? "" : "On request";
  const options = { use24HourTimeFormat: true, verbose: true, throwExceptionOnParseError: false };
  const words = cronstrue.toString(schedule, options);
  return `${words.startsWith("An error") ? schedule : words} (${timezone})`;
}

const Last: FC<JobProps> = ({ job: { last, timezone } }) => {
  if (!last) return <span class="muted">Never</span>;
  const { at, outcome, id, status, message } = last;
  const when = moment(at, timezone);
  return (
    <>
      {id ? <IdLink id={id}>{when}</IdLink> : when}{" "}
      {outcome === "started" && status && <Badge status={status} />}
      {outcome === "skipped" && <span class="badge plain">Skipped</span>}
      {outcome === "failed" && <span class="badge bad">Could not start</span>}
      {message && <p class="prose muted">{message}</p>}
    </>
  );
};

const Next: FC<JobProps> = ({ job: { next, paused, timezone } }) =>
  paused ? (
    <span class="badge warn">Schedule paused</span>
  ) : (
    <span class={next ? undefined : "muted"}>{next ? moment(next, timezone) : "None"}</span>
  );

export const JobPage: FC<JobProps> = ({ job }) => {
  const { urls } = useUi();
  const { name, problem, instruction, columns, hasRows, key, paused, batchId } = job;
  return (
    <>
      <section class="heading">
        <h1>{name}</h1>
        <p class={problem ? "notice bad prose" : "lead prose"}>{problem ?? instruction}</p>
      </section>
      <section class="card usage" aria-label="Firings">
        <dl class="firings">
          <Fact label="Schedule">{scheduleOf(job)}</Fact>
          <Fact label="Last firing">
            <Last job={job} />
          </Fact>
          <Fact label="Next firing">
            <Next job={job} />
          </Fact>
        </dl>
        <div class="actions">
          {job.schedule && (
            <form method="post" action={urls.at("job/schedule", { name })}>
              <button
                name="paused"
                value={String(!paused)}
                data-done={paused ? "The schedule is on." : "The schedule is paused."}
              >
                {paused ? "Unpause schedule" : "Pause schedule"}
              </button>
            </form>
          )}
          <a class="button" href={urls.at("", { text: batchId ?? name })}>
            Find its runs
          </a>
        </div>
      </section>
      <div>
        {!problem && (hasRows || columns.length === 0) && (
          <Starter job={job} from="own" title="Run it now">
            <p class="muted">{hasRows ? "With the job's own table." : "It needs no values."}</p>
          </Starter>
        )}
      </div>
      <div>
        {columns.length > 0 && (
          <Starter job={job} from="table" title="Start with a table">
            <p class="muted prose">
              An Excel or CSV file whose first line names the columns: {columns.join(", ")}.{" "}
              {key
                ? `Rows are told apart by ${key}, and those that are done do not run again.`
                : "Every row runs, also one that an earlier table had."}
            </p>
            <input
              type="file"
              name="file"
              aria-label="Table"
              accept=".xlsx,.csv,.tsv,.txt,.jsonl"
              data-largest-mb={LARGEST_TABLE_MB}
              required
            />
          </Starter>
        )}
      </div>
      <div>
        {columns.length > 0 && (
          <Starter job={job} from="values" title="Start with values">
            <div class="values">
              {columns.map((column) => (
                <label class="field">
                  {column}
                  <input
                    type={job.secretColumns.includes(column) ? "password" : "text"}
                    name={VALUE + column}
                    autocomplete="off"
                  />
                </label>
              ))}
            </div>
          </Starter>
        )}
      </div>
    </>
  );
};

const Fact: FC<PropsWithChildren<{ label: string }>> = ({ label, children }) => (
  <div>
    <dt>{label}</dt>
    <dd>{children}</dd>
  </div>
);

type StarterProps = PropsWithChildren<JobProps & { from: Source; title: string }>;

/** The script puts the answer into `.preview`, with the button that sends the same form to start it. */
const Starter: FC<StarterProps> = ({ job: { name }, from, title, children }) => (
  <form
    class="card starter stack"
    method="post"
    action={useUi().urls.at("job/preview", { name, from })}
    enctype="multipart/form-data"
    aria-label={title}
  >
    <h2 class="title">{title}</h2>
    {children}
    <button>Preview</button>
    <div class="preview stack" aria-live="polite" />
  </form>
);

import { useContext, type Child, type FC, type PropsWithChildren } from "hono/jsx";
import { foldName } from "../../../common/placeholders.js";
import type { Answer } from "../../../workflows/contract/pause.js";
import type { Settlement } from "../../../workflows/contract/settlement.js";
import { describeAnswer, describePause, nextCommand } from "../../service/describe.js";
import type { Details } from "../../service/show.js";
import type { PauseDetails } from "../../service/types.js";
import { moment, STATUSES, type AnyStatus } from "../format.js";
import { RenderContext } from "./render-context.js";
import { RequestBody } from "./request-body.js";

const LONGEST_HEADING = 160;

export const Badge: FC<{ status: AnyStatus }> = ({ status }) => (
  <span class={`badge ${STATUSES[status].tone}`}>{STATUSES[status].label}</span>
);

/** A link, where there is a page to link to. */
export const IdLink: FC<PropsWithChildren<{ id: string }>> = ({ id, children }) => (
  <a class="id" href={useContext(RenderContext).link?.(id)} title={id}>
    {children ?? id}
  </a>
);

/** `isPart`: the page has a heading of its own above this. */
export const Heading: FC<PropsWithChildren<{ report: Details; isPart?: boolean }>> = (props) => {
  const { report, isPart, children } = props;
  const Title = isPart ? "h2" : "h1";
  const { info, status, instruction, task } = report;
  const characters = [...instruction];
  const isLong = characters.length > LONGEST_HEADING;
  return (
    <section class="heading">
      <p class="facts">
        {!isPart && <Badge status={status} />}
        {!isPart && <code>{info.id}</code>}
        <span>{task?.model}</span>
        <span>{moment(info.startedAt)}</span>
        {children}
      </p>
      <Title class="task">
        {isLong ? `${characters.slice(0, LONGEST_HEADING).join("")}…` : instruction}
      </Title>
      {isLong && (
        <details>
          <summary>The whole task</summary>
          <p class="prose">{instruction}</p>
        </details>
      )}
      {!task && <p class="muted">Its screenshots and words are no longer in the store.</p>}
    </section>
  );
};

export const Stat: FC<{ label: string; value: string; more?: Child }> = ({
  label,
  value,
  more,
}) => (
  <div>
    <dt>{label}</dt>
    <dd>
      <b>{value}</b> <small>{more}</small>
    </dd>
  </div>
);

export interface Share {
  /** The class that gives it its colour. */
  color: string;
  label: string;
  amount: number;
  text: string;
}

/** Drawn in SVG, since the content security policy allows no style attribute. */
export const Shares: FC<{ shares: Share[] }> = ({ shares: all }) => {
  const total = all.reduce((sum, { amount }) => sum + amount, 0);
  const shares = all.filter(({ amount }) => amount > 0);
  const before = (index: number): number =>
    shares.slice(0, index).reduce((sum, { amount }) => sum + amount, 0);
  return (
    <div class="shares">
      <svg viewBox={`0 0 ${total || 1} 1`} preserveAspectRatio="none" aria-hidden="true">
        {shares.map(({ color, amount }, index) => (
          <rect class={color} x={before(index)} width={amount} height="1" />
        ))}
      </svg>
      <ul>
        {shares.map(({ color, label, text }) => (
          <li class={color}>
            {label} <b>{text}</b>
          </li>
        ))}
      </ul>
    </div>
  );
};

/** `numbers` are the last columns, which are aligned as figures. */
export const TableHead: FC<{ columns: string[]; numbers?: string[] }> = ({ columns, numbers }) => (
  <thead>
    <tr>
      {columns.map((name) => (
        <th>{name}</th>
      ))}
      {numbers?.map((name) => (
        <th class="number">{name}</th>
      ))}
    </tr>
  </thead>
);

export const JsonBlock: FC<{ value: unknown }> = ({ value }) => (
  <pre tabindex={0}>{JSON.stringify(value, null, 2)}</pre>
);

export const Decision: FC<{ id: string; pause: PauseDetails }> = ({ id, pause }) => {
  const { controls } = useContext(RenderContext);
  return (
    <div class="decision">
      <p class="prose">{describePause({ ...pause, write: undefined })}</p>
      {pause.write?.body && <RequestBody body={pause.write.body} />}
      {pause.reason !== "trouble" &&
        (controls?.(id, pause) ?? <p class="muted">{nextCommand(id, pause)}</p>)}
    </div>
  );
};

export const AnswerView: FC<{ answer: Answer }> = ({ answer }) => (
  <p class={`notice prose reply ${answer.allowed ? "good" : "bad"}`}>{describeAnswer(answer)}</p>
);

const SETTLED = { done: "Marked as done", retry: "Retry asked for", skip: "Skipped" };

/** Of what was settled as done or skipped, the result only says so, and `SettlementView` does that. */
export function hasOwnResult(settled: Settlement | undefined): boolean {
  return !settled || settled.as === "retry";
}

export const SettlementView: FC<{ settled: Settlement }> = ({ settled: { as, by, at, note } }) => (
  <p class="notice plain prose settled">
    {`${SETTLED[as]} by ${by}, ${moment(at)}${note ? `: ${note}` : ""}`}
  </p>
);

/** `except` is the key's column, where the key is shown already. */
export const Cells: FC<{ cells: Record<string, string>; except?: string }> = ({
  cells,
  except = "",
}) => (
  <>
    {Object.entries(cells)
      .filter(([column, cell]) => cell && foldName(column) !== foldName(except))
      .map(([column, cell]) => (
        <p class="prose">
          <small>{column}</small> {cell}
        </p>
      ))}
  </>
);

/** What keeps the work from going on. */
export const Holdup: FC<{ report: Pick<Details, "resumeId" | "delay">; awaitsReply?: boolean }> = ({
  report: { resumeId: id, delay },
  awaitsReply,
}) => (
  <div role="status">
    {delay && (
      <p class="notice warn prose">
        <b>Delayed</b> {delay}
      </p>
    )}
    {id && (
      <p class="notice busy">
        No process is working on it. {awaitsReply ? "After the reply, go on" : "Go on"} with{" "}
        <code>lumen resume {id}</code>
      </p>
    )}
  </div>
);

import type { FC } from "hono/jsx";
import { dollars } from "../../cli/terminal.js";
import type { RunResult } from "../../runs/types.js";
import { tokensOf } from "../chapters.js";
import { count, duration, STATUSES } from "../format.js";
import type { RunStory } from "../run-story.js";
import { PHASES, type Phase } from "../time.js";
import { Filmstrip } from "./filmstrip.js";
import { Decision, Heading, IdLink, JsonBlock, Shares, Stat, WayOn } from "./parts.js";
import { LargeScreen } from "./screen.js";
import { Entries, Step } from "./step.js";

const PHASE_LABELS: Record<Phase, string> = {
  model: "Model",
  browser: "Browser",
  checks: "Verifiers",
  person: "Paused",
  idle: "Waiting for a worker",
};
const WAITS = {
  approval: "Waiting for approval",
  question: "Waiting for an answer",
  trouble: "Waiting for this to be mended",
};

export const RunView: FC<{ story: RunStory }> = ({ story }) => {
  const { found, chapters, result, task, relatives, resumeId, pause } = story;
  const verifiers = task?.verifiers.length ?? 0;
  return (
    <>
      <Heading story={story}>
        {relatives.map((id) => (
          <IdLink id={id} />
        ))}
      </Heading>
      <WayOn id={resumeId} awaitsReply={pause && pause.reason !== "trouble"} />
      <div class="overview">
        {result ? <Result result={result} /> : <Now story={story} />}
        <Usage story={story} />
      </div>
      <Filmstrip chapters={chapters} />
      <h2 class="unseen">Steps</h2>
      <ol class="steps">
        {chapters.map((chapter) => (
          <Step chapter={chapter} isDelegate={chapter.runId !== found.id} verifiers={verifiers} />
        ))}
      </ol>
    </>
  );
};

const Result: FC<{ result: RunResult }> = ({ result }) => {
  const { status, error, output, agentState, downloads } = result;
  return (
    <section class={`card outcome ${STATUSES[status].tone}`} id="result">
      <h2>Result</h2>
      <p class="prose lead">{result.result}</p>
      {error && error.message !== result.result && <p class="prose muted">{error.message}</p>}
      {output !== undefined && <JsonBlock value={output} />}
      {downloads.map(({ name }) => (
        <p class="muted">
          Downloaded <code>{name}</code>
        </p>
      ))}
      {agentState !== null && (
        <details>
          <summary>Written state</summary>
          <JsonBlock value={agentState} />
        </details>
      )}
    </section>
  );
};

const Now: FC<{ story: RunStory }> = ({ story }) => {
  const { found, status, pause, newest, chapters } = story;
  const latest = chapters.findLast(({ entries }) => entries.length > 0)?.entries ?? [];
  const screenshot = pause?.screenshot ? { ...newest, image: pause.screenshot } : newest;
  return (
    <section class={`card outcome ${STATUSES[status].tone}`} id="now">
      <div class="entries">
        <h2>{pause ? WAITS[pause.reason] : "Latest"}</h2>
        {pause ? <Decision id={found.id} pause={pause} /> : <Entries entries={latest} />}
      </div>
      {screenshot ? (
        <LargeScreen screenshot={screenshot} actions={[pause?.action]} alt="The newest screen" />
      ) : (
        <p class="muted">There is no screenshot yet.</p>
      )}
    </section>
  );
};

const Usage: FC<{ story: RunStory }> = ({ story: { tally, times } }) => {
  const { steps, replayedSteps, usage, costUsd } = tally;
  const shares = PHASES.map((phase) => ({
    color: phase,
    label: PHASE_LABELS[phase],
    amount: times[phase],
    text: duration(times[phase]),
  }));
  const replayed = replayedSteps > 0 && `${count(replayedSteps)} replayed`;
  const split = `${count(usage.cacheReadTokens)} cached, ${count(usage.outputTokens)} out`;
  return (
    <section class="card usage" aria-label="What it used">
      <dl class="stats">
        <Stat label="Steps" value={count(steps)} more={replayed} />
        <Stat label="Time" value={duration(shares.reduce((sum, { amount }) => sum + amount, 0))} />
        <Stat label="Cost" value={costUsd === undefined ? "Unknown" : dollars(costUsd)} />
        <Stat label="Tokens" value={count(tokensOf(tally))} more={split} />
      </dl>
      <Shares shares={shares} />
    </section>
  );
};

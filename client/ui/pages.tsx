import type { Child } from "hono/jsx";
import type { Services } from "../../worker/services.js";
import { batchStoryOf } from "../report/batch-story.js";
import { render } from "../report/document.js";
import { runStoryOf } from "../report/run-story.js";
import { BatchView } from "../report/views/batch.js";
import { Masthead } from "../report/views/parts.js";
import { RunView } from "../report/views/run.js";
import type { Surrounds } from "../report/views/surroundings.js";
import { locate, runOf, type Located } from "../runs/locate.js";
import { inTemporal, type Addresses } from "./addresses.js";
import { Cancel, Pager, Replies } from "./controls.js";
import type { Feeds } from "./feeds.js";
import { ListView, matching, type Filter } from "./list.js";

const ROWS_A_PAGE = 200;

/** The report's views, with links, buttons and the script that keeps them fresh. */
export class Pages {
  private readonly surrounds: Surrounds;

  constructor(
    private readonly services: Services,
    private readonly addresses: Addresses,
    private readonly feeds: Feeds,
  ) {
    this.surrounds = {
      picture: (key) => `${addresses.home}pictures/${key}`,
      link: (id) => addresses.of("show", id),
      controls: (id, { id: pause, reason }) => (
        <Replies action={addresses.of("reply", id, { pause })} reason={reason} />
      ),
    };
  }

  async list(filter: Filter): Promise<string> {
    const runs = await matching(this.services, filter);
    return this.live("Runs", <ListView runs={runs} filter={filter} />);
  }

  async show(id: string, page: number): Promise<string> {
    const found = await runOf(this.services, await locate(this.services, id));
    const view = found.kind === "batch" ? this.batch(found, page) : this.run(found);
    const temporal = inTemporal(this.services.server, found.id);
    const tools = (
      <>
        {temporal && (
          <a class="link" href={temporal} rel="noreferrer">
            Open in Temporal
          </a>
        )}
        {found.isOpen && <Cancel action={this.addresses.of("cancel", found.id)} />}
      </>
    );
    return this.live(found.id, await view, tools);
  }

  problem(message: string, backTo: string): string {
    const view = (
      <>
        <p class="notice bad prose" role="alert">
          {message}
        </p>
        <a class="link" href={backTo}>
          Go back
        </a>
      </>
    );
    return render({ title: "Problem", head: null, body: this.framed(view) }, this.surrounds);
  }

  private async run(run: Located): Promise<Child> {
    return <RunView story={await runStoryOf(this.services, run, await this.feeds.eventsOf(run))} />;
  }

  private async batch(found: Located, page: number): Promise<Child> {
    const range = { from: (page - 1) * ROWS_A_PAGE, to: page * ROWS_A_PAGE };
    const story = await batchStoryOf(this.services, found, range);
    const to = (other: number): string => this.addresses.of("show", found.id, { page: `${other}` });
    return (
      <>
        <BatchView story={story} />
        <Pager page={page} pages={Math.ceil(story.statuses.length / ROWS_A_PAGE)} to={to} />
      </>
    );
  }

  private live(title: string, view: Child, tools?: Child): string {
    const head = <script type="module" src={`${this.addresses.home}live.js`} />;
    const body = (
      <>
        <p id="offline" class="notice bad" role="alert" hidden>
          This is out of date: <code>lumen ui</code> does not answer as it should.
        </p>
        <div id="live">{this.framed(view, tools)}</div>
      </>
    );
    return render({ title, head, body }, this.surrounds);
  }

  private framed(view: Child, tools?: Child): Child {
    return (
      <>
        <Masthead home={this.addresses.home}>{tools}</Masthead>
        <main>{view}</main>
      </>
    );
  }
}

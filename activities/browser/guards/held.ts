import { CdpError, type Session } from "../cdp.js";
import type { Relay } from "../hosts/relay.js";
import type { Paused } from "../page/interception.js";
import { hostOf, portOf } from "./domains.js";
import type { Write } from "./write.js";
import type { Writes } from "./writes.js";

/** A guarded write that has left, and has no answer yet. */
interface Departure {
  approvedOrigin?: string;
  allowResending?(): void;
}

/** Takes guarded writes one at a time, and follows those that may go until they are answered. */
export class HeldWrites {
  private queue?: Promise<unknown>;
  private readonly departures = new Map<string, Departure>();
  /** Approved writes that a redirect repeats, each with the origin that its approval holds on. */
  private readonly redirected = new Map<string | undefined, string | undefined>();

  constructor(private readonly relay: Relay | undefined) {}

  /** False if the write may not go. It is then still held. */
  decide(writes: Writes, session: Session, paused: Paused, write: Write): Promise<boolean> {
    const { origin } = write.url;
    const isApproved = this.redirected.get(paused.redirectedRequestId) === origin;
    const approvedOrigin = writes.needsApproval(write) ? origin : undefined;
    const send = (): Promise<boolean> => this.send(session, paused, write, approvedOrigin);
    const admit = (): Promise<boolean> => writes.admit(write, isApproved, send);
    const turn = (this.queue ?? Promise.resolve()).then(admit, admit);
    this.queue = turn;
    return turn.finally(() => this.queue === turn && (this.queue = undefined));
  }

  /** Waits until those that are held have been decided on, and tells if there were any. */
  async decided(): Promise<boolean> {
    const { queue } = this;
    await Promise.allSettled([queue]);
    return queue !== undefined;
  }

  noteAnswer({ requestId, responseStatusCode = 0 }: Paused): void {
    if ([307, 308].includes(responseStatusCode))
      this.redirected.set(requestId, this.departures.get(requestId)?.approvedOrigin);
    this.forget(requestId);
  }

  /** False only if it is certain that the write never left. */
  private async send(
    session: Session,
    { requestId }: Paused,
    { url }: Write,
    approvedOrigin: string | undefined,
  ): Promise<boolean> {
    const address = { host: hostOf(url), port: portOf(url) };
    const allowResending = this.relay?.tunnels.forbidResending(address);
    this.departures.set(requestId, { approvedOrigin, allowResending });
    try {
      await session.send("Fetch.continueRequest", { requestId, interceptResponse: true });
      return true;
    } catch (error) {
      if (!(error instanceof CdpError && /Invalid InterceptionId/.test(error.message))) throw error;
      this.forget(requestId);
      return false;
    }
  }

  private forget(requestId: string): void {
    this.departures.get(requestId)?.allowResending?.();
    this.departures.delete(requestId);
  }
}

import { EventEmitter } from "node:events";
import type { ProtocolMapping } from "devtools-protocol/types/protocol-mapping.js";
import { messageOf, unlessThrown } from "../../common/errors.js";
import type { Logger } from "../../common/logs.js";
import { within } from "../../common/waiting.js";

type Commands = ProtocolMapping.Commands;
type Events = ProtocolMapping.Events;
export type Command = keyof Commands;
export type Params<Name extends Command> = Commands[Name]["paramsType"][0];
export type Reply<Name extends Command> = Commands[Name]["returnType"];

export interface CdpEvent {
  method: string;
  params: object;
  sessionId?: string;
}

/** What carries a connection's messages: a WebSocket, or a share of one. */
export interface CdpClient {
  send(method: string, params: object, sessionId?: string): Promise<unknown>;
  on(name: "event", listener: (event: CdpEvent) => void): unknown;
  on(name: "disconnect", listener: () => void): unknown;
  close(): Promise<void>;
}

/** How long Chrome, or a page, may take to answer. */
export const CDP_TIMEOUT_MS = 10_000;

export class CdpError extends Error {}
export class CdpTimeout extends CdpError {}

/** For calls whose target may have closed or navigated: a failure gives undefined. */
export function ignoreCdpError<T>(call: Promise<T>): Promise<T | undefined> {
  return unlessThrown(CdpError, call);
}

/** The browser itself, a tab, or a frame in a process of its own. */
export class Session {
  readonly events = new EventEmitter();

  constructor(
    readonly connection: Connection,
    readonly id?: string,
  ) {}

  get closed(): boolean {
    return !this.connection.has(this);
  }

  send<Name extends Command>(
    method: Name,
    params?: Params<Name>,
    ms: number = CDP_TIMEOUT_MS,
  ): Promise<Reply<Name>> {
    return this.connection.call(method, params ?? {}, this.id, ms) as Promise<Reply<Name>>;
  }

  /** Sends a command whose failure changes nothing for the caller. */
  async sendMayFail<Name extends Command>(method: Name, params?: Params<Name>): Promise<void> {
    await ignoreCdpError(this.send(method, params));
  }

  /** Returns the function that stops listening. */
  on<Name extends keyof Events>(
    name: Name,
    listener: (event: Events[Name][0]) => void,
  ): () => void {
    this.events.on(name, listener);
    return () => this.events.off(name, listener);
  }
}

export async function connectClient(endpoint: string): Promise<CdpClient> {
  const { default: connect } = await import("chrome-remote-interface");
  // Commands are sent by name, so the protocol's description need not be fetched.
  const protocol = { version: { major: "1", minor: "3" }, domains: [] };
  const connecting = connect({ target: endpoint, protocol }).catch((error: unknown) => {
    throw new CdpError(messageOf(error));
  });
  const client = await within(connecting, CDP_TIMEOUT_MS);
  if (client) return client as CdpClient;
  void ignoreCdpError(connecting).then((late) => late?.close());
  throw new CdpTimeout("it did not answer");
}

/** One connection to a browser, which carries all its sessions. */
export class Connection {
  readonly root = new Session(this);
  closed = false;
  private readonly sessions = new Map<string | undefined, Session>([[undefined, this.root]]);
  private readonly watchers = new Set<() => void>();

  static async open(endpoint: string, log: Logger): Promise<Connection> {
    return new Connection(await connectClient(endpoint), log);
  }

  constructor(
    private readonly client: CdpClient,
    private readonly log: Logger,
  ) {
    client.on("disconnect", () => this.end());
    client.on("event", ({ method, params, sessionId }) => {
      this.sessions.get(sessionId)?.events.emit(method, params);
      if (method === "Target.detachedFromTarget" && "sessionId" in params) {
        this.sessions.delete(String(params.sessionId));
      }
      this.wake();
    });
  }

  session(id: string): Session {
    const session = new Session(this, id);
    this.sessions.set(id, session);
    return session;
  }

  has({ id }: Session): boolean {
    return this.sessions.has(id);
  }

  /** Parameters are never logged: they hold what is typed. */
  async call(method: string, params: object, id: string | undefined, ms: number): Promise<unknown> {
    const started = performance.now();
    const sending = this.client.send(method, params, id).catch((error: unknown) => {
      throw new CdpError(messageOf(error));
    });
    try {
      const reply = await this.unless(sending, () => !this.sessions.has(id), ms);
      if (reply) return reply;
      if (!this.sessions.has(id)) throw new CdpError("the page has closed");
      throw new CdpTimeout(`no answer to ${method}`);
    } finally {
      this.log.debug({ session: id, ms: Math.round(performance.now() - started) }, method);
    }
  }

  /** The promise's value, or undefined if an event makes `condition` true first, or time runs out. */
  async unless<T>(
    promise: Promise<T>,
    condition: () => boolean,
    ms: number,
  ): Promise<T | undefined> {
    let watcher = (): void => {};
    const interrupted = new Promise<undefined>((resolve) => {
      watcher = () => (this.closed || condition()) && resolve(undefined);
    });
    this.watchers.add(watcher);
    watcher();
    try {
      return await within(Promise.race([promise, interrupted]), ms);
    } finally {
      this.watchers.delete(watcher);
    }
  }

  /** Waits for events to make `condition` true, and tells whether they did. */
  async until(condition: () => boolean, ms: number): Promise<boolean> {
    await this.unless(new Promise(() => {}), condition, ms);
    return condition();
  }

  /** Called when the browser ends the connection, and not after `close`. */
  onEnd(listener: () => void): void {
    this.client.on("disconnect", listener);
  }

  async close(): Promise<void> {
    this.end();
    await within(this.client.close(), 1000);
  }

  private end(): void {
    this.closed = true;
    this.sessions.clear();
    this.wake();
  }

  private wake(): void {
    for (const watcher of this.watchers) watcher();
  }
}

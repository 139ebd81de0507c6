import { Client, Connection, isGrpcServiceError } from "@temporalio/client";
import type { PayloadCodec } from "@temporalio/common";
import { loadClientConnectConfig } from "@temporalio/envconfig";
import type { NativeConnectionOptions } from "@temporalio/worker";
import { messageOf } from "../common/errors.js";
import { LOOPBACK } from "../common/loopback.js";
import type { Settings } from "../common/settings.js";
import type { Variables } from "../common/variables.js";
import { invalidOptions, LumenError } from "../workflows/contract/error.js";
import { encryptionCodec } from "./codec.js";
import { EMBEDDED_CHANNEL, EMBEDDED_NAMESPACE, ensureServer } from "./server/embedded.js";
import { readWorkerTimeoutMs } from "./worker-timeout.js";

export interface Server {
  connectionOptions: Pick<NativeConnectionOptions, "address" | "tls" | "apiKey" | "metadata">;
  namespace: string;
  isEmbedded: boolean;
  /** Where Temporal's own web UI is, if that is known. */
  uiUrl?: string;
}

/** The settings, with a live connection to Temporal. */
export interface Services extends Settings {
  server: Server;
  client: Client;
  codec: PayloadCodec;
  /** What this process gives the workflows that it starts. */
  workerTimeoutMs: number;
  close(): Promise<void>;
}

/** The cluster that Temporal's standard variables or profile file name, if they name one. */
export function externalServer(variables: Variables): Server | undefined {
  const overrideEnvVars = Object.fromEntries(
    Object.entries(variables).flatMap(([name, value]) => (value ? [[name, value]] : [])),
  );
  try {
    const { connectionOptions, namespace } = loadClientConnectConfig({ overrideEnvVars });
    if (!connectionOptions.address) return undefined;
    const uiUrl = variables.LUMEN_TEMPORAL_UI;
    return { connectionOptions, namespace: namespace || "default", isEmbedded: false, uiUrl };
  } catch (error) {
    throw invalidOptions(
      `The TEMPORAL_* settings cannot be used (${messageOf(error)}): correct or unset them.`,
    );
  }
}

export async function connect(settings: Settings): Promise<Services> {
  const external = externalServer(settings.variables);
  const workerTimeoutMs = readWorkerTimeoutMs(
    settings.variables,
    external?.connectionOptions.address,
  );
  const server = external ?? (await embeddedServer(settings));
  const channelArgs = server.isEmbedded ? EMBEDDED_CHANNEL : undefined;
  const connection = Connection.lazy({ ...server.connectionOptions, channelArgs });
  if (!server.isEmbedded) await checkReachable(connection, server, workerTimeoutMs);
  const codec = encryptionCodec(settings.keyring);
  const { namespace } = server;
  const client = new Client({ connection, namespace, dataConverter: { payloadCodecs: [codec] } });
  return { ...settings, server, client, codec, workerTimeoutMs, close: () => connection.close() };
}

async function embeddedServer(settings: Settings): Promise<Server> {
  const { port, uiPort } = await ensureServer(settings);
  return {
    connectionOptions: { address: `${LOOPBACK}:${port}` },
    namespace: EMBEDDED_NAMESPACE,
    isEmbedded: true,
    uiUrl: `http://${LOOPBACK}:${uiPort}`,
  };
}

async function checkReachable(
  connection: Connection,
  { connectionOptions, namespace }: Server,
  deadlineMs: number,
): Promise<void> {
  try {
    await connection.withDeadline(Date.now() + deadlineMs, () =>
      connection.workflowService.describeNamespace({ namespace }),
    );
  } catch (error) {
    await connection.close();
    const reason = (isGrpcServiceError(error) ? error.details : messageOf(error)).split("\n")[0];
    throw new LumenError(
      "SERVER_UNREACHABLE",
      `Cannot use the Temporal server at ${connectionOptions.address} (${reason}): check TEMPORAL_ADDRESS and the other TEMPORAL_* settings, or unset them to use the embedded server.`,
      { cause: error },
    );
  }
}

import { createHash } from "node:crypto";
import {
  DeleteObjectCommand,
  GetObjectCommand,
  ListObjectsV2Command,
  NoSuchKey,
  paginateListObjectsV2,
  PutObjectCommand,
  S3Client,
  type S3ServiceException,
} from "@aws-sdk/client-s3";
import pRetry from "p-retry";
import { LumenError } from "../../workflows/contract/error.js";
import { messageOf, unlessThrown } from "../errors.js";
import type { Variables } from "../variables.js";
import type { Backend } from "./backend.js";

/** The SDK's own retries end within a second, and do not cover a download that breaks off. */
const RETRY = {
  retries: 100,
  minTimeout: 250,
  maxTimeout: 4000,
  maxRetryTime: 30_000,
  randomize: true,
};
/** Well below the SDK's 50 sockets: a request that waits for one uses up its time to connect. */
const DELETES_AT_A_TIME = 25;
const PASSING_REFUSALS = ["RequestTimeout", "OperationAborted", "ConditionalRequestConflict"];

/** `location` is `s3://bucket/prefix`. S3 itself makes a write whole and durable. */
export function s3Backend(location: string, variables: Variables): Backend {
  const { hostname: Bucket, pathname } = new URL(location);
  const root = pathname
    .split("/")
    .filter(Boolean)
    .map((part) => `${part}/`)
    .join("");
  const client = connect(variables);
  const pages = (Prefix: string, Delimiter?: string): ReturnType<typeof paginateListObjectsV2> =>
    paginateListObjectsV2({ client }, { Bucket, Prefix, Delimiter });

  // Not `DeleteObjects`: servers disagree on its checksum, and it answers 200 when it keeps a key.
  async function remove(Key: string | undefined): Promise<void> {
    try {
      await withRetries(() => client.send(new DeleteObjectCommand({ Bucket, Key })));
    } catch (error) {
      // Amazon counts the deletion of a missing key as done. Not every server does.
      if (error instanceof Error && error.name === "NoSuchKey") return;
      const message = `Cannot delete s3://${Bucket}/${Key} (${messageOf(error)}): check that these credentials may delete it, and try again.`;
      throw new LumenError("STORE_UNAVAILABLE", message, { cause: error });
    }
  }

  async function removeFrom(
    ...[folder, isUnwanted]: Parameters<Backend["removeFrom"]>
  ): Promise<void> {
    for await (const { Contents = [] } of pages(`${root}${folder}/`)) {
      const unwanted = Contents.filter(({ Key = "", LastModified = new Date() }) =>
        isUnwanted(Key.slice(root.length), LastModified),
      );
      while (unwanted.length > 0)
        await Promise.all(unwanted.splice(0, DELETES_AT_A_TIME).map(({ Key }) => remove(Key)));
    }
  }

  return {
    location,
    read(name) {
      const reading = withRetries(async () => {
        const { Body } = await client.send(new GetObjectCommand({ Bucket, Key: root + name }));
        return Buffer.from((await Body?.transformToByteArray()) ?? []);
      });
      return unlessThrown(NoSuchKey, reading);
    },
    async write(name, Body) {
      // The one checksum that every server takes. A bucket with Object Lock demands one.
      const ContentMD5 = createHash("md5").update(Body).digest("base64");
      await withRetries(() =>
        client.send(new PutObjectCommand({ Bucket, Key: root + name, Body, ContentMD5 })),
      );
    },
    async folders() {
      const folders = [];
      for await (const page of pages(root, "/")) {
        for (const { Prefix = "" } of page.CommonPrefixes ?? []) {
          const first = await client.send(new ListObjectsV2Command({ Bucket, Prefix, MaxKeys: 1 }));
          const writtenAt = first.Contents?.[0]?.LastModified;
          if (writtenAt) folders.push({ name: Prefix.slice(root.length, -1), writtenAt });
        }
      }
      return folders;
    },
    removeFolder: (name) => removeFrom(name, () => true),
    removeFrom,
  };
}

/** Here and not in Temporal, which would repeat the activity's model call, and never repeats an action. */
function withRetries<T>(request: () => Promise<T>): Promise<T> {
  return pRetry(request, { ...RETRY, shouldRetry: isPassing });
}

function isPassing(error: Error & Partial<Pick<S3ServiceException, "$metadata">>): boolean {
  const status = error.$metadata?.httpStatusCode;
  // With no status, it is the network's error if it has a system error's code.
  if (status === undefined) return "code" in error || error.name === "TimeoutError";
  return status >= 500 || status === 408 || status === 429 || PASSING_REFUSALS.includes(error.name);
}

function connect(variables: Variables): S3Client {
  // The SDK is held at a version that runs on Node 20, so its notice about later ones is noise.
  process.env.AWS_SDK_JS_NODE_VERSION_SUPPORT_WARNING_DISABLED ??= "true";
  const endpoint = variables.AWS_ENDPOINT_URL_S3 || variables.AWS_ENDPOINT_URL || undefined;
  const { AWS_ACCESS_KEY_ID: accessKeyId, AWS_SECRET_ACCESS_KEY: secretAccessKey } = variables;
  const sessionToken = variables.AWS_SESSION_TOKEN;
  return new S3Client({
    endpoint,
    // Servers other than Amazon's seldom have a DNS name for each bucket, and ignore the region.
    forcePathStyle: endpoint !== undefined,
    region: variables.AWS_REGION || (endpoint && "us-east-1"),
    credentials:
      accessKeyId && secretAccessKey ? { accessKeyId, secretAccessKey, sessionToken } : undefined,
    // Google Cloud Storage and older MinIO refuse the CRC32 headers that the SDK adds by default.
    requestChecksumCalculation: "WHEN_REQUIRED",
    responseChecksumValidation: "WHEN_REQUIRED",
    requestHandler: { connectionTimeout: 3000, socketTimeout: 20_000 },
  });
}

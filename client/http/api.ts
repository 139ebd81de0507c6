import { OpenAPIHono } from "@hono/zod-openapi";
import type { Context, MiddlewareHandler } from "hono";
import { bodyLimit } from "hono/body-limit";
import type { z } from "zod";
import { invalidOptions } from "../../workflows/contract/error.js";
import { ErrorBody, refuse } from "./errors.js";

// What the routes share.

type Json<Schema> = { "application/json": { schema: Schema } };

export function newApi(): OpenAPIHono {
  return new OpenAPIHono({
    defaultHook(result) {
      if (!result.success) throw invalidOptions(describeIssue(result.error));
    },
  });
}

function describeIssue({ issues: [issue] }: z.ZodError): string {
  if (issue?.code === "unrecognized_keys")
    return `There is no field "${issue.keys[0]}": /openapi.json lists them.`;
  return `${issue?.path.length ? `"${issue.path.join(".")}"` : "The request"}: ${issue?.message}.`;
}

export function json<Schema extends z.ZodType>(schema: Schema): Json<Schema> {
  return { "application/json": { schema } };
}

export function jsonResponse<Schema extends z.ZodType>(
  description: string,
  schema: Schema,
): { description: string; content: Json<Schema> } {
  return { description, content: json(schema) };
}

export const ERRORS = { default: jsonResponse("Every error has this shape.", ErrorBody) };

export function limitBodyMb(mb: number): MiddlewareHandler {
  return bodyLimit({
    maxSize: mb * 2 ** 20,
    onError(c) {
      // The rest of the body is not read, so the connection cannot serve another request.
      c.header("connection", "close");
      return refuse(c, "TOO_LARGE", `The body may have ${mb} MB: send less at a time.`);
    },
  });
}

/** Names the next page in a `Link` header, relative to this one. */
export function linkNextPage(c: Context, offset: number): void {
  const query = new URLSearchParams({ ...c.req.query(), offset: String(offset) });
  c.header("link", `<?${query}>; rel="next"`);
}

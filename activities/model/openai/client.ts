import { OpenAI, type ClientOptions } from "openai";
import type { Endpoint } from "../catalog.js";

/** Each `null` keeps the SDK from looking in the process's environment. */
export function clientFor({ url, key }: Endpoint, options?: ClientOptions): OpenAI {
  return new OpenAI({
    baseURL: url,
    apiKey: key || "none",
    adminAPIKey: null,
    organization: null,
    project: null,
    maxRetries: 0,
    logLevel: "off",
    ...options,
  });
}

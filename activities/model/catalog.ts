import { areHeaders, HEADER_VARIABLES, headersIn } from "../../common/custom-headers.js";
import type { Variables } from "../../common/variables.js";
import type { Task } from "../../workflows/contract/task.js";
import { specOf } from "./model-specs.js";
import {
  directRouteOf,
  isVendors,
  modelsOf,
  routeOf,
  type ProviderName,
  type Route,
  type Routing,
} from "./route.js";

/** The variables that say where a model is and who may call it. Of each list, the first that is set holds. */
interface Access {
  keys: readonly [string, ...string[]];
  urls: readonly string[];
  url?: string;
  /** Of a cloud: one of these must be set, unless one of `urls` is. Its key is optional. */
  needs?: readonly string[];
  defaultModel?: string;
}

const ACCESS: Record<ProviderName, Access> = {
  anthropic: {
    keys: ["ANTHROPIC_API_KEY", "ANTHROPIC_AUTH_TOKEN"],
    urls: ["ANTHROPIC_BASE_URL"],
    url: "https://api.anthropic.com",
    defaultModel: "anthropic/claude-sonnet-5-6",
  },
  openai: {
    keys: ["OPENAI_API_KEY"],
    urls: ["OPENAI_BASE_URL"],
    url: "https://api.openai.com/v1",
    defaultModel: "openai/gpt-6.2-sol",
  },
  google: {
    keys: ["GOOGLE_API_KEY", "GEMINI_API_KEY"],
    urls: ["GOOGLE_GEMINI_BASE_URL"],
    url: "https://generativelanguage.googleapis.com",
    defaultModel: "google/gemini-3.8-flash",
  },
  compatible: { keys: ["LUMEN_API_KEY"], urls: ["LUMEN_BASE_URL"] },
  adapter: { keys: ["LUMEN_API_KEY"], urls: [] },
};

const CLOUD_ACCESS: Record<string, Access> = {
  "bedrock anthropic": {
    keys: ["AWS_BEARER_TOKEN_BEDROCK"],
    urls: ["ANTHROPIC_BEDROCK_BASE_URL", "AWS_ENDPOINT_URL_BEDROCK_RUNTIME"],
    needs: ["AWS_REGION", "AWS_DEFAULT_REGION"],
  },
  "vertex anthropic": { keys: ["CLOUDSDK_AUTH_ACCESS_TOKEN"], urls: ["ANTHROPIC_VERTEX_BASE_URL"] },
  "vertex google": { keys: ["CLOUDSDK_AUTH_ACCESS_TOKEN"], urls: ["GOOGLE_VERTEX_BASE_URL"] },
  "azure anthropic": {
    keys: ["ANTHROPIC_FOUNDRY_API_KEY"],
    urls: ["ANTHROPIC_FOUNDRY_BASE_URL"],
    needs: ["ANTHROPIC_FOUNDRY_RESOURCE"],
  },
  "azure openai": {
    keys: ["AZURE_OPENAI_API_KEY"],
    urls: ["AZURE_OPENAI_ENDPOINT"],
    needs: ["AZURE_OPENAI_ENDPOINT"],
  },
};

function accessOf({ provider, cloud }: Route): Access {
  return CLOUD_ACCESS[`${cloud} ${provider}`] ?? ACCESS[provider];
}

export function firstSet(names: readonly string[], variables: Variables): string | undefined {
  return names.map((name) => variables[name]).find(Boolean);
}

export function defaultModel(variables: Variables): string | undefined {
  const withKey = Object.values(ACCESS).find(({ keys }) => firstSet(keys, variables));
  return variables.LUMEN_MODEL || withKey?.defaultModel;
}

/** Where a provider has two variables: the one that is set, else the usual one. */
export function keyVariableOf(route: Route, variables: Variables = {}): string {
  const { keys } = accessOf(route);
  return keys.find((name) => variables[name]) ?? keys[0];
}

type Addressing = Routing & Pick<Task, "baseURL">;

/** Why the model cannot be called with these settings, if that is plain before any request. */
export function missingSetting(
  model: string,
  task: Addressing,
  variables: Variables,
): string | undefined {
  const route = routeOf(model, task);
  const { keys, urls, needs } = accessOf(route);
  const unserved = whyUnserved(route);
  if (unserved) return `The model ${model} ${unserved}.`;
  if (route.provider === "adapter") return undefined;
  const headerVariable = HEADER_VARIABLES[route.provider];
  if (!areHeaders(variables[headerVariable]))
    return `${headerVariable} has a line that is no header: write each as "Name: value", in ASCII.`;
  if (hasLoginOrQuery(task.baseURL || firstSet(urls, variables) || ""))
    return `The base URL for ${model} has a login or a query, which no request would carry: leave it out, and give any key in ${keys[0]} or ${headerVariable}.`;
  if (route.cloud) {
    const isLocated = !needs || firstSet([...needs, ...urls], variables);
    return isLocated ? undefined : `The model ${model} has no address: set ${needs[0]}.`;
  }
  if (route.provider === "compatible") {
    if (task.baseURL || variables.LUMEN_BASE_URL) return undefined;
    if (directRouteOf(model))
      return `The task was begun with ${model} at a compatible endpoint: set LUMEN_BASE_URL to it again.`;
    return `The model ${model} needs an endpoint: give --base-url or set LUMEN_BASE_URL, or start its name with anthropic/, openai/, google/, bedrock/, vertex/ or azure/.`;
  }
  if (firstSet(keys, variables)) return undefined;
  return `The model ${model} needs a key: set ${keys[0]}.${prefixAdvice(model, task, variables)}`;
}

function hasLoginOrQuery(url: string): boolean {
  const { username, password, search } = URL.parse(url) ?? {};
  return Boolean(username || password || search);
}

function whyUnserved({ provider, cloud, id }: Route): string | undefined {
  if (!id) return "has no name after its prefix: add one";
  if (provider === "openai" && id.startsWith("computer-use-preview"))
    return `was closed by OpenAI on 2026-07-23: use ${ACCESS.openai.defaultModel}`;
  if (cloud === "bedrock" && !/claude|^arn:/.test(id))
    return "is not Claude, which is all that bedrock/ serves: give Bedrock's OpenAI-compatible address as --base-url, and the id alone as the name";
  return undefined;
}

/** For a vendor's model beside a base URL: OpenRouter and local servers have such names too. */
export function prefixAdvice(model: string, task: Addressing, variables: Variables): string {
  if (!isVendors(routeOf(model)) || !(task.baseURL || variables.LUMEN_BASE_URL)) return "";
  return ` If the base URL is an OpenAI-compatible endpoint, name the model compatible/${model}, with its key in LUMEN_API_KEY.`;
}

export function unpricedModel(task: Task): string | undefined {
  return modelsOf(task).find((model) => !specOf(routeOf(model, task))?.price);
}

export interface Endpoint extends Route {
  /** Empty for a cloud at its usual address. */
  url: string;
  /** Empty for a compatible endpoint that needs none, and for a cloud's usual credentials. */
  key: string;
  keyVariable: string;
  /** The user's own, with names in lower case. They go on top of the SDK's. */
  headers: Record<string, string>;
  /** A cloud's region, project and credentials are among them. */
  variables: Variables;
}

export function endpointOf(model: string, settings: Task, variables: Variables): Endpoint {
  const route = routeOf(model, settings);
  const { urls, url = "" } = accessOf(route);
  const keyVariable = keyVariableOf(route, variables);
  const own = route.provider === ownerOfBaseURL(settings) ? settings.baseURL : undefined;
  const key = variables[keyVariable]?.trim() ?? "";
  const headers =
    route.provider === "adapter" ? {} : headersIn(variables[HEADER_VARIABLES[route.provider]]);
  const address = own || firstSet(urls, variables) || url;
  return { ...route, url: address, key, keyVariable, headers, variables };
}

/** A base URL serves one provider only, or a compatible endpoint would get a vendor's key. */
export function ownerOfBaseURL(settings: Task): ProviderName {
  const compatible = modelsOf(settings).some((model) => routeOf(model).provider === "compatible");
  return compatible ? "compatible" : routeOf(settings.model).provider;
}

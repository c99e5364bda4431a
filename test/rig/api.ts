// The tests' own view of the cluster. It shares no code with src/kube, so a fault there cannot hide itself.
import { createInterface } from "node:readline";
import { setTimeout as sleep } from "node:timers/promises";
import type { Dispatcher } from "undici";
import { eventually, inParallel } from "./waiting.ts";

// oxlint-disable-next-line typescript/no-explicit-any -- tests read arbitrary fields of arbitrary kinds
export type Manifest = Record<string, any>;

type Query = { namespace?: string; labelSelector?: string; fieldSelector?: string };

const patchTypes = {
  merge: "application/merge-patch+json",
  strategic: "application/strategic-merge-patch+json",
  json: "application/json-patch+json",
};

/** Objects are named by kind and by `name` or `namespace/name`. A failure is an Error with the HTTP status as `code`. */
export function connectApi(server: string, dispatcher: Dispatcher, token: string) {
  const authorization = `Bearer ${token}`;

  async function request(method: string, path: string, body?: unknown, headers = {}): Promise<Manifest> {
    const response = await dispatcher.request({
      origin: server,
      method,
      path,
      headers: { authorization, "content-type": "application/json", ...headers },
      body: body === undefined ? undefined : JSON.stringify(body),
      // Or undici would close the connection after each DELETE that has a body.
      reset: false,
    });
    const text = await response.body.text();
    const reply = response.headers["content-type"]?.includes("json") ? JSON.parse(text) : { message: text };
    if (response.statusCode < 300) return reply;
    const error = new Error(`${method} ${path}: ${response.statusCode} ${reply.message}`);
    throw Object.assign(error, { code: response.statusCode });
  }

  async function discover() {
    const accept = "application/json;g=apidiscovery.k8s.io;v=v2;as=APIGroupDiscoveryList";
    const lists = await Promise.all(["/api", "/apis"].map((path) => request("GET", path, undefined, { accept })));
    const found: { kind: string; apiVersion: string; plural: string; namespaced: boolean }[] = [];
    for (const group of lists.flatMap((list) => list.items)) {
      for (const { version, resources = [] } of group.versions) {
        const apiVersion = group.metadata.name ? `${group.metadata.name}/${version}` : version;
        for (const { responseKind, resource, scope } of resources) {
          found.push({ kind: responseKind?.kind, apiVersion, plural: resource, namespaced: scope === "Namespaced" });
        }
      }
    }
    return found;
  }

  let known: ReturnType<typeof discover> | undefined;

  async function collection(kind: string, namespace?: string, apiVersion?: string) {
    const find = async () => {
      const types = await (known ??= discover()).catch((error) => {
        known = undefined;
        throw error;
      });
      const type = types.find((t) => t.kind === kind && (!apiVersion || t.apiVersion === apiVersion));
      if (type) return type;
      known = undefined;
      throw new Error(`The API server does not serve ${apiVersion ?? "the kind"} ${kind}.`);
    };
    // A new CRD takes a moment to reach discovery.
    const type = await eventually(find, { timeout: 15_000 });
    const scope = type.namespaced && namespace ? `/namespaces/${namespace}` : "";
    return `/${type.apiVersion === "v1" ? "api" : "apis"}/${type.apiVersion}${scope}/${type.plural}`;
  }

  async function pathOf(kind: string, reference: string) {
    const [namespace, name] = reference.includes("/") ? reference.split("/") : ["default", reference];
    return `${await collection(kind, namespace)}/${name}`;
  }

  const home = (object: Manifest) => collection(object.kind, object.metadata.namespace ?? "default", object.apiVersion);

  /** Lets a write take one object, or a list that is sent side by side, namespaces first. */
  function oneOrMany(write: (object: Manifest) => Promise<Manifest>) {
    async function send(objects: Manifest[]): Promise<Manifest[]>;
    async function send(object: Manifest): Promise<Manifest>;
    async function send(input: Manifest | Manifest[]) {
      if (!Array.isArray(input)) return write(input);
      const namespaces = await inParallel(input, async (object) => object.kind === "Namespace" && write(object));
      return inParallel(input, async (object, index) => namespaces[index] || write(object));
    }
    return send;
  }

  async function listPage(kind: string, { namespace, ...selectors }: Query) {
    const path = `${await collection(kind, namespace)}?${new URLSearchParams(selectors).toString()}`;
    return { path, page: await request("GET", path) };
  }

  return {
    request,
    create: oneOrMany(async (object) => request("POST", `${await home(object)}?fieldValidation=Strict`, object)),
    apply: oneOrMany(async (object) =>
      request("PATCH", `${await home(object)}/${object.metadata.name}?fieldManager=test&force=true`, object, {
        "content-type": "application/apply-patch+yaml",
      }),
    ),
    get: async (kind: string, name: string) => request("GET", await pathOf(kind, name)),
    list: async (kind: string, query: Query = {}): Promise<Manifest[]> =>
      (await listPage(kind, query)).page.items ?? [],

    async patch(
      kind: string,
      name: string,
      patch: unknown,
      { subresource, type = "merge" }: { subresource?: string; type?: keyof typeof patchTypes } = {},
    ) {
      const path = (await pathOf(kind, name)) + (subresource ? `/${subresource}` : "");
      return request("PATCH", path, patch, { "content-type": patchTypes[type] });
    },

    /** At once by default. With a grace period a bound pod stays Terminating until a kubelet finishes it. */
    async delete(kind: string, names: string | string[], { gracePeriodSeconds = 0 } = {}) {
      await inParallel([names].flat(), async (name) =>
        request("DELETE", await pathOf(kind, name), { gracePeriodSeconds }),
      );
    },

    /**
     * Reports each existing object as ADDED, then every change, until the returned function is called. It resumes a
     * dropped watch, and lists again if the history has gone.
     */
    async watch(kind: string, onEvent: (type: string, object: Manifest) => void, query: Query = {}) {
      const stop = new AbortController();
      let version: string | undefined;
      const list = async () => {
        const { path, page } = await listPage(kind, query);
        for (const item of page.items ?? []) onEvent("ADDED", item);
        version = page.metadata.resourceVersion;
        return path;
      };
      const listPath = await list();
      async function* events() {
        while (!stop.signal.aborted) {
          try {
            if (!version) await list();
            const path = `${listPath}&watch=true&allowWatchBookmarks=true&resourceVersion=${version}`;
            const options = { origin: server, method: "GET", headers: { authorization }, bodyTimeout: 0 };
            const { body, statusCode } = await dispatcher.request({ ...options, path, signal: stop.signal });
            if (statusCode !== 200) await body.dump();
            else for await (const line of createInterface({ input: body })) yield JSON.parse(line);
          } catch {
            // The server is restarting, or has dropped the watch.
          }
          await sleep(50);
        }
      }
      void (async () => {
        for await (const { type, object } of events()) {
          version = type === "ERROR" ? undefined : object.metadata.resourceVersion;
          if (type !== "ERROR" && type !== "BOOKMARK" && !stop.signal.aborted) onEvent(type, object);
        }
      })();
      return () => stop.abort();
    },
  };
}

export type Api = ReturnType<typeof connectApi>;

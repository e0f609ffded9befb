// Keeps one deployment of the site in one cache. A file enters it only with the hash that the build gave it,
// so that two deployments never mix.

import type { Failure, Order, Used } from "./messages";

declare const self: ServiceWorkerGlobalScope;

/** Put in by www/seal.js. Of the files, each with its hash, the `core` ones are kept without being asked for. */
declare const DEPLOYMENT: { id: string; files: Record<string, string>; core: string[] };

const { scope } = self.registration;
/** One origin may hold several copies of the site. */
const PREFIX = `kubecompat ${scope} `;
const CACHE = PREFIX + DEPLOYMENT.id;
const FILES = new Map(Object.entries(DEPLOYMENT.files));

self.addEventListener("install", (event) => event.waitUntil(install()));

self.addEventListener("activate", (event) => {
  const dropOlder = async () => Promise.all((await olderCaches()).map((name) => caches.delete(name)));
  event.waitUntil(dropOlder().then(() => self.clients.claim()));
});

self.addEventListener("fetch", (event) => {
  const file = fileAt(event.request.url);
  if (event.request.method !== "GET" || file === undefined) return;
  // If storage is full, or the server has moved on to another deployment, the file is passed on and not kept.
  event.respondWith(keep(file).catch(() => fetch(event.request)));
});

self.addEventListener("message", (event) => {
  const order: Order | Used = event.data;
  if (Array.isArray(order)) {
    const files = new Set(order.flatMap((url) => fileAt(url) ?? []));
    event.waitUntil(Promise.allSettled([...files].map((file) => keep(file))));
  }
  const work = order === "take-over" ? takeOver() : order === "keep-all" ? keepAll() : undefined;
  if (work !== undefined) event.waitUntil(work.then((failure) => event.ports[0]?.postMessage(failure)));
});

function fileAt(url: string): string | undefined {
  const [address = ""] = url.split(/[?#]/);
  const file = address.slice(scope.length) || "index.html";
  return address.startsWith(scope) && FILES.has(file) ? file : undefined;
}

async function olderCaches(): Promise<string[]> {
  return (await caches.keys()).filter((name) => name.startsWith(PREFIX) && name !== CACHE);
}

/** Fails, and leaves the old deployment in place, unless all that was kept of that one arrives for this one. */
async function install(): Promise<void> {
  const older = await Promise.all((await olderCaches()).map((name) => caches.open(name)));
  const wasKept = async (file: string) =>
    (await Promise.all(older.map((cache) => cache.match(scope + file)))).some(Boolean);
  const mayAskCache = await honoursOnlyIfCached();
  const add = async (file: string) => {
    if (DEPLOYMENT.core.includes(file) || (await wasKept(file))) await keep(file);
    // The page tells what it has used, but does not see what the engine's worker downloaded.
    else if (mayAskCache) await keep(file, "only-if-cached").catch(() => {});
  };
  await Promise.all([...FILES.keys()].map(add));
}

/** WebKit goes to the network instead, and so finds a URL that no cache can hold. */
function honoursOnlyIfCached(): Promise<boolean> {
  return fetch(`${scope}icon.svg?${Math.random()}`, { cache: "only-if-cached", mode: "same-origin" }).then(
    ({ ok }) => !ok,
    () => true,
  );
}

async function keep(file: string, mode: RequestCache = "no-cache"): Promise<Response> {
  const cache = await caches.open(CACHE);
  const kept = await cache.match(scope + file);
  if (kept !== undefined) return kept;
  const fetched = await fetch(scope + file, { cache: mode, mode: "same-origin", integrity: FILES.get(file) });
  if (!fetched.ok) throw new Error(`HTTP ${fetched.status}`);
  // A navigation refuses a response that was redirected, as index.html is by some servers.
  const response = new Response(fetched.body, { headers: fetched.headers });
  await cache.put(scope + file, response.clone());
  return response;
}

async function keepAll(): Promise<Failure> {
  const results = await Promise.allSettled([...FILES.keys()].map((file) => keep(file)));
  const missing = results.filter((result) => result.status === "rejected").length;
  return missing === 0 ? undefined : `${missing} of ${FILES.size} files could not be downloaded or stored`;
}

async function takeOver(): Promise<Failure> {
  const windows = await self.clients.matchAll({ type: "window", includeUncontrolled: true });
  if (windows.filter(({ url }) => url.startsWith(scope)).length > 1) return "another tab is open";
  void self.skipWaiting();
  return undefined;
}

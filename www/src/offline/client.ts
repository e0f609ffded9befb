// The page's side of working offline.

import type { Failure, Order, Used } from "./messages";

/** So that the service worker's downloads come after the editor and the rest of the engine. */
const REGISTER_AFTER_MS = 1500;
const TAKE_OVER_PATIENCE_MS = 3000;

/** It takes HTTPS or loopback, and a browser that allows storage. */
export function canWorkOffline(): boolean {
  try {
    return navigator.serviceWorker !== undefined;
  } catch {
    return false;
  }
}

export function keepSite(): void {
  const used = (): Used => performance.getEntries().map(({ name }) => name);
  // Where there are no service workers, this fails like any other refusal.
  const register = () =>
    activeWorker().then(
      (worker) => worker.postMessage(used()),
      () => {},
    );
  setTimeout(register, REGISTER_AFTER_MS);
}

/** Also keeps the descriptions and the CEL library. */
export function keepEveryRelease(done: (failure: Failure) => void): void {
  activeWorker()
    .then((worker) => give(worker, "keep-all"))
    .then(done, () => done("the site could not be stored in this browser"));
}

/** Reloads into a deployment that has been downloaded, unless another tab still runs the old one. */
export async function adoptNewDeployment(): Promise<void> {
  if (!canWorkOffline() || navigator.serviceWorker.controller === null) return;
  const waiting = (await navigator.serviceWorker.getRegistration().catch(() => undefined))?.waiting;
  if (!waiting) return;
  await new Promise<void>((carryOn) => {
    // This outlasts the patience: a late change must not leave old code running on the new files.
    navigator.serviceWorker.addEventListener("controllerchange", () => location.reload());
    setTimeout(carryOn, TAKE_OVER_PATIENCE_MS);
    void give(waiting, "take-over").then((failure) => failure !== undefined && carryOn());
  });
}

async function activeWorker(): Promise<ServiceWorker> {
  const registration = await navigator.serviceWorker.register(new URL("service-worker.js", import.meta.url));
  const worker = registration.active ?? registration.waiting ?? registration.installing;
  while (worker !== null && worker.state !== "activated" && worker.state !== "redundant") {
    await new Promise((resolve) => worker.addEventListener("statechange", resolve, { once: true }));
  }
  if (worker?.state !== "activated") throw new Error("the service worker was not installed");
  return worker;
}

function give(worker: ServiceWorker, order: Order): Promise<Failure> {
  return new Promise((resolve) => {
    const channel = new MessageChannel();
    channel.port1.onmessage = (event: MessageEvent<Failure | null>) => resolve(event.data ?? undefined);
    worker.postMessage(order, [channel.port2]);
  });
}

// The two places where an engine can run: a worker, or the page itself.

import { Engine } from "./engine";
import type { Greeting, Reply, Request } from "./protocol";

const PATIENCE_SECONDS = 10;

export interface Host {
  /** The releases that this engine has loaded. */
  readonly releases: Set<string>;
  hasDescriptions: boolean;
  hasTimeline: boolean;
  isWhole: boolean;
  /** Takes one request at a time. After a crash the host is of no further use. */
  send(request: Request): Promise<Reply>;
  stop(): void;
}

export function startHost(): Promise<Host> {
  return startInWorker().catch(startInPage);
}

async function startInWorker(): Promise<Host> {
  const worker = new Worker(new URL("engine-worker.js", import.meta.url), { type: "module" });
  const started = await new Promise<boolean>((resolve) => {
    worker.onmessage = (event: MessageEvent<Greeting>) => resolve(event.data.type === "ready");
    worker.onerror = () => resolve(false);
  });
  if (!started) {
    worker.terminate();
    throw new Error("the worker did not start");
  }
  return {
    releases: new Set(),
    hasDescriptions: false,
    hasTimeline: false,
    isWhole: false,
    send: (request) => exchange(worker, request),
    stop: () => worker.terminate(),
  };
}

function exchange(worker: Worker, request: Request): Promise<Reply> {
  return new Promise((resolve) => {
    const finish = (reply: Reply) => {
      clearTimeout(watchdog);
      resolve(reply);
    };
    const watchdog = setTimeout(
      () => finish({ type: "crashed", reason: `it gave no answer in ${PATIENCE_SECONDS} seconds` }),
      PATIENCE_SECONDS * 1000,
    );
    worker.onmessage = (event: MessageEvent<Reply>) => finish(event.data);
    worker.onerror = (event) => finish({ type: "crashed", reason: event.message });
    worker.postMessage(request);
  });
}

async function startInPage(): Promise<Host> {
  const engine = await Engine.startFirstPart();
  const send = async (request: Request) => {
    // Lets the page paint the keystroke first.
    await new Promise((resolve) => setTimeout(resolve));
    return engine.serve(request);
  };
  return {
    releases: new Set(),
    hasDescriptions: false,
    hasTimeline: false,
    isWhole: false,
    send,
    stop: () => {},
  };
}

// The two places where an engine can run: a worker, or the page itself.

import { Engine } from "./engine";
import type { Greeting, Progress, Reply, Request } from "./protocol";

const PATIENCE_SECONDS = 10;

export interface Host {
  /** The releases that this engine has loaded. */
  readonly releases: Set<string>;
  hasDescriptions: boolean;
  hasTimeline: boolean;
  isWhole: boolean;
  /** Takes one request at a time. After a crash the host is of no further use. */
  send(request: Request, onProgress: (progress: Progress) => void): Promise<Reply>;
  /** A request that is under way is answered as cancelled. */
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
    send: (request, onProgress) => exchange(worker, request, onProgress),
    stop: () => {
      worker.dispatchEvent(new MessageEvent("message", { data: { type: "cancelled" } satisfies Reply }));
      worker.terminate();
    },
  };
}

/** The watchdog stops only a worker that makes no progress. */
function exchange(
  worker: Worker,
  request: Request,
  onProgress: (progress: Progress) => void,
): Promise<Reply> {
  return new Promise((resolve) => {
    const finish = (reply: Reply) => {
      clearTimeout(watchdog);
      resolve(reply);
    };
    const watch = () =>
      setTimeout(
        () => finish({ type: "crashed", reason: `it gave no answer in ${PATIENCE_SECONDS} seconds` }),
        PATIENCE_SECONDS * 1000,
      );
    let watchdog = watch();
    worker.onmessage = ({ data }: MessageEvent<Reply | Progress>) => {
      if (data.type !== "working" && data.type !== "part") return finish(data);
      clearTimeout(watchdog);
      watchdog = watch();
      onProgress(data);
    };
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

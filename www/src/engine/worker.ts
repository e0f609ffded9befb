// The entry point of the Web Worker.

import { Engine } from "./engine";
import type { Greeting, Request } from "./protocol";

const FIRST_REPORT_MS = 600;
const LATER_REPORTS_MS = 150;

try {
  const engine = await Engine.startFirstPart();
  let due = 0;
  engine.onProgress = (progress) => {
    if (progress.type === "working" && performance.now() < due) return;
    due = performance.now() + LATER_REPORTS_MS;
    postMessage(progress);
  };
  addEventListener("message", async ({ data }: MessageEvent<Request>) => {
    due = performance.now() + FIRST_REPORT_MS;
    postMessage(await engine.serve(data));
  });
  postMessage({ type: "ready" } satisfies Greeting);
} catch {
  postMessage({ type: "not-started" } satisfies Greeting);
}

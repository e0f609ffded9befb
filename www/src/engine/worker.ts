// The entry point of the Web Worker.

import { Engine } from "./engine";
import type { Greeting, Request } from "./protocol";

try {
  const engine = await Engine.startFirstPart();
  addEventListener("message", async ({ data }: MessageEvent<Request>) => {
    postMessage(await engine.serve(data));
  });
  postMessage({ type: "ready" } satisfies Greeting);
} catch {
  postMessage({ type: "not-started" } satisfies Greeting);
}

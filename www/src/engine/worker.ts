// The entry point of the Web Worker.

import { Engine } from "./engine";
import { type Greeting, type Request, serve } from "./protocol";

try {
  const engine = await Engine.start();
  addEventListener("message", async ({ data }: MessageEvent<Request>) => {
    postMessage(await engine.run((program) => serve(program, data)));
  });
  postMessage({ type: "ready" } satisfies Greeting);
} catch {
  postMessage({ type: "not-started" } satisfies Greeting);
}

// The entry point of the Web Worker.

import { startWasm } from "../wasm";
import { type EngineExports, type Greeting, type Request, serve } from "./protocol";

try {
  const engine = await startWasm<EngineExports>("worker.js");
  addEventListener("message", (event: MessageEvent<Request>) => postMessage(serve(engine, event.data)));
  postMessage({ type: "ready" } satisfies Greeting);
} catch {
  postMessage({ type: "not-started" } satisfies Greeting);
}

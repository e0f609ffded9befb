// Starts the app, which replaces the body of the page.

import { startWasm } from "./wasm";

try {
  await startWasm("app");
} catch (error) {
  console.error(error);
  document.getElementById("starting")?.remove();
  document.getElementById("not-started")?.removeAttribute("hidden");
  document.getElementById("reload")?.addEventListener("click", () => location.reload());
}

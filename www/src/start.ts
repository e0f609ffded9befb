// Starts the app, which replaces the body of the page.

import { isEmbedded, prepareFrame, reportHeights } from "./embed/frame";
import { firstResult } from "./first-result";
import { adoptNewDeployment, keepSite } from "./offline/client";
import { startWasm } from "./site";

try {
  await (isEmbedded ? prepareFrame() : adoptNewDeployment());
  // Safari takes the preloaded file only for such a request.
  await startWasm("app", undefined, fetch("app_bg.wasm", { mode: "no-cors", credentials: "include" }));
  if (!CSS.supports("field-sizing:content")) import("./field-sizing.js").catch(() => {});
  if (isEmbedded) reportHeights();
  else void firstResult.then(keepSite);
} catch (error) {
  console.error(error);
  document.getElementById("starting")?.remove();
  document.getElementById("not-started")?.removeAttribute("hidden");
  document.getElementById("reload")?.addEventListener("click", () => location.reload());
}

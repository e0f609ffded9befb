// Bundles the TypeScript and the styles. Trunk runs this first and copies the result into the site.

import { copyFile, rm } from "node:fs/promises";
import { build } from "esbuild";

const outdir = "target/www";

const options = {
  outdir,
  bundle: true,
  minify: true,
  target: ["es2022", "chrome111", "firefox121", "safari16.4"],
  logLevel: "warning",
};

await rm(outdir, { recursive: true, force: true });
await build({
  ...options,
  entryPoints: {
    start: "www/src/start.ts",
    bindings: "www/src/bindings.ts",
    editor: "www/src/editor/index.ts",
    "engine-worker": "www/src/engine/worker.ts",
    page: "www/styles/page.css",
    history: "www/src/history/index.ts",
    strips: "www/styles/history.css",
    api: "www/src/api/index.ts",
  },
  format: "esm",
});
await build({ ...options, entryPoints: { embed: "www/src/embed/element.ts" }, format: "iife" });
await copyFile("www/src/api/api.d.ts", `${outdir}/api.d.ts`);

// Bundles the TypeScript and the styles. Trunk runs this first and copies the result into the site.

import { rm } from "node:fs/promises";
import { build } from "esbuild";

const outdir = "target/www";

await rm(outdir, { recursive: true, force: true });
await build({
  entryPoints: {
    start: "www/src/start.ts",
    bindings: "www/src/bindings.ts",
    "engine-worker": "www/src/engine/worker.ts",
    page: "www/styles/page.css",
  },
  outdir,
  bundle: true,
  minify: true,
  format: "esm",
  target: ["es2022", "chrome111", "firefox121", "safari16.4"],
  logLevel: "warning",
});

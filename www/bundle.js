// Bundles the TypeScript, the styles and the manual. Trunk runs this first and copies the result into the site.

import { copyFile, readdir, rm } from "node:fs/promises";
import { build } from "esbuild";
import { buildManual } from "./manual/build.js";

const outdir = "target/www";

const options = {
  outdir,
  bundle: true,
  minify: true,
  target: ["es2022", "chrome111", "firefox121", "safari16.4"],
  logLevel: "warning",
};

/** See src/api/files.ts. Without `no-inline`, Vite makes a small file a `data:` URL, which a policy may refuse. */
async function ownFiles() {
  const programs = ["worker.js", "worker_bg.wasm", "worker_rest.wasm", "rules.js", "rules_bg.wasm"];
  const releases = (await readdir("crates/releases/data")).filter((name) => name !== "history.json");
  const entries = [...programs, ...releases.sort().map((name) => `releases/${name}`)].map(
    (name) => `  "${name}": new URL("./${name}?no-inline", import.meta.url),\n`,
  );
  return `const ownFiles = () => ({\n${entries.join("")}});`;
}

await rm(outdir, { recursive: true, force: true });
await build({
  ...options,
  entryPoints: {
    start: "www/src/start.ts",
    bindings: "www/src/bindings.ts",
    editor: "www/src/editor/index.ts",
    "engine-worker": "www/src/engine/worker.ts",
    "field-sizing": "www/src/field-sizing.ts",
    page: "www/styles/page.css",
    history: "www/src/history/index.ts",
    "manual/manual": "www/manual/manual.css",
    strips: "www/styles/history.css",
  },
  external: ["./field-sizing.js"],
  format: "esm",
});
await build({ ...options, entryPoints: { embed: "www/src/embed/element.ts" }, format: "iife" });
await build({
  ...options,
  entryPoints: { api: "www/src/api/index.ts" },
  format: "esm",
  // Other bundlers read its comments.
  minify: false,
  banner: { js: await ownFiles() },
  // Only the page's code uses this, and webpack would put a path of the user's machine in its place.
  define: { "import.meta.url": "undefined" },
});
await copyFile("www/src/api/api.d.ts", `${outdir}/api.d.ts`);
await buildManual(`${outdir}/manual`);

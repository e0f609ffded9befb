// Writes the service worker of a built site, with the hash of each file: node www/seal.js DIRECTORY

import { createHash } from "node:crypto";
import { readFile } from "node:fs/promises";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { build } from "esbuild";
import { readTree } from "./tree.js";

const NOT_FOR_THE_PAGE = /^(service-worker\.js|embed\.js|api\.|THIRD-PARTY-NOTICES)/;
const ON_DEMAND = /^(rules[._]|descriptions\.json|manual\/|releases\/(?!timeline))/;

const site = process.argv[2];
const hash = (bytes) => `sha256-${createHash("sha256").update(bytes).digest("base64")}`;
const { releases } = JSON.parse(await readFile(join(site, "releases/index.json"), "utf8"));
const atStart = ["releases/index.json", `releases/${releases.find(({ preview }) => !preview).version}.json`];

const tree = Object.entries(await readTree(site)).filter(([name]) => !NOT_FOR_THE_PAGE.test(name));
const files = Object.fromEntries(tree.map(([name, bytes]) => [name, hash(bytes)]));
const core = Object.keys(files).filter((name) => !ON_DEMAND.test(name) || atStart.includes(name));

await build({
  entryPoints: [fileURLToPath(new URL("src/offline/service-worker.ts", import.meta.url))],
  outfile: join(site, "service-worker.js"),
  define: { DEPLOYMENT: JSON.stringify({ id: hash(JSON.stringify(files)), files, core }) },
  bundle: true,
  minify: true,
  target: "es2022",
  logLevel: "warning",
});

// Splits the engine of a built site as www/src/engine/parts.ts describes, and minifies what wasm-bindgen wrote.
// Trunk runs this last.

import { createHash } from "node:crypto";
import { readFile, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { transform } from "esbuild";
import { importText, importTypeScript } from "./import.js";

const site = process.env.TRUNK_STAGING_DIR;
const text = (file) => readFile(file, "utf8");

const { FIRST, REST, split } = await importTypeScript("www/src/engine/parts.ts");
const { mapBodies, withPrologue } = await importTypeScript("www/src/engine/wasm-code.ts");

/** Each function sets the byte whose address is its index. That is the far end of the stack, which stays unused. */
function markingCalls(module) {
  const [I32_CONST, I32_STORE8] = [0x41, 0x3a];
  const address = (index) => [(index & 127) | 128, ((index >> 7) & 127) | 128, index >> 14];
  return mapBodies(module, (body, index) =>
    withPrologue(body, [I32_CONST, 0, I32_CONST, 1, I32_STORE8, 0, ...address(index)]),
  );
}

/** Asks what a first visit asks, key for key: other code reads a key that is absent than one that is undefined. */
async function functionsReached(module, manifests) {
  const engine = await importText(await text(join(site, "worker.js")));
  const { memory } = await engine.default({ module_or_path: markingCalls(module) });
  const { releases } = JSON.parse(await text(join(site, "releases/index.json")));
  const { version: release, emulates } = releases.find(({ preview }) => !preview);
  engine.connect_rules({});
  engine.connect_watcher({ advance() {} });
  engine.load_release(await text(join(site, `releases/${release}.json`)));
  const panel = { Object: { object: 0, read_as: [], followed: undefined } };
  for (const manifest of manifests) {
    for (const flags of [[], ...emulates.map((version) => [`--emulated-version=${version}`])]) {
      for (const validation of ["Warn", "Strict"]) {
        const scenario = { release, flags, validation, manifest };
        engine.answer({ scenario, panel, with_gates: false, step: undefined, lesson: undefined, checks: [] });
      }
    }
  }
  return new Uint8Array(memory.buffer);
}

const whole = await readFile(join(site, FIRST));
const manifests = await Promise.all(["src/app/model/example.yaml", "www/common.yaml"].map(text));
const reached = await functionsReached(whole, manifests);
const { first, rest } = split(
  whole,
  (index) => reached[index] === 1,
  createHash("sha256").update(whole).digest(),
);
await writeFile(join(site, FIRST), first);
await writeFile(join(site, REST), rest);

for (const glue of ["app.js", "worker.js", "rules.js"].map((name) => join(site, name))) {
  await writeFile(glue, (await transform(await text(glue), { minify: true, format: "esm" })).code);
}

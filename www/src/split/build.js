// Splits the engine of a built site as parts.ts describes, and minifies what wasm-bindgen wrote.
// Trunk runs this last.

import assert from "node:assert/strict";
import { createHash } from "node:crypto";
import { readFile, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { transform } from "esbuild";
import { importText, importTypeScript } from "../../import.js";

const site = process.env.TRUNK_STAGING_DIR;
const text = (file) => readFile(file, "utf8");

const { FIRST, REST, split } = await importTypeScript("www/src/split/parts.ts");
const { mapBodies, withPrologue } = await importTypeScript("www/src/split/wasm-code.ts");

/** The stack lies first in memory and grows down, so this is its far end. The marks go to the lower half. */
const SPARE_BYTES = 1 << 17;

/** Each function sets the byte whose address is its index. */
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
  engine.connect_watcher({ advance() {}, show() {} });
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
  const spare = new Uint8Array(memory.buffer, 0, SPARE_BYTES);
  assert.ok(
    spare.subarray(SPARE_BYTES / 2).every((byte) => byte === 0),
    "the stack has come near the marks",
  );
  return spare;
}

const whole = await readFile(join(site, FIRST));
const manifests = await Promise.all(["src/app/model/example.yaml", "www/src/split/common.yaml"].map(text));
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

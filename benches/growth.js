// How the engine's time and memory grow with ten times the input, in wasm, for `cargo xtask bench`.
// Prints both factors for each way in which input can be large, as JSON.

import { readFileSync } from "node:fs";
import { importText, importTypeScript } from "../www/import.js";

const ROUNDS = 9;
const { FIRST, REST, join } = await importTypeScript("www/src/engine/parts.ts");
const read = (file) => readFileSync(`dist/${file}`);
const module = await WebAssembly.compile(join(read(FIRST), read(REST)));
const deployment = JSON.parse(readFileSync("benches/deployment.json", "utf8"));

const many = (count, one) => Array.from({ length: count }, (_, index) => one(index)).join("");
const pod = (container) =>
  `apiVersion: v1\nkind: Pod\nmetadata:\n  name: a\nspec:\n  containers:\n  - name: a\n    image: a\n${container}`;
const definition = (count) => `apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: looms.example.com}
spec:
  group: example.com
  scope: Namespaced
  names: {plural: looms, kind: Loom}
  versions:
  - name: v1
    served: true
    storage: true
    schema:
      openAPIV3Schema:
        type: object
        properties:
${many(count, (n) => `          f${n}: {type: string, default: a}\n`)}`;

/** Each takes a size, and a name that no earlier round has had. */
const INPUTS = {
  objects: (count, name) => ({
    manifest: many(
      count,
      (n) => `---\n${JSON.stringify({ ...deployment, metadata: { name: `${name}-${n}` } })}\n`,
    ),
  }),
  "list items": (count) => ({
    manifest: pod(`    env:\n${many(count, (n) => `    - {name: N${n}, value: a}\n`)}`),
  }),
  "defaulted items": (count) => ({
    manifest: pod(`    ports:\n${many(count, (n) => `    - containerPort: ${n + 1}\n`)}`),
  }),
  "refused items": (count) => ({
    manifest: pod(`    ports:\n${many(count, (n) => `    - containerPort: -${n}\n`)}`),
  }),
  "unknown fields": (count) => ({ manifest: pod(many(count, (n) => `    f${n}: é\n`)) }),
  "map keys": (count) => ({
    manifest: `apiVersion: v1\nkind: ConfigMap\nmetadata:\n  name: a\ndata:\n${many(count, (n) => `  k${n}: a\n`)}`,
  }),
  "schema fields": (count, name) => ({
    manifest: "apiVersion: example.com/v1\nkind: Loom\nmetadata: {name: a}\n",
    schemas: [{ name, text: definition(count) }],
  }),
};

let instances = 0;

async function measure(input, count) {
  const engine = await importText(`${read("worker.js")}//${++instances}`);
  const { memory } = await engine.default({ module_or_path: module });
  engine.load_release(read("releases/1.34.json").toString());
  const times = Array.from({ length: ROUNDS }, (_, round) => {
    const scenario = { release: "1.34", flags: [], validation: "Warn", ...input(count, `r${round}`) };
    const started = performance.now();
    engine.answer({ scenario, panel: { Object: { object: 0, read_as: [] } }, with_gates: false });
    return performance.now() - started;
  });
  return { time: Math.min(...times), memory: memory.buffer.byteLength };
}

const factors = {};
for (const [name, input] of Object.entries(INPUTS)) {
  const large = await measure(input, 4000);
  const small = await measure(input, 400);
  factors[name] = { time: large.time / small.time, memory: large.memory / small.memory };
}
console.log(JSON.stringify(factors));

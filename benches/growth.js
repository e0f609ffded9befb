// How the engine's time and memory grow with ten times the input, in wasm, for `cargo xtask bench`.
// Prints both factors for each way in which input can be large, as JSON.

import { readFileSync } from "node:fs";
import { importText, importTypeScript } from "../www/import.js";
import { deployment, loom, loomDefinition, times } from "./inputs.js";

const ROUNDS = 9;
const { FIRST, REST, join } = await importTypeScript("www/src/split/parts.ts");
const read = (file) => readFileSync(`dist/${file}`);
const module = await WebAssembly.compile(join(read(FIRST), read(REST)));

const many = (count, one) => times(count, one).join("");
const fields = (count, value) => Object.fromEntries(times(count, (n) => [`f${n}`, value]));
const pod = (container) =>
  `apiVersion: v1\nkind: Pod\nmetadata:\n  name: a\nspec:\n  containers:\n  - name: a\n    image: a\n${container}`;
const custom = (name, schema, spec) => ({
  manifest: loom(JSON.stringify(spec)),
  schemas: [{ name, text: loomDefinition(schema) }],
});
const service = (n) =>
  `---\napiVersion: v1\nkind: Service\nmetadata: {name: s${n}}\nspec: {ports: [{port: 80}]}\n`;
const KEYED_LIST = {
  type: "array",
  "x-kubernetes-list-type": "map",
  "x-kubernetes-list-map-keys": ["key"],
  items: { type: "object", required: ["key"], properties: { key: { type: "integer" } } },
};
const APPLY = { apply: {} };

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
  "schema fields": (count, name) =>
    custom(name, { type: "object", properties: fields(count, { type: "string", default: "a" }) }, {}),
  "pruned fields on one line": (count, name) => custom(name, { type: "object" }, fields(count, "é")),
  "patched items": (count, name) => ({
    ...custom(
      name,
      KEYED_LIST,
      times(count, (key) => ({ key })),
    ),
    steps: [APPLY, { patch: { patch: "metadata: {labels: {a: b}}" } }],
  }),
  "Services applied twice": (count) => ({ manifest: many(count / 4, service), steps: [APPLY, APPLY] }),
  "objects sent by kubectl": (count) => ({ manifest: many(count / 4, service), kubectl: { sends: true } }),
  definitions: (count, name) => ({
    manifest: "",
    schemas: [
      { name, text: many(count / 4, (n) => loomDefinition({ type: "string" }).replaceAll("oom", `oom${n}`)) },
    ],
  }),
};

let instances = 0;

/** An engine of its own, so that its memory is this input's. */
async function trial(input, count) {
  const engine = await importText(`${read("worker.js")}//${++instances}`);
  const { memory } = await engine.default({ module_or_path: module });
  engine.load_release(read("releases/1.34.json").toString());
  return {
    memory,
    least: Number.POSITIVE_INFINITY,
    run(round) {
      const scenario = { release: "1.34", flags: [], validation: "Warn", ...input(count, `r${round}`) };
      const started = performance.now();
      engine.answer({ scenario, panel: { Object: { object: 0, read_as: [] } }, with_gates: false });
      this.least = Math.min(this.least, performance.now() - started);
    },
  };
}

const factors = {};
for (const [name, input] of Object.entries(INPUTS)) {
  const [large, small] = [await trial(input, 4000), await trial(input, 400)];
  // In turn, so that a slow spell of the machine falls on both.
  for (let round = 0; round < ROUNDS; round++) {
    large.run(round);
    small.run(round);
  }
  const memory = large.memory.buffer.byteLength / small.memory.buffer.byteLength;
  factors[name] = { time: large.least / small.least, memory };
}
console.log(JSON.stringify(factors));

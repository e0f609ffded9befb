// The cost of input around each limit of docs/fidelity.md and docs/cel.md, natively and in wasm.
// It needs dist/, Chromium and GNU time: node benches/limits.js target/release/kubecompat [PART OF A NAME]

import { spawnSync } from "node:child_process";
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { deflateSync } from "node:zlib";
import { serveSite } from "../tests/browser/support/site.js";
import { loom, loomDefinition, times } from "./inputs.js";

const MIB = 1 << 20;
const nested = (count, open, core, close) => open.repeat(count) + core + close.repeat(count);
const configMap = (rest, name = "a") =>
  `apiVersion: v1\nkind: ConfigMap\nmetadata: {name: ${name}}\n${rest}\n`;
const custom = (schema, spec) => ({
  schemas: [loomDefinition(schema)],
  manifest: loom(JSON.stringify(spec)),
});
const ruled = (schema, ...rules) => ({
  ...schema,
  "x-kubernetes-validations": rules.map((rule) => ({ rule })),
});
const rule = (text, spec = [1]) => custom(ruled({ type: "array", items: { type: "integer" } }, text), spec);
const pattern = (text) => custom({ type: "string", pattern: text }, "a");
const anything = (manifest) => ({ ...custom({ "x-kubernetes-preserve-unknown-fields": true }, 0), manifest });
/** The server refuses a CRD whose rules may cost much more than the largest of these. */
const squared = (maxItems) =>
  ruled({ type: "array", maxItems, items: { type: "integer" } }, "self.all(a, self.all(b, a + b >= 0))");

/** A name, what a refusal says, a size inside, just past and far past the limit, the input, and any one target. */
const LIMITS = [
  [
    "Object of one string",
    /too large|at most 4 MiB/,
    [3 * MIB - 200, 3 * MIB, 60 * MIB],
    (size) => anything(loom(`"${"a".repeat(size)}"`)),
  ],
  [
    "Values",
    /400000 values|at most 4 MiB/,
    [399_000, 400_001, 30e6],
    (count) => anything(loom(`[${"1,".repeat(count)}1]`)),
  ],
  [
    "Object of keys, YAML",
    /too large|400000 values|at most 4 MiB/,
    [2 * MIB, 3.1 * MIB, 60 * MIB],
    (size) => configMap(`data:\n${times(size / 16, (index) => `  k${1e7 + index}: ab`).join("\n")}`),
  ],
  [
    "Aliased nodes",
    /alias/,
    [2, 4, 30],
    (levels) =>
      configMap(
        `x:\n- &a0 [${times(9, () => 1)}]\n${times(levels, (n) => `- &a${n + 1} [${times(9, () => `*a${n}`)}]`).join("\n")}`,
      ),
  ],
  [
    "Aliased nodes, padded",
    /alias|400000 values/,
    [10, 1000, 100_000],
    (count) =>
      configMap(
        `w: [${times(100_000, () => 1)}]\nx: &a [${times(2000, () => "{a: 1}")}]\nz: [${times(count, () => "*a")}]`,
      ),
  ],
  [
    "Aliased text",
    /alias/,
    [31, 33, 100_000],
    (count) => configMap(`x: &a ${"a".repeat(MIB)}\nz: [${times(count, () => "*a")}]`),
  ],
  ["Nesting, JSON", /levels/, [198, 201, MIB], (depth) => anything(loom(nested(depth, "[", "", "]")))],
  [
    "Nesting, flow YAML",
    /levels|recursion/,
    [198, 201, MIB / 2],
    (depth) => anything(`# YAML\n${loom(nested(depth, "{a: ", "1", "}"))}`),
  ],
  [
    "Nesting, block YAML",
    /levels|recursion/,
    [198, 201, MIB],
    (depth) => configMap(`x:\n${"- ".repeat(depth)}a`),
  ],
  [
    "Editor bytes",
    /at most 4 MiB/,
    [4 * MIB - 99, 4 * MIB, 40 * MIB],
    (size) => configMap("#".repeat(size)),
    "wasm",
  ],
  [
    "Editor objects",
    /5,000 objects/,
    [5000, 5001, 70_000],
    (count) => times(count, (index) => configMap("---", `a${index}`)).join(""),
    "wasm",
  ],
  [
    "Editor objects, tiny",
    /5,000 objects/,
    [5000, 5001, 460_000],
    (count) => "a: 1\n---\n".repeat(count),
    "wasm",
  ],
  [
    "Schema files",
    /exceed 32 MiB/,
    [31, 32, 60],
    (size) => {
      const { schemas, manifest } = pattern("a");
      return { manifest, schemas: [...schemas, ...times(size, (index) => `#${index}${" ".repeat(MIB)}`)] };
    },
    "wasm",
  ],
  [
    "Command-line document",
    /larger than 64 MiB/,
    [63, 64, 400],
    (size) => configMap("#".repeat(size * MIB)),
    "native",
  ],
  [
    "Pattern length",
    /pattern/,
    [64 << 10, (64 << 10) + 1, 2 * MIB],
    (size) => pattern("a|".repeat(size).slice(0, size)),
  ],
  ["Pattern compiled", /pattern/, [49, 51, 6000], (count) => pattern("a{0,1000}".repeat(count))],
  [
    "Patterns compiled, many",
    /pattern/,
    [2, 50, 1000],
    (count) => {
      const each = (make) => Object.fromEntries(times(count, (index) => [`f${index}`, make(index)]));
      const properties = each((index) => ({
        type: "string",
        pattern: `${"a{0,1000}".repeat(49)}|${index}`,
      }));
      return custom(
        { type: "object", properties },
        each(() => "a"),
      );
    },
  ],
  [
    "Rule length",
    /longer than/,
    [16_380, 16_392, 2 * MIB],
    (size) => rule(`${"true && ".repeat(size / 8)}true`),
  ],
  ["Rule nesting", /too deeply/, [30, 35, 8000], (depth) => rule(nested(depth, "(", "true", ")"))],
  ["Rule chain", /too deeply/, [30, 50, 4000], (count) => rule(`${"1 + ".repeat(count)}1 > 0`)],
  [
    "Rule depth in a schema",
    /levels down|too deeply/,
    [58, 61, 90],
    (depth) => {
      let [schema, spec] = [ruled({ type: "integer" }, "self > 0"), 1];
      for (let level = 0; level < depth; level++) {
        [schema, spec] = [{ type: "object", properties: { a: schema } }, { a: spec }];
      }
      return custom(schema, spec);
    },
  ],
  [
    "Rule cost",
    /costs about/,
    [200, 600, 1000],
    (count) =>
      custom(
        squared(count),
        times(count, () => 1),
      ),
  ],
  [
    "Object cost",
    /cost too much/,
    [2, 6, 30],
    (count) =>
      custom(
        { type: "array", maxItems: count, items: squared(200) },
        times(count, () => times(200, () => 1)),
      ),
  ],
];

/** In a process of its own, so that its peak of memory is this input's. Starting the engine is not counted. */
async function runInWasm(manifestFile, ...schemaFiles) {
  const kubecompat = await (await import("../dist/api.js")).load();
  await kubecompat.run(rule("true"));
  const [manifest, ...schemas] = [manifestFile, ...schemaFiles].map((file) => readFileSync(file, "utf8"));
  const [before, held] = [process.cpuUsage(), process.memoryUsage.rss()];
  const { problems, objects } = await kubecompat.run({ manifest, schemas });
  const { user, system } = process.cpuUsage(before);
  const said = [
    ...problems.map(({ message }) => message),
    ...objects.flatMap(({ notModelled }) => notModelled),
  ];
  console.log(
    `${said.map((text) => text.slice(-300)).join("\n")}\nseconds ${(user + system) / 1e6}\nheld ${held / 1024}`,
  );
}

function measure(command) {
  const limited = ["-f", "cost %U %S %M", "timeout", "60", ...command];
  const { status, stdout, stderr } = spawnSync("time", limited, { encoding: "utf8", maxBuffer: 1 << 28 });
  const [user, system, kilobytes] = stderr
    .slice(stderr.lastIndexOf("cost ") + 5)
    .split(" ")
    .map(Number);
  const seconds = Number(stdout.match(/^seconds (.*)$/m)?.[1] ?? user + system);
  const held = Number(stdout.match(/^held (.*)$/m)?.[1] ?? 0);
  const crashed = status > (command[0] === process.execPath ? 0 : 2);
  return { said: stdout + stderr, crashed, seconds, megabytes: (kilobytes - held) / 1000 };
}

const refusals = [];

function report(name, index, target, isRefused, { crashed, seconds, megabytes }) {
  const isPast = index > 0;
  const faults = {
    crashed,
    [isPast ? "not refused" : "refused"]: isRefused !== isPast,
    slow: isPast && seconds > 1,
    large: isPast && megabytes > 256,
  };
  const fault = Object.keys(faults).filter((key) => faults[key]);
  if (fault.length > 0) process.exitCode = 1;
  const where = ["inside", "just past", "far past"][index];
  console.error(`${name}, ${where}, ${target}: ${seconds.toFixed(2)} s, ${megabytes.toFixed(0)} MB ${fault}`);
  if (isPast) refusals.push({ name, isNative: target === "native", seconds, megabytes });
}

function printWorst() {
  console.log("| Limit | Native | Wasm |\n|---|---|---|");
  for (const name of new Set(refusals.map((refusal) => refusal.name))) {
    const cells = [true, false].map((isNative) => {
      const own = refusals.filter((refusal) => refusal.name === name && refusal.isNative === isNative);
      const worst = (key) => Math.max(...own.map((refusal) => refusal[key]));
      return own.length === 0 ? "" : `${worst("seconds").toFixed(1)} s, ${worst("megabytes").toFixed(0)} MB`;
    });
    console.log(`| ${name} | ${cells.join(" | ")} |`);
  }
}

/** Only the page opens links. The time is the clock's, and the memory that of the page's wasm. */
async function runLinks() {
  // Imported late, so that the processes that measure wasm do not hold Playwright.
  const { launchBrowser } = await import("../tests/browser/support/browser.js");
  const [site, browser] = [await serveSite(), await launchBrowser()];
  for (const [index, size] of [16 * MIB - 200, 16 * MIB, 1000 * MIB].entries()) {
    const scenario = { release: "1.34", flags: [], validation: "Warn", manifest: "# opened" };
    const file = Buffer.alloc(size + 1, " ");
    file.write(JSON.stringify({ format: 1, scenario }));
    const page = await browser.newPage();
    await page.addInitScript(() => {
      for (const name of ["instantiate", "instantiateStreaming"]) {
        const original = WebAssembly[name];
        WebAssembly[name] = async (...args) => {
          const result = await original(...args);
          globalThis.memory = (result.instance ?? result).exports.memory;
          return result;
        };
      }
    });
    await page.goto(site.url);
    await page.getByRole("status").filter({ hasText: "201" }).waitFor();
    const open = (packed) =>
      new Promise((resolve) => {
        const started = performance.now();
        new MutationObserver(() => {
          const said = document.body.textContent.match(/more than 16 MiB|# opened/)?.[0];
          const seconds = (performance.now() - started) / 1000;
          if (said) resolve({ said, seconds, megabytes: globalThis.memory.buffer.byteLength / 1e6 });
        }).observe(document.body, { childList: true, subtree: true });
        location.hash = `v=1&s=${packed}`;
      });
    const cost = await page.evaluate(open, deflateSync(file).toString("base64url"));
    report("Link", index, "page", cost.said.includes("MiB"), cost);
  }
  await browser.close();
  site.close();
}

async function runAll(native, only = "") {
  const directory = mkdtempSync(join(tmpdir(), "kubecompat-limits-"));
  const save = (text, index) => {
    writeFileSync(join(directory, `${index}.yaml`), text);
    return join(directory, `${index}.yaml`);
  };
  for (const [name, refusal, sizes, make, target] of LIMITS.filter(([name]) => name.includes(only))) {
    for (const [index, size] of sizes.entries()) {
      const input = make(size);
      const [manifest, ...schemas] = [input.manifest ?? input, ...(input.schemas ?? [])].map(save);
      const commands = {
        native: [native, "check", "-o", "json", ...schemas.flatMap((file) => ["--crd", file]), manifest],
        wasm: [process.execPath, fileURLToPath(import.meta.url), "--wasm", manifest, ...schemas],
      };
      for (const each of target ? [target] : Object.keys(commands)) {
        const cost = measure(commands[each]);
        report(name, index, each, refusal.test(cost.said), cost);
      }
    }
  }
  rmSync(directory, { recursive: true });
  if ("Link".includes(only)) await runLinks();
  printWorst();
}

const [first, ...rest] = process.argv.slice(2);
await (first === "--wasm" ? runInWasm(...rest) : runAll(first, ...rest));

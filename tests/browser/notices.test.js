import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";

const read = (path) => readFileSync(new URL(`../../${path}`, import.meta.url), "utf8");
const notices = read("dist/THIRD-PARTY-NOTICES.txt");
const listed = new Set(notices.match(/^\S+(?= \S.*: )/gm));

test("the notices name what is shipped, and not what only builds or tests it", () => {
  const editor = Object.keys(JSON.parse(read("package.json")).dependencies);
  for (const name of [
    ...editor,
    "style-mod",
    "cel",
    "antlr4rust",
    "yew",
    "k8s-openapi",
    "Kubernetes",
    "Rust",
  ]) {
    assert.ok(listed.has(name), name);
  }
  for (const name of ["esbuild", "playwright-core", "serde_derive", "mimalloc", "clap"]) {
    assert.ok(!listed.has(name), name);
  }
});

test("they hold the licences' own texts, and no path of the build", () => {
  assert.ok(notices.includes(read("node_modules/@codemirror/view/LICENSE").trim()));
  assert.ok(notices.includes(read("LICENSE").trim()));
  assert.doesNotMatch(notices, /\.cargo|node_modules/);
});

test("the service worker does not keep them", () => {
  assert.doesNotMatch(read("dist/service-worker.js"), /NOTICES/);
});

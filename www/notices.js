// Writes the licences of all that a built site holds of others' work: node www/notices.js DIRECTORY

import { execFileSync } from "node:child_process";
import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";

const LICENCE_FILE = /^(licen[cs]e|copying|copyright|notice|unlicense)/i;
const WASM = "wasm32-unknown-unknown";
const RULE = "=".repeat(100);

const read = (path) => readFileSync(path, "utf8");

const PROGRAMS = ["kubecompat-app", "kubecompat-worker"];

function cargoMetadata(...options) {
  const args = ["metadata", "--format-version", "1", "--locked", "--filter-platform", WASM, ...options];
  return JSON.parse(
    execFileSync("cargo", args, { maxBuffer: 1 << 28, stdio: ["ignore", "pipe", "inherit"] }),
  );
}

function licenceTexts(directory) {
  const files = readdirSync(directory, { withFileTypes: true }).filter((entry) => entry.isFile());
  const names = files.map(({ name }) => name).filter((name) => LICENCE_FILE.test(name));
  return names.sort().map((name) => read(join(directory, name)));
}

function ofCrate({ name, version, license, authors, repository, manifest_path }) {
  return { name, version, license, authors, repository, texts: licenceTexts(dirname(manifest_path)) };
}

/** Those that the wasm programs link. Macros and build scripts run only in the build. */
function crates() {
  const { packages, resolve } = cargoMetadata();
  const byId = (list, id) => list.find((each) => each.id === id);
  const isMacro = (id) => byId(packages, id).targets.some(({ kind }) => kind.includes("proc-macro"));
  const linked = new Set(packages.filter(({ name }) => PROGRAMS.includes(name)).map(({ id }) => id));
  for (const id of linked) {
    for (const { pkg, dep_kinds } of byId(resolve.nodes, id).deps) {
      if (dep_kinds.some(({ kind }) => kind === null) && !isMacro(pkg)) linked.add(pkg);
    }
  }
  return packages.filter(({ id, source }) => linked.has(id) && source !== null).map(ofCrate);
}

function npmPackages() {
  const locked = Object.entries(JSON.parse(read("package-lock.json")).packages);
  return locked
    .filter(([directory, { dev }]) => directory !== "" && !dev)
    .map(([directory]) => {
      const { name, version, license, repository } = JSON.parse(read(join(directory, "package.json")));
      return {
        name,
        version,
        license,
        repository: repository?.url ?? repository,
        texts: licenceTexts(directory),
      };
    });
}

/** What no manifest of ours lists as a dependency. */
function others() {
  const apache = { license: "Apache-2.0", texts: [read("LICENSE")] };
  const { packages } = cargoMetadata("--manifest-path", "xtask/descriptions/Cargo.toml");
  return [
    ofCrate(packages.find(({ name }) => name === "k8s-openapi")),
    {
      ...apache,
      name: "Kubernetes",
      version: "(API schemas, descriptions and messages)",
      authors: ["The Kubernetes Authors"],
      repository: "https://github.com/kubernetes/kubernetes",
    },
    {
      ...apache,
      name: "Rust",
      version: "(standard library)",
      authors: ["The Rust Project Developers"],
      repository: "https://github.com/rust-lang/rust",
    },
  ];
}

const works = [...crates(), ...npmPackages(), ...others()];
const holdersByText = new Map();
const entries = works.map(({ name, version, license, authors = [], repository, texts }) => {
  if (!license) throw new Error(`${name} ${version} states no licence`);
  for (const text of new Set(texts.map((text) => text.replaceAll("\r\n", "\n").trim()))) {
    holdersByText.set(text, [...(holdersByText.get(text) ?? []), `${name} ${version}`]);
  }
  const lack =
    texts.length === 0 && "Copyright its authors. It ships no licence file; the standard text is below.";
  return [`${name} ${version}: ${license}`, authors.join(", "), repository, lack]
    .filter(Boolean)
    .join("\n    ");
});

const sections = [...holdersByText].map(([text, holders]) => [RULE, ...holders, RULE, "", text].join("\n"));
const preface =
  "kubecompat is under Apache-2.0. It includes these works of others, whose licence texts follow.";
writeFileSync(
  join(process.argv[2], "THIRD-PARTY-NOTICES.txt"),
  `${[preface, entries.join("\n"), ...sections].join("\n\n")}\n`,
);

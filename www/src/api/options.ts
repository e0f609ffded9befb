// From a caller's options to the engine's `Scenario`. A misspelt option is an error: a test must not pass by it.

import type { Scenario, Server } from "./api";

type Kind = "a string" | "a URL" | "a list of strings" | "a list";

const SERVER = { release: "a string", emulate: "a string", flags: "a list of strings" } as const;
const SCENARIO = {
  ...SERVER,
  manifest: "a string",
  validation: "a string",
  schemas: "a list of strings",
  steps: "a list",
} as const;
/** The engine's limits, in bytes. A text has at least as many bytes as its length. */
const LONGEST_MANIFEST = 4 << 20;
const LONGEST_SCHEMAS = 32 << 20;
const ONLY = { only: "a string" } as const;
const STEPS = new Map<string, Record<string, Kind>>([
  ["apply", ONLY],
  ["get", { ...ONLY, apiVersion: "a string" }],
  ["put", ONLY],
  ["patch", { ...ONLY, patch: "a string" }],
  ["migrate", ONLY],
  ["restart", SERVER],
]);

export function scenarioOf(options: unknown, versions: string[]): { scenario: object; needed: string[] } {
  const given = checked<Scenario>(options, SCENARIO, "the scenario");
  const { manifest, validation = "Warn", schemas = [], steps = [] } = given;
  if (manifest === undefined) throw new TypeError("the scenario needs a manifest");
  if (!["Ignore", "Warn", "Strict"].includes(validation)) {
    throw new TypeError(`validation must be Ignore, Warn or Strict, not ${validation}`);
  }
  const needed = new Set<string>();
  const setupOf = ({ release = given.release ?? versions[0] ?? "", emulate, flags = [] }: Server) => {
    if (!versions.includes(release)) {
      throw new RangeError(`there is no release ${release}; there are ${versions.join(", ")}`);
    }
    needed.add(release);
    return { release, flags: emulate === undefined ? flags : [...flags, `--emulated-version=${emulate}`] };
  };
  const stepOf = (step: object, index: number) => {
    const [[verb = "", details] = [], ...more] = Object.entries(step ?? {});
    const allowed = STEPS.get(verb);
    if (allowed === undefined || more.length > 0) {
      throw new TypeError(`steps[${index}] must have one key of ${[...STEPS.keys()].join(", ")}`);
    }
    const valid = checked<Server>(details, allowed, `steps[${index}].${verb}`);
    return { [verb]: verb === "restart" ? setupOf(valid) : valid };
  };
  const scenario = {
    ...setupOf(given),
    manifest: within(LONGEST_MANIFEST)(manifest),
    validation,
    schemas: schemas.map(within(LONGEST_SCHEMAS)).map((text, index) => ({ name: `schemas[${index}]`, text })),
    steps: steps.map(stepOf),
  };
  return { scenario, needed: [...needed] };
}

/** Of texts past a limit the engine gets just enough to refuse them, since wasm never gives memory back. */
function within(limit: number): (text: string) => string {
  let room = limit;
  return (text) => {
    const sent = text.length <= room ? text : " ".repeat(room + 1);
    room -= sent.length;
    return sent;
  };
}

/** The options of `get`, as those of a scenario that sends nothing. */
export function withoutManifest(server: unknown): Scenario {
  return { ...checked<Server>(server, { ...SERVER, schemas: SCENARIO.schemas }, "the server"), manifest: "" };
}

export function checkLoadOptions(options: unknown): void {
  checked(options, { site: "a URL" }, "the argument of load");
}

function checked<T>(options: unknown, allowed: Record<string, Kind>, name: string): T {
  if (typeof options !== "object" || options === null) throw new TypeError(`${name} must be an object`);
  for (const [key, value] of Object.entries(options)) {
    const kind = Object.hasOwn(allowed, key) ? allowed[key] : undefined;
    if (kind === undefined)
      throw new TypeError(`${name} has no option ${key}; it has ${Object.keys(allowed).join(", ")}`);
    if (value !== undefined && !is(kind, value)) throw new TypeError(`${key} in ${name} must be ${kind}`);
  }
  return options as T;
}

function is(kind: Kind, value: unknown): boolean {
  if (kind === "a string") return typeof value === "string";
  if (kind === "a URL") return typeof value === "string" || value instanceof URL;
  return Array.isArray(value) && (kind === "a list" || value.every((item) => typeof item === "string"));
}

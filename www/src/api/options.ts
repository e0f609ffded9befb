// From a caller's options to the engine's `Scenario`. A misspelt option is an error: a test must not pass by it.

import type { Renders, Scenario, Server } from "./api";

type Kind = "a boolean" | "a string" | "a URL" | "a list of strings" | "a list";

const SERVER = {
  release: "a string",
  releaseFile: "a string",
  emulate: "a string",
  minCompatibility: "a string",
  admission: "a boolean",
  flags: "a list of strings",
} as const;
const SCENARIO = {
  ...SERVER,
  manifest: "a string",
  validation: "a string",
  schemas: "a list of strings",
  steps: "a list",
  stored: "a boolean",
} as const;
/** The engine's limits, in bytes. A text has at least as many bytes as its length. */
const LONGEST_MANIFEST = 4 << 20;
const LONGEST_SCHEMAS = 32 << 20;
const ONLY = { only: "a string" } as const;
const WRITE = { ...ONLY, manager: "a string" } as const;
const STEPS = new Map<string, Record<string, Kind>>([
  ["apply", { ...WRITE, serverSide: "a boolean", force: "a boolean" }],
  ["get", { ...ONLY, apiVersion: "a string" }],
  ["put", WRITE],
  ["patch", { ...WRITE, patch: "a string", subresource: "a string" }],
  ["migrate", ONLY],
  ["restart", SERVER],
]);

/** Where releases come from. Each method gives a name by which the engine knows one. */
export interface Releases {
  named(version: string): Promise<string>;
  inFile(text: string): Promise<string>;
  /** The newest that starts with each of these lists of flags, or failing that with the first. */
  startingWith(first: string[], later: string[][]): Promise<string>;
}

export async function scenarioOf(options: unknown, releases: Releases): Promise<{ release: string }> {
  const given = checked<Scenario>(options, SCENARIO, "the scenario");
  const { manifest, validation = "Warn", schemas = [], steps = [], stored = false } = given;
  if (manifest === undefined) throw new TypeError("the scenario needs a manifest");
  if (!["Ignore", "Warn", "Strict"].includes(validation)) {
    throw new TypeError(`validation must be Ignore, Warn or Strict, not ${validation}`);
  }
  const stepOf = (step: object, index: number) => {
    const [[verb = "", details] = [], ...more] = Object.entries(step ?? {});
    const allowed = STEPS.get(verb);
    if (allowed === undefined || more.length > 0) {
      throw new TypeError(`steps[${index}] must have one key of ${[...STEPS.keys()].join(", ")}`);
    }
    return { verb, details: checked<Server>(details, allowed, `steps[${index}].${verb}`) };
  };
  const actions = steps.map(stepOf);
  const restarts = actions.filter(({ verb }) => verb === "restart").map(({ details }) => details);
  const own = ({ release, releaseFile }: Server) => {
    if (releaseFile === undefined) return release === undefined ? undefined : releases.named(release);
    if (release !== undefined) throw new TypeError("give a release or a releaseFile, not both");
    return releases.inFile(releaseFile);
  };
  const unnamed = restarts.filter((server) => (server.release ?? server.releaseFile) === undefined);
  const release = await (own(given) ?? releases.startingWith(flagsOf(given), unnamed.map(flagsOf)));
  const listed: object[] = [];
  for (const { verb, details } of actions) {
    const setup = async () => ({ release: (await own(details)) ?? release, flags: flagsOf(details) });
    listed.push({ [verb]: verb === "restart" ? await setup() : details });
  }
  // The engine takes a release file as one of the schemas, as the page does.
  const files = new Set([given, ...restarts].flatMap((server) => server.releaseFile ?? []));
  const texts = [...schemas, ...files].map(within(LONGEST_SCHEMAS));
  const scenario = {
    release,
    flags: flagsOf(given),
    manifest: within(LONGEST_MANIFEST)(manifest),
    validation,
    schemas: texts.map((text, index) => ({ name: `schemas[${index}]`, text })),
    steps: listed,
    stored,
  };
  return scenario;
}

function flagsOf({ flags = [], emulate, minCompatibility, admission }: Server): string[] {
  const spelt = (name: string, version?: string) => (version === undefined ? [] : [`--${name}=${version}`]);
  return [
    ...flags,
    ...spelt("emulated-version", emulate),
    ...spelt("min-compatibility-version", minCompatibility),
    ...(admission && !flags.some((flag) => /able.admission.plugins/.test(flag))
      ? ["--enable-admission-plugins=NamespaceLifecycle"]
      : []),
  ];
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

/** The options of `diff`, as a scenario with the new render, and the rest. */
export function splitRenders(renders: unknown): [Scenario, string, boolean] {
  const allowed = {
    ...SERVER,
    schemas: SCENARIO.schemas,
    old: "a string",
    new: "a string",
    serverSide: "a boolean",
  } as const;
  const {
    old,
    new: manifest,
    serverSide = false,
    ...server
  } = checked<Renders>(renders, allowed, "the renders");
  if (old === undefined || manifest === undefined) throw new TypeError("diff needs old and new");
  return [{ ...server, manifest }, within(LONGEST_MANIFEST)(old), serverSide];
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
  if (kind === "a boolean") return typeof value === "boolean";
  if (kind === "a string") return typeof value === "string";
  if (kind === "a URL") return typeof value === "string" || value instanceof URL;
  return Array.isArray(value) && (kind === "a list" || value.every((item) => typeof item === "string"));
}

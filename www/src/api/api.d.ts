/** Downloads and starts the engine. Releases are loaded as they are needed. */
export function load(options?: Options): Promise<Kubecompat>;

export interface Options {
  /** The URL of the site's directory. By default the files are beside this module, or where webpack or Vite put them. */
  site?: string | URL;
}

export interface Kubecompat {
  /** Those recorded from real servers, newest first, each with the older versions that it can emulate. */
  readonly releases: { version: string; emulates: string[] }[];
  /** Releases that were derived from published facts. One answers only when it is named. */
  readonly previews: { version: string; emulates: string[] }[];
  /** Runs a scenario from empty storage. Rejects for a wrong option or a failed download, not for a bad manifest. */
  run(scenario: Scenario): Promise<Result>;
  /** Applies a later render of a chart over an earlier one. Rejects if the server refuses to start, or a text cannot be read. */
  diff(renders: Renders): Promise<Difference>;
  /** Reads a path such as `/apis` or `/openapi/v3/apis/apps/v1`. Rejects if the server refuses to start. */
  get(
    path: string,
    server?: Server & Pick<Scenario, "schemas">,
  ): Promise<{ status: number; body: unknown; release: string }>;
}

export interface Server {
  /**
   * The binary, such as `"1.36"`. By default the newest recorded one that starts with the flags, and in a restart the
   * scenario's.
   */
  release?: string;
  /** The text of a release file, in place of `release`. */
  releaseFile?: string;
  /** Short for the flag `--emulated-version`. */
  emulate?: string;
  /** Short for the flag `--min-compatibility-version`. */
  minCompatibility?: string;
  /** Runs the default admission plugins. Short for the flag `--enable-admission-plugins`. */
  admission?: boolean;
  /** As kube-apiserver spells them, such as `"--feature-gates=ImageVolume=true"`. */
  flags?: string[];
}

export interface Scenario extends Server {
  /** YAML or JSON, with any number of documents. */
  manifest: string;
  /** By default `"Warn"`. */
  validation?: "Ignore" | "Warn" | "Strict";
  /** The texts of files with CustomResourceDefinitions and their lifecycles. */
  schemas?: string[];
  /** By default the manifest is applied once. */
  steps?: Step[];
  /** The manifest is a dump of a cluster: its objects are put into storage as they are, and not created. */
  stored?: boolean;
}

export interface Renders extends Server, Pick<Scenario, "schemas"> {
  old: string;
  new: string;
  /** By default they are applied as `kubectl apply` does on the client. */
  serverSide?: boolean;
}

export interface Difference {
  /** Every new object is applied, loses nothing, and was checked. */
  ok: boolean;
  /** Their lines are in the new render. */
  problems: Problem[];
  /** Those of the new render, and then the removed ones with their lines in the old. */
  objects: (Pick<ObjectResult, "apiVersion" | "kind" | "name" | "line"> & {
    namespace: string;
    change: "added" | "changed" | "unchanged" | "recreated" | "removed";
  })[];
}

/** `only` picks objects of the manifest by name or as `Kind/name`, with commas between them. */
export type Step =
  | { apply: { only?: string; manager?: string; serverSide?: boolean; force?: boolean } }
  | { get: { only?: string; apiVersion?: string } }
  | { put: { only?: string; manager?: string } }
  | { patch: { only?: string; patch: string; manager?: string; subresource?: "scale" | "status" } }
  | { migrate: { only?: string } }
  | { restart: Server };

/** All but `ok` and `steps` is about the last step. */
export interface Result {
  /** In no step was anything refused, not served, dropped or left undecided, and no schema has an error. */
  ok: boolean;
  /** `version` says which binary answered, `refusal` why it does not start, and `warnings` what it logs. */
  server: { version: string; preview: boolean; refusal: string | null; warnings: string[] };
  problems: Problem[];
  /** One for each document, and for each item of a `kind: List`. */
  objects: ObjectResult[];
  steps: { title: string; grade: Grade; notes: string[] }[];
}

/** `"dropped"` is a field that is lost without a word. `"unknown"` depends on something that is not modelled. */
export type Grade = "accepted" | "unknown" | "warned" | "dropped" | "not-served" | "refused";

export interface Problem {
  /** Such as `unknown-field`. A code never changes its meaning, and later releases may add codes. */
  code: string;
  /** Of the field, such as `spec.containers[0].image`. Empty if it is about no field. */
  path: string;
  severity: "error" | "dropped" | "warning";
  message: string;
  /** From 1, in the manifest or else in the schema. */
  line: number;
  /** An index into the result's `objects`. */
  object: number | null;
  /** An index into the scenario's `schemas`. */
  schema: number | null;
}

export interface ObjectResult {
  apiVersion: string;
  kind: string;
  name: string;
  line: number;
  outcome: "accepted" | "refused" | "unknown";
  /** The server's reply: the object or a Status. `null` if nothing was sent. Integers past 2^53 are rounded. */
  body: unknown;
  /** The checks that did not run. */
  notModelled: string[];
}

// What passes between the page and the engine. Questions and reports are Rust's; this code only carries them.

interface Scenario {
  release: string;
  manifest: string;
}

export interface Question {
  scenario: Scenario;
  panel: string | object;
}

/** Mirrors `HintQuestion` in crates/scenario/src/hint.rs, as the next two types do theirs. */
export interface HintQuestion {
  scenario: Scenario;
  offset: number;
  wanted: "Completion" | "Hover";
}

export interface Hint {
  from: number;
  to: number;
  entries: HintEntry[];
}

export interface HintEntry {
  label: string;
  insert: string;
  leads_on: boolean;
  detail: string;
  required: boolean;
  values: string[];
  description: { text: string; source: string | undefined } | undefined;
  stage: { name: string; reason: string } | undefined;
  inert: { reason: string; remedy: { label: string } | undefined } | undefined;
  unverified: boolean;
  /** For `<history-strip>`. */
  history: string | undefined;
}

export interface HintSource {
  /** Never fails: where the engine cannot answer, there is no hint. */
  hint(wanted: HintQuestion["wanted"], manifest: string, offset: number): Promise<Hint | undefined>;
}

export interface Request {
  question: Question | HintQuestion;
  /** The release files that the question needs, and this engine has not had yet. */
  releases: { name: string; text: string }[];
  /** The same for the descriptions. */
  descriptions: string | undefined;
  /** The same for the timeline. */
  timeline: string | undefined;
  /** The same for the rest of the engine. */
  rest: Uint8Array | undefined;
}

export type Reply =
  | { type: "answered"; answer: unknown }
  | { type: "release-refused"; name: string; reason: string }
  | { type: "rest-refused"; reason: string }
  | { type: "needs-rest" }
  | { type: "cancelled" }
  | { type: "crashed"; reason: string };

/** An engine sends these before the reply to a long question. */
export type Progress = { type: "working"; percent: number } | { type: "part"; answer: unknown };

/** A worker's first message says whether its engine started. The rest are replies. */
export type Greeting = { type: "ready" } | { type: "not-started" };

/** The exports of src/worker/main.rs. */
export interface EngineExports {
  load_release(json: string): void;
  load_descriptions(json: string): void;
  load_timeline(json: string): void;
  answer(question: Question): Uint8Array;
  hint(question: HintQuestion): unknown;
}

export function serve(engine: EngineExports, { question, releases, descriptions, timeline }: Request): Reply {
  let name = "";
  try {
    for (const release of releases) {
      name = release.name;
      engine.load_release(release.text);
    }
    if (descriptions !== undefined) engine.load_descriptions(descriptions);
    if (timeline !== undefined) engine.load_timeline(timeline);
    return {
      type: "answered",
      answer: "wanted" in question ? engine.hint(question) : engine.answer(question),
    };
  } catch (error) {
    // A release that cannot be read is thrown as a string, a panic as an Error.
    return typeof error === "string"
      ? { type: "release-refused", name, reason: error }
      : { type: "crashed", reason: describe(error) };
  }
}

export function describe(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}

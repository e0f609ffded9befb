// What passes between the page and the engine. Questions and reports are Rust's; this code only carries them.

export interface Question {
  scenario: { release: string };
}

export interface Request {
  question: Question;
  /** The text of the question's release file, if this engine has not had it yet. */
  release: string | undefined;
}

export type Reply =
  | { type: "answered"; report: unknown }
  | { type: "release-refused"; reason: string }
  | { type: "crashed"; reason: string };

/** A worker's first message says whether its engine started. The rest are replies. */
export type Greeting = { type: "ready" } | { type: "not-started" };

/** The exports of src/bin/worker.rs. */
export interface EngineExports {
  load_release(json: string): void;
  answer(question: Question): unknown;
}

export function serve(engine: EngineExports, { question, release }: Request): Reply {
  try {
    if (release !== undefined) engine.load_release(release);
    return { type: "answered", report: engine.answer(question) };
  } catch (error) {
    // A release that cannot be read is thrown as a string, a panic as an Error.
    return typeof error === "string"
      ? { type: "release-refused", reason: error }
      : { type: "crashed", reason: describe(error) };
  }
}

export function describe(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}

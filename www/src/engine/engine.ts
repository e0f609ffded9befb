// One instance of the engine, with the CEL library that it downloads when a schema first has rules.

import { type Site, startWasm } from "../wasm";
import type { EngineExports } from "./protocol";

/** Less than the page waits for an answer. A slower download goes on, and serves a later question. */
const RULES_PATIENCE_MS = 6000;

/** The exports of src/bin/worker.rs. */
export interface Program extends EngineExports {
  connect_rules(library: { exchange(request: string): string | undefined }): void;
  forget(): void;
}

/** The exports of src/bin/rules.rs. */
interface Rules {
  serve(request: string): string;
}

export class Engine {
  readonly #program: Program;
  readonly #site: Site | undefined;
  /** Each step that loaded a file, by the file's text. */
  readonly #loads = new Map<string, (text: string) => void>();
  #rules: Rules | undefined;
  #download: Promise<void> | undefined;
  /** The engine may remember answers that lack the rules. */
  #wentWithout = false;

  static async start(site?: Site): Promise<Engine> {
    return new Engine(await startWasm<Program>("worker", site), site);
  }

  private constructor(program: Program, site: Site | undefined) {
    const remembered = (load: (text: string) => void) => (text: string) => {
      load(text);
      this.#loads.set(text, load);
    };
    this.#site = site;
    this.#program = {
      ...program,
      load_release: remembered(program.load_release),
      load_descriptions: remembered(program.load_descriptions),
    };
    program.connect_rules({ exchange: (request) => this.#exchange(request) });
  }

  /** Runs a task, and again if it needed the CEL library and that arrives. */
  async run<T>(task: (program: Program) => T, patience = RULES_PATIENCE_MS): Promise<T> {
    this.#catchUp();
    const first = task(this.#program);
    if (!this.#wentWithout || this.#download !== undefined) return first;
    await within(patience, this.#fetchRules());
    try {
      return this.#catchUp() ? task(this.#program) : first;
    } catch {
      // The first run crashed the engine, and its result says so.
      return first;
    }
  }

  #exchange(request: string): string | undefined {
    try {
      if (this.#rules !== undefined) return this.#rules.serve(request);
    } catch {
      // After a trap the instance is of no use.
      this.#rules = undefined;
    }
    this.#wentWithout = true;
    return undefined;
  }

  #fetchRules(): Promise<void> {
    this.#download = startWasm<Rules>("rules", this.#site)
      .then((rules) => {
        this.#rules = rules;
      })
      .catch(() => {})
      .finally(() => {
        this.#download = undefined;
      });
    return this.#download;
  }

  /** Starts afresh if the library has come since the engine went without it. */
  #catchUp(): boolean {
    if (!this.#wentWithout || this.#rules === undefined) return false;
    this.#wentWithout = false;
    this.#program.forget();
    for (const [text, load] of this.#loads) load(text);
    return true;
  }
}

function within(milliseconds: number, work: Promise<void>): Promise<void> {
  return new Promise((resolve) => {
    const timer = Number.isFinite(milliseconds) ? setTimeout(resolve, milliseconds) : undefined;
    void work.then(() => {
      clearTimeout(timer);
      resolve();
    });
  });
}

// One instance of the engine, with the CEL library that it downloads when a schema first has rules.

import { TIMELINE } from "../history/download";
import { fetchBytes, type Site, startWasm } from "../site";
import { FIRST, join, REST } from "../split/parts";
import { describe, type EngineExports, type Progress, type Reply, type Request, serve } from "./protocol";

/** Less than the page waits for an answer. A slower download goes on, and serves a later question. */
const RULES_PATIENCE_MS = 6000;

/** The exports of src/worker/main.rs. */
export interface Program extends EngineExports {
  connect_rules(library: { exchange(request: string): string | undefined }): void;
  connect_watcher(watcher: { advance(percent: number): void; show(answer: Uint8Array): void }): void;
  forget(): void;
}

/** The exports of src/worker/rules.rs. */
interface Rules {
  serve(request: string): string;
}

type Loader = "load_release" | "load_descriptions" | "load_timeline";

export class Engine {
  /** Hears of a long answer at every object. */
  onProgress: (progress: Progress) => void = () => {};
  #program: Program;
  readonly #site: Site | undefined;
  /** The text of each file that was loaded. */
  readonly #loads = new Map<string, Loader>();
  #rules: Rules | undefined;
  #download: Promise<void> | undefined;
  /** The engine may remember answers that lack the rules. */
  #wentWithout = false;
  /** The code that runs, while it is only the first part. */
  #firstPart: Uint8Array | undefined;
  #needsRest = false;

  static async start(site: Site): Promise<Engine> {
    const whole = Promise.all([fetchBytes(FIRST, site), fetchBytes(REST, site)]).then((parts) =>
      join(...parts),
    );
    const [program, timeline] = await Promise.all([
      startWasm<Program>("worker", site, whole),
      fetchBytes(TIMELINE, site),
    ]);
    const engine = new Engine(program, site);
    engine.#program.load_timeline(new TextDecoder().decode(timeline));
    return engine;
  }

  /** Such an engine is used through `serve` alone. */
  static async startFirstPart(): Promise<Engine> {
    const first = fetchBytes(FIRST);
    const engine = new Engine(await startWasm<Program>("worker", undefined, first), undefined);
    engine.#firstPart = await first;
    return engine;
  }

  private constructor(program: Program, site: Site | undefined) {
    this.#site = site;
    this.#program = this.#connect(program);
  }

  async serve(request: Request): Promise<Reply> {
    try {
      if (request.rest !== undefined) await this.#complete(request.rest);
    } catch (error) {
      return { type: "rest-refused", reason: describe(error) };
    }
    if (this.#needsRest) return { type: "needs-rest" };
    const reply = await this.run((program) => serve(program, request));
    // Whatever stopped the first part, the whole has the last word.
    this.#needsRest = reply.type === "crashed" && this.#firstPart !== undefined;
    return this.#needsRest ? { type: "needs-rest" } : reply;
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

  #connect(program: Program): Program {
    const remembered = (loader: Loader) => (text: string) => {
      program[loader](text);
      this.#loads.set(text, loader);
    };
    program.connect_rules({ exchange: (request) => this.#exchange(request) });
    program.connect_watcher({
      advance: (percent) => this.onProgress({ type: "working", percent }),
      show: (answer) => this.onProgress({ type: "part", answer }),
    });
    return {
      ...program,
      load_release: remembered("load_release"),
      load_descriptions: remembered("load_descriptions"),
      load_timeline: remembered("load_timeline"),
    };
  }

  async #complete(rest: Uint8Array): Promise<void> {
    if (this.#firstPart === undefined) return;
    const whole = await startWasm<Program>("worker", this.#site, join(this.#firstPart, rest));
    this.#program = this.#connect(whole);
    this.#firstPart = undefined;
    this.#needsRest = false;
    this.#loadAgain();
  }

  #loadAgain(): void {
    for (const [text, loader] of this.#loads) this.#program[loader](text);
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
    this.#loadAgain();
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

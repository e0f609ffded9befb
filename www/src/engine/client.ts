// The page's side of the engine: downloads, one request in flight with only the newest queued, and restarts.

import { type Host, startHost } from "./host";
import { describe, type Question } from "./protocol";

/** Mirrors `EngineEvent` in src/ui/hooks/engine.rs. */
export type EngineEvent =
  | "Loading"
  | { Index: string }
  | { Answer: [Question, unknown] }
  | { DownloadFailed: string }
  | { Restarted: string };

/** Something that is fetched once, and again after a failure. */
class Download<T> {
  value: T | undefined;
  #pending: Promise<void> | undefined;

  constructor(
    readonly name: string,
    readonly fetch: () => Promise<T>,
  ) {}

  start(): Promise<void> {
    this.#pending ??= this.fetch().then(
      (value) => {
        this.value = value;
      },
      (error: unknown) => {
        this.forget();
        throw new Error(`${this.name} could not be downloaded (${describe(error)})`);
      },
    );
    return this.#pending;
  }

  forget(): void {
    this.value = undefined;
    this.#pending = undefined;
  }
}

export class EngineClient {
  readonly #notify: (event: EngineEvent) => void;
  readonly #host = new Download("The engine", startHost);
  readonly #releases = new Map<string, Download<string>>();
  #queued: Question | undefined;
  #busy = false;

  constructor(notify: (event: EngineEvent) => void) {
    this.#notify = notify;
    // The engine is the largest download, so it does not wait for a question. `ask` reports a failure.
    this.#host.start().catch(() => {});
  }

  fetchIndex(): void {
    fetchText("releases/index.json").then(
      (text) => this.#notify({ Index: text }),
      (error: unknown) =>
        this.#notify({ DownloadFailed: `The list of releases could not be downloaded (${describe(error)})` }),
    );
  }

  ask(question: Question): void {
    this.#queued = question;
    this.#advance();
  }

  #advance(): void {
    const question = this.#queued;
    if (question === undefined || this.#busy) return;
    const release = this.#release(question.scenario.release);
    if (this.#host.value !== undefined && release.value !== undefined) {
      this.#queued = undefined;
      void this.#send(this.#host.value, question, release);
      return;
    }
    // A download holds up nothing: the user may pick a release that is already here.
    this.#notify("Loading");
    Promise.all([this.#host.start(), release.start()]).then(
      () => {
        if (this.#queued === question) this.#advance();
      },
      (error: unknown) => {
        if (this.#queued === question) this.#notify({ DownloadFailed: describe(error) });
      },
    );
  }

  async #send(host: Host, question: Question, release: Download<string>): Promise<void> {
    const version = question.scenario.release;
    this.#busy = true;
    const reply = await host.send({
      question,
      release: host.releases.has(version) ? undefined : release.value,
    });
    this.#busy = false;
    switch (reply.type) {
      case "answered":
        host.releases.add(version);
        this.#notify({ Answer: [question, reply.report] });
        break;
      case "release-refused":
        release.forget();
        this.#notify({ DownloadFailed: `${release.name} arrived damaged (${reply.reason})` });
        break;
      case "crashed":
        // The same question would stop the new engine too, so it is not sent again unasked.
        host.stop();
        this.#host.forget();
        this.#host.start().catch(() => {});
        this.#notify({ Restarted: reply.reason });
        break;
    }
    this.#advance();
  }

  #release(version: string): Download<string> {
    const release =
      this.#releases.get(version) ??
      new Download(`Release ${version}`, () => fetchText(`releases/${encodeURIComponent(version)}.json`));
    this.#releases.set(version, release);
    return release;
  }
}

async function fetchText(path: string): Promise<string> {
  const response = await fetch(new URL(path, import.meta.url));
  if (!response.ok) throw new Error(`HTTP ${response.status}`);
  return response.text();
}

// The page's side of the engine: downloads, one request in flight with only the newest queued, and restarts.
// The editor's hints have a queue of one too, and go only when no report is waiting.

import { isEmbedded } from "../embed/frame";
import { announceFirstResult, firstResult } from "../first-result";
import { fetchHistories } from "../history/download";
import { fetchBytes, fetchText } from "../site";
import { REST } from "../split/parts";
import { Download } from "./download";
import { type Host, startHost } from "./host";
import {
  describe,
  type Hint,
  type HintQuestion,
  type HintSource,
  type Progress,
  type Question,
  type Reply,
} from "./protocol";

/** How long a hint waits for the descriptions before it shows without them. */
const DESCRIPTIONS_PATIENCE_MS = 600;
/** Most answers come long before the old result is dimmed. */
const SLOW_MS = 400;
/** A page may hold many frames, and an engine is most of a frame's memory. */
const FRAME_IDLE_MS = 2000;

/** Mirrors `EngineEvent` in src/app/hooks/engine.rs. */
export type EngineEvent =
  | "Loading"
  | { Index: string }
  | "Slow"
  | { Working: number }
  | { DownloadFailed: string }
  | { Restarted: string };

interface Asked {
  serial: number;
  question: Question;
  /** The server that runs at the chosen step. */
  setup: object;
  /** The recorded releases that it needs. */
  releases: Download<string>[];
}

interface QueuedHint {
  question: HintQuestion;
  resolve(hint: Hint | undefined): void;
}

// The engine is the largest download, so it waits neither for a question nor for the app. `ask` reports a failure.
const engine = new Download("The engine", startHost);
engine.start().catch(() => {});
const index = new Download("The list of releases", () => fetchText("releases/index.json"));
index.start().catch(() => {});

export class EngineClient implements HintSource {
  readonly #notify: (event: EngineEvent) => void;
  readonly #receive: (serial: number, answer: unknown) => void;
  readonly #host = engine;
  readonly #rest = new Download("The rest of the engine", () => fetchBytes(REST));
  readonly #releases = new Map<string, Download<string>>();
  readonly #descriptions = new Download("The descriptions", () => fetchText("descriptions.json"));
  readonly #timeline = new Download("The histories", fetchHistories);
  #newest: Asked | undefined;
  #queued: Asked | undefined;
  #queuedHint: QueuedHint | undefined;
  #answered: Asked | undefined;
  #busy = false;
  /** The first part has met a question that it cannot answer. */
  #needsRest = false;
  #idleTimer: number | undefined;
  /** What an idle frame has let go of. The browser's cache has it for the next engine. */
  #setAside: Download<unknown>[] = [];

  constructor(notify: (event: EngineEvent) => void, receive: (serial: number, answer: unknown) => void) {
    this.#notify = (event) => {
      notify(event);
      if (typeof event === "object" && !("Index" in event || "Working" in event)) announceFirstResult();
    };
    this.#receive = receive;
    void firstResult.then(() => {
      this.#askAgainWith(this.#rest);
      this.#askAgainWith(this.#timeline);
    });
    if (isEmbedded) for (const type of ["pointerover", "focusin"]) addEventListener(type, () => this.#wake());
  }

  #wake(): void {
    for (const download of [this.#host, ...this.#setAside]) download.start().catch(() => {});
    this.#stopWhenIdle();
  }

  /** In a frame that the reader is not at. The next question starts a new engine. */
  #stopWhenIdle(): void {
    clearTimeout(this.#idleTimer);
    this.#idleTimer = window.setTimeout(() => {
      const isWanted = this.#busy || this.#queued !== undefined || this.#host.value === undefined;
      if (isWanted || document.hasFocus() || document.body.matches(":hover")) return this.#stopWhenIdle();
      this.#host.value?.stop();
      const files = [this.#rest, this.#timeline, this.#descriptions, ...this.#releases.values()];
      this.#setAside = files.filter(({ value }) => value !== undefined);
      for (const download of [this.#host, ...this.#setAside]) download.forget();
    }, FRAME_IDLE_MS);
  }

  fetchIndex(): void {
    index.start().then(
      () => {
        this.#notify({ Index: index.value ?? "" });
        // Only a damaged one is asked for again.
        index.forget();
      },
      (error: unknown) => this.#notify({ DownloadFailed: describe(error) }),
    );
  }

  ask(serial: number, question: Question, setup: object, versions: string[]): void {
    this.#enqueue({ serial, question, setup, releases: versions.map((version) => this.#release(version)) });
  }

  /** An engine cannot be interrupted, so a new one takes its place. */
  cancel(): void {
    if (!this.#busy) return;
    this.#queued = undefined;
    this.#host.value?.stop();
  }

  #enqueue(asked: Asked): void {
    this.#newest = asked;
    this.#queued = asked;
    this.#advance();
  }

  /** The server and the schemas are those of the newest question. */
  async hint(wanted: HintQuestion["wanted"], manifest: string, offset: number): Promise<Hint | undefined> {
    await Promise.all([this.#rest, this.#host, ...this.#setAside].map((file) => file.start())).catch(
      () => {},
    );
    if (this.#newest === undefined || this.#rest.value === undefined) return undefined;
    const {
      question: { scenario },
      setup,
    } = this.#newest;
    const question = { scenario: { ...scenario, components: new Map(), ...setup, manifest }, offset, wanted };
    const isDescribed = this.#descriptions.value !== undefined;
    const hint = await this.#queueHint(question);
    if (hint === undefined || isDescribed) return hint;
    const patience = new Promise((resolve) => setTimeout(resolve, DESCRIPTIONS_PATIENCE_MS));
    await Promise.race([this.#descriptions.start().catch(() => {}), patience]);
    const isWorthAsking = this.#descriptions.value !== undefined && this.#queuedHint === undefined;
    return (isWorthAsking && (await this.#queueHint(question))) || hint;
  }

  #queueHint(question: HintQuestion): Promise<Hint | undefined> {
    return new Promise((resolve) => {
      this.#takeHint()?.resolve(undefined);
      this.#queuedHint = { question, resolve };
      // A queued question is under way already, and the hint follows its answer.
      if (this.#queued === undefined) this.#advance();
    });
  }

  #takeHint(): QueuedHint | undefined {
    const hint = this.#queuedHint;
    this.#queuedHint = undefined;
    return hint;
  }

  #advance(): void {
    const asked = this.#queued;
    if (this.#busy) return;
    if (asked === undefined) {
      void this.#sendHint();
      return;
    }
    const needed = [...asked.releases, ...this.#setAside, ...(this.#needsRest ? [this.#rest] : [])];
    if (this.#host.value !== undefined && areDownloaded(needed)) {
      this.#queued = undefined;
      void this.#send(this.#host.value, asked);
      return;
    }
    // A download holds up nothing: the user may pick a release that is already here.
    this.#notify("Loading");
    Promise.all([this.#host, ...needed].map((download) => download.start())).then(
      () => {
        if (this.#queued === asked) this.#advance();
      },
      (error: unknown) => {
        if (this.#queued === asked) this.#notify({ DownloadFailed: describe(error) });
      },
    );
  }

  async #send(host: Host, asked: Asked): Promise<void> {
    const slow = setTimeout(() => asked !== this.#answered && this.#notify("Slow"), SLOW_MS);
    const reply = await this.#exchange(host, asked.question, asked.releases, (progress) => {
      if (progress.type === "working") this.#notify({ Working: progress.percent });
      else if (asked !== this.#answered) this.#receive(asked.serial, progress.answer);
    });
    clearTimeout(slow);
    switch (reply.type) {
      case "answered":
        this.#receive(asked.serial, reply.answer);
        if (this.#answered === undefined) announceFirstResult();
        this.#answered = asked;
        if (showsDescriptions(asked.question) && !host.hasDescriptions)
          this.#askAgainWith(this.#descriptions);
        if (showsDescriptions(asked.question) && this.#timeline.value === undefined)
          void firstResult.then(() => this.#askAgainWith(this.#timeline));
        // It may have come while this question was under way.
        if (!host.hasTimeline && areDownloaded([this.#rest, this.#timeline])) this.#queued ??= asked;
        break;
      case "needs-rest":
        this.#needsRest = true;
        this.#queued ??= asked;
        break;
      case "rest-refused":
        if (this.#needsRest)
          this.#notify({ DownloadFailed: `${this.#rest.name} arrived damaged (${reply.reason})` });
        else this.#queued ??= asked;
        break;
      case "release-refused":
        asked.releases.find((release) => release.name === reply.name)?.forget();
        this.#notify({ DownloadFailed: `${reply.name} arrived damaged (${reply.reason})` });
        break;
      case "crashed":
        this.#notify({ Restarted: reply.reason });
        break;
    }
    this.#advance();
  }

  /** So the engine takes the file in while it is idle. A failed download leaves the answer as it is. */
  #askAgainWith(file: { start(): Promise<void> }): void {
    file.start().then(
      () => {
        if (this.#newest !== undefined && this.#newest === this.#answered) this.#enqueue(this.#newest);
      },
      () => {},
    );
  }

  async #sendHint(): Promise<void> {
    const hint = this.#takeHint();
    if (hint === undefined) return;
    const host = this.#host.value;
    if (host === undefined || this.#newest === undefined || !areDownloaded(this.#newest.releases)) {
      hint.resolve(undefined);
      return;
    }
    const reply = await this.#exchange(host, hint.question, this.#newest.releases);
    hint.resolve(reply.type === "answered" ? (reply.answer as Hint | undefined) : undefined);
    this.#advance();
  }

  /** Sends a question with the files that the engine lacks, and replaces an engine that crashes. */
  async #exchange(
    host: Host,
    question: Question | HintQuestion,
    needed: Download<string>[],
    onProgress: (progress: Progress) => void = () => {},
  ): Promise<Reply> {
    const releases = needed.flatMap(({ name, value }) =>
      value === undefined || host.releases.has(name) ? [] : [{ name, text: value }],
    );
    const descriptions = host.hasDescriptions ? undefined : this.#descriptions.value;
    const rest = host.isWhole ? undefined : this.#rest.value;
    // The first part of the engine cannot read it.
    const timeline = host.hasTimeline || this.#rest.value === undefined ? undefined : this.#timeline.value;
    this.#setAside = [];
    this.#busy = true;
    const reply = await host.send({ question, releases, descriptions, timeline, rest }, onProgress);
    this.#busy = false;
    if (isEmbedded) this.#stopWhenIdle();
    if (reply.type === "answered") {
      for (const { name } of releases) host.releases.add(name);
      host.hasDescriptions ||= descriptions !== undefined;
      host.hasTimeline ||= timeline !== undefined;
      host.isWhole ||= rest !== undefined;
    } else if (reply.type === "rest-refused") {
      this.#rest.forget();
    } else if (reply.type === "crashed" || reply.type === "cancelled") {
      // The same text would stop the new engine too, so it is not sent again unasked.
      this.#takeHint()?.resolve(undefined);
      host.stop();
      this.#host.forget();
      this.#host.start().catch(() => {});
    }
    return reply;
  }

  #release(version: string): Download<string> {
    const release =
      this.#releases.get(version) ??
      new Download(`Release ${version}`, () => fetchText(`releases/${encodeURIComponent(version)}.json`));
    this.#releases.set(version, release);
    return release;
  }
}

function areDownloaded(downloads: { value: unknown }[]): boolean {
  return downloads.every(({ value }) => value !== undefined);
}

function showsDescriptions({ panel }: Question): boolean {
  return typeof panel === "object" && "Schema" in panel;
}

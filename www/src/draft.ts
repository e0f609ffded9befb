// When the draft is saved, and how the tabs that share it take turns.

import { currentEntry, KEY, read, write } from "./draft-storage";
import { isEmbedded } from "./embed/frame";

/** Megabytes of schemas are too many to write between keystrokes, so a save waits for a pause, but not for ever. */
const PAUSE_MS = 300;
const LONGEST_WAIT_MS = 5000;

/** Mirrors `DraftEvent` in src/app/hooks/draft.rs. */
export type DraftEvent = "Failing" | "Recovered" | { ChangedElsewhere: string };

/** The entry that this tab last read or wrote. */
let known: string | null = null;

async function readNewest(): Promise<string | undefined> {
  const entry = currentEntry();
  const text = await read(entry);
  if (entry !== currentEntry()) return readNewest();
  known = entry;
  return text;
}

const [first] = await Promise.allSettled([isEmbedded ? undefined : readNewest()]);

/** The draft as it was when the page opened. Throws where storage is blocked. */
export function readDraft(): string | undefined {
  if (first.status === "rejected") throw first.reason;
  return first.value;
}

export class DraftStore {
  readonly #encode: () => string | undefined;
  readonly #notify: (event: DraftEvent) => void;
  #timer: ReturnType<typeof setTimeout> | undefined;
  #deadline = 0;
  /** These count the changes: all so far, and those that storage has. */
  #changes = 0;
  #saved = 0;
  #isWriting = false;
  #hasFailed = first.status === "rejected";

  /** `encode` gives the text to save, or nothing while this tab must not save. */
  constructor(encode: () => string | undefined, notify: (event: DraftEvent) => void) {
    this.#encode = encode;
    this.#notify = notify;
    addEventListener("storage", (event) => event.key === KEY && this.#catchUp().catch(() => {}));
    addEventListener("pagehide", () => this.#save());
    document.addEventListener("visibilitychange", () => this.#save());
    addEventListener("beforeunload", (event) => {
      void this.#save();
      if (this.#saved !== this.#changes && !this.#holds(this.#encode())) event.preventDefault();
    });
  }

  saveSoon(): void {
    this.#changes++;
    if (this.#timer === undefined) this.#deadline = performance.now() + LONGEST_WAIT_MS;
    clearTimeout(this.#timer);
    this.#timer = setTimeout(() => this.#save(), Math.min(PAUSE_MS, this.#deadline - performance.now()));
  }

  /** A small draft is in storage before its write has reported back. */
  #holds(text: string | undefined): boolean {
    try {
      return currentEntry() === text;
    } catch {
      return false;
    }
  }

  async #save(): Promise<void> {
    clearTimeout(this.#timer);
    this.#timer = undefined;
    const changes = this.#changes;
    const text = this.#saved === changes || this.#isWriting ? undefined : this.#encode();
    if (text === undefined) return;
    this.#isWriting = true;
    try {
      const entry = await write(text, known);
      if (entry === undefined) {
        // A tab that slept has missed the event. The app decides whether it may still save.
        await this.#catchUp();
        this.saveSoon();
        return;
      }
      known = entry;
      this.#saved = changes;
      if (this.#hasFailed) this.#notify("Recovered");
      this.#hasFailed = false;
      if (this.#changes !== changes) this.saveSoon();
    } catch {
      // Each time, so that a dismissed warning comes back with the next change that is not saved.
      this.#hasFailed = true;
      this.#notify("Failing");
    } finally {
      this.#isWriting = false;
    }
  }

  async #catchUp(): Promise<void> {
    if (currentEntry() === known) return;
    const text = await readNewest();
    if (text !== undefined) this.#notify({ ChangedElsewhere: text });
  }
}

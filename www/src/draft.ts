// The saved draft, which every tab of the site shares.

const KEY = "kubecompat.draft";
/** Megabytes of schemas are too many to write between keystrokes, so a save waits for a pause, but not for ever. */
const PAUSE_MS = 300;
const LONGEST_WAIT_MS = 5000;

/** Mirrors `DraftEvent` in src/ui/hooks/draft.rs. */
export type DraftEvent = "Failing" | "Recovered" | { ChangedElsewhere: string };

/** What this tab last read or wrote. */
let known: string | null = null;

/** Throws where storage is blocked. */
export function readDraft(): string | undefined {
  known = localStorage.getItem(KEY);
  return known ?? undefined;
}

export class DraftStore {
  readonly #encode: () => string | undefined;
  readonly #notify: (event: DraftEvent) => void;
  #timer: ReturnType<typeof setTimeout> | undefined;
  #deadline = 0;
  #failing = false;

  /** `encode` gives the text to save, or nothing while this tab must not save. */
  constructor(encode: () => string | undefined, notify: (event: DraftEvent) => void) {
    this.#encode = encode;
    this.#notify = notify;
    addEventListener("storage", (event) => event.key === KEY && this.#noticeChange());
    addEventListener("pagehide", () => this.#save());
    document.addEventListener("visibilitychange", () => this.#save());
  }

  saveSoon(): void {
    if (this.#timer === undefined) this.#deadline = performance.now() + LONGEST_WAIT_MS;
    clearTimeout(this.#timer);
    this.#timer = setTimeout(() => this.#save(), Math.min(PAUSE_MS, this.#deadline - performance.now()));
  }

  #save(): void {
    if (this.#timer === undefined) return;
    clearTimeout(this.#timer);
    this.#timer = undefined;
    const text = this.#encode();
    if (text === undefined) return;
    const wasFailing = this.#failing;
    try {
      // A tab that slept has missed the event. The app decides whether it may still save.
      if (this.#noticeChange()) {
        this.saveSoon();
        return;
      }
      localStorage.setItem(KEY, text);
      known = text;
      this.#failing = false;
    } catch {
      this.#failing = true;
    }
    // A dismissed notice does not come back with every keystroke.
    if (this.#failing !== wasFailing) this.#notify(this.#failing ? "Failing" : "Recovered");
  }

  #noticeChange(): boolean {
    const before = known;
    const text = readDraft();
    if (text === undefined || text === before) return false;
    this.#notify({ ChangedElsewhere: text });
    return true;
  }
}

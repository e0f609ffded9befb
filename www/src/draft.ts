// The saved draft, which every tab of the site shares.

const KEY = "kubecompat.draft";
/** Megabytes of schemas are too many to write at every keystroke. */
const DELAY_MS = 300;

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
    this.#timer ??= setTimeout(() => this.#save(), DELAY_MS);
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

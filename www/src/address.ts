// The address bar and the browser's history.

const CONTINUOUS = "textarea, .cm-content, input:is([type=range], [type=search])";

/** The URL of the site's directory, with its last slash. */
export function siteUrl(): string {
  return new URL(".", import.meta.url).href;
}

/** See `State::place`. An entry that a link has made has none. */
export function currentPlace(): number | undefined {
  return history.state?.place;
}

export class Address {
  /** The fragment that stands for what is on screen. */
  #current = "";
  /** The same, for the entry of the history that has no fragment. */
  #bare = "";
  #navigations: number | undefined;
  /** The control whose changes share one entry, while the user types or drags. */
  #source: Element | null = null;

  constructor(open: (entry: [fragment: string, place: number | undefined]) => void) {
    addEventListener("popstate", () => open([location.hash || this.#bare, currentPlace()]));
  }

  /**
   * A change of `navigations` means that the address led here, and stays as it is.
   * A new entry costs the browser more than an answer costs the engine, so one that `isAnswerDue` comes first.
   */
  follow(fragment: string, place: number | undefined, navigations: number, isAnswerDue: boolean): void {
    const isLedHere = navigations !== this.#navigations;
    if (isAnswerDue && !isLedHere) return;
    const before = this.#current;
    this.#current = fragment;
    this.#navigations = navigations;
    try {
      if (isLedHere) {
        this.#source = null;
        if (location.hash === "") this.#bare = fragment;
        history.replaceState({ place }, "");
      } else if (fragment !== before || place !== currentPlace()) {
        this.#record(before, fragment, place);
      }
    } catch {
      // Browsers limit how often the history may change. The next change catches up.
    }
  }

  #record(before: string, fragment: string, place: number | undefined): void {
    const source = document.activeElement?.closest(CONTINUOUS) ?? null;
    const isSameEntry = source !== null && source === this.#source;
    this.#source = source;
    if (isSameEntry) {
      history.replaceState({ place }, "", fragment);
      return;
    }
    // The entry that is left gets every setting, so that Back restores them all.
    if (location.hash !== before) history.replaceState(history.state, "", before);
    history.pushState({ place }, "", fragment);
  }
}

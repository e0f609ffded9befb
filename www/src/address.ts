// The address bar and the browser's history.

/** The URL of the site's directory, with its last slash. */
export function siteUrl(): string {
  return new URL(".", import.meta.url).href;
}

/** Puts a fragment, with its `#`, in the address bar without following it. Returns the address. */
export function showFragment(hash: string): string {
  history.replaceState(null, "", hash);
  return location.href;
}

export class Address {
  /** The fragment that stands for what is on screen. */
  #current = "";
  /** The same, for the entry of the history that has no fragment. */
  #bare = "";
  #navigations: number | undefined;
  /** The control whose changes share one entry, while the user types or drags. */
  #source: Element | null = null;

  constructor(open: (fragment: string) => void) {
    addEventListener("hashchange", () => open(location.hash || this.#bare));
  }

  /**
   * A change of `navigations` means that the address led here, and stays as it is.
   * A new entry costs the browser more than an answer costs the engine, so one that `isAnswerDue` comes first.
   */
  follow(fragment: string, navigations: number, isAnswerDue: boolean): void {
    if (isAnswerDue && navigations === this.#navigations) return;
    const before = this.#current;
    this.#current = fragment;
    if (navigations !== this.#navigations) {
      this.#navigations = navigations;
      this.#source = null;
      if (location.hash === "") this.#bare = fragment;
      return;
    }
    if (fragment === before) return;
    const source = document.activeElement?.closest("textarea, input[type=range]") ?? null;
    const isSameEntry = source !== null && source === this.#source;
    this.#source = source;
    try {
      // The entry that is left gets every setting, so that Back restores them all.
      const kept = isSameEntry ? fragment : before;
      if (location.hash !== kept) history.replaceState(null, "", kept);
      if (!isSameEntry) history.pushState(null, "", fragment);
    } catch {
      // Browsers limit how often the history may change. The next change catches up.
    }
  }
}

// The browser's services, in the shapes that the app needs.

const DRAFT_KEY = "kubecompat.draft";
/** The breakpoint of the style sheets. */
const narrowScreen = matchMedia("(max-width: 860px)");

/** Throws if storage is blocked. */
export function loadDraft(): string | null {
  return localStorage.getItem(DRAFT_KEY);
}

/** Throws if storage is blocked or full. */
export function saveDraft(draft: string): void {
  localStorage.setItem(DRAFT_KEY, draft);
}

/** Listens to an event until it is cancelled. */
export class Subscription {
  readonly #abort = new AbortController();

  constructor(target: EventTarget, event: string, listener: () => void) {
    target.addEventListener(event, () => listener(), { signal: this.#abort.signal });
  }

  cancel(): void {
    this.#abort.abort();
  }
}

export function isNarrow(): boolean {
  return narrowScreen.matches;
}

export function onWidthChange(listener: () => void): Subscription {
  return new Subscription(narrowScreen, "change", listener);
}

export function fragment(): string {
  return location.hash.slice(1);
}

export function onFragmentChange(listener: () => void): Subscription {
  return new Subscription(window, "hashchange", listener);
}

/** Puts a fragment, with its `#`, or none in the address bar without following it. Returns the address. */
export function showFragment(hash: string): string {
  const address = new URL(location.href);
  address.hash = hash;
  if (address.href !== location.href) history.replaceState(null, "", address);
  return address.href;
}

export async function copyText(text: string, done: (copied: boolean) => void): Promise<void> {
  try {
    // There is no clipboard on a page that is served over plain HTTP.
    await navigator.clipboard.writeText(text);
    done(true);
  } catch {
    done(false);
  }
}

export function downloadJson(name: string, text: string): void {
  const link = document.createElement("a");
  link.href = URL.createObjectURL(new Blob([text], { type: "application/json" }));
  link.download = name;
  link.click();
  URL.revokeObjectURL(link.href);
}

export function reveal(element: Element, block: ScrollLogicalPosition): void {
  element.scrollIntoView({ block });
}

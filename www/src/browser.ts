// The browser's services, in the shapes that the app needs.

import { describe } from "./engine/protocol";
import { fetchText } from "./site";

/** The text that an embed's host page gave. */
export function hostManifest(): string | undefined {
  return document.querySelector<HTMLMetaElement>('meta[name="kubecompat-manifest"]')?.content;
}

export function fetchLesson(id: string, done: (file: { Ok: string } | { Err: string }) => void): void {
  fetchText(`lessons/${encodeURIComponent(id)}.yaml`).then(
    (text) => done({ Ok: text }),
    (error: unknown) => done({ Err: describe(error) }),
  );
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

/** A strict Content-Security-Policy refuses the `style` attribute, and allows this. */
export function setStyle(element: HTMLElement, property: string, value: string): void {
  element.style.setProperty(property, value);
}

export function reveal(element: Element, block: ScrollLogicalPosition): void {
  // A frame would scroll its host too, while the reader is elsewhere.
  if (window.parent === window || document.hasFocus()) element.scrollIntoView({ block });
}

/** Scrolls its own list sideways, and nothing around it. */
export function revealInRow(element: HTMLElement): void {
  const row = element.closest("ol");
  const middle = (box: DOMRect) => box.left + box.width / 2;
  row?.scrollBy(middle(element.getBoundingClientRect()) - middle(row.getBoundingClientRect()), 0);
}

/** When a button has done its work and goes, the focus moves to what was around it, and not to the top of the page. */
export function holdFocus(button: Element): void {
  const around: HTMLElement[] = [];
  for (let parent = button.parentElement; parent !== null; parent = parent.parentElement) around.push(parent);
  const watch = new MutationObserver(() => {
    if (document.activeElement === button) return;
    watch.disconnect();
    const nearest = around.find((element) => element.isConnected && element.offsetParent !== null);
    if (document.activeElement !== document.body || nearest === undefined) return;
    if (!nearest.hasAttribute("tabindex")) nearest.tabIndex = -1;
    nearest.focus({ preventScroll: true });
  });
  watch.observe(document.body, { childList: true, subtree: true });
}

export function randomSeed(): number {
  return Math.floor(Math.random() * 2 ** 30);
}

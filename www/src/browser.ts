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

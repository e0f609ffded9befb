// The browser's services, in the shapes that the app needs.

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

/** A strict Content-Security-Policy refuses the `style` attribute, and allows this. */
export function setStyle(element: HTMLElement, property: string, value: string): void {
  element.style.setProperty(property, value);
}

export function reveal(element: Element, block: ScrollLogicalPosition): void {
  element.scrollIntoView({ block });
}

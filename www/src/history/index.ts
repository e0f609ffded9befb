// history.js, which defines <history-strip>. The app and the editor's hover both use it.

import { briefStrip, wholeStrip } from "./drawing";
import type { Strip } from "./strip";

const RELEASES = ".strip-rail button";

/**
 * `data-strip` is a strip as JSON. `data-form` is "whole", or "brief" or "named" for one that opens on a click.
 * A click on a release makes that the `value`, and fires `change`.
 */
class HistoryStrip extends HTMLElement {
  static observedAttributes = ["data-strip", "data-form"];
  value = "";
  #isOpen = false;

  constructor() {
    super();
    this.addEventListener("click", (event) => this.#click(event));
    this.addEventListener("keydown", (event) => this.#move(event));
  }

  attributeChangedCallback(): void {
    const { strip: json, form } = this.dataset;
    if (json === undefined || form === undefined) return;
    const strip: Strip = JSON.parse(json);
    const focused = this.contains(document.activeElement) ? document.activeElement : null;
    const brief = form !== "whole" && briefStrip(strip, form === "named");
    const whole = (!brief || this.#isOpen) && wholeStrip(strip);
    if (brief) brief.setAttribute("aria-expanded", String(this.#isOpen));
    this.replaceChildren(...[brief, whole].filter((drawn) => drawn !== false));

    // The strip is one stop for Tab, and keeps the focus when it is drawn anew.
    const releases = this.#releases();
    const named = (version: string | null | undefined) => releases.find((button) => button.value === version);
    const wasFocused = named(focused?.getAttribute("value"));
    (wasFocused ?? named(strip.current) ?? releases.at(-1))?.setAttribute("tabindex", "0");
    if (focused !== null) (wasFocused ?? (brief || undefined))?.focus({ preventScroll: true });
  }

  #releases(): HTMLButtonElement[] {
    return [...this.querySelectorAll<HTMLButtonElement>(RELEASES)];
  }

  #click({ target }: Event): void {
    const button = target instanceof Element ? target.closest("button") : null;
    if (button === null) return;
    if (button.matches(RELEASES)) {
      this.value = button.value;
      // It stays open if another history comes before it on that release.
      this.#isOpen = true;
      this.dispatchEvent(new Event("change", { bubbles: true }));
    } else {
      this.#isOpen = !this.#isOpen;
      this.attributeChangedCallback();
    }
  }

  #move(event: KeyboardEvent): void {
    const shown = this.#releases().filter((button) => button.offsetWidth > 0);
    const at = shown.indexOf(event.target as HTMLButtonElement);
    const places: Record<string, number> = {
      ArrowLeft: at - 1,
      ArrowRight: at + 1,
      Home: 0,
      End: shown.length - 1,
    };
    const next = shown[places[event.key] ?? -1];
    if (at < 0 || next === undefined || event.altKey) return;
    event.preventDefault();
    for (const button of this.#releases()) button.tabIndex = button === next ? 0 : -1;
    next.focus();
  }
}

if (customElements.get("history-strip") === undefined) customElements.define("history-strip", HistoryStrip);

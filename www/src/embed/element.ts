// `<kubecompat-playground>`: shows its children until it nears the viewport and its frame has started.
// A classic script, so that another origin can load it without CORS. Styles are set through the CSSOM, which
// a Content-Security-Policy allows.

import { type Peer, receive, send, type Theme, type ToHost } from "./messages";

const NAME = "kubecompat-playground";
const PARAMETERS = ["release", "emulate", "min-compatibility", "validation", "view", "lesson", "controls"];
const MAX_HEIGHT = 4000;

const script = (document.currentScript ??
  document.querySelector('script[src$="/embed.js"]')) as HTMLScriptElement;
const site = new URL("index.html", script.src);

class Playground extends HTMLElement {
  static observedAttributes = ["theme"];

  readonly #slot = document.createElement("slot");
  readonly #frame = document.createElement("iframe");
  readonly #root = this.attachShadow({ mode: "open" });
  #connection: AbortController | undefined;

  connectedCallback(): void {
    this.style.display ||= "block";
    this.#slot.hidden = false;
    this.#root.replaceChildren(this.#slot);
    this.#connection = new AbortController();
    const { signal } = this.#connection;
    const nearness = new IntersectionObserver(
      (entries) => {
        if (!entries.some((entry) => entry.isIntersecting)) return;
        nearness.disconnect();
        // Its children may not all have been parsed yet.
        if (document.readyState === "loading")
          addEventListener("DOMContentLoaded", () => this.#load(signal), { signal });
        else this.#load(signal);
      },
      { rootMargin: "300px" },
    );
    nearness.observe(this);
    signal.onabort = () => nearness.disconnect();
  }

  disconnectedCallback(): void {
    this.#connection?.abort();
  }

  attributeChangedCallback(): void {
    this.#followTheme();
  }

  get #peer(): Peer {
    return { window: this.#frame.contentWindow, origin: site.origin };
  }

  #load(signal: AbortSignal): void {
    const frame = this.#frame;
    frame.title = this.title || "kubecompat playground";
    frame.allow = "clipboard-write";
    frame.style.cssText = "display:block;width:100%;height:0;border:0;visibility:hidden";
    frame.src = `${site.href}#${this.#fragment()}`;
    addEventListener("message", (event) => this.#hear(receive<ToHost>(this.#peer, event)), { signal });

    // Generators switch themes by an attribute of the root or the body, some with a transition.
    const changes = new MutationObserver(this.#followTheme);
    for (const element of [document.documentElement, document.body])
      changes.observe(element, { attributes: true });
    signal.addEventListener("abort", () => changes.disconnect());
    matchMedia("(prefers-color-scheme: dark)").addEventListener("change", this.#followTheme, { signal });
    addEventListener("transitionend", (event) => event.propertyName === "color" && this.#followTheme(), {
      signal,
    });
    this.#root.append(frame);
  }

  #fragment(): string {
    const pairs: [string, string | null][] = [
      ["v", "1"],
      ["embed", "1"],
      ["host", origin],
      ["theme", this.#theme()],
      ["readonly", this.hasAttribute("readonly") ? "1" : null],
      ["s", this.getAttribute("scenario")],
      ...PARAMETERS.map((name): [string, string | null] => [name, this.getAttribute(name)]),
    ];
    const encode = (value: string) => encodeURIComponent(value).replaceAll("%2C", ",");
    return pairs.flatMap(([name, value]) => (value === null ? [] : `${name}=${encode(value)}`)).join("&");
  }

  #hear(message: ToHost | undefined): void {
    if (message?.type === "hello") {
      send(this.#peer, { type: "start", manifest: this.#manifest(), theme: this.#theme() });
    } else if (message?.type === "height" && message.pixels > 0) {
      this.#frame.style.height = `${Math.min(message.pixels, MAX_HEIGHT)}px`;
      this.#frame.style.visibility = "";
      this.#slot.hidden = true;
    }
  }

  #manifest(): string | null {
    if (this.hasAttribute("scenario") || this.hasAttribute("lesson")) return null;
    // A highlighter may put line numbers in an earlier `pre`, and a button beside the `code`.
    const pre = [...this.querySelectorAll("pre")].pop();
    return (pre?.querySelector("code") ?? pre)?.textContent ?? null;
  }

  readonly #followTheme = (): void => {
    if (this.#frame.isConnected) send(this.#peer, { type: "theme", theme: this.#theme() });
  };

  /** Light text means a dark page, whatever the generator calls its themes. */
  #theme(): Theme {
    const chosen = this.getAttribute("theme");
    if (chosen === "light" || chosen === "dark") return chosen;
    // A canvas reads every syntax for colours.
    const canvas = document.createElement("canvas").getContext("2d");
    if (canvas === null) return "light";
    canvas.fillStyle = getComputedStyle(this).color;
    canvas.fillRect(0, 0, 1, 1);
    const [red = 0, green = 0, blue = 0] = canvas.getImageData(0, 0, 1, 1).data;
    return 0.3 * red + 0.6 * green + 0.1 * blue > 128 ? "dark" : "light";
  }
}

if (customElements.get(NAME) === undefined) customElements.define(NAME, Playground);

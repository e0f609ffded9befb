// `<kubecompat-playground>`: shows its children until it nears the viewport and its frame has started.
// A classic script, so that another origin can load it without CORS. Styles are set through the CSSOM, which
// a Content-Security-Policy allows.

import { manifestIn, reclaimCodeBlock } from "./manifest";
import { type Peer, receive, send, type Theme, type ToHost, themeNamed } from "./messages";

// A host's own `const URL` or `const origin` would hide the global of that name.
const { URL, addEventListener, customElements, getComputedStyle } = window;
/** A `var origin` replaces even the property. But only that is right in a file, or in a frame's `srcdoc`. */
const origin = location.protocol.startsWith("http") ? location.origin : window.origin;

const NAME = "kubecompat-playground";
const PARAMETERS = [
  "release",
  "emulate",
  "min-compatibility",
  "admission",
  "validation",
  "view",
  "lesson",
  "controls",
  "step",
  "object",
  "stage",
  "read-as",
  "search",
  "api",
  "only",
  "plan",
  "emulated-versions",
  "raw",
  "field",
];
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
        // Its children may not all have been parsed yet.
        if (document.readyState === "loading")
          addEventListener("DOMContentLoaded", () => this.#show(signal), { signal });
        else this.#show(signal);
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

  #show(signal: AbortSignal): void {
    // A hidden element is not told when its colour changes.
    if (this.#frame.isConnected) this.#followTheme();
    else this.#load(signal);
  }

  #load(signal: AbortSignal): void {
    reclaimCodeBlock(this);
    const frame = this.#frame;
    frame.title = this.title || "kubecompat playground";
    frame.allow = "clipboard-write";
    frame.style.cssText = "display:block;width:100%;height:0;border:0;visibility:hidden";
    frame.src = `${site.href}#${this.#fragment()}`;
    addEventListener("message", (event) => this.#hear(receive<ToHost>(this.#peer, event)), { signal });
    // The frame inherits the text's colour, so this ends after any change of theme, wherever it was made.
    frame.style.transition = "color 1ms";
    frame.ontransitionend = this.#followTheme;
    this.#root.append(frame);
  }

  #fragment(): string {
    const theme = this.getAttribute("theme");
    const pairs: [string, string | null][] = [
      ["v", "1"],
      ["embed", "1"],
      ["host", origin],
      // A bad value is passed on, for the frame to name.
      ["theme", theme && !themeNamed(theme) ? theme : this.#theme()],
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
    return this.hasAttribute("scenario") || this.hasAttribute("lesson") ? null : manifestIn(this);
  }

  readonly #followTheme = (): void => {
    if (this.#frame.isConnected) send(this.#peer, { type: "theme", theme: this.#theme() });
  };

  /** Light text means a dark page, whatever the generator calls its themes. */
  #theme(): Theme {
    const chosen = themeNamed(this.getAttribute("theme"));
    if (chosen) return chosen;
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

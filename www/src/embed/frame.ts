// The frame's side of an embed. The app reads what this puts in the document.

import { type Peer, receive, send, type ToFrame, themeNamed } from "./messages";

const parameters = new URLSearchParams(location.hash.slice(1));
const hostOrigin = parameters.get("host");

export const isEmbedded = parameters.get("embed") === "1";

/** A plain iframe names no host, and exchanges no messages. */
const host: Peer | undefined =
  parent !== window && hostOrigin !== null ? { window: parent, origin: hostOrigin } : undefined;

/** Resolves when the app may start. */
export function prepareFrame(): Promise<void> {
  document.documentElement.dataset.embed = "";
  showTheme(parameters.get("theme"));
  if (host === undefined) return Promise.resolve();
  return new Promise((resolve) => {
    addEventListener("message", (event) => {
      const message = receive<ToFrame>(host, event);
      if (message === undefined) return;
      showTheme(message.theme);
      if (message.type !== "start") return;
      if (typeof message.manifest === "string") offerManifest(message.manifest);
      resolve();
    });
    send(host, { type: "hello" });
  });
}

/** The first report tells the host that the app has started. */
export function reportHeights(): void {
  if (host === undefined) return;
  let reported = 0;
  let timer: number | undefined;
  const report = () => {
    timer = undefined;
    const pixels = Math.ceil(document.body.getBoundingClientRect().height);
    if (pixels !== reported) send(host, { type: "height", pixels });
    reported = pixels;
  };
  const reportSoon = () => {
    if (timer === undefined) timer = setTimeout(report, 50);
  };
  new ResizeObserver(report).observe(document.body);
  // A browser pauses that observer in a frame that is hidden or off screen.
  new MutationObserver(reportSoon).observe(document.body, { childList: true, subtree: true });
  reportSoon();
}

function showTheme(name: unknown): void {
  const theme = themeNamed(name);
  // theme.css sets `color-scheme` by this.
  if (theme) document.documentElement.dataset.theme = theme;
}

function offerManifest(content: string): void {
  document.head.append(
    Object.assign(document.createElement("meta"), { name: "kubecompat-manifest", content }),
  );
}

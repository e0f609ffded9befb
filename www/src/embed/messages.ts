// What passes between a host page and its frame. docs/embed.md describes it.

const VERSION = 1;

export type Theme = "light" | "dark";

export function themeNamed(name: unknown): Theme | undefined {
  const theme = String(name).toLowerCase();
  return theme === "light" || theme === "dark" ? theme : undefined;
}

export type ToHost = { type: "hello" } | { type: "height"; pixels: number };
export type ToFrame =
  { type: "start"; manifest: string | null; theme: Theme } | { type: "theme"; theme: Theme };

/** The other window, and the origin that it must have. */
export interface Peer {
  window: Window | null;
  origin: string;
}

export function send(peer: Peer, message: ToHost | ToFrame): void {
  // A page that is opened from a file has no origin to name.
  peer.window?.postMessage({ kubecompat: VERSION, ...message }, peer.origin === "null" ? "*" : peer.origin);
}

/** The message, if it is the peer's and of our version. Its fields are not checked. */
export function receive<Message>(peer: Peer, event: MessageEvent): Message | undefined {
  const isPeers = event.source !== null && event.source === peer.window && event.origin === peer.origin;
  return isPeers && event.data?.kubecompat === VERSION ? event.data : undefined;
}

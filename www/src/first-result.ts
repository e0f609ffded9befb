// Holds back every download that the first result can do without. An event carries the news between the bundles.

const EVENT = "kubecompat-first-result";
const FRAME_MS = 20;

/** A failure counts too. */
export const firstResult = new Promise((resolve) => addEventListener(EVENT, resolve, { once: true }));

export function announceFirstResult(): void {
  setTimeout(() => dispatchEvent(new Event(EVENT)), FRAME_MS);
}

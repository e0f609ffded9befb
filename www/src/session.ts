// What this tab keeps over a reload. src/app/model/session.rs says what that is.

const KEY = "kubecompat.session";

export function readSession(): string | undefined {
  try {
    return sessionStorage.getItem(KEY) ?? undefined;
  } catch {
    return undefined;
  }
}

/** Writes it when the tab is left, and has the browser ask first if that fails, or if a closed tab would cost work. */
export function keepSession(encode: () => string | undefined, isAtRisk: () => boolean): void {
  const write = (event: Event) => {
    const text = encode();
    if (isAtRisk()) event.preventDefault();
    try {
      sessionStorage.removeItem(KEY);
      if (text !== undefined) sessionStorage.setItem(KEY, text);
    } catch {
      if (text !== undefined) event.preventDefault();
    }
  };
  addEventListener("beforeunload", write);
  addEventListener("pagehide", write);
  document.addEventListener("visibilitychange", write);
}

import { importAfresh } from "../modules";
import { fetchText } from "../site";

export const TIMELINE = "releases/timeline.json";

let canDraw = false;

/** The text of the timeline, once all that draws it has come too. */
export async function fetchHistories(): Promise<string> {
  return (await Promise.all([fetchText(TIMELINE), canDraw || fetchDrawing()]).catch(stopAwaiting))[0];
}

async function fetchDrawing(): Promise<void> {
  const link = Object.assign(document.createElement("link"), { rel: "stylesheet", href: "strips.css" });
  const styles = new Promise((onload, onerror) =>
    document.head.append(Object.assign(link, { onload, onerror })),
  );
  try {
    await Promise.all([styles, importAfresh(new URL("history.js", import.meta.url))]);
    canDraw = true;
  } catch (error) {
    link.remove();
    throw error;
  }
}

function stopAwaiting(error: unknown): never {
  document.documentElement.style.setProperty("--awaited", "none");
  throw error;
}

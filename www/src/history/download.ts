import { importAfresh } from "../modules";
import { fetchText } from "../site";

export const TIMELINE = "releases/timeline.json";

/** The text of the timeline, once all that draws it has come too. */
export async function fetchHistories(): Promise<string> {
  const link = Object.assign(document.createElement("link"), { rel: "stylesheet", href: "strips.css" });
  const styles = new Promise((onload, onerror) =>
    document.head.append(Object.assign(link, { onload, onerror })),
  );
  const script = importAfresh(new URL("history.js", import.meta.url));
  try {
    return (await Promise.all([fetchText(TIMELINE), styles, script]))[0];
  } catch (error) {
    link.remove();
    document.documentElement.style.setProperty("--awaited", "none");
    throw error;
  }
}

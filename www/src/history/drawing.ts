// A strip as elements, in its two sizes. The styles are in www/styles/history.css.

import { element } from "../element";
import { type Part, type Run, range, releasesOf, type Strip } from "./strip";

function withAttributes(made: HTMLElement, attributes: Record<string, string>): HTMLElement {
  for (const [name, value] of Object.entries(attributes)) made.setAttribute(name, value);
  return made;
}

function sized(made: HTMLElement, run: Run): HTMLElement {
  made.style.setProperty("--releases", String(releasesOf(run).length));
  return made;
}

/** A button that shows the shape of a history, and its shortest answer. */
export function briefStrip(strip: Strip, isNamed: boolean): HTMLElement {
  const bars = strip.runs.map((run) => sized(element("span", `state-${run.state}`), run));
  const button = element(
    "button",
    strip.is_plain ? "strip-brief plain" : "strip-brief",
    isNamed && element("code", "strip-subject", strip.subject),
    isNamed && element("span", "strip-summary", strip.summary),
    element("span", "strip-answer", strip.brief),
    element("span", "strip-bars", ...bars),
  );
  const name = `History of ${strip.subject}: ${strip.brief}. ${strip.summary}`;
  return withAttributes(button, { type: "button", title: strip.summary, "aria-label": name });
}

/** Every release is a button, with its version as its value. */
export function wholeStrip(strip: Strip): HTMLElement {
  const captions = new Map<Part, HTMLElement>();
  const explain = (shown: Part | undefined) => {
    for (const [part, caption] of captions) caption.classList.toggle("shown", part === shown);
  };
  const parts = strip.runs.flatMap((run) => run.parts);
  const resting = parts.find((part) => part.releases.includes(strip.current)) ?? parts.at(-1);
  const drawRun = (run: Run) => {
    const buttons = run.parts.flatMap((part) => {
      captions.set(
        part,
        element("p", "", element("strong", "", range(strip, part.releases)), ` ${part.detail}`),
      );
      return part.releases.map((release) => {
        const button = releaseButton(strip, run, part, release);
        for (const type of ["pointerenter", "focus"]) button.addEventListener(type, () => explain(part));
        return button;
      });
    });
    // A narrow strip has room only for "on", "off" and "locked".
    const [word, rest] = run.word.split(/(?= by default$| on$)/);
    const band = element(
      "div",
      "strip-band",
      element("span", "strip-word", word, rest && element("span", "strip-rest", rest)),
      element("span", "strip-stage", element("span", "symbol"), run.stage),
    );
    band.setAttribute("aria-hidden", "true");
    return sized(
      element("div", `strip-run state-${run.state}`, band, element("div", "strip-rail", ...buttons)),
      run,
    );
  };
  const runs = withAttributes(element("div", "strip-runs", ...strip.runs.map(drawRun)), {
    role: "toolbar",
    "aria-label": `${strip.subject} in each release`,
  });
  for (const type of ["pointerleave", "focusout"]) runs.addEventListener(type, () => explain(resting));
  explain(resting);
  const head = element(
    "p",
    "strip-head",
    element("code", "strip-subject", strip.subject),
    element("span", "strip-summary", strip.summary),
    strip.binary !== strip.current &&
      element("span", "strip-server", `${strip.binary} emulating ${strip.current}`),
  );
  return element("div", "strip-whole", head, runs, element("div", "strip-captions", ...captions.values()));
}

function releaseButton(strip: Strip, run: Run, part: Part, release: string): HTMLElement {
  const isPreview = strip.previews.includes(release);
  const stage = run.stage && ` (${run.stage})`;
  const button = element(
    "button",
    isPreview ? "preview" : "",
    element("span", "", release, isPreview && element("small", "", " preview")),
  );
  return withAttributes(button, {
    type: "button",
    value: release,
    tabindex: "-1",
    title: `Open ${range(strip, [release])} with default flags`,
    "aria-label": `${button.textContent}: ${run.word}${stage}, ${part.detail}`,
    "aria-current": String(release === strip.current),
  });
}

// What a hover, or the panel beside a completion, shows. Its styles are in www/styles/hints.css.

import { element } from "../element";
import type { HintEntry } from "../engine/protocol";

interface CardOptions {
  /** Without it the card has no button. */
  onRemedy?: (remedy: unknown) => void;
  onRelease?: (version: string) => void;
  omitsReason?: boolean;
}

export function hintCard(
  entry: HintEntry,
  { onRemedy, onRelease, omitsReason }: CardOptions = {},
): HTMLElement {
  const { label, detail, required, values, description, stage, inert, unverified, history } = entry;
  const reason = omitsReason ? undefined : inert;
  const remedy = reason?.remedy;
  return element(
    "div",
    "hint-card",
    element(
      "div",
      "hint-head",
      element("code", "name", label),
      detail && element("code", "type", detail),
      required && element("span", "badge", "required"),
      stage && element("span", "badge accent", stage.name),
      inertBadge(entry),
      unverified && element("span", "badge", "unverified"),
    ),
    reason && element("p", "why-inert", sentence(reason.reason)),
    remedy && onRemedy && button(remedy.label, () => onRemedy(remedy)),
    !inert && stage && element("p", "quiet", stage.reason),
    unverified && element("p", "quiet", "Whether a gate guards this field could not be measured."),
    history && onRelease && strip(history, onRelease),
    values.length > 0 && element("code", "values", values.join(" | ")),
    description && element("p", "prose", description.text),
    description?.source && element("p", "quiet", `Description from ${description.source}.`),
  );
}

export function inertBadge({ inert }: HintEntry): HTMLElement | null {
  return inert ? element("span", "badge inert", element("span", "symbol tone-dropped"), "inert") : null;
}

function strip(history: string, onRelease: (version: string) => void): HTMLElement {
  const made = element("history-strip", "") as HTMLElement & { value: string };
  Object.assign(made.dataset, { strip: history, form: "whole" });
  made.addEventListener("change", () => onRelease(made.value));
  return made;
}

function sentence(clause: string): string {
  return `${clause.charAt(0).toUpperCase()}${clause.slice(1)}.`;
}

function button(label: string, onClick: () => void): HTMLElement {
  const made = element("button", "button remedy", label);
  made.addEventListener("click", onClick);
  return made;
}

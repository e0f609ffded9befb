// Completion and hover. The engine decides what to offer; this only asks it and applies the choice.

import {
  acceptCompletion,
  autocompletion,
  type Completion,
  type CompletionContext,
  type CompletionResult,
  currentCompletions,
  pickedCompletion,
  selectedCompletionIndex,
  setSelectedCompletion,
} from "@codemirror/autocomplete";
import { forEachDiagnostic } from "@codemirror/lint";
import type { EditorState, Extension } from "@codemirror/state";
import {
  activateHover,
  closeHoverTooltips,
  EditorView,
  hasHoverTooltips,
  hoverTooltip,
  keymap,
  type Tooltip,
} from "@codemirror/view";
import type { Hint, HintEntry, HintSource } from "../engine/protocol";
import { hintCard, inertBadge } from "./hint-card";

interface Option extends Completion {
  entry: HintEntry;
}

/** What the buttons of a hover ask of the app. */
export type Choice = { RemedyChosen: unknown } | { ReleaseChosen: string };

/** Within a name, or where a value or a list item begins. */
const INVITES_COMPLETION = /[\w./]$|[:-] $/;
const NAME = /^[\w./]*$/;
const REQUIRED_BOOST = 50;

export function hints(source: HintSource, choose: (choice: Choice) => void): Extension {
  return [
    autocompletion({
      override: [(context) => complete(source, context)],
      activateOnCompletion: (option) => (option as Option).entry.leads_on,
      icons: false,
      selectOnOpen: false,
      maxRenderedOptions: 200,
      addToOptions: [{ position: 60, render: (option) => inertBadge((option as Option).entry) }],
    }),
    hoverTooltip((view, position, side) => hover(source, view, position - (side < 0 ? 1 : 0), choose), {
      hideOnChange: true,
    }),
    // A value may be whole though the list lacks it, so Enter takes one only after the user has picked it.
    EditorView.updateListener.of(({ view }) => selectFirst(view, ({ insert }) => insert.includes(":"))),
    keymap.of([
      { key: "Tab", run: acceptFirst },
      { key: "F1", run: hoverAtCursor },
      { key: "Escape", run: closeHover },
    ]),
  ];
}

function selectFirst(view: EditorView, isSafe: (entry: HintEntry) => boolean): void {
  const [first] = currentCompletions(view.state) as Option[];
  if (first !== undefined && selectedCompletionIndex(view.state) === null && isSafe(first.entry))
    view.dispatch({ effects: setSelectedCompletion(0) });
}

function acceptFirst(view: EditorView): boolean {
  selectFirst(view, () => true);
  return acceptCompletion(view);
}

async function complete(source: HintSource, context: CompletionContext): Promise<CompletionResult | null> {
  const { state, pos, explicit } = context;
  if (!explicit && !context.matchBefore(INVITES_COMPLETION)) return null;
  const hint = await source.hint("Completion", state.doc.toString(), pos);
  if (hint === undefined) return null;
  // Enter after a value that is typed in full should start a new line.
  const isComplete = (typed: string) => hint.entries.some((entry) => entry.insert === typed);
  if (!explicit && isComplete(state.sliceDoc(hint.from, pos))) return null;
  return {
    from: hint.from,
    options: hint.entries.map((entry, index) => option(entry, index, state.sliceDoc(pos, hint.to))),
    validFor: (typed) => NAME.test(typed) && !isComplete(typed),
  };
}

/** `after` is the rest of the word at the cursor. It goes only if the completion writes it again. */
function option(entry: HintEntry, index: number, after: string): Option {
  const tail = entry.insert.endsWith(after) || entry.label.endsWith(after) ? after.length : 0;
  const hasMoreToSay = entry.description || entry.inert || entry.stage || entry.values.length > 0;
  return {
    entry,
    label: entry.label,
    detail: entry.required ? `${entry.detail}, required` : entry.detail,
    sortText: String(index).padStart(4, "0"),
    boost: entry.required ? REQUIRED_BOOST : 0,
    ...(hasMoreToSay && { info: () => hintCard(entry) }),
    apply: (view, completion, from, to) =>
      view.dispatch({
        changes: { from, to: Math.min(to + tail, view.state.doc.length), insert: entry.insert },
        selection: { anchor: from + entry.insert.length },
        annotations: pickedCompletion.of(completion),
        userEvent: "input.complete",
        scrollIntoView: true,
      }),
  };
}

async function hover(
  source: HintSource,
  view: EditorView,
  offset: number,
  choose: (choice: Choice) => void,
): Promise<Tooltip | null> {
  const { doc } = view.state;
  const hint = await source.hint("Hover", doc.toString(), Math.max(offset, 0));
  const entry = hint?.entries[0];
  if (hint === undefined || entry === undefined || view.state.doc !== doc) return null;
  const finish = (choice: Choice) => {
    choose(choice);
    closeHover(view);
    view.focus();
  };
  const onRemedy = (remedy: unknown) => finish({ RemedyChosen: remedy });
  const onRelease = (version: string) => finish({ ReleaseChosen: version });
  const omitsReason = problemSays(view.state, hint, entry.inert?.reason);
  return {
    pos: hint.from,
    end: hint.to,
    create: () => ({ dom: hintCard(entry, { onRemedy, onRelease, omitsReason }) }),
  };
}

/** The problems of a place share its tooltip. */
function problemSays(state: EditorState, hint: Hint, reason: string | undefined): boolean {
  let isSaid = false;
  forEachDiagnostic(state, ({ message }, from, to) => {
    isSaid ||= reason !== undefined && from <= hint.from && hint.to <= to && message.includes(reason);
  });
  return isSaid;
}

function hoverAtCursor(view: EditorView): boolean {
  const { head } = view.state.selection.main;
  const side = /\w/.test(view.state.sliceDoc(head, head + 1)) ? 1 : -1;
  activateHover(view, head, side, {
    until: (transaction) => transaction.docChanged || !!transaction.selection,
  });
  return true;
}

function closeHover(view: EditorView): boolean {
  const isOpen = hasHoverTooltips(view.state);
  if (isOpen) view.dispatch({ effects: closeHoverTooltips });
  return isOpen;
}

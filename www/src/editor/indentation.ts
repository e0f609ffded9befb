// Enter and Tab in YAML. They go by the line alone, so they work in a manifest that does not parse.

import { indentWithTab } from "@codemirror/commands";
import type { Extension } from "@codemirror/state";
import { EditorView, keymap } from "@codemirror/view";

const MARGIN = /^ *(?:- +)*/;
const OPENS_LEVEL = /^[^#]*:(?: +[|>][+-]?)?(?: +#.*| *)$/;
const HAS_KEY = /:(?: |$)/;

function newLine(view: EditorView): boolean {
  const { state } = view;
  const { from, to } = state.selection.main;
  const line = state.doc.lineAt(from);
  const before = state.sliceDoc(line.from, from);
  // Between brackets the usual command does better.
  if (state.readOnly || /[[{]\s*$/.test(before)) return false;
  // After a scalar in a list comes another item, and after `- key: value` another key.
  const column = before.match(HAS_KEY.test(before) ? MARGIN : /^ */)?.[0].length ?? 0;
  const insert = `\n${" ".repeat(column + (OPENS_LEVEL.test(before) ? 2 : 0))}`;
  const spaces = before.trim() === "" ? 0 : state.sliceDoc(to, state.doc.lineAt(to).to).search(/[^ ]|$/);
  view.dispatch({
    changes: { from, to: to + spaces, insert },
    selection: { anchor: from + insert.length },
    scrollIntoView: true,
    userEvent: "input",
  });
  return true;
}

export const indentation: Extension = [
  // CodeMirror lets a Tab that follows Escape move the focus.
  keymap.of([{ key: "Enter", run: newLine }, indentWithTab]),
  EditorView.contentAttributes.of({
    "aria-description": "Tab indents. To leave, press Escape and then Tab.",
  }),
];

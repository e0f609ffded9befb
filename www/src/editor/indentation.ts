// Enter and Tab in YAML. They go by the line, so they work in a manifest that does not parse.

import { indentWithTab } from "@codemirror/commands";
import { syntaxTree } from "@codemirror/language";
import type { Extension } from "@codemirror/state";
import { EditorView, keymap } from "@codemirror/view";

/** How long after Escape a Tab leaves the editor. */
const ESCAPE_MS = 2000;
const MARGIN = /^ *(?:- +)*/;
const OPENS_LEVEL = /^[^#]*:(?: +&\S+)?(?: +[|>][+-]?)?(?: +#.*| *)$/;
const HAS_KEY = /^[^[{]*:(?: |$)/;

function newLine(view: EditorView): boolean {
  const { state } = view;
  const { from, to } = state.selection.main;
  const line = state.doc.lineAt(from);
  const before = state.sliceDoc(line.from, from);
  // Between brackets the usual command does better.
  if (state.readOnly || /[[{]\s*$/.test(before)) return false;
  const isText = syntaxTree(state).resolveInner(from, -1).name === "BlockLiteralContent";
  // After a scalar in a list comes another item, and after `- key: value` another key.
  const column = before.match(!isText && HAS_KEY.test(before) ? MARGIN : /^ */)?.[0].length ?? 0;
  const insert = `\n${" ".repeat(column + (!isText && OPENS_LEVEL.test(before) ? 2 : 0))}`;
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
  // CodeMirror does this itself only if nothing else has a use for the Escape.
  EditorView.domEventObservers({
    keydown: ({ key }, view) => key === "Escape" && view.setTabFocusMode(ESCAPE_MS),
  }),
  keymap.of([{ key: "Enter", run: newLine }, indentWithTab]),
  EditorView.contentAttributes.of({
    "aria-description": "Tab indents. To leave, press Escape and then Tab.",
  }),
];

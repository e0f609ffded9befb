// What the manifest editor and the JSON viewer share. Their colours are in www/styles/editor.css.

import { defaultKeymap } from "@codemirror/commands";
import { HighlightStyle, syntaxHighlighting } from "@codemirror/language";
import { searchKeymap } from "@codemirror/search";
import type { Extension } from "@codemirror/state";
import { EditorView, highlightSpecialChars, keymap, lineNumbers } from "@codemirror/view";
import { tags } from "@lezer/highlight";

const tokens = HighlightStyle.define([
  { tag: tags.propertyName, class: "token-key" },
  { tag: tags.string, class: "token-string" },
  { tag: [tags.number, tags.bool, tags.null, tags.labelName, tags.typeName], class: "token-literal" },
  { tag: [tags.comment, tags.meta, tags.punctuation], class: "token-quiet" },
]);

// In a document CodeMirror styles itself with a <style> element, which a strict Content-Security-Policy refuses.
// In a shadow root it adopts a style sheet, and notes that on the root. So the document gets a copy of that note.
const shadow = document.createElement("div").attachShadow({ mode: "open" });
new EditorView({ root: shadow }).destroy();
Object.assign(document, shadow);

export function commonExtensions(label: string): Extension {
  return [
    lineNumbers(),
    highlightSpecialChars(),
    syntaxHighlighting(tokens),
    keymap.of([...defaultKeymap, ...searchKeymap]),
    // Checkers do not count editable text as a way into a region that scrolls.
    EditorView.contentAttributes.of({ "aria-label": label, tabindex: "0" }),
  ];
}

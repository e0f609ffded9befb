import { json } from "@codemirror/lang-json";
import { EditorState } from "@codemirror/state";
import { EditorView } from "@codemirror/view";
import { commonExtensions } from "./common";

/** Read-only JSON. Only the lines in sight are drawn, so a document of megabytes is no burden. */
export class JsonViewer {
  readonly #view: EditorView;

  constructor(parent: Element, label: string, text: string) {
    this.#view = new EditorView({
      parent,
      doc: text,
      extensions: [commonExtensions(label), json(), EditorState.readOnly.of(true), EditorView.lineWrapping],
    });
  }

  setText(text: string): void {
    this.#view.dispatch({ changes: { from: 0, to: this.#view.state.doc.length, insert: text } });
  }

  destroy(): void {
    this.#view.destroy();
  }
}

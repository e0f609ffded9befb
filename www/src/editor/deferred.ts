// The editors as the app sees them. Until CodeMirror has come, plain text stands in and calls are kept.

import { firstResult } from "../first-result";
import { importAfresh } from "../modules";
import type * as Bundle from "./index";
import type { Edit, Problem } from "./yaml-editor";

let bundle: typeof Bundle | undefined;
let isAskedFor = false;
const waiting = new Set<{ takeOver(bundle: typeof Bundle): void; offerRetry(): void }>();

function fetchBundle(): void {
  if (isAskedFor) return;
  isAskedFor = true;
  importAfresh<typeof Bundle>(new URL("editor.js", import.meta.url)).then(
    (arrived) => {
      bundle = arrived;
      for (const editor of waiting) editor.takeOver(arrived);
    },
    () => {
      isAskedFor = false;
      for (const editor of waiting) editor.offerRetry();
    },
  );
}

function element(tag: string, className: string, text = ""): HTMLElement {
  return Object.assign(document.createElement(tag), { className, textContent: text });
}

class Deferred<Editor extends { destroy(): void }> {
  readonly #make: (bundle: typeof Bundle, text: string) => Editor;
  readonly #parent: Element;
  readonly #standIn = element("div", "stand-in");
  readonly #text = element("pre", "");
  /** The last call of each kind. The text has not changed in between, so the earlier ones are outdated. */
  readonly #calls = new Map<string, (editor: Editor) => void>();
  #editor: Editor | undefined;

  constructor(parent: Element, text: string, make: (bundle: typeof Bundle, text: string) => Editor) {
    this.#make = make;
    this.#parent = parent;
    if (bundle !== undefined) {
      this.#editor = make(bundle, text);
      return;
    }
    this.#text.textContent = text;
    this.#text.tabIndex = 0;
    this.#text.addEventListener("focus", fetchBundle);
    this.#standIn.append(this.#text);
    parent.append(this.#standIn);
    waiting.add(this);
    void firstResult.then(fetchBundle);
  }

  takeOver(bundle: typeof Bundle): void {
    const hadFocus = this.#standIn.contains(document.activeElement);
    this.destroy();
    this.#editor = this.#make(bundle, this.#text.textContent ?? "");
    for (const call of this.#calls.values()) call(this.#editor);
    if (hadFocus) this.#parent.querySelector<HTMLElement>(".cm-content")?.focus();
  }

  offerRetry(): void {
    const [notice, retry] = [
      element("p", "", "The editor could not be downloaded. "),
      element("button", "button", "Retry"),
    ];
    retry.addEventListener("click", fetchBundle);
    notice.append(retry);
    this.#standIn.querySelector("p")?.remove();
    this.#standIn.prepend(notice);
  }

  destroy(): void {
    waiting.delete(this);
    this.#standIn.remove();
    this.#editor?.destroy();
  }

  protected call(kind: string, call: (editor: Editor) => void): void {
    if (this.#editor === undefined) this.#calls.set(kind, call);
    else call(this.#editor);
  }

  protected replace(text: string, call: (editor: Editor) => void): void {
    if (this.#editor !== undefined) {
      call(this.#editor);
      return;
    }
    this.#text.textContent = text;
    for (const kind of this.#calls.keys()) if (kind !== "lock") this.#calls.delete(kind);
  }
}

export class YamlEditor extends Deferred<Bundle.YamlEditor> {
  constructor(
    ...[parent, label, invitation, text, ...rest]: ConstructorParameters<typeof Bundle.YamlEditor>
  ) {
    super(parent, text, (bundle, text) => new bundle.YamlEditor(parent, label, invitation, text, ...rest));
  }

  lock(): void {
    this.call("lock", (editor) => editor.lock());
  }

  replaceText(text: string): void {
    this.replace(text, (editor) => editor.replaceText(text));
  }

  applyEdits(edits: Edit[]): void {
    this.call("edit", (editor) => editor.applyEdits(edits));
  }

  setProblems(problems: Problem[]): void {
    this.call("underline", (editor) => editor.setProblems(problems));
  }

  jumpTo(offset: number): void {
    this.call("move", (editor) => editor.jumpTo(offset));
  }

  scrollTo(offset: number): void {
    this.call("move", (editor) => editor.scrollTo(offset));
  }
}

export class JsonViewer extends Deferred<Bundle.JsonViewer> {
  constructor(parent: Element, label: string) {
    super(parent, "", (bundle, text) => new bundle.JsonViewer(parent, label, text));
  }

  setText(text: string): void {
    this.replace(text, (viewer) => viewer.setText(text));
  }
}

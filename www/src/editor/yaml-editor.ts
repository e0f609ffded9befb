import { history, historyField, historyKeymap, isolateHistory } from "@codemirror/commands";
import { yaml } from "@codemirror/lang-yaml";
import { type Diagnostic, forEachDiagnostic, lintGutter, setDiagnostics } from "@codemirror/lint";
import { EditorState, StateEffect } from "@codemirror/state";
import {
  EditorView,
  highlightActiveLineGutter,
  keymap,
  placeholder,
  type ViewUpdate,
} from "@codemirror/view";
import type { HintSource } from "../engine/protocol";
import { commonExtensions } from "./common";
import { type Choice, hints } from "./hints";
import { indentation } from "./indentation";

/** The parts of `Diagnostic` in crates/scenario/src/diagnostic that the editor reads. */
export interface Problem {
  severity: "Warning" | "Dropped" | "Error";
  message: string;
  location: { from: number; to: number };
  fix: { label: string } | undefined;
}

export interface Edit {
  from: number;
  to: number;
  insert: string;
}

/** Mirrors `EditorEvent` in src/app/components/editor.rs. */
export type EditorEvent = { Edited: string } | { CursorMoved: number } | Choice;

/** CodeMirror's severities in the order of ours, so that the worst problem of a line marks it. */
const SEVERITIES = { Warning: "info", Dropped: "warning", Error: "error" } as const;

/** The states of editors that have been closed, so that one with the same key and text can undo what they did. */
const closed = new Map<string, EditorState>();
const FIELDS = { history: historyField };

/** The editor owns the text, and tells the app of each change. */
export class YamlEditor {
  readonly #view: EditorView;
  readonly #notify: (event: EditorEvent) => void;
  readonly #historyKey: string;
  #diagnostics: Diagnostic[] = [];
  /** Since they were set. The gutter's marks may then be on other lines than the underlines. */
  #linesChanged = false;

  constructor(
    parent: Element,
    label: string,
    invitation: string,
    text: string,
    historyKey: string,
    engine: HintSource | undefined,
    notify: (event: EditorEvent) => void,
  ) {
    this.#notify = notify;
    this.#historyKey = historyKey;
    const extensions = [
      lintGutter(),
      engine ? hints(engine, notify) : [],
      indentation,
      commonExtensions(label),
      yaml(),
      history(),
      keymap.of(historyKeymap),
      highlightActiveLineGutter(),
      placeholder(invitation),
      EditorView.updateListener.of((update) => this.#report(update)),
    ];
    const earlier = closed.get(historyKey);
    closed.delete(historyKey);
    const state =
      earlier?.doc.toString() === text
        ? EditorState.fromJSON(earlier.toJSON(FIELDS), { extensions }, FIELDS)
        : EditorState.create({ doc: text, extensions });
    this.#view = new EditorView({ parent, state });
    // CodeMirror keeps only line feeds, and the engine must count as it does.
    if (text.includes("\r")) notify({ Edited: this.#view.state.doc.toString() });
  }

  lock(): void {
    this.#view.dispatch({ effects: StateEffect.appendConfig.of(EditorState.readOnly.of(true)) });
  }

  /** Undo brings the old text back. */
  replaceText(text: string): void {
    if (text === this.#view.state.doc.toString()) return;
    this.#view.dispatch({
      changes: { from: 0, to: this.#view.state.doc.length, insert: text },
      annotations: isolateHistory.of("full"),
      effects: EditorView.scrollIntoView(0),
    });
  }

  /** One undo step. The cursor goes to what was written, or else to where something was removed. */
  applyEdits(edits: Edit[]): void {
    const changes = this.#view.state.changes(edits);
    const place = edits.find((edit) => edit.insert !== "") ?? edits[0];
    const anchor = changes.mapPos(place?.to ?? 0, 1);
    this.#view.dispatch({
      changes,
      selection: { anchor },
      annotations: isolateHistory.of("full"),
      effects: EditorView.scrollIntoView(anchor, { y: "nearest", yMargin: 60 }),
    });
    this.#view.focus();
  }

  setProblems(problems: Problem[]): void {
    const diagnostics = problems.map(
      ({ severity, message, location, fix }): Diagnostic => ({
        from: this.#clamp(location.from),
        to: this.#clamp(Math.max(location.from, location.to)),
        severity: SEVERITIES[severity],
        message,
        actions: fix ? [{ name: fix.label, apply: () => this.#choose(fix) }] : [],
      }),
    );
    if (this.#drawsAlike(diagnostics)) {
      // Their words are read only when a tooltip opens, so the editor need not update.
      for (const [index, shown] of this.#diagnostics.entries()) Object.assign(shown, diagnostics[index]);
      return;
    }
    this.#diagnostics = diagnostics;
    this.#linesChanged = false;
    this.#view.dispatch(setDiagnostics(this.#view.state, diagnostics));
  }

  #choose(remedy: unknown): void {
    this.#notify({ RemedyChosen: remedy });
    this.#view.focus();
  }

  #drawsAlike(diagnostics: Diagnostic[]): boolean {
    if (diagnostics.length !== this.#diagnostics.length) return false;
    if (diagnostics.length === 0) return true;
    if (this.#linesChanged || this.#view.dom.querySelector(".cm-tooltip-lint") !== null) return false;
    const drawn = new Map<Diagnostic, string>();
    const look = ({ severity }: Diagnostic, from: number, to: number) => `${severity} ${from} ${to}`;
    forEachDiagnostic(this.#view.state, (shown, from, to) => drawn.set(shown, look(shown, from, to)));
    const before = this.#diagnostics.map((shown) => drawn.get(shown));
    return diagnostics.every((next, index) => look(next, next.from, next.to) === before[index]);
  }

  jumpTo(offset: number): void {
    const anchor = this.#clamp(offset);
    this.#view.dispatch({
      selection: { anchor },
      effects: EditorView.scrollIntoView(anchor, { y: "center" }),
    });
    this.#view.focus();
  }

  scrollTo(offset: number): void {
    this.#view.dispatch({
      effects: EditorView.scrollIntoView(this.#clamp(offset), { y: "start", yMargin: 32 }),
    });
  }

  destroy(): void {
    closed.set(this.#historyKey, this.#view.state);
    this.#view.destroy();
  }

  #clamp(offset: number): number {
    return Math.min(offset, this.#view.state.doc.length);
  }

  #report({ changes, docChanged, startState, state, transactions }: ViewUpdate): void {
    changes.iterChanges((from, to, _from, _to, inserted) => {
      this.#linesChanged ||= inserted.lines > 1 || startState.doc.lineAt(from).to < to;
    });
    const cursor = state.selection.main;
    if (docChanged) {
      this.#notify({ Edited: state.doc.toString() });
    } else if (cursor.empty && transactions.some((transaction) => transaction.isUserEvent("select"))) {
      this.#notify({ CursorMoved: cursor.head });
    }
  }
}

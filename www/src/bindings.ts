// All that the app imports. src/app/bindings.rs declares the same names.

export * from "./address";
export * from "./browser";
export { DraftStore, readDraft } from "./draft";
export { JsonViewer, YamlEditor } from "./editor/deferred";
export { EngineClient } from "./engine/client";
export { acceptDrops, download, pickFiles } from "./files";
export { canWorkOffline, keepEveryRelease } from "./offline/client";
export { keepSession, readSession } from "./session";

// All that the app imports. src/ui/bindings.rs declares the same names.

export * from "./browser";
export { JsonViewer } from "./editor/json-viewer";
export { ManifestEditor } from "./editor/manifest-editor";
export { EngineClient } from "./engine/client";

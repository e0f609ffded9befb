// editor.js, the bundle with CodeMirror in it. `deferred.ts` downloads it.

export { JsonViewer } from "./json-viewer";
export { YamlEditor } from "./yaml-editor";

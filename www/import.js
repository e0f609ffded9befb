// Imports for the scripts that run in Node, which reads no TypeScript before version 22.

import { build } from "esbuild";

export function importText(source) {
  return import(`data:text/javascript,${encodeURIComponent(source)}`);
}

export async function importTypeScript(file) {
  const { outputFiles } = await build({ entryPoints: [file], bundle: true, format: "esm", write: false });
  return importText(outputFiles[0].text);
}

// Where the API finds the site's files, and how it reads them.

import type { Site } from "../site";

/** Put in by www/bundle.js: each file's URL, in the form that makes a bundler copy the file. */
declare function ownFiles(): Record<string, URL>;

/** Not written in the `import`, where a bundler for browsers would try to find it. */
const NODE_FILES = "node:fs/promises";

export function siteAt(directory: string | URL | undefined): Required<Site> {
  if (!directory) return { locate: locateOwn, read };
  const base = new URL(directory, globalThis.location?.href).href.replace(/\/?$/, "/");
  return { locate: (name) => new URL(name, base), read };
}

function locateOwn(name: string): URL {
  const files = ownFiles();
  // A release may have been added to the site since it was built.
  const file = files[name] ?? new URL(name, files["worker.js"]);
  file.searchParams.delete("no-inline");
  return file;
}

async function read(file: URL): Promise<BufferSource> {
  if (file.protocol === "file:") {
    const { readFile } = await import(/* webpackIgnore: true */ /* @vite-ignore */ NODE_FILES);
    return readFile(file);
  }
  const response = await fetch(file);
  if (!response.ok) throw new Error(`${file} could not be downloaded (HTTP ${response.status})`);
  return response.arrayBuffer();
}

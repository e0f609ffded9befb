import { readdir, readFile, stat } from "node:fs/promises";
import { join, sep } from "node:path";

/** The bytes of every file under a directory, by its path with slashes, in order. */
export async function readTree(directory) {
  const tree = {};
  for (const name of (await readdir(directory, { recursive: true })).sort()) {
    const path = join(directory, name);
    if ((await stat(path)).isFile()) tree[name.replaceAll(sep, "/")] = await readFile(path);
  }
  return tree;
}

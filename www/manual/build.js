// Builds README.md and docs/ into the site's manual.

import { copyFile, mkdir, readdir, readFile, writeFile } from "node:fs/promises";
import { join, posix } from "node:path";
import { layOut } from "./layout.js";
import { render } from "./markdown.js";

const START = "README.md";

/** The name in the manual of a file of the repository. A browser shows a `.txt`, and would save most others. */
function published(source) {
  if (source === START) return "index.html";
  if (/^docs\/[^/]+\.md$/.test(source)) return `${posix.basename(source, ".md")}.html`;
  return posix.basename(source) + (/\.(png|svg|jpg|gif|webp)$/.test(source) ? "" : ".txt");
}

/** In the order of the README's tables of them, each with the heading above its table. */
async function sources() {
  const readme = await readFile(START, "utf8");
  const docs = (await readdir("docs")).filter((name) => name.endsWith(".md")).map((name) => `docs/${name}`);
  const place = (source) => readme.lastIndexOf(`(${source})`);
  const isListed = (source) => place(source) >= 0;
  const listed = docs.filter(isListed).sort((one, other) => place(one) - place(other));
  const group = (source) => [...readme.slice(0, place(source)).matchAll(/^### (.*)/gm)].at(-1)?.[1];
  const others = docs.filter((source) => !isListed(source)).sort();
  return [{ source: START }, ...[...listed, ...others].map((source) => ({ source, group: group(source) }))];
}

export async function buildManual(directory) {
  const attachments = new Set();
  async function readPage({ source, group }) {
    const relink = (path) => {
      const target = posix.join(posix.dirname(source), path);
      if (!published(target).endsWith(".html")) attachments.add(target);
      return published(target);
    };
    const page = render(await readFile(source, "utf8"), relink);
    return { ...page, group, name: published(source), label: source === START ? "Overview" : page.title };
  }

  const pages = await Promise.all((await sources()).map(readPage));
  await mkdir(directory, { recursive: true });
  for (const page of pages) await writeFile(join(directory, page.name), layOut(page, pages));
  for (const source of attachments) await copyFile(source, join(directory, published(source)));
}

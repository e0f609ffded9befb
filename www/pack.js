// Packs dist/ as a zip, and lays out the npm package: node www/pack.js VERSION DIRECTORY

import { cp, mkdir, readFile, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { zipSync } from "fflate";
import { readTree } from "./tree.js";

const [version, directory] = process.argv.slice(2);
const npm = join(directory, "npm");

await mkdir(npm, { recursive: true });
await cp("LICENSE", join(npm, "LICENSE"));
await cp("www/npm", npm, { recursive: true });
await cp("dist", join(npm, "site"), { recursive: true });
const { name, ...manifest } = JSON.parse(await readFile("www/npm/package.json", "utf8"));
await writeFile(join(npm, "package.json"), `${JSON.stringify({ name, version, ...manifest }, null, 2)}\n`);

const site = { ...(await readTree("dist")), LICENSE: await readFile("LICENSE") };
await writeFile(join(directory, `kubecompat-site-${version}.zip`), zipSync(site, { level: 9 }));

// What `cargo xtask package` builds, used from outside the checkout.

import assert from "node:assert/strict";
import { execFileSync, spawn, spawnSync } from "node:child_process";
import { once } from "node:events";
import { mkdtemp, readdir, readFile, rm, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { after, before, test } from "node:test";
import { fileURLToPath } from "node:url";
import { unzipSync } from "fflate";
import { launchBrowser } from "./support/browser.js";
import { serveFiles } from "./support/files.js";

const inRepository = (path) => fileURLToPath(new URL(`../../${path}`, import.meta.url));

let browser;
let project;

async function built(extension) {
  const names = await readdir(inRepository("target/package"));
  return inRepository(`target/package/${names.find((name) => name.endsWith(extension))}`);
}

function run(program, ...args) {
  return execFileSync(program, args, { cwd: project, encoding: "utf8" });
}

async function opens(url) {
  const page = await browser.newPage();
  await page.goto(url);
  await page.getByRole("status").filter({ hasText: "201" }).waitFor();
  await page.close();
}

before(async () => {
  browser = await launchBrowser();
  project = await mkdtemp(join(tmpdir(), "kubecompat-project-"));
  await writeFile(join(project, "package.json"), '{"type": "module"}');
  run("npm", "install", "--offline", "--no-audit", "--no-fund", await built(".tgz"));
});

after(async () => {
  await browser?.close();
  await rm(project, { recursive: true });
});

test("the tarball's API has types, and runs in an empty project", async () => {
  const program = `import { load, type Result } from "kubecompat";
    const kubecompat = await load();
    const result: Result = await kubecompat.run({ manifest: "{apiVersion: v1, kind: Secret, metadata: {name: a}}" });
    // @ts-expect-error
    result.nothing;
    console.log(result.ok, result.objects[0].kind);`;
  await writeFile(join(project, "main.ts"), program);
  run(
    inRepository("node_modules/.bin/tsc"),
    "--strict",
    "--module",
    "nodenext",
    "--target",
    "es2022",
    "main.ts",
  );
  assert.equal(run(process.execPath, "main.js"), "true Secret\n");
});

test("its command serves the site on loopback", async (t) => {
  const command = join(project, "node_modules/.bin/kubecompat-playground");
  const server = spawn(command, ["--port", "0"]);
  t.after(() => server.kill());
  const url = String((await once(server.stdout, "data"))[0]).trim();
  assert.match(url, /^http:\/\/127\.0\.0\.1:\d+\/$/);
  await opens(url);
  assert.equal((await fetch(`${url}..%2Fpackage.json`)).status, 404);

  const second = spawnSync(command, ["--port", new URL(url).port], { encoding: "utf8" });
  assert.deepEqual([second.status, /is in use/.test(second.stderr)], [1, true]);
  assert.equal(spawnSync(command, ["--port", "http"]).status, 2);
});

test("the zip works under a sub-path", async (t) => {
  const site = await serveFiles(unzipSync(await readFile(await built(".zip"))));
  t.after(site.close);
  await opens(site.url);
});

test("both packages carry the notices of the site", async () => {
  const notices = await readFile(inRepository("dist/THIRD-PARTY-NOTICES.txt"));
  const zipped = unzipSync(await readFile(await built(".zip")))["THIRD-PARTY-NOTICES.txt"];
  assert.ok(notices.equals(zipped));
  assert.ok(
    notices.equals(await readFile(join(project, "node_modules/kubecompat/site/THIRD-PARTY-NOTICES.txt"))),
  );
});

// What `cargo xtask package` builds, used from outside the checkout.

import assert from "node:assert/strict";
import { execFileSync, spawn, spawnSync } from "node:child_process";
import { once } from "node:events";
import { mkdtemp, readdir, readFile, rm, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { after, before, test } from "node:test";
import { fileURLToPath } from "node:url";
import { promisify } from "node:util";
import { unzipSync } from "fflate";
import { build, createServer } from "vite";
import webpack from "webpack";
import { readTree } from "../../www/tree.js";
import { launchBrowser } from "./support/browser.js";
import { readDist, serveFiles } from "./support/files.js";
import { POLICY } from "./support/site.js";
import { DEFINITION, WIDGET } from "./support/widgets.js";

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

test("the API needs nothing that Node 21 and 22.2 lack", () => {
  const program = `delete process.getBuiltinModule;
    const { load } = await import("kubecompat");
    console.log((await (await load()).get("/apis")).status);`;
  assert.equal(run(process.execPath, "--input-type=module", "--eval", program), "200\n");
});

/** A page's code. It needs the CEL library, an older release and a second engine. */
async function writeApp() {
  const scenario = { release: "1.30", schemas: [DEFINITION], manifest: WIDGET };
  const program = `import { load } from "kubecompat";
    window.firstProblem = async (options) => {
      await load(options);
      return (await (await load(options)).run(${JSON.stringify(scenario)})).problems[0].message;
    };`;
  await writeFile(join(project, "app.js"), program);
  await writeFile(join(project, "index.html"), '<script type="module" src="./app.js"></script>');
}

async function runsApp(url, options) {
  const page = await browser.newPage();
  await page.goto(url);
  assert.match(await page.evaluate((options) => window.firstProblem(options), options), /low is above high/);
  await page.close();
}

/** Each gives the files of the app, built with the bundler's defaults. */
const BUNDLERS = {
  async webpack() {
    const output = { path: join(project, "webpack") };
    const stats = await promisify(webpack)({
      mode: "production",
      context: project,
      entry: "./app.js",
      output,
      performance: false,
    });
    assert.ok(!stats.hasErrors() && !stats.hasWarnings(), stats.toString("errors-warnings"));
    return { ...(await readTree(output.path)), "index.html": '<script src="main.js"></script>' };
  },
  async Vite() {
    await build({ root: project, base: "./", logLevel: "warn" });
    return readTree(join(project, "dist"));
  },
};

for (const [name, bundle] of Object.entries(BUNDLERS)) {
  test(`the API runs in a page that ${name} builds, on its own files or a site's`, async (t) => {
    await writeApp();
    const files = await bundle();
    assert.ok(
      Object.values(files).every((file) => !file.includes(project)),
      "no file has a path of the build",
    );
    const app = await serveFiles(files, { headers: { "content-security-policy": POLICY } });
    t.after(app.close);
    await runsApp(app.url);

    const site = Object.entries(await readDist()).map(([name, bytes]) => [`site/${name}`, bytes]);
    const code = Object.entries(files).filter(([name]) => !/\.(json|wasm)$/.test(name));
    app.files = Object.fromEntries([...code, ...site]);
    await runsApp(app.url, { site: "site" });
  });
}

test("the API runs in Vite's development server", async (t) => {
  await writeApp();
  const server = await createServer({
    root: project,
    logLevel: "warn",
    server: { host: "127.0.0.1", port: 0 },
  });
  t.after(() => server.close());
  await server.listen();
  await runsApp(server.resolvedUrls.local[0]);
});

test("its command serves the site on loopback", async (t) => {
  const command = join(project, "node_modules/.bin/kubecompat-playground");
  const server = spawn(command, ["--port", "0"]);
  t.after(() => server.kill());
  const url = String((await once(server.stdout, "data"))[0]).trim();
  assert.match(url, /^http:\/\/127\.0\.0\.1:\d+\/$/);
  await opens(url);
  assert.match(await (await fetch(`${url}manual/`)).text(), /kubecompat manual/);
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

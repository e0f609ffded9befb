import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { cp, mkdtemp, rm, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { after, before, test } from "node:test";
import { fileURLToPath } from "node:url";
import { readTree } from "../../www/tree.js";
import { launchBrowser } from "./support/browser.js";
import { DIST, readDist, serveFiles } from "./support/files.js";

let browser;

before(async () => {
  browser = await launchBrowser();
});

after(() => browser?.close());

async function visit(page, url) {
  await page.goto("about:blank");
  await page.goto(url);
  await page
    .getByRole("status")
    .filter({ hasText: /\b[24]\d\d\b/ })
    .waitFor();
}

async function until(page, condition) {
  for (let tries = 0; !(await page.evaluate(condition)); tries++) {
    assert.ok(tries < 300, `never true: ${condition}`);
    await page.waitForTimeout(100);
  }
}

/** Runs after one visit. The server forbids the browser's own cache, unless the test says otherwise. */
function offlineTest(name, body, { fragment = "", cacheControl = "no-store" } = {}) {
  test(name, async (t) => {
    const site = await serveFiles(await readDist(), { headers: { "cache-control": cacheControl } });
    const context = await browser.newContext();
    t.after(() => context.close().then(site.close));
    const page = await context.newPage();
    await visit(page, site.url + fragment);
    await until(page, () => navigator.serviceWorker.controller?.state === "activated");
    await body(page, site);
  });
}

function keepEveryRelease(page) {
  return page.evaluate(() =>
    import("./bindings.js").then(({ keepEveryRelease }) => new Promise(keepEveryRelease)),
  );
}

/** The site with a mark in its page and in its styles. */
async function deployment(files, mark) {
  const directory = await mkdtemp(join(tmpdir(), "kubecompat-site-"));
  await cp(DIST, directory, { recursive: true });
  await writeFile(
    join(directory, "index.html"),
    String(files["index.html"]).replace("<html", `<html data-mark="${mark}"`),
  );
  await writeFile(join(directory, "page.css"), `${files["page.css"]}html{--mark:${mark}}`);
  execFileSync(process.execPath, [fileURLToPath(new URL("../../www/seal.js", import.meta.url)), directory]);
  const sealed = await readTree(directory);
  await rm(directory, { recursive: true });
  return sealed;
}

function marks(page) {
  return page
    .locator("html")
    .evaluate((html) => [html.dataset.mark ?? "", getComputedStyle(html).getPropertyValue("--mark")]);
}

function lookForUpdate(page) {
  return page.evaluate(async () => {
    const registration = await (await navigator.serviceWorker.ready).update();
    const worker = registration.installing ?? registration.waiting;
    while (worker.state === "installing")
      await new Promise((done) => worker.addEventListener("statechange", done));
    return worker.state;
  });
}

offlineTest(
  "after one visit the site opens offline, and nothing unused was downloaded",
  async (page, site) => {
    assert.deepEqual(
      site.requested.filter((name) => /^rules|^releases\/1\.2/.test(name)),
      [],
    );
    site.isDown = true;
    await visit(page, site.url);
    await visit(page, `${site.url}index.html?from=docs#v=1&emulate=1.33`);
  },
);

offlineTest(
  "the release of the first visit is kept too",
  async (page, site) => {
    site.isDown = true;
    await visit(page, `${site.url}#v=1&release=1.25`);
  },
  { fragment: "#v=1&release=1.25", cacheControl: "no-cache" },
);

offlineTest(
  "it is kept even where the host forbids the browser's own cache",
  async (page, site) => {
    await until(page, () => caches.match(new URL("releases/1.25.json", location.href)).then(Boolean));
    site.isDown = true;
    await visit(page, `${site.url}#v=1&release=1.25`);
  },
  { fragment: "#v=1&release=1.25" },
);

offlineTest("every release is kept on request, and a failure is told", async (page, site) => {
  site.isDown = true;
  assert.match(await keepEveryRelease(page), /files could not be downloaded/);
  site.isDown = false;
  assert.equal(await keepEveryRelease(page), undefined);
  site.isDown = true;
  await visit(page, `${site.url}#v=1&release=1.17`);
});

offlineTest("a new deployment replaces the old one whole", async (page, site) => {
  await keepEveryRelease(page);
  const next = await deployment(site.files, "next");

  site.files = { ...next, "page.css": site.files["page.css"] };
  assert.equal(await lookForUpdate(page), "redundant", "a half-uploaded deployment is not taken");

  site.files = next;
  assert.equal(await lookForUpdate(page), "installed");
  const second = await page.context().newPage();
  await visit(second, site.url);
  assert.deepEqual(await marks(second), ["", ""], "it waits while a tab runs the old one");
  await second.close();

  site.isDown = true;
  // A tab that has just closed may count as open for a moment longer.
  for (let tries = 1, isNew = false; !isNew; tries++) {
    assert.ok(tries <= 4, "the new deployment never took over");
    await page.reload();
    const marked = page.locator("html[data-mark=next]").waitFor({ timeout: 10_000 });
    isNew = await marked.then(
      () => true,
      () => false,
    );
  }
  await visit(page, `${site.url}#v=1&release=1.17`);
  assert.deepEqual(await marks(page), ["next", "next"]);
  assert.equal((await page.evaluate(() => caches.keys())).length, 1);
});

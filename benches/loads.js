// What a reader waits for and pays in Chromium: a first visit, many objects, many embeds. For `cargo xtask bench`.
// Prints the figures as JSON. Arguments choose among them: node benches/loads.js embeds

import { readFileSync } from "node:fs";
import { createServer } from "node:http";
import { setTimeout as pause } from "node:timers/promises";
import { gzipSync } from "node:zlib";
import { launchBrowser } from "../tests/browser/support/browser.js";
import { firstResultDownloads } from "../tests/browser/support/downloads.js";
import { readDist, serveFiles, typeOf } from "../tests/browser/support/files.js";
import { deployment, percentile, times } from "./inputs.js";

const BYTES_A_MS = 1250;
const ROUND_TRIP_MS = 40;
const SETTLING_MS = 10_000;
const SETTLED = "#view:not(.stale, [aria-busy])";
const files = await readDist();

async function withBrowser(use) {
  const browser = await launchBrowser();
  try {
    return await use(browser);
  } finally {
    await browser.close();
  }
}

async function medianOf(runs, measure) {
  const all = [];
  for (let run = 0; run < runs; run++) all.push(await measure());
  return Object.fromEntries(
    Object.keys(all[0]).map((key) => [
      key,
      percentile(
        all.map((one) => one[key]),
        0.5,
      ),
    ]),
  );
}

/** All replies share one line. Chromium's own throttling would leave out the worker. */
async function serveSlowly() {
  const packed = new Map(Object.entries(files).map(([name, file]) => [name, gzipSync(file, { level: 9 })]));
  let freeAt = 0;
  const server = createServer(async (request, response) => {
    const name = request.url.split("?")[0].slice(1) || "index.html";
    const body = packed.get(name);
    await pause(ROUND_TRIP_MS);
    if (body === undefined) return response.writeHead(404).end();
    response.writeHead(200, { "content-type": typeOf(name), "content-encoding": "gzip" });
    for (let sent = 0; sent < body.length; sent += 8192) {
      const chunk = body.subarray(sent, sent + 8192);
      // A timer that comes late does not leave the line idle.
      freeAt = Math.max(freeAt, sent === 0 ? performance.now() : 0) + chunk.length / BYTES_A_MS;
      await pause(freeAt - performance.now());
      response.write(chunk);
    }
    response.end();
  });
  await new Promise((resolve) => server.listen(0, "127.0.0.1", resolve));
  return {
    url: `http://127.0.0.1:${server.address().port}/`,
    close: () => server.close().closeAllConnections(),
  };
}

/** In the page: when each selector first matches an element with its text, after layout. */
function watch(selectors) {
  window.seen = {};
  new MutationObserver(() => {
    for (const [name, [selector, text = ""]] of Object.entries(selectors)) {
      const found = name in window.seen ? null : document.querySelector(selector);
      if (found?.textContent.includes(text) && found.getBoundingClientRect())
        window.seen[name] = performance.now();
    }
  }).observe(document, { subtree: true, childList: true, attributes: true });
  addEventListener("click", ({ timeStamp }) => Object.assign(window, { clickedAt: timeStamp }), true);
}

async function firstResult(browser) {
  const site = await serveSlowly();
  const bytes = [...(await firstResultDownloads(browser, site.url)).values()].reduce(
    (sum, size) => sum + size,
  );
  const figures = await medianOf(7, async () => {
    const page = await browser.newPage({ serviceWorkers: "block" });
    await page.addInitScript(watch, { ms: ["[role=status]", "Created"] });
    await page.goto(site.url, { waitUntil: "commit" });
    await pause(2500);
    const seen = await page.evaluate(() => window.seen);
    await page.context().close();
    return seen;
  });
  site.close();
  return { ...figures, transfer: bytes / BYTES_A_MS };
}

/** The releases have been fetched for one Pod before, so only the work is timed. */
async function manyPods(browser, address, selectors) {
  const site = await serveFiles(files);
  const pod = (n) =>
    JSON.stringify({
      apiVersion: "v1",
      kind: "Pod",
      ...deployment.spec.template,
      metadata: { name: `shop-${n}` },
    });
  const figures = await medianOf(3, async () => {
    const page = await browser.newPage({ serviceWorkers: "block" });
    await page.goto(`${site.url}#v=1&${address}`);
    await page.locator(`${SETTLED} :is(.matrix, .plan-stages)`).waitFor();
    await page.getByRole("tab", { name: "Object" }).click();
    await page.getByRole("textbox", { name: "Manifest" }).fill(times(500, pod).join("\n"));
    await page.getByRole("status").filter({ hasText: "500" }).waitFor();
    await page.waitForLoadState("networkidle");
    await page.evaluate(watch, selectors);
    await page.getByRole("tab", { name: "Releases" }).click();
    await page.waitForFunction(() => window.seen.all, null, { timeout: 120_000, polling: 200 });
    const { first, all, clickedAt } = await page.evaluate(() => ({
      ...window.seen,
      clickedAt: window.clickedAt,
    }));
    await page.context().close();
    return { first: first - clickedAt, all: all - clickedAt };
  });
  site.close();
  return figures;
}

/** The proportional set size of all the browser's processes. */
async function megabytes(browser) {
  const { processInfo } = await (await browser.newBrowserCDPSession()).send("SystemInfo.getProcessInfo");
  const size = ({ id }) => Number(readFileSync(`/proc/${id}/smaps_rollup`, "utf8").match(/^Pss: +(\d+)/m)[1]);
  return processInfo.map(size).reduce((sum, kilobytes) => sum + kilobytes) / 1000;
}

/** A reader scrolls past each. The figure is what they add to the same page without the script. */
async function embeds(browser) {
  const elements =
    `<kubecompat-playground><pre>${JSON.stringify(deployment, null, 1)}</pre></kubecompat-playground>`.repeat(
      10,
    );
  const site = await serveFiles({ ...files, "docs.html": `<!doctype html>${elements}` });
  const page = await browser.newPage();
  await page.goto(`${site.url}docs.html`);
  // Chromium's own pages go on growing for some seconds after its start.
  await pause(SETTLING_MS);
  const before = await megabytes(browser);
  await page.addScriptTag({ url: "embed.js" });
  for (const element of await page.locator("kubecompat-playground").all()) {
    await element.scrollIntoViewIfNeeded();
    await element.frameLocator("iframe").getByRole("status").filter({ hasText: "201" }).waitFor();
    await pause(1000);
  }
  await pause(SETTLING_MS);
  const added = (await megabytes(browser)) - before;
  site.close();
  return { megabytes: added };
}

const MEASURES = {
  firstResult,
  table: (browser) =>
    manyPods(browser, "view=releases", {
      first: [".matrix", "shop-1"],
      all: [`${SETTLED} .matrix tbody:nth-of-type(2)`],
    }),
  plan: (browser) =>
    manyPods(browser, "view=releases&plan=1.33,1.36", {
      first: [".plan-summary", "Working"],
      all: [`${SETTLED} .plan-stages`],
    }),
  embeds,
};
const [chosen, figures] = [process.argv.slice(2), {}];
for (const [name, measure] of Object.entries(MEASURES))
  if (chosen.length === 0 || chosen.includes(name)) figures[name] = await withBrowser(measure);
console.log(JSON.stringify(figures));

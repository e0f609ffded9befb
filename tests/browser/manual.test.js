// README.md and docs/ as the site serves them.

import assert from "node:assert/strict";
import { readdirSync } from "node:fs";
import { after, before, test } from "node:test";
import axe from "axe-core";
import { launchBrowser } from "./support/browser.js";
import { serveSite } from "./support/site.js";

const docs = readdirSync(new URL("../../docs", import.meta.url)).filter((name) => name.endsWith(".md"));
const PAGES = ["index.html", ...docs.map((name) => name.replace(/md$/, "html"))];

let browser;
let site;

before(async () => {
  site = await serveSite();
  browser = await launchBrowser();
});

after(async () => {
  await browser?.close();
  site?.close();
});

/** It fails on anything in the console, such as a breach of the policy or a missing image. */
function manualTest(name, options, body) {
  test(name, async (t) => {
    const page = await browser.newPage(options);
    t.after(() => page.close());
    const faults = [];
    page.on("console", (message) => faults.push(message.text()));
    await body(page, (name) => page.goto(`${site.url}manual/${name}`));
    assert.deepEqual(faults, []);
  });
}

manualTest("every doc is in the contents of every page, and no link is dead", {}, async (page, open) => {
  const [links, anchors] = [[], new Set()];
  for (const name of PAGES) {
    await open(name);
    const all = (selector, key) => page.$$eval(selector, (found, key) => found.map((each) => each[key]), key);
    const listed = await all("nav[aria-label=Contents] > ul > li > a", "href");
    assert.deepEqual(listed.map((url) => url.split("/").pop()).sort(), PAGES.toSorted());
    for (const url of await all("a", "href")) links.push([name, url]);
    for (const id of await all("[id]", "id")) anchors.add(new URL(`#${id}`, page.url()).href);
  }
  const exists = (url) => (url.includes("#") ? anchors.has(url) : url.slice(site.url.length) in site.files);
  const dead = links.filter(([, url]) => url.startsWith(new URL(site.url).origin) && !exists(url));
  assert.deepEqual(dead, []);
});

manualTest(
  "no page is wider than a phone, and none loses text to a tag",
  { viewport: { width: 320, height: 640 } },
  async (page, open) => {
    for (const name of PAGES) {
      await open(name);
      assert.ok(await page.evaluate(() => document.documentElement.scrollWidth <= innerWidth), name);
      const unknown = (all) =>
        all.filter((each) => each instanceof HTMLUnknownElement).map((each) => each.localName);
      assert.deepEqual(await page.$$eval("main *", unknown), [], name);
    }
    await page.getByRole("link", { name: "Contents", exact: true }).click();
    await page.getByRole("navigation", { name: "Contents" }).getByRole("link", { name: "Overview" }).click();
    await page.getByRole("heading", { name: "kubecompat", level: 1 }).waitFor();
  },
);

for (const colorScheme of ["light", "dark"]) {
  manualTest(`axe finds no fault in the ${colorScheme} theme`, { colorScheme }, async (page, open) => {
    for (const name of ["index.html", "embed.html"]) {
      await open(name);
      await page.evaluate(axe.source);
      const { violations } = await page.evaluate(() => window.axe.run());
      assert.deepEqual(
        violations.map(({ id, nodes }) => `${id}: ${nodes[0].html}`),
        [],
      );
    }
  });
}

test("it leads to the playground, which downloads none of it", async (t) => {
  const page = await browser.newPage();
  t.after(() => page.close());
  await page.goto(`${site.url}manual/embed.html`);
  site.requested.length = 0;
  await page.getByRole("link", { name: "Playground", exact: true }).click();
  await page.getByRole("status").filter({ hasText: "201" }).waitFor();
  await page.evaluate(() => navigator.serviceWorker.ready.then(() => {}));
  assert.deepEqual(
    site.requested.filter((name) => name.startsWith("manual/")),
    [],
  );
});

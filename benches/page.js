// Times the built site in Chromium, for `cargo xtask bench`. Prints the figures as JSON.

import { readFileSync } from "node:fs";
import { gzipSync } from "node:zlib";
import { launchBrowser } from "../tests/browser/support/browser.js";
import { firstResultDownloads } from "../tests/browser/support/downloads.js";
import { serveSite } from "../tests/browser/support/site.js";
import { importTypeScript } from "../www/import.js";
import { deployment, loomDefinition, percentile } from "./inputs.js";

const KEYSTROKES = 100;
const WARM_UP = 10;
const LATER = ["editor.js", "worker_rest.wasm", "rules_bg.wasm", "descriptions.json"];
const shop = readFileSync(new URL("../tests/fixtures/shop.yaml", import.meta.url), "utf8");

/** Copies of the fixture's ConfigMap, Service and Deployment under other names. */
function objects(count) {
  const documents = shop.split("---\n").slice(0, 3);
  const copy = (_, index) => documents[index % documents.length].replaceAll("shop", `shop${index}`);
  return Array.from({ length: count }, copy);
}

function manifestOfLines(lines) {
  const all = objects(lines);
  return all.slice(
    0,
    all.findIndex((_, end) => all.slice(0, end).join("---\n").split("\n").length >= lines),
  );
}

/** About 500 kB, most of it descriptions, as in real ones. */
function largeDefinition() {
  const many = (count, schema) =>
    Object.fromEntries(Array.from({ length: count }, (_, n) => [`f${n}`, schema]));
  const leaf = { type: "string", maxLength: 63, description: "What the field is for. ".repeat(8) };
  return loomDefinition({
    type: "object",
    properties: many(50, { type: "object", properties: many(40, leaf) }),
  });
}

/** In the page: from the next event of a type until the view shows a text, and its layout is done. */
function watch([type, text]) {
  const view = () => document.getElementById("view");
  window.elapsed = new Promise((resolve) => {
    const start = ({ timeStamp }) => {
      const stop = () => resolve(performance.now() - timeStamp);
      // Without a text, until the next frame is drawn.
      if (text === null)
        return requestAnimationFrame(() => scheduler.postTask(stop, { priority: "user-blocking" }));
      const observer = new MutationObserver(() => {
        if (!view()?.textContent.includes(text)) return;
        observer.disconnect();
        view().getBoundingClientRect();
        stop();
      });
      observer.observe(document.body, { subtree: true, childList: true, characterData: true });
    };
    addEventListener(type, start, { once: true, capture: true });
  });
}

async function time(page, type, text, act) {
  await page.evaluate(watch, [type, text]);
  await act();
  const elapsed = await page.evaluate(() => window.elapsed);
  // A fast typist's pause.
  await page.waitForTimeout(60);
  return elapsed;
}

async function open(scenario) {
  const context = await browser.newContext({
    viewport: { width: 1440, height: 900 },
    serviceWorkers: "block",
  });
  const draft = { format: 1, scenario: { release: "1.34", flags: [], validation: "Warn", ...scenario } };
  await context.addInitScript(
    (text) => localStorage.setItem("kubecompat.draft", text),
    JSON.stringify(draft),
  );
  const page = await context.newPage();
  await page.goto(site.url);
  await page.locator("#view:not(.stale, [aria-busy])", { hasText: "Returned" }).waitFor();
  await page.waitForLoadState("networkidle");
  return page;
}

/** In the page: swaps the editor for one that tells the app nothing. */
async function detachEditor(manifest) {
  const { YamlEditor } = await import("./editor.js");
  const host = document.querySelector(".editor");
  host.replaceChildren();
  new YamlEditor(host, "Manifest", "", manifest, undefined, () => {});
}

/** Types into an annotation of a first object, which the Object view shows. */
async function keystrokes(first, rest, { schemas = [], flags = [], isDetached = false } = {}) {
  const manifest = [`metadata:\n  annotations:\n    note: x\n  name: typed\n${first}`, ...rest].join("---\n");
  const page = await open({ manifest, schemas, flags });
  await page.getByRole("button", { name: /^Sent/ }).click();
  await page.locator("#view:not([aria-busy])").waitFor();
  if (isDetached) await page.evaluate(detachEditor, manifest);
  await page.locator(".cm-line", { hasText: "note: x" }).first().click();
  await page.keyboard.press("End");
  const times = [];
  for (let typed = 1; typed <= WARM_UP + KEYSTROKES; typed++) {
    const text = isDetached ? null : `note: x${"a".repeat(typed)}`;
    times.push(await time(page, "keydown", text, () => page.keyboard.press("a")));
  }
  await page.context().close();
  const of = (share) => percentile(times.slice(WARM_UP), share);
  return { p95: of(0.95), median: of(0.5) };
}

/** Each change is to flags that the engine has not started with before. As on a first visit, a field is dropped from the start. */
async function emulationChanges() {
  const times = [];
  for (let round = 0; round < 15; round++) {
    const page = await open({
      flags: ["--emulated-version=1.31"],
      manifest: JSON.stringify(deployment).replace(
        '"containers"',
        '"resources":{"limits":{"cpu":"1"}},"containers"',
      ),
    });
    for (const version of ["1.33", "1.32"]) {
      const select = page.getByRole("combobox", { name: "Emulated version", exact: true });
      times.push(await time(page, "change", `off at ${version}`, () => select.selectOption(version)));
    }
    await page.context().close();
  }
  return percentile(times, 0.5);
}

/** Through the engine's own exports. Every name is new, so that no earlier answer is of use. */
async function createsInWasm() {
  const page = await open({ manifest: JSON.stringify(deployment) });
  const { FIRST, REST, join } = await importTypeScript("www/src/split/parts.ts");
  const whole = join(...[FIRST, REST].map((file) => readFileSync(`dist/${file}`)));
  await page.route("**/worker_bg.wasm", (route) =>
    route.fulfill({ body: Buffer.from(whole), contentType: "application/wasm" }),
  );
  const times = await page.evaluate(async (deployment) => {
    const engine = await import("./worker.js");
    await engine.default();
    engine.load_release(await (await fetch("releases/1.34.json")).text());
    const count = 500;
    return Array.from({ length: 30 }, (_, round) => {
      const named = (_, index) =>
        JSON.stringify({ ...deployment, metadata: { name: `shop-${round}-${index}` } });
      const manifest = Array.from({ length: count }, named).join("\n");
      const scenario = { release: "1.34", flags: [], validation: "Warn", manifest };
      const started = performance.now();
      const answer = engine.answer({ scenario, panel: "Discovery", with_gates: false });
      const elapsed = performance.now() - started;
      if (new TextDecoder().decode(answer).split("201 Created").length !== count + 1)
        throw new Error("not created");
      return (elapsed * 1000) / count;
    });
  }, deployment);
  await page.context().close();
  return percentile(times.slice(WARM_UP), 0.5);
}

const site = await serveSite();
const browser = await launchBrowser();
try {
  const workload = `apiVersion: apps/v1\nkind: Deployment\nspec: ${JSON.stringify(deployment.spec)}\n`;
  const loom = "apiVersion: example.com/v1\nkind: Loom\nspec: {f1: {f2: wool}}\n";
  const downloads = await firstResultDownloads(browser, site.url);
  const figures = {
    keystroke: await keystrokes(workload, manifestOfLines(200)),
    keystrokeWithDefinition: await keystrokes(loom, manifestOfLines(200), {
      schemas: [{ name: "looms.json", text: largeDefinition() }],
    }),
    keystrokeWithAdmission: await keystrokes(workload, manifestOfLines(200), {
      flags: ["--enable-admission-plugins=PodSecurity"],
    }),
    keyAlone: await keystrokes(workload, manifestOfLines(200), { isDetached: true }),
    keystrokeWithObjects: await keystrokes(workload, objects(199)),
    emulation: await emulationChanges(),
    create: await createsInWasm(),
    downloads: Object.fromEntries(downloads),
    laterDownloads: Object.fromEntries(
      LATER.map((name) => [name, gzipSync(site.files[name], { level: 9 }).length]),
    ),
  };
  console.log(JSON.stringify(figures));
} finally {
  await browser.close();
  site.close();
}

// The loader and its frame on two origins, each under the policy that docs/embed.md states.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { createHash } from "node:crypto";
import { cp, mkdtemp, readFile, rm, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { after, before, test } from "node:test";
import { gzipSync } from "node:zlib";
import { readTree } from "../../www/tree.js";
import { launchBrowser } from "./support/browser.js";
import { readDist, serveFiles } from "./support/files.js";
import { GENERATORS } from "./support/generators.js";

const SITE_POLICY = "default-src 'self'; script-src 'self' 'wasm-unsafe-eval'; img-src 'self' data:";

let browser;
let site;

before(async () => {
  site = await serveFiles(await readDist(), { headers: { "content-security-policy": SITE_POLICY } });
  browser = await launchBrowser();
});

after(async () => {
  await browser?.close();
  site?.close();
});

/** Opens a host's files. `inline` has what the host's own pages need of the policy. */
async function withHost(files, body, inline = { script: "", style: "" }) {
  const { origin } = new URL(site.url);
  const policy = `default-src 'self'; script-src 'self' ${origin} ${inline.script}; frame-src ${origin}; ${inline.style}`;
  const host = await serveFiles(files, { headers: { "content-security-policy": policy } });
  const context = await browser.newContext({ viewport: { width: 1100, height: 800 } });
  const faults = [];
  context.on("weberror", (error) => faults.push(error.error().message));
  context.on(
    "console",
    (message) => message.text().includes("Content Security Policy") && faults.push(message.text()),
  );
  site.requested.length = 0;
  try {
    const page = await context.newPage();
    await page.goto(host.url);
    await body(page);
    assert.deepEqual(faults, []);
  } finally {
    await context.close();
    host.close();
  }
}

function hostPage(body, script = "") {
  const head = `<title>Docs</title><link rel="stylesheet" href="page.css"><script src="host.js"></script><script defer src="${site.url}embed.js"></script>`;
  return {
    "index.html": `<!doctype html>${head}<body>${body}</body>`,
    "host.js": script,
    "page.css": `.far { height: 6000px } .night { color: oklch(0.9 0 0); background: #111 }
      .unselectable { user-select: none }`,
  };
}

function element(name, attributes = "") {
  return `<kubecompat-playground ${attributes}><pre>\napiVersion: v1\nkind: ConfigMap\nmetadata: {name: ${name}}</pre></kubecompat-playground>`;
}

function frameOf(page, index = 0) {
  return page.locator("kubecompat-playground iframe").nth(index).contentFrame();
}

function verdict(frame, text) {
  return frame.getByRole("status").filter({ hasText: text }).waitFor();
}

function editor(frame) {
  return frame.getByRole("textbox", { name: "Manifest", exact: true });
}

function hasTheme(frame, name) {
  return frame.locator(`html[data-theme=${name}]`).waitFor();
}

/** The text that the host gave to the frame. */
function manifestOf(frame) {
  return frame.locator("meta[name=kubecompat-manifest]").getAttribute("content");
}

async function parametersOf(page, index = 0) {
  const address = await page.locator("kubecompat-playground iframe").nth(index).getAttribute("src");
  return Object.fromEntries(new URLSearchParams(new URL(address).hash.slice(1)));
}

test("the loader is at most 3 kB gzipped", () => {
  assert.ok(gzipSync(site.files["embed.js"]).length <= 3000);
});

test("a frame that the reader is not at stops its engine, and answers again when it is typed in", () =>
  withHost(hostPage(element("idle")), async (page) => {
    const frame = frameOf(page);
    await verdict(frame, "201");
    await page.waitForLoadState("networkidle");
    await Promise.all(page.workers().map((worker) => worker.waitForEvent("close")));
    await editor(frame).press("ControlOrMeta+End");
    await editor(frame).press("ArrowLeft");
    await editor(frame).press("_");
    await verdict(frame, "422");
  }));

test("nothing but the loader is fetched until the element nears the viewport", () =>
  withHost(hostPage(`<div class="far"></div>${element("late")}`), async (page) => {
    await page.evaluate(() => customElements.whenDefined("kubecompat-playground").then(() => {}));
    await page.evaluate(
      () => new Promise((done) => requestAnimationFrame(() => requestAnimationFrame(done))),
    );
    assert.equal(await page.locator("iframe").count(), 0);
    assert.deepEqual(site.requested, ["embed.js"]);

    await page.locator("pre").scrollIntoViewIfNeeded();
    await verdict(frameOf(page), "201");
    await page.locator("pre").waitFor({ state: "hidden" });
    assert.match(await editor(frameOf(page)).textContent(), /name: late/);
  }));

test("an element without a release gets the newest that starts with its flags", () =>
  withHost(
    hostPage(element("a", 'emulate="1.32"') + element("b", 'min-compatibility="1.33"')),
    async (page) => {
      for (const [index, server] of [
        /^1.35: .*version=1.32$/,
        /^1.36: .*compatibility-version=1.33$/,
      ].entries()) {
        await verdict(frameOf(page, index), "201");
        await frameOf(page, index).getByText(server).waitFor();
      }
    },
  ));

test("the frame takes the height of its content, and stores nothing", () =>
  withHost(hostPage(element("small")), async (page) => {
    const frame = frameOf(page);
    const fitted = async () => {
      await frame.locator("body").evaluate(async (body) => {
        const fits = () => Math.abs(body.getBoundingClientRect().height - innerHeight) <= 1;
        for (let tries = 0; tries < 200 && !fits(); tries++)
          await new Promise((done) => setTimeout(done, 50));
        if (!fits()) throw new Error("the frame does not fit its content");
      });
      return (await page.locator("iframe").boundingBox()).height;
    };
    await verdict(frame, "201");
    const before = await fitted();
    await editor(frame).press("ControlOrMeta+a");
    await editor(frame).press("Backspace");
    await frame.getByRole("status").filter({ hasNotText: "201" }).waitFor();
    assert.ok((await fitted()) < before);

    // The page registers its service worker sooner than this.
    await page.waitForTimeout(2000);
    const stored = await frame
      .locator("body")
      .evaluate(async () => localStorage.length + (await navigator.serviceWorker.getRegistrations()).length);
    assert.equal(stored, 0);
  }));

test("it follows the host's theme, and hears no other window or version", () =>
  withHost(hostPage(element("a") + element("b", 'theme="light" readonly')), async (page) => {
    const theme = (index, name) => hasTheme(frameOf(page, index), name);
    await verdict(frameOf(page, 0), "201");
    await verdict(frameOf(page, 1), "201");
    await theme(0, "light");
    await page.evaluate(() => document.body.classList.add("night"));
    await theme(0, "dark");

    await editor(frameOf(page, 1)).click();
    await page.keyboard.type("typed");
    assert.doesNotMatch(await editor(frameOf(page, 1)).textContent(), /typed/);

    const stray = { kubecompat: 1, type: "theme", theme: "dark" };
    await frameOf(page, 1)
      .locator("body")
      .evaluate((_, message) => postMessage(message, "*"), stray);
    await page
      .locator("iframe")
      .nth(1)
      .evaluate((frame, message) => {
        frame.contentWindow.postMessage({ ...message, kubecompat: 2 }, "*");
        postMessage({ kubecompat: 1, type: "height", pixels: 7 }, "*");
      }, stray);
    await page.waitForTimeout(300);
    assert.equal(await frameOf(page, 1).locator("html").getAttribute("data-theme"), "light");
    assert.notEqual((await page.locator("iframe").nth(1).boundingBox()).height, 7);
  }));

test("it follows a theme that is set on a wrapper, by a style sheet, or while it is hidden", () =>
  withHost(hostPage(`<main class="night"><section>${element("a")}</section></main>`), async (page) => {
    const [frame, wrapper] = [frameOf(page), page.locator("main")];
    await verdict(frame, "201");
    await hasTheme(frame, "dark");
    await wrapper.evaluate((main) => main.classList.remove("night"));
    await hasTheme(frame, "light");
    await page.evaluate(() => document.styleSheets[0].insertRule("main:not(.day) { color: white }"));
    await hasTheme(frame, "dark");

    await wrapper.evaluate(async (main) => {
      main.hidden = true;
      await new Promise((done) => requestAnimationFrame(() => requestAnimationFrame(done)));
      main.className = "day";
      main.hidden = false;
    });
    await hasTheme(frame, "light");
  }));

test("a theme takes any letter case, and a bad one is passed on and changes nothing", () => {
  const plain = `<iframe src="${site.url}#v=1&embed=1&theme=DARK"></iframe>`;
  const body = `${element("a", 'theme="Dark"')}<div class="night">${element("b", 'theme="dusk"')}</div>${plain}`;
  return withHost(hostPage(body), async (page) => {
    await hasTheme(page.frameLocator("body > iframe"), "dark");
    await hasTheme(frameOf(page, 0), "dark");
    await hasTheme(frameOf(page, 1), "dark");
    assert.equal((await parametersOf(page, 1)).theme, "dusk");
    await page
      .locator("kubecompat-playground")
      .first()
      .evaluate((element) => element.setAttribute("theme", "LIGHT"));
    await hasTheme(frameOf(page, 0), "light");
  });
});

test("what a link says of the view passes through", () => {
  const names = "step object stage read-as search api only plan emulated-versions raw field".split(" ");
  return withHost(
    hostPage(element("a", names.map((name) => `${name}="${name}&b=c d"`).join(" "))),
    async (page) => {
      const parameters = await parametersOf(page);
      for (const name of names) assert.equal(parameters[name], `${name}&b=c d`);
    },
  );
});

for (const script of ['const origin = "shop", URL = "/cart";', 'var origin = "shop";']) {
  test(`it starts in a host that says ${script}`, () =>
    withHost(hostPage(element("a"), script), (page) => verdict(frameOf(page), "201")));
}

const TWO_OBJECTS = `apiVersion: v1
kind: ConfigMap
metadata:
  name: a # <b> & 1
data:
  text: |
    one

      two
---
{apiVersion: v1, kind: Secret, metadata: {name: b}}
`;

for (const [name, write] of Object.entries(GENERATORS)) {
  test(`it reads a code block of ${name}`, () =>
    withHost(hostPage(write(TWO_OBJECTS)), async (page) => {
      assert.equal(await manifestOf(frameOf(page)), TWO_OBJECTS);
      await page.locator("pre").last().waitFor({ state: "hidden" });
    }));
}

test("a code block that only follows an empty element is left alone", () => {
  const body = "<p><kubecompat-playground></kubecompat-playground></p><div><pre>ls</pre></div><p>More.</p>";
  return withHost(hostPage(body), async (page) => {
    await verdict(frameOf(page), "201");
    assert.ok(await page.getByText("ls", { exact: true }).isVisible());
  });
});

test("ten on a page each run their own manifest", () => {
  const names = Array.from({ length: 10 }, (_, index) => (index % 2 ? `Bad${index}` : `good${index}`));
  return withHost(hostPage(names.map((name) => element(name)).join("")), async (page) => {
    for (const [index, name] of names.entries()) {
      const playground = page.locator("kubecompat-playground").nth(index);
      await playground.evaluate((element) => element.scrollIntoView());
      const frame = playground.locator("iframe").contentFrame();
      await verdict(frame, index % 2 ? "422" : "201");
      assert.ok((await editor(frame).textContent()).includes(name));
    }
  });
});

test("a plain iframe works without the loader", () => {
  const frame = `<iframe src="${site.url}#v=1&release=1.34&emulate=1.32&embed=1" width="900" height="600"></iframe>`;
  return withHost({ "index.html": `<!doctype html>${frame}` }, (page) =>
    verdict(page.frameLocator("iframe"), "201"),
  );
});

test("it works in a book that mdBook builds", async (t) => {
  const book = await mkdtemp(join(tmpdir(), "kubecompat-book-"));
  t.after(() => rm(book, { recursive: true }));
  await cp(new URL("../fixtures/book", import.meta.url), book, { recursive: true });
  const chapter = join(book, "src/namespaces.md");
  await writeFile(chapter, (await readFile(chapter, "utf8")).replace("SITE/", site.url));
  execFileSync(process.env.KUBECOMPAT_MDBOOK ?? "mdbook", ["build", book], { stdio: "pipe" });

  const files = await readTree(join(book, "book"));
  const hashes = [...String(files["index.html"]).matchAll(/<script>(.*?)<\/script>/gs)].map(
    ([, code]) => `'sha256-${createHash("sha256").update(code).digest("base64")}'`,
  );
  const inline = {
    script: hashes.join(" "),
    style: "style-src 'self' 'unsafe-inline'; img-src 'self' data:",
  };
  await withHost(
    files,
    async (page) => {
      const frame = frameOf(page);
      await verdict(frame, "dropped");
      assert.match(await editor(frame).textContent(), /^apiVersion: v1.*# <b>not bold<\/b>/);
      await page.getByRole("button", { name: "Change theme" }).click();
      await page.getByRole("menuitem", { name: "Navy" }).click();
      await hasTheme(frame, "dark");
    },
    inline,
  );
});

// The main flow in Firefox and WebKit, and what each does differently from Chromium.

import assert from "node:assert/strict";
import { test } from "node:test";
import { eventually } from "./support/eventually.js";
import { firefox } from "./support/firefox.js";
import { GENERATORS } from "./support/generators.js";
import { serveSite } from "./support/site.js";
import { webkit } from "./support/webkit.js";

/** Runs in the page. It looks into shadow roots too, where the editor is. */
function find(selector, name) {
  const within = (root) => [
    ...root.querySelectorAll(selector),
    ...[...root.querySelectorAll("*")].flatMap(({ shadowRoot }) => (shadowRoot ? within(shadowRoot) : [])),
  ];
  const nameOf = (element) =>
    element.getAttribute("aria-label") ?? (element.labels?.[0] ?? element).textContent;
  const found = within(document).find((element) => !name || nameOf(element).trim().startsWith(name));
  if (!found) throw new Error(`found no ${selector} ${name}`);
  return found;
}

/** The page as a user sees it. Each method waits for its element. */
function playgroundIn(tab) {
  const on = (selector, name, action, value = null) =>
    eventually(() =>
      tab.evaluate(
        new Function("...args", `return (${action})((${find})(args[0], args[1]), args[2])`),
        selector,
        name,
        value,
      ),
    );
  const shows = (selector, pattern) =>
    eventually(async () => assert.match(await on(selector, "", (element) => element.textContent), pattern));
  const select = (name, value) =>
    on(
      "select",
      name,
      (select, value) => {
        select.value = value;
        if (select.value !== value) throw new Error(`there is no option ${value}`);
        select.dispatchEvent(new Event("change", { bubbles: true }));
      },
      value,
    );
  return { on, shows, select, verdict: (pattern) => shows("[role=status]", pattern) };
}

for (const browser of [firefox, webkit]) {
  test(browser.name, { skip: browser.missing }, async (t) => {
    const site = await serveSite();
    t.after(site.close);
    const tab = await browser.open(t);
    const app = playgroundIn(tab);
    const visit = async (url) => {
      await tab.visit("about:blank");
      await tab.visit(url);
    };

    await t.test("the app uses the program that the page has preloaded", async () => {
      // A frame starts no service worker, which would download it too.
      await visit(`${site.url}#v=1&embed=1&release=1.25`);
      await app.verdict(/\b[24]\d\d\b/);
      assert.equal(site.requested.filter((name) => name === "app_bg.wasm").length, 1);
    });

    await t.test("a first visit keeps the release that it used, and downloads no other", async () => {
      await visit(`${site.url}#v=1&release=1.25`);
      await app.verdict(/\b[24]\d\d\b/);
      const isKept = () => caches.match(new URL("releases/1.25.json", location.href).href).then(Boolean);
      await eventually(async () => assert.ok(await tab.evaluate(isKept)));
      await eventually(async () =>
        assert.ok(await tab.evaluate(() => navigator.serviceWorker.controller !== null)),
      );
      assert.deepEqual(
        site.requested.filter((name) => /^rules|^releases\/1\.(1|2[^5])/.test(name)),
        [],
      );
    });

    await t.test("a dropped field is underlined, and the verdict follows the versions", async () => {
      await visit(`${site.url}#v=1&release=1.36&emulate=1.34`);
      await app.verdict(/dropped/);
      const underline = await app.on(".cm-lintRange", "", (range) => {
        const style = getComputedStyle(range);
        return `${style.textDecorationLine} ${style.textDecorationStyle}`;
      });
      await app.select("Server version", "1.35");
      await app.select("Emulated version", "1.35");
      await app.verdict(/^(?!.*dropped).*201/s);
      assert.equal(underline, "underline wavy");
    });

    await t.test("typing changes the verdict, and a tab shows its view", async () => {
      await app.on("[role=textbox]", "Manifest", (editor) => editor.focus());
      await tab.type("@");
      await app.verdict(/^(?!.*(201|Loading))./s);
      await app.on("[role=tab]", "Discovery", (tab) => tab.click());
      await app.shows("#view", /apps\/v1/);
    });

    await t.test("the command line is as tall as its text", async () => {
      const gates = [
        "ImageVolume",
        "HostnameOverride",
        "EnvFiles",
        "PodLevelResources",
        "ContainerStopSignals",
      ];
      const long = `--feature-gates=${gates.map((gate) => `${gate}=true`).join()} --runtime-config=api/beta=true`;
      const commandLine = (action, value) => app.on("textarea", "kube-apiserver command line", action, value);
      const lines = () =>
        commandLine((field) =>
          Math.round(field.clientHeight / Number.parseFloat(getComputedStyle(field).lineHeight)),
        );
      await visit(
        `${site.url}#v=1&release=1.36${long
          .split(" ")
          .map((flag) => `&flag=${flag}`)
          .join("")}`,
      );
      await eventually(async () => assert.ok((await lines()) > 1));
      await eventually(async () => {
        // As the page sets it: with no event, and no change to the document. A late answer may set it back.
        await commandLine((field, text) => void Object.assign(field, { value: text }), "--v=1");
        await tab.evaluate(() => new Promise((done) => setTimeout(done, 200)));
        assert.equal(await lines(), 1);
      });
      await commandLine((field) => field.focus());
      await tab.type(` ${long}`);
      await eventually(async () => assert.ok((await lines()) > 1));
    });

    await t.test("an embed reads its code block, and follows its host's theme", async () => {
      const manifest = "apiVersion: v1\nkind: Secret\nmetadata: {name: a}\n";
      // On the site's own origin, so that the test can look into the frame.
      site.files["host.css"] = ".unselectable { -webkit-user-select: none; user-select: none }";
      site.files["host.html"] =
        `<!doctype html><link rel="stylesheet" href="host.css"><script defer src="embed.js"></script>
        <main>${GENERATORS["Hugo with line numbers by style"](manifest)}</main>`;
      const inFrame = (action, expected) =>
        eventually(async () => assert.equal(await app.on("iframe", "", action), expected));
      await visit(`${site.url}host.html`);
      await inFrame((frame) => frame.offsetHeight > 100, true);
      await inFrame(
        (frame) => frame.contentDocument.querySelector("[name=kubecompat-manifest]").content,
        manifest,
      );
      await app.on("main", "", (main) => main.style.setProperty("color", "white"));
      await inFrame((frame) => frame.contentDocument.documentElement.dataset.theme, "dark");
    });
  });
}

// The page as a user sees it, found by accessible names.

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { text } from "node:stream/consumers";
import { after, before, test } from "node:test";
import { launchBrowser } from "./browser.js";
import { serveSite } from "./site.js";

let site;
let browser;

before(async () => {
  site = await serveSite();
  browser = await launchBrowser();
});

after(async () => {
  await browser?.close();
  site?.close();
});

export function fixture(name) {
  return readFileSync(new URL(`../../fixtures/${name}`, import.meta.url), "utf8");
}

/** A test with a browser profile of its own. It fails on an uncaught error, a breach of the policy, or a request that leaves the site. */
export function pageTest(name, body) {
  test(name, async () => {
    const context = await browser.newContext({
      viewport: { width: 1440, height: 900 },
      serviceWorkers: "block",
      permissions: ["clipboard-read", "clipboard-write"],
    });
    const faults = [];
    context.on("weberror", (error) => faults.push(error.error().message));
    context.on("console", (message) => {
      if (message.text().includes("Content Security Policy")) faults.push(message.text());
    });
    context.on("request", (request) => {
      if (!request.url().startsWith(site.url)) faults.push(`request for ${request.url()}`);
    });
    try {
      await body(new Playground(await context.newPage()));
      assert.deepEqual(faults, []);
    } finally {
      await context.close();
    }
  });
}

/** Waits until an element's text contains a string or matches a pattern, and else shows the text. */
export async function shows(locator, expected) {
  try {
    await locator.filter({ hasText: expected }).waitFor();
  } catch (cause) {
    const texts = JSON.stringify(await locator.allTextContents());
    throw new Error(`expected ${locator} to show ${expected}, but found ${texts}`, { cause });
  }
}

/** Waits until an element is there and its text lacks a string or pattern. */
export function lacks(locator, unwanted) {
  return locator.filter({ hasNotText: unwanted }).waitFor();
}

class Playground {
  constructor(page) {
    this.page = page;
    this.status = page.getByRole("status");
    this.alert = page.getByRole("alert");
    this.editor = this.role("textbox", "Manifest");
    this.problems = this.role("region", "Problems");
    this.commandLine = this.role("textbox", "kube-apiserver command line");
    this.view = page.locator("#view");
    this.dimmedView = page.locator("#view.stale");
  }

  role(role, name) {
    return this.page.getByRole(role, { name, exact: true });
  }

  visit(fragment = "") {
    return this.page.goto(site.url + fragment);
  }

  /** Visits the page and waits for its first verdict. */
  async open(fragment) {
    await this.visit(fragment);
    await lacks(this.status, "Loading");
  }

  async paste(text, editor = this.editor) {
    await this.page.evaluate((text) => navigator.clipboard.writeText(text), text);
    await editor.press("ControlOrMeta+a");
    await editor.press("ControlOrMeta+v");
  }

  /** Clicks buttons, one after another. */
  async click(...names) {
    for (const name of names) await this.role("button", name).click();
  }

  show(tab) {
    return this.role("tab", tab).click();
  }

  /** Answers the file picker that a button opens. `files` maps names to text or bytes. */
  async pick(button, files) {
    const [picker] = await Promise.all([this.page.waitForEvent("filechooser"), this.click(button)]);
    const file = ([name, content]) => ({ name, mimeType: "text/plain", buffer: Buffer.from(content) });
    await picker.setFiles(Object.entries(files).map(file));
  }

  /** Drops files on an element, and says whether the browser was left to open them. */
  drop(locator, files) {
    const contents = Object.entries(files).map(([name, content]) => [
      name,
      Buffer.from(content).toString("base64"),
    ]);
    return locator.evaluate((target, contents) => {
      const dataTransfer = new DataTransfer();
      for (const [name, encoded] of contents) {
        dataTransfer.items.add(
          new File([Uint8Array.from(atob(encoded), (byte) => byte.charCodeAt(0))], name),
        );
      }
      return target.dispatchEvent(new DragEvent("drop", { dataTransfer, bubbles: true, cancelable: true }));
    }, contents);
  }

  /** The text of the file that a button gives. */
  async download(button) {
    const [file] = await Promise.all([this.page.waitForEvent("download"), this.click(button)]);
    return text(await file.createReadStream());
  }

  /** Waits until the view shows the answer to what is on screen. */
  settled() {
    return this.page.locator("#view:not(.stale, [aria-busy])").waitFor({ state: "attached" });
  }

  /** Waits until the saved draft holds a text. */
  saved(text) {
    return this.page.waitForFunction(
      (text) => localStorage.getItem("kubecompat.draft")?.includes(text),
      text,
    );
  }

  /** Leaves no room in localStorage. */
  fillStorage() {
    return this.page.evaluate(() => {
      for (let size = 1 << 22, key = localStorage.length; size >= 1; key++) {
        try {
          localStorage.setItem(`filler ${key}`, "x".repeat(size));
        } catch {
          size >>= 1;
        }
      }
    });
  }

  emptyStorage() {
    return this.page.evaluate(() => {
      for (const key of Object.keys(localStorage)) if (key.startsWith("filler")) localStorage.removeItem(key);
    });
  }

  /** Says whether the page went. If the browser asks first, the user stays. */
  async reloadUnlessAsked() {
    let stay;
    const asked = new Promise((resolve) => {
      stay = (dialog) => dialog.dismiss().then(() => resolve(false));
    });
    this.page.once("dialog", stay);
    const loaded = this.page.waitForEvent("load").then(
      () => true,
      () => false,
    );
    await this.page.evaluate(() => void setTimeout(() => location.reload()));
    const went = await Promise.race([asked, loaded]);
    this.page.off("dialog", stay);
    await this.editor.waitFor();
    return went;
  }

  /** Another tab of the same browser profile. */
  async newTab() {
    return new Playground(await this.page.context().newPage());
  }

  /** The editor's text, which must be short enough to be drawn in full. */
  async text() {
    return (await this.editor.locator(".cm-line").allTextContents()).join("\n");
  }

  select(name, value) {
    return this.role("combobox", name).selectOption(value);
  }

  clipboard() {
    return this.page.evaluate(() => navigator.clipboard.readText());
  }
}

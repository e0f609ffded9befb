// Playwright drives only its own build of Firefox, and Puppeteer drives any.

import puppeteer from "puppeteer-core";
import { findOnPath } from "./browser.js";

const executablePath = process.env.KUBECOMPAT_FIREFOX ?? findOnPath("firefox-esr", "firefox");

export const firefox = {
  name: "Firefox",
  missing: !executablePath && "found no Firefox; set KUBECOMPAT_FIREFOX to its executable",

  /** A tab in a new profile, which lasts as long as the test. */
  async open(t) {
    const extraPrefsFirefox = {
      // With no proxy and no names, its own services cannot leave the machine.
      "network.proxy.type": 0,
      "network.dns.disabled": true,
      // As in the older releases that the site supports.
      "layout.css.field-sizing.enabled": false,
    };
    const browser = await puppeteer.launch({
      browser: "firefox",
      executablePath,
      extraPrefsFirefox,
      timeout: 120_000,
    });
    t.after(() => browser.close());
    const page = await browser.newPage();
    // WebDriver leaves a page that asks to stay, and so must this.
    page.on("dialog", (dialog) => dialog.accept());
    await page.setViewport({ width: 1280, height: 800 });
    return {
      visit: (url) => page.goto(url),
      evaluate: (code, ...args) => page.evaluate(code, ...args),
      type: (text) => page.keyboard.type(text),
    };
  },
};

import { existsSync } from "node:fs";
import { delimiter, join } from "node:path";
import { chromium } from "playwright-core";

export function findOnPath(...programs) {
  const directories = process.env.PATH.split(delimiter);
  return programs.flatMap((name) => directories.map((directory) => join(directory, name))).find(existsSync);
}

/** `cargo xtask test` finds or installs a browser, and names it in KUBECOMPAT_CHROMIUM. */
export function launchBrowser() {
  const launch = () =>
    chromium.launch({ executablePath: process.env.KUBECOMPAT_CHROMIUM ?? findOnPath("chromium") });
  // Now and then Chromium crashes as it starts, before any page exists.
  return launch().catch(launch);
}

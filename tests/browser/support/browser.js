import { existsSync } from "node:fs";
import { delimiter, join } from "node:path";
import { chromium } from "playwright-core";

/** `cargo xtask test` finds or installs a browser, and names it in KUBECOMPAT_CHROMIUM. */
export function launchBrowser() {
  const onPath = process.env.PATH.split(delimiter).map((directory) => join(directory, "chromium"));
  const launch = () =>
    chromium.launch({ executablePath: process.env.KUBECOMPAT_CHROMIUM ?? onPath.find(existsSync) });
  // Now and then Chromium crashes as it starts, before any page exists.
  return launch().catch(launch);
}

import { gzipSync } from "node:zlib";

/** Each file that a first visit asks for before it shows a verdict, with its gzipped size in bytes. */
export async function firstResultDownloads(browser, url) {
  const context = await browser.newContext({ serviceWorkers: "block" });
  const requests = [];
  context.on("request", (request) => requests.push(request));
  await context.addInitScript(() => {
    new MutationObserver(() => {
      if (document.querySelector("[role=status]")?.textContent.includes("Created"))
        window.shownAt ??= Date.now();
    }).observe(document, { subtree: true, childList: true, characterData: true });
  });
  const page = await context.newPage();
  await page.goto(url);
  const shownAt = await (await page.waitForFunction(() => window.shownAt)).jsonValue();
  await page.waitForLoadState("networkidle");
  const sizes = new Map();
  for (const request of requests.filter((request) => request.timing().startTime < shownAt)) {
    const body = await (await fetch(request.url())).arrayBuffer();
    sizes.set(request.url().slice(url.length) || "index.html", gzipSync(body, { level: 9 }).length);
  }
  await context.close();
  return sizes;
}

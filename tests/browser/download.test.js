import assert from "node:assert/strict";
import { createHash } from "node:crypto";
import { readFileSync } from "node:fs";
import { test } from "node:test";
import { importTypeScript } from "../../www/import.js";
import { firstResultDownloads } from "./support/downloads.js";
import { lacks, pageTest, shows } from "./support/playground.js";

const MOST_BYTES = 800_000;
const REST = "**/worker_rest.wasm";
const read = (file) => readFileSync(new URL(`../../${file}`, import.meta.url));

pageTest("at most 800 kB are downloaded before the first result", async (app) => {
  await app.visit();
  const sizes = await firstResultDownloads(app.page.context().browser(), app.page.url());
  const total = [...sizes.values()].reduce((sum, size) => sum + size);
  assert.ok(sizes.has("worker_bg.wasm"), "the worker's requests are counted");
  assert.ok(total <= MOST_BYTES, `${total} bytes: ${JSON.stringify([...sizes])}`);
});

test("the two parts join to the module that was split", async () => {
  const { join } = await importTypeScript("www/src/split/parts.ts");
  const whole = join(read("dist/worker_bg.wasm"), read("dist/worker_rest.wasm"));
  const [module, stamp] = [whole.subarray(0, -19), whole.subarray(-16)];
  assert.deepEqual([...createHash("sha256").update(module).digest().subarray(0, 16)], [...stamp]);
});

pageTest("common objects need only the first part, and a view that needs more waits for it", async (app) => {
  const held = new Promise((resolve) => app.page.route(REST, resolve));
  await app.open();
  await app.paste(read("www/src/split/common.yaml").toString().replaceAll("web", "shop"));
  await shows(app.view, /Deployment shop\s*201 Created/);

  await app.role("tab", "Discovery").click();
  await shows(app.status, "Loading");
  await (await held).continue();
  await shows(app.view, "deployments");
});

const failures = [
  ["fails", (route) => route.abort(), "could not be downloaded"],
  [
    "is of another build",
    (route) => route.fulfill({ body: Buffer.concat([read("dist/worker_rest.wasm"), Buffer.of(0)]) }),
    "arrived damaged (it is not of this build)",
  ],
];
for (const [name, answer, message] of failures) {
  pageTest(`if the rest of the engine ${name}, a view that needs it offers a retry`, async (app) => {
    await app.page.route(REST, answer);
    await app.open();
    await app.paste("# nothing");
    await shows(app.status, "Nothing to send");
    await app.role("tab", "Discovery").click();
    await shows(app.alert, `The rest of the engine ${message}`);
    await app.page.unrouteAll();
    await app.role("button", "Retry").click();
    await shows(app.view, "deployments");
  });
}

pageTest("until the editor has come its text shows, and a failed download offers a retry", async (app) => {
  const input = app.role("tabpanel", "Editor");
  await app.page.route("**/editor.js", (route) => route.abort());
  await app.visit();
  await shows(input, /The editor could not be downloaded.*hostnameOverride: shop/s);
  await app.role("button", "Retry").click();
  await shows(app.editor, "hostnameOverride: shop");
  await shows(input.locator(".cm-lintRange"), "hostnameOverride");
  await lacks(input, "could not be downloaded");
});

import assert from "node:assert/strict";
import { pageTest, shows } from "./support/playground.js";
import { DEFINITION } from "./support/widgets.js";

const debugged = (name, padding = "") => ({
  apiVersion: "v1",
  kind: "Pod",
  metadata: { name, resourceVersion: "8", annotations: { padding } },
  spec: { containers: [{ name: "c", image: "x" }], ephemeralContainers: [{ name: "d", image: "x" }] },
});

pageTest("a dump is offered the switch, which a reload keeps", async (app) => {
  await app.open();
  await app.paste(JSON.stringify(debugged("a")));
  await shows(app.status, "422");
  await app.click("Treat it as stored");
  await shows(app.status, "Stored");
  await app.saved('"stored":true');
  await app.page.reload();
  await shows(app.status, "Stored");
  await app.click("Create them instead");
  await shows(app.status, "422");
});

pageTest("a dropped dump of 20 MB is checked with its CRDs", async (app) => {
  const pods = Array.from({ length: 4000 }, (_, index) =>
    JSON.stringify(debugged(`p${index}`, "x".repeat(5000))),
  );
  const widget =
    "apiVersion: example.com/v1\nkind: Widget\nmetadata: {name: a, uid: u}\nspec: {low: 1, high: 2, gone: 1}\n";
  await app.open();
  await app.drop(app.editor, { "dump.yaml": [widget, DEFINITION, ...pods].join("\n---\n") });
  await shows(app.role("list", "Files"), "1 CRD, 4001 stored objects: 1 field dropped, 4000 accepted");
  await shows(app.role("region", "Problems of the file"), 'Widget/a: unknown field "spec.gone"');
});

pageTest("long work shows its progress, and can be stopped", async (app) => {
  const pods = Array.from({ length: 3000 }, (_, index) => JSON.stringify(debugged(`p${index}`)));
  await app.open();
  await app.paste(pods.join("\n"));
  await app.click("Treat it as stored", "Plan an upgrade");
  await app.role("progressbar", "Progress").waitFor();
  await app.click("Cancel");
  await shows(app.status, "stopped");
  await app.paste(JSON.stringify(debugged("a")));
  await app.show("Object");
  await shows(app.status, "Stored");
});

pageTest("a long table shows its first rows before the rest, and offers no export of them", async (app) => {
  const pods = Array.from({ length: 80 }, (_, index) => JSON.stringify(debugged(`p${index}`)));
  await app.open();
  await app.paste(pods.join("\n"));
  await shows(app.status, "80 objects");
  await app.page.evaluate(() => {
    window.seen = new Set();
    const count = (selector) => document.querySelectorAll(selector).length;
    const note = () => window.seen.add(`${count(".matrix tbody")} rows, ${count("#view .export")} export`);
    new MutationObserver(note).observe(document.body, { subtree: true, childList: true });
  });
  await app.show("Releases");
  await shows(app.view, "Pod/p79");
  const seen = await app.page.evaluate(() => [...window.seen]);
  assert.deepEqual(seen.slice(-2), ["10 rows, 0 export", "80 rows, 1 export"]);
});

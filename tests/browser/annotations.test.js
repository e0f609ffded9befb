import assert from "node:assert/strict";
import { pageTest, shows } from "./support/playground.js";

const START = "# 🚢\napiVersion: v1\nkind: Service\nmetadata:\n  name: db\n";
const SPEC = "spec:\n  clusterIP: None # headless\n";
const BEFORE = `${START}  annotations:\n    service.alpha.kubernetes.io/tolerate-unready-endpoints: "true" # gossip\n${SPEC}`;
const AFTER = `${START}${SPEC}  publishNotReadyAddresses: true # gossip\n`;

const notes = (app) => app.role("list", "Annotations that became fields");
const rewrite = (app) => app.role("button", "Rewrite as publishNotReadyAddresses");

pageTest("an annotation is ignored or honoured by release", async (app) => {
  await app.open();
  await app.paste(BEFORE);
  await shows(notes(app), /Ignored.*The last release that reads it is 1\.23/);
  await app.select("Server version", "1.23");
  await shows(notes(app), /Honoured.*Read by the Endpoints controller/);
});

pageTest("a rewrite keeps comments, is one undo step, and can be made again", async (app) => {
  await app.open();
  await app.paste(BEFORE);
  for (let round = 0; round < 2; round++) {
    await rewrite(app).click();
    await notes(app).waitFor({ state: "hidden" });
    assert.equal(await app.text(), AFTER);
    await app.page.keyboard.press("ControlOrMeta+z");
    assert.equal(await app.text(), BEFORE);
  }
});

pageTest("the rewrite of an earlier text does not touch the present one", async (app) => {
  await app.open();
  await app.paste(BEFORE);
  await rewrite(app).waitFor();
  await app.paste(`[\n${BEFORE}`);
  await app.dimmedView.waitFor();
  await rewrite(app).dispatchEvent("click");
  await app.role("tab", "Discovery").click();
  assert.equal(await app.text(), `[\n${BEFORE}`);
});

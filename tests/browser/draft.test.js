import assert from "node:assert/strict";
import { fixture, lacks, pageTest, shows } from "./support/playground.js";

function store(app, draft) {
  return app.page.addInitScript((draft) => localStorage.setItem("kubecompat.draft", draft), draft);
}

pageTest("the draft survives a reload, and a reset can be undone", async (app) => {
  await app.open();
  await app.role("radio", "Warn").check();
  await app.paste("# mine");
  await shows(app.status, "Nothing to send");
  await app.page.reload();
  await shows(app.editor, "# mine");
  assert.ok(await app.role("radio", "Warn").isChecked());

  await app.role("button", "Reset to the example").click();
  await shows(app.status, "1 field silently dropped");
  assert.ok(await app.role("radio", "Strict").isChecked());
  await app.editor.press("ControlOrMeta+z");
  await shows(app.editor, /^# mine$/);
});

pageTest("a draft of format 1 opens", async (app) => {
  await store(app, fixture("draft-1.json"));
  await app.open();
  await shows(app.editor, "saved-earlier");
  assert.equal(await app.commandLine.inputValue(), "kube-apiserver --emulated-version=1.31");
});

pageTest("an unreadable draft is reported and kept", async (app) => {
  await store(app, '{"format":99}');
  await app.open();
  await shows(app.alert, "saved draft is damaged or from a newer");
  assert.equal(await app.page.evaluate(() => localStorage.getItem("kubecompat.draft")), '{"format":99}');
});

pageTest("blocked storage is reported, and the page works", async (app) => {
  await app.page.addInitScript(() =>
    Object.defineProperty(window, "localStorage", {
      get() {
        throw new DOMException("denied", "SecurityError");
      },
    }),
  );
  await app.open();
  await shows(app.alert, "not being saved");
  await shows(app.status, "201 Created");
});

pageTest("full storage is reported, again after a dismissal, and a reload asks first", async (app) => {
  await app.open();
  await app.fillStorage();
  await app.paste("# mine");
  await shows(app.alert, "not being saved");
  await app.click("Dismiss");
  await app.editor.press("!");
  await shows(app.alert, "not being saved");
  assert.match(await app.download("Download the draft"), /# mine!/);
  assert.equal(await app.reloadUnlessAsked(), false);
  await app.emptyStorage();
  await app.editor.press("!");
  await lacks(app.page.locator("body"), "not being saved");
  await app.editor.press("?");
  assert.equal(await app.reloadUnlessAsked(), true);
  await shows(app.editor, "# mine!!?");
});

pageTest("a schema that is too large for localStorage is kept, once", async (app) => {
  await store(app, fixture("draft-1.json"));
  await app.open();
  const padding = `# ${"x".repeat(97)}\n`.repeat(58_000);
  await app.show("Schemas");
  await app.pick("Add files…", { "large.yaml": fixture("two-versions.yaml") + padding });
  await app.saved('"format":2');
  const first = await app.page.evaluate(() => localStorage.getItem("kubecompat.draft"));
  await app.role("radio", "Strict").check();
  await app.page.waitForFunction((first) => localStorage.getItem("kubecompat.draft") !== first, first);

  const other = await app.newTab();
  await other.open();
  await shows(other.editor, "saved-earlier");
  await other.show("Schemas");
  await shows(other.role("list", "Files"), "large.yaml");
  const count = (resolve) => {
    indexedDB.open("kubecompat").onsuccess = ({ target }) => {
      target.result.transaction("drafts").objectStore("drafts").count().onsuccess = (event) =>
        resolve(event.target.result);
    };
  };
  assert.equal(await other.page.evaluate(`new Promise(${count})`), 1);
});

pageTest("two tabs lose nothing without the user's choice", async (app) => {
  const other = await app.newTab();
  await app.open();
  await app.paste("# first");
  await app.saved("# first");
  await other.open();
  await other.paste("# second");
  await shows(app.alert, "Another tab has changed the draft");
  await shows(app.editor, "# first");

  await app.click("Keep this tab's");
  await other.click("Load the other");
  await shows(other.editor, "# first");
  await other.click("Undo");
  await shows(other.editor, "# second");
});

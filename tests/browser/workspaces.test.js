import assert from "node:assert/strict";
import { deflateSync } from "node:zlib";
import { fixture, lacks, pageTest, shows } from "./support/playground.js";

const scenario = { release: "1.30", flags: [], validation: "Warn", manifest: "# theirs" };
const FILE = JSON.stringify({ format: 1, scenario });
const SHARED = `#v=1&s=${deflateSync(FILE).toString("base64url")}`;
const PASTED = "kube-apiserver --etcd-servers=https://etcd --feature-gates=ImageVolume=true";

async function type(app, text) {
  await app.editor.press("ControlOrMeta+End");
  await app.page.keyboard.insertText(text);
}

async function draftOf(app) {
  const tab = await app.newTab();
  await tab.open();
  await tab.editor.waitFor();
  const draft = [await tab.text(), await tab.commandLine.inputValue()];
  await tab.page.close();
  return draft;
}

async function withDraft(app) {
  await app.open();
  await app.commandLine.fill(PASTED);
  await app.paste("# mine");
  await app.saved("# mine");
}

pageTest("an unsaved draft outlasts a link and a change in another tab", async (app) => {
  const other = await app.newTab();
  await app.open();
  await other.open();
  await app.fillStorage();
  await app.paste("# mine");
  await shows(app.alert, "not being saved");
  await app.visit(SHARED);
  await app.emptyStorage();
  await other.select("Server version", "1.29");
  await shows(app.alert, "Another tab");
  await app.click("Back to my draft");
  await shows(app.editor, /^# mine$/);
});

pageTest("each workspace has its own Undo and its own editor history", async (app) => {
  await withDraft(app);
  await app.click("Reset to the example", "Lessons", "The field that vanished");
  await shows(app.editor, "hostUsers");
  assert.equal(await app.role("button", "Undo").count(), 0);
  await app.click("Close the lesson", "Undo");
  await shows(app.editor, /^# mine$/);

  await type(app, " again");
  await app.visit(SHARED);
  await shows(app.editor, "# theirs");
  await app.editor.press("ControlOrMeta+z");
  await type(app, " changed");
  await app.page.reload();
  await shows(app.editor, /^# theirs changed$/);
  await app.click("Back to my draft");
  await type(app, "!");
  await app.click("Reopen it");
  await shows(app.editor, /^# theirs changed$/);
  await app.page.goBack();
  await shows(app.editor, /^# mine again!$/);
  for (let count = 0; count < 3; count++) await app.editor.press("ControlOrMeta+z");
  await app.page.reload();
  await shows(app.editor, /^# mine again$/);
});

pageTest("typing under a settings link or in a scenario file keeps the draft's own", async (app) => {
  await withDraft(app);
  await app.visit("#v=1&release=1.25&view=openapi&field=v1/Pod.spec");
  await shows(app.alert, "Your draft keeps its own");
  await type(app, " typed");
  await app.saved("# mine typed");
  await app.drop(app.editor, { "from-a-colleague.txt": FILE });
  await shows(app.editor, "# theirs");
  await type(app, " changed");
  await app.page.reload();
  await shows(app.editor, "# theirs changed");
  assert.deepEqual(await draftOf(app), ["# mine typed", PASTED]);
});

pageTest("a cell gives the command line back, a rehearsal keeps it, and steps go together", async (app) => {
  await app.open();
  await app.commandLine.fill(PASTED);
  await app.show("Releases");
  await app.page.getByRole("button", { name: "on 1.30:" }).click();
  await app.role("button", "Undo").waitFor();
  await app.page.reload();
  await app.click("Undo");
  assert.equal(await app.commandLine.inputValue(), PASTED);
  await app.click("Plan an upgrade", "Rehearse as steps");
  await shows(app.role("region", "Steps"), "restart");
  await app.click("Remove all steps");
  await lacks(app.role("region", "Steps"), "restart");
  assert.ok((await app.commandLine.inputValue()).startsWith(PASTED));
});

pageTest("a reload and Back keep what is on screen", async (app) => {
  await app.open("#v=1&release=1.30");
  await app.paste(
    `${fixture("sidecar.yaml")}---\napiVersion: v1\nkind: ConfigMap\nmetadata: {name: second}\n`,
  );
  await app.page.getByRole("button", { name: "ConfigMap second" }).click();
  await app.select("Read as", "v1");
  await app.click("Add a step", "restart");
  await app.page.waitForURL(/step=2/);
  await app.select("Server version", "1.29");
  await app.page.waitForURL(/restart=1.29/);
  await app.page.reload();
  await shows(app.role("region", "Object in v1"), "second");
  await app.page.goBack();
  await shows(app.role("region", "Steps"), "restart as 1.30");

  await app.show("OpenAPI");
  await app.role("searchbox", "Search fields").pressSequentially("immutable");
  await app.page.waitForURL(/search=immutable/);
  await app.click("Plan an upgrade");
  await app.select("From", "1.29");
  await app.page.waitForURL(/plan=1.29/);
  await app.page.reload();
  assert.equal(await app.role("combobox", "From").inputValue(), "1.29");
  await app.page.goBack();
  await app.page.waitForURL((url) => !url.hash.includes("plan=1.29"));
  await app.page.goBack();
  await app.page.waitForFunction(() => document.querySelector("#view [type=search]")?.value === "immutable");
});

pageTest("a field's link inside a shared scenario keeps the scenario", async (app) => {
  await app.open(`${SHARED}&view=openapi`);
  await app.role("link", "Link: Pod").click();
  await app.role("link", "Link copied: Pod").waitFor();
  const tab = await app.newTab();
  await tab.open(new URL(await app.clipboard()).hash);
  await shows(tab.editor, "# theirs");
  await shows(tab.view.locator("[aria-current]"), "Pod");
});

pageTest("seeded actions in two tabs, with storage sometimes full, lose no word", async (first) => {
  let seed = 14;
  const pick = (list) => {
    seed = (seed * 48_271) % 2_147_483_647;
    return list[(seed >> 8) % list.length];
  };
  const tabs = [first, await first.newTab()];
  for (const tab of tabs) await tab.open();
  const words = [];
  const press = async (app, name) => (await app.role("button", name).count()) > 0 && app.click(name);
  const write = async (app) => {
    words.push(`w${words.length}w`);
    await type(app, `\n# ${words.at(-1)}`);
  };
  const actions = [
    ...Array(5).fill(write),
    (app) => press(app, "Reset to the example"),
    (app) => press(app, "Undo"),
    (app) => app.visit(SHARED),
    (app) => app.visit("#v=1&release=1.30"),
    (app) => press(app, "Back to my draft"),
    (app) => press(app, "Make it my draft"),
    (app) => press(app, pick(["Keep this tab's", "Load the other"])),
    (app) => pick([() => app.fillStorage(), () => app.emptyStorage()])(),
    (app) => app.reloadUnlessAsked(),
  ];
  for (let turn = 0; turn < 60; turn++) {
    const app = pick(tabs);
    await pick(actions)(app);
    await app.settled();
  }
  let seen = await first.page.evaluate(() => localStorage.getItem("kubecompat.draft"));
  const readUndos = async (app) => {
    for (let count = 0; count <= words.length; count++) {
      await app.editor.press("ControlOrMeta+End");
      seen += await app.text();
      if ((await press(app, "Undo")) === false) return;
    }
  };
  for (const app of tabs) {
    await readUndos(app);
    await press(app, "Back to my draft");
    await readUndos(app);
    while ((await press(app, "Reopen it")) !== false) {
      await readUndos(app);
      await app.click("Back to my draft");
      await press(app, "Discard them");
    }
  }
  assert.ok(words.length > 10);
  assert.deepEqual(
    words.filter((word) => !seen.includes(word)),
    [],
  );
});

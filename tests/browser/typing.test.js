import assert from "node:assert/strict";
import { pageTest, shows } from "./support/playground.js";

const completions = (app) => app.page.getByRole("listbox");

pageTest("Enter after a value that the list lacks keeps it, and Tab takes the list's", async (app) => {
  await app.open();
  for (const [key, expected] of [
    ["Enter", /kind: Certificate\n$/],
    ["Tab", /kind: CertificateSigningRequest$/],
  ]) {
    await app.paste("apiVersion: cert-manager.io/v1\nkind: ");
    await app.editor.pressSequentially("Certificate");
    await shows(completions(app), "CertificateSigningRequest");
    // CodeMirror takes no key for a list that has only just opened.
    await app.page.waitForTimeout(200);
    await app.editor.press(key);
    assert.match(await app.text(), expected);
  }
});

pageTest("a completion keeps the word after the cursor", async (app) => {
  await app.open();
  await app.paste("apiVersion: v1\nkind: mine");
  for (const _ of "mine") await app.editor.press("ArrowLeft");
  await app.editor.pressSequentially("ConfigM");
  await completions(app).getByText("ConfigMap").click();
  assert.equal(await app.text(), "apiVersion: v1\nkind: ConfigMapmine");
});

pageTest("Enter indents after a key, Tab indents, and Escape then Tab leaves", async (app) => {
  await app.open();
  await app.paste("zz:");
  await app.editor.pressSequentially("\n- qq: 1\nyy: |\n1");
  await app.editor.press("Tab");
  assert.equal(await app.text(), "zz:\n  - qq: 1\n    yy: |\n        1");
  for (const [text, indent] of [
    ["- {a: b}", ""],
    ["zz: &l", "  "],
    ["zz: |\n  Usage:", "  "],
  ]) {
    await app.paste(text);
    await app.editor.press("Enter");
    assert.equal(await app.text(), `${text}\n${indent}`);
  }
  await app.paste("kind: Po");
  await app.editor.press("Control+Space");
  await completions(app).waitFor();
  await app.editor.press("Escape");
  await app.editor.press("Tab");
  assert.equal(await app.page.locator(".cm-content:focus").count(), 0);
});

pageTest("a pasted dash and an image of another version draw a remark", async (app) => {
  await app.open();
  await app.commandLine.fill("kube-apiserver —feature-gates=ImageVolume=true");
  await shows(app.page.locator(".remarks"), "has a dash where a flag has hyphens");
  await app.commandLine.fill("- kube-apiserver\n- --v=2\nimage: example.com/kube-apiserver:v1.30.2");
  await app.click("Use 1.30");
  await shows(app.page.locator(".view-head"), "v1.30");
});

pageTest("the focus stays near an Enable button that has gone", async (app) => {
  await app.open();
  await app.problems.getByRole("button", { name: "Enable" }).press("Enter");
  await shows(app.status, /^201 Created$/);
  await app.page.locator("#input :focus").waitFor({ state: "attached" });
});

import assert from "node:assert/strict";
import { fixture, lacks, pageTest, shows } from "./support/playground.js";

pageTest("a server that cannot emulate drops the flag and says why", async (app) => {
  await app.open();
  await app.select("Server version", "1.29");
  await shows(app.page.getByRole("banner"), "Only servers from 1.32 on can emulate");
  assert.ok(await app.role("combobox", "Emulated version").isDisabled());
  assert.equal(await app.commandLine.inputValue(), "kube-apiserver");
  await shows(app.problems, "Kubernetes has it from 1.34");
});

pageTest("every release answers, and is fetched only when it is picked", async (app) => {
  const fetched = [];
  app.page.on("request", (request) => fetched.push(...(request.url().match(/[\d.]+(?=\.json$)/) ?? [])));
  await app.open("#v=1&validation=Warn");
  const releases = (
    await app.role("combobox", "Server version").getByRole("option").allTextContents()
  ).filter((title) => !title.includes("preview"));
  assert.ok(releases.length > 1);
  for (const [index, release] of releases.entries()) {
    await app.select("Server version", release);
    await shows(app.page.locator(".view-head"), `v${release}.`);
    await shows(app.status, "201 Created");
    assert.deepEqual(fetched, releases.slice(0, index + 1));
  }
});

pageTest("a gate is found and toggled with the keyboard", async (app) => {
  await app.open();
  await app.role("button", "Gates").press("Enter");
  await app.page.keyboard.type("hostnameover");
  const gate = app.role("checkbox", "HostnameOverride");
  await gate.press("Space");
  await lacks(app.status, "dropped");
  await app.role("button", "Gates (1)").waitFor();

  await gate.press("Space");
  await shows(app.status, "dropped");
  await gate.press("Escape");
  await app.role("button", "Gates").and(app.page.locator(":focus")).waitFor();
  assert.equal(await app.commandLine.inputValue(), "kube-apiserver --emulated-version=1.34");
});

pageTest("runtime-config and the forward-compatible flags reach the server", async (app) => {
  await app.open();
  await app.role("button", "Runtime config").click();
  await app.page.keyboard.type("batch/v1=false\napps/v1=false");
  await shows(app.status, "Not served");
  await app.role("checkbox", "--emulation-forward-compatible").check();
  await app.role("button", "Runtime config (3)").waitFor();
  assert.equal(
    await app.commandLine.inputValue(),
    "kube-apiserver --emulated-version=1.34 --runtime-config=batch/v1=false,apps/v1=false --emulation-forward-compatible",
  );
});

pageTest("a pasted static pod sets the controls, and its other flags are listed", async (app) => {
  await app.open();
  await app.commandLine.fill(`    - kube-apiserver
    - --secure-port=6443
    - --emulated-version=1.35
    - --allow-privileged=true`);
  await lacks(app.status, "dropped");
  assert.equal(await app.role("combobox", "Emulated version").inputValue(), "1.35");
  await app.page.getByText("2 flags set aside").click();
  await app.page.getByRole("listitem").filter({ hasText: "--secure-port" }).waitFor();
});

pageTest("flags that the server refuses give its words and a way out", async (app) => {
  await app.open();
  await app.commandLine.fill("kube-apiserver --feature-gates Nonesuch=true");
  await shows(app.status, "The server refuses to start");
  await shows(app.view, "unrecognized feature gate: Nonesuch");
  await app.role("button", "Clear the flags").click();
  await shows(app.status, "201 Created");
});

pageTest("the arrow keys move through the views", async (app) => {
  await app.open();
  await app.role("tab", "Object").press("ArrowRight");
  await app.role("table", "Resources").waitFor();
  await app.page.keyboard.press("End");
  await app.role("textbox", "kubectl command").waitFor();
});

pageTest("on a narrow screen the panes are tabs, and nothing overflows", async (app) => {
  await app.page.setViewportSize({ width: 390, height: 844 });
  await app.open();
  assert.ok(await app.editor.isHidden());
  await app.role("tab", "Manifest").click();
  await app.paste(fixture("shop.yaml"));
  await shows(app.status, "6 objects");
  assert.ok(await app.view.isHidden());

  for (const [tab, content] of [
    ["Object", app.role("list", "Objects")],
    ["Discovery", app.role("table", "Resources")],
    ["OpenAPI", app.role("list", "Fields")],
    ["Releases", app.role("table", "Objects on every release")],
    ["kubectl", app.role("textbox", "kubectl command")],
    ["Schemas", app.role("textbox", "Schemas")],
  ]) {
    await app.role("tab", tab).click();
    await content.waitFor();
    const overflow = (element) => element.scrollWidth - element.clientWidth;
    assert.equal(await app.page.locator("html").evaluate(overflow), 0, tab);
    assert.equal(await app.view.evaluate(overflow), 0, tab);
  }
});

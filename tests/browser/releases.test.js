import assert from "node:assert/strict";
import { lacks, pageTest, shows } from "./support/playground.js";

const chosen = (app, control) => app.role("combobox", control).inputValue();

pageTest("the page opens on 1.36, and emulating 1.33 changes all three views", async (app) => {
  await app.open();
  assert.equal(await chosen(app, "Server version"), "1.36");
  const resources = app.role("rowgroup", "resource.k8s.io/v1");
  const inertFields = app.role("list", "Fields");

  await app.select("Emulated version", "1.36");
  await shows(app.status, /^201 Created$/);
  await app.show("Discovery");
  await shows(resources, /preferred.*resourceclaims/);
  await app.show("OpenAPI");
  await app.role("checkbox", "Inert only").check();
  await app.role("searchbox", "Search fields").fill("hostname");
  await app.settled();
  await lacks(app.view, "hostnameOverride");

  await app.select("Emulated version", "1.33");
  await shows(inertFields, /hostnameOverride.*inert: dropped/);
  await app.show("Discovery");
  await shows(resources, /not served.*1\.34/);
  await app.show("Object");
  await shows(app.status, "201 Created · 1 field silently dropped");
  await shows(app.view.locator(".diff-line.lost"), "hostnameOverride");
});

pageTest("the minimum compatibility version is a flag from 1.35, and is in the address", async (app) => {
  await app.open("#v=1&release=1.36&min-compatibility=1.33&view=discovery");
  assert.equal(await chosen(app, "Min. compatibility"), "1.33");
  await app.role("searchbox", "Filter resources").fill("deviceclasses");
  await shows(app.role("rowgroup", "resource.k8s.io/v1"), "v1beta");

  await app.select("Min. compatibility", "1.36");
  await lacks(app.role("rowgroup", "resource.k8s.io/v1"), "v1beta");
  await app.page.waitForURL(/min-compatibility-version(=|%3D)1\.36/);
  assert.equal(await app.commandLine.inputValue(), "kube-apiserver --min-compatibility-version=1.36");

  await app.select("Server version", "1.34");
  await app.role("combobox", "Min. compatibility").and(app.page.locator(":disabled")).waitFor();
  assert.equal(await app.commandLine.inputValue(), "kube-apiserver");
});

pageTest("a preview is labelled where it is offered and where it answers", async (app) => {
  await app.open();
  await app.select("Server version", { label: "1.37 (preview)" });
  await shows(app.page.getByRole("banner").locator(".warning-remark"), /1\.37 is a preview/);
  await shows(app.page.locator(".view-head"), "preview");
});

pageTest("a link without a release gets the newest that starts with its flags", async (app) => {
  for (const [emulate, release] of [
    ["1.33", "1.36"],
    ["1.32", "1.35"],
    ["1.31", "1.34"],
  ]) {
    const tab = await app.newTab();
    await tab.open(`#v=1&emulate=${emulate}`);
    await shows(tab.page.locator(".view-head"), `v${release}.`);
    await shows(tab.status, "201 Created");
  }
});

pageTest("Enable turns on the gates that a gate depends on", async (app) => {
  await app.open("#v=1&release=1.35&emulate=1.32");
  await app.paste(
    "apiVersion: v1\nkind: Pod\nmetadata: {name: a}\nspec:\n  containers: [{name: a, image: a, securityContext: {procMount: Unmasked}}]\n",
  );
  await app.problems.getByRole("button", { name: "Enable ProcMountType and UserNamespacesSupport" }).click();
  await shows(app.status, "422");
  assert.match(await app.commandLine.inputValue(), /ProcMountType=true/);
  assert.match(await app.commandLine.inputValue(), /UserNamespacesSupport=true/);
});

import assert from "node:assert/strict";
import { lacks, pageTest, shows } from "./support/playground.js";

async function download(app) {
  return JSON.parse(await app.download("Download"));
}

pageTest("resource.k8s.io leaves discovery when 1.34 emulates 1.33", async (app) => {
  await app.open("#v=1&release=1.34&view=discovery");
  const version = app.role("rowgroup", "resource.k8s.io/v1");
  await shows(version, /preferred.*resourceclaims/);

  await app.select("Emulated version", "1.33");
  await shows(version, /not served.*1\.34/);
  await app.role("checkbox", "Served only").check();
  await lacks(app.role("table", "Resources"), "resource.k8s.io");

  await app.role("button", "Raw JSON").click();
  const groups = (await download(app)).items.map((group) => group.metadata.name);
  assert.ok(groups.includes("apps"));
  assert.ok(!groups.includes("resource.k8s.io"));
});

pageTest("an API that is off by default is turned on from its row", async (app) => {
  await app.open("#v=1&release=1.17&view=discovery");
  await app.role("searchbox", "Filter resources").fill("cronjob");
  const version = app.role("rowgroup", "batch/v2alpha1");
  await version.getByRole("button", { name: "Enable" }).click();
  await lacks(version, "not served");
  assert.match(await app.commandLine.inputValue(), /--runtime-config=batch\/v2alpha1\S*=true/);
});

pageTest("Discovery leads with what the flags change, and lists what is removed", async (app) => {
  await app.open("#v=1&release=1.34&emulate=1.33&view=discovery");
  const lead = app.role("region", "What the flags change");
  await shows(lead, /Against plain 1\.34.*resource\.k8s\.io\/v1 DeviceClass/);
  await app.role("checkbox", "Not served only").check();
  await lacks(app.role("table", "Resources"), "configmaps");
  await app.role("searchbox", "Filter resources").fill("cronjobs");
  await shows(app.role("region", "Removed APIs"), /batch\/v1beta1.*use batch\/v1/);

  await app.role("searchbox", "Filter resources").fill("volumeattributes");
  await lead.getByRole("button", { name: "forward-compatible" }).click();
  await lacks(app.view, "introduced in 1.34");
  assert.match(await app.commandLine.inputValue(), /forward-compatible/);
});

pageTest("raw Discovery and Problems keep nothing of the last release", async (app) => {
  await app.open("#v=1&release=1.24&view=discovery");
  await app.click("Raw JSON");
  await shows(app.role("combobox", "Document"), "batch/v1beta1");
  await app.select("Server version", "1.30");
  await lacks(app.role("combobox", "Document"), "batch/v1beta1");
  await shows(app.problems, "hostnameOverride");
  await app.page.route("**/releases/1.29.json", (route) => route.abort());
  await app.select("Server version", "1.29");
  await shows(app.status, "a download failed");
  await lacks(app.problems, "hostnameOverride");
  await lacks(app.view, "GET /apis");
});

pageTest("OpenAPI that a server lacks is not called a 200", async (app) => {
  await app.open("#v=1&release=1.17&view=openapi");
  await app.click("Raw JSON");
  await shows(app.view, /→ 404.*Made by kubecompat/);
});

pageTest(
  "the schema tree opens on the manifest, follows the cursor, and folds under a filter",
  async (app) => {
    await app.open();
    await app.show("OpenAPI");
    const fields = app.role("list", "Fields");
    await shows(fields.locator("li.inert"), /hostnameOverride.*inert: dropped.*HostnameOverride/);
    await lacks(fields, "minReadySeconds");
    await app.page.getByRole("button", { name: "more in spec" }).first().click();
    await shows(fields, "minReadySeconds");
    await app.editor.getByText("image").click();
    await shows(fields.locator("[aria-current]"), /^image/);

    await app.role("checkbox", "Inert only").check();
    await lacks(fields, "minReadySeconds");
    await app.role("searchbox", "Search fields").fill("hostnameover");
    await app.click("Deployment");
    await fields.getByRole("button", { name: "Deployment", exact: true, expanded: false }).waitFor();
    await app.visit("#v=1&view=openapi&field=example.com/v1/Lamp.spec");
    await shows(app.view, "load its CustomResourceDefinition");
  },
);

pageTest("the OpenAPI document downloads with and without marks", async (app) => {
  await app.open("#v=1&view=openapi");
  const field = async () =>
    (await download(app)).components.schemas["io.k8s.api.core.v1.PodSpec"].properties.hostnameOverride;
  await app.role("button", "Raw JSON").click();
  assert.deepEqual(Object.keys(await field()).sort(), ["type", "x-kubecompat-inert"]);
  await app.role("checkbox", "With x-kubecompat-inert marks").uncheck();
  assert.deepEqual(await field(), { type: "string" });
});

pageTest("a field's link leads to it and leaves the draft alone", async (app) => {
  await app.open("#v=1&release=1.34&emulate=1.32&view=openapi&field=apps/v1/Deployment.spec.replicas");
  await shows(app.view.locator("[aria-current]"), "replicas");
  await app.role("link", "Link: Deployment.spec.paused").click();
  await app.role("link", "Link copied: Deployment.spec.paused").waitFor();
  const { hash } = new URL(await app.clipboard());
  assert.equal(hash, "#v=1&release=1.34&emulate=1.32&view=openapi&field=apps/v1/Deployment.spec.paused");

  await app.select("Server version", "1.30");
  await app.paste("# my draft");
  await shows(app.status, "Nothing to send");
  await app.visit(hash);
  await shows(app.view.locator("[aria-current]"), "paused");
  assert.equal(await app.role("combobox", "Server version").inputValue(), "1.34");

  await app.open();
  await shows(app.editor, "# my draft");
  assert.equal(await app.role("combobox", "Server version").inputValue(), "1.30");
});

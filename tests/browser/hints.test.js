import assert from "node:assert/strict";
import { lacks, pageTest, shows } from "./support/playground.js";

const POD = "apiVersion: v1\nkind: Pod\nmetadata:\n  name: web\nspec:\n  ";

const completions = (app) => app.role("listbox", "Completions");
const card = (app) => app.page.locator(".hint-card");
const key = (app, name) => app.editor.getByText(name, { exact: true });

/** Types a word, and clicks the completion that starts with `label`. */
async function complete(app, typed, label) {
  await app.editor.pressSequentially(typed);
  await completions(app)
    .getByRole("option")
    .filter({ hasText: new RegExp(`^${label}`) })
    .first()
    .click();
}

pageTest("completion leads from a field to its list item, and to a value", async (app) => {
  await app.open();
  await app.paste(POD);
  await complete(app, "contai", "containers");
  await shows(completions(app).getByRole("option").first(), /^name.*required/);
  await complete(app, "imagePu", "imagePullPolicy");
  await complete(app, "", "Never");
  assert.equal(await app.text(), `${POD}containers:\n  - imagePullPolicy: Never`);
});

pageTest("completion works in text that does not parse, and marks an inert field", async (app) => {
  await app.open();
  await app.paste(`# 🚢\n${POD.replace("web", "[web")}`);
  await app.editor.pressSequentially("hostnameO");
  await shows(completions(app).getByRole("option", { selected: true }), /hostnameOverride.*inert.*string/);
  await shows(card(app), "HostnameOverride is off at 1.34");
  await shows(app.problems, "Error");
});

pageTest("Enter after a value that is typed in full starts a new line", async (app) => {
  await app.open();
  await app.paste(POD);
  await app.editor.pressSequentially("hostPID: tru");
  await shows(completions(app), "true");
  await app.editor.press("e");
  await completions(app).waitFor({ state: "hidden" });
  await app.editor.press("Enter");
  assert.match(await app.text(), /hostPID: true\n *$/);
});

pageTest("hover tells a field's stage, and only then are the descriptions downloaded", async (app) => {
  let downloads = 0;
  app.page.on("request", (request) => {
    downloads += Number(request.url().endsWith("descriptions.json"));
  });
  await app.open();
  assert.equal(downloads, 0);
  const downloaded = app.page.waitForEvent("requestfinished", (request) =>
    /descriptions/.test(request.url()),
  );
  await key(app, "hostnameOverride").hover();
  await shows(card(app), /hostnameOverride.*string.*alpha.*inert/);
  await downloaded;
  await key(app, "image").hover();
  await shows(card(app), /^image.*Container image name/);
  assert.equal(downloads, 1);
});

pageTest("F1 shows the hover of the field at the cursor, and its button turns the gate on", async (app) => {
  await app.open("#v=1&release=1.34&emulate=1.32");
  await app.paste(`${POD}resources:\n    limits: {}`);
  await key(app, "limits").click();
  await app.page.mouse.move(0, 0);
  await app.editor.press("F1");
  await card(app).getByRole("button", { name: "Enable PodLevelResources" }).click();
  assert.match(await app.commandLine.inputValue(), /PodLevelResources=true/);
});

pageTest("hints and the tree work without descriptions, and show those that come as text", async (app) => {
  await app.page.route("**/descriptions.json", (route) => route.abort());
  await app.open();
  await key(app, "image").hover();
  await shows(card(app), /^imagestringimageActive/);
  await lacks(app.page.locator("body"), "could not be downloaded");

  const types = { "io.k8s.api.apps.v1.Deployment": { text: "<b>Pods</b>", fields: {} } };
  await app.page.route("**/descriptions.json", (route) =>
    route.fulfill({ json: { release: "1.33", types } }),
  );
  await app.paste("apiVersion: apps/v1\nkind: Deployment");
  await app.role("tab", "OpenAPI").click();
  await app.view.getByText("<b>Pods</b>").click();
  await app.view.getByText("Description from Kubernetes 1.33.").waitFor();
});

pageTest("a hint that stops the engine costs neither the text nor the next result", async (app) => {
  await app.page.context().route("**/engine-worker.js", async (route) => {
    const response = await route.fetch();
    const spoil = `addEventListener("message", ({ data }) => { if (data.question.wanted) data.question.wanted = 0; });`;
    await route.fulfill({ response, body: spoil + (await response.text()) });
  });
  await app.open();
  const replacement = app.page.waitForEvent("worker");
  await key(app, "image").hover();
  await replacement;
  await app.paste("# nothing");
  await shows(app.status, "Nothing to send");
});

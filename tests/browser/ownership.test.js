import assert from "node:assert/strict";
import { fixture, lacks, pageTest, shows } from "./support/playground.js";

const SHOP = fixture("sidecar.yaml").replace("\nspec:\n", "\nspec:\n  replicas: 2\n");

/** A deployer applies, an autoscaler scales, and the deployer applies again. */
async function meetConflict(app) {
  const applyAsDeployer = async () => {
    await app.select("Send as", "server-side apply");
    await app.role("textbox", "Manager").fill("deployer");
  };
  await app.open();
  await app.paste(SHOP);
  await applyAsDeployer();
  await app.click("Add a step", "patch");
  await app.role("textbox", "Patch").fill("spec: {replicas: 5}");
  await app.role("textbox", "Manager").fill("autoscaler");
  await app.select("Subresource", "scale");
  await shows(app.status, /Step 2.*200 OK/);
  await app.click("Add a step", "apply");
  await applyAsDeployer();
  await shows(app.status, /Step 3.*409 Conflict/);
  await shows(
    app.role("list", "Conflicts"),
    "spec.replicas is owned by autoscaler, which last wrote in step 2.",
  );
  await shows(app.editor.locator(".cm-lintRange-error"), /replicas/);
}

for (const [way, replicas] of [
  ["Force", /replicas: 2\s*deployer$/],
  // The first step no longer sends it either, and a write to the scale of unowned replicas is not recorded.
  ["Drop the field", /replicas: 5\s*$/],
  ["Match the value", /replicas: 5\s*deployer$/],
]) {
  pageTest(`a conflict is resolved by "${way}"`, async (app) => {
    await meetConflict(app);
    await app.click(way);
    await shows(app.status, /Step 3.*200 OK/);
    await app.click("Owners");
    await shows(app.view.locator(".owned-line").filter({ hasText: "replicas:" }), replicas);
  });
}

pageTest("a pasted object shows its owners at once, and their names stay text", async (app) => {
  await app.open();
  await app.paste(`apiVersion: v1
kind: ConfigMap
data: {soup: leek}
metadata:
  name: menu
  managedFields:
  - {manager: <b>cook</b>, operation: Apply, apiVersion: v1, fieldsType: FieldsV1, fieldsV1: {"f:data": {"f:soup": {}}}}
`);
  const owners = app.role("region", "Owners");
  await shows(owners, /soup: leek\s*<b>cook<\/b>/);
  assert.equal(await owners.locator("b").count(), 0);
  await lacks(owners, "f:data");
});

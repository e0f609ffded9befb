import assert from "node:assert/strict";
import { fixture, lacks, pageTest, shows } from "./support/playground.js";

const POD = `apiVersion: v1
kind: Pod
metadata:
  name: isolated
spec:
  hostUsers: false
  containers:
    - name: app
      image: nginx
`;

const AUTOSCALER = `apiVersion: autoscaling/v2
kind: HorizontalPodAutoscaler
metadata:
  name: web
spec:
  scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: web}
  maxReplicas: 5
  metrics:
    - type: Resource
      resource:
        name: memory
        target: {type: Utilization, averageUtilization: 70}
`;

pageTest("a Pod loses hostUsers on 1.34 emulating 1.32, and keeps it at 1.34", async (app) => {
  await app.open();
  await app.select("Server version", "1.34");
  await app.select("Emulated version", "1.32");
  await app.role("radio", "Strict").check();
  await app.paste(POD);
  await app.select("Read as", "v1");
  await app.role("region", "Object in v1").waitFor();
  await shows(app.status, /201 Created.*1 field silently dropped/);
  await app.role("list", "Stages").getByRole("button", { name: "Prepared" }).click();
  await shows(app.view.locator(".diff-line.lost"), /hostUsers: false.*UserNamespacesSupport/);

  await app.select("Emulated version", "1.34");
  await shows(app.status, /^201 Created$/);
  await app.select("Read as", "v1");
  await shows(app.role("region", "Object in v1"), "hostUsers: false");
});

pageTest("the example's dropped field is underlined, and its tooltip enables the gate", async (app) => {
  await app.open();
  await shows(app.status, "1 field silently dropped");
  await shows(app.view.locator(".diff-line.lost"), /hostnameOverride: shop.*HostnameOverride.*1\.35/);
  const underline = app.editor.locator(".cm-lintRange").first();
  await shows(underline, "hostnameOverride");
  await underline.hover();
  await app.page.locator(".cm-tooltip").getByRole("button", { name: "Enable HostnameOverride" }).click();
  await lacks(app.status, "dropped");
  assert.match(await app.commandLine.inputValue(), /--feature-gates=HostnameOverride=true/);
  await underline.waitFor({ state: "detached" });
});

pageTest(
  "an underline that stays has the new words, and its mark follows it to another line",
  async (app) => {
    await app.open();
    const underline = app.editor.locator(".cm-lintRange").first();
    await underline.waitFor();
    await app.role("combobox", "Emulated version").selectOption("1.33");
    await shows(app.problems, "at 1.33");
    await underline.hover();
    await shows(app.page.locator(".cm-tooltip-lint"), "at 1.33");

    await underline.click();
    await app.page.mouse.move(0, 0);
    await app.page.locator(".cm-tooltip-lint").waitFor({ state: "detached" });
    await app.editor.press("Home");
    await app.page.keyboard.insertText("\n      ");
    await shows(app.problems, "Line 18");
    const [mark, text] = [
      await app.page.locator(".cm-lint-marker").boundingBox(),
      await underline.boundingBox(),
    ];
    assert.ok(Math.abs(mark.y - text.y) < text.height / 2);
  },
);

pageTest("a misspelt field is refused, warned about and silently dropped", async (app) => {
  await app.open();
  await app.paste(POD.replace("hostUsers", "hostUser"));
  await shows(app.status, "400 Bad Request");
  await shows(app.view, 'strict decoding error: unknown field "spec.hostUser"');

  await app.role("radio", "Warn").check();
  await shows(app.status, /^201 Created · 1 warning$/);
  await shows(app.view, 'unknown field "spec.hostUser"');

  await app.role("radio", "Ignore").check();
  await shows(app.status, /^201 Created · 1 field silently dropped$/);
  await shows(app.view.locator(".diff-line.lost"), "hostUser: false");
});

pageTest("an autoscaling/v2 memory metric is an annotation in v1", async (app) => {
  await app.open();
  await app.paste(AUTOSCALER);
  await app.select("Read as", "autoscaling/v1");
  await shows(
    app.role("region", "Object in autoscaling/v1"),
    /autoscaling\.alpha\.kubernetes\.io\/metrics.*memory/,
  );

  await app.select("Beside", "autoscaling/v2");
  await shows(app.role("region", "Object in autoscaling/v2"), "averageUtilization: 70");
  await app.role("button", "Copy the object in autoscaling/v1").click();
  await app.role("button", "Copied the object in autoscaling/v1").waitFor();
  const copied = await app.clipboard();
  assert.match(copied, /^apiVersion: autoscaling\/v1$/m);
  assert.doesNotMatch(copied, /autoscaling\/v2/);
});

pageTest("each document and list item of a pasted manifest has its own verdict", async (app) => {
  await app.open("#v=1&release=1.34&emulate=1.32&validation=Strict");
  await app.paste(fixture("shop.yaml"));
  await shows(app.status, "6 objects: 4 created, 1 refused, 1 not checked");
  const objects = app.role("list", "Objects");
  await shows(objects.locator("[aria-current]"), /PodDisruptionBudget shop.*Not served/);

  await objects.getByRole("button", { name: "Ingress" }).click();
  await app.role("button", "Raw reply").click();
  await shows(app.role("textbox", "Raw JSON"), '"kind": "Ingress"');

  await app.problems.getByRole("button", { name: "Line 43" }).click();
  await shows(objects.locator("[aria-current]"), /Deployment shop.*1 field silently dropped/);
  await shows(app.page.locator(".cm-focused .cm-activeLineGutter"), "43");
  await shows(app.editor.locator(".cm-lintRange-warning").first(), /^hostUsers/);
});

pageTest("a syntax error shows at its line and leaves the last result, dimmed", async (app) => {
  await app.open();
  await app.paste(POD.replace("  name: isolated", "  name: isolated: twice"));
  await shows(app.status, "Syntax error on line 4");
  await shows(app.problems, "Line 4");
  await shows(app.dimmedView, "hostnameOverride: shop");

  await app.paste(POD);
  await app.dimmedView.waitFor({ state: "detached" });
});

pageTest("markup in a manifest stays text", async (app) => {
  await app.open();
  await app.paste(POD.replace("hostUsers", "<img id=injected>"));
  await shows(app.view, "<img id=injected>");
  await shows(app.problems, "<img id=injected>");
  assert.equal(await app.page.locator("#injected").count(), 0);
});

pageTest("Read as marks the storage version, and stays when a stage is clicked", async (app) => {
  await app.open("#v=1&lesson=examples&step=8");
  await app.role("combobox", "Read as").selectOption({ label: "batch/v1beta1 (storage)" });
  await app.page.getByRole("button", { name: /^Defaulted/ }).click();
  await app.role("region", "Defaulted object").waitFor();
  await app.role("region", "Object in batch/v1beta1").waitFor();
});

pageTest("a refusal comes with its did you mean, and a step that matches nothing says so", async (app) => {
  await app.open();
  await app.paste("apiVersion: v1\nkind: ConfigMap\nmetadata: {name: a}\ndta: {}");
  await shows(app.view, "did you mean data?");
  await app.role("radio", "Warn").check();
  await app.click("Add a step", "get");
  await app.role("textbox", "Only").fill("cm/b");
  await shows(app.status, "No object matches");
  await app.role("textbox", "Only").fill("cm/a");
  await shows(app.status, "200 OK");
  await app.paste(
    ["a", "b"].map((name) => `{apiVersion: v1, kind: ConfigMap, metadata: {name: ${name}}}`).join("\n---\n"),
  );
  await shows(app.role("list", "Objects"), /ConfigMap b\s*Not in this step/);
  await shows(app.status, /200 OK$/);
});

import assert from "node:assert/strict";
import { fixture, lacks, pageTest, shows } from "./support/playground.js";

async function run(app, command) {
  const prompt = app.role("textbox", "kubectl command");
  await prompt.fill(command);
  await prompt.press("Enter");
  return app.role("log", "Commands").getByRole("article").filter({ hasText: command }).last();
}

pageTest("a rollback hides a sidecar, and the next write erases it", async (app) => {
  await app.open("#v=1&release=1.29");
  await app.paste(fixture("sidecar.yaml"));
  await app.click("Add a step", "restart");
  await app.select("Server version", "1.25");
  await shows(app.role("list", "Storage"), /Deployment\/web.*apps\/v1.*resourceVersion/);
  await shows(app.view, /restartPolicy.*hid/i);

  await app.click("Add a step", "patch");
  await shows(app.status, /Step 3, patch: 200 OK.*1 field silently dropped/);
  await shows(app.view.locator(".diff-line.lost"), "restartPolicy: Always");

  await app.click("Add a step", "restart");
  await app.select("Server version", "1.29");
  await app.click("Add a step", "get");
  await shows(app.status, "Step 5, get: 200 OK");
  await app.click("Raw reply");
  const { initContainers } = JSON.parse(await app.download("Download")).spec.template.spec;
  assert.deepEqual([initContainers[0].name, initContainers[0].restartPolicy], ["proxy", undefined]);

  await app.role("slider", "Step").fill("2");
  await shows(app.status, "Step 2, restart");
  assert.equal(await app.role("combobox", "Server version").inputValue(), "1.25");
});

pageTest("steps are edited, reordered, removed and brought back", async (app) => {
  await app.open();
  const steps = app.role("region", "Steps").getByRole("listitem");
  await app.click("Add a step", "get");
  await app.role("textbox", "Only").fill("web");
  await app.click("Move the step earlier");
  await shows(steps.first(), "1 get web");
  await shows(app.status, "Step 1, get: No object matches");
  await app.click("Remove the step");
  await shows(app.status, /^201 Created/);
  await app.click("Undo");
  await shows(steps.first(), "1 get web");
});

pageTest("the matrix dates a batch/v1beta1 CronJob, opens a cell, and converts it", async (app) => {
  await app.open("#v=1&release=1.34");
  await app.paste(fixture("old-cron-job.yaml"));
  await app.show("Releases");
  await app.role("checkbox", "Emulated versions").check();
  for (const cell of ["1.20: accepted", "1.21: warned", "1.25: not served", "1.34 as 1.32: not served"]) {
    await app.role("button", `CronJob/report on ${cell}`).waitFor();
  }
  assert.match(
    await app.download("Download the table as Markdown"),
    /\| CronJob\/report \| batch\/v1beta1 \| not served/,
  );

  await app.click("CronJob/report on 1.21: warned");
  await shows(app.status, "201 Created · 1 warning");
  await shows(app.view, "unavailable in v1.25+");

  await app.show("Releases");
  await app.role("region", "Conversion of CronJob/report").getByRole("button").click();
  await app.role("button", "CronJob/report on 1.25: accepted").waitFor();
  assert.equal(await app.text(), fixture("old-cron-job.yaml").replace("v1beta1", "v1"));
});

pageTest("a plan says what comes alive, and is rehearsed as steps", async (app) => {
  await app.open("#v=1&validation=Warn");
  await app.click("Plan an upgrade");
  await app.select("From", "1.33");
  await shows(app.role("list", "Plan"), /Swap the binary.*Comes alive.*hostnameOverride/);
  await app.click("Rehearse as steps");
  await shows(app.role("region", "Steps"), "restart as 1.36 emulating 1.34");
  await shows(app.status, "Step 1, apply: 201 Created");
});

pageTest("Compare shows how B differs in all three views", async (app) => {
  await app.open();
  await app.click("Compare");
  await app.select("Emulated version", "1.36");
  const comparison = app.role("region", "Comparison");
  await shows(comparison.locator(".diff-line.added"), "hostnameOverride: shop");
  await app.show("Discovery");
  await shows(comparison, "admissionregistration.k8s.io/v1 mutatingadmissionpolicies");
  await app.show("OpenAPI");
  await shows(comparison, "PodSpec.hostnameOverride");
  await app.click("Compare");
  await lacks(app.view, "Swap A and B");
});

pageTest("kubectl explains why a Deployment comes back as extensions/v1beta1", async (app) => {
  await app.open("#v=1&release=1.17&flag=--runtime-config=extensions/v1beta1/deployments=true&view=kubectl");
  const short = await run(app, "get deploy web -o yaml");
  await shows(short.locator(".stdout"), /^apiVersion: extensions\/v1beta1/);
  await shows(short.locator(".note-line").first(), "deployments.v1.apps");
  const full = await run(app, "get deployments.v1.apps web -o yaml");
  await shows(full.locator(".stdout"), /^apiVersion: apps\/v1/);

  const prompt = app.role("textbox", "kubectl command");
  await prompt.press("ArrowUp");
  await prompt.press("ArrowUp");
  assert.equal(await prompt.inputValue(), "get deploy web -o yaml");
});

pageTest("on 1.24 kubectl falls back to validating by itself, and the page says so", async (app) => {
  await app.open("#v=1&release=1.24");
  await app.paste("apiVersion: v1\nkind: ConfigMap\nmetadata: {name: typo}\ndate: {a: b}\n");
  await app.show("kubectl");
  const entry = await run(app, "apply --validate=strict -f -");
  await shows(entry.locator(".stderr"), /error validating.*unknown field "date"/);
  await shows(entry, /fieldValidation/);
  await shows(await run(app, "apply --prune -f -"), /does not model.*--prune/);

  await app.show("Object");
  await shows(app.status, "201 Created");
  await app.select("Send as", "kubectl");
  await shows(app.view, /error validating.*Sent by kubectl/s);
});

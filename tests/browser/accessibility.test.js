import assert from "node:assert/strict";
import axe from "axe-core";
import { fixture, pageTest, shows } from "./support/playground.js";

/** Fails on a serious or critical violation, in the light theme or the dark. */
async function audit(app, place) {
  await app.settled();
  if (await app.page.evaluate(() => window.axe === undefined)) await app.page.evaluate(axe.source);
  for (const colorScheme of ["light", "dark"]) {
    await app.page.emulateMedia({ colorScheme });
    const faults = await app.page.evaluate(async () => {
      const { violations } = await window.axe.run({ resultTypes: ["violations"], preload: false });
      return violations
        .filter(({ impact }) => impact === "serious" || impact === "critical")
        .flatMap(({ id, nodes }) => nodes.map((node) => `${id} at ${node.target}: ${node.failureSummary}`));
    });
    assert.deepEqual(faults, [], `${place}, ${colorScheme}`);
  }
}

pageTest("axe passes every view", async (app) => {
  await app.open();
  await audit(app, "the first screen");
  await app.click("Raw reply");
  await audit(app, "the raw reply");
  await app.click("Raw reply", "Compare");
  await app.paste(`${fixture("old-cron-job.yaml")}---\n${fixture("sidecar.yaml")}`);
  await app.select("Server version", "1.24");
  await audit(app, "a comparison of several objects");
  await app.click("Compare");
  await app.show("Discovery");
  await app.role("searchbox", "Filter resources").fill("cronjob");
  await audit(app, "Discovery");
  await app.show("OpenAPI");
  await app.role("checkbox", "Inert only").check();
  await audit(app, "OpenAPI");
  await app.show("Releases");
  await audit(app, "the matrix");
  await app.click("Upgrade plan");
  await audit(app, "the plan");
  await app.show("kubectl");
  await app.role("textbox", "kubectl command").fill("get deploy");
  await app.page.keyboard.press("Enter");
  await audit(app, "kubectl");
});

pageTest("axe passes the schemas, the steps and the menus", async (app) => {
  await app.open();
  await app.show("Schemas");
  const lamps = fixture("two-versions.yaml");
  await app.pick("Add files…", { "old.yaml": lamps, "new.yaml": lamps.replaceAll("integer", "string") });
  await app.role("button", "Load the proof").first().waitFor();
  await app.click("Add a step", "patch");
  await audit(app, "schemas and steps");
  await app.click("Example schemas");
  await app.role("dialog", "Example schemas").getByRole("button").first().click();
  for (const menu of ["Gates", "Runtime config", "Lessons", "Share", "Add a step"]) {
    await app.click(menu);
    if (menu === "Gates") await app.role("searchbox", "Search gates").fill("pod");
    await audit(app, menu);
    await app.page.keyboard.press("Escape");
  }
});

pageTest("axe passes a lesson, a narrow screen and an embed", async (app) => {
  await app.visit("#v=1&lesson=vanished-field&step=2");
  await app.role("region", "Prediction").getByRole("button").first().click();
  await audit(app, "a lesson");
  await app.page.setViewportSize({ width: 390, height: 844 });
  await audit(app, "a narrow screen");
  const frame = await app.newTab();
  await frame.open("#v=1&embed=1&readonly=1");
  await audit(frame, "an embed");
});

pageTest("the keyboard alone adds a step, opens a cell of the matrix, and shares", async (app) => {
  const { keyboard } = app.page;
  const hasFocus = (locator) => locator.evaluate((element) => element === document.activeElement);
  const tabTo = async (locator) => {
    for (let presses = 0; !(await hasFocus(locator)); presses++) {
      assert.ok(presses < 80, `Tab never reaches ${locator}`);
      if (await app.page.locator(".cm-content:focus").count()) await keyboard.press("Escape");
      await keyboard.press("Tab");
    }
  };
  await app.open();
  await tabTo(app.role("button", "Share"));
  await keyboard.press("Enter");
  await app.role("dialog", "Share").waitFor();
  await keyboard.press("Enter");
  await app.role("button", "Copied the link").waitFor();
  await keyboard.press("Escape");
  assert.ok(await hasFocus(app.role("button", "Share")));

  await tabTo(app.role("tab", "Object"));
  for (const key of ["End", "ArrowLeft"]) await keyboard.press(key);
  await tabTo(app.role("button", "Deployment/web on 1.36: accepted"));
  await keyboard.press("Enter");
  await shows(app.status, /^201 Created$/);

  await tabTo(app.role("button", "Add a step"));
  for (const key of ["Enter", "Tab", "Enter"]) await keyboard.press(key);
  await shows(app.status, "Step 2, get: 200 OK");
  assert.ok(await hasFocus(app.role("button", "Add a step")));
  for (const key of ["Tab", "ArrowLeft"]) await keyboard.press(key);
  await shows(app.status, "Step 1, apply");
});

pageTest("axe passes a conflict and the owners", async (app) => {
  await app.open("#v=1&lesson=field-ownership&step=3");
  await shows(app.role("region", "Owners"), "autoscaler");
  await audit(app, "a conflict");
});

import assert from "node:assert/strict";
import { fixture, lacks, pageTest, shows } from "./support/playground.js";

const POD =
  "apiVersion: v1\nkind: Pod\nmetadata: {name: web}\nspec:\n  hostUsers: false\n  containers: [{name: a, image: a}]\n";

const strip = (app, subject, within = app.view) =>
  within.getByRole("toolbar", { name: `${subject} in each release` });
const release = (strip, version) => strip.getByRole("button", { name: new RegExp(`^${version}\\b`) });

async function openPod(app, fragment) {
  await app.open(`#v=1&${fragment}`);
  await app.paste(POD);
  await app.settled();
}

pageTest("a dropped field has its strip, which opens a release and stays", async (app) => {
  await openPod(app, "release=1.34&emulate=1.32");
  const hostUsers = strip(app, "hostUsers");
  await shows(
    app.role("region", "Histories"),
    /Inert from 1.25, on by default from 1.33.*1.34 emulating 1.32/,
  );
  await shows(hostUsers.locator("[aria-current=true]"), "1.32");
  await release(hostUsers, "1.25").hover();
  await shows(app.view.locator(".strip-captions .shown"), "UserNamespacesStatelessPodsSupport");

  await release(hostUsers, "1.33").click();
  await lacks(app.status, /dropped|Loading/);
  await shows(hostUsers.locator("[aria-current=true]"), "1.33");
  assert.equal(await app.role("combobox", "Server version").inputValue(), "1.33");
});

pageTest("the keyboard walks a strip, and keeps its place in it", async (app) => {
  await openPod(app, "release=1.25");
  const hostUsers = strip(app, "hostUsers");
  await hostUsers.locator("[tabindex='0']").press("ArrowLeft");
  await app.page.keyboard.press("Enter");
  await shows(app.problems, "Kubernetes has it from 1.25, and on by default from 1.33");
  await shows(hostUsers.locator("[aria-current=true]:focus"), "1.24");
});

pageTest("a hover has the strip, also of a field that the server does not know", async (app) => {
  await openPod(app, "release=1.24");
  await strip(app, "hostUsers").waitFor();
  await app.editor.getByText("hostUsers", { exact: true }).hover();
  await release(strip(app, "hostUsers", app.page.locator(".hint-card")), "1.33").click();
  await shows(app.problems, "Problems 0");
});

pageTest("a field of OpenAPI and a version of Discovery open their strips", async (app) => {
  await app.open("#v=1&release=1.24&view=openapi&field=batch/v1/Job.spec.suspend");
  await shows(strip(app, "suspend"), /unknown.*inert.*on by default.*locked on/);
  await app.page.getByRole("button", { name: "History of completionMode: 1.22+" }).click();
  await strip(app, "completionMode").waitFor();

  await app.show("Discovery");
  await app.page.getByRole("button", { name: "History of batch/v1beta1: until 1.24" }).click();
  await release(strip(app, "batch/v1beta1"), "1.21").click();
  await shows(strip(app, "batch/v1beta1").locator("[aria-current=true]"), "1.21");
});

pageTest("without the timeline the page answers, and tries again for OpenAPI", async (app) => {
  await app.page.route("**/timeline.json", (route) => route.abort());
  await openPod(app, "release=1.24");
  await shows(app.problems, "silently dropped");
  await app.view.locator(".awaited").waitFor({ state: "hidden" });
  await app.show("Discovery");
  await shows(app.view, "deployments");
  assert.equal(await app.alert.textContent(), "");

  await app.page.unrouteAll();
  await app.show("OpenAPI");
  await app.page.getByRole("button", { name: "History of v1 Pod:" }).waitFor();
});

pageTest("the table leads with words, and has emulated versions on demand", async (app) => {
  await openPod(app, "release=1.34");
  await app.show("Releases");
  await shows(app.view, "Pod/web v1 accepted from 1.33; loses hostUsers before");
  await lacks(app.view, "emulated by");
  await app.role("checkbox", "Emulated versions").check();
  await app.click("Pod/web on 1.34 as 1.32: field dropped");
  await shows(app.status, "1 field silently dropped");
});

pageTest("on a phone neither a strip nor the table is wider than the screen", async (app) => {
  await app.open("#v=1&release=1.29");
  await app.paste(`${POD}---\n${fixture("old-cron-job.yaml")}`);
  await app.page.setViewportSize({ width: 390, height: 844 });
  const overflow = () => app.view.evaluate((view) => view.scrollWidth - view.clientWidth);
  await app.show("Object");
  await app.view.getByRole("toolbar").waitFor();
  assert.equal(await overflow(), 0);
  await app.show("Releases");
  await app.view.getByText("1.21–1.24").waitFor();
  assert.equal(await overflow(), 0);
});

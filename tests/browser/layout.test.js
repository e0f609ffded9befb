import assert from "node:assert/strict";
import { lacks, pageTest, shows } from "./support/playground.js";

const LONG_NAMES = `apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata: {name: a}
spec: {policyName: a, validationActions: [Deny]}
---
apiVersion: v1
kind: Pod
metadata: {name: a}
spec:
  hostnameOverride: a
  containers: [{name: a, image: a, terminationMessagePolicyy: File}]
  affinity: {nodeAffinity: {preferredDuringSchedulingIgnoredDuringExecution: [{weight: 1, preference: {}}]}}
`;

/** The runs of letters that stand on more than one line. */
function brokenWords(root) {
  const broken = [];
  const walker = document.createTreeWalker(root, NodeFilter.SHOW_TEXT);
  for (let node = walker.nextNode(); node !== null; node = walker.nextNode()) {
    if (node.parentElement.closest(".unseen")) continue;
    for (const { 0: word, index } of node.data.matchAll(/[A-Za-z][A-Za-z0-9]{3,}/g)) {
      const range = new Range();
      range.setStart(node, index);
      range.setEnd(node, index + word.length);
      if (new Set([...range.getClientRects()].map(({ top }) => Math.round(top))).size > 1) broken.push(word);
    }
  }
  return broken;
}

for (const width of [1280, 375]) {
  pageTest(`no name breaks inside a word at ${width} px`, async (app) => {
    await app.open("#v=1&release=1.36&emulate=1.33&validation=Warn");
    await app.paste(LONG_NAMES);
    await app.page.setViewportSize({ width, height: 720 });
    for (const look of [
      "object&object=2",
      "object&object=2&stage=Sent",
      "object&object=1&read-as=admissionregistration.k8s.io/v1",
      "discovery",
      "openapi&object=2&search=preferredDuring",
      "openapi&api=admissionregistration.k8s.io/v1",
      "releases",
      "releases&plan=1.33,1.36",
    ]) {
      await app.visit(`#v=1&view=${look}`);
      await app.settled();
      assert.deepEqual(await app.page.locator("body").evaluate(brokenWords), [], look);
      assert.ok(await app.page.evaluate(() => document.documentElement.scrollWidth <= innerWidth), look);
    }
  });
}

pageTest("a rehearsal's steps leave the diff in view at 1280 by 720", async (app) => {
  await app.page.setViewportSize({ width: 1280, height: 720 });
  await app.open("#v=1&validation=Warn");
  await app.click("Plan an upgrade", "Rehearse as steps");
  await app.role("slider", "Step").fill("1");
  await app.settled();
  await app.role("region", "Histories").waitFor();
  const [diff, end] = await Promise.all(
    [".diff", ".small-print"].map((part) => app.view.locator(part).boundingBox()),
  );
  assert.ok(end.y - diff.y >= 100, `${end.y - diff.y} px of the diff show`);
});

pageTest("the dropped line is on the first screen at 1280 by 720", async (app) => {
  await app.page.setViewportSize({ width: 1280, height: 720 });
  await app.open();
  await app.role("region", "Histories").waitFor();
  const [lost, end] = await Promise.all(
    [".diff .lost", ".small-print"].map((part) => app.view.locator(part).boundingBox()),
  );
  assert.ok(lost.y + 21 <= end.y);
});

pageTest("a first visitor is told what this is, and finds the manual and a dozen examples", async (app) => {
  await app.open();
  await shows(app.page.locator("header"), "what a Kubernetes API server");
  const manual = await app.page.request.get(
    await app.role("link", "Read the manual").evaluate((link) => link.href),
  );
  assert.equal(manual.status(), 200);
  await app.click("Examples");
  assert.equal(await app.role("dialog", "Examples").getByRole("button").count(), 12);
  await app.click("A second CPU metric vanishes");
  await shows(app.status, "1 field silently dropped");
  await app.click("Close the lesson");
  await app.paste("# mine");
  await app.page.reload();
  await lacks(app.page.locator("header"), "what a Kubernetes API server");
});

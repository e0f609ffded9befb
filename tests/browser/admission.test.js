import assert from "node:assert/strict";
import { pageTest, shows } from "./support/playground.js";

const namespace = (level) => `---
apiVersion: v1
kind: Namespace
metadata:
  name: shop
  labels: {pod-security.kubernetes.io/enforce: ${level}}
`;
const pod = (more = "") => `apiVersion: v1
kind: Pod
metadata: {name: till, namespace: shop}
spec:
  containers:
  - name: till # the only one
    image: shop/till
${more}`;

pageTest("a Pod is mended until restricted accepts it", async (app) => {
  await app.open("#v=1&release=1.36");
  await app.paste(pod("  hostNetwork: true\n") + namespace("restricted"));
  await app.click("Turn admission on");
  await shows(app.view, "403 Forbidden");
  await shows(app.page.locator(".cm-lintRange").last(), "hostNetwork");
  for (const mend of [
    "Remove hostNetwork",
    "Set allowPrivilegeEscalation to false",
    "Set drop to [ALL]",
    "Set runAsNonRoot to true",
    "Set seccompProfile to RuntimeDefault",
  ]) {
    const button = app.view.getByRole("button", { name: mend, exact: true });
    await button.click();
    await button.waitFor({ state: "detached" });
    await app.settled();
  }
  await shows(app.status, "2 created");
  await shows(app.role("list", "Objects"), /Pod till201 Created/);
  assert.match(await app.text(), /# the only one/);
  await app.page.getByRole("button", { name: /^Admitted/ }).click();
  await shows(app.role("region", "Admitted object"), "the admission plugin DefaultTolerationSeconds");
});

pageTest("a workload whose Pods will be refused is not counted as refused itself", async (app) => {
  const job = `apiVersion: batch/v1
kind: Job
metadata: {name: a, namespace: shop}
spec: {template: {spec: {hostPID: true, restartPolicy: Never, containers: [{name: a, image: a}]}}}
`;
  await app.open("#v=1&release=1.36&admission=1");
  await app.paste(job + namespace("baseline"));
  await shows(app.status, "2 objects: 1 created, 1 with Pods that will be refused");
});

pageTest("a change to a namespace reaches an object that is off screen", async (app) => {
  await app.open("#v=1&release=1.36&admission=1&object=2");
  const manifest = (level) => pod("  hostPID: true\n") + namespace(level);
  await app.paste(manifest("privileged"));
  await shows(app.role("list", "Objects"), /Pod till201/);
  await app
    .role("list", "Objects")
    .getByRole("button", { name: /Namespace/ })
    .click();
  await app.paste(manifest("baseline"));
  await shows(app.role("list", "Objects"), /Pod till403/);
  await app.click("Admission");
  await shows(app.role("list", "Objects"), /Pod till201/);
  assert.equal(await app.alert.textContent(), "");
});

pageTest("the table of releases shows where latest starts to refuse a Pod", async (app) => {
  await app.open("#v=1&release=1.36&admission=1&view=releases");
  await app.paste(pod("    livenessProbe: {tcpSocket: {host: a, port: 1}}\n") + namespace("baseline"));
  await shows(app.view, /refused from 1\.34/);
});

pageTest("a policy shows its values, and only then is CEL downloaded", async (app) => {
  const requested = [];
  app.page.context().on("request", (request) => requested.push(request.url()));
  await app.open("#v=1&lesson=admission&step=1");
  await shows(app.status, "2 created");
  assert.ok(!requested.some((url) => url.includes("rules")));
  await app.visit("#v=1&release=1.36&admission=1");
  await app.paste(`${pod()}---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata: {name: tags}
spec:
  matchConstraints: {resourceRules: [{apiGroups: [""], apiVersions: [v1], operations: [CREATE], resources: [pods]}]}
  variables: [{name: images, expression: "object.spec.containers.map(c, c.image)"}]
  validations: [{expression: "variables.images.all(image, image.contains(':'))", message: <b>a tag</b>}]
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata: {name: all}
spec: {policyName: tags, validationActions: [Deny]}
`);
  await shows(app.view, "denied request: <b>a tag</b>");
  assert.deepEqual(await app.view.locator(".policy samp").allTextContents(), ['["shop/till"]', "false"]);
});

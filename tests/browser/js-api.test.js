import assert from "node:assert/strict";
import { before, test } from "node:test";
import { load } from "../../dist/api.js";
import { launchBrowser } from "./support/browser.js";
import { readDist, serveFiles } from "./support/files.js";
import { DEFINITION, WIDGET } from "./support/widgets.js";

const POD = `apiVersion: v1
kind: Pod
metadata: {name: till}
spec:
  hostUsers: false
  containers: [{name: till, image: shop/till}]
`;

let kubecompat;

before(async () => {
  kubecompat = await load();
});

test("a dropped field is a problem with its line, and the reply is a plain object", async () => {
  const result = await kubecompat.run({ release: "1.34", emulate: "1.32", manifest: POD });
  assert.equal(result.ok, false);
  assert.deepEqual(result.server, { version: "v1.34.3", preview: false, refusal: null, warnings: [] });
  const [{ message, ...problem }] = result.problems;
  const place = { path: "spec.hostUsers", line: 5, object: 0, schema: null };
  assert.deepEqual(problem, { code: "feature-gate-off", severity: "dropped", ...place });
  assert.match(message, /UserNamespacesSupport/);
  const [{ body, notModelled, ...object }] = result.objects;
  assert.deepEqual(object, { apiVersion: "v1", kind: "Pod", name: "till", line: 1, outcome: "accepted" });
  assert.deepEqual([body.spec.restartPolicy, body.spec.hostUsers], ["Always", undefined]);
  assert.ok(notModelled.includes("authorization"));

  const flags = ["--feature-gates=UserNamespacesSupport=true"];
  assert.equal((await kubecompat.run({ release: "1.34", emulate: "1.32", flags, manifest: POD })).ok, true);
});

test("with no release named, the newest recorded one that starts answers", async () => {
  const answering = async (server) => (await kubecompat.run({ ...server, manifest: POD })).server;
  const servers = [{}, { emulate: "1.32" }, { emulate: "1.31" }, { minCompatibility: "1.32" }];
  const versions = (await Promise.all(servers.map(answering))).map(({ version }) => version.slice(1, 5));
  assert.deepEqual(versions, ["1.36", "1.35", "1.34", "1.35"]);
  assert.equal((await answering({ release: kubecompat.previews[0].version })).preview, true);
  await assert.rejects(answering({ release: "1.19" }), /the nearest are 1.18 and 1.20/);
});

test("a release file answers in place of a release", async () => {
  const releaseFile = String((await readDist())["releases/1.25.json"]).replace("v1.25.3", "v1.25.99");
  const { server, problems } = await kubecompat.run({ releaseFile, manifest: POD });
  assert.deepEqual([server.version, problems[0].severity], ["v1.25.99", "dropped"]);
  await assert.rejects(kubecompat.run({ releaseFile: "{}", manifest: POD }));
});

test("steps share one storage across releases", async () => {
  const steps = [{ apply: {} }, { restart: { release: "1.24" } }, { get: { only: "Pod/till" } }];
  const result = await kubecompat.run({ release: "1.34", manifest: POD, steps });
  assert.deepEqual([result.steps[0].grade, result.steps[2].grade], ["accepted", "dropped"]);
  assert.deepEqual([result.objects[0].body.kind, result.objects[0].body.spec.hostUsers], ["Pod", undefined]);
});

test("schemas are served with their rules, and their faults are told", async () => {
  const runs = [DEFINITION, DEFINITION.replace("self.low", "self.lo")].map((schema) =>
    kubecompat.run({ schemas: [schema], manifest: WIDGET }),
  );
  const [good, bad] = await Promise.all(runs);
  assert.equal(good.objects[0].body.details.causes[0].message, "Invalid value: low is above high");
  assert.deepEqual([bad.ok, bad.problems[0].schema, bad.problems[0].line], [false, 0, 19]);
});

test("the deepest rules fit the stack of wasm", async () => {
  const schema = (depth) =>
    DEFINITION.replace(
      "self.low <= self.high",
      `"${"[1].exists_one(a, ".repeat(depth)}false${")".repeat(depth)}"`,
    );
  const [deep] = (await kubecompat.run({ schemas: [schema(28)], manifest: WIDGET })).objects;
  assert.equal(deep.outcome, "refused");
  const [tooDeep] = (await kubecompat.run({ schemas: [schema(500)], manifest: WIDGET })).objects;
  assert.match(tooDeep.notModelled.join(), /nested too deeply/);
});

test("the deepest objects fit the stack of wasm, and deeper ones are refused", async () => {
  const schemas = [
    DEFINITION.replace("properties: {low", "x-kubernetes-preserve-unknown-fields: true\n              $&"),
  ];
  const run = (depth) => {
    const nested = `${"{a: ".repeat(depth)}1${"}".repeat(depth)}`;
    return kubecompat.run({ schemas, manifest: WIDGET.replace("low: 2", `low: 0, more: ${nested}`) });
  };
  const [deepest] = (await run(197)).objects;
  assert.deepEqual([deepest.body.kind, deepest.outcome], ["Widget", "unknown"]);
  assert.match(deepest.notModelled.join(), /CEL rules \(the input is nested too deeply/);
  assert.match((await run(200)).problems[0].message, /200 levels/);
  assert.equal((await run(100_000)).ok, false);
});

test("a manifest or a schema past its limit is refused by name", async () => {
  const huge = "🙂".repeat(20e6);
  const { problems } = await kubecompat.run({ manifest: huge, schemas: [DEFINITION, huge, DEFINITION] });
  const limits = problems.map(({ schema, message }) => [schema, message.match(/\d+ MiB/)[0]]);
  assert.deepEqual(limits, [
    [1, "32 MiB"],
    [2, "32 MiB"],
    [null, "4 MiB"],
  ]);
});

test("a bad manifest or a refused flag is a result, and a wrong option is an error", async () => {
  const broken = await kubecompat.run({ manifest: "kind: Pod\n\tspec: [" });
  assert.deepEqual([broken.ok, broken.problems[0].severity, broken.objects], [false, "error", []]);
  const refused = await kubecompat.run({ emulate: "1.20", manifest: POD });
  assert.deepEqual([refused.ok, /emulation version/.test(refused.server.refusal)], [false, true]);

  const wrong = [
    [{ manifest: POD, emulated: "1.32" }, /has no option emulated/],
    [{ manifest: POD, release: 1.3 }, /release in the scenario must be a string/],
    [{ manifest: POD, release: "../1.34" }, /there is no release/],
    [{ manifest: POD, validation: "strict" }, /Ignore, Warn or Strict/],
    [{ manifest: POD, steps: [{ delete: {} }] }, /steps\[0\] must have one key/],
    [{ manifest: POD, steps: [{ patch: {} }] }, /missing field `patch`/],
    [{}, /needs a manifest/],
    [undefined, /must be an object/],
  ];
  for (const [scenario, message] of wrong) await assert.rejects(kubecompat.run(scenario), message);
  await assert.rejects(load({ base: "." }), /has no option base/);
});

test("admission and stored are options", async () => {
  const { objects } = await kubecompat.run({ manifest: POD, admission: true });
  assert.equal(objects[0].body.spec.serviceAccountName, "default");
  const manifest = `${POD}  ephemeralContainers: [{name: debug, image: busybox}]\n`;
  const runs = await Promise.all([false, true].map((stored) => kubecompat.run({ manifest, stored })));
  assert.deepEqual(
    runs.map(({ ok }) => ok),
    [false, true],
  );
});

test("diff applies one render over another", async () => {
  const old = `${POD}---\napiVersion: v1\nkind: Secret\nmetadata: {name: a}\n`;
  const { ok, problems, objects } = await kubecompat.diff({ old, new: POD.replace("false", "true") });
  assert.deepEqual([ok, problems[0].code, problems[0].line], [false, "immutable-field", 5]);
  assert.deepEqual(
    objects.map(({ kind, change }) => [kind, change]),
    [
      ["Pod", "changed"],
      ["Secret", "removed"],
    ],
  );
  await assert.rejects(kubecompat.diff({ old: "a: [", new: POD }), /^Error: old, line 1/);
});

test("get reads discovery", async () => {
  assert.deepEqual(kubecompat.releases.at(-1), { version: "1.17", emulates: [] });
  const path = "/apis/batch/v1beta1";
  assert.equal((await kubecompat.get(path, { release: "1.24" })).body.resources[0].kind, "CronJob");
  assert.equal((await kubecompat.get(path, { release: "1.25" })).status, 404);
  await assert.rejects(kubecompat.get(path, { emulate: "1.20" }), /does not start/);
  await assert.rejects(kubecompat.get(path, { steps: [] }), /has no option steps/);
});

test("Chromium gives the result that Node gives", async (t) => {
  const [site, browser] = [
    await serveFiles({ ...(await readDist()), "blank.html": "" }),
    await launchBrowser(),
  ];
  t.after(() => browser.close().then(site.close));
  const page = await browser.newPage();
  await page.goto(`${site.url}blank.html`);
  const scenario = { emulate: "1.32", schemas: [DEFINITION], manifest: `${POD}---\n${WIDGET}` };
  const result = await page.evaluate(async (scenario) => {
    const { load } = await import("./api.js");
    return (await load({ site: "../b" })).run(scenario);
  }, scenario);
  assert.deepEqual(result, await kubecompat.run(scenario));
  assert.deepEqual(
    result.objects.map(({ outcome }) => outcome),
    ["accepted", "refused"],
  );
});

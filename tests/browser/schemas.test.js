import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { fixture, lacks, pageTest, shows } from "./support/playground.js";

const LAMPS = fixture("two-versions.yaml");
const LAMP =
  "apiVersion: example.com/v2\nkind: Lamp\nmetadata: {name: desk}\nspec: {watts: 9, colour: amber}\n";

async function openSchemas(app) {
  await app.open();
  await app.show("Schemas");
  return app.role("textbox", "Schemas");
}

pageTest("a pasted two-version CRD loses a field in conversion, even under Strict", async (app) => {
  await app.paste(LAMPS, await openSchemas(app));
  await shows(app.role("region", "lamps.example.com"), /v2.*loses.*spec\.colour/);
  await app.show("Manifest");
  await app.paste(LAMP);
  await shows(app.status, "201 Created · 1 field silently dropped");
  await shows(app.view.locator(".diff-line.lost"), "colour: amber");

  await app.page.reload();
  await shows(app.status, "201 Created · 1 field silently dropped");
  await shows(app.problems, "spec.colour");
});

pageTest("a CRD that the server refuses is underlined at its line", async (app) => {
  const editor = await openSchemas(app);
  await app.paste(LAMPS.replace("scope: Namespaced", "scope: Everywhere"), editor);
  await shows(app.role("region", "Problems of the file"), /spec\.scope.*Line 7/);
  await shows(editor.locator(".cm-lintRange-error").first(), /scope|Everywhere/);
});

pageTest("files are read in any encoding, and two revisions give a proof that can be undone", async (app) => {
  await app.open();
  await app.paste("# mine");
  await app.show("Schemas");
  const next = LAMPS.replaceAll("watts: {type: integer}", "watts: {type: integer, maximum: 5}");
  await app.pick("Add files…", {
    "old.yaml": Buffer.from(`\ufeff${LAMPS.replaceAll("\n", "\r\n")}`, "utf16le"),
    "new.yaml": `\ufeff${next}`,
    "photo.jpg": [0xff, 0xd8, 0xff, 0, 0, 0, 1],
  });
  await shows(app.alert, "photo.jpg was not opened");
  const changes = app.role("region", "Breaking changes of lamps.example.com");
  await shows(changes, /old\.yaml → new\.yaml.*spec\.watts/);
  await app.role("button", "Load the proof").first().click();
  await shows(app.status, "422");

  await app.click("Move new.yaml up");
  await shows(changes, "No breaking change");
  await shows(app.status, "201 Created");
  await app.click("Undo");
  await app.show("Manifest");
  await shows(app.editor, /^# mine$/);
});

pageTest("a dropped file of a megabyte is a schema, and the page stays", async (app) => {
  await app.open();
  const text = LAMPS.replace(
    "{type: string}",
    `{type: string}\n${"# padding padding padding\n".repeat(40_000)}`,
  );
  assert.equal(await app.drop(app.view, { "big.yaml": text }), false);
  await shows(app.role("list", "Files"), /big\.yaml.*1 CRD/);
  await app.click("Load a sample Lamp");
  await shows(app.status, /^201 Created/);
  await shows(app.view, "kind: Lamp");
});

pageTest("a release file is a server version until it is removed", async (app) => {
  await openSchemas(app);
  await app.pick("Add files…", {
    "mine.json": readFileSync(new URL("../../crates/releases/data/1.30.json", import.meta.url)),
  });
  await shows(app.role("combobox", "Server version"), "v1.30");
  await app.select("Server version", { index: 0 });
  await shows(app.page.locator(".view-head"), "v1.30");
  await app.click("Remove mine.json");
  await shows(app.alert, /no release v1\.30/);
  await shows(app.page.locator(".view-head"), "v1.36");
});

pageTest("the worked example's emulated version moves all three views", async (app) => {
  await openSchemas(app);
  await app.click("Example schemas", "An API through five releases");
  const emulate = async (version) => {
    await app.select("cache-operator emulates", version);
    await app.settled();
  };
  await shows(app.role("combobox", "cache-operator emulates"), "1.2 (as Kubernetes)");
  await app.select("Emulated version", "1.36");
  await shows(app.view, "kind: Cache");
  await lacks(app.status, "dropped");
  await emulate("1.2");
  await shows(app.status, "1 field silently dropped");
  await shows(app.view.locator(".diff-line.lost").first(), /eviction.*CacheEviction/);

  await app.show("Discovery");
  await shows(app.role("rowgroup", "example.com/v1"), "not served");
  await emulate("1.4");
  await shows(app.role("rowgroup", "example.com/v1"), "preferred");

  await app.show("OpenAPI");
  await app.role("searchbox", "Search fields").fill("eviction");
  await shows(app.role("list", "Fields"), "eviction");
  await lacks(app.role("list", "Fields"), "inert");
  await emulate("1.2");
  await shows(app.view.locator("li.inert"), /eviction.*inert: dropped/);

  await app.view.locator(".remedy").click();
  await lacks(app.role("list", "Fields"), "inert");
  await shows(app.role("group", "cache-operator"), /Gates \(1\).*alpha/is);
});

pageTest("a rule that costs too much is mended with one click, and then shows its share", async (app) => {
  const crd = `apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: gates.example.com}
spec:
  group: example.com
  scope: Cluster
  names: {kind: Gate, plural: gates}
  versions:
  - name: v1
    served: true
    storage: true
    schema:
      openAPIV3Schema:
        type: object
        properties:
          hosts:
            type: array
            items:
              type: string
            x-kubernetes-validations:
            - rule: self.all(a, self.exists_one(b, a == b))
`;
  await app.paste(crd, await openSchemas(app));
  await shows(app.role("region", "Problems of the file"), /exceeds budget.*maxItems: \d+ on hosts/);
  await app.click("Add the bounds");
  await shows(app.role("region", "gates.example.com"), /% of the schema's budget/);
});

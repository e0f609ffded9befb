// Files as people really have them, by each way into the page. tests/steps/files.rs has what the engine makes of text.

import assert from "node:assert/strict";
import { fixture, pageTest, shows } from "./support/playground.js";

const POD = `# Café 🙂
apiVersion: v1
kind: Pod
metadata: {name: till}
spec: {containers: [{name: till, image: till, args: ["👩‍🔬"]}], hostnameOverride: till}
`;
const DROPPED = "201 Created · 1 field silently dropped";

const windows = (text) => `\ufeff${text.replaceAll("\n", "\r\n")}`;
const ENCODINGS = [
  windows,
  (text) => text.trimEnd().replaceAll("\n", "\r"),
  (text) => Buffer.from(windows(text), "utf16le"),
  (text) => Buffer.from(windows(text), "utf16le").swap16(),
  (text) => Buffer.from(text, "utf16le"),
];

async function clear(app) {
  await app.paste("# empty");
  await shows(app.status, "Nothing to send");
}

async function showsThePod(app) {
  await shows(app.status, DROPPED);
  await shows(app.problems, /hostnameOverride.*Line 5/);
  await shows(app.editor.locator(".cm-lintRange").first(), /^hostnameOverride/);
  assert.equal(
    (await app.editor.locator(".cm-lintRange").allTextContents()).join(""),
    "hostnameOverride: till",
  );
}

pageTest("a manifest is the same whether pasted or dropped, in any encoding", async (app) => {
  await app.open();
  await clear(app);
  await app.paste(windows(POD));
  await showsThePod(app);
  for (const encode of ENCODINGS) {
    await clear(app);
    await app.drop(app.editor, { "pod.yaml": encode(POD) });
    await showsThePod(app);
  }
});

pageTest("several dropped files are one manifest, and one in Latin-1 is named", async (app) => {
  await app.open();
  await app.drop(app.editor, {
    "a.yaml": POD.trimEnd(),
    "b.yaml": windows(fixture("tools/kubectl-get-list.yaml").replace("namespace: default", "namespace: b")),
    "c.yaml": Buffer.from("# Café", "latin1"),
  });
  await shows(app.status, "2 objects: 2 created");
  await shows(app.alert, "c.yaml was not opened: it is not text in UTF-8 or UTF-16");
});

pageTest("a schema is the same whether pasted, picked or dropped, in any encoding", async (app) => {
  const faulty = fixture("two-versions.yaml").replace("scope: Namespaced", "scope: Everywhere");
  const showsTheFault = (scope) =>
    shows(app.role("region", "Problems of the file"), RegExp(`"${scope}".*Line 7`));
  await app.open();
  await app.show("Schemas");
  await app.paste(windows(faulty), app.role("textbox", "Schemas"));
  await showsTheFault("Everywhere");
  for (const [index, encode] of ENCODINGS.entries()) {
    const file = (scope) => ({ [`${scope}.yaml`]: encode(faulty.replace("Everywhere", scope)) });
    await app.pick("Add files…", file(`Picked${index}`));
    await showsTheFault(`Picked${index}`);
    await app.drop(app.view, file(`Dropped${index}`));
    await showsTheFault(`Dropped${index}`);
  }
});

pageTest("a file past the limit is not opened", async (app) => {
  await app.open();
  await app.show("Schemas");
  await app.pick("Add files…", { "huge.yaml": Buffer.alloc(32e6 + 1, "#") });
  await shows(app.alert, "huge.yaml was not opened: it is larger than 32 MB");
});

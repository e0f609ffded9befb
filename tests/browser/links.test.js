import assert from "node:assert/strict";
import { randomBytes } from "node:crypto";
import { deflateSync } from "node:zlib";
import { fixture, lacks, pageTest, shows } from "./support/playground.js";

async function sharedFragment(app) {
  await app.click("Share", "Copy the link");
  await app.role("button", "Copied the link").press("Escape");
  return new URL(await app.clipboard()).hash;
}

pageTest("a link carries the whole scenario, and leaves the draft alone", async (app) => {
  const manifest = `# Grüße 🙂 <b>&#\n${fixture("sidecar.yaml")}`;
  await app.open("#v=1&release=1.29&validation=Warn");
  await app.paste(manifest);
  await app.click("Add a step", "restart");
  await app.select("Server version", "1.25");
  await app.show("Schemas");
  await app.paste(fixture("two-versions.yaml"), app.role("textbox", "Schemas"));
  await app.show("Discovery");
  assert.doesNotMatch(app.page.url(), /&s=/);
  const fragment = await sharedFragment(app);

  await app.click("Reset to the example");
  await app.show("Manifest");
  await app.paste("# my draft");
  await app.saved("# my draft");
  await app.page.goto("about:blank");
  await app.open(fragment);
  await shows(app.status, "Step 2, restart");
  assert.equal(await app.text(), manifest);
  await shows(app.role("table", "Resources"), "lamps");
  assert.equal(await app.role("combobox", "Server version").inputValue(), "1.25");
  assert.ok(await app.role("radio", "Warn").isChecked());

  await app.editor.press("#");
  await shows(app.alert, "changes here stay in this tab");
  await app.open();
  await shows(app.editor, /^# my draft$/);
});

pageTest("settings follow the address, and Back and Forward work", async (app) => {
  await app.open();
  await app.select("Emulated version", "1.35");
  await app.page.waitForURL(/emulate=1.35/);
  await app.show("Discovery");
  await app.page.waitForURL(/#v=1&release=1.36&emulate=1.35&validation=Strict&view=discovery$/);
  await app.commandLine.pressSequentially(" --feature-gates=AllBeta=false ");
  await app.page.waitForURL(/AllBeta=false/);

  await app.page.goBack();
  await app.page.waitForURL(/emulate=1.35&validation=Strict&view=discovery$/);
  await app.page.goBack();
  await app.page.goBack();
  await shows(app.status, "1 field silently dropped");
  await app.role("list", "Stages").waitFor();
  await app.page.goForward();
  await shows(app.status, /^201 Created$/);
});

pageTest("Share warns of a Secret, and offers a large scenario as a file that opens again", async (app) => {
  const key = randomBytes(30_000).toString("base64");
  await app.open();
  await app.paste(`apiVersion: v1\nkind: Secret\nmetadata: {name: large}\ndata: {key: "${key}"}\n`);
  await app.click("Share");
  await shows(app.role("dialog", "Share"), /holds a Secret.*too large for a link/);
  const file = await app.download("Download as a file");
  await app.page.keyboard.press("Escape");

  await app.click("Reset to the example", "Share");
  await lacks(app.role("dialog", "Share"), "Secret");
  await app.pick("Open a file…", { "saved.json": file });
  await shows(app.editor, "name: large");
  await app.click("Share");
  await app.pick("Open a file…", { "saved.json": file.slice(0, 99) });
  await shows(app.alert, "This file is damaged");
  await shows(app.editor, "name: large");
});

pageTest("markup anywhere in a link stays text", async (app) => {
  const markup = "<img id=injected>";
  const scenario = {
    release: "1.34",
    flags: [],
    validation: "Warn",
    manifest: `{apiVersion: rbac.authorization.k8s.io/v1, kind: ClusterRole, metadata: {name: "${markup}"}}`,
    schemas: [{ name: markup, text: fixture("two-versions.yaml") }],
    steps: [{ apply: { only: markup } }],
    kubectl: { commands: [`get '${markup}'`] },
  };
  const packed = deflateSync(JSON.stringify({ format: 1, scenario })).toString("base64url");
  const staysText = async (locator) => {
    await shows(locator, markup);
    assert.equal(await app.page.locator("#injected").count(), 0);
  };
  await app.open(`#v=1&s=${packed}`);
  for (const view of ["Object", "Releases", "kubectl"]) {
    await app.show(view);
    await app.settled();
    await staysText(app.view);
  }
  await app.show("Schemas");
  await staysText(app.role("list", "Files"));
  await app.visit(`#v=1&release=${encodeURIComponent(markup)}`);
  await staysText(app.alert);
});

pageTest("a link's command that needs a shell is not offered for copying", async (app) => {
  const kubectl = { commands: ["get pods; id", "get pod $(id)"] };
  const scenario = { release: "1.34", flags: [], validation: "Warn", manifest: "", kubectl };
  const packed = deflateSync(JSON.stringify({ format: 1, scenario })).toString("base64url");
  await app.open(`#v=1&view=kubectl&s=${packed}`);
  await shows(app.view, "needs a shell");
  await app.click("Copy the command");
  assert.equal(await app.clipboard(), "kubectl get pod '$(id)'");
});

pageTest("a link that is cut short, or of a later format, says so", async (app) => {
  await app.open();
  const fragment = await sharedFragment(app);
  await app.visit(fragment.slice(0, -9));
  await shows(app.alert, "This link is damaged");
  await app.visit("#v=2&release=1.34");
  await shows(app.alert, "made by a later kubecompat");
  await app.visit("#v=1&release=1.99");
  await shows(app.alert, "There is no release 1.99");
  await shows(app.status, "201 Created");
});

pageTest(
  "Share's iframe is compact, can be read-only, has no draft, and leads to the playground",
  async (app) => {
    await app.open();
    await app.paste(fixture("sidecar.yaml"));
    await app.click("Share");
    await app.page.getByText("Embed in your docs").click();
    assert.match(
      await app.role("textbox", "Element").inputValue(),
      /embed\.js.*<kubecompat-playground.*proxy/s,
    );
    const snippet = await app.role("textbox", "Plain iframe").inputValue();
    const [, fragment] = snippet.replaceAll("&amp;", "&").match(/src="[^#]*(#[^"]*)"/);

    const frame = await app.newTab();
    await frame.page.addInitScript(() =>
      Object.defineProperty(window, "localStorage", {
        get: () => reportError(new Error("storage was touched")),
      }),
    );
    await frame.open(`${fragment}&readonly=1&controls=release`);
    assert.deepEqual(await frame.page.locator("header label").allTextContents(), ["Server version"]);
    assert.equal(await frame.page.getByRole("tab").count(), 0);
    await frame.editor.press("x");
    await frame.select("Server version", "1.25");
    await shows(frame.status, "400");
    assert.equal(await frame.text(), fixture("sidecar.yaml"));

    await app.open(new URL(await frame.role("link", "Open in the playground").getAttribute("href")).hash);
    await shows(app.status, "400");
    await app.role("tab", "Releases").waitFor();
    await frame.click("Reset");
    await shows(frame.status, "201 Created");
  },
);

pageTest("an embed's values take any letter case, and a bad one is named alone", async (app) => {
  await app.open("#v=1&embed=1&release=1.30&validation=STRICT&view=nonsense");
  await shows(app.alert, 'view="nonsense" was passed over');
  await shows(app.status, "400");
});

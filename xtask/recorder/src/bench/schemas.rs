//! `check` with many CRDs, and `lint` with many findings.

use std::fs;
use std::path::Path;

use anyhow::Result;
use kubecompat_document::emit;
use serde_json::{Value, json};

use super::check::{Cost, cost, program};
use super::row;

/// With 4 groups of 30 fields it has 37 kB, as the CRDs of public operators have on average.
fn definition(number: usize, (groups, fields): (usize, usize), longest: usize) -> String {
    let many = |count, one: &dyn Fn(usize) -> Value| -> Value {
        (0..count).map(|index| (format!("f{index}"), one(index))).collect()
    };
    let description = "What the field is for. ".repeat(8);
    let group = |index| {
        let bound = |own| longest + index * fields + own;
        let field = |own| json!({"type": "string", "maxLength": bound(own), "description": description});
        let rule = json!({"rule": format!("!has(self.f0) || self.f0 != 'x{number}-{index}'")});
        json!({"type": "object", "properties": many(fields, &field), "x-kubernetes-validations": [rule]})
    };
    let spec = json!({"type": "object", "properties": many(groups, &group)});
    let schema = json!({"openAPIV3Schema": {"type": "object", "properties": {"spec": spec}}});
    emit::yaml(&json!({
        "apiVersion": "apiextensions.k8s.io/v1", "kind": "CustomResourceDefinition",
        "metadata": {"name": format!("looms.g{number}.example.com")},
        "spec": {
            "group": format!("g{number}.example.com"), "scope": "Namespaced", "names": {"plural": "looms", "kind": "Loom"},
            "versions": [{"name": "v1", "served": true, "storage": true, "schema": schema}],
        },
    }))
}

fn check(folder: &Path, count: usize, flag: Option<&str>) -> Result<Cost> {
    let (crds, objects) = (folder.join("crds.yaml"), folder.join("objects.yaml"));
    let object = |number| {
        format!(
            "apiVersion: g{number}.example.com/v1\nkind: Loom\nmetadata: {{name: a}}\nspec: {{f0: {{f0: wool}}}}\n"
        )
    };
    fs::write(
        &crds,
        (0..count).map(|number| definition(number, (4, 30), 63)).collect::<Vec<_>>().join("---\n"),
    )?;
    fs::write(&objects, (0..count).map(object).collect::<Vec<_>>().join("---\n"))?;
    cost(program().arg("check").args(flag).args([crds, objects]), 3)
}

/// Every field gets a tighter bound of its own, so no two findings are joined.
fn lint(folder: &Path, groups: usize) -> Result<Cost> {
    let files = [("old.yaml", 63), ("new.yaml", 20)].map(|(name, longest)| (folder.join(name), longest));
    for (path, longest) in &files {
        fs::write(path, definition(0, (groups, 20), *longest))?;
    }
    cost(program().arg("lint").args(files.map(|(path, _)| path)), 5)
}

pub fn print() -> Result<()> {
    let scratch = tempfile::tempdir()?;
    for (manner, flag) in [("among the input", None), ("by `--crd`", Some("--crd"))] {
        let (some, many) = (check(scratch.path(), 300, flag)?, check(scratch.path(), 1000, flag)?);
        let measured = format!("{:.2} s, {:.0} MB", some.ms / 1e3, some.megabytes);
        let what = format!("`check`, 300 CRDs {manner}, with their objects");
        row(&what, &measured, "1 s, 150 MB", some.ms <= 1e3 && some.megabytes <= 150.0);
        let (time, memory) = (many.ms / some.ms, many.megabytes / some.megabytes);
        let measured = format!("{time:.1} times the time, {memory:.1} times the memory");
        row(&format!("1,000 CRDs {manner}"), &measured, "4 times", time.max(memory) <= 4.0);
    }
    let factor = lint(scratch.path(), 50)?.ms / lint(scratch.path(), 5)?.ms;
    row(
        "`lint`, 1,000 findings against 100",
        &format!("{factor:.1} times the time"),
        "12 times",
        factor <= 12.0,
    );
    Ok(())
}

//! Policies, several releases, and the formats of a report.

use serde_json::{Value, json};

use crate::program::{DEFINITION, POD, TILL, assert_has, each, finish, report, run, spawn_in, write};

const MISSPELT: &str = "# Source: shop/templates/map.yaml\napiVersion: v1\nkind: ConfigMap\nmetadata: {name: a, namespace: shop}\n\"<b>&|%\": 1\n";
const ENDPOINTS: &str = "apiVersion: v1\nkind: Endpoints\nmetadata: {name: a}\n";

#[test]
fn a_policy_decides_what_fails() {
    for (flags, input, exit) in [
        ("--allow unknown-field", MISSPELT, 0),
        ("--allow duplicate-field", MISSPELT, 1),
        ("--allow unknown-feild", MISSPELT, 2),
        ("--skip configmap", MISSPELT, 0),
        ("--skip apps/v1/ConfigMap", MISSPELT, 1),
        ("--fail-on warning", TILL, 0),
        ("--fail-on not-checked", TILL, 1),
        ("--fail-on not-checked --allow crd-not-loaded", TILL, 0),
        ("--fail-on not-checked", ENDPOINTS, 0),
        ("--fail-on deprecated", ENDPOINTS, 1),
    ] {
        assert_eq!(run(&format!("check {flags} -"), input).exit, exit, "{flags}");
    }
    let allowed = report("--allow unknown-field -", MISSPELT);
    assert_eq!(
        (&allowed["objects"][0]["verdict"], &allowed["objects"][0]["findings"][0]["allowed"]),
        (&json!("losesFields"), &json!(true))
    );
}

#[test]
fn the_policy_file_of_format_1_is_found_above_and_added_to() {
    write("team/.git/HEAD", "");
    write("team/kubecompat.toml", include_str!("../fixtures/kubecompat-1.toml"));
    write("team/apps/vendor/broken.yaml", "apiVersion: v1\nkind: [");
    write("team/apps/map.yaml", MISSPELT);
    write("team/apps/old.yaml", ENDPOINTS);
    write("team/apps/till.yaml", TILL);
    let exit = |line: &str| finish(spawn_in("team/apps", line), "").exit;
    assert_eq!(
        [exit("check ."), exit("check --exclude old.yaml ."), exit("check --exclude **/o*.yaml ..")],
        [1, 0, 0]
    );

    for (text, message) in [
        ("skip = []\nalow = []\n", "bad.toml:2:1: unknown field `alow`"),
        ("format = 2\nnew = 1", "this is format 2"),
    ] {
        write("bad.toml", text);
        assert_has(&run("check --config bad.toml -", POD).stderr, message);
    }
}

#[test]
fn several_releases_give_one_table() {
    let (line, input) = ("--release 1.32 --release 1.34 -", format!("{POD}---\n{DEFINITION}"));
    let text = run(&format!("check {line}"), &input);
    assert_has(&text.stdout, "Pod/till: on 1.32: spec.hostUsers is silently dropped");
    assert_has(
        &text.stdout,
        "Pod/till              field dropped   accepted\n1 without a finding   accepted        accepted\n",
    );
    assert_eq!(
        each(&report(line, &input), "verdicts")[0],
        json!({"1.32": "losesFields", "1.34": "accepted"})
    );
    assert_eq!((text.exit, run("discovery --release 1.32 --release 1.34", "").exit), (1, 2));
}

#[test]
fn the_servers_other_flags_are_honoured() {
    let service = "apiVersion: v1\nkind: Service\nmetadata: {name: a}\nspec: {type: NodePort, clusterIP: 172.20.0.9, ports: [{port: 80, nodePort: 8080}]}\n";
    let flags = "--service-cluster-ip-range 172.20.0.0/16 --service-node-port-range 8000-9000 --emulated-version 1.35 --emulation-forward-compatible";
    assert_eq!([run("check -", service).exit, run(&format!("check {flags} -"), service).exit], [1, 0]);
}

#[test]
fn each_format_keeps_a_manifests_text_as_text() {
    write("formats/a b,c.yaml", MISSPELT);
    write("formats/pod.yaml", &format!("{POD}---\n{TILL}"));
    let print = |format: &str| run(&format!("check -o {format} formats"), "").stdout;
    assert_has(
        &print("text"),
        "ConfigMap/a in shop: unknown field \"<b>&|%\" (from shop/templates/map.yaml) [unknown-field]",
    );
    assert_has(
        &print("github"),
        "::error file=formats/a b%2Cc.yaml,line=5,col=1,title=unknown-field::ConfigMap/a in shop: unknown field \"<b>&|%25\"",
    );
    assert_has(
        &print("markdown"),
        r#"| warning (unknown-field) | ConfigMap/a in shop: unknown field "\<b\>\&\|%""#,
    );
    assert_has(&print("junit"), r#"tests="3" failures="1" errors="0" skipped="1""#);
    assert_has(&print("junit"), "message=\"unknown field &quot;&lt;b&gt;&amp;|%&quot;\"");

    let sarif: Value = serde_json::from_str(&print("sarif")).unwrap();
    let (results, rules) =
        (&sarif["runs"][0]["results"], sarif["runs"][0]["tool"]["driver"]["rules"].as_array().unwrap());
    let place = json!({"artifactLocation": {"uri": "formats/a%20b%2Cc.yaml"}, "region": {"startLine": 5, "startColumn": 1}});
    assert_eq!(
        (&results[0]["locations"][0]["physicalLocation"], &results[1]["level"]),
        (&place, &json!("note"))
    );
    assert!(rules.iter().any(|rule| rule["id"] == results[0]["ruleId"]));
    let clean: Value = serde_json::from_str(&run("check -o sarif -", POD).stdout).unwrap();
    assert_eq!(clean["runs"][0]["results"], json!([]));
}

#[test]
fn lint_has_the_same_policy_and_formats() {
    write("before.yaml", DEFINITION);
    let lint =
        |flags: &str| run(&format!("lint {flags} before.yaml -"), DEFINITION.replace("integer", "string"));
    let found: Value = serde_json::from_str(&lint("-o json").stdout).unwrap();
    assert_eq!(
        (&found["version"], &found["summary"]),
        (&json!(1), &json!({"breaking": 1, "warnings": 0, "notChecked": 0}))
    );
    assert_eq!(
        (&found["objects"][0]["name"], &found["objects"][0]["findings"][0]["code"]),
        (&json!("tills.example.com"), &json!("changed-type"))
    );
    assert_has(&lint("-o github").stdout, "::error file=<stdin>,line=9");
    assert_eq!(["-o sarif", "--allow changed-type", "--skip Till"].map(|flags| lint(flags).exit), [1, 0, 0]);
}

#[test]
fn completions_know_the_flags() {
    assert_has(&run("completions bash", "").stdout, "--fail-on");
}

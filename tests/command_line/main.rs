//! The command line as a program.

mod admission;
mod dumps;
mod gate;
mod program;
mod repository;
mod upgrades;

use std::fs;

use kubecompat_analysis::Servers;
use kubecompat_analysis::check::Checker;
use kubecompat_scenario::diagnostic::Outcome;
use kubecompat_scenario::{Flags, Setup, Validation, manifest};
use std::process::Command;

use program::{
    DEFINITION, POD, Run, TILL, assert_has, assert_keeps, each, finish, report, run, spawn, write,
};
use serde_json::{Value, json};

#[test]
fn a_dropped_field_has_its_place_and_its_remedy() {
    let chart =
        format!("---\n# Source: shop/templates/empty.yaml\n---\n# Source: shop/templates/pod.yaml\n{POD}");
    let emulated = run("check --release 1.34 --emulated-version 1.32 -", &chart);
    assert_has(&emulated.stdout, "<stdin>:9:3: dropped: Pod/till: spec.hostUsers is silently dropped");
    assert_has(&emulated.stdout, "--feature-gates=UserNamespacesSupport=true");
    assert_eq!((emulated.exit, emulated.stderr.as_str()), (1, ""));
    assert!(!emulated.stdout.contains('\x1b'));

    let clean = run("check --emulated-version 1.32 --feature-gates UserNamespacesSupport=true -", &chart);
    assert_has(&clean.stdout, ": 1 accepted.\nNot modelled: admission");
    assert_eq!(clean.exit, 0);
}

#[test]
fn with_no_release_named_the_newest_that_starts_answers() {
    let release = |flags: &str| report(&format!("{flags}-"), POD)["server"]["release"].clone();
    assert_eq!(release(""), "1.36");
    assert_eq!(release("--emulated-version 1.31 "), "1.34");
    assert_eq!(release("--min-compatibility-version 1.32 "), "1.35");
    assert_eq!(release("--feature-gates PodSecurity=true "), "1.27");
    assert_has(&run("check --emulated-version 1.32 -", POD).stderr, "using 1.35");
    assert_has(&run("check --release 1.19 -", POD).stderr, "the nearest are 1.18 and 1.20");
}

#[test]
fn a_preview_says_that_it_is_one() {
    let preview = run("check --release 1.37 -", POD);
    assert_has(&preview.stdout, "1.37 (preview)");
    assert_has(&preview.stderr, "is a preview");
    assert_eq!(report("--release 1.37 -", POD)["server"]["preview"], true);
}

#[test]
fn a_release_file_answers_in_place_of_a_release() {
    write("own.json", &format!("\u{feff}{}", include_str!("../../crates/releases/data/1.25.json")));
    let found = report("--release-file own.json -", POD);
    assert_eq!(
        (&found["server"]["release"], each(&found, "verdict")),
        (&json!("1.25"), json!(["losesFields"]))
    );
    write("broken.json", "{}");
    assert_has(&run("check --release-file broken.json -", POD).stderr, "broken.json: ");
}

#[test]
fn an_unknown_field_fails_in_every_mode() {
    for (mode, verdict, severity) in [
        ("strict", "refused", "error"),
        ("Warn", "losesFields", "warning"),
        ("ignore", "losesFields", "dropped"),
    ] {
        let (line, typo) =
            (format!("--validate {mode} -"), POD.replace("image: till", "image: \"é😀\", imag: a"));
        let found = report(&line, &typo);
        let (object, finding) = (&found["objects"][0], &found["objects"][0]["findings"][0]);
        assert_eq!(
            json!([found["version"], object["verdict"], finding["severity"]]),
            json!([1, verdict, severity])
        );
        assert_eq!(json!([finding["file"], finding["line"], finding["column"]]), json!(["<stdin>", 6, 42]));
        assert_eq!(run(&format!("check {line}"), &typo).exit, 1);
    }
}

#[test]
fn lines_count_from_the_top_of_the_file() {
    let found = run("check -", format!("{POD}---\n{POD}  hostUsers: true\n---\na: [\n---\n{POD}"));
    assert_has(
        &found.stdout,
        "<stdin>:14:3: warning: Pod/till: line 14: key \"hostUsers\" already set in map",
    );
    assert_has(&found.stdout, "<stdin>:16:4: error: ");
    assert_has(
        &found.stdout,
        "3 objects on kube-apiserver 1.36: 2 accepted, 1 losing fields, 1 warning, 1 unreadable input.",
    );
    assert_eq!(found.exit, 2);
}

#[test]
fn files_are_read_as_people_have_them() {
    let (line, twice) = ("--emulated-version 1.32 -", format!("{POD}---\n{POD}"));
    let utf16 = |unit: fn(u16) -> [u8; 2]| format!("\u{feff}{twice}").encode_utf16().flat_map(unit).collect();
    let forms: [Vec<u8>; 6] = [
        twice.replace('\n', "\r").into(),
        twice.replace('\n', "\r\n").into(),
        format!("\u{feff}{twice}").into(),
        twice.trim_end().into(),
        utf16(u16::to_le_bytes),
        utf16(u16::to_be_bytes),
    ];
    let plain = report(line, &twice);
    forms.iter().for_each(|form| assert_eq!(report(line, form), plain));

    let pod = manifest::objects(POD).unwrap()[0].root.to_value();
    let list = json!({"apiVersion": "v1", "kind": "List", "items": [pod, pod]});
    for form in [
        format!("{pod}{pod}"),
        format!("{pod:#}\n{pod:#}\n"),
        format!("{list:#}"),
        format!("%YAML 1.1\n---\n{twice}"),
    ] {
        assert_eq!(each(&report(line, &form), "verdict"), json!(["losesFields", "losesFields"]), "{form}");
    }
    assert_has(&run("check -", b"a: b\nc: caf\xe9\n").stdout, "<stdin>:2:7: error: this byte is not UTF-8");
}

#[test]
fn the_output_of_other_tools_is_judged_as_a_clean_file() {
    let gist = |input: &str| {
        let found = report("--emulated-version 1.32 -", input);
        json!([found["summary"], found["unreadable"], found["objects"][0]["findings"][0]["message"]])
    };
    for name in ["helm", "kustomize", "kubectl-get", "kubectl-get-list"] {
        let text = fs::read_to_string(format!("tests/fixtures/tools/{name}.yaml")).unwrap();
        assert_eq!(gist(&text), gist(POD), "{name}");
    }
}

#[test]
fn a_slip_is_named_at_its_line() {
    for (right, wrong, line, cause) in [
        ("  hostUsers", "\thostUsers", 5, "this line has a tab"),
        ("  containers", "\u{a0}\u{a0}containers", 6, "non-breaking space"),
        ("name: till}", "name: “till”}", 3, "curly quotes"),
        ("false", "{{ .Values.users }}", 5, "not rendered"),
        ("image: till", "image: no", 6, "YAML reads no as false"),
        ("Pod", "pod", 2, "did you mean Pod?"),
    ] {
        let found = run("check -", format!("{POD}---\n{}", POD.replace(right, wrong)));
        let place = format!("<stdin>:{}:", line + 7);
        let is_it = |said: &str| said.starts_with(&place) && said.contains(cause);
        assert!(found.exit != 0 && found.stdout.lines().any(is_it), "{wrong}: {}", found.stdout);
    }
}

#[test]
fn crds_are_read_as_people_have_them() {
    let json = manifest::objects(DEFINITION).unwrap()[0].root.to_value();
    let windows = format!("\u{feff}{}", DEFINITION.replace('\n', "\r\n"));
    let forms: [Vec<u8>; 5] = [
        windows.encode_utf16().flat_map(u16::to_le_bytes).collect(),
        windows.into(),
        format!("---\n# Source: a.yaml\n---\n{POD}---\n{}", DEFINITION.trim_end()).into(),
        format!("{:#}", json!({"apiVersion": "v1", "kind": "List", "items": [json]})).into(),
        format!("{{}}{json}").into(),
    ];
    write("till.yaml", TILL);
    let plain = report("--crd - till.yaml", DEFINITION);
    assert_eq!(each(&plain, "verdict"), json!(["refused"]));
    forms.iter().for_each(|form| assert_eq!(report("--crd - till.yaml", form), plain));

    let tabbed = run("check --crd - till.yaml", DEFINITION.replace("  group", "\tgroup"));
    assert_has(&tabbed.stderr, "<stdin>:5:");
    assert_has(&tabbed.stderr, "this line has a tab");
}

#[test]
fn the_json_of_version_1_keeps_its_members() {
    let now = report("--release 1.34 --emulated-version 1.32 -", format!("{POD}---\n{TILL}---\n\"a"));
    assert_keeps(include_str!("../fixtures/check-1.json"), &now);

    let of_examples = |command: &str| {
        let mut line = Command::new(env!("CARGO_BIN_EXE_kubecompat"));
        line.args(command.split(' ')).args(["-o", "json", "backup-old.yaml", "backup-new.yaml"]);
        serde_json::from_slice(&line.current_dir("www/examples").output().unwrap().stdout).unwrap()
    };
    assert_keeps(include_str!("../fixtures/lint-1.json"), &of_examples("lint"));
    assert_keeps(include_str!("../fixtures/diff-1.json"), &of_examples("diff --release 1.36"));
}

#[test]
fn a_directory_is_walked_by_name() {
    for name in ["b.yaml", "a/z.yml", "a.YAML", ".git/c.yaml", "notes.txt"] {
        write(&format!("tree/{name}"), POD);
    }
    assert_eq!(each(&report("tree", ""), "file"), json!(["tree/a/z.yml", "tree/a.YAML", "tree/b.yaml"]));
}

#[test]
fn a_crd_serves_all_objects_until_a_later_revision() {
    let unknown = run("check -", TILL);
    assert_has(&unknown.stdout, "<stdin>:2:1: not checked: Till/a:");
    assert_has(&unknown.stdout, ": 1 not checked.");

    let revised = DEFINITION.replace("integer", "string");
    let found = report("-", [TILL, DEFINITION, TILL, &revised, TILL].join("---\n"));
    assert_eq!(each(&found, "verdict"), json!(["refused", "accepted", "refused", "accepted", "accepted"]));

    write("crds/till.yaml", DEFINITION);
    assert_has(&run("check --crd crds -", TILL).stdout, "<stdin>:4:1: error: Till/a: drawers: Invalid value");
    write("empty-crd.yaml", "");
    assert_has(&run("check --crd empty-crd.yaml -", TILL).stderr, "empty-crd.yaml: error: the file is empty");
    write("bad-crd.yaml", &DEFINITION.replace("Namespaced", "Everywhere"));
    let refused = run("check --crd bad-crd.yaml -", TILL);
    assert_has(&refused.stderr, "bad-crd.yaml:6:3: error: spec.scope");
    assert_eq!((refused.exit, refused.stdout.as_str()), (2, ""));
}

/// Plain CRDs take a shorter way to the server than those beside which `--crd` finds anything else.
#[test]
fn a_crd_serves_alike_whatever_stands_beside_it() {
    let schema = "{type: integer, default: 3, x-kubernetes-validations: [{rule: self < 9}]}";
    let deprecated = "  - {name: v1beta1, served: true, storage: false, deprecated: true, schema: {openAPIV3Schema: {type: object}}}\n";
    write("alike/till.yaml", &(DEFINITION.replace("{type: integer}", schema) + deprecated));
    write("alike/pod.yaml", POD);
    let [accepted, costly] = ["2", "10"].map(|drawers| TILL.replace("two", drawers));
    let objects = [TILL, &accepted, &costly, &accepted.replace("v1", "v1beta1"), &TILL.replace("v1", "v2")];
    let [plain, mixed] =
        ["alike/till.yaml", "alike"].map(|path| report(&format!("--crd {path} -"), objects.join("---\n")));
    assert_eq!(each(&plain, "verdict"), json!(["refused", "accepted", "refused", "losesFields", "refused"]));
    assert_eq!(plain, mixed);
}

#[test]
fn a_long_input_keeps_its_order_and_its_crds() {
    let padded = format!("# {}\n{TILL}---\n", "padding ".repeat(1000));
    let found = report("-", format!("{}{DEFINITION}---\n{}", padded.repeat(30), padded.repeat(60)));
    assert_eq!(
        each(&found, "verdict"),
        json!([vec!["refused"; 30], vec!["accepted"], vec!["refused"; 60]].concat())
    );
    assert!(each(&found, "line").as_array().unwrap().is_sorted_by_key(Value::as_u64));
}

#[test]
fn a_document_is_limited_to_64_mib() {
    let found = run("check -", format!("{POD}---\n{}", "#".repeat(64 << 20)));
    assert_has(&found.stdout, "<stdin>:7:1: error: the text from here is larger than 64 MiB");
    assert_eq!(found.exit, 2);
}

#[test]
fn a_closed_pipe_keeps_the_exit_status() {
    let mut child = spawn("check --release 1.34 --emulated-version 1.32 -");
    drop(child.stdout.take());
    let closed = finish(child, POD);
    assert_eq!((closed.exit, closed.stderr.as_str()), (1, ""));
}

#[test]
fn a_name_cannot_write_to_the_terminal() {
    let found = run("check -", POD.replace("name: till}", "name: \"a\\e[2J\\nb\"}"));
    assert_has(&found.stdout, r"Pod/a\u{1b}[2J\nb: ");
}

#[test]
fn wrong_calls_exit_with_2() {
    for (line, input, message) in [
        ("check -", "# nothing\n", "the input holds no object"),
        ("check missing.yaml", "", "missing.yaml: error: "),
        ("check --release 1.19 -", POD, "release 1.19 is not recorded"),
        ("check --emulated-version 1.25 -", POD, "use --release 1.25"),
        ("discovery --feature-gates Nope=true", "", "unrecognized feature gate: Nope"),
        ("convert --to batch/v1beta1 -", POD, "does not serve batch/v1beta1"),
        ("convert --to batch/v1 -", POD, "no object of a kind that batch/v1 has"),
        ("explain deploy.spec.stratgy", "", "did you mean strategy?"),
        (
            "explain ipaddresses.v1beta1.networking.k8s.io",
            "",
            "--runtime-config=networking.k8s.io/v1beta1=true",
        ),
    ] {
        let Run { exit, stdout, stderr } = run(line, input);
        assert_has(&(stdout + &stderr), message);
        assert_eq!(exit, 2, "{line}");
    }
}

#[test]
fn convert_changes_no_more_than_it_must() {
    let old = "\
apiVersion: extensions/v1beta1 # old
kind: Deployment
metadata:
  name: till
spec:
  selector: {matchLabels: {app: till}}
  template:
    metadata: {labels: {app: till}}
    spec: {containers: [{name: till, image: till}]}
";
    let converted = run("convert --to apps/v1 -", format!("{POD}---\n{old}"));
    assert_eq!(converted.stdout, format!("{POD}---\n{}", old.replace("extensions/v1beta1", "apps/v1")));
    assert_has(
        &converted.stderr,
        "<stdin>:8:1: note: Deployment/till: spec.revisionHistoryLimit defaults to 10 in apps/v1",
    );
    assert_eq!(converted.exit, 0);

    let ingress = "\
apiVersion: networking.k8s.io/v1
kind: Ingress
metadata: {name: till}
spec:
  ingressClassName: front
  defaultBackend: {service: {name: till, port: {number: 80}}}
";
    let lossy = run("convert --release 1.17 --to networking.k8s.io/v1beta1 -", ingress);
    assert_has(
        &lossy.stderr,
        "dropped: Ingress/till: spec.ingressClassName has no place in networking.k8s.io/v1beta1",
    );
    assert_has(&lossy.stdout, "serviceName: till");
    assert_eq!(lossy.exit, 1);
}

#[test]
fn discovery_lists_what_is_served_and_what_is_not() {
    let listed = run("discovery --release v1.25.3", "").stdout;
    let (served, unserved) = listed.split_once("\nNOT SERVED").unwrap();
    let budgets = served.lines().find(|line| line.contains("poddisruptionbudgets")).unwrap();
    assert_eq!(
        budgets.split_whitespace().collect::<Vec<_>>(),
        ["policy/v1", "poddisruptionbudgets", "PodDisruptionBudget", "policy/v1beta1"]
    );
    assert_has(unserved, "--runtime-config=");
}

#[test]
fn explain_marks_inert_fields() {
    let fields = run("explain --emulated-version 1.32 po.spec", "").stdout;
    let line = |name: &str| fields.lines().find(|line| line.trim_start().starts_with(name)).unwrap();
    assert_has(line("hostUsers "), "inert, dropped: the gate UserNamespacesSupport is off at 1.32");
    assert_has(line("containers "), "required");

    let inert = run("explain --emulated-version 1.32 --inert deployments.v1.apps", "").stdout;
    assert_has(&inert, "  spec.template.spec.hostUsers ");
    assert!(!inert.contains("hostNetwork"));
    assert_has(&run("explain hpa.v1.autoscaling.spec", "").stdout, "targetCPUUtilizationPercentage");
}

#[test]
fn explain_and_check_tell_which_releases_have_a_field() {
    let chart = run("explain --release 1.32 pod.spec.hostUsers", "").stdout;
    assert_has(&chart, "Inert from 1.25, on by default from 1.33");
    assert_has(chart.lines().find(|line| line.starts_with("> 1.30 to 1.32")).unwrap(), "inert, beta");
    assert_has(&run("explain --release 1.24 pod.spec.hostUsers", "").stderr, "Kubernetes has it from 1.25");
    assert_has(&run("check --release 1.24 -", POD).stdout, "Kubernetes has it from 1.25");
}

#[test]
fn the_short_way_finds_what_the_page_finds() {
    let context = |field: &str| {
        POD.replace("  hostUsers: false\n", "").replace("image: till", &format!("image: till, {field}"))
    };
    let fields = [
        "securityContext: {procMount: Unmasked}",
        "stdin: false",
        "resources: {limits: {cpu: 0.5}}",
        "restartPolicy: Always",
        "resizePolicy: []",
    ];
    let text = [
        fs::read_to_string("tests/fixtures/shop.yaml").unwrap(),
        POD.into(),
        fields.map(context).join("---\n"),
    ]
    .join("\n---\n");
    let (mut servers, mut verdicts) = (Servers::default(), Vec::new());
    for (release, flags) in
        [("1.21", vec![]), ("1.34", vec![]), ("1.34", vec!["--emulated-version=1.31".into()])]
    {
        servers
            .load_release(&fs::read_to_string(format!("crates/releases/data/{release}.json")).unwrap())
            .unwrap();
        let cluster =
            servers.start(&Setup { release: release.into(), flags: Flags(flags), ..Setup::default() });
        let mut checker = Checker::new(cluster.unwrap().unwrap(), Validation::Ignore);
        for document in manifest::objects(&text).unwrap() {
            let checked = checker.check(&document, &text);
            assert_eq!(checked, checker.check_in_full(&document, &text));
            verdicts.push(checked.outcome);
        }
    }
    assert!(
        [Outcome::Accepted, Outcome::Dropped, Outcome::Refused]
            .iter()
            .all(|verdict| verdicts.contains(verdict))
    );
}

#[test]
fn an_object_with_no_other_finding_is_told_what_a_dry_run_would_pass() {
    let service = "apiVersion: v1\nkind: Service\nmetadata: {name: a}\nspec: {type: NodePort, ports: [{port: 80, nodePort: 80}]}\n";
    let refused = finish(spawn("check -"), service);
    assert!(refused.exit == 1 && refused.stdout.contains("not in the valid range"), "{}", refused.stdout);

    let warned =
        finish(spawn("check -"), "apiVersion: v1\nkind: ConfigMap\nmetadata: {name: a}\ndata:\n  a: “b”\n");
    assert!(warned.exit == 0 && warned.stdout.contains("curly quotes"), "{}", warned.stdout);
}

#[test]
fn what_kubectl_creates_passes() {
    let padded = format!(
        r#"{{"apiVersion": "v1", "kind": "ConfigMap",{}"metadata": {{"name": "a"}}}}"#,
        " ".repeat(3 << 20)
    );
    let texts = [
        r#"{"apiVersion": "v1", "kind": "ConfigMapList", "items": [{"metadata": {"name": "a"}}]}"#,
        "apiVersion: v1\nkind: ConfigMap\nmetadata: {name: a, labels: &all {a: b}}\ndata:\n  <<: *all\n  a: c\n",
        &padded,
    ];
    for text in texts {
        let found = run("check -", text);
        assert_eq!(found.exit, 0, "{}", found.stdout);
        assert_has(&found.stdout, "1 accepted");
    }
}

#[test]
fn a_near_miss_is_not_served() {
    let cases = [
        ("apiVersion: example.com/v2\nkind: Till", "its CRD has no version v2"),
        ("apiVersion: example.com/v1\nkind: Tlil", "did you mean Till?"),
        ("apiVersion: rbac.k8s.io/v1\nkind: Role", "rbac.authorization.k8s.io/v1"),
    ];
    for (heading, words) in cases {
        let found = run("check -", format!("{DEFINITION}---\n{heading}\nmetadata: {{name: a}}\n"));
        assert_eq!(found.exit, 1);
        assert_has(&found.stdout, words);
    }
}

#[test]
fn a_message_says_what_to_write() {
    let emptied =
        DEFINITION.replace("{type: integer}", "{type: object}") + "---\n" + &TILL.replace("two", "{top: 1}");
    let cases = [
        (POD.replace("image: till", "image: till, env: [{name: A, value: 80}]"), "quote it"),
        (
            format!("{POD}  volumes: [{{name: a, secret: {{secretName: a, defaultMode: 600}}}}]\n"),
            "write 0600",
        ),
        (emptied, "x-kubernetes-preserve-unknown-fields"),
        (POD.replace("image: till", "image: till, args: [--listen, :8080]"), "in quotes"),
        (format!("// mine\n{POD}"), "comment"),
        (POD.replace("{name: till}", "{name: \"a\u{202e}b\"}"), r"pod/a\u202eb"),
    ];
    for (text, words) in cases {
        let found = run("check -", text).stdout;
        assert_has(&found.to_lowercase(), words);
        assert!(!found.contains('\u{202e}'));
    }
}

#[test]
fn a_kind_without_validators_is_never_accepted() {
    let text =
        "apiVersion: internal.apiserver.k8s.io/v1alpha1\nkind: StorageVersion\nmetadata: {name: a.b}\n";
    let found = run("check --runtime-config=api/all=true --feature-gates=AllAlpha=true,AllBeta=true -", text);
    assert_has(&found.stdout, "1 not checked");
}

#[test]
fn convert_keeps_each_comment_with_its_value() {
    let old = "apiVersion: extensions/v1beta1 \nkind: Ingress\nmetadata: {name: shop}\nspec:\n  backend: \n    serviceName: api # keep\n    # by name\n    servicePort: http\n";
    let converted = run("convert --to networking.k8s.io/v1 -", old).stdout;
    for part in
        ["metadata: {name: shop}\n", "      name: api # keep\n", "        # by name\n        name: http\n"]
    {
        assert_has(&converted, part);
    }
}

#[test]
fn convert_explains_the_selector_that_it_adds() {
    let old = "apiVersion: policy/v1beta1\nkind: PodDisruptionBudget\nmetadata: {name: a}\nspec: {minAvailable: 1, selector: {}}\n";
    assert_has(
        &run("convert --to policy/v1 -", old).stderr,
        "matches no Pod in policy/v1beta1, and every Pod in policy/v1",
    );
}

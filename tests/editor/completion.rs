use kubecompat_scenario::hint::{HintEntry, Wanted};

use crate::support::{CURSOR, Server, pod, splice};

fn entries(server: &Server, marked: &str) -> Vec<HintEntry> {
    server.hint(Wanted::Completion, marked).map(|hint| hint.entries).unwrap_or_default()
}

fn labels(server: &Server, marked: &str) -> Vec<String> {
    entries(server, marked).into_iter().map(|entry| entry.label).collect()
}

fn offers(server: &Server, marked: &str, label: &str) -> bool {
    labels(server, marked).iter().any(|offered| offered == label)
}

fn accept(server: &Server, marked: &str, label: &str) -> String {
    let hint = server.hint(Wanted::Completion, marked).unwrap_or_else(|| panic!("nothing in {marked}"));
    let entry = hint.entries.iter().find(|entry| entry.label == label).unwrap();
    splice(&marked.replace(CURSOR, ""), hint.from, hint.to, &entry.insert)
}

#[test]
fn required_fields_come_first_and_present_ones_not_at_all() {
    let text = pod("spec:\n  containers:\n  - image: a\n    ‸\n    args: []\n  - tty: true\n");
    let labels = labels(&Server::start("1.34"), &text);
    assert_eq!(labels[..3], ["name", "command", "env"]);
    assert!(!labels.contains(&"image".into()));
    assert!(labels.contains(&"tty".into()));
}

#[test]
fn the_level_follows_indentation_dashes_and_brackets() {
    let server = Server::start("1.34");
    for (text, expected) in [
        ("spec:\n  containers:\n  - name: a\n  ‸", "volumes"),
        ("spec:\n  containers:\n  - name: a\n‸", "metadata"),
        ("spec:\n  containers:\n  - name: a\n  - ‸", "image"),
        ("spec:\n  containers:\n    - na‸\n      image: a", "name"),
        ("spec:\n  containers:\n    -\n      ‸", "image"),
        ("spec:\n  containers:\n  - ports:\n    - name: a\n      ‸", "containerPort"),
        ("spec:\n  containers:\n  - ports:\n    - name: a\n    ‸", "image"),
        ("spec: &shared # note\n\n# comment\n  ‸", "containers"),
        ("spec:\r\n  os:\r\n    ‸\r\n", "name"),
        ("spec:\n  containers:\n  - args:\n    - |\n      a: [\n      - b\n    ‸", "image"),
        ("spec:\n  containers: [{name: a, ‸}]", "image"),
        ("spec: {containers: [{name: a}], ‸", "volumes"),
        ("metadata: {name: 'a\nspec:\n  broken\n  hostname: \"open\n  ‸", "volumes"),
    ] {
        assert!(offers(&server, &pod(text), expected), "{expected} is not offered in\n{text}");
    }
}

#[test]
fn nothing_is_offered_where_any_text_may_stand() {
    let server = Server::start("1.34");
    for text in [
        "spec:\n  # ‸",
        "spec: ‸",
        "spec:‸",
        "metadata:\n  name: ‸",
        "metadata:\n  labels:\n    ‸",
        "spec:\n  hostname: |\n    ‸",
        "spec:\n  nonsense:\n    ‸",
        "spec:\n  containers:\n  -‸",
    ] {
        assert_eq!(labels(&server, &pod(text)), [""; 0], "in\n{text}");
    }
}

#[test]
fn values_are_those_of_enums_and_booleans() {
    let server = Server::start("1.34");
    assert_eq!(labels(&server, &pod("spec:\n  restartPolicy: ‸")), ["Always", "Never", "OnFailure"]);
    assert_eq!(labels(&server, &pod("spec:\n  hostPID: t‸ # why")), ["true", "false"]);
    for list in ["\n  - ‸", " [IPv4, ‸]"] {
        let service = format!("kind: Service\nspec:\n  ipFamilies:{list}");
        assert_eq!(labels(&server, &service), ["IPv4", "IPv6"]);
    }
}

#[test]
fn api_versions_and_kinds_are_those_served() {
    let cron_job = "apiVersion: ‸\nkind: CronJob";
    assert_eq!(labels(&Server::start("1.24"), cron_job), ["batch/v1", "batch/v1beta1"]);
    assert_eq!(labels(&Server::start("1.24 --runtime-config=batch/v1beta1=false"), cron_job), ["batch/v1"]);
    let server = Server::start("1.34");
    assert_eq!(labels(&server, "apiVersion: batch/v1\nkind: ‸"), ["CronJob", "Job"]);
    assert!(offers(&server, "kind: ‸", "Deployment"));
    assert_eq!(labels(&server, "‸"), ["apiVersion", "kind", "metadata"]);
}

#[test]
fn each_document_and_list_item_has_its_own_kind() {
    let server = Server::start("1.34");
    assert!(offers(&server, &pod("---\nspec:\n  ‸\nkind: Service\n---\nkind: Job"), "clusterIP"));
    let list = "apiVersion: v1\nkind: List\nitems:\n- kind: Pod\n- kind: Service\n  spec:\n    ‸";
    assert!(offers(&server, list, "clusterIP"));
    assert!(offers(&server, "{\"kind\": \"Pod\"}\n{\"kind\": \"Service\", \"spec\": {‸", "clusterIP"));
    assert!(offers(&server, "apiVersion: example.com/v1\nkind: Widget\nmetadata:\n  ‸", "labels"));
    assert!(!offers(&server, "apiVersion: example.com/v1\nkind: Widget\n‸", "data"));
}

#[test]
fn a_completion_writes_what_its_place_needs() {
    let server = Server::start("1.34");
    for (text, label, expected) in [
        ("# 🚢 é\nspec:\n  hostn‸", "hostname", "# 🚢 é\nspec:\n  hostname: "),
        ("spec:\n  ‸", "containers", "spec:\n  containers:\n  - "),
        ("spec:\n  containers:\n  - res‸", "resources", "spec:\n  containers:\n  - resources:\n      "),
        ("spec:\n  containers:\n    ‸", "name", "spec:\n  containers:\n    - name: "),
        ("spec:\n  host‸nme: a", "hostname", "spec:\n  hostname: a"),
        ("spec: {‸}", "os", "spec: {os: }"),
        ("spec:\n  restartPolicy: 'N‸'", "Never", "spec:\n  restartPolicy: 'Never'"),
    ] {
        assert_eq!(accept(&server, &pod(text), label), pod(expected));
    }
    assert_eq!(accept(&server, r#"{"kind": "Pod", ‸}"#, "spec"), r#"{"kind": "Pod", "spec": }"#);
    assert_eq!(accept(&server, r#"{"kind": "Pod", "s‸"}"#, "spec"), r#"{"kind": "Pod", "spec": }"#);
}

#[test]
fn inert_fields_and_values_are_marked() {
    let inert = |server: &Server, text: &str, label: &str| {
        let entry = entries(server, &pod(text)).into_iter().find(|entry| entry.label == label).unwrap();
        entry.inert.map(|note| note.reason).unwrap_or_default()
    };
    let (emulating, newest) = (Server::start("1.34 --emulated-version=1.32"), Server::start("1.34"));
    assert!(inert(&emulating, "spec:\n  ‸", "hostUsers").contains("UserNamespacesSupport is off at 1.32"));
    assert_eq!(inert(&newest, "spec:\n  ‸", "hostUsers"), "");
    assert!(
        inert(&emulating, "spec:\n  resources:\n    ‸", "limits").starts_with("all of resources is dropped")
    );
    let proc_mount = "spec:\n  containers:\n  - securityContext:\n      procMount: ‸";
    assert!(inert(&emulating, proc_mount, "Unmasked").starts_with("rewritten"));
    assert_eq!(inert(&emulating, proc_mount, "Default"), "");
    assert!(!offers(&Server::start("1.24"), &pod("spec:\n  ‸"), "hostUsers"));
}

#[test]
fn every_offset_of_a_text_cut_anywhere_gets_a_range_around_it_or_nothing() {
    let server = Server::start("1.34");
    let whole = "\u{feff}kind: Pod\r\nspec: &a\n  os: {\"n\\é\": '🚢', ]: [}\n\t- - ? : x\n  containers:\n  - n: !\n--- {,";
    let mut answered = 0;
    for (end, _) in whole.char_indices() {
        let length = whole[..end].encode_utf16().count();
        for offset in 0..length + 2 {
            for wanted in [Wanted::Completion, Wanted::Hover] {
                let Some(hint) = server.hint_at(wanted, &whole[..end], offset) else { continue };
                assert!(hint.from <= offset && offset.min(length) <= hint.to + 1 && hint.to <= length);
                answered += 1;
            }
        }
    }
    assert!(answered > 100);
}

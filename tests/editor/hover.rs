use kubecompat_scenario::hint::{HintEntry, Wanted};

use crate::support::{Server, pod};

fn hover(server: &Server, marked: &str) -> HintEntry {
    server.hint(Wanted::Hover, marked).unwrap().entries.remove(0)
}

#[test]
fn a_name_tells_its_type_and_values_and_covers_itself() {
    let server = Server::start("1.34");
    let hint = server.hint(Wanted::Hover, "# 🚢\nkind: Pod\nspec:\n  restart‸Policy: [\n").unwrap();
    assert_eq!((hint.from, hint.to), (23, 36));
    assert_eq!(hint.entries[0].detail, "string");
    assert_eq!(hint.entries[0].values, ["Always", "Never", "OnFailure"]);
    let in_json = hover(&server, r#"{"spec":{"containers":[{"na‸me":"a"}]},"kind":"Pod"}"#);
    assert!(in_json.required);
}

#[test]
fn unknown_fields_values_and_comments_say_nothing() {
    let server = Server::start("1.34");
    for text in
        ["spec:\n  non‸sense: 1", "spec:\n  hostname: o‸s", "# sp‸ec:", "metadata:\n  labels:\n    na‸me: a"]
    {
        assert_eq!(server.hint(Wanted::Hover, &pod(text)), None, "in\n{text}");
    }
}

#[test]
fn a_field_has_the_stage_of_its_gate_at_the_emulated_version_whether_on_or_off() {
    let text = pod("spec:\n  res‸ources: {}");
    for (command_line, stage, is_inert) in [
        ("1.34", "beta", false),
        ("1.34 --emulated-version=1.32", "alpha", true),
        ("1.34 --emulated-version=1.32 --feature-gates=PodLevelResources=true", "alpha", false),
        ("1.34 --emulated-version=1.31", "pre-alpha", true),
    ] {
        let server = Server::start(command_line);
        let (entry, row) = (hover(&server, &text), server.schema_row("v1", "Pod.spec.resources"));
        assert_eq!((&entry.stage, &entry.inert), (&row.stage, &row.inert));
        assert_eq!((entry.stage.unwrap().name.as_str(), entry.inert.is_some()), (stage, is_inert));
    }
    assert_eq!(hover(&Server::start("1.34"), &pod("spec:\n  host‸name: a")).stage, None);
}

#[test]
fn a_gate_on_some_values_does_not_lower_the_stage_of_their_field() {
    let entry = hover(&Server::start("1.34"), &pod("spec:\n  initContainers:\n  - restart‸Policy: Always"));
    assert_eq!(entry.stage.unwrap().name, "GA");
    assert_eq!(entry.inert.unwrap().outcome, "dropped for some values");
}

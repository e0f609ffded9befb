//! `kubecompat lint`, run as a user runs it.

use std::process::Command;

fn lint(old: &str, new: &str) -> (Option<i32>, String) {
    let command = Command::new(env!("CARGO_BIN_EXE_kubecompat"))
        .current_dir("www/examples")
        .args(["lint", old, new])
        .output()
        .unwrap();
    (command.status.code(), String::from_utf8([command.stdout, command.stderr].concat()).unwrap())
}

#[test]
fn a_finding_has_its_place_its_rule_and_its_proof() {
    let (status, printed) = lint("backup-old.yaml", "backup-new.yaml");
    assert_eq!(status, Some(1));
    let expected = "backup-new.yaml:21:42: error: CRD/backups.example.com: v1: spec.schedule no longer allows \"Hourly\". [narrowed-enum]\n";
    assert!(
        printed.contains(expected) && printed.contains("      schedule: Hourly\n  before: It is created"),
        "{printed}"
    );
    assert!(printed.ends_with("4 breaking changes.\n"), "{printed}");
}

#[test]
fn the_same_file_twice_is_clean() {
    assert_eq!(
        lint("lamp-definition.yaml", "lamp-definition.yaml"),
        (Some(0), "No breaking change found.\n".into())
    );
}

#[test]
fn a_crd_that_is_gone_is_a_finding() {
    let (status, printed) = lint("backup-old.yaml", "lamp-definition.yaml");
    assert!(status == Some(1) && printed.contains("[removed-definition]"), "{printed}");
}

#[test]
fn input_that_cannot_be_compared_is_never_clean() {
    for (old, new, words) in [
        ("backup.yaml", "backup-new.yaml", "backup.yaml holds no CustomResourceDefinition"),
        ("backup-old.yaml", "missing.yaml", "missing.yaml"),
        ("../../tests/fixtures/untyped-definition.yaml", "backup-new.yaml", "untyped-definition.yaml:8:"),
    ] {
        let (status, printed) = lint(old, new);
        assert!(status == Some(2) && printed.contains(words), "{printed}");
    }
}

//! `kubecompat lesson check`, run as a user runs it.

use std::io::Write;
use std::process::{Command, Stdio};

const SAMPLE: &str = include_str!("fixtures/lesson-1.yaml");

fn check(lesson: &str) -> (Option<i32>, String) {
    let mut child = Command::new(env!("CARGO_BIN_EXE_kubecompat"))
        .args(["lesson", "check", "-"])
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .stderr(Stdio::piped())
        .spawn()
        .unwrap();
    child.stdin.take().unwrap().write_all(lesson.as_bytes()).unwrap();
    let output = child.wait_with_output().unwrap();
    (output.status.code(), String::from_utf8([output.stdout, output.stderr].concat()).unwrap())
}

#[test]
fn a_sound_lesson_is_clean_however_it_was_saved() {
    for text in [SAMPLE.into(), format!("\u{feff}{}", SAMPLE.replace('\n', "\r\n"))] {
        assert_eq!(check(&text), (Some(0), "No fault in 2 steps.\n".into()));
    }
}

#[test]
fn a_fault_has_its_line() {
    let line = SAMPLE[..SAMPLE.find("is: 409").unwrap()].matches('\n').count() + 1;
    let (status, printed) = check(&SAMPLE.replacen("is: 409", "is: 200", 1));
    assert!(status == Some(1) && printed.contains(&format!(":{line}: This claim is false")), "{printed}");
    let (status, printed) = check("format: 1\ntitel: a\n");
    assert!(status == Some(2) && printed.contains(":2: "), "{printed}");
}

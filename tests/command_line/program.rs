//! Runs the program, and the small objects that most tests give it.

use std::fs;
use std::io::Write;
use std::path::PathBuf;
use std::process::{Child, Command, Stdio};

use serde_json::Value;

pub const POD: &str = "\
apiVersion: v1
kind: Pod
metadata: {name: till}
spec:
  hostUsers: false
  containers: [{name: till, image: till}]
";
pub const DEFINITION: &str = "\
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: tills.example.com}
spec:
  group: example.com
  scope: Namespaced
  names: {kind: Till, plural: tills}
  versions:
  - {name: v1, served: true, storage: true, schema: {openAPIV3Schema: {type: object, properties: {drawers: {type: integer}}}}}
";
pub const TILL: &str = "apiVersion: example.com/v1\nkind: Till\nmetadata: {name: a}\ndrawers: two\n";

pub struct Run {
    pub exit: i32,
    pub stdout: String,
    pub stderr: String,
}

pub fn spawn(line: &str) -> Child {
    spawn_in("", line)
}

/// `directory` is below the one that `write` writes to.
pub fn spawn_in(directory: &str, line: &str) -> Child {
    let mut command = Command::new(env!("CARGO_BIN_EXE_kubecompat"));
    command.args(line.split(' ')).current_dir(PathBuf::from(env!("CARGO_TARGET_TMPDIR")).join(directory));
    command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap()
}

pub fn finish(mut child: Child, input: impl AsRef<[u8]>) -> Run {
    let (mut stdin, input) = (child.stdin.take().unwrap(), input.as_ref().to_vec());
    // A wrong call ends before it has read anything.
    std::thread::spawn(move || stdin.write_all(&input).ok());
    let output = child.wait_with_output().unwrap();
    let [stdout, stderr] = [output.stdout, output.stderr].map(|bytes| String::from_utf8(bytes).unwrap());
    Run { exit: output.status.code().unwrap(), stdout, stderr }
}

pub fn run(line: &str, input: impl AsRef<[u8]>) -> Run {
    finish(spawn(line), input)
}

pub fn report(line: &str, input: impl AsRef<[u8]>) -> Value {
    serde_json::from_str(&run(&format!("check -o json {line}"), input).stdout).unwrap()
}

pub fn each(report: &Value, key: &str) -> Value {
    report["objects"].as_array().unwrap().iter().map(|object| object[key].clone()).collect()
}

/// Below the directory that the program runs in.
pub fn write(path: &str, text: &str) {
    let path = PathBuf::from(env!("CARGO_TARGET_TMPDIR")).join(path);
    fs::create_dir_all(path.parent().unwrap()).unwrap();
    fs::write(path, text).unwrap();
}

#[track_caller]
pub fn assert_has(text: &str, part: &str) {
    assert!(text.contains(part), "{part:?} is not in:\n{text}");
}

/// The JSON has every member of a released sample, and the same value in all that are not wording.
#[track_caller]
pub fn assert_keeps(sample: &str, now: &Value) {
    fn has_members_of(earlier: &Value, now: &Value) -> bool {
        match earlier {
            Value::Object(members) => members.iter().all(|(name, member)| {
                let is_wording = ["message", "notModelled", "details"].contains(&name.as_str());
                now.get(name).is_some_and(|own| is_wording || has_members_of(member, own))
            }),
            Value::Array(items) => items.iter().enumerate().all(|(at, item)| has_members_of(item, &now[at])),
            scalar => scalar == now,
        }
    }
    assert!(has_members_of(&serde_json::from_str(sample).unwrap(), now), "{now:#}");
}

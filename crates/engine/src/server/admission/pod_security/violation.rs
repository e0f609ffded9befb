//! What a Pod violates, in the server's words and field by field.

use std::collections::BTreeSet;
use std::fmt;

use kubecompat_meta::{Gather, Path};
use serde_json::Value;

pub struct Violation {
    pub reason: String,
    detail: String,
    pub faults: Vec<Fault>,
}

/// One field that is set wrongly, or is missing.
#[derive(Clone)]
pub struct Fault {
    /// The name of its container or its volume. `None` for a field of the Pod.
    pub owner: Option<String>,
    pub path: Path,
    /// What the message quotes of it.
    pub value: String,
    /// The field to change, and its new value. Null removes it.
    pub mend: Option<(Path, Value)>,
}

impl Fault {
    pub fn set_to(self, value: impl Into<Value>) -> Self {
        Self { mend: Some((self.path.clone(), value.into())), ..self }
    }

    pub fn removed(self) -> Self {
        self.set_to(Value::Null)
    }
}

impl fmt::Display for Violation {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} ({})", self.reason, self.detail)
    }
}

/// `None` if there are no faults.
pub fn violation(
    reason: &str,
    faults: Vec<Fault>,
    detail: impl FnOnce(&[Fault]) -> String,
) -> Option<Violation> {
    (!faults.is_empty()).then(|| Violation { reason: reason.into(), detail: detail(&faults), faults })
}

pub fn plural(noun: &str, count: usize) -> String {
    [noun, if count == 1 { "" } else { "s" }].concat()
}

pub fn quoted(names: &[&str]) -> String {
    format!("\"{}\"", names.join("\", \""))
}

/// Sorted, and each once.
pub fn values(faults: &[Fault]) -> Vec<&str> {
    faults.iter().map(|fault| fault.value.as_str()).gather::<BTreeSet<_>>().into_iter().collect()
}

pub fn owners(faults: &[Fault]) -> Vec<&str> {
    let mut names: Vec<&str> = faults.iter().filter_map(|fault| fault.owner.as_deref()).collect();
    names.dedup();
    names
}

/// Such as `volumes "a", "b"`.
pub fn named(noun: &str, names: &[&str]) -> String {
    format!("{} {}", plural(noun, names.len()), quoted(names))
}

/// Such as `pod and container "app"`.
pub fn setters(faults: &[Fault]) -> String {
    let containers =
        Some(owners(faults)).filter(|names| !names.is_empty()).map(|names| named("container", &names));
    let pod = faults.iter().any(|fault| fault.owner.is_none()).then(|| "pod".to_string());
    pod.into_iter().chain(containers).collect::<Vec<_>>().join(" and ")
}

/// Such as `container "app" uses`.
pub fn users(noun: &str, names: &[&str]) -> String {
    format!("{} {}", named(noun, names), if names.len() == 1 { "uses" } else { "use" })
}

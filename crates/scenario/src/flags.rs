//! A kube-apiserver command line, as the page's controls read and edit it.

mod command_line;

pub use command_line::Oddities;
use serde::{Deserialize, Serialize};

const EMULATED_VERSION: &str = "emulated-version";
const MIN_COMPATIBILITY: &str = "min-compatibility-version";
const FEATURE_GATES: &str = "feature-gates";
const RUNTIME_CONFIG: &str = "runtime-config";
const ADMISSION: [&str; 2] = ["enable-admission-plugins", "disable-admission-plugins"];

/// The arguments as typed, without the program's name. Whether a server starts with them is for the
/// engine to say.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(transparent)]
pub struct Flags(pub Vec<String>);

/// The boolean flags that serve APIs newer than the emulated version.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Switch {
    EmulationForwardCompatible,
    RuntimeConfigEmulationForwardCompatible,
}

impl Switch {
    pub const ALL: [Self; 2] =
        [Self::EmulationForwardCompatible, Self::RuntimeConfigEmulationForwardCompatible];

    /// The flag's name, without dashes in front.
    pub fn name(self) -> &'static str {
        match self {
            Self::EmulationForwardCompatible => "emulation-forward-compatible",
            Self::RuntimeConfigEmulationForwardCompatible => "runtime-config-emulation-forward-compatible",
        }
    }
}

impl Flags {
    /// Naming any plugin turns on the default ones, and this one is the first of them.
    pub const ADMISSION: &str = "--enable-admission-plugins=NamespaceLifecycle";

    pub fn emulated_version(&self) -> Option<&str> {
        self.version(EMULATED_VERSION)
    }

    pub fn min_compatibility_version(&self) -> Option<&str> {
        self.version(MIN_COMPATIBILITY)
    }

    pub fn set_min_compatibility_version(&mut self, version: Option<&str>) {
        self.set(MIN_COMPATIBILITY, version.map(|version| format!("--{MIN_COMPATIBILITY}={version}")));
    }

    fn version(&self, flag: &'static str) -> Option<&str> {
        let version = self.items(flag).last()?;
        Some(version.strip_prefix("kube=").unwrap_or(version))
    }

    /// `None` also where the flag would not be the same if it were written from the result:
    /// with several versions, or with an empty one. A server refuses both.
    pub fn sole_emulated_version(&self) -> Option<&str> {
        let is_bare =
            |version: &&str| !version.is_empty() && !version.contains('=') && version.trim() == *version;
        self.emulated_version().filter(is_bare).filter(|_| self.items(EMULATED_VERSION).count() == 1)
    }

    pub fn set_emulated_version(&mut self, version: Option<&str>) {
        self.set(EMULATED_VERSION, version.map(|version| format!("--{EMULATED_VERSION}={version}")));
    }

    /// The gates that are named, each with its value as typed.
    pub fn gates(&self) -> impl Iterator<Item = (&str, &str)> {
        self.items(FEATURE_GATES).map(gate_and_value)
    }

    pub fn gate(&self, name: &str) -> Option<bool> {
        self.gates().filter(|(gate, _)| *gate == name).last().map(|(_, value)| is_true(value))
    }

    /// `None` leaves the gate at its default.
    pub fn set_gate(&mut self, name: &str, enabled: Option<bool>) {
        // The server refuses a mix of gates with and without the component's name.
        let component =
            if self.items(FEATURE_GATES).any(|item| item.starts_with("kube:")) { "kube:" } else { "" };
        let others = self.items(FEATURE_GATES).filter(|item| gate_and_value(item).0 != name);
        let named = enabled.map(|enabled| format!("{component}{name}={enabled}"));
        let items: Vec<String> = others.map(str::to_owned).chain(named).collect();
        self.set_list(FEATURE_GATES, &items);
    }

    pub fn runtime_config(&self) -> Vec<&str> {
        self.items(RUNTIME_CONFIG).collect()
    }

    /// Takes entries that are separated by commas or white space.
    pub fn set_runtime_config(&mut self, text: &str) {
        let entries = text.split(|c: char| c == ',' || c.is_whitespace()).filter(|entry| !entry.is_empty());
        self.set_list(RUNTIME_CONFIG, &entries.map(str::to_owned).collect::<Vec<_>>());
    }

    /// Sets a key of `--runtime-config`, such as `batch/v2alpha1`, to `true`.
    pub fn enable_api(&mut self, key: &str) {
        let others = self.items(RUNTIME_CONFIG).filter(|item| key_and_value(item).0 != key);
        let items: Vec<String> = others.map(str::to_owned).chain([format!("{key}=true")]).collect();
        self.set_list(RUNTIME_CONFIG, &items);
    }

    pub fn is_on(&self, switch: Switch) -> bool {
        self.values(switch.name()).last().is_some_and(|value| value.is_empty() || is_true(value))
    }

    pub fn turn(&mut self, switch: Switch, on: bool) {
        self.set(switch.name(), on.then(|| format!("--{}", switch.name())));
    }

    pub fn has_admission(&self) -> bool {
        ADMISSION.into_iter().any(|name| self.values(name).next().is_some())
    }

    pub fn set_admission(&mut self, on: bool) {
        if !on {
            ADMISSION.into_iter().for_each(|name| self.set(name, None));
        } else if !self.has_admission() {
            self.0.push(Self::ADMISSION.into());
        }
    }

    /// The flags that can change a result. The rest of a pasted command line may be private.
    pub fn controlled(&self) -> Self {
        let names = [
            EMULATED_VERSION,
            MIN_COMPATIBILITY,
            FEATURE_GATES,
            RUNTIME_CONFIG,
            "enable-priority-and-fairness",
            "service-cluster-ip-range",
            "service-node-port-range",
        ]
        .into_iter()
        .chain(ADMISSION)
        .chain(Switch::ALL.map(Switch::name));
        let is_controlled = |argument: &&String| names.clone().any(|name| value_of(argument, name).is_some());
        Self(self.0.iter().filter(is_controlled).cloned().collect())
    }

    /// The flags that take more than one click to set again.
    pub fn besides_emulation(&self) -> impl Iterator<Item = &String> {
        self.0.iter().filter(|argument| value_of(argument, EMULATED_VERSION).is_none())
    }

    fn values(&self, name: &'static str) -> impl Iterator<Item = &str> {
        self.0.iter().filter_map(move |argument| value_of(argument, name))
    }

    /// The comma-separated items of every use of a flag.
    fn items(&self, name: &'static str) -> impl Iterator<Item = &str> {
        self.values(name).flat_map(|value| value.split(',')).map(str::trim).filter(|item| !item.is_empty())
    }

    fn set_list(&mut self, name: &str, items: &[String]) {
        self.set(name, (!items.is_empty()).then(|| format!("--{name}={}", items.join(","))));
    }

    /// Puts one argument, or none, in place of every use of a flag.
    fn set(&mut self, name: &str, argument: Option<String>) {
        let first_use = self.0.iter().position(|argument| value_of(argument, name).is_some());
        self.0.retain(|argument| value_of(argument, name).is_none());
        if let Some(argument) = argument {
            self.0.insert(first_use.unwrap_or(self.0.len()), argument);
        }
    }
}

/// The value of `--name=value`, empty for a bare `--name`. Like the server, it reads `_` as `-`.
fn value_of<'a>(argument: &'a str, name: &str) -> Option<&'a str> {
    let (typed_name, value) = key_and_value(argument.strip_prefix("--")?);
    (typed_name.replace('_', "-") == name).then_some(value)
}

fn key_and_value(item: &str) -> (&str, &str) {
    item.split_once('=').map_or((item, ""), |(key, value)| (key.trim(), value.trim()))
}

fn gate_and_value(item: &str) -> (&str, &str) {
    key_and_value(item.strip_prefix("kube:").unwrap_or(item))
}

/// The spellings of Go's `strconv.ParseBool`.
fn is_true(value: &str) -> bool {
    matches!(value, "1" | "t" | "T" | "true" | "TRUE" | "True")
}

#[cfg(test)]
mod tests {
    use super::*;

    fn edited(line: &str, edit: impl FnOnce(&mut Flags)) -> String {
        let mut flags = Flags::from_command_line(line);
        edit(&mut flags);
        flags.0.join(" ")
    }

    #[test]
    fn reads_the_spellings_that_the_server_takes() {
        let flags = Flags::from_command_line(
            "--emulated_version=kube=1.32 --feature-gates=A=true,B=1 --feature-gates kube:A=false \
             --runtime-config=api/all=true --runtime-config=batch/v1=false --emulation-forward-compatible \
             --runtime-config-emulation-forward-compatible=false",
        );
        assert_eq!(flags.emulated_version(), Some("1.32"));
        assert_eq!(["A", "B", "C"].map(|gate| flags.gate(gate)), [Some(false), Some(true), None]);
        assert_eq!(flags.runtime_config(), ["api/all=true", "batch/v1=false"]);
        assert_eq!(Switch::ALL.map(|switch| flags.is_on(switch)), [true, false]);
    }

    #[test]
    fn a_flag_is_replaced_where_it_stands() {
        let line = "--a=1 --emulated-version=1.31 --b=2 --emulated-version=1.32";
        assert_eq!(
            edited(line, |f| f.set_emulated_version(Some("1.33"))),
            "--a=1 --emulated-version=1.33 --b=2"
        );
        assert_eq!(edited(line, |f| f.set_emulated_version(None)), "--a=1 --b=2");
    }

    #[test]
    fn setting_a_gate_keeps_the_others() {
        let line = "--feature-gates=A=false --feature-gates=B=true";
        assert_eq!(edited(line, |f| f.set_gate("A", Some(true))), "--feature-gates=B=true,A=true");
        assert_eq!(edited("--feature-gates=A=true", |f| f.set_gate("A", None)), "");
        assert_eq!(
            edited("--feature-gates=kube:A=true", |f| f.set_gate("B", Some(false))),
            "--feature-gates=kube:A=true,kube:B=false"
        );
    }

    #[test]
    fn runtime_config_is_edited_by_key_or_as_text() {
        assert_eq!(
            edited("--runtime-config=a/v1=false,b/v1", |f| f.enable_api("a/v1")),
            "--runtime-config=b/v1,a/v1=true"
        );
        assert_eq!(
            edited("", |f| f.set_runtime_config("a/v1=true,\n b/v1=false,")),
            "--runtime-config=a/v1=true,b/v1=false"
        );
        assert_eq!(edited("--runtime-config=a/v1", |f| f.set_runtime_config(" ")), "");
    }

    #[test]
    fn a_switch_is_bare_or_absent() {
        let switch = Switch::EmulationForwardCompatible;
        assert_eq!(
            edited("--emulation-forward-compatible=false", |f| f.turn(switch, true)),
            "--emulation-forward-compatible"
        );
        assert_eq!(edited("--emulation-forward-compatible", |f| f.turn(switch, false)), "");
    }

    #[test]
    fn controlled_flags_leave_out_the_rest() {
        let flags = Flags::from_command_line("--etcd-servers=https://etcd --feature-gates=A=true");
        assert_eq!(flags.controlled().0, ["--feature-gates=A=true"]);
    }
}

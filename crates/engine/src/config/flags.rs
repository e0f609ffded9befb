//! A kube-apiserver command line.

use kubecompat_meta::text::{parse_bool, quote};
use kubecompat_meta::{Order, Version};

use super::behavior::{self, Binary};
use super::{Gates, StartError};
use crate::release::Release;

#[derive(Clone, Debug, Default)]
pub struct ServerFlags {
    emulated_versions: Vec<String>,
    min_compatibility_versions: Vec<String>,
    pub feature_gates: Vec<String>,
    pub runtime_config: Vec<String>,
    pub emulation_forward_compatible: bool,
    pub runtime_config_forward_compatible: bool,
    pub priority_and_fairness_off: bool,
    pub service_cidrs: Vec<String>,
    pub node_ports: Option<(i64, i64)>,
    /// Set by either of the two flags, even an empty one.
    pub admission: Option<AdmissionFlags>,
    /// The flags that do not touch what is modelled.
    pub set_aside: Vec<String>,
}

#[derive(Clone, Debug, Default)]
pub struct AdmissionFlags {
    pub enabled: Vec<String>,
    pub disabled: Vec<String>,
}

impl AdmissionFlags {
    #[inline(never)]
    pub(super) fn errors(&self, release: &Release) -> Vec<String> {
        let known = || release.admission.defaults.iter().chain(&release.admission.others);
        let mut errors = Vec::new();
        for (flag, names) in [("enable", &self.enabled), ("disable", &self.disabled)] {
            let unknown = names.iter().filter(|name| known().all(|own| own != *name));
            errors.extend(
                unknown.map(|name| format!("{flag}-admission-plugins plugin {} is unknown", quote(name))),
            );
        }
        let mut both: Vec<&str> =
            self.enabled.iter().filter(|name| self.disabled.contains(name)).map(String::as_str).collect();
        both.order_by_key(|name| *name);
        both.dedup();
        errors.extend((!both.is_empty()).then(|| {
            format!(
                "[{}] in enable-admission-plugins and disable-admission-plugins overlapped",
                both.join(" ")
            )
        }));
        errors
    }
}

impl ServerFlags {
    /// Reads all that it can, and gives the server's first complaint beside it.
    pub fn parse(release: &Release, arguments: &[String]) -> (Self, Option<StartError>) {
        let (mut flags, mut errors, mut positional) = (Self::default(), Vec::new(), Vec::new());
        let mut arguments = arguments.iter();
        while let Some(argument) = arguments.next() {
            let verbosity = argument.strip_prefix('-').filter(|short| short.starts_with('v'));
            match argument.strip_prefix("--").or(verbosity) {
                Some(flag) => errors.extend(flags.read(release, flag, &mut arguments).err()),
                None if argument.is_empty() => {}
                None => positional.push(quote(argument)),
            }
        }
        if !positional.is_empty() {
            errors.push(StartError::new(format!(
                "\"kube-apiserver\" does not take any arguments, got [{}]",
                positional.join(" ")
            )));
        }
        (flags, errors.into_iter().next())
    }

    fn read(
        &mut self,
        release: &Release,
        flag: &str,
        rest: &mut std::slice::Iter<String>,
    ) -> Result<(), StartError> {
        let (name, value) = flag.split_once('=').map_or((flag, None), |(name, value)| (name, Some(value)));
        let known = name.replace('_', "-");
        let needs_value = release.flags.get(&known).ok_or_else(|| format!("unknown flag: --{name}"))?;
        let value = match value {
            Some(value) => value,
            None if *needs_value => rest.next().ok_or_else(|| format!("flag needs an argument: --{name}"))?,
            None => "true",
        };
        self.set(release, &known, value)
            .map_err(|why| format!("invalid argument {} for \"--{known}\" flag: {why}", quote(value)).into())
    }

    fn set(&mut self, release: &Release, name: &str, value: &str) -> Result<(), StartError> {
        let parts = value.split(',').filter(|part| !part.is_empty()).map(String::from);
        match name {
            "emulated-version" => self.emulated_versions.extend(parts),
            "min-compatibility-version" => self.min_compatibility_versions.extend(parts),
            "feature-gates" => {
                self.feature_gates.extend(parts);
                if !release.has(behavior::GATES_BY_COMPONENT) {
                    Gates::check_early(release, &self.feature_gates)?;
                }
            }
            "runtime-config" => self.runtime_config.extend(parts),
            "emulation-forward-compatible" => self.emulation_forward_compatible = parse_bool(value)?,
            "runtime-config-emulation-forward-compatible" => {
                self.runtime_config_forward_compatible = parse_bool(value)?
            }
            "enable-priority-and-fairness" => self.priority_and_fairness_off = !parse_bool(value)?,
            "enable-admission-plugins" | "disable-admission-plugins"
                if !release.admission.defaults.is_empty() =>
            {
                let AdmissionFlags { enabled, disabled } = self.admission.get_or_insert_default();
                if name.starts_with("enable") { enabled } else { disabled }.extend(parts);
            }
            "service-cluster-ip-range" => self.service_cidrs = parts.collect(),
            "service-node-port-range" => {
                let range = value
                    .split_once('-')
                    .and_then(|(low, high)| Some((low.parse().ok()?, high.parse().ok()?)));
                self.node_ports = range;
                self.set_aside.extend(range.is_none().then(|| format!("--{name}")));
            }
            _ => self.set_aside.push(format!("--{name}")),
        }
        Ok(())
    }

    pub fn emulated_version(&self) -> Result<Option<Version>, StartError> {
        version_of_kube(&self.emulated_versions)
    }

    pub fn min_compatibility_version(&self) -> Result<Option<Version>, StartError> {
        version_of_kube(&self.min_compatibility_versions)
    }
}

/// From a flag's settings such as `1.34` and `kube=1.34`.
fn version_of_kube(settings: &[String]) -> Result<Option<Version>, StartError> {
    let mut chosen: Option<(Version, &str)> = None;
    for setting in settings {
        let (component, text) = setting
            .split_once('=')
            .map_or(("kube", setting.as_str()), |(name, text)| (name.trim(), text.trim()));
        let (version, printed, patch) = parse_version(text)?;
        if patch != 0 {
            return Err(StartError::new(format!("patch version not allowed, got: {component}={printed}")));
        } else if component != "kube" {
            return Err(StartError::new(format!("component not registered: {component}")));
        } else if let Some((_, earlier)) = chosen.replace((version, printed)) {
            return Err(StartError::new(format!(
                "duplicate version flag, kube={earlier} and kube={printed}"
            )));
        }
    }
    Ok(chosen.map(|(version, _)| version))
}

/// The minor version, the numbers as written, and the patch number.
fn parse_version(text: &str) -> Result<(Version, &str, u32), StartError> {
    let unprefixed = text.trim().trim_start_matches('v');
    let end = unprefixed.find(|c: char| !c.is_ascii_digit() && c != '.').unwrap_or(unprefixed.len());
    let printed = unprefixed.split_at(end).0.trim_end_matches('.');
    match printed.split('.').map(str::parse).collect::<Result<Vec<u32>, _>>().as_deref() {
        Ok([major, minor, rest @ ..]) => {
            Ok((Version { major: *major, minor: *minor }, printed, rest.first().copied().unwrap_or(0)))
        }
        Ok(_) => Err(StartError::new(format!("illegal version string {}", quote(text)))),
        Err(_) => Err(StartError::new(format!("could not parse {} as version", quote(text)))),
    }
}

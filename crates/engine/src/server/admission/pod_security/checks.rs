//! The controls of the Pod Security Standards, as each version of them has them.

use kubecompat_document::Json;
use kubecompat_meta::text::quote;
use kubecompat_meta::{Order, Path, Segment};
use serde_json::Value;

use super::violation::{Fault, Violation, named, owners, plural, quoted, setters, users, values, violation};
use super::{Level, Standard};
use crate::config::{Config, behavior};

const DEFAULT_CAPABILITIES: &str = "AUDIT_WRITE CHOWN DAC_OVERRIDE FOWNER FSETID KILL MKNOD NET_BIND_SERVICE SETFCAP SETGID SETPCAP SETUID SYS_CHROOT";
const PLAIN_VOLUMES: &str =
    "configMap csi downwardAPI emptyDir ephemeral persistentVolumeClaim projected secret";
/// Each with the minor version from which it is allowed.
const SAFE_SYSCTLS: [(u32, &str); 5] = [
    (
        0,
        "kernel.shm_rmid_forced net.ipv4.ip_local_port_range net.ipv4.tcp_syncookies net.ipv4.ping_group_range",
    ),
    (0, "net.ipv4.ip_unprivileged_port_start"),
    (27, "net.ipv4.ip_local_reserved_ports"),
    (
        29,
        "net.ipv4.tcp_keepalive_time net.ipv4.tcp_fin_timeout net.ipv4.tcp_keepalive_intvl net.ipv4.tcp_keepalive_probes",
    ),
    (32, "net.ipv4.tcp_rmem net.ipv4.tcp_wmem"),
];
const SELINUX_TYPES: [(u32, &str); 2] =
    [(0, "container_t container_init_t container_kvm_t"), (31, "container_engine_t")];
const RELAXING_GATE: &str = "UserNamespacesPodSecurityStandards";
const SECCOMP_TYPE: &str = "securityContext.seccompProfile.type";

fn is_among(words: &str, word: &str) -> bool {
    words.split(' ').any(|own| own == word)
}

fn is_confined(profile_type: &Value) -> bool {
    is_among("RuntimeDefault Localhost", profile_type.text(""))
}

/// The Pod's spec, or one of its containers.
struct Holder<'a> {
    name: Option<&'a str>,
    path: Path,
    value: &'a Value,
}

impl Holder<'_> {
    fn fault(&self, field: &str, value: &Value) -> Fault {
        let path = Path([self.path.0.clone(), Path::parse(field).0].concat());
        let value = value.as_str().map_or_else(|| value.to_string(), String::from);
        Fault { owner: self.name.map(String::from), path, value, mend: None }
    }
}

/// Those that set a field to a wrong value.
fn setting(holders: &[Holder], field: &str, is_wrong: impl Fn(&Value) -> bool) -> Vec<Fault> {
    let wrong = holders.iter().filter(|holder| holder.value.has(field) && is_wrong(holder.value.at(field)));
    wrong.map(|holder| holder.fault(field, holder.value.at(field))).collect()
}

/// The wrong items of a list, or the wrong `member` of each. Taking it away mends it.
fn listing(holders: &[Holder], list: &str, member: &str, is_wrong: impl Fn(&Value) -> bool) -> Vec<Fault> {
    let mut faults = Vec::new();
    for holder in holders {
        let items = holder.value.items(list).iter().map(|item| item.at(member)).enumerate();
        let fault = |(index, value)| holder.fault(&format!("{list}[{index}]{member}"), value).removed();
        faults.extend(items.filter(|(_, value)| is_wrong(value)).map(fault));
    }
    faults
}

fn mended(faults: Vec<Fault>, value: impl Into<Value>) -> Vec<Fault> {
    let value = value.into();
    faults.into_iter().map(|fault| fault.set_to(value.clone())).collect()
}

struct Pod<'a> {
    config: &'a Config,
    minor: u32,
    object: &'a Value,
    /// The spec, and then the containers.
    all: Vec<Holder<'a>>,
}

type Control = fn(&Pod) -> Option<Violation>;

/// In the server's order.
pub fn violations(config: &Config, standard: Standard, object: &Value) -> Vec<Violation> {
    if standard.level == Level::Privileged {
        return Vec::new();
    }
    let (minor, spec) = (standard.minor(config), object.at("spec"));
    let mut all = vec![Holder { name: None, path: Path::parse("spec"), value: spec }];
    for list in ["initContainers", "containers", "ephemeralContainers"] {
        let path = Path::parse("spec").field(list);
        let containers = spec.items(list).iter().enumerate();
        all.extend(containers.map(|(index, value)| Holder {
            name: Some(value.text("name")),
            path: path.index(index),
            value,
        }));
    }
    let pod = Pod { config, minor, object, all };

    let restricts_since = |since| standard.level == Level::Restricted && minor >= since;
    let is_linux = minor < 25 || spec.text("os.name") != "windows";
    let has_own_users = *spec.at("hostUsers") == false;
    let is_relaxed_by_gate =
        has_own_users && config.gates.spec(RELAXING_GATE).is_some() && config.is_on(RELAXING_GATE);
    let may_be_root = has_own_users && minor >= 35 || is_relaxed_by_gate;
    let may_unmask = has_own_users && minor >= 35
        || is_relaxed_by_gate && config.has(behavior::POD_SECURITY_RELAXES_PROC_MOUNT);
    // A restricted control takes the place of its baseline one, even where it exempts Windows.
    let controls: [(bool, Control); 20] = [
        (true, app_armor),
        (!restricts_since(22), default_capabilities),
        (true, host_namespaces),
        (!restricts_since(0), host_paths),
        (true, host_ports),
        (minor >= 34, probe_hosts),
        (true, privileged),
        (!restricts_since(35) && !may_unmask, proc_mount),
        (true, selinux),
        (minor < 19, seccomp_annotations),
        (minor >= 19 && !restricts_since(19), unconfined_seccomp),
        (true, sysctls),
        (true, host_process),
        (restricts_since(8) && is_linux, privilege_escalation),
        (restricts_since(22) && is_linux, all_capabilities),
        (restricts_since(35), proc_mount),
        (restricts_since(0), volume_types),
        (restricts_since(0) && !may_be_root, non_root),
        (restricts_since(23) && !may_be_root, root_user),
        (restricts_since(19) && is_linux, seccomp),
    ];
    controls.into_iter().filter(|(applies, _)| *applies).filter_map(|(_, control)| control(&pod)).collect()
}

impl Pod<'_> {
    fn spec(&self) -> &[Holder<'_>] {
        self.all.get(..1).unwrap_or_default()
    }

    fn containers(&self) -> &[Holder<'_>] {
        self.all.get(1..).unwrap_or_default()
    }

    fn allows(&self, dated: &[(u32, &str)], value: &Value) -> bool {
        dated.iter().any(|(since, words)| self.minor >= *since && is_among(words, value.text("")))
    }

    fn annotations(&self, is_wrong: impl Fn(&str, &str) -> bool) -> Vec<Fault> {
        let wrong =
            self.object.entries("metadata.annotations").filter(|(key, value)| is_wrong(key, value.text("")));
        let fault = |(key, value): (&String, &Value)| {
            let (path, value) =
                (Path::parse("metadata.annotations").field(key), format!("{key}={}", quote(value.text(""))));
            Fault { owner: None, path, value, mend: None }.removed()
        };
        wrong.map(fault).collect()
    }

    /// The containers that neither set a field nor have it from the Pod. Setting it on the Pod mends them all.
    fn lacking(&self, field: &str, value: Value) -> Vec<Fault> {
        let mend = Some((Path::parse(&format!("spec.{field}")), value));
        let lacking = self
            .containers()
            .iter()
            .filter(|own| !own.value.has(field) && !self.object.at("spec").has(field));
        lacking.map(|own| Fault { mend: mend.clone(), ..own.fault(field, &Value::Null) }).collect()
    }

    /// The volumes whose type is wrong, each with its type as its value.
    fn volumes(&self, is_wrong: impl Fn(&str) -> bool) -> Vec<Fault> {
        let fault = |(index, volume): (usize, &Value)| {
            let (source, _) =
                volume.entries("").find(|(key, _)| *key != "name").filter(|(key, _)| is_wrong(key))?;
            let path = Path::parse("spec.volumes").index(index).field(source);
            Some(Fault { owner: Some(volume.text("name").into()), path, value: source.clone(), mend: None })
        };
        self.object.items("spec.volumes").iter().enumerate().filter_map(fault).collect()
    }
}

fn must(reason: &str, faults: Vec<Fault>, demand: &str) -> Option<Violation> {
    violation(reason, faults, |faults| format!("{} must {demand}", setters(faults)))
}

fn app_armor(pod: &Pod) -> Option<Violation> {
    let fields = mended(
        setting(&pod.all, "securityContext.appArmorProfile.type", |own| !is_confined(own)),
        "RuntimeDefault",
    );
    let annotations = pod.annotations(|key, profile| {
        key.starts_with("container.apparmor.security.beta.kubernetes.io/")
            && !(profile.is_empty() || profile == "runtime/default" || profile.starts_with("localhost/"))
    });
    let wrong = [values(&fields), values(&annotations)].concat();
    let annotated = (!annotations.is_empty()).then(|| plural("annotation", annotations.len()));
    let who: Vec<String> =
        (!fields.is_empty()).then(|| setters(&fields)).into_iter().chain(annotated).collect();
    violation(
        &plural("forbidden AppArmor profile", wrong.len()),
        [fields.clone(), annotations.clone()].concat(),
        |_| {
            if pod.config.has(behavior::POD_SECURITY_SEES_APPARMOR_FIELDS) {
                format!("{} must not set AppArmor profile type to {}", who.join(" and "), quoted(&wrong))
            } else {
                wrong.join(", ")
            }
        },
    )
}

fn added_capabilities(pod: &Pod, allowed: &str) -> (Vec<Fault>, String) {
    let faults = listing(pod.containers(), "securityContext.capabilities.add", "", |own| {
        !is_among(allowed, own.text(""))
    });
    let detail = format!(
        "{} must not include {} in securityContext.capabilities.add",
        setters(&faults),
        quoted(&values(&faults))
    );
    (faults, detail)
}

fn default_capabilities(pod: &Pod) -> Option<Violation> {
    let (faults, detail) = added_capabilities(pod, DEFAULT_CAPABILITIES);
    violation("non-default capabilities", faults, |_| detail)
}

fn all_capabilities(pod: &Pod) -> Option<Violation> {
    const DROP: &str = "securityContext.capabilities.drop";
    let keeping = pod.containers().iter().filter(|own| own.value.texts(DROP).all(|dropped| dropped != "ALL"));
    let keeping = mended(keeping.map(|own| own.fault(DROP, &Value::Null)).collect(), vec!["ALL"]);
    let demand = format!("{} must set {DROP}=[\"ALL\"]", setters(&keeping));
    let parts = [(keeping, demand), added_capabilities(pod, "NET_BIND_SERVICE")];
    let (faults, details): (Vec<_>, Vec<_>) =
        parts.into_iter().filter(|(faults, _)| !faults.is_empty()).unzip();
    violation("unrestricted capabilities", faults.concat(), |_| details.join("; "))
}

fn host_namespaces(pod: &Pod) -> Option<Violation> {
    let shared = ["hostNetwork", "hostPID", "hostIPC"]
        .into_iter()
        .filter(|field| pod.object.at("spec").is_true(field));
    let faults =
        shared.clone().flat_map(|field| setting(pod.spec(), field, |_| true)).map(Fault::removed).collect();
    violation("host namespaces", faults, |_| {
        shared.map(|field| format!("{field}=true")).collect::<Vec<_>>().join(", ")
    })
}

fn host_paths(pod: &Pod) -> Option<Violation> {
    violation("hostPath volumes", pod.volumes(|source| source == "hostPath"), |faults| {
        named("volume", &owners(faults))
    })
}

fn volume_types(pod: &Pod) -> Option<Violation> {
    let allows_images = pod.config.has(behavior::POD_SECURITY_ALLOWS_IMAGE_VOLUMES);
    let mut faults =
        pod.volumes(|source| !(is_among(PLAIN_VOLUMES, source) || source == "image" && allows_images));
    faults.iter_mut().filter(|fault| fault.value == "image").for_each(|fault| fault.value = "unknown".into());
    violation("restricted volume types", faults, |faults| {
        format!("{} {}", users("volume", &owners(faults)), named("restricted volume type", &values(faults)))
    })
}

fn host_ports(pod: &Pod) -> Option<Violation> {
    violation(
        "hostPort",
        listing(pod.containers(), "ports", "hostPort", |port| port.int("") != 0),
        |faults| {
            let ports = values(faults);
            format!(
                "{} {} {}",
                users("container", &owners(faults)),
                plural("hostPort", ports.len()),
                ports.join(", ")
            )
        },
    )
}

fn probe_hosts(pod: &Pod) -> Option<Violation> {
    let mut faults = Vec::new();
    for handler in
        ["livenessProbe", "readinessProbe", "startupProbe", "lifecycle.postStart", "lifecycle.preStop"]
    {
        for action in ["httpGet", "tcpSocket"] {
            faults.extend(setting(pod.containers(), &format!("{handler}.{action}.host"), |host| {
                !host.lacks("")
            }));
        }
    }
    faults.order_by_key(|fault| fault.owner.clone());
    violation("probe or lifecycle host", mended(faults, Value::Null), |faults| {
        format!(
            "{} {}",
            users("container", &owners(faults)),
            named("probe or lifecycle host", &values(faults))
        )
    })
}

fn privileged(pod: &Pod) -> Option<Violation> {
    let faults = setting(pod.containers(), "securityContext.privileged", |own| *own == true);
    must("privileged", mended(faults, false), "not set securityContext.privileged=true")
}

fn proc_mount(pod: &Pod) -> Option<Violation> {
    let faults =
        mended(setting(pod.containers(), "securityContext.procMount", |own| own != "Default"), Value::Null);
    let demand = format!("not set securityContext.procMount to {}", quoted(&values(&faults)));
    must("procMount", faults, &demand)
}

fn selinux(pod: &Pod) -> Option<Violation> {
    let of = |holders: &[Holder], option: &str| {
        let is_wrong = |own: &Value| !own.lacks("") && (option != "type" || !pod.allows(&SELINUX_TYPES, own));
        setting(holders, &format!("securityContext.seLinuxOptions.{option}"), is_wrong)
    };
    let faults = pod
        .all
        .chunks(1)
        .flat_map(|holder| ["type", "user", "role"].map(|option| of(holder, option)))
        .flatten();
    violation("seLinuxOptions", faults.map(Fault::removed).collect(), |faults| {
        let types = Some(of(&pod.all, "type"))
            .filter(|types| !types.is_empty())
            .map(|types| named("type", &values(&types)));
        let names_others =
            types.is_some() || pod.config.has(behavior::POD_SECURITY_ALWAYS_NAMES_SELINUX_USERS);
        let others =
            ["user", "role"].into_iter().filter(|option| names_others && !of(&pod.all, option).is_empty());
        let parts: Vec<String> =
            types.into_iter().chain(others.map(|option| format!("{option} may not be set"))).collect();
        format!("{} set forbidden securityContext.seLinuxOptions: {}", setters(faults), parts.join("; "))
    })
}

fn seccomp_annotations(pod: &Pod) -> Option<Violation> {
    let faults = pod.annotations(|key, profile| {
        let container = key.strip_prefix("container.seccomp.security.alpha.kubernetes.io/");
        (key == "seccomp.security.alpha.kubernetes.io/pod"
            || pod.containers().iter().any(|own| own.name == container))
            && !(is_among("runtime/default docker/default", profile) || profile.starts_with("localhost/"))
    });
    violation("seccompProfile", faults, |faults| {
        format!("forbidden {} {}", plural("annotation", faults.len()), values(faults).join(", "))
    })
}

fn unconfined_seccomp(pod: &Pod) -> Option<Violation> {
    let faults = mended(setting(&pod.all, SECCOMP_TYPE, |own| !is_confined(own)), "RuntimeDefault");
    let demand = format!("not set {SECCOMP_TYPE} to {}", quoted(&values(&faults)));
    must("seccompProfile", faults, &demand)
}

fn seccomp(pod: &Pod) -> Option<Violation> {
    unconfined_seccomp(pod).or_else(|| {
        violation("seccompProfile", pod.lacking(SECCOMP_TYPE, "RuntimeDefault".into()), |faults| {
            format!(
                "pod or {} must set {SECCOMP_TYPE} to \"RuntimeDefault\" or \"Localhost\"",
                setters(faults)
            )
        })
    })
}

fn sysctls(pod: &Pod) -> Option<Violation> {
    let mut faults =
        listing(pod.spec(), "securityContext.sysctls", "name", |name| !pod.allows(&SAFE_SYSCTLS, name));
    // The whole item goes, and not its name alone.
    for (path, _) in faults.iter_mut().filter_map(|fault| fault.mend.as_mut()) {
        path.0.pop_if(|last| matches!(last, Segment::Field(_)));
    }
    violation("forbidden sysctls", faults, |faults| {
        faults.iter().map(|fault| fault.value.as_str()).collect::<Vec<_>>().join(", ")
    })
}

fn host_process(pod: &Pod) -> Option<Violation> {
    const FIELD: &str = "securityContext.windowsOptions.hostProcess";
    must(
        "hostProcess",
        mended(setting(&pod.all, FIELD, |own| *own == true), Value::Null),
        &format!("not set {FIELD}=true"),
    )
}

fn privilege_escalation(pod: &Pod) -> Option<Violation> {
    const FIELD: &str = "securityContext.allowPrivilegeEscalation";
    let open = pod.containers().iter().filter(|own| *own.value.at(FIELD) != false);
    let faults = open.map(|own| own.fault(FIELD, &Value::Null).set_to(false)).collect();
    must("allowPrivilegeEscalation != false", faults, &format!("set {FIELD}=false"))
}

fn non_root(pod: &Pod) -> Option<Violation> {
    const FIELD: &str = "securityContext.runAsNonRoot";
    const REASON: &str = "runAsNonRoot != true";
    must(
        REASON,
        mended(setting(&pod.all, FIELD, |own| *own == false), true),
        &format!("not set {FIELD}=false"),
    )
    .or_else(|| {
        violation(REASON, pod.lacking(FIELD, true.into()), |faults| {
            format!("pod or {} must set {FIELD}=true", setters(faults))
        })
    })
}

fn root_user(pod: &Pod) -> Option<Violation> {
    let faults = setting(&pod.all, "securityContext.runAsUser", |own| *own == 0);
    must("runAsUser=0", mended(faults, Value::Null), "not set runAsUser=0")
}

//! Security contexts, host namespaces, and the seccomp and AppArmor annotations.

use std::collections::BTreeSet;

use kubecompat_document::Json;
use kubecompat_meta::text::quote;
use serde_json::Value;

use super::security_annotations::{
    APPARMOR_CONTAINER, APPARMOR_FIELD, CONTAINER_LISTS, SECCOMP_CONTAINER, SECCOMP_FIELD, SECCOMP_POD,
    profile,
};
use crate::config::behavior;
use crate::validation::At;
use crate::validation::formats::{descending_path, dns_subdomain};
use crate::validation::metadata::check_text;

const PROFILE_TYPES: [&str; 3] = ["Localhost", "RuntimeDefault", "Unconfined"];
const NOT_ON_WINDOWS: [&str; 16] = [
    "allowPrivilegeEscalation",
    "appArmorProfile",
    "capabilities",
    "fsGroup",
    "fsGroupChangePolicy",
    "privileged",
    "procMount",
    "readOnlyRootFilesystem",
    "runAsGroup",
    "runAsUser",
    "seLinuxChangePolicy",
    "seLinuxOptions",
    "seccompProfile",
    "supplementalGroups",
    "supplementalGroupsPolicy",
    "sysctls",
];

fn pod_context(context: &At, spec: &At) {
    if context.lacks("") {
        return;
    }
    common(context, spec);
    context.get("fsGroup").user_id();
    for group in context.each("supplementalGroups") {
        group.user_id();
    }
    context.get("fsGroupChangePolicy").optional().one_of(&["Always", "OnRootMismatch"]);
    context.get("supplementalGroupsPolicy").optional().one_of(&["Merge", "Strict"]);
    context.get("seLinuxChangePolicy").optional().one_of(if spec.config().is_on("SELinuxMount") {
        &["MountOption", "Recursive"]
    } else {
        &["Recursive"]
    });
    sysctls(context, spec);
}

pub fn of_pod(spec: &At) {
    pod_context(&spec.get("securityContext"), spec);
    let shared = spec.get("shareProcessNamespace").called("securityContext.shareProcessNamespace");
    shared
        .when(spec.is_true("hostPID") && shared.is_true(""))
        .invalid("ShareProcessNamespace and HostPID cannot both be enabled");
    for (field, called) in [("hostNetwork", "hostNetwork"), ("hostPID", "HostPID"), ("hostIPC", "HostIPC")] {
        let is_allowed = field == "hostNetwork" && spec.config().is_on("UserNamespacesHostNetworkSupport");
        spec.get(field)
            .called(called)
            .optional()
            .when(spec.at("hostUsers") == false && !is_allowed)
            .forbidden(spec.either(
                behavior::HOST_USERS_IN_JSON_SPELLING,
                "when `hostUsers` is false",
                "when `pod.Spec.HostUsers` is false",
            ));
    }
    if spec.has("os") {
        spec.get("os.name").required_because("cannot be empty").called("os").one_of(&["linux", "windows"]);
    }
    for field in ["hostUsers", "hostPID", "hostIPC", "shareProcessNamespace"]
        .iter()
        .filter(|_| spec.text("os.name") == "windows")
    {
        spec.get(field).optional().forbidden("cannot be set for a windows pod");
    }
    let uses_host_process = |holder: &Value| holder.has("securityContext.windowsOptions.hostProcess");
    if uses_host_process(spec.value)
        || CONTAINER_LISTS.iter().flat_map(|list| spec.items(list)).any(uses_host_process)
    {
        host_process(spec);
    }
}

fn host_process(spec: &At) {
    const FIELD: &str = "securityContext.windowsOptions.hostProcess";
    let containers = || CONTAINER_LISTS.iter().flat_map(|list| spec.each(list));
    for container in containers()
        .filter(|container| container.has(FIELD) && spec.has(FIELD) && container.at(FIELD) != spec.at(FIELD))
    {
        let detail =
            format!("pod hostProcess value must be identical if both are specified, was {}", spec.at(FIELD));
        container.get(FIELD).invalid(&detail);
    }
    let is_host_process = |container: &At| container.at(FIELD).as_bool().unwrap_or(spec.is_true(FIELD));
    if containers().any(|container| is_host_process(&container)) {
        let mixed =
            "If pod contains any hostProcess containers then all containers must be HostProcess containers";
        spec.when(!containers().all(|container| is_host_process(&container))).invalid_as("\"\"", mixed);
        spec.get("hostNetwork")
            .when(!spec.is_true("hostNetwork"))
            .invalid_as(false, "hostNetwork must be true if pod contains any hostProcess containers");
    }
}

fn sysctls(context: &At, spec: &At) {
    if context.lacks("sysctls") {
        return;
    }
    let takes_slashes = spec.config().has(behavior::SYSCTLS_TAKE_SLASHES);
    let is_edge = |c: char| c.is_ascii_lowercase() || c.is_ascii_digit();
    let is_part = |part: &str| {
        part.starts_with(is_edge)
            && part.ends_with(is_edge)
            && part.chars().all(|c| is_edge(c) || "-_".contains(c))
    };
    let (part, separator) = ("[a-z0-9]([-_a-z0-9]*[a-z0-9])?", if takes_slashes { "[\\./]" } else { "\\." });
    let pattern = if takes_slashes {
        format!("^({part}{separator})*{part}$")
    } else {
        format!("({part}{separator})*{part}")
    };
    let mut names = BTreeSet::new();
    for sysctl in context.each("sysctls") {
        let name = sysctl.get("name").required();
        let fits = name.str().len() <= 253
            && name.str().split(|c| c == '.' || (c == '/' && takes_slashes)).all(is_part);
        name.when(!fits).invalid(&format!("must have at most 253 characters and match regex {pattern}"));
        name.when(fits).unique(&mut names);
        let namespaces = [
            ("hostNetwork", &["net."][..]),
            ("hostIPC", &["kernel.sem", "kernel.msg", "kernel.shm", "fs.mqueue."]),
        ];
        for (field, _) in namespaces.iter().filter(|(field, prefixes)| {
            spec.is_true(field) && prefixes.iter().any(|prefix| name.str().starts_with(prefix))
        }) {
            name.since(behavior::SYSCTLS_CHECKED_AGAINST_HOST)
                .invalid(&format!("may not be specified when '{field}' is true"));
        }
    }
}

pub fn of_container(container: &At, spec: &At) {
    let context = container.get("securityContext");
    if context.lacks("") {
        return;
    }
    common(&context, spec);
    let mount = context.get("procMount").optional().one_of(&["Default", "Unmasked"]);
    mount
        .when(mount.str() == "Unmasked" && spec.at("hostUsers") != false)
        .since(behavior::UNMASKED_NEEDS_USER_NAMESPACE)
        .invalid("`hostUsers` must be false to use `Unmasked`");
    if context.at("allowPrivilegeEscalation") == false {
        context
            .when(context.is_true("privileged"))
            .invalid("cannot set `allowPrivilegeEscalation` to false and `privileged` to true");
        let is_admin = context.texts("capabilities.add").any(|capability| capability == "CAP_SYS_ADMIN");
        context
            .when(is_admin)
            .invalid("cannot set `allowPrivilegeEscalation` to false and `capabilities.Add` CAP_SYS_ADMIN");
    }
    context
        .when(context.is_true("privileged"))
        .not_modelled("whether the cluster allows privileged containers; most do");
}

fn common(context: &At, spec: &At) {
    context.get("runAsUser").user_id();
    context.get("runAsGroup").user_id();
    seccomp(&context.get("seccompProfile").optional());
    apparmor(&context.get("appArmorProfile").optional());
    let windows = context.get("windowsOptions").optional();
    windows.get("gmsaCredentialSpecName").optional().is(dns_subdomain);
    super::windows_user::validate(&windows.get("runAsUserName").when(!windows.lacks("runAsUserName")));
    for field in ["gmsaCredentialSpec", "runAsUserName"] {
        windows
            .get(field)
            .when(windows.at(field) == "")
            .invalid(&format!("{field} cannot be an empty string"));
    }
    windows.when(!windows.lacks("runAsUserName")).not_modelled("the form of a Windows user name");
    match spec.text("os.name") {
        "linux" => windows.forbidden("windows options cannot be set for a linux pod"),
        "windows" => NOT_ON_WINDOWS
            .iter()
            .for_each(|field| context.get(field).optional().forbidden("cannot be set for a windows pod")),
        _ => {}
    }
}

fn seccomp(profile: &At) {
    profile
        .get("type")
        .required_because("type is required when seccompProfile is set")
        .one_of(&PROFILE_TYPES);
    let local = profile.get("localhostProfile");
    if profile.text("type") == "Localhost" {
        local.when(!local.is_set()).missing("must be set when seccomp type is Localhost");
        local.is(descending_path);
    } else {
        local.optional().holding(profile.value).invalid("can only be set when seccomp type is Localhost");
    }
}

fn apparmor(profile: &At) {
    profile
        .get("type")
        .required_because("type is required when appArmorProfile is set")
        .one_of(&PROFILE_TYPES);
    let local = profile.get("localhostProfile");
    match profile.text("type") {
        "Localhost" if local.str().trim() != local.str() => {
            local.invalid("must not be padded with whitespace")
        }
        "Localhost" => _ = local.required_because("must be set when AppArmor type is Localhost"),
        "RuntimeDefault" | "Unconfined" => {
            local.optional().invalid("can only be set when AppArmor type is Localhost")
        }
        _ => {}
    }
}

pub fn annotations(annotations: &At, spec: &At) {
    for (key, value) in annotations.each_entry("") {
        let text = value.str();
        if key == SECCOMP_POD || key.starts_with(SECCOMP_CONTAINER) {
            let place = annotations.get("").called(key).holding(value.value);
            match text.strip_prefix("localhost/") {
                Some(path) => check_text(&place, path, descending_path),
                None => place
                    .when(profile(text, SECCOMP_FIELD).is_none())
                    .invalid("must be a valid seccomp profile"),
            }
        } else if let Some(name) = key.strip_prefix(APPARMOR_CONTAINER) {
            let exists = CONTAINER_LISTS
                .iter()
                .flat_map(|list| spec.items(list))
                .any(|container| container.text("name") == name);
            value.when(!exists).invalid_as(quote(name), "container not found");
            let is_profile =
                matches!(text, "" | "runtime/default" | "unconfined") || text.starts_with("localhost/");
            value.when(!is_profile).invalid(&format!("invalid AppArmor profile name: {}", quote(text)));
        } else if key == "kubernetes.io/config.mirror" {
            value
                .when(!spec.has("nodeName"))
                .invalid("must set spec.nodeName if mirror pod annotation is set");
        } else if key == "controller.kubernetes.io/pod-deletion-cost"
            && spec.config().is_on("PodDeletionCost")
        {
            let is_plain = text == "0" || text.starts_with(|c| matches!(c, '-' | '1'..='9'));
            value.when(!is_plain || text.parse::<i32>().is_err()).invalid("must be a 32bit integer");
        }
    }
}

pub fn annotations_match_fields(annotations: &Value, spec: &At) {
    if annotations.lacks("") {
        return;
    }
    let agree = |key: &str, field: &At, path: &str, noun: &str| {
        let Some(text) =
            annotations.entry_of("", key).filter(|_| PROFILE_TYPES.contains(&field.text("type")))
        else {
            return;
        };
        let annotated = profile(text, path).unwrap_or_default();
        if annotated.at("type") != field.at("type") {
            field.get("type").forbidden(&format!("{noun} type in annotation and field must match"));
        } else if field.text("type") == "Localhost"
            && annotated.at("localhostProfile") != field.at("localhostProfile")
        {
            field
                .get("localhostProfile")
                .forbidden(&format!("{noun} profile in annotation and field must match"));
        }
    };
    agree(SECCOMP_POD, &spec.get(SECCOMP_FIELD), SECCOMP_FIELD, "seccomp");
    for container in CONTAINER_LISTS.iter().flat_map(|list| spec.each(list)) {
        let name = container.text("name");
        agree(&format!("{SECCOMP_CONTAINER}{name}"), &container.get(SECCOMP_FIELD), SECCOMP_FIELD, "seccomp");
        let own = container.get(APPARMOR_FIELD).when(spec.text("os.name") != "windows");
        agree(
            &format!("{APPARMOR_CONTAINER}{name}"),
            &if own.is_set() { own } else { own.holding(spec.at(APPARMOR_FIELD)) },
            APPARMOR_FIELD,
            "apparmor",
        );
    }
}

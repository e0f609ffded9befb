//! Containers: names, ports, probes and hooks.

use std::collections::BTreeSet;

use kubecompat_document::Json;
use kubecompat_meta::Fault;
use kubecompat_meta::text::quote;

use super::volumes::{self, Volumes};
use super::{environment, resources, security};
use crate::config::behavior;
use crate::validation::At;
use crate::validation::formats::{dns_label, header_name, port_name};

const PROBES: [&str; 3] = ["livenessProbe", "readinessProbe", "startupProbe"];
const ONE_HANDLER: &str = "may not specify more than 1 handler type";

pub fn all(spec: &At, volumes: &Volumes) {
    let mut names = BTreeSet::new();
    spec.get("containers").required();
    for container in spec.each("containers") {
        common(&container, spec, volumes, &mut names);
        running(&container, spec);
        restart_policy(&container, false);
    }
    host_ports(spec.each("containers"));
    for container in spec.each("initContainers") {
        common(&container, spec, volumes, &mut names);
        host_ports([container].into_iter());
        restart_policy(&container, true);
        let resizing = container.get("resizePolicy").when(!container.lacks("resizePolicy"));
        resizing
            .since(behavior::NO_RESIZE_POLICY_IN_INIT_CONTAINERS)
            .invalid("must not be set for init containers");
        if container.text("restartPolicy") == "Always" {
            running(&container, spec);
        } else {
            runs_to_completion(&container);
            for policy in container.each("resizePolicy") {
                let restart = policy.get("restartPolicy").since(behavior::ONLY_SIDECARS_RESTART_TO_RESIZE);
                restart
                    .when(restart.str() == "RestartContainer")
                    .invalid("must not be set to 'RestartContainer' for non-sidecar initContainers");
            }
        }
    }
    for container in spec.each("ephemeralContainers") {
        common(&container, spec, volumes, &mut names);
        for field in
            ["lifecycle", "ports", "resizePolicy", "resources", "restartPolicy"].iter().chain(&PROBES)
        {
            container
                .get(field)
                .when(!container.lacks(field))
                .forbidden("cannot be set for an Ephemeral Container");
        }
    }
    for container in spec.each("containers").filter(|_| {
        spec.is_true("hostNetwork") && !spec.config().has(behavior::HOST_PORTS_CHECKED_IN_PODS_ONLY)
    }) {
        host_network_ports(&container, true);
    }
}

fn common(container: &At, spec: &At, volumes: &Volumes, names: &mut BTreeSet<String>) {
    container.get("name").required().is(dns_label);
    container.get("name").unique(names);
    container.get("image").required();
    container.get("imagePullPolicy").one_of(&["Always", "IfNotPresent", "Never"]);
    let policy = container.get("terminationMessagePolicy");
    if container.config().has(behavior::CONTAINER_CHECKS_UNIFIED) {
        policy.one_of(&["File", "FallbackToLogsOnError"]);
    } else {
        policy
            .when(!matches!(policy.str(), "File" | "FallbackToLogsOnError"))
            .invalid("must be 'File' or 'FallbackToLogsOnError'");
    }
    let mut port_names = BTreeSet::new();
    for port in container.each("ports") {
        let name = port.get("name").optional().is(port_name);
        name.when(port_name(name.str(), port.config()).is_empty()).unique(&mut port_names);
        port.get("containerPort").required().port_number();
        port.get("hostPort").optional().port_number();
        port.get("protocol").one_of(&["SCTP", "TCP", "UDP"]);
    }
    environment::validate(container);
    volumes::mounts(container, volumes);
    resources::of_container(container, spec);
    security::of_container(container, spec);
}

fn runs_to_completion(container: &At) {
    let for_sidecars = container.either(behavior::SIDECARS_IN_MESSAGES, " without restartPolicy=Always", "");
    for field in ["lifecycle"].iter().chain(&PROBES).map(|name| container.get(name).optional()) {
        if container.config().has(behavior::CONTAINER_CHECKS_UNIFIED) {
            field.forbidden(&format!("may not be set for init containers{for_sidecars}"));
        } else {
            field.invalid("must not be set for init containers");
        }
    }
}

fn restart_policy(container: &At, is_init: bool) {
    let policy = container.get("restartPolicy");
    if !container.config().is_on("ContainerRestartRules") {
        policy.optional().when(is_init).one_of(&["Always"]);
        return policy.optional().when(!is_init).forbidden("may not be set for non-init containers");
    }
    policy.optional().one_of(&["Always", "Never", "OnFailure"]);
    if container.lacks("restartPolicyRules") {
        return;
    }
    let needs_policy = !is_init || container.config().has(behavior::INIT_RESTART_RULES_NEED_A_POLICY);
    policy.when(needs_policy).required_because("must specify restartPolicy when restart rules are used");
    let restarts_all = container.config().is_on("RestartAllContainersOnContainerExits");
    let rules = container.get("restartPolicyRules").when(!is_init || policy.is_set());
    if is_init && policy.str() == "Always" && !restarts_all {
        return rules
            .forbidden("restartPolicyRules are not allowed for init containers with restart policy Always");
    }
    for rule in rules.at_most_items(20).indexed() {
        let action = rule.get("action");
        if restarts_all && container.config().has(behavior::RESTART_ACTIONS_LISTED_BY_GATE) {
            action.one_of(&["Restart", "RestartAllContainers"]);
        } else {
            action.when(!restarts_all || action.str() != "RestartAllContainers").one_of(&["Restart"]);
        }
        let codes = rule.get("exitCodes").required_because("must be specified");
        codes.get("operator").one_of(&["In", "NotIn"]);
        codes.get("values").at_most_items(255);
    }
}

fn host_ports<'a>(containers: impl Iterator<Item = At<'a>>) {
    let mut taken = BTreeSet::new();
    for container in containers {
        for port in container.each("ports").filter(|port| port.has("hostPort")) {
            let binding =
                format!("{}/{}/{}", port.text("protocol"), port.text("hostIP"), port.int("hostPort"));
            port.get("hostPort").when(!taken.insert(binding.clone())).report(
                Fault::Duplicate,
                Some(&quote(&binding)),
                "",
            );
        }
    }
}

pub fn host_network_ports(container: &At, is_pod: bool) {
    for port in container
        .each("ports")
        .filter(|port| port.at("hostPort") != port.at("containerPort") && (is_pod || port.has("hostPort")))
    {
        if container.config().has(behavior::HOST_PORTS_CHECKED_IN_PODS_ONLY) {
            port.get("hostPort")
                .invalid_as(port.int("hostPort"), "must match `containerPort` when `hostNetwork` is true");
        } else {
            port.get("containerPort")
                .invalid_as(port.int("containerPort"), "must match `hostPort` when `hostNetwork` is true");
        }
    }
}

/// What only a container that keeps running may have.
fn running(container: &At, spec: &At) {
    for hook in ["lifecycle.postStart", "lifecycle.preStop"]
        .map(|name| container.get(name))
        .iter()
        .filter(|hook| hook.is_set())
    {
        handler(hook, spec);
    }
    if container.has("lifecycle.stopSignal") {
        let signal = container.get("lifecycle.stopSignal");
        signal.when(!spec.has("os")).forbidden("may not be set for containers with empty `spec.os.name`");
        signal.when(spec.text("os.name") == "windows").one_of(&["SIGKILL", "SIGTERM"]);
        signal.not_modelled("the names of Linux signals");
    }
    for name in PROBES.into_iter().filter(|name| container.has(name)) {
        let probe = container.get(name);
        handler(&probe, spec);
        for field in
            ["initialDelaySeconds", "timeoutSeconds", "periodSeconds", "successThreshold", "failureThreshold"]
        {
            probe.get(field).non_negative();
        }
        let grace_period = probe.get("terminationGracePeriodSeconds").optional();
        grace_period
            .since(behavior::PROBE_GRACE_PERIOD_POSITIVE)
            .number_must(|seconds| seconds > 0, "must be greater than 0");
        if name == "readinessProbe" {
            grace_period.invalid("must not be set for readinessProbes");
        } else {
            probe.get("successThreshold").number_must(|threshold| threshold == 1, "must be 1");
        }
    }
}

fn handler(handler: &At, spec: &At) {
    let has_one =
        handler.first_of(&["exec", "httpGet", "tcpSocket", "grpc", "sleep"], ONE_HANDLER, |name, action| {
            match name {
                "exec" => _ = action.get("command").required(),
                "sleep" => sleep(action, spec.int("terminationGracePeriodSeconds")),
                _ => {
                    action.get("port").port_number_or_name();
                    action.get("scheme").optional().one_of(&["HTTP", "HTTPS"]);
                    for header in action.each("httpHeaders").map(At::unindexed) {
                        header.get("name").called("").is(header_name);
                    }
                }
            }
        });
    handler.when(!has_one).missing("must specify a handler type");
}

fn sleep(action: &At, grace_period: i64) {
    let (least, bound) = if action.config().is_on("PodLifecycleSleepActionAllowZero") {
        (0, "non-negative")
    } else {
        (1, "greater than 0")
    };
    let advice = action.either(
        behavior::ADVISES_ZERO_SLEEP_GATE,
        ". Enable AllowPodLifecycleSleepActionZeroValue feature gate for zero sleep.",
        "",
    );
    let detail = format!(
        "must be {bound} and less than terminationGracePeriodSeconds ({grace_period}){}",
        if least == 1 { advice } else { "" }
    );
    action
        .get("seconds")
        .called("")
        .number_must(|seconds| (least..=grace_period).contains(&seconds), &detail);
}

use kubecompat_engine::kinds::promotion::{PROMOTIONS, Precedence, Promotion, Reader};
use kubecompat_scenario::report::AnnotationStanding::{self, Honoured, Ignored, InConflict};

use crate::support::Server;

const UNREADY: &str = "service.alpha.kubernetes.io/tolerate-unready-endpoints: 'true'";
const SECCOMP: &str = "seccomp.security.alpha.kubernetes.io/pod: runtime/default";
const APPARMOR: &str = "container.apparmor.security.beta.kubernetes.io/app: runtime/default";
const TOPOLOGY_MODE: &str = "service.kubernetes.io/topology-mode: Auto";

fn object(kind: &str, annotation: &str, spec: &str) -> String {
    let api_version = match kind {
        "Ingress" => "networking.k8s.io/v1",
        "Deployment" => "apps/v1",
        _ => "v1",
    };
    format!(
        "apiVersion: {api_version}\nkind: {kind}\nmetadata: {{name: a, annotations: {{{annotation}}}}}\nspec: {{{spec}}}"
    )
}

#[track_caller]
fn expect(
    command_line: &str,
    manifest: &str,
    standing: AnnotationStanding,
    words: &str,
    button: Option<&str>,
) {
    let notes = Server::start(command_line).annotations(manifest);
    let [note] = notes.as_slice() else { panic!("{notes:?}") };
    assert_eq!(note.standing, standing, "{}", note.message);
    assert!(note.message.contains(words), "{}", note.message);
    assert_eq!(note.rewrite.as_ref().map(|rewrite| rewrite.label.as_str()), button);
}

const REMOVE: Option<&str> = Some("Remove the annotation");

#[test]
fn unready_endpoints_are_tolerated_up_to_1_23() {
    let rewrite = Some("Rewrite as publishNotReadyAddresses");
    let alone = object("Service", UNREADY, "type: ClusterIP");
    expect("1.23", &alone, Honoured, "Endpoints controller. Nothing reads it after 1.23", rewrite);
    expect("1.24", &alone, Ignored, "The last release that reads it is 1.23", rewrite);
    let both = object("Service", UNREADY, "publishNotReadyAddresses: false");
    expect("1.23", &both, InConflict, "the annotation wins", rewrite);
    expect("1.24", &both, Ignored, "spec.publishNotReadyAddresses decides", REMOVE);
}

#[test]
fn seccomp_passes_from_the_kubelet_to_the_api_server_to_nobody() {
    let rewrite = Some("Rewrite as seccompProfile");
    let alone = object("Pod", SECCOMP, "containers: []");
    expect("1.18", &alone, Honoured, "seccompProfile, comes in 1.19", None);
    expect("1.24", &alone, Honoured, "the kubelet and the API server", rewrite);
    expect("1.25", &alone, Honoured, "Read by the API server.", rewrite);
    expect("1.29", &alone, Ignored, "1.26", rewrite);
    let both = object("Pod", SECCOMP, "securityContext: {seccompProfile: {type: Unconfined}}");
    expect("1.34", &both, InConflict, "the API server refuses", REMOVE);
}

#[test]
fn apparmor_belongs_to_a_container_of_a_pod_or_a_template() {
    let rewrite = Some("Rewrite as appArmorProfile");
    let spec = "securityContext: {appArmorProfile: {type: Unconfined}}, containers: [{name: a}, {name: app}]";
    expect("1.34", &object("Pod", APPARMOR, spec), Honoured, "spec.containers[1].securityContext", rewrite);
    expect("1.29", &object("Pod", APPARMOR, spec), Honoured, "comes in 1.30", None);
    expect("1.34", &object("Pod", APPARMOR, "containers: [{name: a}]"), Ignored, "no container", None);
    expect("1.34", &object("Deployment", APPARMOR, ""), Ignored, "pod template", None);
    let template = format!("template: {{metadata: {{annotations: {{{APPARMOR}}}}}, spec: {{{spec}}}}}");
    expect("1.34", &object("Deployment", "", &template), InConflict, "the pod's own profile", rewrite);
}

#[test]
fn an_ingress_may_have_both_classes_only_in_later_releases() {
    let ingress =
        |class| object("Ingress", "kubernetes.io/ingress.class: a", &format!("ingressClassName: {class}"));
    expect("1.25", &ingress("a"), InConflict, "even with the same value", REMOVE);
    expect("1.29", &ingress("a"), Honoured, "says the same", REMOVE);
    expect("1.29", &ingress("b"), InConflict, "refuses", REMOVE);
}

#[test]
fn topology_annotations_depend_on_release_gate_and_value() {
    let hints = object("Service", "service.kubernetes.io/topology-aware-hints: auto", "");
    expect("1.20", &hints, Ignored, "before 1.21", None);
    expect("1.23", &hints, Ignored, "TopologyAwareHints is off", None);
    expect("1.24", &hints, Honoured, "EndpointSlice controller", None);
    let mode = object("Service", TOPOLOGY_MODE, "");
    expect("1.25", &mode, Ignored, "before 1.27", None);
    expect("1.30", &mode, Honoured, "ServiceTrafficDistribution is off", None);
    expect("1.31", &mode, Honoured, "route differently", Some("Rewrite as trafficDistribution"));
    let both = object("Service", TOPOLOGY_MODE, "trafficDistribution: PreferClose");
    expect("1.31", &both, InConflict, "the annotation wins", REMOVE);
    expect("1.31", &mode.replace("Auto", "Disabled"), Ignored, "switches nothing on", None);
}

#[test]
fn an_annotation_of_another_kind_is_passed_over() {
    assert_eq!(Server::start("1.34").annotations(&object("Pod", TOPOLOGY_MODE, "")), []);
}

fn table_row(promotion: &Promotion) -> String {
    let gated = |gate: Option<&str>| gate.map(|gate| format!(" (gate `{gate}`)")).unwrap_or_default();
    let reader = |reader: &Reader| {
        let releases = match (reader.first, reader.last) {
            (None, None) => "in every release".into(),
            (Some(first), None) => format!("from {first}"),
            (None, Some(last)) => format!("up to {last}"),
            (Some(first), Some(last)) => format!("from {first} to {last}"),
        };
        format!("{} {releases}{}", reader.name, gated(reader.gate))
    };
    let (name, holder) = if promotion.is_per_container() { ("NAME", "container's ") } else { ("", "") };
    let cells = [
        format!("`{}{name}`", promotion.annotation),
        promotion.kinds.join(", "),
        promotion.readers.iter().map(reader).collect::<Vec<_>>().join("; "),
        format!(
            "{holder}`{}` from {}{}",
            promotion.field,
            promotion.field_since,
            gated(promotion.field_gate)
        ),
        match promotion.when_both {
            Precedence::AnnotationWins => "the annotation wins".into(),
            Precedence::MustMatch => "refused if they differ".into(),
            Precedence::MustMatchAfter(last) => format!("refused if they differ; up to {last}, always"),
        },
        promotion.support().split(' ').nth(1).unwrap().into(),
        promotion.deprecated_in.map_or("no".into(), |version| version.to_string()),
    ];
    format!("| {} |\n", cells.join(" | "))
}

#[test]
fn the_manual_shows_the_engines_table() {
    let rows: String = PROMOTIONS.iter().map(table_row).collect();
    let manual = include_str!("../../docs/annotations.md").replace('\r', "");
    assert!(
        manual.contains(&format!("---|\n{rows}\n")),
        "docs/annotations.md should have these rows:\n{rows}"
    );
}

use crate::support::{Server, splice};

/// The manifest after the first rewrite of its last object.
fn rewritten(manifest: &str) -> Option<String> {
    let rewrite = Server::start("1.34").annotations(manifest).remove(0).rewrite?;
    let edits = rewrite.edits.iter().rev();
    Some(edits.fold(manifest.into(), |text, edit| splice(&text, edit.from, edit.to, &edit.insert)))
}

/// In `diff`, lines that start with `<` are only in the text before, and those with `>` only after.
#[track_caller]
fn check(diff: &str) {
    let side = |other: char| -> String {
        let lines = diff.split_inclusive('\n').filter(|line| !line.starts_with(other));
        lines.map(|line| line.strip_prefix(['<', '>', '=']).unwrap_or(line)).collect()
    };
    assert_eq!(rewritten(&side('>')), Some(side('<')));
}

const SERVICE: &str = "\
=# 🚢 peers
=apiVersion: v1
=kind: Service
=metadata:
=  name: db
<  annotations:
=    # Members find each other before they are ready.
<    service.alpha.kubernetes.io/tolerate-unready-endpoints: \"true\" # for gossip
=spec:
=  ports:
=  - port: 80   # http
>  publishNotReadyAddresses: true # for gossip
=
=# the end
";

#[test]
fn block_yaml_keeps_its_comments_and_loses_an_emptied_annotations() {
    check(SERVICE);
    check(&SERVICE.replace('\n', "\r\n"));
    check(&format!("kind: Pod\n---\n{SERVICE}"));
}

#[test]
fn a_template_gets_the_field_on_the_named_container_in_the_files_own_indentation() {
    check(
        "\
=apiVersion: batch/v1
=kind: Job
=spec:
=    template:
<        metadata:
<            annotations:
<                container.apparmor.security.beta.kubernetes.io/b: localhost/strict
=        spec:
=            containers:
=                - name: b
=                  args:
=                      - |
=                        echo
>                  securityContext:
>                      appArmorProfile:
>                          localhostProfile: strict
>                          type: Localhost
=                - name: c
",
    );
}

#[test]
fn an_empty_or_null_holder_is_filled() {
    for empty in [" {}", "", " null"] {
        check(&format!(
            "\
=apiVersion: v1
=kind: Pod
=spec:
<  securityContext:{empty} # later
>  securityContext: # later
>    seccompProfile:
>      type: RuntimeDefault
=metadata:
=  annotations:
=    team: a
<    seccomp.security.alpha.kubernetes.io/pod: docker/default
"
        ));
    }
}

#[test]
fn an_annotation_that_wins_replaces_the_value_in_a_list_items_claim_template() {
    check(
        "\
=apiVersion: v1
=kind: List
=items:
=- apiVersion: apps/v1
=  kind: StatefulSet
=  spec:
=    volumeClaimTemplates:
=    - metadata:
<        annotations: # old
<          volume.beta.kubernetes.io/storage-class: 'on' # fast
>        # old
>          # fast
=        name: data
=      spec:
<        storageClassName: \"slow\" # cheap
>        storageClassName: \"on\" # cheap
",
    );
}

#[test]
fn flow_yaml_stays_flow() {
    check(
        "\
=apiVersion: v1
=kind: Pod
<metadata: {annotations: {seccomp.security.alpha.kubernetes.io/pod: unconfined}, name: a} # b
<spec: { containers: [] }
>metadata: {name: a} # b
>spec: { containers: [], securityContext: {seccompProfile: {type: Unconfined}} }
",
    );
}

#[test]
fn json_stays_json() {
    check(
        r#"={
=    "apiVersion": "v1",
=    "kind": "Pod",
=    "metadata": {
<        "name": "a",
<        "annotations": {
<            "seccomp.security.alpha.kubernetes.io/pod": "unconfined"
<        }
>        "name": "a"
=    },
=    "spec": {
<        "containers": []
>        "containers": [],
>        "securityContext": {
>            "seccompProfile": {
>                "type": "Unconfined"
>            }
>        }
=    }
=}
"#,
    );
}

#[test]
fn a_missing_spec_is_added_even_after_a_last_line_without_its_break() {
    let start = "apiVersion: networking.k8s.io/v1\nkind: Ingress\nmetadata:\n  name: a\n";
    let manifest = format!("{start}  annotations:\n    kubernetes.io/ingress.class: b");
    assert_eq!(rewritten(&manifest).unwrap().trim_end(), format!("{start}spec:\n  ingressClassName: b"));
}

#[test]
fn no_rewrite_is_offered_that_would_change_anything_else() {
    let annotations = "{service.alpha.kubernetes.io/tolerate-unready-endpoints: 'true', a: b}";
    for metadata in [
        format!("  annotations: &shared {annotations}\n  labels: *shared"),
        format!("  labels: &shared {annotations}\n  annotations: *shared"),
    ] {
        assert_eq!(
            rewritten(&format!("apiVersion: v1\nkind: Service\nmetadata:\n{metadata}\nspec: {{}}\n")),
            None
        );
    }
}

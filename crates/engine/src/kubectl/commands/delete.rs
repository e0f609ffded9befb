//! `kubectl delete`.

use std::sync::Arc;

use kubecompat_document::{Json, JsonMut};
use kubecompat_meta::text::quote;
use serde_json::{Value, json};

use super::{Arguments, Attempt, DryRun, Failure, Session, Target, get, since};
use crate::server::JSON;

pub fn run(session: &mut Session, arguments: &Arguments) -> Attempt {
    let dry_run = DryRun::from(session, arguments)?;
    if arguments.words.is_empty() && !arguments.reads_input()? {
        return Err("You must provide one or more resources by argument or filename.\nExample resource specifications include:\n   '-f rsrc.yaml'\n   '--filename=rsrc.json'\n   '<resource> <name>'\n   '<resource>'".into());
    }
    let (named, unread) = get::targets(session, arguments)?;
    let mut targets = Vec::new();
    for target in named {
        match (target.name.is_some(), arguments.is_on("all") || arguments.text("selector").is_some()) {
            (true, true) if target.source.is_none() => {
                return Err("name cannot be provided when a selector is specified".into());
            }
            (true, _) => targets.push(target),
            (false, true) => targets.extend(
                get::fetch(session, arguments, &target)?.iter().map(|object| member(&target, object)),
            ),
            (false, false) if session.has(since::SHORT_DELETE_ERROR) => {
                return Err("resource(s) were provided, but no name was specified".into());
            }
            (false, false) => {
                return Err(
                    "resource(s) were provided, but no name, label selector, or --all flag specified".into(),
                );
            }
        }
    }
    if let Some(other) = arguments.text("output").filter(|format| !["", "name"].contains(format)) {
        return Err(format!("unexpected -o output mode: {other}. We only support '-o name'").into());
    }
    if arguments.namespace().is_some() && targets.iter().any(|target| !target.resource.namespaced) {
        let label = if session.has(since::CAPITAL_WARNINGS) { "Warning" } else { "warning" };
        session.complain(&format!(
            "{label}: deleting cluster-scoped resources, not scoped to the provided namespace"
        ));
    }
    let mut failures: Vec<Failure> =
        targets.iter().filter_map(|target| delete(session, arguments, dry_run, target).err()).collect();
    failures.retain(|failure| !(failure.is_not_found() && arguments.is_on("ignore-not-found")));
    failures.extend(unread);
    if targets.is_empty() && failures.is_empty() {
        session.say("No resources found");
    }
    Failure::of_all(failures)
}

fn member(collection: &Target, object: &Value) -> Target {
    let (namespace, name) =
        (object.text("metadata.namespace").into(), Some(object.text("metadata.name").into()));
    Target { resource: Arc::clone(&collection.resource), namespace, name, object: Value::Null, source: None }
}

fn delete(session: &mut Session, arguments: &Arguments, dry_run: DryRun, target: &Target) -> Attempt {
    let label = target.resource.label();
    session.source = target.source;
    dry_run.confirm_support(session, target)?;
    if dry_run != DryRun::Client {
        let mut options = json!({"propagationPolicy": "Background"});
        options.set("dryRun", (dry_run == DryRun::Server).then(|| json!(["All"])));
        let deleted = target
            .url()
            .and_then(|url| session.write("DELETE", &url, JSON, &options, "to delete the object"));
        let reply = deleted
            .map_err(|failure| if target.source.is_some() { failure.when("deleting") } else { failure })?;
        let lingers = !reply.lacks("metadata.finalizers")
            || !reply.lacks("spec.finalizers")
            || reply.int("metadata.deletionGracePeriodSeconds") > 0;
        if lingers && dry_run == DryRun::None {
            session.note(format!("{label}/{} is only marked as deleted: no controller runs here to finish that, and kubectl's wait is not modelled.", target.name()));
        }
    }
    if arguments.text("output") == Some("name") {
        session.say(&format!("{label}/{}", target.name()));
    } else if session.has(since::DELETE_NAMES_NAMESPACE) && target.resource.namespaced {
        session.say(&dry_run.describe(&format!(
            "{label} {} deleted from {} namespace",
            quote(target.name()),
            target.namespace
        )));
    } else {
        session.say(&dry_run.describe(&format!("{label} {} deleted", quote(target.name()))));
    }
    Ok(())
}

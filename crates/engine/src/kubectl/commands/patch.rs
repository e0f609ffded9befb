//! `kubectl patch` and `kubectl scale`.

use kubecompat_document::{Json, JsonMut, yaml};
use kubecompat_meta::text::quote;
use serde_json::{Value, json};

use super::{Arguments, Attempt, DryRun, Failure, Format, Session, Target, get, query, since};
use crate::server::{JSON, JSON_PATCH, MERGE_PATCH, STRATEGIC_MERGE_PATCH};

/// The objects that a command is about, as the server has them.
fn each_object(
    session: &mut Session,
    arguments: &Arguments,
    visit: &mut dyn FnMut(&mut Session, Target) -> Attempt,
) -> Attempt<usize> {
    if arguments.words.is_empty() && !arguments.reads_input()? {
        return Err("You must provide one or more resources by argument or filename.".into());
    }
    let ((targets, unread), mut count) = (get::targets(session, arguments)?, 0);
    for target in targets {
        if target.name.is_none() && arguments.text("selector").is_none() {
            return Err("resource(s) were provided, but no name was specified".into());
        }
        for object in get::fetch(session, arguments, &target)? {
            let (name, resource) = (Some(object.text("metadata.name").into()), target.resource.clone());
            visit(
                session,
                Target { name, resource, namespace: target.namespace.clone(), object, source: target.source },
            )?;
            count += 1;
        }
    }
    unread.map_or(Ok(count), Err)
}

pub fn patch(session: &mut Session, arguments: &Arguments) -> Attempt {
    let (dry_run, format) = (DryRun::from(session, arguments)?, Format::from(session, arguments)?);
    let text = arguments
        .text("patch")
        .ok_or("must specify --patch or --patch-file containing the contents of the patch")?;
    let media_type = match arguments.text("type").unwrap_or("strategic").to_ascii_lowercase().as_str() {
        "strategic" => STRATEGIC_MERGE_PATCH,
        "merge" => MERGE_PATCH,
        "json" => JSON_PATCH,
        other => {
            return Err(format!("--type must be one of [json merge strategic], not {}", quote(other)).into());
        }
    };
    let patch = yaml::parse_first(text)
        .map_err(|error| format!("unable to parse {}: {}", quote(text), error.message))?
        .root
        .to_value();
    if dry_run == DryRun::Client {
        return Err(Failure::not_modelled("a patch on the client; --dry-run=server shows its result"));
    }
    let query = query(&[
        ("dryRun", "All", dry_run == DryRun::Server),
        (
            "fieldManager",
            arguments.text("field-manager").unwrap_or("kubectl-patch"),
            session.has(since::FIELD_MANAGERS),
        ),
    ]);
    let subresource = arguments.text("subresource").map(|name| format!("/{name}")).unwrap_or_default();
    let mut patch_one = |session: &mut Session, target: Target| {
        let url = target.url()? + &subresource;
        let before = if subresource.is_empty() {
            target.object
        } else {
            session.get(&url, JSON, "to read the subresource")?
        };
        let patched = session
            .write("PATCH", &(url + &query), media_type, &patch, "to patch the object")
            .map_err(|failure| match failure {
                Failure::Server(status, message)
                    if status.int("code") == 415 && session.has(since::PATCH_ERROR_NAMES_SOURCE) =>
                {
                    let gvk = &target.resource.gvk;
                    format!(
                        "{media_type} is not supported by {}, Kind={}: {message}",
                        gvk.group_version, gvk.kind
                    )
                    .into()
                }
                other => other,
            })?;
        session.print(format, &patched, if patched == before { "patched (no change)" } else { "patched" });
        Ok(())
    };
    match each_object(session, arguments, &mut patch_one)? {
        0 => Err("no objects passed to patch".into()),
        _ => Ok(()),
    }
}

pub fn scale(session: &mut Session, arguments: &Arguments) -> Attempt {
    let (dry_run, format) = (DryRun::from(session, arguments)?, Format::from(session, arguments)?);
    let count = |flag: &str| {
        let invalid =
            |text: &str| format!("invalid argument {} for \"--{flag}\" flag: it is no number", quote(text));
        arguments.text(flag).map(|text| text.parse::<i64>().map_err(|_| invalid(text))).transpose()
    };
    let (replicas, expected) =
        (count("replicas")?.ok_or(r#"required flag(s) "replicas" not set"#)?, count("current-replicas")?);
    if replicas < 0 {
        return Err(
            "The --replicas=COUNT flag is required, and COUNT must be greater than or equal to 0".into()
        );
    }
    let query = query(&[("dryRun", "All", dry_run == DryRun::Server)]);
    let mut scale_one = |session: &mut Session, target: Target| {
        let url = target.url()? + "/scale";
        match expected.filter(|expected| *expected >= 0) {
            _ if dry_run == DryRun::Client => {}
            None => {
                _ = session.write(
                    "PATCH",
                    &(url + &query),
                    MERGE_PATCH,
                    &json!({"spec": {"replicas": replicas}}),
                    "to set the replicas",
                )?
            }
            Some(expected) => {
                let mut scale: Value =
                    session.get(&url, JSON, "to compare the replicas with --current-replicas")?;
                if scale.int("spec.replicas") != expected {
                    return Err(format!(
                        "Expected replicas to be {expected}, was {}",
                        scale.int("spec.replicas")
                    )
                    .into());
                }
                scale.set("spec.replicas", replicas);
                session.write("PUT", &(url + &query), JSON, &scale, "to set the replicas")?;
            }
        }
        session.print(format, &target.object, &dry_run.describe("scaled"));
        Ok(())
    };
    match each_object(session, arguments, &mut scale_one)? {
        0 => Err("no objects passed to scale".into()),
        _ => Ok(()),
    }
}

//! `kubectl apply`, and the patch that it computes on the client.

use kubecompat_document::{Json, JsonMut, json, patch};
use kubecompat_meta::text::quote;
use serde_json::{Value, json};

use super::{Arguments, Attempt, DryRun, Failure, Session, Target, Writer, since};
use crate::kubectl::print::{self, compact_json};
use crate::kubectl::three_way::Versions;
use crate::server::{JSON, LAST_APPLIED, MERGE_PATCH, STRATEGIC_MERGE_PATCH};

/// Records the object in its own annotation.
pub fn annotate(object: &mut Value) {
    object.remove_entry("metadata.annotations", LAST_APPLIED);
    object.set_default("metadata.annotations", json!({}));
    let recorded = compact_json(object) + "\n";
    object.set_entry("metadata.annotations", LAST_APPLIED, recorded);
}

pub(super) fn writer<'a>(session: &mut Session, arguments: &'a Arguments) -> Attempt<Writer<'a>> {
    let is_server_side = arguments.is_on("server-side");
    if arguments.is_on("force-conflicts") && !is_server_side {
        return Err("--force-conflicts only works with --server-side".into());
    }
    let writer = Writer::new(
        session,
        arguments,
        if is_server_side { "kubectl" } else { "kubectl-client-side-apply" },
    )?;
    if is_server_side && writer.dry_run == DryRun::Client {
        return Err(
            "--dry-run=client doesn't work with --server-side (did you mean --dry-run=server instead?)"
                .into(),
        );
    }
    Ok(writer)
}

pub fn run(session: &mut Session, arguments: &Arguments) -> Attempt {
    let writer = writer(session, arguments)?;
    let (mut waiting, mut applied) = (Vec::new(), Vec::new());
    let mut apply_one = |session: &mut Session, target: Target| {
        session.source = target.source;
        let (object, done) = apply(session, &writer, target)?;
        if !writer.format.shows_content() {
            session.print(writer.format, &object, &writer.dry_run.describe(done));
        }
        applied.push(object);
        Ok(())
    };
    let read = writer.visit(session, &mut |session, target| {
        if !session.has(since::APPLY_READS_FIRST) {
            return apply_one(session, target);
        }
        waiting.push(target);
        Ok(())
    });
    let failures = waiting.into_iter().filter_map(|target| apply_one(session, target).err());
    Failure::of_all(read.err().into_iter().chain(failures).collect())?;
    match applied.as_slice() {
        [] => return Err("no objects passed to apply".into()),
        _ if !writer.format.shows_content() => {}
        [only] => session.print(writer.format, only, ""),
        _ => session.print(writer.format, &print::list(applied), ""),
    }
    Ok(())
}

/// The object as an error names it.
fn describe(target: &Target) -> String {
    let (gvk, plural) = (&target.resource.gvk, &target.resource.plural);
    let api = format!("{}/{}", gvk.group(), gvk.version());
    format!(
        "Resource: \"{api}, Resource={plural}\", GroupVersionKind: \"{api}, Kind={}\"\nName: {}, Namespace: {}",
        gvk.kind,
        quote(target.name()),
        quote(&target.namespace)
    )
}

/// Returns the object and what became of it.
pub(super) fn apply(
    session: &mut Session,
    writer: &Writer,
    mut target: Target,
) -> Attempt<(Value, &'static str)> {
    let prefix = target.object.text("metadata.generateName");
    if target.name().is_empty() && !prefix.is_empty() && session.has(since::APPLY_REFUSES_GENERATED_NAMES) {
        return Err(format!("from {prefix}: cannot use generate name with apply").into());
    }
    if writer.arguments.is_on("server-side") {
        return Ok((super::server_side::apply(session, writer, &target)?, "serverside-applied"));
    }
    annotate(&mut target.object);
    let found = target.url().and_then(|url| {
        session.get(&url, JSON, "to learn whether the object exists, and what was last applied")
    });
    let live = match found {
        Ok(live) => live,
        Err(failure) if failure.is_not_found() => {
            if session.has(since::APPLY_CREATES_WITHOUT_NULLS) {
                remove_nulls(&mut target.object);
            }
            return Ok((writer.post(session, target)?, "created"));
        }
        Err(failure) => {
            return Err(failure.when(&format!(
                "retrieving current configuration of:\n{}\nfrom server for:",
                describe(&target)
            )));
        }
    };
    let recorded = live.entry_of("metadata.annotations", LAST_APPLIED);
    if recorded.is_none() {
        warn_of_missing_annotation(session, &target);
    }
    let is_local = writer.dry_run == DryRun::Client;
    if is_local && !session.has(since::DRY_APPLY_PATCHES_LOCALLY) {
        session.note("A dry run on the client computes no patch: it says configured, and shows the live object, whatever would change.");
        return Ok((live, "configured"));
    }
    writer.dry_run.confirm_support(session, &target)?;
    let applied = recorded.filter(|text| !text.is_empty()).map(json::parse).transpose();
    let applied =
        applied.map_err(|_| Failure::not_modelled("a last-applied-configuration that is not JSON"))?;
    let applied = applied.map(|document| document.root.to_value()).unwrap_or_default();

    let (gvk, why) = (&target.resource.gvk, "to learn which lists merge, and by which key");
    let document = session.document(&gvk.group_version, since::PATCHES_FROM_OPENAPI_V3, why);
    let described = session.about_kind(&document, gvk, why);
    let is_strategic =
        described.texts("patch.consumes").any(|media_type| media_type == STRATEGIC_MERGE_PATCH);
    let schema = if is_strategic { json!({"$ref": described.at("definition")}) } else { Value::Null };
    let versions = Versions { applied: &applied, wanted: &target.object, live: &live };
    let patch = Value::from(session.three_way(&document, &schema, false, versions));
    if patch.lacks("") {
        return Ok((live, "unchanged"));
    } else if is_local && is_strategic && writer.format.shows_content() {
        return Err(Failure::not_modelled(
            "the object that a dry run on the client patches; --dry-run=server shows it",
        ));
    } else if is_local {
        // The object is shown only where this is a merge patch.
        let mut patched = live;
        patch::merge(&mut patched, &patch);
        return Ok((patched, "configured"));
    }
    let (media_type, why) = if is_strategic {
        (
            STRATEGIC_MERGE_PATCH,
            "a strategic merge patch: what differs from the live object, and what left the manifest",
        )
    } else {
        (
            MERGE_PATCH,
            "a merge patch, in which a list is replaced whole: what differs from the live object, and what left the manifest",
        )
    };
    let patched = session.write("PATCH", &(target.url()? + &writer.query), media_type, &patch, why).map_err(
        |failure| {
            let failure =
                if session.has(since::PATCH_ERROR_NAMES_SOURCE) { failure.when("patching") } else { failure };
            failure.when(&format!(
                "applying patch:\n{}\nto:\n{}\nfor:",
                compact_json(&patch),
                describe(&target)
            ))
        },
    )?;
    if patched == live {
        session.note(format!(
            "{} is configured only in that kubectl sent a patch: the server found nothing to change.",
            print::name(&live)
        ));
    }
    Ok((patched, "configured"))
}

fn remove_nulls(value: &mut Value) {
    match value {
        Value::Object(members) => {
            members.retain(|_, member| !member.is_null());
            members.values_mut().for_each(remove_nulls);
        }
        Value::Array(items) => items.iter_mut().for_each(remove_nulls),
        _ => {}
    }
}

fn warn_of_missing_annotation(session: &mut Session, target: &Target) {
    let origins = "either kubectl create --save-config or kubectl apply";
    session.complain(&if session.has(since::LONG_APPLY_WARNING) {
        format!(
            "Warning: resource {}/{} is missing the {LAST_APPLIED} annotation which is required by kubectl apply. kubectl apply should only be used on resources created declaratively by {origins}. The missing annotation will be patched automatically.",
            target.resource.plural,
            target.name()
        )
    } else {
        format!("Warning: kubectl apply should be used on resource created by {origins}")
    });
}

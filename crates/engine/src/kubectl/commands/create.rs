//! `kubectl create -f` and `kubectl replace -f`.

use kubecompat_document::{Json, JsonMut};
use serde_json::Value;

use super::apply::annotate;
use super::{Arguments, Attempt, DryRun, Failure, Session, Target, Writer};
use crate::server::{JSON, LAST_APPLIED};

/// An annotation that is there is kept current.
fn save_configuration(arguments: &Arguments, object: &mut Value) {
    if arguments.is_on("save-config") || object.entry_of("metadata.annotations", LAST_APPLIED).is_some() {
        annotate(object);
    }
}

pub fn create(session: &mut Session, arguments: &Arguments) -> Attempt {
    if let Some(generator) = arguments.words.first().filter(|_| arguments.text("filename").is_none()) {
        return Err(Failure::not_modelled(&format!("kubectl create {generator}; it has create -f -")));
    }
    let (writer, mut count) = (Writer::new(session, arguments, "kubectl-create")?, 0);
    writer.visit(session, &mut |session, mut target| {
        save_configuration(arguments, &mut target.object);
        let created = writer.post(session, target)?;
        session.print(writer.format, &created, &writer.dry_run.describe("created"));
        count += 1;
        Ok(())
    })?;
    if count == 0 { Err("no objects passed to create".into()) } else { Ok(()) }
}

pub fn replace(session: &mut Session, arguments: &Arguments) -> Attempt {
    let writer = Writer::new(session, arguments, "kubectl-replace")?;
    writer.visit(session, &mut |session, mut target| {
        save_configuration(arguments, &mut target.object);
        writer.dry_run.confirm_support(session, &target)?;
        let replaced = put(session, &writer, target).map_err(|failure| failure.when("replacing"))?;
        session.print(writer.format, &replaced, &writer.dry_run.describe("replaced"));
        Ok(())
    })
}

fn put(session: &mut Session, writer: &Writer, mut target: Target) -> Attempt<Value> {
    if writer.dry_run == DryRun::Client {
        return Ok(target.object);
    }
    let url = target.url()?;
    if target.object.lacks("metadata.resourceVersion")
        && let Ok(live) =
            session.get(&url, JSON, "the manifest has no resourceVersion, so kubectl borrows the current one")
    {
        target.object.set("metadata.resourceVersion", live.at("metadata.resourceVersion").clone());
    }
    session.write("PUT", &(url + &writer.query), JSON, &target.object, "to replace the object")
}

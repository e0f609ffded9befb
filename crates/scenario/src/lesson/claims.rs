//! Reads a lesson's claims.

use kubecompat_document::reader::Reader;

use super::read::{Read, each, index, object_index, optional, text};
use super::{Check, Claim, Test};
use crate::Scenario;

const SUBJECTS: [&str; 9] =
    ["status", "reply", "warnings", "stored", "rewritten", "problems", "output", "exit", "refusal"];

pub fn check(reader: Reader, scenario: &Scenario) -> Read<Check> {
    let claims = each(reader, |reader| claim(reader, scenario))?;
    if claims.is_empty() { Err(reader.error("This needs a claim.")) } else { Ok(claims) }
}

fn claim(reader: Reader, scenario: &Scenario) -> Read<Claim> {
    let that =
        reader.only(&["that", "is", "has", "lacks", "at", "object", "get", "command"])?.required("that")?;
    if !SUBJECTS.contains(&that.scalar()?.split(['.', '[']).next().unwrap_or_default()) {
        return Err(that.error(format!("This must start with one of {}.", SUBJECTS.join(", "))));
    }
    let (test, expected) = match (reader.node().get("is"), reader.optional("has"), reader.optional("lacks")) {
        (Some(value), None, None) => (Test::Is, value.to_value().to_string()),
        (None, Some(part), None) => (Test::Has, text(part)?),
        (None, None, Some(part)) => (Test::Lacks, text(part)?),
        _ => return Err(reader.error("A claim needs one of is, has and lacks.")),
    };
    Ok(Claim {
        line: that.line(),
        that: text(that)?,
        test,
        expected,
        step: optional(reader, "at", |at| index(at, scenario.steps().len()))?,
        object: optional(reader, "object", |object| object_index(object, scenario))?.unwrap_or_default(),
        get: optional(reader, "get", text)?,
        command: optional(reader, "command", |command| index(command, scenario.kubectl.commands.len()))?,
    })
}

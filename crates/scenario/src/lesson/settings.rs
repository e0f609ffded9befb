//! The keys by which a lesson's step changes the scenario.

use kubecompat_document::reader::Reader;
use kubecompat_document::{Content, emit};

use super::read::{Read, each, optional, prose, text};
use crate::schemas::SchemaFile;
use crate::steps::Step;
use crate::terminal::Kubectl;
use crate::{ComponentSetup, Components, Flags, Scenario, Setup, Validation, offered};

pub const KEYS: [&str; 9] =
    ["server", "components", "validation", "manifest", "replace", "schemas", "timeline", "pinned", "kubectl"];
const VERBS: [&str; 6] = ["apply", "get", "put", "patch", "restart", "migrate"];

pub fn change(reader: Reader, scenario: &mut Scenario) -> Read<()> {
    for (key, value) in reader.map()? {
        match key {
            "server" => Setup { release: scenario.release, flags: scenario.flags, .. } = server(value)?,
            "components" => scenario.components = components(value)?,
            "validation" => {
                scenario.validation = value.one_of(&Validation::ALL.map(|mode| (mode.as_str(), mode)))?
            }
            "manifest" => scenario.manifest = text(value)?,
            "schemas" => {
                let file = |(name, file): (&str, Reader)| {
                    Ok(SchemaFile { name: name.into(), text: text(file)?.into() })
                };
                scenario.schemas = value.map()?.map(file).collect::<Read<_>>()?;
            }
            "timeline" => scenario.steps = each(value, action)?,
            "pinned" => scenario.pinned = optional(reader, key, setup)?,
            "kubectl" => scenario.kubectl = kubectl(value)?,
            _ => {}
        }
    }
    for (old, new) in reader.entries("replace")? {
        if scenario.manifest.matches(old).count() != 1 {
            return Err(new.error(format!("{old:?} must stand exactly once in the manifest.")));
        }
        scenario.manifest = scenario.manifest.replace(old, &text(new)?);
    }
    Ok(())
}

/// A release and its flags.
fn server(reader: Reader) -> Read<Setup> {
    let line = prose(reader)?;
    let (release, flags) = line.split_once(' ').unwrap_or((&line, ""));
    if offered::all().iter().all(|offered| offered.version != release) {
        return Err(
            reader.error(format!("{release:?} is not a recorded release; {}.", offered::nearest(release)))
        );
    }
    Ok(Setup { release: release.into(), flags: Flags::from_command_line(flags), ..Setup::default() })
}

/// A server, or a map of that and the components.
fn setup(reader: Reader) -> Read<Setup> {
    if !matches!(reader.node().content, Content::Map(_)) {
        return server(reader);
    }
    let components =
        optional(reader.only(&["server", "components"])?, "components", components)?.unwrap_or_default();
    Ok(Setup { components, ..server(reader.required("server")?)? })
}

fn components(reader: Reader) -> Read<Components> {
    let component = |(name, reader): (&str, Reader)| {
        let gates = reader.only(&["version", "emulated", "gates"])?.entries("gates")?;
        let setup = ComponentSetup {
            version: optional(reader, "version", text)?,
            emulated: optional(reader, "emulated", text)?,
            gates: gates.map(|(gate, value)| Ok((gate.into(), value.boolean()?))).collect::<Read<_>>()?,
        };
        Ok((name.into(), setup))
    };
    reader.map()?.map(component).collect()
}

/// A verb alone, or a map with the verb as a key.
fn action(reader: Reader) -> Read<Step> {
    let (verb, argument) = if let Content::Map(_) = reader.node().content {
        let entries = reader
            .only(&[&VERBS[..], &["as", "only", "manager", "serverSide", "force", "subresource"]].concat())?
            .map()?;
        match entries.filter(|(key, _)| VERBS.contains(key)).collect::<Vec<_>>().as_slice() {
            [(verb, argument)] => (*verb, Some(*argument)),
            _ => return Err(reader.error(format!("This needs one of {}.", VERBS.join(", ")))),
        }
    } else {
        (reader.one_of(&VERBS.map(|verb| (verb, verb)))?, None)
    };
    let text_of = |key| Ok(optional(reader, key, text)?.unwrap_or_default());
    let is_on = |key| Ok(optional(reader, key, Reader::boolean)?.unwrap_or_default());
    let manager = text_of("manager")?;
    let argument = || argument.ok_or_else(|| reader.error(format!("A {verb} needs a value.")));
    Ok(match verb {
        "apply" => Step::Apply {
            only: text_of(verb)?,
            manager,
            server_side: is_on("serverSide")?,
            force: is_on("force")?,
        },
        "get" => Step::Get { only: text_of(verb)?, api_version: text_of("as")? },
        "put" => Step::Put { only: text_of(verb)?, manager },
        "migrate" => Step::Migrate { only: text_of(verb)? },
        "restart" => Step::Restart(setup(argument()?)?),
        _ => {
            let node = argument()?.node();
            let patch = node.as_str().map_or_else(|| emit::yaml(&node.to_value()), String::from);
            Step::Patch { only: text_of("only")?, patch, manager, subresource: text_of("subresource")? }
        }
    })
}

fn kubectl(reader: Reader) -> Read<Kubectl> {
    reader.only(&["version", "sends", "commands", "fromEmpty"])?;
    Ok(Kubectl {
        version: optional(reader, "version", text)?.unwrap_or_default(),
        sends: optional(reader, "sends", Reader::boolean)?.unwrap_or_default(),
        commands: optional(reader, "commands", |list| each(list, text))?.unwrap_or_default(),
        from_empty: optional(reader, "fromEmpty", Reader::boolean)?.unwrap_or_default(),
    })
}

//! Reads a lesson's file.

use super::source::{Read, Source, line_at};
use super::{Challenge, Check, Claim, Lesson, LessonError, LessonStep, Look, SUBJECTS, Test};
use crate::engine::document::{Content, emit, yaml};
use crate::engine::release::history;
use crate::scenario::link::View;
use crate::scenario::schemas::SchemaFile;
use crate::scenario::steps::Step;
use crate::scenario::terminal::Kubectl;
use crate::scenario::{ComponentSetup, Components, Flags, Scenario, Setup, Validation, manifest};

const FORMAT: usize = 1;
const MAX_BYTES: usize = 1 << 20;
/// Each step holds a whole scenario.
const MOST_STEPS: usize = 50;
const SERVER_KEYS: &[&str] = &["server", "components"];
const SCENARIO_KEYS: &[&str] =
    &["validation", "manifest", "replace", "schemas", "timeline", "pinned", "kubectl"];
const STAGES: [&str; 7] = ["Sent", "Decoded", "Defaulted", "Prepared", "Stored", "Returned", "Changed"];

pub fn read(file: &str) -> Result<Lesson, LessonError> {
    let at = |offset, message: &str| LessonError { line: line_at(file, offset), message: message.into() };
    if file.len() > MAX_BYTES {
        return Err(at(0, "a lesson may be at most 1 MiB"));
    }
    let documents = yaml::parse_all(file).map_err(|error| {
        let error = manifest::with_likely_cause(file, error);
        at(error.span.start, &error.message)
    })?;
    let mut documents = documents.iter().filter(|document| !document.root.is_null());
    let document = documents.next().ok_or_else(|| at(0, "the file is empty"))?;
    let root = Source { file, node: &document.root, name: "a lesson", offset: document.root.span.start };
    root.entries()?;
    let format = root.required("format")?;
    match format.text()?.parse() {
        Ok(FORMAT) => {}
        Ok(later) if later > FORMAT => {
            return Err(format.error(format!(
                "this lesson has format {later}, and this kubecompat reads format {FORMAT}"
            )));
        }
        _ => return Err(format.error(format!("format must be {FORMAT}"))),
    }
    if let Some(duplicate) = document.duplicates.first() {
        return Err(at(duplicate.span.start, &format!("the key {} is repeated", duplicate.key)));
    }
    if let Some(second) = documents.next() {
        return Err(at(second.root.span.start, "a lesson is one YAML document; indent a manifest's ---"));
    }
    let listed = root.with_keys(&[&["format", "title", "summary", "steps"]])?.required("steps")?;
    if listed.node.items().len() > MOST_STEPS {
        return Err(listed.error(format!("a lesson has at most {MOST_STEPS} steps")));
    }
    let mut scenario = Scenario::default();
    let steps = listed.list(|source| step(source, &mut scenario))?;
    if steps.is_empty() {
        return Err(listed.error("a lesson needs a step"));
    }
    let summary = root.optional("summary", prose)?.unwrap_or_default();
    Ok(Lesson { title: root.required("title")?.text()?, summary, steps })
}

/// `scenario` is that of the step before, which this one changes.
fn step(source: Source, scenario: &mut Scenario) -> Read<LessonStep> {
    source.with_keys(&[
        &["title", "text", "look", "claims", "predict", "fix"],
        SERVER_KEYS,
        SCENARIO_KEYS,
    ])?;
    change(source, scenario)?;
    if scenario.release.is_empty() {
        return Err(source.error("the first step needs a server, such as 1.34"));
    }
    let look = source.optional("look", |source| look(source, scenario))?.unwrap_or_default();
    let challenge = match (source.get("predict"), source.get("fix")) {
        (Some(_), Some(fix)) => return Err(fix.error("a step has a prediction or a fix, and not both")),
        (Some(source), None) => Some(prediction(source, scenario)?),
        (None, Some(source)) => Some(fix(source, scenario)?),
        (None, None) => None,
    };
    let text = source.required("text")?.text()?;
    Ok(LessonStep {
        title: source.required("title")?.text()?,
        paragraphs: text.split("\n\n").map(on_one_line).filter(|paragraph| !paragraph.is_empty()).collect(),
        claims: source.optional("claims", |source| check(source, scenario))?.unwrap_or_default(),
        scenario: scenario.clone(),
        look,
        challenge,
    })
}

fn on_one_line(text: &str) -> String {
    text.split_whitespace().collect::<Vec<_>>().join(" ")
}

fn prose(source: Source) -> Read<String> {
    Ok(on_one_line(&source.text()?))
}

fn change(source: Source, scenario: &mut Scenario) -> Read<()> {
    for entry in source.entries()? {
        match entry.name {
            "server" => {
                let Setup { release, flags, .. } = server(entry)?;
                (scenario.release, scenario.flags) = (release, flags);
            }
            "components" => scenario.components = components(entry)?,
            "validation" => scenario.validation = entry.one_of(&Validation::ALL, Validation::as_str)?,
            "manifest" => scenario.manifest = entry.text()?,
            "schemas" => {
                let file =
                    |file: Source| Ok(SchemaFile { name: file.name.into(), text: file.text()?.into() });
                scenario.schemas = entry.entries()?.into_iter().map(file).collect::<Read<_>>()?;
            }
            "timeline" => scenario.steps = entry.list(action)?,
            "pinned" => scenario.pinned = (!entry.node.is_null()).then(|| server(entry)).transpose()?,
            "kubectl" => scenario.kubectl = kubectl(entry)?,
            _ => {}
        }
    }
    for pair in source.optional("replace", Source::entries)?.unwrap_or_default() {
        if scenario.manifest.matches(pair.name).count() != 1 {
            return Err(pair.error(format!("{:?} must stand exactly once in the manifest", pair.name)));
        }
        scenario.manifest = scenario.manifest.replace(pair.name, &pair.text()?);
    }
    Ok(())
}

/// A release and its flags on one line, or a map with that and the components.
fn server(source: Source) -> Read<Setup> {
    if source.name != "server" && matches!(source.node.content, Content::Map(_)) {
        let components =
            source.with_keys(&[SERVER_KEYS])?.optional("components", components)?.unwrap_or_default();
        return Ok(Setup { components, ..server(source.required("server")?)? });
    }
    let line = prose(source)?;
    let (release, flags) = line.split_once(' ').unwrap_or((&line, ""));
    let recorded: Vec<String> = history::recorded().releases.iter().map(ToString::to_string).collect();
    if !recorded.iter().any(|version| version == release) {
        return Err(
            source.error(format!("{release:?} is not a recorded release; those are {}", recorded.join(", ")))
        );
    }
    Ok(Setup { release: release.into(), flags: Flags::from_command_line(flags), ..Setup::default() })
}

fn components(source: Source) -> Read<Components> {
    let component = |source: Source| {
        source.with_keys(&[&["version", "emulated", "gates"]])?;
        let gates = source.optional("gates", Source::entries)?.unwrap_or_default();
        let setup = ComponentSetup {
            version: source.optional("version", Source::text)?,
            emulated: source.optional("emulated", Source::text)?,
            gates: gates
                .into_iter()
                .map(|gate| Ok((gate.name.into(), gate.truth()?)))
                .collect::<Read<_>>()?,
        };
        Ok((source.name.into(), setup))
    };
    source.entries()?.into_iter().map(component).collect()
}

/// A verb alone, or a map with the verb as a key.
fn action(source: Source) -> Read<Step> {
    const VERBS: [&str; 6] = ["apply", "get", "put", "patch", "restart", "migrate"];
    let (verb, argument) = match source.node.content {
        Content::Map(_) => {
            let entries = source.with_keys(&[&VERBS, &["as", "only"]])?.entries()?;
            match entries
                .into_iter()
                .filter(|entry| VERBS.contains(&entry.name))
                .collect::<Vec<_>>()
                .as_slice()
            {
                [entry] => (entry.name, Some(*entry)),
                _ => return Err(source.error(format!("this item needs one of {}", VERBS.join(", ")))),
            }
        }
        _ => (source.one_of(&VERBS, |verb| verb)?, None),
    };
    let only = || Ok(argument.map(Source::text).transpose()?.unwrap_or_default());
    let text_of = |key| Ok(source.optional(key, Source::text)?.unwrap_or_default());
    let argument = || argument.ok_or_else(|| source.error(format!("{verb} needs a value")));
    Ok(match verb {
        "apply" => Step::Apply { only: only()? },
        "get" => Step::Get { only: only()?, api_version: text_of("as")? },
        "put" => Step::Put { only: only()? },
        "migrate" => Step::Migrate { only: only()? },
        "restart" => Step::Restart(server(argument()?)?),
        _ => {
            let patch = argument()?;
            Step::Patch {
                only: text_of("only")?,
                patch: patch.text().unwrap_or_else(|_| emit::yaml(&patch.node.to_value())),
            }
        }
    })
}

fn kubectl(source: Source) -> Read<Kubectl> {
    source.with_keys(&[&["version", "sends", "commands", "fromEmpty"]])?;
    Ok(Kubectl {
        version: source.optional("version", Source::text)?.unwrap_or_default(),
        sends: source.optional("sends", Source::truth)?.unwrap_or_default(),
        commands: source.optional("commands", |list| list.list(Source::text))?.unwrap_or_default(),
        from_empty: source.optional("fromEmpty", Source::truth)?.unwrap_or_default(),
    })
}

fn object_index(source: Source, scenario: &Scenario) -> Read<usize> {
    source.index(manifest::objects(&scenario.manifest).map_or(usize::MAX, |objects| objects.len()))
}

fn look(source: Source, scenario: &Scenario) -> Read<Look> {
    source.with_keys(&[&["view", "at", "object", "stage", "readAs", "filter", "apiVersion", "plan"]])?;
    let plan = |source: Source| match source.list(Source::text)?.as_slice() {
        [from, to] => Ok((from.clone(), to.clone())),
        _ => Err(source.error("plan must be two versions, such as [1.31, 1.34]")),
    };
    Ok(Look {
        view: source.optional("view", |view| view.one_of(&View::ALL, View::id))?.unwrap_or_default(),
        step: source.optional("at", |at| at.index(scenario.steps().len()))?,
        object: source.optional("object", |object| object_index(object, scenario))?,
        stage: source.optional("stage", |stage| stage.one_of(&STAGES, |stage| stage))?.map(String::from),
        read_as: source.optional("readAs", |list| list.list(Source::text))?.unwrap_or_default(),
        filter: source.optional("filter", Source::text)?.unwrap_or_default(),
        api_version: source.optional("apiVersion", Source::text)?,
        plan: source.optional("plan", plan)?,
    })
}

fn check(source: Source, scenario: &Scenario) -> Read<Check> {
    let claims = source.list(|source| claim(source, scenario))?;
    if claims.is_empty() { Err(source.error(format!("{} needs a claim", source.name))) } else { Ok(claims) }
}

fn claim(source: Source, scenario: &Scenario) -> Read<Claim> {
    let that = source
        .with_keys(&[&["that", "is", "has", "lacks", "at", "object", "get", "command"]])?
        .required("that")?;
    if !SUBJECTS.contains(&that.text()?.split(['.', '[']).next().unwrap_or_default()) {
        return Err(that.error(format!("that must start with one of {}", SUBJECTS.join(", "))));
    }
    let (test, expected) = match ["is", "has", "lacks"].map(|key| source.get(key)) {
        [Some(value), None, None] => (Test::Is, value.node.to_value().to_string()),
        [None, Some(text), None] => (Test::Has, text.text()?),
        [None, None, Some(text)] => (Test::Lacks, text.text()?),
        _ => return Err(source.error("a claim needs one of is, has and lacks")),
    };
    Ok(Claim {
        that: that.text()?,
        test,
        expected,
        step: source.optional("at", |at| at.index(scenario.steps().len()))?,
        object: source.optional("object", |object| object_index(object, scenario))?.unwrap_or_default(),
        get: source.optional("get", Source::text)?,
        command: source.optional("command", |command| command.index(scenario.kubectl.commands.len()))?,
        line: source.line(),
    })
}

fn prediction(source: Source, scenario: &Scenario) -> Read<Challenge> {
    let listed = source.with_keys(&[&["question", "choices", "explanation"]])?.required("choices")?;
    let choices = listed.list(|choice| {
        choice.with_keys(&[&["text", "if"]])?;
        Ok((prose(choice.required("text")?)?, check(choice.required("if")?, scenario)?))
    })?;
    if choices.len() < 2 {
        return Err(listed.error("a prediction needs two choices or more"));
    }
    let (choices, checks) = choices.into_iter().unzip();
    let (prompt, explanation) =
        (prose(source.required("question")?)?, prose(source.required("explanation")?)?);
    Ok(Challenge { prompt, choices, checks, explanation, solution: None })
}

fn fix(source: Source, scenario: &Scenario) -> Read<Challenge> {
    source.with_keys(&[&["task", "until", "solution", "explanation"]])?;
    let mut solution = scenario.clone();
    change(source.required("solution")?.with_keys(&[SERVER_KEYS, SCENARIO_KEYS])?, &mut solution)?;
    Ok(Challenge {
        prompt: prose(source.required("task")?)?,
        choices: Vec::new(),
        checks: vec![check(source.required("until")?, &solution)?],
        explanation: prose(source.required("explanation")?)?,
        solution: Some(solution),
    })
}

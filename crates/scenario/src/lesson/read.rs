//! Reads a lesson's file.

use kubecompat_document::reader::Reader;
use kubecompat_document::{Content, Span, SyntaxError, yaml};

use super::{Challenge, Lesson, LessonError, LessonStep, claims, settings};
use crate::look::{Look, STAGES, View};
use crate::{Oddities, Scenario, Setup, manifest};

pub type Read<T> = Result<T, SyntaxError>;

const FORMAT: usize = 1;
const MAX_BYTES: usize = 1 << 20;
/// Each step holds a whole scenario.
const MOST_STEPS: usize = 50;

pub fn read(file: &str) -> Result<Lesson, LessonError> {
    lesson(file).map_err(|SyntaxError { message, span, .. }| LessonError {
        line: file.bytes().take(span.start).filter(|byte| *byte == b'\n').count() + 1,
        message,
    })
}

fn lesson(file: &str) -> Read<Lesson> {
    if file.len() > MAX_BYTES {
        return Err(SyntaxError::new("A lesson may be at most 1 MiB.", Span::default()));
    }
    let documents = yaml::parse_all(file).map_err(|error| manifest::with_likely_cause(file, error))?;
    let mut documents = documents.iter().filter(|document| !document.root.is_null());
    let document = documents.next().ok_or_else(|| SyntaxError::new("The file is empty.", Span::default()))?;
    let root = Reader::new(file, &document.root);
    let format = root.required("format")?;
    match format.scalar()?.parse() {
        Ok(FORMAT) => {}
        Ok(later) if later > FORMAT => {
            return Err(format.error(format!(
                "This lesson has format {later}, and this kubecompat reads format {FORMAT}."
            )));
        }
        _ => return Err(format.error(format!("The format must be {FORMAT}."))),
    }
    if let Some(duplicate) = document.duplicates.first() {
        return Err(SyntaxError::new(format!("The key {} is repeated.", duplicate.key), duplicate.span));
    }
    if let Some(second) = documents.next() {
        return Err(SyntaxError::new(
            "A lesson is one YAML document. Indent a manifest's ---.",
            second.root.span,
        ));
    }
    let listed = root.only(&["format", "title", "summary", "steps"])?.required("steps")?;
    if !(1..=MOST_STEPS).contains(&listed.list()?.count()) {
        return Err(listed.error(format!("A lesson has from 1 to {MOST_STEPS} steps.")));
    }
    let mut scenario = Scenario::default();
    Ok(Lesson {
        title: prose(root.required("title")?)?,
        summary: optional(root, "summary", prose)?.unwrap_or_default(),
        steps: each(listed, |reader| step(reader, &mut scenario))?,
    })
}

pub fn optional<'a, T>(
    map: Reader<'a>,
    key: &str,
    read: impl FnOnce(Reader<'a>) -> Read<T>,
) -> Read<Option<T>> {
    map.optional(key).map(read).transpose()
}

pub fn each<'a, T>(list: Reader<'a>, read: impl FnMut(Reader<'a>) -> Read<T>) -> Read<Vec<T>> {
    list.list()?.map(read).collect()
}

pub fn text(reader: Reader) -> Read<String> {
    match reader.node().content {
        Content::Null => Ok(String::new()),
        Content::Bool(_) => Err(reader.error("YAML reads this as true or false. Put it in quotes.")),
        _ => reader.scalar().map(String::from),
    }
}

pub fn prose(reader: Reader) -> Read<String> {
    Ok(on_one_line(&text(reader)?))
}

fn on_one_line(text: &str) -> String {
    text.split_whitespace().collect::<Vec<_>>().join(" ")
}

/// A number from 1 to `count`, as an index.
pub fn index(reader: Reader, count: usize) -> Read<usize> {
    match reader.scalar()?.parse::<usize>() {
        Ok(number) if (1..=count).contains(&number) => Ok(number - 1),
        _ => Err(reader.error(format!("This must be a number from 1 to {count}."))),
    }
}

pub fn object_index(reader: Reader, scenario: &Scenario) -> Read<usize> {
    index(reader, manifest::objects(&scenario.manifest).map_or(usize::MAX, |objects| objects.len()))
}

/// `scenario` is that of the step before, which this one changes.
fn step(reader: Reader, scenario: &mut Scenario) -> Read<LessonStep> {
    reader.only(&[&["title", "text", "look", "claims", "predict", "fix"][..], &settings::KEYS].concat())?;
    settings::change(reader, scenario)?;
    if scenario.release.is_empty() {
        return Err(reader.error("The first step needs a server, such as 1.34."));
    }
    let challenge = match (reader.optional("predict"), reader.optional("fix")) {
        (Some(_), Some(fix)) => return Err(fix.error("A step has a prediction or a fix, and not both.")),
        (Some(reader), None) => Some(prediction(reader, scenario)?),
        (None, Some(reader)) => Some(fix(reader, scenario)?),
        (None, None) => None,
    };
    let body = text(reader.required("text")?)?;
    Ok(LessonStep {
        title: prose(reader.required("title")?)?,
        paragraphs: body.split("\n\n").map(on_one_line).filter(|paragraph| !paragraph.is_empty()).collect(),
        look: optional(reader, "look", |reader| look(reader, scenario))?.unwrap_or_default(),
        claims: optional(reader, "claims", |reader| claims::check(reader, scenario))?.unwrap_or_default(),
        servers: servers(reader, scenario),
        keys: reader.map()?.map(|(key, value)| (key.into(), value.line())).collect(),
        slips: reader.optional("server").and_then(dash_in).into_iter().collect(),
        scenario: scenario.clone(),
        challenge,
    })
}

fn dash_in(server: Reader) -> Option<LessonError> {
    let flag = Oddities::of(server.scalar().ok()?).dashed?;
    Some(LessonError { line: server.line(), message: format!("`{flag}` has a dash where a flag has `--`.") })
}

fn servers(step: Reader, scenario: &Scenario) -> Vec<(usize, Setup)> {
    let actions = step.optional("timeline").and_then(|timeline| timeline.list().ok()).into_iter().flatten();
    let restarts = actions.zip(&scenario.steps).map(|(action, own)| (Some(action), own.restart().cloned()));
    let others = [
        (step.optional("server"), Some(scenario.setup())),
        (step.optional("pinned"), scenario.pinned.clone()),
    ];
    others.into_iter().chain(restarts).filter_map(|(reader, setup)| Some((reader?.line(), setup?))).collect()
}

fn look(reader: Reader, scenario: &Scenario) -> Read<Look> {
    reader.only(&["view", "at", "object", "stage", "readAs", "filter", "apiVersion", "plan"])?;
    let plan = |reader: Reader| match each(reader, text)?.as_slice() {
        [from, to] => Ok((from.clone(), to.clone())),
        _ => Err(reader.error("This must be two versions, such as [1.31, 1.34].")),
    };
    Ok(Look {
        view: optional(reader, "view", |view| view.one_of(&View::ALL.map(|view| (view.id(), view))))?
            .unwrap_or_default(),
        step: optional(reader, "at", |at| index(at, scenario.steps().len()))?,
        object: optional(reader, "object", |object| object_index(object, scenario))?,
        stage: optional(reader, "stage", |stage| stage.one_of(&STAGES.map(|name| (name, name))))?
            .map(String::from),
        read_as: optional(reader, "readAs", |list| each(list, text))?.unwrap_or_default(),
        filter: optional(reader, "filter", text)?.unwrap_or_default(),
        api_version: optional(reader, "apiVersion", text)?,
        plan: optional(reader, "plan", plan)?,
        ..Look::default()
    })
}

fn prediction(reader: Reader, scenario: &Scenario) -> Read<Challenge> {
    let listed = reader.only(&["question", "choices", "explanation"])?.required("choices")?;
    let choices = each(listed, |choice| {
        choice.only(&["text", "if"])?;
        Ok((prose(choice.required("text")?)?, claims::check(choice.required("if")?, scenario)?))
    })?;
    if choices.len() < 2 {
        return Err(listed.error("A prediction needs two choices or more."));
    }
    let (choices, checks) = choices.into_iter().unzip();
    let (prompt, explanation) =
        (prose(reader.required("question")?)?, prose(reader.required("explanation")?)?);
    Ok(Challenge { line: listed.line(), prompt, choices, checks, explanation, solution: None })
}

fn fix(reader: Reader, scenario: &Scenario) -> Read<Challenge> {
    reader.only(&["task", "until", "solution", "explanation"])?;
    let mut solution = scenario.clone();
    settings::change(reader.required("solution")?.only(&settings::KEYS)?, &mut solution)?;
    Ok(Challenge {
        line: reader.required("solution")?.line(),
        prompt: prose(reader.required("task")?)?,
        choices: Vec::new(),
        checks: vec![claims::check(reader.required("until")?, &solution)?],
        explanation: prose(reader.required("explanation")?)?,
        solution: Some(solution),
    })
}

use kubecompat::scenario::Scenario;
use kubecompat::scenario::lesson::{self, Check, CheckResult, LESSONS, Lesson, LessonStep};
use kubecompat::scenario::link::View;
use kubecompat::scenario::question::{ObjectQuery, PanelQuery, Question};
use kubecompat::scenario::report::Panel;

use crate::support::*;

const SAMPLE: &str = include_str!("../fixtures/lesson-1.yaml");

fn results(scenario: &Scenario, checks: &[Check]) -> Vec<CheckResult> {
    answer(&Question { scenario: scenario.clone(), checks: checks.to_vec(), ..Question::default() }).checks
}

/// What is untrue in a step.
fn faults(step: &LessonStep) -> Vec<String> {
    let each: Vec<Check> = step.claims.iter().map(|claim| vec![claim.clone()]).collect();
    let failed =
        results(&step.scenario, &each).into_iter().zip(&step.claims).filter(|(result, _)| !result.holds);
    let mut faults: Vec<String> =
        failed.map(|(result, claim)| format!("{} (at {:?})", result.why, claim.step)).collect();
    match &step.challenge {
        None if step.claims.is_empty() => faults.push("it claims nothing".into()),
        None => {}
        Some(challenge) => {
            let now = results(&step.scenario, &challenge.checks);
            let holding = now.iter().filter(|result| result.holds).count();
            if holding != usize::from(challenge.solution.is_none()) {
                faults.push(format!("{holding} checks hold from the start: {now:#?}"));
            }
            let solved = challenge.solution.iter().flat_map(|solution| results(solution, &challenge.checks));
            faults.extend(
                solved
                    .filter(|result| !result.holds)
                    .map(|result| format!("after the solution, {}", result.why)),
            );
        }
    }
    let look = &step.look;
    let query = ObjectQuery {
        object: look.object.unwrap_or_default(),
        read_as: look.read_as.clone(),
        followed: None,
    };
    let question = Question {
        scenario: step.scenario.clone(),
        panel: PanelQuery::Object(query),
        step: look.step,
        ..Question::default()
    };
    if let (View::Object, Some(Panel::Object(panel))) = (look.view, answer(&question).panel) {
        let stage = look.stage.iter().filter(|name| panel.stages.iter().all(|stage| stage.name != **name));
        let versions = look.read_as.iter().filter(|version| !panel.versions.contains(version));
        faults.extend(stage.chain(versions).map(|name| format!("there is no {name} to look at")));
    }
    faults.into_iter().map(|fault| format!("{}: {fault}", step.title)).collect()
}

fn shipped(id: &str) -> Lesson {
    lesson::read(&file(&format!("www/lessons/{id}.yaml"))).unwrap_or_else(|error| panic!("{id}: {error:?}"))
}

#[test]
fn every_claim_of_every_lesson_holds() {
    let mut all = Vec::new();
    for (id, title) in LESSONS {
        let lesson = shipped(id);
        assert_eq!(lesson.title, title);
        all.extend(lesson.steps.iter().flat_map(faults).map(|fault| format!("{id}: {fault}")));
    }
    assert!(all.is_empty(), "{}", all.join("\n"));
    let files = std::fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/www/lessons")).unwrap();
    assert_eq!(files.count(), LESSONS.len());
}

#[test]
fn a_lesson_of_format_1_still_opens() {
    let question =
        Question { scenario: scenario("1.30", "", &[]), lesson: Some(SAMPLE.into()), ..Question::default() };
    let lesson = answer(&question).lesson.unwrap().unwrap();
    let [first, second] = &lesson.steps[..] else { panic!() };
    assert_eq!(first.paragraphs, ["One paragraph, with `code`.", "Another."]);
    assert_eq!(lesson::runs(&first.paragraphs[0]).nth(1), Some(("code", true)));
    assert_eq!(first.look.plan, Some(("1.30".into(), "1.31".into())));
    assert_eq!(first.scenario.components["widgets"].version.as_deref(), Some("1.10"));
    assert_eq!((&second.scenario.flags, &second.scenario.pinned), (&first.scenario.flags, &None));
    assert_eq!(lesson.steps.iter().flat_map(faults).collect::<Vec<_>>(), [""; 0]);
    let unsolved = results(&second.scenario, &second.challenge.as_ref().unwrap().checks);
    assert_eq!(unsolved[0].why, "stored.data.size is \"medium\", and should be \"large\"");
}

#[test]
fn the_example_in_the_manual_works() {
    let manual = file("docs/lessons.md");
    let lesson =
        lesson::read(manual.split("```yaml\n").nth(1).unwrap().split("```").next().unwrap()).unwrap();
    assert_eq!(lesson.steps.iter().flat_map(faults).collect::<Vec<_>>(), [""; 0]);
    assert!(LESSONS.iter().all(|(id, title)| manual.contains(&format!("| `{id}` | {title} |"))));
}

#[test]
fn a_mistake_is_reported_at_its_line() {
    for (right, wrong, message) in [
        ("format: 1\ntitle", "format: 2\ntitle", "has format 2, and this kubecompat reads format 1"),
        ("  validation: Strict", "  validaton: Strict", "Did you mean validation?"),
        ("  validation: Strict", "  validation: strict", "must be one of Ignore, Warn, Strict"),
        ("  validation: Strict", "\tvalidation: Strict", "this line has a tab"),
        ("  validation: Strict", "  server: 1.31", "is repeated"),
        ("pinned: 1.29", "pinned: 1.19", "not a recorded release"),
        ("  - put", "  - delete", "must be one of apply"),
        ("  - put", "  - restart", "A restart needs a value"),
        ("{at: 4,", "{at: 7,", "must be a number from 1 to 6"),
        ("that: status, is: 409", "that: code, is: 409", "must start with one of"),
        ("that: status, is: 409", "that: status", "needs one of is, has and lacks"),
        ("{small: medium}", "{tiny: medium}", "exactly once"),
        ("- title: Second\n  text: A fix.", "- title: Second", "text is missing"),
    ] {
        let line = SAMPLE[..SAMPLE.find(right).unwrap()].matches('\n').count() + 1;
        let error = lesson::read(&SAMPLE.replacen(right, wrong, 1)).unwrap_err();
        assert_says([&error.message], message);
        assert_eq!(error.line, line, "{message}");
    }
    for text in ["", "[]", "format: 1\ntitle: a\nsteps: []", SIDECAR] {
        assert!(lesson::read(text).is_err(), "{text}");
    }
}

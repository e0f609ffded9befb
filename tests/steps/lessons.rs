use kubecompat_scenario::lesson::{
    self, EXAMPLE_TITLES, EXAMPLES_ID, LESSONS, Lesson, LessonError, LessonStep,
};
use kubecompat_scenario::look::View;
use kubecompat_scenario::question::{ObjectQuery, PanelQuery, Question};
use kubecompat_scenario::report::Panel;

use crate::support::*;

const SAMPLE: &str = include_str!("../fixtures/lesson-1.yaml");

/// As the page asks for them.
fn faults(text: &str) -> Vec<LessonError> {
    let review_on = lesson::read(text).unwrap().releases();
    let question = Question {
        scenario: scenario("1.30", "", &[]),
        lesson: Some(text.into()),
        review_on,
        ..Question::default()
    };
    answer(&question).lesson_faults
}

fn manuals_example() -> String {
    file("docs/lessons.md").split("```yaml\n").nth(1).unwrap().split("```").next().unwrap().into()
}

/// What the learner is told at the start of a fix.
fn not_yet(step: &LessonStep) -> Option<String> {
    let checks = step.challenge.as_ref().filter(|challenge| challenge.solution.is_some())?.checks.clone();
    Some(
        answer(&Question { scenario: step.scenario.clone(), checks, ..Question::default() })
            .checks
            .remove(0)
            .why,
    )
}

fn assert_is_finished(step: &LessonStep) {
    assert!(!step.claims.is_empty() || step.challenge.is_some(), "{} claims nothing", step.title);
    let look = &step.look;
    let query = ObjectQuery {
        wants_owners: look.stage.as_deref() == Some("Owners"),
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
        assert!(
            look.stage.iter().all(|name| panel
                .owners
                .as_ref()
                .is_some_and(|owners| !owners.lines.is_empty())
                || panel.stages.iter().any(|stage| stage.name == *name)),
            "{}",
            step.title
        );
        assert!(look.read_as.iter().all(|version| panel.versions.contains(version)), "{}", step.title);
    }
    let told = not_yet(step).unwrap_or_default();
    assert!(told.len() < 100 && !told.contains("should") && !told.contains('\\'), "{}: {told}", step.title);
}

fn shipped(id: &str) -> Lesson {
    lesson::read(&file(&format!("www/lessons/{id}.yaml"))).unwrap_or_else(|error| panic!("{id}: {error:?}"))
}

#[test]
fn every_claim_of_every_lesson_holds() {
    for (id, title) in LESSONS.into_iter().chain([(EXAMPLES_ID, "Twelve surprises")]) {
        let lesson = shipped(id);
        assert_eq!(
            (lesson.title.as_str(), faults(&file(&format!("www/lessons/{id}.yaml")))),
            (title, vec![])
        );
        lesson.steps.iter().for_each(assert_is_finished);
    }
    let files = std::fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/www/lessons")).unwrap();
    assert_eq!(files.count(), LESSONS.len() + 1);
    assert!(shipped(EXAMPLES_ID).steps.iter().map(|step| &step.title).eq(EXAMPLE_TITLES));
}

#[test]
fn what_the_engine_finds_untrue_gets_its_line() {
    let lesson = manuals_example();
    let line_of = |text: &str| lesson[..lesson.find(text).unwrap()].matches('\n').count() + 1;
    let claim = |claim: &str| format!("  claims: [{claim}]");
    let look = "  look: {stage: Defaulted}";
    for (right, wrong, at, message) in [
        ("spec.type, is: null", "spec.typ, is: null", "spec.type, is: null", "did you mean `type`?"),
        (look, &claim("{that: stored.spec.nonsense, is: null}"), look, "there is no field `nonsense`"),
        (look, &claim("{that: stored.spec.ports.port, is: null}"), look, "is asked of a list"),
        (look, &claim("{that: status.code, is: null}"), look, "`status` has no fields"),
        (look, &claim("{get: /version, that: reply.minr, is: null}"), look, "did you mean `minor`?"),
        (
            look,
            &claim("{that: status, is: 400}"),
            look,
            "false: `status` is `201`, where `status` should be `400`",
        ),
        (look, &claim("{that: stored.spec.port, is: null}"), look, "did you mean `ports`?"),
        (look, "  timeline: [apply, {get: wbe}]", look, "`get wbe` matches no object"),
        (look, "  look: {plan: [1.3, 1.34]}", look, "There is no release 1.3"),
        (look, "  look: {apiVersion: app/v1}", look, "does not serve app/v1"),
        ("{name: web}", "{name: web", "  manifest:", "The manifest cannot be read"),
        ("server: 1.34", "server: 1.34 —v=2", "server: 1.34", "has a dash"),
        ("type: NodePort", "type: Nodeport", "    solution:", "refuses the object with 422"),
        ("is: ClusterIP", "is: NodePort", "    choices:", "No choice is right"),
        ("is: null", "is: ClusterIP", "    choices:", "More than one choice is right: 1 and 2"),
        ("type: NodePort", "type: ClusterIP", "    solution:", "The solution does not solve"),
        ("has: nodePort", "has: port", "    solution:", "There is nothing to fix"),
        ("server: 1.34", "server: 1.34 --feature-gates=Nope=true", "server: 1.34", "refuses to start"),
    ] {
        let found = faults(&lesson.replacen(right, wrong, 1));
        assert!(
            found.iter().any(|fault| fault.line == line_of(at) && fault.message.contains(message)),
            "{wrong}: {found:#?}"
        );
    }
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
    assert_eq!(faults(SAMPLE), []);
    assert_eq!(not_yet(second).unwrap(), "`stored.data.size` is `medium`");
}

#[test]
fn the_example_in_the_manual_works() {
    let manual = file("docs/lessons.md");
    assert_eq!(faults(&manuals_example()), []);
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

//! Tries everything that a lesson says on the engine, and names the line of what is not so.

pub mod claims;
mod spelling;

use claims::Judged;
use kubecompat_meta::Order;
use kubecompat_scenario::diagnostic::Severity;
use kubecompat_scenario::lesson::{Challenge, Claim, Lesson, LessonError, LessonStep, Test};
use kubecompat_scenario::question::{PanelQuery, Question, SchemaQuery};
use kubecompat_scenario::report::Panel;
use kubecompat_scenario::{Scenario, manifest, offered};

use crate::analyzer::Analyzer;

impl Analyzer {
    /// In the order of their lines. `None` if one of `Lesson::releases` is not loaded.
    pub fn review(&mut self, lesson: &Lesson) -> Option<Vec<LessonError>> {
        let mut review = Review { analyzer: self, faults: Vec::new() };
        lesson.steps.iter().try_for_each(|step| review.step(step))?;
        review.faults.order_by_key(|fault| fault.line);
        review.faults.dedup();
        Some(review.faults)
    }
}

struct Review<'a> {
    analyzer: &'a mut Analyzer,
    faults: Vec<LessonError>,
}

impl Review<'_> {
    fn step(&mut self, step: &LessonStep) -> Option<()> {
        let (scenario, challenge) = (&step.scenario, step.challenge.as_ref());
        self.analyzer.servers.use_schemas(&scenario.schemas);
        // A step may be about a mistake, or ask the learner to mend one.
        let solution = challenge.and_then(|challenge| challenge.solution.as_ref());
        let checks = challenge.into_iter().flat_map(|challenge| &challenge.checks).flatten();
        if solution.is_none() && step.claims.iter().chain(checks.clone()).all(|claim| claim.that != "refusal")
        {
            for (line, setup) in &step.servers {
                if let Err(refusal) = self.analyzer.servers.start(setup)? {
                    self.fault(*line, format!("The server refuses to start: {refusal}"));
                }
            }
        }
        self.settings(step, solution.is_some())?;
        for (line, message) in self.untrue(scenario, &step.claims)? {
            self.fault(line, format!("This claim is false: {message}."));
        }
        self.spelling(&step.claims, &[scenario])?;
        let both: Vec<&Scenario> = [scenario].into_iter().chain(solution).collect();
        self.spelling(&checks.cloned().collect::<Vec<_>>(), &both)?;
        challenge.map_or(Some(()), |challenge| self.challenge(scenario, challenge))
    }

    /// What the step's own keys set, and the page could not show as it is meant.
    fn settings(&mut self, step: &LessonStep, is_fix: bool) -> Option<()> {
        let LessonStep { scenario, look, .. } = step;
        let panel = PanelQuery::Schema(SchemaQuery {
            api_version: look.api_version.clone(),
            ..SchemaQuery::default()
        });
        let report = self.analyzer.answer(&Question {
            scenario: scenario.clone(),
            panel,
            step: look.step,
            ..Question::default()
        })?;
        let mut in_schemas = report.schemas.files.iter().flat_map(|file| &file.problems);
        let is_offered =
            |version: &&String| offered::all().iter().any(|release| release.version == **version);
        let unknown =
            |version: &String| format!("There is no release {version}; {}.", offered::nearest(version));
        let idle = report.steps.iter().find(|step| step.is_idle);
        let found = [
            (
                "manifest",
                report.syntax_error.filter(|_| !is_fix).map(|error| {
                    format!(
                        "The manifest cannot be read, on its line {}: {}",
                        error.location.line, error.message
                    )
                }),
            ),
            (
                "schemas",
                in_schemas.find(|problem| problem.severity == Severity::Error && !is_fix).map(|error| {
                    format!(
                        "A schema file has an error on its line {}: {}",
                        error.location.line, error.message
                    )
                }),
            ),
            ("timeline", idle.map(|idle| format!("`{}` matches no object.", idle.title))),
            ("look", if let Some(Panel::Schema(panel)) = report.panel { panel.missing } else { None }),
            (
                "look",
                look.plan
                    .iter()
                    .flat_map(|(from, to)| [from, to])
                    .find(|version| !is_offered(version))
                    .map(unknown),
            ),
            (
                "kubectl",
                Some(&scenario.kubectl.version)
                    .filter(|version| !version.is_empty() && !is_offered(version))
                    .map(unknown),
            ),
        ];
        for (key, message) in found {
            if let Some(((_, line), message)) = step.keys.iter().find(|(own, _)| own == key).zip(message) {
                self.fault(*line, message);
            }
        }
        self.faults.extend(step.slips.iter().cloned());
        Some(())
    }

    /// A misspelt path is a fault whether its claim holds or not, unless it makes sense in one of the scenarios.
    fn spelling(&mut self, claims: &[Claim], scenarios: &[&Scenario]) -> Option<()> {
        let all: Vec<Vec<Judged>> =
            scenarios.iter().map(|scenario| self.judge(scenario, claims)).collect::<Option<_>>()?;
        for (index, claim) in claims.iter().enumerate() {
            let mistakes: Option<Vec<&String>> =
                all.iter().map(|judged| judged.get(index)?.misspelt.as_ref()).collect();
            if let Some(why) = mistakes.and_then(|mut mistakes| mistakes.pop()) {
                let stop = if why.ends_with('?') { "" } else { "." };
                self.fault(claim.line, format!("The path `{}` is misspelt: {why}{stop}", claim.that));
            }
        }
        Some(())
    }

    fn challenge(&mut self, scenario: &Scenario, challenge: &Challenge) -> Option<()> {
        let mut right = Vec::new();
        for (index, check) in challenge.checks.iter().enumerate() {
            right.extend(self.untrue(scenario, check)?.is_empty().then(|| (index + 1).to_string()));
        }
        let message = match (&challenge.solution, right.as_slice()) {
            (None, [_]) => return Some(()),
            (None, []) => "No choice is right: none has claims that all hold.".into(),
            (None, several) => format!("More than one choice is right: {}.", several.join(" and ")),
            (Some(_), [_, ..]) => "There is nothing to fix: until holds from the start.".into(),
            (Some(solution), []) => match self.untrue(solution, challenge.checks.first()?)?.first() {
                Some((_, message)) => format!("The solution does not solve the task: {message}."),
                None => return Some(()),
            },
        };
        self.fault(challenge.line, message);
        Some(())
    }

    fn judge(&mut self, scenario: &Scenario, claims: &[Claim]) -> Option<Vec<Judged>> {
        let documents = manifest::objects_in_editor(&scenario.manifest).unwrap_or_default();
        self.analyzer.servers.use_schemas(&scenario.schemas);
        claims::judge_all(&mut self.analyzer.servers, scenario, &documents, claims)
    }

    /// The line of each claim that does not hold, and why.
    fn untrue(&mut self, scenario: &Scenario, claims: &[Claim]) -> Option<Vec<(usize, String)>> {
        let mut untrue = Vec::new();
        for (claim, judged) in claims.iter().zip(self.judge(scenario, claims)?) {
            let test = match claim.test {
                Test::Is => "be",
                Test::Has => "have",
                Test::Lacks => "lack",
            };
            untrue.extend(judged.untrue.map(|why| {
                (
                    claim.line,
                    format!("{why}, where `{}` should {test} `{}`", claim.that, claim.expected.trim()),
                )
            }));
        }
        Some(untrue)
    }

    fn fault(&mut self, line: usize, message: String) {
        self.faults.push(LessonError { line, message });
    }
}

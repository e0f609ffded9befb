//! Tries everything that a lesson says on the engine, and names the line of what is not so.

pub mod claims;
mod spelling;

use super::Playground;
use crate::scenario::lesson::{Challenge, Claim, Lesson, LessonError, LessonStep, Test};
use crate::scenario::{Scenario, manifest};

impl Playground {
    /// In the order of their lines. `None` if one of `Lesson::releases` is not loaded.
    pub fn review(&mut self, lesson: &Lesson) -> Option<Vec<LessonError>> {
        let mut review = Review { playground: self, faults: Vec::new() };
        lesson.steps.iter().try_for_each(|step| review.step(step))?;
        review.faults.sort_by_key(|fault| fault.line);
        review.faults.dedup();
        Some(review.faults)
    }
}

struct Review<'a> {
    playground: &'a mut Playground,
    faults: Vec<LessonError>,
}

impl Review<'_> {
    fn step(&mut self, step: &LessonStep) -> Option<()> {
        let (scenario, challenge) = (&step.scenario, step.challenge.as_ref());
        self.playground.servers.use_schemas(&scenario.schemas);
        // A step may be about a refusal, or ask the learner to mend one.
        let checks = challenge.into_iter().flat_map(|challenge| &challenge.checks);
        let is_meant = step.claims.iter().chain(checks.flatten()).any(|claim| claim.that == "refusal")
            || challenge.is_some_and(|challenge| challenge.solution.is_some());
        for (line, setup) in step.servers.iter().filter(|_| !is_meant) {
            if let Err(refusal) = self.playground.servers.start(setup)? {
                self.fault(*line, format!("The server refuses to start: {refusal}"));
            }
        }
        for (line, message) in self.untrue(scenario, &step.claims)? {
            self.fault(line, format!("This claim is false: {message}."));
        }
        challenge.map_or(Some(()), |challenge| self.challenge(scenario, challenge))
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

    /// The line of each claim that does not hold, and why. A misspelt path is a fault whether it holds or not.
    fn untrue(&mut self, scenario: &Scenario, claims: &[Claim]) -> Option<Vec<(usize, String)>> {
        let documents = manifest::objects_in_editor(&scenario.manifest).unwrap_or_default();
        self.playground.servers.use_schemas(&scenario.schemas);
        let all = claims::judge_all(&mut self.playground.servers, scenario, &documents, claims)?;
        let mut untrue = Vec::new();
        for (claim, judged) in claims.iter().zip(all) {
            if let Some(why) = judged.misspelt {
                let stop = if why.ends_with('?') { "" } else { "." };
                self.fault(claim.line, format!("The path `{}` is misspelt: {why}{stop}", claim.that));
            }
            let test = match claim.test {
                Test::Is => "be",
                Test::Has => "have",
                Test::Lacks => "lack",
            };
            untrue.extend(judged.untrue.map(|why| {
                (claim.line, format!("{why}, where it should {test} `{}`", claim.expected.trim()))
            }));
        }
        Some(untrue)
    }

    fn fault(&mut self, line: usize, message: String) {
        self.faults.push(LessonError { line, message });
    }
}

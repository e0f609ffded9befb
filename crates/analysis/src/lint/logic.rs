//! New CEL rules, and changes to `anyOf` and its like. No general method tells whether one admits less than another,
//! so values are tried.

use kubecompat_document::Json;
use kubecompat_meta::FieldError;
use kubecompat_scenario::diagnostic::Code;
use kubecompat_scenario::schemas::Proof;
use kubecompat_structural::{JUNCTORS, RULES};
use serde_json::Value;

use super::Comparison;
use super::proof::Suspicion;
use super::schema::Pair;
use super::variety::Variety;

const MOST_TRIES: usize = 120;
/// Mending takes many requests, and where the first values need it the rest mostly do too.
const MOST_MENDED: usize = 6;

/// Whether an error is that of a rule, by its message.
fn is_of_rule(rule: &Value, cause: &FieldError) -> bool {
    let own = if rule.has("message") { rule.text("message") } else { rule.text("rule") };
    cause.to_string().contains(own.trim())
}

impl Comparison<'_> {
    pub(super) fn compare_logic(&mut self, at: &Pair) {
        let rules = at.new.0.items(RULES);
        for rule in rules
            .iter()
            .filter(|rule| at.old.items(RULES).iter().all(|known| known.at("rule") != rule.at("rule")))
        {
            // A computed message is known only as that of no other rule.
            let is_computed = |cause: &FieldError| {
                rule.has("messageExpression")
                    && rules.iter().all(|other| !is_of_rule(other, cause))
                    && !cause.detail.contains(" in body ")
                    && !cause.detail.is_empty()
            };
            let proof =
                self.search(at, rule.text("rule"), &|cause| is_of_rule(rule, cause) || is_computed(cause));
            self.conclude(
                Code::NarrowedValidation,
                at,
                RULES,
                &format!("gains the rule {}", rule.at("rule")),
                proof,
            );
        }
        for keyword in JUNCTORS
            .iter()
            .chain(&["not"])
            .filter(|keyword| at.new.has(keyword) && at.new.at(keyword) != at.old.at(keyword))
        {
            let words = format!("{} {}", at.old.at(keyword), at.new.at(keyword));
            let proof = self.search(at, &words, &|cause| rules.iter().all(|rule| !is_of_rule(rule, cause)));
            self.conclude(Code::NarrowedValidation, at, keyword, &format!("has another {keyword}"), proof);
        }
    }

    /// `words` name the fields and hold the literals that are worth varying.
    fn search(&self, at: &Pair, words: &str, is_own: &dyn Fn(&FieldError) -> bool) -> Option<Proof> {
        let suspicion =
            Suspicion { field: &at.field, is_own, may_change_within: !at.old.lacks("properties") };
        let earlier = at.old.0.items(RULES).iter().map(|rule| rule.text("rule"));
        let mut variety = Variety::new(self.sampler(), earlier.chain([words]));
        (0..MOST_TRIES).take_while(|_| !self.before.is_spent() && !self.after.is_spent()).find_map(|tried| {
            let object = self.sampler().object(at.version, &at.field.0, Some(variety.next(at.old)));
            // With optionalOldSelf, such a rule also runs on a create.
            if words.contains("oldSelf") && tried % 8 != 7 {
                self.pairing().by_update(&object, variety.next(at.old), suspicion, tried < MOST_MENDED)
            } else {
                let proof = self.pairing().by_create(&object, suspicion, tried < MOST_MENDED);
                proof.filter(|proof| proof.after.starts_with("It is refused"))
            }
        })
    }
}

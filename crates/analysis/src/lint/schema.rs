//! Walks the two schemas of one version side by side.

use kubecompat_document::Json;
use kubecompat_engine::custom::CrdVersion;
use kubecompat_engine::custom::sample::Sampler;
use kubecompat_meta::Path;
use kubecompat_scenario::diagnostic::Code;
use kubecompat_scenario::schemas::Proof;
use kubecompat_structural::{COMMON_FIELDS, EMBEDDED, INT_OR_STRING, JUNCTORS, PRESERVE, RULES, Schema};
use serde_json::{Value, json};

use super::values::{self, Narrowing};
use super::{Comparison, version_path};

/// A path of an object as lifecycles write it, such as `spec.ports[].name`.
pub fn dotted(path: &Path) -> String {
    let steps = path.fields().map(|name| if name.is_empty() { "[]".into() } else { format!(".{name}") });
    steps.collect::<String>().trim_start_matches('.').into()
}

#[derive(Clone)]
struct Pair<'a> {
    version: &'a CrdVersion,
    old: Schema<'a>,
    new: Schema<'a>,
    /// In an object.
    field: Path,
    /// In the old document, and in the new.
    places: [Path; 2],
}

impl<'a> Pair<'a> {
    fn below(&self, name: &str, old: Schema<'a>, new: Schema<'a>) -> Self {
        let step = |place: &Path, outer: Schema| match name {
            "" => place.field(if outer.has("items") { "items" } else { "additionalProperties" }),
            _ => place.field("properties").field(name),
        };
        let [old_place, new_place] = &self.places;
        Self {
            old,
            new,
            field: self.field.field(name),
            places: [step(old_place, self.old), step(new_place, self.new)],
            ..*self
        }
    }

    fn says(&self, what: &str) -> String {
        let subject = if self.field.0.is_empty() { "the object".into() } else { dotted(&self.field) };
        format!("{}: {subject} {what}.", self.version.name)
    }
}

fn type_name(schema: Schema<'_>) -> &str {
    match schema.kind() {
        _ if schema.is_true(INT_OR_STRING) => "integer or string",
        "" => "anything",
        kind => kind,
    }
}

impl<'a> Comparison<'a> {
    pub(super) fn compare_schemas(&mut self, old: &'a CrdVersion, new: &CrdVersion) {
        let places = self
            .sources
            .map(|source| version_path(source, &old.name).field("schema").field("openAPIV3Schema"));
        self.visit(&Pair {
            version: old,
            old: old.schema(),
            new: new.schema(),
            field: Path::default(),
            places,
        });
    }

    fn prove_with(&self, at: &Pair, values: impl IntoIterator<Item = Option<Value>>) -> Option<Proof> {
        self.prove(
            &at.field,
            values.into_iter().map(|value| self.sampler().object(at.version, &at.field.0, value)),
        )
    }

    /// `None` among the values leaves the field out.
    fn flag(&mut self, rule: Code, at: &Pair, keyword: &str, what: &str, values: Vec<Option<Value>>) {
        self.flag_with(rule, at, keyword, what, self.prove_with(at, values));
    }

    fn flag_with(&mut self, rule: Code, at: &Pair, keyword: &str, what: &str, proof: Option<Proof>) {
        let [old_place, new_place] = &at.places;
        let place = if keyword.is_empty() { old_place.clone() } else { new_place.field(keyword) };
        self.report(rule, (keyword.is_empty(), &place), at.says(what), proof);
    }

    fn visit(&mut self, at: &Pair) {
        let (old, new) = (at.old, at.new);
        if old.0 == new.0 {
            return;
        }
        let samples = || [self.sampler().value(old), json!("a"), json!(1), json!(1.5)].map(Some).to_vec();
        match (type_name(old), type_name(new)) {
            (was, is) if was == is => {}
            (was, is @ "anything")
            | (was @ "integer", is @ "number")
            | (was @ ("integer" | "string"), is @ "integer or string") => {
                self.revision.not_checked.push(
                    at.says(&format!("widens from {was} to {is}, which typed clients may fail to read")),
                );
            }
            (was, is) => {
                return self.flag(
                    Code::ChangedType,
                    at,
                    "type",
                    &format!("changes from {was} to {is}"),
                    samples(),
                );
            }
        }
        if old.at("default") != new.at("default") {
            let what = match (old.at("default"), new.at("default")) {
                (Value::Null, is) => format!("gains the default {is}"),
                (was, Value::Null) => format!("loses the default {was}"),
                (was, is) => format!("defaults to {is}, and did to {was}"),
            };
            self.flag(Code::ChangedDefault, at, "default", &what, vec![None]);
        }
        for Narrowing { rule, keyword, what, suspects, is_certain } in
            values::narrowings(&self.sampler(), old, new)
        {
            let proof = self.prove_with(at, suspects.into_iter().map(Some));
            if is_certain || proof.is_some() {
                self.flag_with(rule, at, keyword, &what, proof);
            } else {
                self.revision.not_checked.push(at.says(&what));
            }
        }
        self.logic(at);
        self.members(at);
        if let Some((was, is)) = old.every().zip(new.every()) {
            self.visit(&at.below("", was, is));
        }
    }

    /// No general method tells whether a rule admits less than another, so a few values are tried.
    fn logic(&mut self, at: &Pair) {
        let is_new =
            |rule: &&Value| at.old.items(RULES).iter().all(|known| known.at("rule") != rule.at("rule"));
        let rules = at
            .new
            .items(RULES)
            .iter()
            .filter(is_new)
            .map(|rule| (RULES, format!("gains the rule {}", rule.at("rule"))));
        let junctors = JUNCTORS
            .iter()
            .chain(&["not"])
            .filter(|keyword| at.new.has(keyword) && at.new.at(keyword) != at.old.at(keyword));
        for (keyword, what) in
            rules.chain(junctors.map(|keyword| (*keyword, format!("has another {keyword}"))))
        {
            let suspects = [
                self.sampler().value(at.old),
                json!(0),
                json!(-1),
                json!(1_000_000),
                json!(""),
                json!(false),
            ]
            .map(Some);
            let proof = self.prove_with(at, suspects);
            if proof.as_ref().is_some_and(|proof| !proof.after.contains("Required value") || keyword != RULES)
            {
                self.flag_with(Code::NarrowedValidation, at, keyword, &what, proof);
            } else {
                self.revision.not_checked.push(at.says(&what));
            }
        }
    }

    fn members(&mut self, at: &Pair) {
        let (old, new) = (at.old, at.new);
        let is_resource = at.field.0.is_empty() || new.is_true(EMBEDDED);
        let is_implied = |name: &str| is_resource && COMMON_FIELDS.contains(&name);
        for (name, was) in old.properties() {
            match new.member(name) {
                Some(is) => self.visit(&at.below(name, was, is)),
                None if new.is_true(PRESERVE) || is_implied(name) => {}
                None => {
                    let sample = Some(self.sampler().value(was));
                    self.flag(
                        Code::RemovedField,
                        &at.below(name, was, Schema::NONE),
                        "",
                        "is removed, so it is pruned, from stored objects too",
                        vec![sample],
                    );
                }
            }
        }
        let is_open = |schema: Schema| {
            schema.is_true(PRESERVE) || schema.additional().is_some_and(|entries| *entries.0 != false)
        };
        if is_open(old) && !is_open(new) && new.kind() == "object" {
            let entry = old
                .additional()
                .filter(|entries| entries.is_given())
                .map_or(json!("a"), |entries| self.sampler().value(entries));
            let mut unknown = at.below("unknownField", Schema::NONE, Schema::NONE);
            let proof = self.prove_with(&unknown, [Some(entry)]);
            unknown.field = at.field.clone();
            self.report(
                Code::RemovedField,
                (false, &at.places[1]),
                unknown.says("no longer keeps fields that it does not name"),
                proof,
            );
        }
        for (name, is) in
            new.properties().filter(|(name, _)| old.property(name).is_none() && !is_implied(name))
        {
            let added = at.below(name, old.additional().unwrap_or(Schema::NONE), is);
            if is_open(old) {
                self.visit(&added);
            } else {
                self.added(&added);
            }
        }
        for name in new.texts("required").filter(|name| !old.requires(name) && !is_implied(name)) {
            let field = at.below(name, Schema::NONE, new.member(name).unwrap_or(Schema::NONE));
            if !field.new.has("default") {
                let proof = self.prove_with(&field, [None]);
                self.report(
                    Code::NewRequiredField,
                    (false, &at.places[1].field("required")),
                    field.says("is now required"),
                    proof,
                );
            }
        }
    }

    /// A new field breaks no call. A rollback loses it, though, and a lifecycle says that rollbacks matter.
    fn added(&mut self, at: &Pair) {
        let Some((lifecycle, _)) = &self.sources[1].lifecycle else {
            let note = at
                .says("is new and has a default, so objects gain a field that the old revision would prune");
            return self.revision.not_checked.extend(at.new.has("default").then_some(note));
        };
        let (field, Some(version)) = (dotted(&at.field), self.after.crd.version(&at.version.name)) else {
            return;
        };
        let guarded = lifecycle.gates.iter().flat_map(|gate| &gate.fields);
        if guarded
            .filter_map(|path| lifecycle.path_in(&version.name, version.schema(), path))
            .all(|path| path != field)
        {
            let sampler = Sampler::new(self.after.config(), &self.after.crd);
            let proof = self.after.prove_against(
                self.before,
                &sampler.object(version, &at.field.0, Some(sampler.value(at.new))),
                &at.field,
            );
            let proof = proof.map(|proof| Proof { before: proof.after, after: proof.before, ..proof });
            let message =
                at.says("is new and has no gate, so it is on before the previous release can round-trip it");
            self.report(Code::OnTooEarly, (false, &at.places[1]), message, proof);
        }
    }
}

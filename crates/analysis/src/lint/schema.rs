//! Walks the two schemas of one version side by side.

use kubecompat_document::{Json, JsonMut};
use kubecompat_engine::custom::CrdVersion;
use kubecompat_engine::custom::sample::Sampler;
use kubecompat_engine::schema::publish::edit_each;
use kubecompat_meta::Path;
use kubecompat_scenario::diagnostic::Code;
use kubecompat_scenario::schemas::Proof;
use kubecompat_structural::{COMMON_FIELDS, EMBEDDED, INT_OR_STRING, PRESERVE, Schema};
use serde_json::{Value, json};

use super::proof::Suspicion;
use super::values::{self, Narrowing};
use super::{Comparison, version_path};

/// A path of an object as lifecycles write it, such as `spec.ports[].name`.
pub fn dotted(path: &Path) -> String {
    let steps = path.fields().map(|name| if name.is_empty() { "[]".into() } else { format!(".{name}") });
    steps.collect::<String>().trim_start_matches('.').into()
}

#[derive(Clone)]
pub struct Pair<'a> {
    pub version: &'a CrdVersion,
    pub old: Schema<'a>,
    pub new: Schema<'a>,
    /// In an object.
    pub field: Path,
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

    fn subject(&self) -> String {
        let field = if self.field.0.is_empty() { "the object".into() } else { dotted(&self.field) };
        format!("{}: {field}", self.version.name)
    }

    fn says(&self, what: &str) -> String {
        format!("{} {what}.", self.subject())
    }

    /// The same for one change to one field of a type, wherever that type is used.
    fn change(&self, what: &str) -> String {
        format!("{} {what}", self.field.fields().rfind(|name| !name.is_empty()).unwrap_or_default())
    }
}

/// With each keyword under `allOf` moved out to its schema, where that means the same.
fn without_all_of(schema: Schema) -> Value {
    let mut schema = schema.0.clone();
    edit_each(&mut schema, &mut |inner| {
        let Value::Array(mut parts) = inner.remove("allOf") else { return };
        for part in parts.iter_mut().filter_map(Value::as_object_mut) {
            part.retain(|keyword, value| {
                let is_movable = !matches!(keyword.as_str(), "properties" | "items") && !inner.has(keyword);
                if is_movable {
                    inner.set(keyword, value.clone());
                }
                !is_movable
            });
        }
        parts.retain(|part| !part.lacks(""));
        inner.set("allOf", Some(parts).filter(|parts| !parts.is_empty()));
    });
    schema
}

fn type_name(schema: Schema<'_>) -> &str {
    match schema.kind() {
        _ if schema.is_true(INT_OR_STRING) => "integer or string",
        "" => "anything",
        kind => kind,
    }
}

impl Comparison<'_> {
    pub(super) fn compare_schemas(&mut self, version: &CrdVersion, new: &CrdVersion) {
        let places = self
            .sources
            .map(|source| version_path(source, &version.name).field("schema").field("openAPIV3Schema"));
        let [old, new] = [version, new].map(|version| without_all_of(version.schema()));
        self.visit(&Pair { version, old: Schema(&old), new: Schema(&new), field: Path::default(), places });
    }

    /// `None` among the values leaves the field out.
    fn prove_with(
        &self,
        at: &Pair,
        keyword: &str,
        values: impl IntoIterator<Item = Option<Value>>,
    ) -> Option<Proof> {
        let suspicion =
            Suspicion { is_own: &|cause| values::is_error_of(keyword, cause), ..Suspicion::of(&at.field) };
        let mut objects =
            values.into_iter().map(|value| self.sampler().object(at.version, &at.field.0, value));
        objects.find_map(|object| self.pairing().by_create(&object, suspicion, true))
    }

    /// For a change that is breaking with or without a proof.
    fn flag(&mut self, rule: Code, at: &Pair, keyword: &str, what: &str, values: Vec<Option<Value>>) {
        let is_known = self.repeated_findings.has(&at.change(what));
        self.flag_with(
            rule,
            at,
            keyword,
            what,
            if is_known { None } else { self.prove_with(at, keyword, values) },
        );
    }

    /// For a change that is breaking only if it has a proof.
    pub(super) fn conclude(
        &mut self,
        rule: Code,
        at: &Pair,
        keyword: &str,
        what: &str,
        proof: Option<Proof>,
    ) {
        if proof.is_some() {
            self.flag_with(rule, at, keyword, what, proof)
        } else {
            self.leave_open(at, what)
        }
    }

    fn leave_open(&mut self, at: &Pair, what: &str) {
        if self.repeated_doubts.note(at.change(what), self.revision.not_checked.len(), at.subject()) {
            self.revision.not_checked.push(at.says(what));
        }
    }

    /// An empty keyword points at the field in the old document, and `required` at the list that names it.
    fn flag_with(&mut self, rule: Code, at: &Pair, keyword: &str, what: &str, proof: Option<Proof>) {
        let [old_place, new_place] = &at.places;
        let place = match keyword {
            "" => old_place.clone(),
            "required" => {
                Path(new_place.0.get(..new_place.0.len().saturating_sub(2)).unwrap_or_default().to_vec())
                    .field(keyword)
            }
            _ => new_place.field(keyword),
        };
        if self.repeated_findings.note(at.change(what), self.revision.findings.len(), at.subject()) {
            self.report(rule, (keyword.is_empty(), &place), at.says(what), proof);
        }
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
                self.leave_open(
                    at,
                    &format!("widens from {was} to {is}, which typed clients may fail to read"),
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
            let suspects = suspects.into_iter().map(Some).collect();
            if is_certain {
                self.flag(rule, at, keyword, &what, suspects);
            } else {
                self.conclude(rule, at, keyword, &what, self.prove_with(at, keyword, suspects));
            }
        }
        for (rule, keyword, what) in values::widenings(old, new) {
            self.flag_with(rule, at, keyword, &what, None);
        }
        self.compare_logic(at);
        self.members(at);
        if let Some((was, is)) = old.every().zip(new.every()) {
            self.visit(&at.below("", was, is));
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
            let proof = self.prove_with(&unknown, "", [Some(entry)]);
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
                self.flag(Code::NewRequiredField, &field, "required", "is now required", vec![None]);
            }
        }
    }

    /// A new field breaks no call. A rollback loses it, though, and a lifecycle says that rollbacks matter.
    fn added(&mut self, at: &Pair) {
        let Some((lifecycle, _)) = &self.sources[1].lifecycle else {
            if at.new.has("default") {
                self.leave_open(
                    at,
                    "is new and has a default, so objects gain a field that the old revision would prune",
                );
            }
            return;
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

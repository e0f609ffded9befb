//! Admission policies: which of them meet a request, with which parameters, and what their expressions see.

mod matching;
mod mutating;
mod validating;

use kubecompat_document::{Json, JsonMut};
use kubecompat_meta::text::aggregate;
use kubecompat_meta::{GroupVersion, Status};
use matching::Subject;
pub(super) use matching::name_webhooks;
pub(super) use mutating::{Rounds, mutate};
use serde_json::{Value, json};
pub(super) use validating::validate;

use super::Attempt;
use crate::expressions::{self, Evaluated, Evaluation};
use crate::schema::Form;
use crate::server::route::{self, Route};
use crate::validation::selectors;

/// What the expressions of a policy gave for one binding and one parameter.
#[derive(Debug)]
pub struct PolicyRun {
    /// Such as `ValidatingAdmissionPolicy replicas, bound by shop`.
    pub title: String,
    /// The API version in which it saw the object.
    pub api_version: String,
    pub expressions: Vec<Shown>,
}

#[derive(Debug)]
pub struct Shown {
    /// Such as `variables.count` or `validations[0]`.
    pub place: String,
    pub source: String,
    pub result: Evaluated,
}

impl PolicyRun {
    pub(super) fn for_pods(self) -> Self {
        Self { title: self.title + ", on its Pods", ..self }
    }
}

/// A policy that matches the request, with one of its bindings and one of that one's parameters.
struct Invocation<'a> {
    policy: &'a Value,
    /// Null if the policy itself is at fault.
    binding: &'a Value,
    version: GroupVersion,
    /// Or why the policy or the binding cannot be used.
    params: Result<Value, String>,
}

/// `kind` is that of the policies, and also names their gate. `object` is in any version.
fn invocations<'a>(attempt: &Attempt<'a>, kind: &str, object: &Value) -> Vec<Invocation<'a>> {
    let target = &attempt.request.target;
    if !attempt.config().is_on(kind) {
        return Vec::new();
    }
    let sort = kind.trim_end_matches("AdmissionPolicy").to_ascii_lowercase();
    // No policy can stand in the way of its own mending.
    if target.group() == "admissionregistration.k8s.io" && target.resource.plural().contains("admissionpolic")
    {
        return Vec::new();
    }
    let (subject, mut found) = (Subject { attempt, object }, Vec::new());
    for policy in attempt.world.list(&format!("{sort}admissionpolicies")) {
        let Some(version) = subject.matches(policy.at("spec.matchConstraints"), "resourceRules") else {
            continue;
        };
        let mut bindings = attempt.world.list(&format!("{sort}admissionpolicybindings"));
        bindings.retain(|binding| binding.at("spec.policyName") == policy.at("metadata.name"));
        let invocation = |binding, params| Invocation { policy, binding, version: version.clone(), params };
        let source = match ParamSource::of(attempt, policy.at("spec.paramKind")) {
            Ok(source) => source,
            Err(_) if bindings.is_empty() => continue,
            Err(_) if !attempt.world.is_complete() => {
                attempt.leave_undecided(&format!(
                    "the policy {}, whose paramKind is not loaded",
                    policy.text("metadata.name")
                ));
                continue;
            }
            Err(why) => {
                found.push(invocation(&Value::Null, Err(format!("failed to configure policy: {why}"))));
                continue;
            }
        };
        for binding in bindings {
            if subject.matches(binding.at("spec.matchResources"), "resourceRules").is_none() {
                continue;
            }
            match source
                .as_ref()
                .filter(|_| binding.has("spec.paramRef"))
                .map(|source| source.collect(attempt, binding))
            {
                None => found.push(invocation(binding, Ok(Value::Null))),
                Some(Ok(all)) => found.extend(all.into_iter().map(|params| invocation(binding, Ok(params)))),
                Some(Err(why)) => {
                    found.push(invocation(binding, Err(format!("failed to configure binding: {why}"))))
                }
            }
        }
    }
    found
}

/// The resource of a policy's `paramKind`.
struct ParamSource {
    version: GroupVersion,
    plural: String,
    is_namespaced: bool,
}

impl ParamSource {
    fn of(attempt: &Attempt, param_kind: &Value) -> Result<Option<Self>, String> {
        if param_kind.is_null() {
            return Ok(None);
        }
        let (version, kind) =
            (GroupVersion::parse(param_kind.text("apiVersion")).unwrap_or_default(), param_kind.text("kind"));
        let mut served = attempt.config().served(&version);
        let resource =
            served.find(|resource| resource.subresource().is_none() && resource.listing.kind == kind);
        let resource = resource.ok_or_else(|| {
            format!(
                "failed to find resource referenced by paramKind: '{}/{}, Kind={kind}'",
                version.group, version.version
            )
        })?;
        Ok(Some(Self {
            plural: resource.plural().into(),
            is_namespaced: resource.listing.namespaced,
            version,
        }))
    }

    fn collect(&self, attempt: &Attempt, binding: &Value) -> Result<Vec<Value>, String> {
        let (world, reference) = (&attempt.world, binding.at("spec.paramRef"));
        let scope = match (self.is_namespaced, reference.text("namespace"), attempt.namespace()) {
            (false, "", _) => String::new(),
            (false, ..) => {
                return Err("paramRef.namespace must not be provided for a cluster-scoped `paramKind`".into());
            }
            (true, "", "") => {
                return Err(
                    "cannot use namespaced paramRef in policy binding that matches cluster-scoped resources"
                        .into(),
                );
            }
            (true, "", namespace) | (true, namespace, _) => format!("/namespaces/{namespace}"),
        };
        let path = format!("{}{scope}/{}", self.version.path(), self.plural);
        let Ok(Route::Resource(target)) = route::resolve(world.config, world.crds, &path) else {
            return Ok(Vec::new());
        };
        let is_meant = |object: &Value| match reference.text("name") {
            "" => selectors::matches(reference.at("selector"), object.at("metadata.labels")),
            name => object.text("metadata.name") == name,
        };
        let read = |record| {
            let hub = target.codec().read_record(world.config, record).ok()?;
            target.codec().leave_hub(world.config, hub, Form::Wire).ok()
        };
        let records = world.records(&target.key("")).into_iter().filter(|record| is_meant(&record.object));
        let found: Vec<Value> = records.filter_map(read).collect();
        if found.is_empty() && !world.is_complete() {
            attempt.leave_undecided(&format!(
                "the binding {}, whose parameters are not in the files",
                binding.text("metadata.name")
            ));
        } else if found.is_empty() && reference.text("parameterNotFoundAction") == "Deny" {
            return Err("no params found for policy binding with `Deny` parameterNotFoundAction".into());
        }
        Ok(found)
    }
}

/// Why an expression has no usable value.
enum Trouble {
    /// In the server's words. The failure policy decides what follows.
    Failed(String),
    Undecided,
}

impl Invocation<'_> {
    fn names(&self) -> [&str; 2] {
        [self.policy, self.binding].map(|object| object.text("metadata.name"))
    }

    fn fails_closed(&self) -> bool {
        self.policy.text("spec.failurePolicy") != "Ignore"
    }

    /// From the version of the request to the one that the policy matches.
    fn seen(&self, attempt: &Attempt, object: Value) -> Value {
        let target = &attempt.request.target;
        if object.is_null() || self.version == target.api.group_version || target.scaled().is_some() {
            return object;
        }
        target.codec().convert(attempt.config(), object, &self.version).unwrap_or_default()
    }

    fn inputs(&self, attempt: &Attempt, object: &Value) -> Value {
        let (target, operation) = (&attempt.request.target, attempt.operation());
        let own = &target.api.group_version;
        let resource = |api: &GroupVersion| json!({"group": api.group, "version": api.version, "resource": target.resource.plural()});
        let kind = |api: &GroupVersion| json!({"group": api.group, "version": api.version, "kind": target.gvk().kind});
        let options = format!(
            "{}{}Options",
            operation.get(..1).unwrap_or_default(),
            operation.to_ascii_lowercase().get(1..).unwrap_or_default()
        );
        let mut request = json!({
            "kind": kind(if target.scaled().is_some() { &target.gvk().group_version } else { &self.version }),
            "resource": resource(&self.version),
            "requestKind": kind(&target.gvk().group_version),
            "requestResource": resource(own),
            "operation": operation,
            // The page and `check` try an object by a dry run, and ask about a real one.
            "dryRun": attempt.request.options.dry_run && attempt.world.is_complete(),
            "options": {"apiVersion": "meta.k8s.io/v1", "kind": options},
        });
        let name = target.name.unwrap_or(object.text("metadata.name"));
        let namespace = if target.resource.plural() == "namespaces" { name } else { attempt.namespace() };
        let subresource = target.resource.subresource().unwrap_or_default();
        for (key, text) in [
            ("name", name),
            ("namespace", namespace),
            ("subResource", subresource),
            ("requestSubResource", subresource),
        ] {
            request.set(key, Some(text).filter(|text| !text.is_empty()));
        }
        let administrator = || json!({"username": "admin", "uid": "admin", "groups": ["system:masters", "system:authenticated"]});
        request.set("userInfo", attempt.world.is_complete().then(administrator));
        json!({
            "object": object,
            "oldObject": self.seen(attempt, attempt.as_sent(attempt.old)),
            "params": self.params.as_ref().ok(),
            "request": request,
            "namespaceObject": target.namespace.and_then(|name| attempt.world.namespace(name).ok()),
        })
    }

    /// Evaluates expressions, each given with its place in the policy. `object` is as the policy sees it.
    fn evaluate(&self, attempt: &Attempt, object: &Value, expressions: Vec<(String, &str)>) -> Vec<Shown> {
        let variables =
            self.policy.items("spec.variables").iter().map(|own| (own.text("name"), own.text("expression")));
        let results = expressions::evaluate(Evaluation {
            binary: attempt.config().release.behaves_as(),
            inputs: self.inputs(attempt, object),
            variables: variables.clone().map(|(name, source)| (name.into(), source.into())).collect(),
            expressions: expressions.iter().map(|(_, source)| (*source).into()).collect(),
        });
        let all = variables.map(|(name, source)| (format!("variables.{name}"), source)).chain(expressions);
        all.zip(results)
            .map(|((place, source), result)| Shown { place, source: source.into(), result })
            .collect()
    }

    /// One expression of each item of a list in the policy's spec, with its place.
    fn sources(&self, list: &str, field: &str) -> Vec<(String, &str)> {
        let suffix = if field == "expression" { String::new() } else { format!(".{field}") };
        let items =
            self.policy.at("spec").items(list).iter().enumerate().filter(|(_, item)| !item.lacks(field));
        items.map(|(index, item)| (format!("{list}[{index}]{suffix}"), item.text(field))).collect()
    }

    fn value_of<'s>(&self, attempt: &Attempt, shown: &'s Shown) -> Result<&'s Value, Trouble> {
        let why = match &shown.result {
            Evaluated::Value(value) => return Ok(value),
            Evaluated::Error(why) => {
                return Err(Trouble::Failed(format!(
                    "expression '{}' resulted in error: {why}",
                    shown.source
                )));
            }
            Evaluated::Opaque => "its result has no form in JSON",
            Evaluated::Undecided(why) => why,
        };
        attempt.leave_undecided(&format!(
            "{} of the policy {}, as {why}",
            shown.place,
            self.policy.text("metadata.name")
        ));
        Err(Trouble::Undecided)
    }

    /// One condition that is false outweighs the failures of the others.
    fn meets_conditions(&self, attempt: &Attempt, shown: &[Shown]) -> Result<bool, Trouble> {
        let conditions = || shown.iter().filter(|own| own.place.starts_with("matchConditions"));
        if conditions().any(|own| matches!(own.result, Evaluated::Value(Value::Bool(false)))) {
            return Ok(false);
        }
        let mut failures = Vec::new();
        for condition in conditions() {
            match self.value_of(attempt, condition) {
                Err(Trouble::Failed(why)) => failures.push(why),
                other => _ = other?,
            }
        }
        if failures.is_empty() { Ok(true) } else { Err(Trouble::Failed(aggregate(failures))) }
    }

    fn record(&self, attempt: &Attempt, expressions: Vec<Shown>) {
        if attempt.world.trace.keeps_policy_runs() {
            let ([policy, binding], params) =
                (self.names(), self.params.as_ref().ok().filter(|params| !params.is_null()));
            let with =
                params.map(|params| format!(", with {}", params.text("metadata.name"))).unwrap_or_default();
            let title = format!("{} {policy}, bound by {binding}{with}", self.policy.text("kind"));
            let run = PolicyRun { title, api_version: self.version.to_string(), expressions };
            attempt.world.trace.record(|log| log.policies.push(run));
        }
    }
}

/// A policy's refusal has its words as causes too.
fn with_causes(mut refusal: Status, messages: &[String]) -> Status {
    refusal
        .details
        .set("causes", messages.iter().map(|message| json!({"message": message})).collect::<Value>());
    refusal
}

//! The evaluator as another program, so that a browser downloads it only for a schema with rules.
//!
//! Both ends are here, and speak JSON. A request is `[id, schema, task, options, subject, old]`. The schema is
//! sent only after the reply `null`, which says that the other end does not hold it.

use std::cell::Cell;
use std::collections::BTreeMap;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use kubecompat_cel::Dialect;
use kubecompat_meta::{Fault, FieldError};
use serde_json::{Value, json};

use super::behavior::RuleOptions;
use super::tree::Ruleset;
use super::{RuleCost, RuleResults};
use crate::expressions::{self, hook};

const FAULTS: [Fault; 5] =
    [Fault::Invalid, Fault::Required, Fault::NotSupported, Fault::Forbidden, Fault::Duplicate];

thread_local! {
    static NEXT_ID: Cell<u64> = const { Cell::new(0) };
}

/// The engine's end.
#[derive(Debug)]
pub struct Proxy {
    id: u64,
    schema: String,
    was_sent: AtomicBool,
}

impl Proxy {
    pub fn new(schema: Arc<Value>) -> Self {
        Self {
            id: NEXT_ID.replace(NEXT_ID.get() + 1),
            schema: schema.to_string(),
            was_sent: AtomicBool::new(false),
        }
    }

    pub fn check(&self, options: RuleOptions, path: &str, is_unchanged: bool) -> RuleResults {
        results_of(self.ask(if is_unchanged { "recheck" } else { "check" }, options, &path.into(), None))
    }

    pub fn costs(&self, options: RuleOptions) -> Vec<RuleCost> {
        let reply = self.ask("costs", options, &Value::Null, None);
        reply.and_then(|reply| serde_json::from_str(&reply).ok()).unwrap_or_default()
    }

    pub fn validate(&self, options: RuleOptions, object: &Value, old: Option<&Value>) -> RuleResults {
        results_of(self.ask("validate", options, object, old))
    }

    fn ask(&self, task: &str, options: RuleOptions, subject: &Value, old: Option<&Value>) -> Option<String> {
        let RuleOptions { dialect: Dialect { binary, compatibility }, ratchets } = options;
        let old = old.unwrap_or(&Value::Null);
        let rest = format!(r#""{task}",["{binary}","{compatibility}",{ratchets}],{subject},{old}"#);
        let send = |schema: &str| hook::exchange(&format!("[{},{schema},{rest}]", self.id));
        let mut reply = send("null");
        if reply.as_deref() == Some("null") {
            self.was_sent.store(true, Ordering::Relaxed);
            reply = send(&self.schema);
        }
        reply
    }
}

fn results_of(reply: Option<String>) -> RuleResults {
    let reason =
        if reply.is_some() { "the input is nested too deeply" } else { "the CEL library is not available" };
    reply.and_then(|reply| read_outcome(&reply)).unwrap_or_else(|| RuleResults {
        not_evaluated: vec![format!("the schema's CEL rules ({reason})")],
        ..RuleResults::default()
    })
}

impl Drop for Proxy {
    fn drop(&mut self) {
        if self.was_sent.load(Ordering::Relaxed) {
            hook::exchange(&format!("[{}]", self.id));
        }
    }
}

fn read_outcome(reply: &str) -> Option<RuleResults> {
    let reply: Value = serde_json::from_str(reply).ok()?;
    let [errors, forgiven, not_evaluated] = reply.as_array()?.as_slice() else { return None };
    let text = |value: &Value| value.as_str().map(String::from);
    let texts = |list: &Value| list.as_array()?.iter().map(text).collect::<Option<_>>();
    let error = |error: &Value| {
        let [fault, field, value, detail] = error.as_array()?.as_slice() else { return None };
        let fault = FAULTS.get(usize::try_from(fault.as_u64()?).ok()?)?;
        Some(FieldError::new(*fault, field.as_str()?, text(value), detail.as_str()?))
    };
    let all = |list: &Value| list.as_array()?.iter().map(error).collect::<Option<_>>();
    Some(RuleResults { errors: all(errors)?, forgiven: all(forgiven)?, not_evaluated: texts(not_evaluated)? })
}

/// The evaluator's end.
#[derive(Default)]
pub struct Service(BTreeMap<u64, Ruleset>);

impl Service {
    pub fn serve(&mut self, request: &str) -> String {
        expressions::serve(request).or_else(|| self.run(request)).unwrap_or_default().to_string()
    }

    fn run(&mut self, request: &str) -> Option<Value> {
        let request: Value = serde_json::from_str(request).ok()?;
        let id = request.get(0)?.as_u64()?;
        let [_, schema, task, options, subject, old] = request.as_array()?.as_slice() else {
            self.0.remove(&id);
            return None;
        };
        if !schema.is_null() {
            self.0.insert(id, Ruleset::new(Arc::new(schema.clone())));
        }
        let version = |index: usize| options.get(index)?.as_str()?.parse().ok();
        let dialect = Dialect { binary: version(0)?, compatibility: version(1)? };
        let options = RuleOptions { dialect, ratchets: options.get(2)?.as_bool()? };
        let schema = self.0.get(&id)?;
        let results = match task.as_str()? {
            "costs" => return serde_json::to_value(schema.costs(options)).ok(),
            "validate" => schema.validate(options, subject, Some(old).filter(|old| !old.is_null())),
            task => schema.check(options, subject.as_str()?, task == "recheck"),
        };
        let error = |error: &FieldError| {
            json!([
                FAULTS.iter().position(|fault| *fault == error.fault),
                error.field,
                error.value,
                error.detail
            ])
        };
        let all = |errors: &[FieldError]| errors.iter().map(error).collect::<Value>();
        Some(json!([all(&results.errors), all(&results.forgiven), results.not_evaluated]))
    }
}

#[cfg(test)]
mod tests {
    use std::cell::RefCell;

    use super::*;
    use kubecompat_meta::Version;

    thread_local! {
        static SERVICE: RefCell<Service> = RefCell::default();
    }

    #[test]
    fn a_proxy_answers_as_the_evaluator_does_or_says_that_it_cannot() {
        let dialect = Dialect { binary: Version::kube(34), compatibility: Version::kube(33) };
        let options = RuleOptions { dialect, ratchets: true };
        let rules =
            json!([{"rule": "self.n > 1"}, {"rule": "self == oldSelf", "reason": "FieldValueForbidden"}]);
        let schema = json!({"type": "object", "properties": {"n": {"type": "integer"}}, kubecompat_structural::RULES: rules});
        let (new, old) = (json!({"n": 1}), json!({"n": 2}));
        let proxy = Proxy::new(Arc::new(schema.clone()));
        assert_eq!(
            proxy.validate(options, &new, None).not_evaluated,
            ["the schema's CEL rules (the CEL library is not available)"]
        );

        hook::connect(|request| Some(SERVICE.with_borrow_mut(|service| service.serve(request))));
        let direct = Ruleset::new(Arc::new(schema.clone()));
        assert_eq!(direct.validate(options, &new, Some(&old)).errors.len(), 2);
        for old in [Some(&old), Some(&new), None] {
            assert_eq!(proxy.validate(options, &new, old), direct.validate(options, &new, old));
            SERVICE.take();
        }
        assert_eq!(proxy.check(options, "schema", false), direct.check(options, "schema", false));
        assert_eq!(proxy.costs(options), direct.costs(options));
        drop(proxy);
        assert!(SERVICE.with_borrow(|service| service.0.is_empty()));
    }
}

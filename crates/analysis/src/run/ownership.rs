//! An apply step that the server merges, and who wrote to an object at which step.

use std::collections::BTreeMap;

use kubecompat_document::Json;
use kubecompat_engine::ownership::Conflict;
use kubecompat_engine::server::{Body, JSON, Request, Trace};
use kubecompat_meta::Path;
use kubecompat_scenario::diagnostic::{Code, Severity};

use super::actions::Action;
use super::address::{Address, Unsent};
use super::submission::{Exchange, Submission, without_resource_version};

/// As `kubectl apply --server-side` has it.
const DEFAULT_MANAGER: &str = "kubectl";

/// By an object's key in etcd and a manager's name, the step of its last write.
pub type Writes = BTreeMap<(String, String), usize>;

/// To follow another parameter.
pub(super) fn manager_option(name: &str) -> String {
    let encoded = form_urlencoded::byte_serialize(name.as_bytes());
    if name.is_empty() { String::new() } else { ["&fieldManager="].into_iter().chain(encoded).collect() }
}

impl<'a> Action<'a, '_> {
    #[inline(never)]
    pub(super) fn apply_on_server(&mut self, address: &Address, force: bool) -> Submission<'a> {
        if self.object.name.is_empty() {
            let why = "A server-side apply needs metadata.name, since the name is part of its URL.";
            return self.submission(Err(Unsent::new(Code::StepNotRun, "metadata", why)));
        }
        let manager = Some(self.step.manager()).filter(|name| !name.is_empty()).unwrap_or(DEFAULT_MANAGER);
        let (path, mode) = (address.url(&self.object.name), self.sender.validation.as_str());
        let url = format!("{path}?fieldValidation={mode}{}&force={force}", manager_option(manager));
        let document = without_resource_version(self.object.document);
        let request = Request { method: "PATCH", url: &url, body: Body::Parsed(&document), accept: JSON };
        let exchange = Exchange::send(self.cluster, address.gvk.clone(), &request, Trace::recording());
        let problems: Vec<_> =
            exchange.log.conflicts.iter().map(|conflict| self.describe(conflict, &exchange)).collect();
        let mut submission = Submission { document, ..self.submission(Ok(exchange)) };
        for (path, message) in problems {
            submission.complain(Code::FieldConflict, Severity::Error, &path, message);
        }
        submission
    }

    fn describe(&self, Conflict { manager, field }: &Conflict, exchange: &Exchange) -> (Path, String) {
        let (live, key) = (&exchange.log.contested, self.object.key.clone().unwrap_or_default());
        let when = self
            .writes
            .get(&(key, manager.name.clone()))
            .map(|step| format!(", which last wrote in step {step}"));
        let value = field
            .find_in(live)
            .and_then(|path| path.value_in(live))
            .filter(|value| !value.is_object() && !value.is_array());
        let version =
            (manager.api_version != live.text("apiVersion")).then(|| format!(" in {}", manager.api_version));
        let message = format!(
            "{}{} is owned by {}{}.{}",
            field.to_string().trim_start_matches('.'),
            version.unwrap_or_default(),
            manager.name,
            when.unwrap_or_default(),
            value.map(|value| format!(" Its value is {value}.")).unwrap_or_default()
        );
        (field.find_in(&self.object.document.root.to_value()).unwrap_or_else(|| Path::parse("kind")), message)
    }

    pub(super) fn note_write(&mut self, exchange: &Exchange) {
        let manager =
            Request::get(&exchange.url).parameter("fieldManager").unwrap_or_else(|| "unknown".into());
        self.writes.extend(self.object.key.clone().map(|key| ((key, manager), self.number)));
    }
}

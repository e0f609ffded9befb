//! ServiceAccount.

use kubecompat_document::{Json, JsonMut};
use kubecompat_meta::Gvk;
use serde_json::Value;

use crate::config::{Config, behavior};
use crate::strategy::{Cells, Row, Settings, Strategy, Write};
use crate::validation::At;

pub struct ServiceAccount;

impl Strategy for ServiceAccount {
    fn settings(&self, _: &Config, _: &Gvk) -> Settings {
        Settings { return_deleted_object: true, ..Settings::USUAL }
    }

    fn prepare(&self, account: &mut Value, write: &Write) {
        for secret in account.items_mut("secrets").iter_mut().filter_map(Value::as_object_mut) {
            secret.retain(|field, _| field == "name");
        }
        (write.explain)(account, "of a secret reference only the name is kept");
    }

    fn validate(&self, account: &At, write: &Write) {
        let annotation =
            account.get("metadata.annotations").key("kubernetes.io/enforce-mountable-secrets").optional();
        annotation
            .when(write.is_create())
            .since(behavior::WARNS_OF_MOUNTABLE_SECRETS)
            .warn("deprecated in v1.32+; prefer separate namespaces to isolate access to mounted secrets");
    }

    fn columns(&self, row: &Row) -> Option<Cells> {
        let is_shown = row.config.has(behavior::SERVICE_ACCOUNT_SECRETS_COLUMN);
        row.with_age(
            is_shown.then(|| ("Secrets", row.items("secrets").len().to_string())).into_iter().collect(),
        )
    }
}

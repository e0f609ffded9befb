//! The strategy of every custom resource.

use kubecompat_document::{Json, JsonMut};
use kubecompat_meta::{Gvk, Path};
use serde_json::{Value, json};

use super::{Crd, CrdVersion};
use crate::config::{Config, behavior};
use crate::strategy::ALL_METADATA;
use crate::strategy::{Cells, Folder, Generation, Row, Settings, Strategy, Write};
use crate::validation::At;

/// One version of a CRD's resource, as a request names it.
#[derive(Clone, Copy)]
pub struct CustomResource<'a> {
    pub crd: &'a Crd,
    pub version: &'a CrdVersion,
}

impl<'a> CustomResource<'a> {
    pub fn storage_version(self) -> &'a CrdVersion {
        self.crd.version(&self.crd.storage).unwrap_or(self.version)
    }
}

impl Strategy for CustomResource<'_> {
    fn settings(&self, config: &Config, _: &Gvk) -> Settings {
        Settings {
            generation: Generation::AllButMetadata,
            drops_gated_fields_everywhere: true,
            kept_by_status_update: if config.has(behavior::CUSTOM_STATUS_OWNS_NO_METADATA) {
                ALL_METADATA
            } else {
                &[]
            },
            folder: Folder::GroupAndPlural,
            allow_unconditional_update: false,
            ..Settings::USUAL
        }
    }

    fn replicas_path(&self) -> &str {
        self.version.source.text("subresources.scale.specReplicasPath").trim_start_matches('.')
    }

    fn scale_status(&self, object: &Value) -> Value {
        let path =
            |setting| self.version.source.at("subresources.scale").text(setting).trim_start_matches('.');
        json!({"replicas": object.int(path("statusReplicasPath")), "selector": object.text(path("labelSelectorPath"))})
    }

    fn keep_spec(&self, object: &mut Value, old: &Value) {
        let status = object.remove("status");
        object.clone_from(old);
        object.set("status", status);
    }

    fn validate_metadata(&self, object: &At, write: &Write) {
        self.check_metadata(object, write);
    }

    fn validate(&self, object: &At, write: &Write) {
        self.check(object, write);
    }

    fn validate_status(&self, object: &At, write: &Write) {
        self.check(object, write);
    }

    fn columns(&self, row: &Row) -> Option<Cells> {
        let columns = self.version.source.items("additionalPrinterColumns");
        if columns.is_empty() {
            return row.with_age(Vec::new());
        }
        columns
            .iter()
            .filter(|column| column.int("priority") == 0)
            .map(|column| named_cell(row, column))
            .collect()
    }

    fn wide_columns(&self, row: &Row) -> Cells {
        let columns = self
            .version
            .source
            .items("additionalPrinterColumns")
            .iter()
            .filter(|column| column.int("priority") != 0);
        columns
            .map(|column| {
                named_cell(row, column)
                    .unwrap_or_else(|| (column.text("name").into(), "<not modelled>".into()))
            })
            .collect()
    }
}

fn named_cell(row: &Row, column: &Value) -> Option<(String, String)> {
    let cell = match (column.text("type"), column.text("jsonPath")) {
        ("date", ".metadata.creationTimestamp") => row.age.clone(),
        ("date", path) => cell_at(row.object, path).filter(String::is_empty)?,
        (_, path) => cell_at(row.object, path)?,
    };
    Some((column.text("name").into(), cell))
}

/// A JSONPath that is only fields and indexes.
fn cell_at(object: &Value, path: &str) -> Option<String> {
    if path.contains(['?', '*', '\\', '\'']) || path.contains("..") {
        return None;
    }
    let found = Path::parse(path.trim_start_matches('.')).value_in(object);
    Some(
        found.map(|value| value.as_str().map_or_else(|| value.to_string(), String::from)).unwrap_or_default(),
    )
}

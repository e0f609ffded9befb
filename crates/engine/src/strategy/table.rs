//! One object's row in `kubectl get`. Cells are text.

use kubecompat_document::Json;
use serde_json::Value;

use crate::config::Config;
use crate::validation::selectors;

/// Each column's name and cell.
pub type Cells = Vec<(String, String)>;

pub struct Row<'a> {
    pub config: &'a Config,
    /// In the version of the request. A status that only a controller would write is not modelled.
    pub object: &'a Value,
    pub age: String,
}

impl Json for Row<'_> {
    fn at(&self, path: &str) -> &Value {
        self.object.at(path)
    }
}

impl Row<'_> {
    pub fn number(&self, path: &str) -> String {
        self.int(path).to_string()
    }

    pub fn ratio(&self, part: &str, whole: &str) -> String {
        format!("{}/{}", self.int(part), self.int(whole))
    }

    pub fn text_or_none(&self, path: &str) -> String {
        if self.lacks(path) { "<none>" } else { self.text(path) }.into()
    }

    /// The wide columns of a workload, from the places of its pod template and its selector.
    pub fn workload_cells(&self, template: &str, selector: Option<&str>) -> Cells {
        let containers = self.at(template).items("spec.containers");
        let listed = |field| joined(containers.iter().map(|container| container.text(field).into()), "");
        let cells = [("Containers", listed("name")), ("Images", listed("image"))];
        let selector = selector.map(|selector| ("Selector", self.selector(selector)));
        cells.into_iter().chain(selector).map(|(name, cell)| (name.into(), cell)).collect()
    }

    pub fn selector(&self, path: &str) -> String {
        if self.lacks(path) { "<none>".into() } else { selectors::print(self.at(path)) }
    }

    pub fn with_age(&self, cells: Vec<(&str, String)>) -> Option<Cells> {
        let all = cells.into_iter().chain([("Age", self.age.clone())]);
        Some(all.map(|(name, cell)| (name.into(), cell)).collect())
    }
}

pub fn joined(parts: impl Iterator<Item = String>, if_none: &str) -> String {
    parts.reduce(|all, part| format!("{all},{part}")).unwrap_or_else(|| if_none.into())
}

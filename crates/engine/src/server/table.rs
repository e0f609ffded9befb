//! Objects as a Table, which `kubectl get` asks for. Cells are text, and the columns of `-o wide` are left out.

use kubecompat_document::{Json, JsonMut};
use kubecompat_meta::Path;
use serde_json::{Value, json};

use super::route::Target;
use super::{Reply, Request, Server};
use crate::config::{Config, behavior};

pub const MEDIA_TYPE: &str = "application/json;as=Table;v=v1;g=meta.k8s.io,application/json";
/// Set on a table that lacks columns of the real one.
pub const INCOMPLETE: &str = "x-kubecompat-incomplete";

/// Each column's name and cell.
type Cells = Vec<(String, String)>;

pub(super) fn is_wanted(request: &Request) -> bool {
    request.accept.contains("as=Table")
}

impl Server<'_> {
    pub(super) fn table(&self, target: &Target, request: &Request) -> Reply {
        let (_, reply) = if target.name.is_some() { self.get(target)? } else { self.list(target, request)? };
        let objects = if target.name.is_some() { std::slice::from_ref(&reply) } else { reply.items("items") };
        let (mut table, mut rows) = (json!({"kind": "Table", "apiVersion": "meta.k8s.io/v1"}), Vec::new());
        let all_cells: Option<Vec<Cells>> = objects.iter().map(|object| self.cells(target, object)).collect();
        table.set(INCOMPLETE, all_cells.is_none().then_some(true));
        let mut all_cells = all_cells.unwrap_or_default().into_iter();
        for object in objects {
            let mut cells = all_cells
                .next()
                .unwrap_or_else(|| vec![("Age".into(), self.age(object.text("metadata.creationTimestamp")))]);
            cells.insert(0, ("Name".into(), object.text("metadata.name").into()));
            table.set_default(
                "columnDefinitions",
                cells.iter().map(|(name, _)| json!({"name": name})).collect::<Value>(),
            );
            let cells: Value = cells.into_iter().map(|(_, cell)| cell).collect();
            rows.push(json!({"cells": cells, "object": {"metadata": object.at("metadata")}}));
        }
        table.set("rows", rows);
        Ok((200, table))
    }

    /// `None` where the columns are not modelled.
    fn cells(&self, target: &Target, object: &Value) -> Option<Cells> {
        let created = object.text("metadata.creationTimestamp");
        if let Some(custom) = target.custom {
            let columns = custom.version.source.items("additionalPrinterColumns");
            let cell = |column: &Value| {
                let cell = match (column.text("type"), column.text("jsonPath")) {
                    ("date", ".metadata.creationTimestamp") => self.age(created),
                    ("date", path) => custom_cell(object, path).filter(String::is_empty)?,
                    (_, path) => custom_cell(object, path)?,
                };
                Some((column.text("name").into(), cell))
            };
            let age = columns.is_empty().then(|| Some(("Age".into(), self.age(created))));
            return columns
                .iter()
                .filter(|column| column.int("priority") == 0)
                .map(cell)
                .chain(age)
                .collect();
        } else if target.gvk.kind == "CustomResourceDefinition" {
            return Some(vec![("Created At".into(), created.into())]);
        }
        let cells = built_in_cells(self.config, &target.gvk.kind, object)?;
        Some(
            cells
                .into_iter()
                .chain([("Age", self.age(created))])
                .map(|(name, cell)| (name.into(), cell))
                .collect(),
        )
    }

    /// The store's clock moves a second with each write, so hours and dates do not come into it.
    fn age(&self, time: &str) -> String {
        let seconds = |time: &str| {
            let clock = time.get(11..19).unwrap_or_default().split(':');
            clock.fold(0, |total, part| total * 60 + part.parse::<i64>().unwrap_or_default())
        };
        match (seconds(&self.store.time_in(0)) - seconds(time) - 1).max(0) {
            age @ ..120 => format!("{age}s"),
            age => format!("{}m", age / 60),
        }
    }
}

/// A JSONPath that is only fields and indexes.
fn custom_cell(object: &Value, path: &str) -> Option<String> {
    if path.contains(['?', '*', '\\', '\'']) || path.contains("..") {
        return None;
    }
    let found = Path::parse(path.trim_start_matches('.')).value_in(object);
    Some(
        found.map(|value| value.as_str().map_or_else(|| value.to_string(), String::from)).unwrap_or_default(),
    )
}

fn joined(parts: impl Iterator<Item = String>, if_none: &str) -> String {
    parts.reduce(|all, part| format!("{all},{part}")).unwrap_or_else(|| if_none.into())
}

/// The cells between the name and the age. A status that only a controller would write is not modelled.
fn built_in_cells(config: &Config, kind: &str, object: &Value) -> Option<Vec<(&'static str, String)>> {
    let number = |path| object.int(path).to_string();
    let ratio = |part, whole| format!("{}/{}", object.int(part), object.int(whole));
    let text = |path| if object.lacks(path) { "<none>".into() } else { object.text(path).to_string() };
    let keys = (object.entries("data").count() + object.entries("binaryData").count()).to_string();
    Some(match kind {
        "ConfigMap" => vec![("Data", keys)],
        "Secret" => vec![("Type", text("type")), ("Data", keys)],
        "ServiceAccount" if !config.has(behavior::SERVICE_ACCOUNT_SECRETS_COLUMN) => Vec::new(),
        "ServiceAccount" => vec![("Secrets", object.items("secrets").len().to_string())],
        "Namespace" => vec![("Status", text("status.phase"))],
        "Deployment" => vec![
            ("Ready", ratio("status.readyReplicas", "spec.replicas")),
            ("Up-to-date", number("status.updatedReplicas")),
            ("Available", number("status.availableReplicas")),
        ],
        "StatefulSet" => vec![("Ready", ratio("status.readyReplicas", "spec.replicas"))],
        "ReplicaSet" | "ReplicationController" => {
            vec![
                ("Desired", number("spec.replicas")),
                ("Current", number("status.replicas")),
                ("Ready", number("status.readyReplicas")),
            ]
        }
        "DaemonSet" => {
            let selector = object
                .entries("spec.template.spec.nodeSelector")
                .map(|(key, value)| format!("{key}={}", value.text("")));
            vec![
                ("Desired", number("status.desiredNumberScheduled")),
                ("Current", number("status.currentNumberScheduled")),
                ("Ready", number("status.numberReady")),
                ("Up-to-date", number("status.updatedNumberScheduled")),
                ("Available", number("status.numberAvailable")),
                ("Node Selector", joined(selector, "<none>")),
            ]
        }
        "Pod" if object.lacks("status.containerStatuses") && object.lacks("status.initContainerStatuses") => {
            let sidecars = object
                .items("spec.initContainers")
                .iter()
                .filter(|container| container.text("restartPolicy") == "Always");
            let is_gated = object
                .items("status.conditions")
                .iter()
                .any(|condition| condition.text("reason") == "SchedulingGated");
            let status = match object.has("metadata.deletionTimestamp") {
                true => "Terminating".into(),
                false if is_gated => "SchedulingGated".into(),
                false => text(if object.lacks("status.reason") { "status.phase" } else { "status.reason" }),
            };
            let ready = format!("0/{}", object.items("spec.containers").len() + sidecars.count());
            vec![("Ready", ready), ("Status", status), ("Restarts", "0".into())]
        }
        "Service" if object.lacks("status.loadBalancer.ingress") => {
            let port = |port: &Value| match port.int("nodePort") {
                0 => format!("{}/{}", port.int("port"), port.text("protocol")),
                on_node => format!("{}:{on_node}/{}", port.int("port"), port.text("protocol")),
            };
            let unset = if object.text("spec.type") == "LoadBalancer" {
                "<pending>".into()
            } else {
                text("spec.externalName")
            };
            vec![
                ("Type", text("spec.type")),
                ("Cluster-IP", text("spec.clusterIP")),
                ("External-IP", joined(object.texts("spec.externalIPs").map(String::from), &unset)),
                ("Port(s)", joined(object.items("spec.ports").iter().map(port), "<none>")),
            ]
        }
        "Job" if !object.has("status.startTime") && object.lacks("status.conditions") => {
            let completions = match (object.has("spec.completions"), object.int("spec.parallelism")) {
                (true, _) => ratio("status.succeeded", "spec.completions"),
                (false, ..=1) => "0/1".into(),
                (false, parallelism) => format!("0/1 of {parallelism}"),
            };
            let status = if object.has("metadata.deletionTimestamp") { "Terminating" } else { "Running" };
            let status = config.has(behavior::JOB_STATUS_COLUMNS).then(|| ("Status", status.into()));
            status.into_iter().chain([("Completions", completions), ("Duration", String::new())]).collect()
        }
        "CronJob" if !object.has("status.lastScheduleTime") => {
            let mut cells = vec![("Schedule", text("spec.schedule"))];
            cells.extend(
                config.has(behavior::JOB_STATUS_COLUMNS).then(|| ("Timezone", text("spec.timeZone"))),
            );
            cells.push(("Suspend", if object.is_true("spec.suspend") { "True" } else { "False" }.into()));
            cells.extend([
                ("Active", object.items("status.active").len().to_string()),
                ("Last Schedule", "<none>".into()),
            ]);
            cells
        }
        _ => return None,
    })
}

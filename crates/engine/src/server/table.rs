//! Objects as a Table, which `kubectl get` asks for.

use kubecompat_document::{Json, JsonMut};
use serde_json::{Value, json};

use super::route::Target;
use super::{Reply, Request, Server};
use crate::strategy::{Cells, Row};

pub const MEDIA_TYPE: &str = "application/json;as=Table;v=v1;g=meta.k8s.io,application/json";
/// Set on a table that lacks columns of the real one.
pub const INCOMPLETE: &str = "x-kubecompat-incomplete";

pub(super) fn is_wanted(request: &Request) -> bool {
    request.accept.contains("as=Table")
}

impl Server<'_> {
    #[inline(never)]
    pub(super) fn table(&self, target: &Target, request: &Request) -> Reply {
        let (_, reply) = if target.name.is_some() { self.get(target)? } else { self.list(target, request)? };
        let objects = if target.name.is_some() { std::slice::from_ref(&reply) } else { reply.items("items") };
        let (mut table, mut rows) = (json!({"kind": "Table", "apiVersion": "meta.k8s.io/v1"}), Vec::new());
        let row = |object| Row {
            config: self.config,
            object,
            age: self.age(object.text("metadata.creationTimestamp")),
        };
        let all_cells: Option<Vec<Cells>> =
            objects.iter().map(|object| target.strategy().columns(&row(object))).collect();
        table.set(INCOMPLETE, all_cells.is_none().then_some(true));
        let mut all_cells = all_cells.unwrap_or_default().into_iter();
        for object in objects {
            let mut cells = all_cells.next().unwrap_or_else(|| vec![("Age".into(), row(object).age)]);
            cells.insert(0, ("Name".into(), object.text("metadata.name").into()));
            let usual = cells.len();
            cells.extend(target.strategy().wide_columns(&row(object)));
            let column = |(index, (name, _)): (usize, &(String, _))| json!({"name": name, "priority": usize::from(index >= usual)});
            table.set_default("columnDefinitions", cells.iter().enumerate().map(column).collect::<Value>());
            let cells: Value = cells.into_iter().map(|(_, cell)| cell).collect();
            rows.push(json!({"cells": cells, "object": {"metadata": object.at("metadata")}}));
        }
        table.set("rows", rows);
        Ok((200, table))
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

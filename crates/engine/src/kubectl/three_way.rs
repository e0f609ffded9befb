//! The patch of a client-side apply: what differs from the live object, and what left the manifest since last time.

use std::collections::BTreeMap;

use kubecompat_document::Json;
use kubecompat_meta::Order;
use serde_json::{Map, Value, json};

use super::openapi::referent;
use super::session::Session;
use crate::server::strategic::{DELETE_FROM, ORDER, PATCH, RETAIN_KEYS};

/// One place in the three objects. Null where one has nothing.
#[derive(Clone, Copy)]
pub struct Versions<'a> {
    pub applied: &'a Value,
    pub wanted: &'a Value,
    pub live: &'a Value,
}

fn has_strategy(schema: &Value, name: &str) -> bool {
    schema.text("x-kubernetes-patch-strategy").split(',').any(|strategy| strategy == name)
}

fn member<'a>(holder: &'a Value, name: &str) -> &'a Value {
    holder.get(name).unwrap_or(&Value::Null)
}

impl Session<'_, '_> {
    /// `schema` is from the OpenAPI `document`. With a null one, the result is a JSON merge patch.
    pub fn three_way(
        &mut self,
        document: &str,
        schema: &Value,
        retains: bool,
        at: Versions,
    ) -> Map<String, Value> {
        if let Some(name) = referent(schema) {
            let definition = self.definition(document, name);
            return self.three_way(document, &definition, retains, at);
        }
        let is_unwanted = |(name, _): &(&String, &Value)| at.wanted.get(name).is_none();
        let mut patch: Map<String, Value> =
            at.applied.entries("").filter(is_unwanted).map(|(name, _)| (name.clone(), Value::Null)).collect();
        for (name, wanted) in at.wanted.entries("") {
            let inner = Versions { applied: member(at.applied, name), wanted, live: member(at.live, name) };
            let property = member(schema.at("properties"), name);
            match (wanted, inner.live) {
                (Value::Object(_), Value::Object(_)) if !has_strategy(property, "replace") => {
                    let changes =
                        self.three_way(document, property, has_strategy(property, "retainKeys"), inner);
                    patch.extend((!changes.is_empty()).then(|| (name.clone(), changes.into())));
                }
                (Value::Array(_), Value::Array(_)) if has_strategy(property, "merge") => {
                    let parts = self.merged_list(document, property, inner);
                    let filled = ["", DELETE_FROM, ORDER]
                        .into_iter()
                        .zip(parts)
                        .filter(|(_, items)| !items.is_empty());
                    patch.extend(filled.map(|(prefix, items)| (format!("{prefix}{name}"), items.into())));
                }
                _ if at.live.get(name) == Some(wanted) && !wanted.is_object() => {}
                _ => drop(patch.insert(name.clone(), wanted.clone())),
            }
        }
        let kept = at.wanted.entries("").filter(|(_, value)| !value.is_null()).map(|(name, _)| name.as_str());
        if retains
            && !at.wanted.lacks("")
            && (!patch.is_empty() || at.live.entries("").any(|entry| is_unwanted(&entry)))
        {
            patch.insert(RETAIN_KEYS.into(), kept.collect());
        }
        patch
    }

    /// The changed items, the scalars to delete, and the order.
    fn merged_list(&mut self, document: &str, schema: &Value, at: Versions) -> [Vec<Value>; 3] {
        let key = schema.text("x-kubernetes-patch-merge-key");
        let identity = |item: &Value| if key.is_empty() { item.clone() } else { json!({key: item.at(key)}) };
        let identities = |list: &Value| list.items("").iter().map(identity).collect::<Vec<_>>();
        let [mut applied, mut live] = [at.applied, at.live].map(|list| {
            let mut by_identity: BTreeMap<String, Vec<&Value>> = BTreeMap::new();
            for item in list.items("") {
                by_identity.entry(identity(item).to_string()).or_default().push(item);
            }
            by_identity
        });
        let (order, mut changes) = (identities(at.wanted), Vec::new());
        // Items that share a key, as a port's two protocols do, pair up from the last.
        for (wanted, mut named) in at.wanted.items("").iter().zip(order.iter().cloned()).rev() {
            let [applied, live] =
                [&mut applied, &mut live].map(|items| items.get_mut(&named.to_string())?.pop());
            let (applied, Some(live)) = (applied.unwrap_or(&Value::Null), live) else {
                changes.push(wanted.clone());
                continue;
            };
            let inner = Versions { applied, wanted, live };
            let patch =
                self.three_way(document, schema.at("items"), has_strategy(schema, "retainKeys"), inner);
            if let Some(members) = named.as_object_mut().filter(|_| !patch.is_empty()) {
                members.extend(patch);
                changes.push(named);
            }
        }
        // Those that share a key stay in that order, and the server applies each to the first that it has.
        changes.order_by_key(|change| order.iter().position(|own| *own == identity(change)));
        let mut gone: Vec<Value> = applied.into_values().flatten().cloned().collect();
        if !key.is_empty() {
            changes.extend(gone.drain(..).map(|item| json!({PATCH: "delete", key: item.at(key)})));
        }
        // kubectl sorts the live scalars before it compares their order, so an unsorted list never settles.
        let is_in_order = if key.is_empty() {
            live.values().all(Vec::is_empty) && at.wanted.texts("").is_sorted()
        } else {
            order == identities(at.live)
        };
        let is_settled = changes.is_empty() && gone.is_empty() && is_in_order;
        [changes, gone, if is_settled { Vec::new() } else { order }]
    }
}

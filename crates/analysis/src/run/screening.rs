//! Tries an object without the snapshots of a full trace, which most objects turn out not to need.

use kubecompat_document::{Content, Document, Json, Node};
use kubecompat_engine::cluster::Cluster;
use kubecompat_engine::config::Config;
use kubecompat_engine::gated;
use kubecompat_engine::schema::{Body, Opaque, Shape, TypeGraph};
use kubecompat_scenario::Validation;
use serde_json::Value;

use super::submission::{Exchange, Post, Submission};

/// With a full trace only if it takes one to find everything.
pub fn create<'a>(cluster: &mut Cluster, document: &'a Document, validation: Validation) -> Submission<'a> {
    let quick = Submission::post(cluster, document, validation, Post::QuickCreate);
    match &quick.result {
        Ok(exchange) if !is_complete(&quick) => {
            cluster.undo(&exchange.log.footprint);
            Submission::create(cluster, document, validation)
        }
        _ => quick,
    }
}

/// Whether a request without snapshots has given all the findings that a full trace would.
pub fn is_complete(submission: &Submission) -> bool {
    let is_clear = |exchange| keeps_everything(&submission.config, &submission.manifest.root, exchange);
    submission.result.as_ref().ok().is_none_or(is_clear)
}

fn keeps_everything(config: &Config, root: &Node, Exchange { gvk, response, log, .. }: &Exchange) -> bool {
    let Some(shape) = config.release.type_of(gvk).map(Shape::Named) else { return false };
    // The server's own changes to these are no findings.
    let is_exempt = |key: &str| matches!(key, "apiVersion" | "kind" | "metadata" | "status");
    response.status == 201
        && !log.meets_gated_field
        && !gated::has_unverified(config, gvk, &response.body)
        && (root.entries().iter().filter(|entry| !is_exempt(&entry.key))).all(|entry| {
            member_survives(config.types(), Some(&shape), &entry.key, &entry.value, &response.body)
        })
}

fn member_survives(
    graph: &TypeGraph,
    holder: Option<&Shape>,
    key: &str,
    written: &Node,
    returned: &Value,
) -> bool {
    let shape = match holder.map(|holder| graph.resolve(holder)) {
        Some(Shape::Map(entry)) => Some(&**entry),
        Some(Shape::Named(id)) => match graph.get(*id).field(key) {
            Some(field) => Some(&field.shape),
            // The decoder reports an unknown field, and no rule ever sees it.
            None if !id.is_custom() && matches!(graph.get(*id).body, Body::Struct(_)) => return true,
            None => None,
        },
        _ => None,
    };
    survives(graph, shape, written, returned.get(key))
}

/// Whether the reply holds what was written, up to the zero values that Go leaves out and the form of a quantity.
fn survives(graph: &TypeGraph, shape: Option<&Shape>, written: &Node, returned: Option<&Value>) -> bool {
    let resolved = || shape.map(|shape| graph.resolve(shape));
    let is_quantity = || matches!(resolved(), Some(Shape::Named(id)) if matches!(graph.get(*id).body, Body::Opaque(Opaque::Quantity)));
    let can_be_omitted = !matches!(shape, None | Some(Shape::Pointer(_)));
    match (&written.content, returned) {
        (Content::Null, _) => true,
        (Content::Map(entries), Some(holder @ Value::Object(_))) => {
            entries.iter().all(|entry| member_survives(graph, shape, &entry.key, &entry.value, holder))
        }
        (Content::List(items), Some(Value::Array(others))) => {
            let item_shape = if let Some(Shape::List(item)) = resolved() { Some(&**item) } else { None };
            items.len() == others.len()
                && items
                    .iter()
                    .zip(others)
                    .all(|(item, other)| survives(graph, item_shape, item, Some(other)))
        }
        (Content::String(text), Some(other)) => other.text("") == text || is_quantity(),
        (Content::Number(digits), Some(other)) => {
            digits.parse::<serde_json::Number>().ok().as_ref() == other.as_number() || is_quantity()
        }
        (Content::Bool(truth), Some(other)) => other.as_bool() == Some(*truth),
        (Content::Bool(truth), None) => can_be_omitted && !truth,
        (Content::Number(digits), None) => can_be_omitted && digits == "0",
        (Content::String(text), None) => can_be_omitted && text.is_empty(),
        (Content::List(items), None) => can_be_omitted && items.is_empty(),
        (Content::Map(entries), None) => can_be_omitted && entries.is_empty(),
        (Content::Map(_) | Content::List(_), Some(_)) => false,
    }
}

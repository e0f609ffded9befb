//! ConfigMap, and what a Secret has in common with it.

use kubecompat_document::Json;
use kubecompat_meta::text::quote;

use crate::schema::decode::decoded;
use crate::strategy::{Cells, Row, Strategy, Write};
use crate::validation::formats::config_key;
use crate::validation::metadata::check_text;
use crate::validation::{At, same};

pub const MAX_BYTES: usize = 1 << 20;

pub struct ConfigMap;

impl Strategy for ConfigMap {
    fn validate(&self, map: &At, write: &Write) {
        for (key, place) in map.each_entry("data").chain(map.each_entry("binaryData")) {
            check_text(&place, key, config_key);
        }
        for (key, place) in map.each_entry("data").filter(|(key, _)| map.at("binaryData").get(key).is_some())
        {
            place.invalid_as(quote(key), "duplicate of key present in binaryData");
        }
        let sizes = map
            .entries("data")
            .map(|(_, text)| text.text("").len())
            .chain(map.entries("binaryData").map(|(_, bytes)| decoded(bytes).len()));
        map.rooted("[]").when(sizes.sum::<usize>() > MAX_BYTES).too_long(MAX_BYTES);
        keep_if_immutable(map, write);
    }

    fn columns(&self, row: &Row) -> Option<Cells> {
        row.with_age(vec![(
            "Data",
            (row.entries("data").count() + row.entries("binaryData").count()).to_string(),
        )])
    }
}

pub fn keep_if_immutable(object: &At, write: &Write) {
    const LOCKED: &str = "field is immutable when `immutable` is set";
    if let Some(old) = write.old.filter(|old| old.is_true("immutable")) {
        ["immutable", "data", "binaryData"].iter().for_each(|field| {
            object.get(field).when(!same(object.at(field), old.at(field))).forbidden(LOCKED)
        });
    }
}

//! Objects and tables on standard output.

use kubecompat_document::JsonMut;
use kubecompat_document::{Json, emit, kyaml};
use kubecompat_meta::text::quote;
use serde_json::{Value, json};

use super::arguments::Arguments;
use super::failure::{Attempt, Failure};
use super::jsonpath;
use super::session::Session;
use super::since;
use crate::server::MANAGED_FIELDS;

const OTHER_FORMATS: &str = "custom-columns,custom-columns-file,go-template,go-template-file,json,jsonpath,jsonpath-as-json,jsonpath-file,kyaml,name,template,templatefile,wide,yaml";

#[derive(Clone, Copy, PartialEq)]
pub enum Format<'a> {
    /// A table, or a line that says what was done.
    Plain,
    /// A table with more columns.
    Wide,
    Name,
    /// With its template.
    JsonPath(&'a str),
    Json,
    Yaml,
    Kyaml,
}

impl<'a> Format<'a> {
    pub fn from(session: &Session, arguments: &'a Arguments) -> Attempt<Self> {
        let asked = arguments.text("output").unwrap_or_default();
        let is_offered = |format: &&str| match *format {
            "wide" | "custom-columns" | "custom-columns-file" => arguments.command == "get",
            "jsonpath-as-json" => session.has(since::JSONPATH_AS_JSON),
            "kyaml" => session.has(since::KYAML),
            _ => true,
        };
        let offered: Vec<&str> = OTHER_FORMATS.split(',').filter(is_offered).collect();
        match asked.to_ascii_lowercase().split('=').next().unwrap_or_default() {
            "" => Ok(Self::Plain),
            "name" => Ok(Self::Name),
            "wide" if offered.contains(&"wide") => Ok(Self::Wide),
            "jsonpath" => match asked.split_once('=').filter(|(_, template)| !template.is_empty()) {
                Some((_, template)) => Ok(Self::JsonPath(template)),
                None => Err("template format specified but no template given".into()),
            },
            "json" => Ok(Self::Json),
            "yaml" => Ok(Self::Yaml),
            "kyaml" if session.has(since::KYAML) => Ok(Self::Kyaml),
            other if offered.contains(&other) => Err(Failure::not_modelled(&format!(
                "-o {other}; it has yaml, kyaml, json, jsonpath, wide and name"
            ))),
            _ => Err(format!(
                "unable to match a printer suitable for the output format {}, allowed formats are: {}",
                quote(asked),
                offered.join(",")
            )
            .into()),
        }
    }

    pub fn shows_content(self) -> bool {
        matches!(self, Self::Json | Self::Yaml | Self::Kyaml | Self::JsonPath(_))
    }
}

/// Go's encoder makes JSON safe inside HTML.
fn escape(json: &str) -> String {
    let mut escaped = String::with_capacity(json.len());
    for character in json.chars() {
        match character {
            '<' | '>' | '&' | '\u{2028}' | '\u{2029}' => {
                escaped += &format!("\\u{:04x}", u32::from(character))
            }
            _ => escaped.push(character),
        }
    }
    escaped
}

pub fn compact_json(value: &Value) -> String {
    escape(&value.to_string())
}

/// `deployment.apps/shop`.
pub fn name(object: &Value) -> String {
    let group =
        object.text("apiVersion").split_once('/').map(|(group, _)| format!(".{group}")).unwrap_or_default();
    let name = Some(object.text("metadata.name")).filter(|name| !name.is_empty());
    format!("{}{group}/{}", object.text("kind").to_ascii_lowercase(), name.unwrap_or("<unknown>"))
}

pub fn list(items: Vec<Value>) -> Value {
    json!({"apiVersion": "v1", "kind": "List", "metadata": {}, "items": items})
}

impl Session<'_, '_> {
    /// `done` follows the name in the plain format.
    pub fn print(&mut self, format: Format, object: &Value, done: &str) {
        let mut shown = object.clone();
        if !self.shows_managed_fields && !matches!(format, Format::JsonPath(_)) {
            shown.remove(MANAGED_FIELDS);
            shown.items_mut("items").iter_mut().for_each(|item| _ = item.remove(MANAGED_FIELDS));
        }
        let object = &shown;
        match format {
            Format::JsonPath(template) => match jsonpath::render(template, object) {
                Ok(text) => self.outcome.stdout += &text,
                Err(failure) => self.fail(&failure),
            },
            Format::Plain | Format::Wide => self.say(&format!("{} {done}", name(object))),
            Format::Name => self.say(&name(object)),
            Format::Json => {
                for line in escape(&format!("{object:#}")).lines() {
                    let indent = line.len() - line.trim_start_matches(' ').len();
                    self.say(&(" ".repeat(indent) + line));
                }
            }
            Format::Kyaml => self.outcome.stdout += &kyaml::document(object),
            Format::Yaml => {
                if !self.outcome.stdout.is_empty() {
                    self.say("---");
                }
                self.outcome.stdout += &emit::yaml(object);
            }
        }
    }

    pub fn print_table(&mut self, rows: &[Vec<String>]) {
        let mut widths = vec![3; rows.iter().map(Vec::len).max().unwrap_or_default()];
        for row in rows {
            widths.iter_mut().zip(row).for_each(|(width, cell)| *width = cell.chars().count().max(*width));
        }
        for (last, cells) in rows.iter().filter_map(|row| row.split_last()) {
            let padded = cells
                .iter()
                .zip(&widths)
                .map(|(cell, width)| cell.clone() + &" ".repeat(width + 3 - cell.chars().count()));
            self.say(&(padded.collect::<String>() + last));
        }
    }
}

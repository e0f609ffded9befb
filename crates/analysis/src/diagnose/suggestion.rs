//! What an unknown field was probably meant to be: that of another release, another spelling, or the same field in another place.

use kubecompat_document::{Content, Node};
use kubecompat_engine::config::Config;
use kubecompat_engine::kinds;
use kubecompat_engine::schema::decode::StrictError;
use kubecompat_engine::schema::{Body, Field, Shape, TypeGraph, TypeId};
use kubecompat_meta::text::nearest;
use kubecompat_meta::{Gvk, Path, Segment};

use crate::timeline;
use crate::views::fields;

/// How many levels a field is believed to have slipped, up and down together.
const FURTHEST: usize = 3;

pub fn for_strict_error(
    config: &Config,
    gvk: &Gvk,
    root: &Node,
    strict_error: &StrictError,
) -> Option<String> {
    strict_error.unknown_in?;
    let known = timeline::where_known(config, gvk, &strict_error.path);
    match (guess(config, gvk, root, strict_error, known.is_none()), known) {
        (Some(guess), Some(known)) => Some(format!("{known}; on this server {guess}")),
        (guess, known) => known.or(guess),
    }
}

/// A name that another release has in that very place is not misspelt, though it may still be misplaced.
fn guess(
    config: &Config,
    gvk: &Gvk,
    root: &Node,
    strict_error: &StrictError,
    may_be_misspelt: bool,
) -> Option<String> {
    let graph = config.types();
    let levels = levels_above(graph, config.release.type_of(gvk)?, root, &strict_error.path);
    let (name, owner) = (strict_error.path.fields().next_back()?, levels.last()?);
    let mistake = Mistake { graph, name, value: owner.node?.get(name)?, owner };
    let respelt = |field: &str| may_be_misspelt.then(|| format!("did you mean {field}?"));
    (mistake.slip_of_case_or_number().and_then(respelt))
        .or_else(|| in_another_version(config, gvk, &strict_error.path))
        .or_else(|| mistake.misplacement(&levels))
        .or_else(|| mistake.misspelling().or_else(|| mistake.abbreviation()).and_then(respelt))
}

/// A struct of the object, which the manifest may or may not have written out.
#[derive(Clone)]
struct Level<'a> {
    id: TypeId,
    node: Option<&'a Node>,
    /// Without indices.
    path: String,
}

impl Level<'_> {
    fn has(&self, name: &str) -> bool {
        self.node.is_some_and(|node| node.get(name).is_some())
    }

    fn name(&self) -> &str {
        self.path.rsplit('.').next().unwrap_or_default()
    }
}

/// The structs from the root down to the one that holds the last segment of `path`.
fn levels_above<'a>(graph: &TypeGraph, root: TypeId, node: &'a Node, path: &Path) -> Vec<Level<'a>> {
    let mut levels = vec![Level { id: root, node: Some(node), path: String::new() }];
    for segment in path.0.split_last().map_or(&[][..], |(_, parents)| parents) {
        let Some(level) = levels.last_mut() else { break };
        match segment {
            Segment::Index(index) => level.node = level.node.and_then(|list| list.items().get(*index)),
            Segment::Field(name) => {
                let node = level.node.and_then(|map| map.get(name));
                match graph.get(level.id).field(name).and_then(|field| graph.struct_within(&field.shape)) {
                    Some(id) => {
                        let path = fields::child_path(&level.path, name);
                        levels.push(Level { id, node, path });
                    }
                    // The key of a map of structs.
                    None => level.node = node,
                }
            }
        }
    }
    levels
}

fn in_another_version(config: &Config, gvk: &Gvk, path: &Path) -> Option<String> {
    let dotted = path.fields().collect::<Vec<_>>().join(".");
    let has_it = |other: &Gvk| {
        kinds::share_hub(gvk, other)
            && config
                .release
                .type_of(other)
                .is_some_and(|root| config.types().field_at(root, &dotted).is_some())
    };
    let others = config.release.registered().map(|version| version.with_kind(&gvk.kind)).filter(has_it);
    let other = others.max_by_key(|other| other.group_version.priority())?;
    Some(format!("it is a field of {}, not of {}", other.group_version, gvk.group_version))
}

struct Mistake<'a> {
    graph: &'a TypeGraph,
    name: &'a str,
    value: &'a Node,
    owner: &'a Level<'a>,
}

/// A struct that has the field. The first in this order is the likeliest.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Home {
    /// A level that the manifest has not written out counts twice.
    distance: usize,
    is_optional: bool,
    up: usize,
    down: usize,
    path: String,
}

impl<'a> Mistake<'a> {
    /// Suggesting a field that is there already would only trade the mistake for a duplicate.
    fn unused_names(&self) -> impl Iterator<Item = &'a str> {
        let names = self.graph.get(self.owner.id).fields().iter().map(|field| field.name.as_str());
        names.filter(|name| !self.owner.has(name))
    }

    fn slip_of_case_or_number(&self) -> Option<&'a str> {
        let bare =
            |name: &str| name.to_ascii_lowercase().replace(['_', '-'], "").trim_end_matches('s').to_owned();
        self.unused_names().find(|name| bare(name) == bare(self.name))
    }

    /// Three edits already lead from one real field to another, as from `hostUsers` to `hostPorts`.
    fn misspelling(&self) -> Option<&'a str> {
        nearest(self.name, self.unused_names()).filter(|name| strsim::osa_distance(name, self.name) <= 2)
    }

    /// `port` for `containerPort`, or `storageClass` for `storageClassName`.
    fn abbreviation(&self) -> Option<&'a str> {
        let word = Some(self.name.to_ascii_lowercase()).filter(|word| word.len() > 3)?;
        let extends = |name: &&str| {
            let is_word_start =
                |at: usize| name.get(at..).is_some_and(|rest| rest.starts_with(char::is_uppercase));
            let lowercase = name.to_ascii_lowercase();
            (lowercase.starts_with(&word) && is_word_start(word.len()))
                || (lowercase.ends_with(&word) && is_word_start(name.len() - word.len()))
        };
        let longer: Vec<&str> = self.unused_names().filter(extends).collect();
        let required = longer.iter().find(|name| fields::is_required(self.graph, self.owner.id, name));
        required.or(longer.first().filter(|_| longer.len() == 1)).copied()
    }

    fn misplacement(&self, levels: &[Level<'a>]) -> Option<String> {
        let mut homes = Vec::new();
        for (up, level) in levels.iter().rev().enumerate().take(FURTHEST + 1) {
            let start = Home { distance: up, is_optional: false, up, down: 0, path: level.path.clone() };
            self.search(level, start, &mut homes);
        }
        let home = homes.into_iter().min()?;
        let place =
            if home.path.is_empty() { "at the top level".into() } else { format!("under {}", home.path) };
        let how = match (home.up, home.down) {
            (0, 1) if home.distance == 1 => ", indented more",
            (_, 0) => ", indented less",
            _ => "",
        };
        Some(format!("it belongs {place}{how}"))
    }

    fn search(&self, level: &Level<'a>, here: Home, homes: &mut Vec<Home>) {
        let declared = self.graph.get(level.id);
        let is_in_reach = |field: &&Field| here.distance < FURTHEST || field.name == self.owner.name();
        for field in declared.fields().iter().filter(|field| field.name != "status").filter(is_in_reach) {
            let Some(below) = self.enter(level, field) else { continue };
            let distance = here.distance + if below.node.is_some() { 1 } else { 2 };
            // Going back down the way that led up finds nothing new.
            let is_way_back = here.up > 0
                && self
                    .owner
                    .path
                    .strip_prefix(&below.path)
                    .is_some_and(|rest| rest.is_empty() || rest.starts_with('.'));
            let is_plausible =
                below.node.is_some() || !matches!(self.graph.resolve(&field.shape), Shape::List(_));
            if distance <= FURTHEST + usize::from(self.is_namesake(&below)) && !is_way_back && is_plausible {
                let is_optional = here.is_optional || !fields::is_required(self.graph, level.id, &field.name);
                let home = Home {
                    distance,
                    is_optional,
                    up: here.up,
                    down: here.down + 1,
                    path: below.path.clone(),
                };
                self.search(&below, home, homes);
            }
        }
        let is_related =
            here.up == 0 || here.down == 0 || self.is_namesake(level) || level.name() == "metadata";
        let takes_it = declared.field(self.name).is_some_and(|field| self.fits(&field.shape));
        // Nearly every struct has a name, so that is no reason to propose a new one.
        let is_guess = self.name == "name" && level.node.is_none() && level.name() != "metadata";
        if is_related && !is_guess && takes_it && !level.has(self.name) {
            homes.push(here);
        }
    }

    /// The pod's and a container's `securityContext` are easily mixed up.
    fn is_namesake(&self, level: &Level) -> bool {
        level.name() == self.owner.name()
    }

    /// Of a list, the item that could take the field stands for all.
    fn enter(&self, level: &Level<'a>, field: &Field) -> Option<Level<'a>> {
        let id = self.graph.struct_within(&field.shape)?;
        let node = level.node.and_then(|map| map.get(&field.name)).map(|node| {
            let lacking = node.items().iter().find(|item| item.get(self.name).is_none());
            lacking.or(node.items().first()).unwrap_or(node)
        });
        Some(Level { id, node, path: fields::child_path(&level.path, &field.name) })
    }

    fn fits(&self, shape: &Shape) -> bool {
        match (&self.value.content, self.graph.resolve(shape)) {
            (Content::Null, _) | (Content::List(_), Shape::List(_)) | (Content::Map(_), Shape::Map(_)) => {
                true
            }
            (content, Shape::Named(id)) => match self.graph.get(*id).body {
                Body::Struct(_) => matches!(content, Content::Map(_)),
                _ => true,
            },
            (Content::List(_) | Content::Map(_), _) | (_, Shape::List(_) | Shape::Map(_)) => false,
            _ => true,
        }
    }
}

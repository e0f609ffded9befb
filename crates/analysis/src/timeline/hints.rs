//! What is said beside a server's message about something that another release has.

use kubecompat_document::Node;
use kubecompat_engine::config::Config;
use kubecompat_engine::gated;
use kubecompat_engine::schema::Shape;
use kubecompat_engine::schema::decode::StrictError;
use kubecompat_meta::{FieldError, Gvk, Path, Segment, Version};
use kubecompat_scenario::strip::State;

use super::words::Dated;
use super::{Arrival, Timeline, get, struct_in};

/// Which releases have a field that this server does not know.
pub fn where_known(config: &Config, gvk: &Gvk, path: &Path) -> Option<String> {
    get()?.where_known(config, gvk, &dotted(config, gvk, path))
}

/// To follow a message. It is empty where there is nothing to add, as are the next two.
pub fn beside_strict_error(config: &Config, gvk: &Gvk, strict_error: &StrictError) -> String {
    let known = strict_error.unknown_in.and_then(|_| where_known(config, gvk, &strict_error.path));
    known.map(|known| format!("; {known}")).unwrap_or_default()
}

pub fn beside_dropped(config: &Config, gvk: &Gvk, path: &Path) -> String {
    let since = get().and_then(|timeline| timeline.when_on(config, gvk, &dotted(config, gvk, path)));
    since.map(|since| format!(", and on by default from {since}")).unwrap_or_default()
}

/// A compilation error ends in a line that points at its place, so the hint takes a line of its own.
pub fn beside_cause(config: &Config, cause: &FieldError) -> String {
    let is_of_rule = cause.detail.contains("compilation failed");
    let hint = is_of_rule.then(|| get()?.when_compiles(config, &cause.detail)).flatten();
    hint.map(|hint| format!("\n({hint})")).unwrap_or_default()
}

/// The gated keywords that a CRD loses on this server, at any depth of its schemas, each with why.
pub fn inert_in(config: &Config, gvk: &Gvk, root: &Node) -> Vec<(Path, String)> {
    let mut found = Vec::new();
    for field in gated::inert_fields(config, gvk) {
        let keyword = field.rule.field.rsplit('.').next().unwrap_or_default();
        // A property may have a keyword's name.
        let is_keyword = |path: &Path| dotted(config, gvk, path).rsplit('.').next() == Some(keyword);
        let off: Vec<&str> =
            field.rule.gates.iter().map(String::as_str).filter(|gate| !config.is_on(gate)).collect();
        if let Some(path) = find(root, keyword, &mut Path::default(), &is_keyword) {
            let when = beside_dropped(config, gvk, &path);
            found.push((
                path,
                format!("{keyword} is silently dropped: the gate {} is off{when}", off.join(" and ")),
            ));
        }
    }
    found.dedup_by(|(a, _), (b, _)| a == b);
    found
}

fn find(node: &Node, key: &str, trail: &mut Path, fits: &dyn Fn(&Path) -> bool) -> Option<Path> {
    if node.get(key).is_some() && fits(&trail.field(key)) {
        return Some(trail.field(key));
    }
    let entries = node.entries().iter().map(|entry| (Segment::Field(entry.key.clone()), &entry.value));
    let items = node.items().iter().enumerate().map(|(index, item)| (Segment::Index(index), item));
    entries.chain(items).find_map(|(segment, child)| {
        trail.0.push(segment);
        let found = find(child, key, trail, fits);
        trail.0.pop();
        found
    })
}

/// A path of an object as the timeline spells it: without indices, and without the keys of maps.
pub fn dotted(config: &Config, gvk: &Gvk, path: &Path) -> String {
    let (graph, mut names) = (config.types(), Vec::new());
    let root = config.release.type_of(gvk).map(Shape::Named);
    let mut shape = root.as_ref();
    for name in path.fields() {
        while let Some(Shape::List(item)) = shape.map(|shape| graph.resolve(shape)) {
            shape = Some(item);
        }
        shape = match shape.map(|shape| graph.resolve(shape)) {
            Some(Shape::Map(entry)) => Some(entry),
            other => {
                names.push(name);
                other.and_then(|owner| Some(&graph.get(struct_in(graph, owner)?).field(name)?.shape))
            }
        };
    }
    names.join(".")
}

impl Timeline {
    fn where_known(&self, config: &Config, gvk: &Gvk, path: &str) -> Option<String> {
        let (dated, own) = (self.dated(self.of_field(gvk, path)?), config.release.version);
        let mut known = dated.iter().filter(|(_, standing)| standing.state.exists());
        let Some((first, standing)) = known.clone().find(|(release, _)| *release > own) else {
            let (last, _) = known.rfind(|(release, _)| *release < own)?;
            return Some(format!("the last recorded release that has it is {last}"));
        };
        let gate = match self.first_working(&dated, *first) {
            _ if standing.state != State::Inert => String::new(),
            Some(since) => format!(", and on by default from {since}"),
            None => ", behind a gate that is off by default".into(),
        };
        Some(format!("Kubernetes has it from {}{gate}", self.since(*first)))
    }

    /// The release from which a field takes effect that is inert at this server's version.
    fn when_on(&self, config: &Config, gvk: &Gvk, path: &str) -> Option<String> {
        let dated = self.dated(self.of_field(gvk, path)?);
        dated.iter().find(|(release, own)| *release == config.emulated && own.state == State::Inert)?;
        self.first_working(&dated, config.emulated)
    }

    fn first_working(&self, dated: &[Dated], after: Version) -> Option<String> {
        let (first, _) =
            dated.iter().find(|(release, standing)| *release > after && standing.state.works())?;
        Some(self.since(*first))
    }

    /// Of all that a CEL compilation error says is not there, names what comes last, and its release.
    fn when_compiles(&self, config: &Config, error: &str) -> Option<String> {
        let compatibility = config.min_compatibility;
        let is_missed = |name: &str| {
            let is_undeclared = |word| error.contains(&format!("undeclared reference to '{word}'"));
            error.contains(&format!("unsupported syntax '{name}'"))
                || (error.contains(name) && name.split('.').any(is_undeclared))
        };
        let later = self.vocabulary.iter().filter(|(_, Arrival(_, needed))| compatibility < *needed);
        let (name, Arrival(release, _)) =
            later.filter(|(name, _)| is_missed(name)).max_by_key(|(_, Arrival(release, _))| *release)?;
        let name = match name.as_str() {
            ".?" => name.clone(),
            ".all" | ".exists" | ".exists_one" => {
                format!("{} with two variables", name.trim_start_matches('.'))
            }
            _ => name.trim_start_matches('.').into(),
        };
        let why_not_here = if *release <= config.release.version {
            format!(", but this server compiles it for {compatibility}, its minimum compatibility version")
        } else {
            String::new()
        };
        Some(format!("a new rule may use {name} from Kubernetes {}{why_not_here}", self.since(*release)))
    }
}

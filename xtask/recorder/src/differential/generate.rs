//! Objects made from the schemas: a valid one, grown by a few fields and then perhaps damaged.

use anyhow::{Result, ensure};
use fastrand::Rng;
use kubecompat_document::{Json, JsonMut};
use kubecompat_engine::config::Config;
use kubecompat_engine::kinds::is_validated;
use kubecompat_engine::schema::{Body, Field, Opaque, Shape, TypeGraph, TypeId};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use crate::record::prober::samples::Samples;
use crate::record::server::may_store;

/// What people write, rightly or wrongly, in one field or another.
const TEXTS: [&str; 44] = [
    "",
    "a",
    "b",
    "web",
    "Web",
    "my_app",
    "1st",
    "a.b",
    "a-",
    "a b",
    "/data",
    "data/file",
    "../up",
    "example.com/name",
    "*.example.com",
    "80",
    "50%",
    "150%",
    "10.96.1.1",
    "10.0.0.1",
    "10.0.0.0/8",
    "10.0.0.1/8",
    "010.0.0.1",
    "::ffff:10.0.0.1",
    "2001:DB8::1",
    "010.0.0.0/8",
    "None",
    "Always",
    "tcp",
    "true",
    "0 3 * * *",
    "metadata.name",
    "nginx:1.27",
    "beta.kubernetes.io/os",
    "https://example.com",
    "http://a@example.com/b?c",
    "*",
    "127.0.0.1",
    "1.2.3",
    "system-a",
    "object.a",
    "request.name == 1",
    "a.example.com",
    "a-name-that-goes-on-and-on-for-more-than-the-sixty-three-characters-allowed",
];
const NUMBERS: [i64; 12] = [-1, 0, 0, 1, 2, 3, 80, 420, 644, 8080, 30_080, 70_000];
const QUANTITIES: [&str; 10] = ["0", "1", "2", "-1", "0.5", "100m", "1500m", "64Mi", "1.5Gi", "1GB"];
const KEYS: [&str; 14] = [
    "a",
    "app",
    "cpu",
    "memory",
    "storage",
    "ephemeral-storage",
    "hugepages-2Mi",
    "example.com/gpu",
    "Bad Key",
    "a/b/c",
    "tls.crt",
    "beta.kubernetes.io/os",
    "seccomp.security.alpha.kubernetes.io/pod",
    "container.apparmor.security.beta.kubernetes.io/a",
];
/// The server resets or sets these, and a client has no reason to send them.
const SERVER_OWNED: [&str; 8] = [
    "apiVersion",
    "creationTimestamp",
    "deletionGracePeriodSeconds",
    "deletionTimestamp",
    "kind",
    "managedFields",
    "resourceVersion",
    "status",
];

#[derive(Clone, Serialize, Deserialize)]
pub struct Case {
    pub kind: String,
    pub collection: String,
    /// For an update, what is stored first.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub stored: Option<Value>,
    pub object: Value,
    #[serde(default, skip_serializing_if = "Form::is_json")]
    pub form: Form,
}

/// How the object is sent. A patch is the one that leads to it from what is stored.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub enum Form {
    #[default]
    Json,
    Yaml,
    MergePatch,
    StrategicMergePatch,
    JsonPatch,
    /// The whole object, by force.
    Apply,
}

impl Form {
    fn is_json(&self) -> bool {
        matches!(self, Self::Json)
    }
}

pub struct Generator<'a> {
    types: &'a TypeGraph,
    samples: Samples<'a>,
    /// Each kind's plainest case, as often as it should be drawn.
    seeds: Vec<(TypeId, Case)>,
    random: Rng,
}

impl<'a> Generator<'a> {
    /// With no `kinds` it draws all that are validated, or else those named.
    pub fn new(config: &'a Config, seed: u64, kinds: &[String]) -> Result<Self> {
        let samples = Samples::new(config.types())?;
        let mut seeds = Vec::new();
        for api in config.served_apis() {
            for resource in config
                .served(&api.group_version)
                .filter(|resource| resource.allows("create") && !resource.storage.is_empty())
            {
                let gvk = api.kind_of(resource);
                if !is_validated(&gvk) || !(kinds.is_empty() || kinds.contains(&gvk.kind)) {
                    continue;
                }
                let Some(id) = config.release.type_of(&gvk) else { continue };
                let mut object = samples.of_struct(id).swap_remove(0);
                object.set("apiVersion", gvk.group_version.to_string());
                object.set("kind", gvk.kind.as_str());
                object.set_default("metadata.name", "sample");
                let scope = if resource.listing.namespaced { "/namespaces/default" } else { "" };
                let collection = format!("{}{scope}/{}", api.group_version.path(), resource.plural());
                let weight = match gvk.kind.as_str() {
                    "Pod" => 40,
                    "Deployment" | "Service" => 16,
                    _ => 5,
                };
                seeds.extend(std::iter::repeat_n(
                    (id, Case { kind: gvk.kind, collection, stored: None, object, form: Form::Json }),
                    weight,
                ));
            }
        }
        ensure!(!seeds.is_empty(), "this server has no such kind that is validated");
        Ok(Self { types: config.types(), samples, seeds, random: Rng::with_seed(seed) })
    }

    pub fn next_case(&mut self) -> Case {
        let (id, mut case) = self.seeds[self.random.usize(..self.seeds.len())].clone();
        let is_update = self.random.u8(..4) == 0
            && may_store(&case.collection)
            && case.object.text("metadata.name") == "sample";
        if is_update {
            case.object.set(
                "metadata.name",
                format!("stored-{}", case.object.text("apiVersion").replace(['/', '.'], "-")),
            );
            case.stored = Some(case.object.clone());
        }
        let forms = [
            Form::Json,
            Form::Json,
            Form::Yaml,
            Form::MergePatch,
            Form::StrategicMergePatch,
            Form::JsonPatch,
            Form::Apply,
        ];
        case.form = self.pick(if is_update { &forms } else { &forms[..3] });
        let (growths, damages) =
            (self.random.usize(..if is_update { 2 } else { 5 }), [0, 1, 1, 2][self.random.usize(..4)]);
        for is_damage in (0..growths + damages).map(|step| step >= growths) {
            self.change_struct(id, &mut case.object, is_damage);
        }
        case
    }

    /// One more change to one of `cases`, which reaches fields that lie too deep for a fresh case.
    pub fn next_from(&mut self, cases: &[Case]) -> Option<Case> {
        let mut case = self.random.choice(cases)?.clone();
        let (id, _) = self.seeds.iter().find(|(_, seed)| seed.collection == case.collection)?;
        let (id, is_damage) = (*id, self.random.bool());
        self.change_struct(id, &mut case.object, is_damage);
        Some(case)
    }

    fn pick<T: Clone>(&mut self, choices: &[T]) -> T {
        choices[self.random.usize(..choices.len())].clone()
    }

    /// Goes mostly where the object already has something, since that is where people edit.
    fn change_struct(&mut self, id: TypeId, value: &mut Value, is_damage: bool) {
        let owner = self.types.get(id);
        let is_root = owner.field("metadata").is_some() || owner.short_name() == "ObjectMeta";
        let fields: Vec<&Field> = owner
            .fields()
            .iter()
            .filter(|field| !(is_root && SERVER_OWNED.contains(&field.name.as_str())))
            .collect();
        let is_rich =
            |field: &&Field| field.name != "metadata" && self.types.struct_within(&field.shape).is_some();
        let present: Vec<&Field> = fields
            .iter()
            .copied()
            .filter(|field| value.has(&field.name) && (is_damage || is_rich(field)))
            .collect();
        if fields.is_empty() || !value.is_object() {
            return;
        }
        // Most of what people write in a pod is in its containers.
        let favourite =
            present.iter().find(|field| field.name == "containers").filter(|_| self.random.bool());
        let present = favourite.map_or(present.clone(), |field| vec![*field]);
        let stays_within =
            !present.is_empty() && self.random.u8(..10) < if is_root || present.len() == 1 { 8 } else { 5 };
        let field = self.pick(if stays_within { &present } else { &fields });
        let mut member = value.remove(&field.name);
        if member.is_null() || (!is_damage && self.types.struct_within(&field.shape).is_none()) {
            member = self.pick(&self.samples.of_field(owner, field));
            if !is_damage && self.random.bool() {
                return value.set(&field.name, member);
            }
        }
        match self.random.u8(..40) {
            0..4 if is_damage => member = Value::Null,
            4 if is_damage => value.set(&format!("{}x", field.name), "a"),
            5 if is_damage => member = self.pick(&[json!(1), json!("a"), json!(true), json!([]), json!({})]),
            _ => self.change(&field.shape, &mut member, is_damage),
        }
        value.set(&field.name, member);
    }

    fn change(&mut self, shape: &Shape, value: &mut Value, is_damage: bool) {
        let types = self.types;
        match (types.resolve(shape), &mut *value) {
            (Shape::List(item), Value::Array(items)) if !items.is_empty() => {
                let mut index = self.random.usize(..items.len());
                if is_damage && self.random.u8(..5) == 0 {
                    items.push(items[index].clone());
                    index = items.len() - 1;
                }
                self.change(item, &mut items[index], is_damage);
            }
            (Shape::Map(entry), Value::Object(entries)) if is_damage => {
                let mut added = entries.values().next().cloned().unwrap_or_default();
                let changes_value = self.random.bool();
                self.change(entry, &mut added, changes_value);
                entries.insert(self.pick(&KEYS).into(), added);
            }
            (Shape::Named(id), _) if matches!(types.get(*id).body, Body::Struct(_)) => {
                self.change_struct(*id, value, is_damage)
            }
            _ if !is_damage => {}
            (Shape::Bool, _) => *value = self.random.bool().into(),
            (Shape::Int32 | Shape::Int64, _) => *value = self.pick(&NUMBERS).into(),
            (Shape::String, _) => *value = self.pick(&TEXTS).into(),
            (Shape::Bytes, _) => *value = self.pick(&["", "e30=", "plain text"]).into(),
            (Shape::Named(id), _) => match types.get(*id).body {
                Body::Opaque(Opaque::Quantity) => *value = self.pick(&QUANTITIES).into(),
                Body::Opaque(Opaque::IntOrString) if self.random.bool() => {
                    *value = self.pick(&NUMBERS).into()
                }
                Body::Opaque(Opaque::IntOrString) => *value = self.pick(&TEXTS).into(),
                _ => {}
            },
            _ => {}
        }
    }
}

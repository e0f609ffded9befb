//! A struct within a request, and the requests that try out its fields.

use std::sync::Arc;

use anyhow::Result;
use kubecompat_engine::schema::{Field, Shape, TypeGraph, TypeId};
use serde_json::Value;

use super::client::{Answer, Ask};
use super::probe::Probe;
use super::target::Target;

#[derive(Clone)]
pub struct Place {
    pub target: Arc<Target>,
    pub body: Value,
    pub pointer: String,
    /// As in a release file, with a dot at the end unless it is empty.
    pub prefix: String,
    /// Its own type and those around it, outermost first.
    pub types: Vec<TypeId>,
}

impl Place {
    pub fn root(target: &Arc<Target>) -> Self {
        Self {
            target: target.clone(),
            body: target.seed.clone(),
            pointer: String::new(),
            prefix: String::new(),
            types: vec![target.type_id],
        }
    }

    pub fn type_id(&self) -> TypeId {
        self.types.last().copied().unwrap_or(self.target.type_id)
    }

    pub fn value(&self) -> &Value {
        self.body.pointer(&self.pointer).unwrap_or(&Value::Null)
    }

    pub fn path(&self, field: &Field) -> String {
        format!("{}{}", self.prefix, field.name)
    }

    fn body_with(&self, form: Value) -> Value {
        let mut body = self.body.clone();
        if let Some(slot) = body.pointer_mut(&self.pointer) {
            *slot = form;
        }
        body
    }

    /// The request in which the struct has this form.
    pub fn probe(&self, form: Value, field: &Field) -> Probe {
        let pointer = format!("{}/{}", self.pointer, field.name);
        Probe { target: self.target.clone(), body: self.body_with(form), pointer }
    }

    /// The struct in a probe's field, or in its first item or entry.
    pub fn within(&self, types: &TypeGraph, field: &Field, probe: &Probe) -> Option<Self> {
        let inner = types.struct_within(&field.shape)?;
        let (mut pointer, mut prefix, mut shape) = (probe.pointer.clone(), self.path(field), &field.shape);
        while let Shape::List(item) | Shape::Map(item) = types.resolve(shape) {
            let key = probe.body.pointer(&pointer)?.as_object().and_then(|entries| entries.keys().next());
            pointer = format!("{pointer}/{}", key.map_or("0".into(), |key| key.replace('/', "~1")));
            prefix.push_str("[]");
            shape = item;
        }
        probe.body.pointer(&pointer)?;
        let types = [self.types.as_slice(), &[inner]].concat();
        Some(Self {
            target: self.target.clone(),
            body: probe.body.clone(),
            pointer,
            prefix: prefix + ".",
            types,
        })
    }

    /// One accepted request with as many of these fields as the server does not complain of.
    pub fn batch(&self, server: &impl Ask, mut fields: Vec<(&Field, &Value)>) -> Result<Option<Arc<Value>>> {
        while fields.len() > 1 {
            let mut form = self.value().clone();
            for (field, value) in &fields {
                form[&field.name] = (*value).clone();
            }
            let (body, before) = (self.body_with(form), fields.len());
            match &*server.ask(&self.target, &body)? {
                Answer::Accepted(_) => return Ok(Some(Arc::new(body))),
                Answer::Invalid(causes) => fields.retain(|(field, _)| {
                    !causes.iter().any(|cause| cause.names().next_back() == Some(&field.name))
                }),
                Answer::NotServed | Answer::Failed => {}
            }
            if fields.len() == before {
                break;
            }
        }
        Ok(None)
    }

    /// Forms of the struct in which to try a value: as it is, as the samples have it, and, since it
    /// may be a union, without each of its members in turn.
    pub fn forms(&self, samples: &[Value], field: &Field, value: &Value, as_union: bool) -> Vec<Value> {
        let has_it = |form: &&Value| form.get(&field.name).is_some_and(|found| as_union || found == value);
        let own = [self.value()].into_iter().chain(samples);
        let mut forms: Vec<Value> = own.clone().filter(has_it).chain(own).cloned().collect();
        for name in self.value().as_object().filter(|_| as_union).into_iter().flat_map(|all| all.keys()) {
            let mut form = self.value().clone();
            form.as_object_mut().map(|members| members.remove(name));
            forms.push(form);
        }
        let mut distinct = Vec::new();
        for mut form in forms {
            if !has_it(&&form) {
                form[&field.name] = value.clone();
            }
            if !distinct.contains(&form) {
                distinct.push(form);
            }
        }
        distinct
    }
}

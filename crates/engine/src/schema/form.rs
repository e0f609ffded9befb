//! The two forms of a typed object, which differ in how they show Go's zero values.

use serde_json::{Map, Value};

use super::{Body, Field, Omit, Opaque, Shape, Type, TypeGraph, TypeId};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Form {
    /// For rules to work on. A field is present if Go could tell it from unset, and a struct that is no pointer always is.
    Memory,
    /// As Go's encoder prints it.
    Wire,
}

/// Puts an object into a form, and removes the fields that its type does not have.
pub fn conform(graph: &TypeGraph, id: TypeId, object: &mut Value, form: Form) {
    conform_value(graph, &Shape::Named(id), object, form);
}

/// The same in one pass with `edit`, which gets each struct that the object holds, outer ones first.
pub fn conform_after(graph: &TypeGraph, id: TypeId, object: &mut Value, form: Form, edit: Edit) {
    Pass { graph, form, edit: Some(edit) }.value(&Shape::Named(id), object);
}

pub(super) fn conform_value(graph: &TypeGraph, shape: &Shape, value: &mut Value, form: Form) {
    Pass { graph, form, edit: None }.value(shape, value);
}

type Edit<'a> = &'a dyn Fn(&Type, &mut Value);

struct Pass<'a> {
    graph: &'a TypeGraph,
    form: Form,
    edit: Option<Edit<'a>>,
}

impl Pass<'_> {
    fn value(&self, shape: &Shape, value: &mut Value) {
        let Self { graph, form, edit } = *self;
        match (graph.resolve(shape), value) {
            (Shape::List(item), Value::Array(items)) => {
                items.iter_mut().for_each(|value| self.member(item, value))
            }
            (Shape::Map(entry), Value::Object(entries)) if **entry != Shape::String => {
                entries.values_mut().for_each(|value| self.member(entry, value))
            }
            (Shape::Named(id), value) => match (graph.get(*id), value) {
                (Type { body: Body::Opaque(Opaque::SchemaOr(schema)), .. }, value) => match value {
                    Value::Array(items) => {
                        items.iter_mut().for_each(|item| conform(graph, *schema, item, form))
                    }
                    single => conform(graph, *schema, single, form),
                },
                (owner @ Type { body: Body::Struct(_), .. }, value @ Value::Object(_)) => {
                    if let Some(edit) = edit {
                        edit(owner, value);
                    }
                    if let Value::Object(members) = value {
                        self.members(owner, members);
                    }
                }
                _ => {}
            },
            _ => {}
        }
    }

    #[inline]
    fn member(&self, shape: &Shape, value: &mut Value) {
        if value.is_object() || value.is_array() {
            self.value(shape, value);
        }
    }

    fn members(&self, owner: &Type, members: &mut Map<String, Value>) {
        let Self { graph, form, .. } = *self;
        let shown = always_shown(graph, owner, form);
        // Most objects lose nothing, and `retain` is slow even then.
        let (mut unwanted, mut shown_already) = (Vec::new(), 0);
        for (name, value) in members.iter_mut() {
            let kept = owner.numbered_field(name).filter(|(_, field)| {
                self.member(&field.shape, value);
                is_kept(graph, field, value, form)
            });
            match kept {
                Some((position, _)) => shown_already += usize::from(shown.contains(&position)),
                None => unwanted.push(name.clone()),
            }
        }
        unwanted.iter().for_each(|name| drop(members.remove(name)));
        if shown_already < shown.len() {
            add_unset(graph, owner, members, form);
        }
    }
}

/// Adds the fields that show even when unset.
pub(super) fn add_unset(graph: &TypeGraph, owner: &Type, members: &mut Map<String, Value>, form: Form) {
    for field in always_shown(graph, owner, form).iter().filter_map(|index| owner.fields().get(*index)) {
        if !members.contains_key(&field.name) {
            let mut value = zero(graph, &field.shape);
            conform_value(graph, &field.shape, &mut value, form);
            members.insert(field.name.clone(), value);
        }
    }
}

#[inline]
fn always_shown<'a>(graph: &TypeGraph, owner: &'a Type, form: Form) -> &'a [usize] {
    let [in_memory, on_wire] = &owner.always_shown;
    if form == Form::Memory { in_memory } else { on_wire }.get_or_init(|| {
        let fields = owner.fields().iter().enumerate();
        fields.filter(|(_, field)| is_always_shown(graph, field, form)).map(|(index, _)| index).collect()
    })
}

#[inline]
pub(super) fn is_kept(graph: &TypeGraph, field: &Field, value: &Value, form: Form) -> bool {
    let is_blank = match value {
        Value::Null => return false,
        Value::Bool(truth) => !truth,
        Value::Number(number) => number.as_i64() == Some(0),
        Value::String(text) => text.is_empty(),
        Value::Array(items) => items.is_empty(),
        Value::Object(members) => members.is_empty(),
    };
    !is_blank || !is_left_out(graph, field, value, form)
}

fn is_always_shown(graph: &TypeGraph, field: &Field, form: Form) -> bool {
    match (&field.shape, graph.resolve(&field.shape), form) {
        (Shape::Pointer(_), _, Form::Memory) => false,
        (_, Shape::Named(id), Form::Memory) => matches!(graph.get(*id).body, Body::Struct(_)),
        (_, _, Form::Memory) => false,
        (Shape::Pointer(_), _, Form::Wire) => field.omit == Omit::Never,
        // `omitempty` never omits a struct.
        (_, Shape::Named(_), Form::Wire) => field.omit != Omit::Zero,
        (_, _, Form::Wire) => field.omit == Omit::Never,
    }
}

fn is_left_out(graph: &TypeGraph, field: &Field, value: &Value, form: Form) -> bool {
    let omits_empty = form == Form::Wire && field.omit == Omit::Empty;
    match (graph.resolve(&field.shape), value) {
        _ if matches!(field.shape, Shape::Pointer(_)) => false,
        (Shape::List(_), Value::Array(items)) => omits_empty && items.is_empty(),
        (Shape::Map(_), Value::Object(entries)) => field.omit == Omit::Empty && entries.is_empty(),
        (Shape::Bytes, _) => omits_empty && value == "",
        (Shape::Named(id), _) => {
            form == Form::Memory
                && value == 0
                && matches!(graph.get(*id).body, Body::Opaque(Opaque::IntOrString))
        }
        (_, _) => {
            (form == Form::Memory || field.omit != Omit::Never)
                && (value == "" || value == 0 || value == false)
        }
    }
}

pub(super) fn zero(graph: &TypeGraph, shape: &Shape) -> Value {
    match shape {
        Shape::Bool => false.into(),
        Shape::Int32 | Shape::Int64 | Shape::Float => 0.into(),
        Shape::String => "".into(),
        Shape::Bytes | Shape::Pointer(_) | Shape::List(_) | Shape::Map(_) => Value::Null,
        Shape::Named(id) => match &graph.get(*id).body {
            Body::Struct(_) => Value::Object(Map::new()),
            Body::Alias(inner) => zero(graph, inner),
            Body::Opaque(Opaque::Quantity) => "0".into(),
            Body::Opaque(Opaque::IntOrString) => 0.into(),
            Body::Opaque(Opaque::Time | Opaque::MicroTime | Opaque::SchemaOr(_) | Opaque::Any) => Value::Null,
        },
    }
}

/// The exact text that Go's encoder gives: fields in their declared order, and HTML escaped.
pub fn go_json(graph: &TypeGraph, shape: &Shape, value: &Value) -> String {
    let mut wire = value.clone();
    conform_value(graph, shape, &mut wire, Form::Wire);
    in_declared_order(graph, shape, &wire)
        .replace('<', "\\u003c")
        .replace('>', "\\u003e")
        .replace('&', "\\u0026")
}

fn in_declared_order(graph: &TypeGraph, shape: &Shape, value: &Value) -> String {
    match (graph.resolve(shape), value) {
        (Shape::List(item), Value::Array(items)) => {
            format!(
                "[{}]",
                items.iter().map(|value| in_declared_order(graph, item, value)).collect::<Vec<_>>().join(",")
            )
        }
        (Shape::Named(id), Value::Object(members)) if !graph.get(*id).fields().is_empty() => {
            let member = |field: &Field| {
                Some(format!(
                    "\"{}\":{}",
                    field.name,
                    in_declared_order(graph, &field.shape, members.get(&field.name)?)
                ))
            };
            format!("{{{}}}", graph.get(*id).fields().iter().filter_map(member).collect::<Vec<_>>().join(","))
        }
        _ => value.to_string(),
    }
}

//! The codec of a built-in kind.

use kubecompat_document::Json;
use kubecompat_document::{JsonMut, Node};
use kubecompat_meta::{GroupVersion, Gvk, Path, Status};
use serde_json::{Value, json};

use super::{Codec, DecodeError};
use crate::config::Config;
use crate::kinds;
use crate::ownership::Layout;
use crate::schema::Form;
use crate::schema::decode::{Decoded, Mismatch, decode};
use crate::server::trace::{Reason, Stage};
use crate::server::{Trace, convert};

#[derive(Clone)]
pub struct Typed {
    pub gvk: Gvk,
    pub stored_as: Gvk,
}

impl Codec for Typed {
    fn sent_kind(&self, _: &Node, completed: Gvk) -> Gvk {
        completed
    }

    fn decode_body(&self, config: &Config, sent: &Gvk, root: &Node) -> Result<Decoded, DecodeError> {
        let unregistered = || DecodeError::Unhandled(convert::not_registered(config, sent));
        let id = config.release.type_of(sent).ok_or_else(unregistered)?;
        let decoded = decode(config.types(), id, root).map_err(DecodeError::Mismatch)?;
        if !kinds::share_hub(sent, &self.gvk) {
            let package =
                self.gvk.home_group().split('.').next().filter(|label| !label.is_empty()).unwrap_or("core");
            let (from, kind) = (config.types().get(id).go_name(), &self.gvk.kind);
            return Err(DecodeError::Unhandled(format!(
                "converting ({from}) to ({package}.{kind}): unknown conversion"
            )));
        }
        Ok(decoded)
    }

    fn decode(&self, config: &Config, root: &Node) -> Result<Decoded, Mismatch> {
        let unknown =
            |failure: Status| Mismatch { message: failure.message, path: Path::default(), span: root.span };
        decode(config.types(), convert::type_of(config, &self.gvk).map_err(unknown)?, root)
    }

    fn apply_defaults(&self, config: &Config, object: &mut Value, _: &Trace) -> Result<(), Status> {
        convert::type_of(config, &self.gvk).map(|id| kinds::apply_defaults(config, id, object))
    }

    fn printed(&self, config: &Config, object: &Value) -> Value {
        match config.release.type_of(&self.gvk) {
            Some(id) => convert::in_form(config, &self.gvk, id, object.clone(), Form::Wire),
            None => object.clone(),
        }
    }

    fn to_hub(&self, config: &Config, object: Value) -> Value {
        convert::to_hub(config, &self.gvk, object)
    }

    fn leave_hub(&self, config: &Config, hub: Value, form: Form) -> Result<Value, Status> {
        convert::from_hub(config, &self.gvk, hub, form)
    }

    fn bypass_storage(&self, config: &Config, mut hub: Value) -> Result<Value, Value> {
        if self.stored_as != self.gvk {
            return Err(hub);
        }
        kinds::strategy_of(&self.gvk).leave_hub(&self.gvk, &mut hub, config);
        Ok(hub)
    }

    fn to_storage(&self, config: &Config, hub: Value, trace: &Trace) -> Result<Value, Status> {
        let stored = convert::from_hub(config, &self.stored_as, hub, Form::Wire)?;
        trace.step(Stage::Stored, || (Reason::converted_to(&self.stored_as.group_version), stored.clone()));
        Ok(stored)
    }

    fn read(&self, config: &Config, stored: Value) -> Result<Value, Status> {
        convert::read(config, stored)
    }

    fn list_of(&self, mut items: Vec<Value>) -> Value {
        for item in &mut items {
            item.remove("apiVersion");
            item.remove("kind");
        }
        json!({"apiVersion": self.gvk.group_version, "kind": format!("{}List", self.gvk.kind), "items": items})
    }

    fn has_merge_strategies(&self) -> bool {
        true
    }

    fn layout<'a>(&'a self, config: &'a Config, version: &GroupVersion) -> Option<Layout<'a>> {
        Some(Layout::of_type(config, config.release.type_of(&version.with_kind(&self.gvk.kind))?))
    }

    fn convert(&self, config: &Config, object: Value, to: &GroupVersion) -> Option<Value> {
        let from = GroupVersion::parse(object.text("apiVersion")).ok()?.with_kind(&self.gvk.kind);
        let decoded = decode(config.types(), config.release.type_of(&from)?, &Node::from(&object)).ok()?;
        let hub = convert::to_hub(config, &from, decoded.object);
        convert::from_hub(config, &to.with_kind(&self.gvk.kind), hub, Form::Wire).ok()
    }

    fn decode_merged(&self, config: &Config, merged: Value) -> Result<Value, String> {
        let Gvk { group_version: GroupVersion { group, version }, kind } = &self.gvk;
        self.decode(config, &Node::from(&merged)).map(|decoded| decoded.object).map_err(|mismatch| {
            format!(
                "unable to convert unstructured object to {group}/{version}, Kind={kind}: {}",
                mismatch.message
            )
        })
    }

    fn knows_version(&self, config: &Config, plural: &str, version: &GroupVersion) -> bool {
        config.served(version).any(|resource| resource.name() == plural)
    }
}

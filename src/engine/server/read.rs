//! Get and list.

use serde_json::{Value, json};

use super::route::Target;
use super::store::Record;
use super::{Reply, Request, Server, convert};
use crate::engine::document::JsonMut;
use crate::engine::meta::Status;
use crate::engine::schema::Form;

const UNMODELLED_LIST_OPTIONS: [&str; 4] = ["labelSelector", "fieldSelector", "watch", "continue"];

impl Server<'_> {
    pub(super) fn find(&self, target: &Target) -> Result<&Record, Status> {
        self.store.get(&target.key(target.name.unwrap_or_default())).ok_or_else(|| target.not_found())
    }

    pub(super) fn present(&self, target: &Target, record: &Record) -> Result<Value, Status> {
        convert::from_hub(self.config, &target.gvk, convert::read_record(self.config, record)?, Form::Wire)
    }

    pub(super) fn get(&self, target: &Target) -> Reply {
        Ok((200, self.present(target, self.find(target)?)?))
    }

    pub(super) fn list(&self, target: &Target, request: &Request) -> Reply {
        if let Some(option) =
            UNMODELLED_LIST_OPTIONS.iter().find(|option| request.parameter(option).is_some())
        {
            return Err(Status::not_modelled(&format!("the list option {option}")));
        }
        let prefix = target.key("");
        let mut items = self
            .store
            .below(&prefix)
            .map(|(_, record)| self.present(target, record))
            .collect::<Result<Vec<_>, _>>()?;
        if request
            .parameter("limit")
            .and_then(|limit| limit.parse().ok())
            .is_some_and(|limit| (1..items.len()).contains(&limit))
        {
            return Err(Status::not_modelled("lists in several pages"));
        }
        for item in &mut items {
            item.remove("apiVersion");
            item.remove("kind");
        }
        let (api_version, kind) = (target.gvk.group_version.to_string(), format!("{}List", target.gvk.kind));
        Ok((
            200,
            json!({"apiVersion": api_version, "kind": kind, "metadata": {"resourceVersion": self.store.revision().to_string()}, "items": items}),
        ))
    }
}

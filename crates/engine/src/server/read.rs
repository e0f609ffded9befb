//! Get and list.

use kubecompat_document::JsonMut;
use kubecompat_meta::Status;
use serde_json::Value;

use super::managers::MANAGED_FIELDS;
use super::route::Target;
use super::store::Record;
use super::{Reply, Request, Server};
use crate::schema::Form;

const UNMODELLED_LIST_OPTIONS: [&str; 3] = ["fieldSelector", "watch", "continue"];

impl Server<'_> {
    pub(super) fn find(&self, target: &Target) -> Result<&Record, Status> {
        self.store.get(&target.key(target.name.unwrap_or_default())).ok_or_else(|| target.not_found())
    }

    pub(super) fn present(&self, target: &Target, record: &Record) -> Result<Value, Status> {
        let hub = target.codec().read_record(self.config, record)?;
        let mut object = target.codec().leave_hub(self.config, hub, Form::Wire)?;
        object.set(MANAGED_FIELDS, record.managers.to_json());
        Ok(object)
    }

    /// What a read of the target gives.
    pub(super) fn current(&self, target: &Target) -> Result<Value, Status> {
        match target.scaled() {
            Some(parent) => Ok(self.scale_of(target, parent, &self.current(parent)?)),
            None => self.present(target, self.find(target)?),
        }
    }

    pub(super) fn get(&self, target: &Target) -> Reply {
        Ok((200, self.current(target)?))
    }

    #[inline(never)]
    pub(super) fn list(&self, target: &Target, request: &Request) -> Reply {
        if let Some(option) =
            UNMODELLED_LIST_OPTIONS.iter().find(|option| request.parameter(option).is_some())
        {
            return Err(Status::not_modelled(&format!("the list option {option}")));
        }
        let prefix = target.key("");
        let selector = request.parameter("labelSelector").unwrap_or_default();
        let requirements = super::selector::parse(self.config, &selector)?;
        let items = self
            .store
            .below(&prefix)
            .into_iter()
            .filter(|(_, record)| {
                requirements.iter().all(|requirement| requirement.holds_for(&record.object))
            })
            .map(|(_, record)| self.present(target, record))
            .collect::<Result<Vec<_>, _>>()?;
        if request
            .parameter("limit")
            .and_then(|limit| limit.parse().ok())
            .is_some_and(|limit| (1..items.len()).contains(&limit))
        {
            return Err(Status::not_modelled("lists in several pages"));
        }
        let mut list = target.codec().list_of(items);
        list.set("metadata.resourceVersion", self.store.revision().to_string());
        Ok((200, list))
    }
}

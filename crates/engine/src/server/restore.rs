//! Puts an object into storage as it is, as the restore of a backup does. No real server has such a request.

use kubecompat_document::{Json, JsonMut};

use super::request::ResourceRequest;
use super::{MANAGED_FIELDS, Reply, Server};
use crate::ownership::Managers;

impl Server<'_> {
    #[inline(never)]
    pub(super) fn restore(&mut self, request: &ResourceRequest) -> Reply {
        let (target, mut object) = (&request.target, self.decode(request)?);
        self.default(target, &mut object)?;
        let managers = Managers::from_json(&object.remove(MANAGED_FIELDS)).unwrap_or_default();
        let mut hub = target.codec().to_hub(self.config, object);
        hub.remove("metadata.resourceVersion");
        hub.set("metadata.namespace", target.namespace);
        hub.set_default("metadata.uid", self.store.next_uid());
        hub.set_default("metadata.creationTimestamp", self.store.time_in(0));
        self.store.remove(&target.key(hub.text("metadata.name")));
        self.commit(request, hub, true, managers)
    }
}

//! What is on screen as a `Look`, and back.

use kubecompat_scenario::look::{Look, Only};
use kubecompat_scenario::question::{RawQuery, SchemaQuery};

use super::{DiscoveryOptions, ObjectFocus, PlanOptions, SchemaOptions, State, View};

impl State {
    /// Of the visible view alone.
    pub fn look(&self) -> Look {
        let (step, object) =
            ((!self.workspace.scenario.steps.is_empty()).then(|| self.chosen_step()), self.object);
        let mut look = Look { view: self.view, step, object, ..Look::default() };
        let path = |raw: &Option<RawQuery>| raw.as_ref().map(|raw| raw.path.clone());
        match self.view {
            View::Object => {
                look.read_as = self.read_as.clone();
                match &self.object_focus {
                    ObjectFocus::Automatic => {}
                    ObjectFocus::Stage(name) => look.stage = Some(name.clone()),
                    ObjectFocus::Reply => look.raw = Some("reply".into()),
                }
            }
            View::Discovery => {
                let DiscoveryOptions { filter, only, raw } = &self.discovery;
                (look.filter, look.only, look.raw) = (filter.clone(), *only, path(raw));
            }
            View::OpenApi => {
                let SchemaOptions { query, raw } = &self.schema;
                (look.api_version, look.field) = (query.api_version.clone(), query.target.clone());
                (look.filter, look.only, look.raw) =
                    (query.search.clone(), query.inert_only.then_some(Only::Inert), path(raw));
            }
            View::Releases if self.plan.shown => {
                let query = self.plan_query();
                look.plan = Some((query.from, query.to));
            }
            View::Releases => look.with_emulated = self.shows_emulated,
            View::Kubectl => {}
        }
        look
    }

    pub(super) fn look_at_schemas(&self) -> Look {
        Look { view: View::OpenApi, step: self.look().step, ..Look::default() }
    }

    /// The other views stay as they are.
    pub(super) fn look_at(&mut self, look: Look) {
        (self.step, self.object, self.has_typed) = (look.step, look.object, false);
        let raw = look.raw.clone().filter(|path| path.starts_with('/')).map(RawQuery::of);
        match look.view {
            View::Object => {
                let otherwise = if look.raw.is_some() { ObjectFocus::Reply } else { ObjectFocus::Automatic };
                (self.object_focus, self.read_as) =
                    (look.stage.map_or(otherwise, ObjectFocus::Stage), look.read_as);
            }
            View::Discovery => {
                self.discovery = DiscoveryOptions { filter: look.filter, only: look.only, raw }
            }
            View::OpenApi => {
                let query = SchemaQuery {
                    api_version: look.api_version,
                    search: look.filter,
                    inert_only: look.only == Some(Only::Inert),
                    target: look.field,
                    ..SchemaQuery::default()
                };
                self.schema = SchemaOptions { query, raw };
            }
            View::Releases => {
                let (from, to) = look.plan.unzip();
                (self.plan, self.shows_emulated) =
                    (PlanOptions { shown: from.is_some(), from, to }, look.with_emulated);
            }
            View::Kubectl => {}
        }
        self.show(look.view);
    }

    /// The other views go back to their defaults.
    pub(super) fn look_afresh(&mut self, look: Look) {
        View::ALL.into_iter().for_each(|view| self.look_at(Look { view, ..Look::default() }));
        self.followed = None;
        self.look_at(look);
    }
}

#[cfg(test)]
mod tests {
    use crate::model::testing::*;

    #[test]
    fn each_view_comes_back_from_its_address() {
        for look in [
            "view=object&object=2&stage=Stored&read-as=apps/v1,apps/v1beta2",
            "view=object&raw=reply",
            "view=discovery&search=cron%20job&only=not-served",
            "view=discovery&raw=/apis/apps/v1",
            "view=openapi&api=batch/v1&search=image&only=inert",
            "view=openapi&field=apps/v1/Deployment.spec",
            "view=releases&plan=1.30,1.25",
            "view=releases&emulated-versions=1",
        ] {
            let address = format!("#v=1&release=1.30&validation=Warn&{look}");
            assert_eq!(after([link(&address)]).address().to_fragment(), address);
        }
    }
}

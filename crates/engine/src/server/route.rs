//! From a path to what it names.

use std::sync::Arc;

use kubecompat_meta::{GroupVersion, Gvk, Status};

use super::codec::{Codec, Typed};
use super::{Running, openapi};
use crate::config::Config;
use crate::custom::{Crd, CustomResource};
use crate::kinds;
use crate::release::{Api, Resource};
use crate::schema::TypeId;
use crate::strategy::{Folder, Settings, Strategy};

pub enum Route<'a> {
    Version,
    Groups { core: bool },
    Group(&'a str),
    Resources(&'a Api),
    OpenApiIndex,
    OpenApi(&'a Api),
    Resource(Box<Target<'a>>),
    Unknown,
}

/// A collection of objects, or one of them.
#[derive(Clone)]
pub struct Target<'a> {
    pub api: &'a Api,
    pub resource: &'a Resource,
    pub namespace: Option<&'a str>,
    pub name: Option<&'a str>,
    is_stored: bool,
    typed: Typed,
    pub settings: Settings,
    kind: Kind<'a>,
    /// For a Scale, the object whose replicas it has.
    scaled: Option<Box<Self>>,
}

/// The pipelines do not tell the two apart. They see a strategy and a codec.
#[derive(Clone)]
enum Kind<'a> {
    BuiltIn(&'static dyn Strategy),
    Custom(CustomResource<'a>),
}

impl Target<'_> {
    pub fn strategy(&self) -> &dyn Strategy {
        match &self.kind {
            Kind::BuiltIn(strategy) => *strategy,
            Kind::Custom(resource) => resource,
        }
    }

    pub fn codec(&self) -> &dyn Codec {
        match &self.kind {
            Kind::BuiltIn(_) => &self.typed,
            Kind::Custom(resource) => resource,
        }
    }

    pub fn is_status(&self) -> bool {
        self.resource.subresource() == Some("status")
    }

    pub fn is_custom(&self) -> bool {
        matches!(self.kind, Kind::Custom(_))
    }

    pub fn scaled(&self) -> Option<&Self> {
        self.scaled.as_deref()
    }

    pub fn check_is_modelled(&self) -> Result<(), Status> {
        match self.resource.subresource() {
            Some("status") | None if self.is_stored => Ok(()),
            Some("scale") if self.gvk().group() == "autoscaling" => Ok(()),
            Some(subresource) => Err(Status::not_modelled(&format!("the {subresource} subresource"))),
            None => Err(Status::not_modelled(&format!(
                "{}, which the server answers without storing",
                self.gvk().kind
            ))),
        }
    }

    pub fn gvk(&self) -> &Gvk {
        &self.typed.gvk
    }

    pub fn group(&self) -> &str {
        &self.api.group_version.group
    }

    pub fn type_id(&self, config: &Config) -> Result<TypeId, Status> {
        super::convert::type_of(config, self.gvk())
    }

    /// The start of the keys of every namespace.
    pub fn folder(&self) -> String {
        match self.settings.folder {
            Folder::Plural => ["/registry/", self.resource.plural(), "/"].concat(),
            Folder::GroupAndPlural => ["/registry/", self.group(), "/", self.resource.plural(), "/"].concat(),
            Folder::Named(folder) => ["/registry/", folder, "/"].concat(),
        }
    }

    /// With an empty name, the start of the collection's keys.
    pub fn key(&self, name: &str) -> String {
        match self.namespace {
            Some(namespace) => [&self.folder(), namespace, "/", name].concat(),
            None => self.folder() + name,
        }
    }

    pub fn not_found(&self) -> Status {
        Status::not_found(self.group(), self.resource.plural(), self.name.unwrap_or_default())
    }

    pub fn conflict(&self, why: &str) -> Status {
        Status::conflict(self.group(), self.resource.plural(), self.name.unwrap_or_default(), why)
    }
}

pub fn storage_key(running: &Running, url: &str) -> Option<String> {
    let Ok(Route::Resource(target)) = resolve(running.config_at(url), &running.crds, url.split('?').next()?)
    else {
        return None;
    };
    Some(target.key(target.name?))
}

pub fn resolve<'a>(config: &'a Config, crds: &'a [Arc<Crd>], path: &'a str) -> Result<Route<'a>, Status> {
    let segments: Vec<&str> = path.split('/').filter(|segment| !segment.is_empty()).collect();
    let served = |group: &str, version: &str| {
        let wanted = GroupVersion::new(group, version);
        config.release.api(&wanted).filter(|_| config.served(&wanted).next().is_some())
    };
    let has_group = |group: &str| config.served_apis().any(|api| api.group_version.group == group);
    let (group, version, rest) = match segments.as_slice() {
        ["version"] => return Ok(Route::Version),
        [root @ ("api" | "apis")] => return Ok(Route::Groups { core: *root == "api" }),
        ["apis", group] if has_group(group) => return Ok(Route::Group(group)),
        ["openapi", "v2"] => return Err(Status::not_modelled("OpenAPI v2")),
        ["openapi", "v3", rest @ ..] if openapi::is_published(config) => {
            let api = match rest {
                [] => return Ok(Route::OpenApiIndex),
                ["api", version] => served("", version),
                ["apis", group, version] => served(group, version),
                _ => None,
            };
            return Ok(api.filter(|api| api.published).map_or(Route::Unknown, Route::OpenApi));
        }
        ["api", version, rest @ ..] => ("", *version, rest),
        ["apis", group, version, rest @ ..] if has_group(group) => (*group, *version, rest),
        _ => return Ok(Route::Unknown),
    };
    // CRDs leave what they do not serve to the server's last handler.
    let is_custom = config.release.custom_kinds.keys().any(|gvk| gvk.group() == group);
    let absent = || if is_custom { Ok(Route::Unknown) } else { Err(Status::no_such_resource()) };
    let Some(api) = served(group, version) else { return absent() };
    if rest.is_empty() {
        return Ok(Route::Resources(api));
    }
    let find = |rest: &[&'a str]| {
        let in_namespace = match rest {
            ["namespaces", namespace, rest @ ..] => target(config, crds, api, Some(namespace), rest),
            _ => None,
        };
        in_namespace.or_else(|| target(config, crds, api, None, rest))
    };
    let Some(target) = find(rest) else {
        let owner = rest
            .split_last()
            .and_then(|(_, owner)| find(owner))
            .filter(|owner| is_custom && owner.name.is_some());
        return owner.map_or_else(absent, |owner| Err(owner.not_found()));
    };
    Ok(Route::Resource(Box::new(target)))
}

fn target<'a>(
    config: &'a Config,
    crds: &'a [Arc<Crd>],
    api: &'a Api,
    namespace: Option<&'a str>,
    segments: &[&'a str],
) -> Option<Target<'a>> {
    let (plural, name, subresource) = match *segments {
        [plural] => (plural, None, None),
        [plural, name] => (plural, Some(name), None),
        [plural, name, subresource] => (plural, Some(name), Some(subresource)),
        _ => return None,
    };
    let find =
        |subresource| config.served(&api.group_version).find(|resource| resource.is(plural, subresource));
    let main = find(None)?;
    let resource = if subresource.is_some() { find(subresource)? } else { main };
    let fits_scope =
        if main.listing.namespaced { namespace.is_some() || name.is_none() } else { namespace.is_none() };
    let stored_as = config.storage_version(main).map(|version| version.with_kind(&main.listing.kind));
    let GroupVersion { group, version } = &api.group_version;
    let crd = crds.iter().find(|crd| crd.plural() == plural && crd.group == *group);
    let gvk = api.kind_of(resource);
    let scaled = segments.strip_suffix(&["scale"]).filter(|_| subresource.is_some());
    let scaled = scaled.and_then(|parent| target(config, crds, api, namespace, parent)).map(Box::new);
    let (settings, kind) = match crd
        .filter(|_| scaled.is_none())
        .and_then(|crd| Some(CustomResource { crd, version: crd.version(version)? }))
    {
        Some(custom) => (custom.settings(config, &gvk), Kind::Custom(custom)),
        None => {
            let strategy = kinds::strategy_of(&gvk);
            (strategy.settings(config, &gvk), Kind::BuiltIn(strategy))
        }
    };
    let (is_stored, typed) =
        (stored_as.is_some(), Typed { stored_as: stored_as.unwrap_or_else(|| gvk.clone()), gvk });
    fits_scope.then_some(Target { api, resource, namespace, name, is_stored, typed, settings, kind, scaled })
}

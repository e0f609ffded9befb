//! The user's schema files, read once whatever server they go to.

use std::cell::OnceCell;
use std::rc::Rc;
use std::sync::Arc;

use kubecompat_document::{Content, Document, Json, Node, Span, SyntaxError, shell};
use kubecompat_engine::custom::lifecycle::{Lifecycle, is_lifecycle};
use kubecompat_engine::release::Release;
use kubecompat_meta::Path;
use kubecompat_meta::text::is_same_but_for_a_slip;
use kubecompat_scenario::manifest;
use kubecompat_scenario::positions::{Marks, Positions};
use kubecompat_scenario::schemas::SchemaFile;
use serde_json::Value;

/// Of all files together. A browser gives a module only so much memory.
const MAX_SCHEMA_BYTES: usize = if cfg!(target_arch = "wasm32") { 32 << 20 } else { isize::MAX as usize };

#[derive(Default)]
pub struct Library {
    pub files: Vec<Rc<File>>,
    /// In the order of the files.
    pub crds: Vec<Source>,
    /// Those of lifecycles, each with the index of its file.
    pub errors: Vec<(usize, SyntaxError)>,
}

pub struct File {
    pub source: SchemaFile,
    pub content: Result<Holdings, SyntaxError>,
    marks: OnceCell<Marks>,
}

#[derive(Default)]
pub struct Holdings {
    pub crds: Vec<Arc<Document>>,
    pub lifecycles: Vec<Arc<Document>>,
    /// Objects of other kinds, as an operator's installer has many.
    pub others: usize,
    /// The objects of a cluster dump that is too large for the manifest.
    pub stored: Vec<Document>,
    pub release: Option<Arc<Release>>,
}

/// A document, and the index of its file.
#[derive(Clone)]
pub struct Place {
    pub file: usize,
    pub document: Arc<Document>,
}

pub struct Source {
    pub name: String,
    pub place: Place,
    pub lifecycle: Option<(Arc<Lifecycle>, Place)>,
}

impl Library {
    /// A file that has not changed is not read again.
    pub fn updated(&self, sources: &[SchemaFile]) -> Self {
        let mut bytes = 0;
        let file = |source: &SchemaFile| {
            bytes += source.text.len();
            let known = self.files.iter().find(|file| file.source == *source && file.content.is_ok());
            known.filter(|_| bytes <= MAX_SCHEMA_BYTES).cloned().unwrap_or_else(|| {
                let too_large = format!("With this file the schemas exceed {} MiB.", MAX_SCHEMA_BYTES >> 20);
                let content = if bytes > MAX_SCHEMA_BYTES {
                    Err(SyntaxError::new(too_large, Span::default()))
                } else {
                    read(&source.text)
                };
                Rc::new(File { source: source.clone(), content, marks: OnceCell::new() })
            })
        };
        let mut library = Self { files: sources.iter().map(file).collect(), ..Self::default() };
        let name = |place: &Place| place.document.root.text_at(&["metadata", "name"]).to_string();
        let source = |place| Source { name: name(&place), place, lifecycle: None };
        library.crds = library.places(|holdings| &holdings.crds).into_iter().map(source).collect();
        for place in library.places(|holdings| &holdings.lifecycles) {
            let file = place.file;
            library.bind(place).unwrap_or_else(|error| library.errors.push((file, error)));
        }
        library
    }

    fn places(&self, of: fn(&Holdings) -> &Vec<Arc<Document>>) -> Vec<Place> {
        let readable = self
            .files
            .iter()
            .enumerate()
            .filter_map(|(file, read)| Some((file, read.content.as_ref().ok()?)));
        readable
            .flat_map(|(file, holdings)| {
                of(holdings).iter().map(move |document| Place { file, document: Arc::clone(document) })
            })
            .collect()
    }

    /// A lifecycle belongs to the last CRD of its name that is in its own file or an earlier one,
    /// and failing that to the first.
    #[inline(never)]
    fn bind(&mut self, place: Place) -> Result<(), SyntaxError> {
        let root = &place.document.root;
        let is_named = |source: &Source| source.name == root.text_at(&["definition"]);
        let earlier =
            self.crds.iter().rposition(|source| is_named(source) && source.place.file <= place.file);
        let index = earlier.or_else(|| self.crds.iter().position(is_named));
        let defined =
            index.and_then(|index| self.crds.get(index)).map(|source| versions(&source.place.document.root));
        let text = self.files.get(place.file).map_or("", |file| &file.source.text);
        let lifecycle = Lifecycle::parse(text, root, defined.as_deref())?;

        let error = |key, message: &str| Err(SyntaxError::new(message, root.locate(&Path::parse(key)).0));
        let others = self.crds.iter().filter(|source| !is_named(source));
        let mut others = others.filter_map(|source| source.lifecycle.as_ref()).map(|(other, _)| other);
        if others.any(|other| other.component == lifecycle.component && other.releases != lifecycle.releases)
        {
            return error("releases", "Another lifecycle gives this component other releases.");
        }
        match index.and_then(|index| self.crds.get_mut(index)) {
            Some(source) if source.lifecycle.is_none() => {
                source.lifecycle = Some((Arc::new(lifecycle), place.clone()))
            }
            _ => return error("definition", "This CRD already has a lifecycle."),
        }
        Ok(())
    }

    /// The next revision of a CRD, which is served in its place.
    pub fn successor(&self, index: usize) -> Option<&Source> {
        let name = &self.crds.get(index)?.name;
        self.crds.iter().skip(index + 1).find(|later| later.name == *name)
    }

    pub fn served(&self) -> impl Iterator<Item = &Source> {
        self.crds
            .iter()
            .enumerate()
            .filter(|(index, _)| self.successor(*index).is_none())
            .map(|(_, source)| source)
    }

    /// Each is named by its full version, so that it stands beside the recorded release of its minor.
    pub fn releases(&self) -> impl DoubleEndedIterator<Item = (&str, &Arc<Release>)> {
        let loaded = self.files.iter().filter_map(|file| file.content.as_ref().ok()?.release.as_ref());
        loaded.map(|release| (release.binary.version_info.text("gitVersion"), release))
    }

    pub fn positions(&self, file: usize) -> Positions<'_> {
        match self.files.get(file).map(Rc::as_ref) {
            Some(File { source: SchemaFile { text, .. }, marks, .. }) => {
                Positions::with_marks(text, marks.get_or_init(|| Marks::of(text)).clone())
            }
            None => Positions::new(""),
        }
    }
}

/// With the schema that v1beta1 may state once for all.
fn versions(crd: &Node) -> Vec<Value> {
    let spec = crd.get("spec").map(Node::to_value).unwrap_or_default();
    let own_or_shared = |version: &Value| {
        let schema = if version.has("schema") { version.at("schema") } else { spec.at("validation") };
        serde_json::json!({"name": version.at("name"), "schema": schema})
    };
    spec.items("versions").iter().map(own_or_shared).collect()
}

#[inline(never)]
fn read(text: &str) -> Result<Holdings, SyntaxError> {
    let json = text.trim_start_matches('\u{feff}').trim_start();
    if json.starts_with('{')
        && ["\"format\"", "\"binary\"", "\"versionInfo\""].iter().all(|key| json.contains(key))
    {
        let release = Release::parse(json).map_err(|error| error.to_string()).and_then(with_plain_names);
        let release = release.map_err(|why| SyntaxError::new(why, Span::default()))?;
        return Ok(Holdings { release: Some(Arc::new(release)), ..Holdings::default() });
    }
    let mut holdings = Holdings::default();
    for mut document in manifest::objects(text)? {
        let kind = document.root.text_at(&["kind"]);
        if is_lifecycle(&document.root) {
            holdings.lifecycles.push(Arc::new(document));
        } else if kind == "CustomResourceDefinition" {
            forget_revision(&mut document.root);
            holdings.crds.push(Arc::new(document));
        } else if text.len() > manifest::MAX_EDITOR_BYTES && manifest::is_from_a_server(&document) {
            holdings.stored.push(document);
        } else if is_near_miss(&document.root) {
            let message = format!(
                "kind: {kind} is neither Lifecycle nor CustomResourceDefinition. Kinds are spelled exactly."
            );
            return Err(SyntaxError::new(message, document.root.locate(&Path::parse("kind")).0));
        } else {
            holdings.others += 1;
        }
    }
    Ok(holdings)
}

/// Passed over in silence, it would leave its objects unchecked or their gates on.
fn is_near_miss(root: &Node) -> bool {
    let (kind, api_version) = (root.text_at(&["kind"]).to_ascii_lowercase(), root.text_at(&["apiVersion"]));
    let is_like = |own: &str| kind == own || is_same_but_for_a_slip(&kind, own);
    is_like("lifecycle") && api_version.is_empty()
        || is_like("customresourcedefinition") && api_version.starts_with("apiextensions.k8s.io/")
}

/// A link may bring a release file, and its names go into commands that are offered for copying.
fn with_plain_names(release: Release) -> Result<Release, String> {
    for api in &release.apis {
        let resources = api.resources.iter().map(|resource| resource.name().to_string());
        let mut names = resources.chain([api.group_version.to_string()]);
        if let Some(odd) = names.find(|name| shell::quote(name) != *name) {
            return Err(format!("this is not a release file: no API is named {odd:?}"));
        }
    }
    Ok(release)
}

/// One that was copied from a cluster has a resource version, which kubectl too leaves out of a create.
fn forget_revision(root: &mut Node) {
    let Content::Map(entries) = &mut root.content else { return };
    for metadata in entries.iter_mut().filter(|entry| entry.key == "metadata") {
        if let Content::Map(fields) = &mut metadata.value.content {
            fields.retain(|field| field.key != "resourceVersion");
        }
    }
}

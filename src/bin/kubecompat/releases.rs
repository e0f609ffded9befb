//! The release data that the command line carries inside.

use std::collections::BTreeMap;
use std::rc::Rc;

use include_dir::{Dir, include_dir};
use kubecompat::engine::release::{Release, history};

static FILES: Dir = include_dir!("$CARGO_MANIFEST_DIR/www/releases");

/// Oldest first.
pub fn recorded() -> Vec<String> {
    history::recorded().releases.iter().map(ToString::to_string).collect()
}

pub fn json(version: &str) -> Result<&'static str, String> {
    let recorded = recorded();
    let file =
        FILES.get_file(format!("{version}.json")).filter(|_| recorded.iter().any(|known| known == version));
    file.and_then(|file| file.contents_utf8())
        .ok_or_else(|| format!("release {version} is not recorded; there are {}", recorded.join(", ")))
}

/// Each release is parsed when it is first used.
#[derive(Default)]
pub struct Embedded(BTreeMap<String, Rc<Release>>);

impl Embedded {
    pub fn get(&mut self, version: &str) -> Result<Rc<Release>, String> {
        if let Some(release) = self.0.get(version) {
            return Ok(Rc::clone(release));
        }
        let release = Rc::new(Release::parse(json(version)?)?);
        self.0.insert(version.into(), Rc::clone(&release));
        Ok(release)
    }
}

//! The release data that the command line carries inside, and a release file that is given to it.

use std::collections::BTreeMap;
use std::io;
use std::path::Path;
use std::rc::Rc;

use include_dir::{Dir, include_dir};
use kubecompat::engine::release::Release;
use kubecompat::scenario::offered;

static FILES: Dir = include_dir!("$CARGO_MANIFEST_DIR/www/releases");

pub fn json(version: &str) -> Result<&'static str, String> {
    let is_offered = offered::all().iter().any(|release| release.version == version);
    let file = FILES.get_file(format!("{version}.json")).filter(|_| is_offered);
    file.and_then(|file| file.contents_utf8())
        .ok_or_else(|| format!("release {version} is not recorded; {}", offered::nearest(version)))
}

/// The text of a release file, and what it holds.
pub fn read(path: &Path) -> io::Result<(String, Release)> {
    let text = crate::input::read_whole(path)?.text;
    let release =
        Release::parse(&text).map_err(|why| io::Error::other(format!("{}: {why}", path.display())))?;
    Ok((text, release))
}

/// Each release is parsed when it is first used.
#[derive(Default)]
pub struct Embedded(BTreeMap<String, Rc<Release>>);

impl Embedded {
    /// It stands in for any embedded release of its version.
    pub fn add(&mut self, release: Release) {
        self.0.insert(release.version.to_string(), Rc::new(release));
    }

    pub fn get(&mut self, version: &str) -> Result<Rc<Release>, String> {
        if let Some(release) = self.0.get(version) {
            return Ok(Rc::clone(release));
        }
        let release = Rc::new(Release::parse(json(version)?)?);
        self.0.insert(version.into(), Rc::clone(&release));
        Ok(release)
    }
}

//! The release data that the command line carries inside, and a release file that is given to it.

use std::collections::BTreeMap;
use std::io;
use std::path::Path;
use std::sync::Arc;

use kubecompat_engine::release::Release;
use kubecompat_scenario::offered;

pub fn json(version: &str) -> io::Result<&'static str> {
    kubecompat_releases::file(version).ok_or_else(|| io::Error::other(offered::not_recorded(version)))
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
pub struct Embedded(BTreeMap<String, Arc<Release>>);

impl Embedded {
    /// It stands in for any embedded release of its version.
    pub fn add(&mut self, release: Release) {
        self.0.insert(release.version.to_string(), Arc::new(release));
    }

    pub fn get(&mut self, version: &str) -> Option<Arc<Release>> {
        if let Some(release) = self.0.get(version) {
            return Some(Arc::clone(release));
        }
        let release = Arc::new(Release::parse(kubecompat_releases::file(version)?).ok()?);
        self.0.insert(version.into(), Arc::clone(&release));
        Some(release)
    }
}

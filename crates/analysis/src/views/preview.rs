//! How the table and the planner mark a release that no real server has confirmed.

use kubecompat_engine::release::Release;

/// Such as "1.37 (preview)". `title` names a server of that binary.
pub fn labelled(title: &str, release: &Release) -> String {
    if release.is_preview() { format!("{title} (preview)") } else { title.into() }
}

//! A binary's admission plugins, which its help lists with the default ones in their order.

use anyhow::{Context, Result};
use kubecompat_engine::release::format::AdmissionPlugins;

pub fn plugins_in(help: &str) -> Result<AdmissionPlugins> {
    let (_, text) =
        help.split_once("default enabled ones (").context("its help names no admission plugins")?;
    let list = |text: &str, end: &str| -> Vec<String> {
        let names = text.split(end).next().unwrap_or_default().split(", ");
        // A fork's own plugins have a domain.
        names.filter(|name| !name.contains('/')).map(String::from).collect()
    };
    let (_, all) = text.split_once("admission plugins: ").context("its help lists no admission plugins")?;
    let (defaults, mut others) = (list(text, ")"), list(all, ". "));
    others.retain(|name| !defaults.contains(name));
    Ok(AdmissionPlugins { defaults, others })
}

#[cfg(test)]
mod tests {
    #[test]
    fn the_defaults_keep_their_order() {
        let help = "... default enabled ones (B, A). List of admission plugins: A, B, C, x.io/D. More.";
        let plugins = super::plugins_in(help).unwrap();
        assert_eq!((plugins.defaults.join(" "), plugins.others.join(" ")), ("B A".into(), "C".into()));
    }
}

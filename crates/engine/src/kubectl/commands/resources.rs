//! `kubectl api-resources` and `kubectl api-versions`.

use std::collections::{BTreeMap, BTreeSet};

use kubecompat_document::Json;

use super::{Arguments, Attempt, Failure, Session, since};
use crate::kubectl::catalog::Resource;

pub fn versions(session: &mut Session, arguments: &Arguments) -> Attempt {
    arguments.refuse_words("unexpected arguments")?;
    let (catalog, _) = session.discover_groups()?;
    let names: BTreeSet<String> = catalog.versions.iter().map(ToString::to_string).collect();
    names.iter().for_each(|name| session.say(name));
    Ok(())
}

fn is_selected(arguments: &Arguments, resource: &Resource) -> bool {
    let has_all = |list: &str| {
        let mut wanted = arguments.all(list).flat_map(|names| names.split_terminator(','));
        wanted.all(|name| resource.entry.texts(list).any(|own| own == name))
    };
    arguments.text("api-group").is_none_or(|group| group == resource.gvk.group())
        && arguments.text("namespaced").is_none_or(|wanted| (wanted == "true") == resource.namespaced)
        && !resource.entry.lacks("verbs")
        && has_all("verbs")
        && has_all("categories")
}

pub fn resources(session: &mut Session, arguments: &Arguments) -> Attempt {
    arguments.refuse_words("unexpected arguments")?;
    let (format, order) =
        (arguments.text("output").unwrap_or_default(), arguments.text("sort-by").unwrap_or_default());
    if !["", "wide", "name"].contains(&format) {
        return Err(Failure::not_modelled(&format!("api-resources -o {format}; it has wide and name")));
    } else if !["", "name", "kind"].contains(&order) {
        return Err("--sort-by accepts only name or kind".into());
    }
    let (catalog, mut sorted) = (session.catalog()?, BTreeMap::new());
    for resource in catalog.preferred().filter(|resource| is_selected(arguments, resource)) {
        let first = match order {
            "name" => "",
            "kind" => &resource.gvk.kind,
            _ => resource.gvk.group(),
        };
        sorted.insert(format!("{first} {} {:04}", resource.plural, sorted.len()), resource);
    }
    if format == "name" {
        sorted.values().for_each(|resource| session.say(&resource.with_group(&resource.plural)));
        return Ok(());
    }
    let (shows_version, shows_categories) =
        (session.has(since::API_VERSION_COLUMN), session.has(since::CATEGORIES_COLUMN));
    let row = |resource: &Resource| {
        let joined = |list, separator| resource.entry.texts(list).collect::<Vec<_>>().join(separator);
        vec![
            resource.plural.clone(),
            joined("shortNames", ","),
            if shows_version { resource.gvk.group_version.to_string() } else { resource.gvk.group().into() },
            resource.namespaced.to_string(),
            resource.gvk.kind.clone(),
            if shows_categories { joined("verbs", ",") } else { format!("[{}]", joined("verbs", " ")) },
            joined("categories", ","),
        ]
    };
    let header = [
        "NAME",
        "SHORTNAMES",
        if shows_version { "APIVERSION" } else { "APIGROUP" },
        "NAMESPACED",
        "KIND",
        "VERBS",
        "CATEGORIES",
    ];
    let header = (!arguments.is_on("no-headers")).then(|| header.map(String::from).into());
    let mut rows: Vec<Vec<String>> =
        header.into_iter().chain(sorted.values().map(|resource| row(resource))).collect();
    let columns = if format == "wide" { 6 + usize::from(shows_categories) } else { 5 };
    rows.iter_mut().for_each(|row| row.truncate(columns));
    session.print_table(&rows);
    session.note("Each resource is listed once, in the first version of its group that has it. api-versions lists them all.");
    Ok(())
}

//! `kubectl get`.

use kubecompat_document::{Json, JsonMut};
use serde_json::Value;

use super::{Arguments, Attempt, Failure, Format, Session, Target, since};
use crate::kubectl::print;
use crate::server::JSON;
use crate::server::table::{INCOMPLETE, MEDIA_TYPE};
use crate::strategy::joined;

/// Every real server has these, and ours starts without.
const SYSTEM_NAMESPACES: [&str; 4] = ["default", "kube-node-lease", "kube-public", "kube-system"];

/// The objects that the arguments or standard input name, and the failures of those that could not be read.
pub fn targets(session: &mut Session, arguments: &Arguments) -> Attempt<(Vec<Target>, Option<Failure>)> {
    if !arguments.reads_input()? {
        return Ok((session.named_targets(arguments)?, None));
    } else if !arguments.words.is_empty() {
        return Err(
            "when paths, URLs, or stdin is provided as input, you may not specify resource arguments as well"
                .into(),
        );
    }
    let mut targets = Vec::new();
    let read = session.visit_input(arguments.namespace(), &|_, _| Ok(()), &mut |_, target| {
        targets.push(target);
        Ok(())
    });
    Ok((targets, read.err()))
}

/// One object, or those of a collection.
pub fn fetch(session: &mut Session, arguments: &Arguments, target: &Target) -> Attempt<Vec<Value>> {
    let reply = request(session, arguments, target, JSON)?;
    if target.name.is_some() {
        return Ok(vec![reply]);
    }
    let mut items = reply.items("items").to_vec();
    for item in &mut items {
        item.set("apiVersion", reply.text("apiVersion"));
        item.set("kind", target.resource.gvk.kind.as_str());
    }
    Ok(items)
}

fn request(session: &mut Session, arguments: &Arguments, target: &Target, accept: &str) -> Attempt<Value> {
    session.source = target.source;
    let (selector, is_list) = (arguments.text("selector").unwrap_or_default(), target.name.is_none());
    if !is_list && !selector.is_empty() {
        return Err("name cannot be provided when a selector is specified".into());
    }
    let query = super::query(&[("labelSelector", selector, !selector.is_empty()), ("limit", "500", is_list)]);
    let why = if is_list { "to list the objects" } else { "to read the object" };
    let failure = match session.get(&(target.url()? + &query), accept, why) {
        Err(failure) if failure.is_not_found() && target.name.is_some() => failure,
        other => return other,
    };
    if target.namespace.is_empty() || SYSTEM_NAMESPACES.contains(&target.namespace.as_str()) {
        return Err(failure);
    }
    let url = format!("/api/v1/namespaces/{}", target.namespace);
    let probed = session.get(&url, JSON, "to learn whether the namespace is what is missing");
    Err(probed.err().filter(Failure::is_not_found).unwrap_or(failure))
}

pub fn run(session: &mut Session, arguments: &Arguments) -> Attempt {
    let format = Format::from(session, arguments)?;
    if arguments.words.is_empty() && !arguments.reads_input()? {
        session.complain("You must specify the type of resource to get. Use \"kubectl api-resources\" for a complete list of supported resources.\n");
        return Err(Failure::usage(
            "get",
            "Required resource not specified.\nUse \"kubectl explain <resource>\" for a detailed description of that resource (e.g. kubectl explain pods).",
        ));
    }
    let (targets, unread) = targets(session, arguments)?;
    let (mut failures, mut found, mut tables) = (Vec::new(), Vec::new(), Vec::new());
    for target in &targets {
        let fetched = match format {
            Format::Plain | Format::Wide => {
                request(session, arguments, target, MEDIA_TYPE).map(|table| tables.push((target, table)))
            }
            _ => fetch(session, arguments, target).map(|objects| found.extend(objects)),
        };
        failures.extend(
            fetched.err().filter(|failure| !(failure.is_not_found() && arguments.is_on("ignore-not-found"))),
        );
    }
    failures.extend(unread);
    let is_single = matches!(targets.as_slice(), [only] if only.name.is_some() && only.source.is_none());
    match format {
        Format::Plain | Format::Wide => {
            print_tables(session, arguments, format, &tables, failures.is_empty())
        }
        _ if is_single || format == Format::Name => {
            found.iter().for_each(|object| session.print(format, object, ""))
        }
        _ if found.is_empty() && arguments.is_on("ignore-not-found") => {}
        _ => {
            let mut list = print::list(found);
            list.set("metadata.resourceVersion", "");
            list.set("metadata.selfLink", (!session.has(since::NO_SELF_LINK)).then_some(""));
            session.print(format, &list, "");
        }
    }
    Failure::of_all(failures)
}

fn print_tables(
    session: &mut Session,
    arguments: &Arguments,
    format: Format,
    tables: &[(&Target, Value)],
    all_went_well: bool,
) {
    let groups: Vec<_> = tables.chunk_by(|(a, _), (b, _)| a.resource.gvk == b.resource.gvk).collect();
    let (everywhere, has_headers) = (arguments.is_on("all-namespaces"), !arguments.is_on("no-headers"));
    for group in &groups {
        let Some((Target { resource, .. }, first)) = group.first() else { continue };
        let line = |namespace: &str, cells: Vec<String>| {
            (everywhere && resource.namespaced)
                .then(|| namespace.to_string())
                .into_iter()
                .chain(cells)
                .collect::<Vec<_>>()
        };
        let prefix = if groups.len() > 1 { resource.label() + "/" } else { String::new() };
        let columns = first
            .items("columnDefinitions")
            .iter()
            .filter(|column| format == Format::Wide || column.int("priority") == 0);
        let shows_labels = arguments.is_on("show-labels");
        let row = |row: &Value| {
            let cell = |(index, cell)| format!("{}{cell}", if index == 0 { &prefix } else { "" });
            let labels =
                row.entries("object.metadata.labels").map(|(key, value)| format!("{key}={}", value.text("")));
            let cells = row.texts("cells").take(columns.clone().count()).enumerate().map(cell);
            line(
                row.text("object.metadata.namespace"),
                cells.chain(shows_labels.then(|| joined(labels, "<none>"))).collect(),
            )
        };
        let mut rows: Vec<_> = group.iter().flat_map(|(_, table)| table.items("rows")).map(row).collect();
        if rows.is_empty() {
            continue;
        }
        if has_headers {
            let names = columns
                .map(|column| column.text("name").to_ascii_uppercase())
                .chain(shows_labels.then(|| "LABELS".into()));
            rows.insert(0, line("NAMESPACE", names.collect()));
            if !session.outcome.stdout.is_empty() {
                session.say("");
            }
        }
        session.print_table(&rows);
        if first.is_true(INCOMPLETE) {
            session.note(format!("The columns of {} are not modelled: a real server shows others beside NAME and AGE. -o yaml shows all.", resource.plural));
        }
    }
    if session.outcome.stdout.is_empty() && all_went_well && !arguments.is_on("ignore-not-found") {
        let is_scoped = !session.has(since::EMPTY_LIST_KNOWS_SCOPE)
            || tables.iter().all(|(target, _)| target.resource.namespaced);
        session.complain(&if is_scoped && !everywhere {
            format!("No resources found in {} namespace.", arguments.namespace().unwrap_or("default"))
        } else {
            "No resources found".into()
        });
    }
}

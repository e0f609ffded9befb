//! `kubecompat diff`.

use std::io;
use std::path::PathBuf;

use kubecompat_analysis::check::never_modelled;
use kubecompat_analysis::upgrade::{self, Change, Object};
use serde_json::json;

use crate::input::Loaded;
use crate::output::{Entry, Format, Printer, Style, Tally};
use crate::{CommandResult, policy, schemas, server};

pub const EXAMPLES: &str = "\
Examples:
  kubecompat diff <(helm template shop ./chart-1.4) <(helm template shop ./chart-1.5)
  helm get manifest shop | kubecompat diff --server-side - rendered/";

const CHANGES: [Change; 5] =
    [Change::Added, Change::Changed, Change::Unchanged, Change::Recreated, Change::Removed];

#[derive(clap::Args)]
pub struct Options {
    /// The render that is installed: a file, a directory, or - for standard input
    old: PathBuf,
    /// The render to apply over it
    new: PathBuf,
    /// Apply on the server, as Flux and Helm 4 do
    #[arg(long)]
    server_side: bool,
    /// The form of the report
    #[arg(short, long, value_name = "FORMAT", default_value = "text")]
    output: Format,
    #[command(flatten)]
    schemas: schemas::Options,
    #[command(flatten)]
    server: server::Options,
    #[command(flatten)]
    policy: policy::Options,
}

fn with_texts(render: &Loaded) -> Vec<Object<'_>> {
    render.objects().map(|(document, part)| (document, part.text.as_str())).collect()
}

pub fn run(options: &Options) -> CommandResult {
    let (policy, cluster) = (&options.policy.load()?, options.schemas.read()?.start(&options.server)?);
    let never_modelled = never_modelled(cluster.base());
    let read = |path: &PathBuf| {
        let render = Loaded::read(std::slice::from_ref(path), cluster.base(), policy)?;
        // A render that failed upstream in a pipe is empty, and would pass as a first install.
        if render.objects().next().is_none() && render.skipped.is_empty() {
            return Err(io::Error::other(format!("{} holds no object", path.display())));
        }
        Ok(render)
    };
    let (old, new) = (read(&options.old)?, read(&options.new)?);
    let upgrade = upgrade::compare(cluster, &with_texts(&old), &with_texts(&new), options.server_side);

    let (style, mut tally) = (Style::of_stdout(options.output), Tally::default());
    for ((document, part), (change, checked)) in new.objects().zip(&upgrade.applied) {
        let mut places = part.places();
        let mut entry = Entry::of_object(document, part, &mut places);
        entry.add(checked, None, policy, &mut places);
        entry.event = (*change == Change::Added).then(|| change.word());
        entry.members.insert("change".into(), change.word().into());
        tally.add_checked(style, entry, std::slice::from_ref(checked));
    }
    for (_, (document, part)) in
        old.objects().enumerate().filter(|(index, _)| upgrade.removed.binary_search(index).is_ok())
    {
        let mut entry = Entry {
            event: Some(Change::Removed.word()),
            ..Entry::of_object(document, part, &mut part.places())
        };
        entry.members.insert("change".into(), Change::Removed.word().into());
        tally.add(style, &entry);
    }
    let mut printer = Printer::new(style, &[("server", options.server.to_json())]);
    printer.print(&tally.text)?;
    tally.skipped = old.skipped.into_iter().chain(new.skipped).collect();
    let mut summary = tally.summary_of_objects(&options.server.title(), &never_modelled, policy);
    let counts = CHANGES.map(|change| match change {
        Change::Removed => (change.word(), upgrade.removed.len()),
        _ => (change.word(), upgrade.applied.iter().filter(|(own, _)| *own == change).count()),
    });
    let words: Vec<String> = counts
        .iter()
        .filter(|(_, count)| *count > 0)
        .map(|(word, count)| format!("{count} {word}"))
        .collect();
    let manner = if options.server_side { "on the server" } else { "by kubectl" };
    summary.notes.insert(0, format!("Applied {manner} over the old render: {}.", words.join(", ")));
    summary
        .members
        .insert("changes".into(), json!(counts.into_iter().collect::<std::collections::BTreeMap<_, _>>()));
    printer.finish(&summary)?;
    Ok(tally.exit())
}

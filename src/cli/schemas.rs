//! `--crd`: the definitions that a server starts with.

use std::io;
use std::path::PathBuf;

use kubecompat_analysis::check::DEFINITION;
use kubecompat_engine::cluster::Cluster;
use kubecompat_scenario::diagnostic::Severity;
use kubecompat_scenario::positions::Positions;
use kubecompat_scenario::schemas::SchemaFile;

use crate::input::{Input, Part, Place};
use crate::output::Style;
use crate::policy::Policy;
use crate::{server, terminal};

#[derive(clap::Args)]
#[group(id = "schemas")]
pub struct Options {
    /// CustomResourceDefinitions to serve: a file or a directory. May be repeated
    #[arg(long, value_name = "PATH")]
    crd: Vec<PathBuf>,
}

pub struct Schemas {
    /// Each path that was named, with its files.
    named: Vec<(Place, Vec<Part>)>,
}

pub fn as_file(part: &Part) -> SchemaFile {
    SchemaFile { name: part.start.file.to_string(), text: part.text.as_str().into() }
}

impl Options {
    pub fn read(&self) -> io::Result<Schemas> {
        let read = |path: &PathBuf| {
            let files = Input::gather(std::slice::from_ref(path), &Policy::default()).whole_files()?;
            Ok((Place::of_file(&path.to_string_lossy().into()), files))
        };
        Ok(Schemas { named: self.crd.iter().map(read).collect::<io::Result<_>>()? })
    }
}

impl Schemas {
    pub fn files(&self) -> Vec<SchemaFile> {
        self.named.iter().flat_map(|(_, parts)| parts).map(as_file).collect()
    }

    /// `None` if a path has given no file, or a file plainly has no CRD.
    pub fn texts(&self) -> Option<impl Iterator<Item = &Part> + Send> {
        let is_filled =
            |parts: &[Part]| !parts.is_empty() && parts.iter().all(|part| part.text.contains(DEFINITION));
        let all = self.named.iter().flat_map(|(_, parts)| parts);
        self.named.iter().all(|(_, parts)| is_filled(parts)).then_some(all)
    }

    pub fn start(&self, options: &server::Options) -> io::Result<Cluster> {
        self.install(options.start(&[])?, options)
    }

    /// Without a CRD its objects would pass as not checked, so one that is refused ends the run.
    pub fn install(&self, mut server: server::Server, options: &server::Options) -> io::Result<Cluster> {
        server.analyzer.servers.use_schemas(&self.files());
        let (report, mut are_sound) = (server.analyzer.servers.schemas_findings(&options.setup()), true);
        let mut tell = |place: &Place, is_error, message: &str| {
            terminal::to_stderr(&Style::of_stderr().line(
                place,
                if is_error { "error" } else { "warning" },
                message,
            ));
            are_sound &= !is_error;
        };
        let mut reports = report.files.iter();
        for (named, parts) in &self.named {
            let mut is_idle = true;
            for (part, file) in parts.iter().zip(&mut reports) {
                let is_empty = part.text.trim().is_empty();
                if is_empty {
                    tell(&Place::of_file(&part.start.file), true, "the file is empty");
                }
                let (positions, mut places) = (Positions::new(&part.text), part.places());
                for problem in &file.problems {
                    let place = places.of(positions.offset_of(problem.location.from));
                    tell(&place, problem.severity == Severity::Error, &problem.message);
                }
                is_idle &= !file.defines_something && !is_empty && file.problems.is_empty();
            }
            if is_idle {
                tell(named, false, "--crd finds no CustomResourceDefinition and no lifecycle here");
            }
        }
        let cluster = server.analyzer.servers.start(&options.setup()).and_then(Result::ok);
        cluster
            .filter(|_| are_sound)
            .ok_or_else(|| io::Error::other("nothing is checked until the errors in --crd are mended"))
    }
}

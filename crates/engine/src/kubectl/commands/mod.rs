//! One module a command, and the options that those which write have in common.

mod apply;
mod create;
mod delete;
mod diff;
mod explain;
mod get;
mod patch;
mod resources;
mod server_side;

use kubecompat_document::Json;
use kubecompat_meta::text::parse_bool;
use serde_json::Value;

use super::arguments::Arguments;
use super::failure::{Attempt, Failure};
use super::input::Visitor;
use super::names::Target;
use super::openapi::V2;
use super::print::Format;
use super::session::Session;
use super::validation::Validate;
use super::{OLDEST_CLIENT, newest_client, since};

pub fn run(session: &mut Session, args: &[String]) -> Attempt {
    let newest = newest_client();
    if !(OLDEST_CLIENT..=newest).contains(&session.client) {
        return Err(Failure::not_modelled(&format!(
            "kubectl {}; it has {OLDEST_CLIENT} to {newest}",
            session.client
        )));
    }
    let arguments = &Arguments::parse(session, args)?;
    session.warnings_are_errors = arguments.is_on("warnings-as-errors");
    session.shows_managed_fields =
        arguments.is_on("show-managed-fields") || !session.has(since::HIDES_MANAGED_FIELDS);
    if arguments.text("context").or(arguments.text("kubeconfig")).is_some() {
        session.note("There is one server here, so --context and --kubeconfig are passed over.");
    }
    match arguments.command.as_str() {
        "get" => get::run(session, arguments),
        "create" => create::create(session, arguments),
        "replace" => create::replace(session, arguments),
        "apply" => apply::run(session, arguments),
        "patch" => patch::patch(session, arguments),
        "scale" => patch::scale(session, arguments),
        "diff" => diff::run(session, arguments),
        "delete" => delete::run(session, arguments),
        "explain" => explain::run(session, arguments),
        "api-resources" => resources::resources(session, arguments),
        _ => resources::versions(session, arguments),
    }
}

#[derive(Clone, Copy, PartialEq)]
enum DryRun {
    None,
    Client,
    Server,
}

impl DryRun {
    fn from(session: &mut Session, arguments: &Arguments) -> Attempt<Self> {
        if arguments.command == "diff" {
            return Ok(Self::Server);
        }
        if arguments.is_on("server-dry-run") {
            if session.has(since::DRY_RUN_MODES) {
                session.complain("Flag --server-dry-run has been deprecated, --server-dry-run is deprecated and can be replaced with --dry-run=server.");
            }
            return Ok(Self::Server);
        }
        let text = arguments.text("dry-run").unwrap_or("none");
        match (text, parse_bool(text)) {
            ("none", _) => Ok(Self::None),
            ("client", _) => Ok(Self::Client),
            ("server", _) => Ok(Self::Server),
            ("unchanged", _) => {
                session.complain("--dry-run is deprecated and can be replaced with --dry-run=client.");
                Ok(Self::Client)
            }
            (_, Ok(is_on)) => {
                let (mode, name) = if is_on { (Self::Client, "client") } else { (Self::None, "none") };
                if session.has(since::DRY_RUN_MODES) {
                    session.complain(&format!("--dry-run={is_on} is deprecated (boolean value) and can be replaced with --dry-run={name}."));
                }
                Ok(mode)
            }
            _ => Err(format!("Invalid dry-run value ({text}). Must be \"none\", \"server\", or \"client\".")
                .into()),
        }
    }

    /// What was done, in words.
    fn describe(self, done: &str) -> String {
        let suffix = match self {
            Self::None => "",
            Self::Client => " (dry run)",
            Self::Server => " (server dry run)",
        };
        format!("{done}{suffix}")
    }

    fn confirm_support(self, session: &mut Session, target: &Target) -> Attempt {
        if self != Self::Server || session.has(since::NO_DRY_RUN_CHECK) {
            return Ok(());
        }
        let (api, kind) = (&target.resource.gvk.group_version, target.object.at("kind").as_str());
        let gvk = api.with_kind(kind.unwrap_or(&target.resource.gvk.kind));
        if api.version.is_empty()
            || session.about_kind(V2, &gvk, "to learn whether the server has dry runs").has("patch")
        {
            return Ok(());
        }
        let feature = if session.has(since::FIELD_VALIDATION) { "dryRun" } else { "dry-run" };
        Err(format!("{}/{}, Kind={} doesn't support {feature}", api.group, api.version, gvk.kind).into())
    }
}

/// From each parameter's name and value, and whether it is sent.
fn query(parameters: &[(&str, &str, bool)]) -> String {
    let mut query = String::new();
    for (name, value, _) in parameters.iter().filter(|(.., is_sent)| *is_sent) {
        query.extend([if query.is_empty() { "?" } else { "&" }, name, "="]);
        query.extend(form_urlencoded::byte_serialize(value.as_bytes()));
    }
    query
}

/// The options of `create`, `apply` and `replace`.
struct Writer<'a> {
    arguments: &'a Arguments,
    dry_run: DryRun,
    validate: Validate,
    format: Format<'a>,
    query: String,
}

impl<'a> Writer<'a> {
    fn new(session: &mut Session, arguments: &'a Arguments, manager: &str) -> Attempt<Self> {
        if !arguments.reads_input()? {
            return Err("must specify one of -f and -k".into());
        }
        arguments.refuse_words("Unexpected args")?;
        let (dry_run, validate) = (DryRun::from(session, arguments)?, Validate::from(arguments)?);
        let is_server_side = arguments.is_on("server-side");
        let query = query(&[
            ("dryRun", "All", dry_run == DryRun::Server),
            (
                "fieldManager",
                arguments.text("field-manager").unwrap_or(manager),
                is_server_side || session.has(since::FIELD_MANAGERS),
            ),
            (
                "fieldValidation",
                validate.parameter(),
                session.has(since::FIELD_VALIDATION) && arguments.command != "diff",
            ),
            ("force", if arguments.is_on("force-conflicts") { "true" } else { "false" }, is_server_side),
        ]);
        Ok(Self { arguments, dry_run, validate, format: Format::from(session, arguments)?, query })
    }

    fn visit(&self, session: &mut Session, visit: Visitor<'_>) -> Attempt {
        let check = |session: &mut Session, object: &Value| {
            if self.arguments.command == "diff" {
                return Ok(());
            }
            session.validate(object, self.validate, self.dry_run != DryRun::Client)
        };
        session.visit_input(self.arguments.namespace(), &check, &mut |session, target| visit(session, target))
    }

    /// Returns the object as the server has it, or as it was given in a dry run on the client.
    fn post(&self, session: &mut Session, target: Target) -> Attempt<Value> {
        if self.dry_run == DryRun::Client {
            return Ok(target.object);
        }
        let is_create = self.arguments.command == "create";
        let confirmed = self.dry_run.confirm_support(session, &target);
        confirmed.map_err(|failure| if is_create { failure.when("creating") } else { failure })?;
        let url = target.collection().map_err(|failure| failure.when("creating"))? + &self.query;
        let created =
            session.write("POST", &url, crate::server::JSON, &target.object, "to create the object");
        created.map_err(|failure| failure.when("creating"))
    }
}

//! Compiles one expression for its purpose.

use kubecompat_cel::cost::{self, Sizes};
use kubecompat_cel::{Compiler, Dialect, Environment, Failure, Library, Type, UNKNOWN};

use super::{Compiled, Purpose, Task, variables};
use crate::config::behavior;

const SELECTOR_BUDGET: u64 = 1_000_000;

pub(super) fn compile(task: &Task) -> Compiled {
    let dialect = Dialect { binary: task.binary, compatibility: task.compatibility };
    let schemas = variables::of(task.purpose, &task.scope, dialect);
    let variables = variables::declared(&schemas);
    let libraries: &[Library] = match task.purpose {
        Purpose::ApplyConfiguration | Purpose::JsonPatch => &[Library::Patches],
        Purpose::DeviceSelector { has_list_attributes: true, .. } => {
            &[Library::Bindings, Library::ListAttributes]
        }
        Purpose::DeviceSelector { .. } => &[Library::Bindings],
        _ => &[],
    };
    let tree = match Compiler::default()
        .check(&task.source, &Environment { dialect, variables: &variables, libraries })
    {
        Ok(tree) => tree,
        Err(Failure::Error(detail)) => return Compiled::Invalid(detail),
        Err(Failure::Unsupported(reason)) => return Compiled::Undecided(reason),
    };
    let result = tree.result().clone();
    if let Some(demand) = unmet_demand(task.purpose, &result, dialect) {
        return if result.is_vague() && result.may_be("list") {
            Compiled::Undecided("the type of its result is not known".into())
        } else {
            Compiled::Invalid(demand)
        };
    }
    if let (Purpose::DeviceSelector { .. }, [device]) = (task.purpose, variables.as_slice())
        && dialect.has(behavior::DEVICE_SELECTORS_HAVE_A_BUDGET)
        && cost::estimate(&tree, device.schema, &Sizes::new(dialect, &[])) > SELECTOR_BUDGET
    {
        return Compiled::TooCostly;
    }
    match tree.into_program() {
        Err(Failure::Error(detail)) => Compiled::Invalid(detail),
        _ => Compiled::Fine(if result.is_vague() { UNKNOWN.into() } else { result.to_string() }),
    }
}

fn unmet_demand(purpose: Purpose, result: &Type, dialect: Dialect) -> Option<String> {
    let found = result.to_string().replace("null", "null_type");
    let wanted: &[&str] = match purpose {
        Purpose::Variable => return None,
        Purpose::Condition => &["bool"],
        Purpose::Message => &["string"],
        Purpose::AuditValue => &["string", "null_type"],
        Purpose::ApplyConfiguration => &["Object"],
        Purpose::JsonPatch => &["list(JSONPatch)"],
        Purpose::DeviceSelector { has_list_attributes, .. } => {
            let fits = found == "bool" || found == "any" || has_list_attributes && found == "dyn";
            return (!fits).then(|| format!("must evaluate to bool or the unknown type, not {found}"));
        }
    };
    let demand = match wanted {
        _ if wanted.contains(&found.as_str()) => return None,
        [one] => format!("must evaluate to {one}"),
        several => format!("must evaluate to one of [{}]", several.join(" ")),
    };
    Some(if dialect.has(behavior::CEL_ERRORS_NAME_THE_RESULT) {
        format!("{demand} but got {found}")
    } else {
        demand
    })
}

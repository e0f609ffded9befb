//! Regular expressions, and the string functions where the server differs from the crate.

use std::sync::{Arc, Mutex, PoisonError};

use kubecompat_meta::pattern::{self, Pattern, PatternError};

use super::{Answer, Machine};
use crate::values::{Arg, boolean, int, list, string};
use crate::{Failure, behavior, error, unsupported};

const EXTENSIONS: [&str; 9] = [
    ".charAt",
    ".indexOf",
    ".lastIndexOf",
    ".lowerAscii",
    ".upperAscii",
    ".replace",
    ".split",
    ".substring",
    ".trim",
];
const COST_OF_COMPILING: usize = 200;
/// How many steps of a search make one unit of cost.
const STEPS_A_UNIT: usize = 50;

#[derive(Clone, Debug, Default)]
pub struct Patterns(Arc<Mutex<pattern::Cache>>);

impl Patterns {
    pub fn get(&self, source: &str) -> Result<Arc<Pattern>, Failure> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner).get(source).or_else(|fault| match fault {
            PatternError::Invalid(message) => error(message),
            PatternError::Unsupported(reason) => {
                unsupported(format!("its pattern is not supported: {reason}"))
            }
        })
    }
}

impl Machine {
    /// An object pays once to compile a pattern, whatever the cache held, so that its result is its own.
    fn pattern_for(&self, source: &str, text: &str) -> Result<Arc<Pattern>, Failure> {
        let paid = self.meter().patterns.get(source).cloned();
        let pattern = match paid {
            Some(pattern) => pattern,
            None => {
                self.charge(COST_OF_COMPILING + source.len())?;
                let pattern = self.patterns.get(source)?;
                self.charge(pattern.steps_to_compile() / STEPS_A_UNIT)?;
                self.meter().patterns.insert(source.into(), Arc::clone(&pattern));
                pattern
            }
        };
        self.charge(pattern.steps_to_search(text) / STEPS_A_UNIT)?;
        Ok(pattern)
    }
}

pub fn call(machine: &Machine, name: &str, args: &[Arg]) -> Answer<'static> {
    let dialect = machine.dialect;
    Ok(Some(match (name, args) {
        ("jsonpatch.escapeKey", [Arg::Str(key)]) => string(key.replace('~', "~0").replace('/', "~1")),
        ("matches" | ".matches" | ".find" | ".findAll", [Arg::Str(text), Arg::Str(source), limit @ ..]) => {
            let pattern = match machine.pattern_for(source, text) {
                Err(Failure::Error(why)) if name.starts_with(".find") => {
                    return error(format!("Illegal regex: {why}"));
                }
                other => other?,
            };
            let regex = pattern.regex_for(text).or_else(|why| unsupported(format!("its pattern {why}")))?;
            let limit = if let [Arg::Int(limit)] = limit { usize::try_from(*limit).ok() } else { None };
            match name {
                ".find" => string(regex.find(text).map_or("", |found| found.as_str())),
                ".findAll" => {
                    // Each search may read on to the end of the text.
                    let paid = |found: regex_lite::Match| {
                        machine.charge(1 + text.len() / 100).map(|()| string(found.as_str()))
                    };
                    list(regex.find_iter(text).take(limit.unwrap_or(usize::MAX)).map(paid).collect::<Result<
                        Vec<_>,
                        _,
                    >>(
                    )?)
                }
                _ => boolean(regex.is_match(text)),
            }
        }
        (".contains", [Arg::Str(text), Arg::Str(part)]) => boolean(text.contains(part)),
        (".startsWith", [Arg::Str(text), Arg::Str(part)]) => boolean(text.starts_with(part)),
        (".endsWith", [Arg::Str(text), Arg::Str(part)]) => boolean(text.ends_with(part)),
        (".matches", [Arg::Int(_), _]) if !dialect.has(behavior::CONSTANTS_FOLDED) => {
            return error("no such overload: matches");
        }
        (".matches", [Arg::Int(_), _]) => return error("no such overload"),
        (".contains" | ".startsWith" | ".endsWith", [Arg::Int(_), _])
            if dialect.has(behavior::OVERLOAD_ERRORS_NAME_STRING_TESTS) =>
        {
            return error(format!("no such overload: {}", name.trim_start_matches('.')));
        }
        (".indexOf" | ".lastIndexOf", [Arg::Str(text), Arg::Str(part), Arg::Int(start)])
            if !part.is_empty() && *start >= text.chars().count() as i64 =>
        {
            if !dialect.has(behavior::SEARCH_MAY_START_PAST_THE_END) {
                return error(format!("index out of range: {start}"));
            }
            int(-1)
        }
        (_, [Arg::Int(_), rest @ ..])
            if EXTENSIONS.contains(&name) && dialect.has(behavior::OVERLOAD_ERRORS_LIST_TYPES) =>
        {
            let types: String =
                rest.iter().map(|arg| if let Arg::Int(_) = arg { ", int" } else { ", string" }).collect();
            return error(format!("no such overload: {}(int{types})", name.trim_start_matches('.')));
        }
        _ => return Ok(None),
    }))
}

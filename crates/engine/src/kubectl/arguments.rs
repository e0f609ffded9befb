//! The command, its flags and its other arguments.

use kubecompat_meta::text::{parse_bool, quote};

use super::failure::{Attempt, Failure};
use super::session::Session;
use super::since;

pub const COMMANDS: &str =
    "get create apply replace patch scale diff delete explain api-resources api-versions";
const WRITERS: &str = "create apply replace";
const CHANGERS: &str = "create apply replace patch scale delete";

#[derive(Clone, Copy, PartialEq)]
enum Takes {
    Text,
    Bool,
    /// A boolean to older clients. Later it may stand alone, and then means this.
    Mode(&'static str),
}

/// The name, the letter, the value and the commands.
const FLAGS: [(&str, char, Takes, &str); 34] = [
    ("namespace", 'n', Takes::Text, COMMANDS),
    ("warnings-as-errors", ' ', Takes::Bool, COMMANDS),
    ("filename", 'f', Takes::Text, "get create apply replace patch scale diff delete"),
    ("context", ' ', Takes::Text, COMMANDS),
    ("kubeconfig", ' ', Takes::Text, COMMANDS),
    ("selector", 'l', Takes::Text, "get scale delete"),
    ("show-labels", ' ', Takes::Bool, "get"),
    ("show-managed-fields", ' ', Takes::Bool, "get create apply replace patch scale diff"),
    ("server-side", ' ', Takes::Bool, "apply diff"),
    ("force-conflicts", ' ', Takes::Bool, "apply diff"),
    ("patch", 'p', Takes::Text, "patch"),
    ("type", ' ', Takes::Text, "patch"),
    ("subresource", ' ', Takes::Text, "patch"),
    ("replicas", ' ', Takes::Text, "scale"),
    ("current-replicas", ' ', Takes::Text, "scale"),
    ("output", 'o', Takes::Text, "get create apply replace patch scale delete api-resources"),
    ("all-namespaces", 'A', Takes::Bool, "get delete"),
    ("ignore-not-found", ' ', Takes::Bool, "get delete"),
    ("no-headers", ' ', Takes::Bool, "get api-resources"),
    ("dry-run", ' ', Takes::Mode("unchanged"), CHANGERS),
    ("server-dry-run", ' ', Takes::Bool, "apply"),
    ("validate", ' ', Takes::Mode("strict"), WRITERS),
    ("save-config", ' ', Takes::Bool, "create replace"),
    ("field-manager", ' ', Takes::Text, "create apply replace patch diff"),
    ("all", ' ', Takes::Bool, "delete"),
    ("wait", ' ', Takes::Bool, "delete"),
    ("recursive", 'R', Takes::Bool, "explain"),
    ("api-version", ' ', Takes::Text, "explain"),
    ("api-group", ' ', Takes::Text, "api-resources"),
    ("namespaced", ' ', Takes::Bool, "api-resources"),
    ("verbs", ' ', Takes::Text, "api-resources"),
    ("categories", ' ', Takes::Text, "api-resources"),
    ("sort-by", ' ', Takes::Text, "api-resources"),
    ("cached", ' ', Takes::Bool, "api-resources"),
];

#[derive(Default)]
pub struct Arguments {
    pub command: String,
    pub words: Vec<String>,
    /// Booleans are `true` or `false`.
    flags: Vec<(&'static str, String)>,
}

impl Arguments {
    pub fn parse(session: &Session, args: &[String]) -> Attempt<Self> {
        let mut parsed = Self { command: find_command(args)?.into(), ..Self::default() };
        let mut rest = args.iter();
        while let Some(argument) = rest.next() {
            match argument.strip_prefix('-') {
                Some("-") => parsed.words.extend(rest.by_ref().cloned()),
                Some(flag) if !flag.is_empty() => parsed.read_flag(session, flag, &mut rest)?,
                _ => parsed.words.push(argument.clone()),
            }
        }
        parsed.words.drain(..1.min(parsed.words.len()));
        Ok(parsed)
    }

    /// `flag` lacks its first dash.
    fn read_flag(&mut self, session: &Session, flag: &str, rest: &mut std::slice::Iter<String>) -> Attempt {
        let (spelt, attached) = match flag.strip_prefix('-') {
            Some(long) => long.split_once('=').map_or((long, None), |(name, value)| (name, Some(value))),
            None => {
                let (letter, value) = flag.split_at_checked(1).unwrap_or((flag, ""));
                (letter, Some(value).filter(|value| !value.is_empty()))
            }
        };
        let is_long = flag.starts_with('-');
        let known = FLAGS.iter().find(|(name, letter, _, commands)| {
            let is_named =
                if is_long { *name == spelt } else { *letter != ' ' && spelt.starts_with(*letter) };
            is_named && commands.split(' ').any(|command| command == self.command)
        });
        let Some(&(name, _, takes, _)) = known else {
            let dashes = if is_long { "--" } else { "-" };
            return Err(Failure::not_modelled(&format!(
                "the flag {dashes}{spelt} of kubectl {}",
                self.command
            )));
        };
        let refusal = |why: String| {
            let label = session.error_label();
            Failure::Verbatim(format!("{label}: {why}\nSee 'kubectl {} --help' for usage.", self.command))
        };
        if !self.client_has(session, name) {
            return Err(refusal(format!("unknown flag: --{name}")));
        }
        if name == "recursive" && !is_long && !session.has(since::RECURSIVE_HAS_A_LETTER) {
            return Err(refusal(format!("unknown shorthand flag: 'R' in -{flag}")));
        }
        let attached = match attached {
            Some(letters) if !is_long && takes == Takes::Bool && !letters.starts_with('=') => {
                self.flags.push((name, "true".into()));
                return self.read_flag(session, letters.trim_start_matches(spelt), rest);
            }
            Some(value) if !is_long => Some(value.strip_prefix('=').unwrap_or(value)),
            other => other,
        };
        let modes = if name == "validate" { since::FIELD_VALIDATION } else { since::DRY_RUN_MODES };
        let needs_value =
            name == "validate" && session.has(modes) && !session.has(since::VALIDATE_STANDS_ALONE);
        let value = match if needs_value { Takes::Text } else { takes } {
            Takes::Text => {
                attached.or_else(|| rest.next().map(String::as_str)).map(String::from).ok_or_else(|| {
                    let named = if is_long { format!("--{name}") } else { format!("'{spelt}' in -{spelt}") };
                    refusal(format!("flag needs an argument: {named}"))
                })?
            }
            Takes::Mode(alone) if session.has(modes) => attached.unwrap_or(alone).into(),
            Takes::Mode(_) | Takes::Bool => {
                let text = attached.unwrap_or("true");
                let invalid =
                    |why| refusal(format!("invalid argument {} for \"--{name}\" flag: {why}", quote(text)));
                parse_bool(text).map_err(invalid)?.to_string()
            }
        };
        self.flags.push((name, value));
        Ok(())
    }

    fn client_has(&self, session: &Session, flag: &str) -> bool {
        match (flag, self.command.as_str()) {
            ("dry-run", "replace" | "delete") => session.has(since::DRY_RUN_MODES),
            ("server-dry-run", _) => !session.has(since::NO_SERVER_DRY_RUN_FLAG),
            ("warnings-as-errors", _) => session.has(since::WARNINGS),
            ("show-managed-fields", _) => session.has(since::HIDES_MANAGED_FIELDS),
            ("subresource", _) => session.has(since::SUBRESOURCE_FLAG),
            ("field-manager", "create" | "replace" | "patch") => session.has(since::FIELD_MANAGERS),
            ("categories", _) => session.has(since::CATEGORIES_COLUMN),
            _ => true,
        }
    }

    /// The last value given.
    pub fn text(&self, flag: &str) -> Option<&str> {
        self.all(flag).last()
    }

    pub fn all(&self, flag: &str) -> impl Iterator<Item = &str> {
        self.flags.iter().filter(move |(name, _)| *name == flag).map(|(_, value)| value.as_str())
    }

    pub fn is_on(&self, flag: &str) -> bool {
        self.text(flag) == Some("true")
    }

    /// The one that was asked for.
    pub fn namespace(&self) -> Option<&str> {
        self.text("namespace").filter(|namespace| !namespace.is_empty())
    }

    /// Whether `-f -` was given. There are no files.
    pub fn reads_input(&self) -> Attempt<bool> {
        match self.all("filename").find(|path| *path != "-") {
            Some(path) => {
                Err(Failure::not_modelled(&format!("files such as {path}; -f - reads the manifest")))
            }
            None => Ok(self.text("filename").is_some()),
        }
    }

    pub fn refuse_words(&self, complaint: &str) -> Attempt {
        if self.words.is_empty() {
            return Ok(());
        }
        Err(Failure::usage(&self.command, &format!("{complaint}: [{}]", self.words.join(" "))))
    }
}

fn find_command(args: &[String]) -> Attempt<&str> {
    let mut rest = args.iter().map(String::as_str);
    let mut word = rest.next();
    while let Some(flag) = word.filter(|word| word.starts_with('-')) {
        word = rest.nth(usize::from(
            ["-n", "--namespace", "-o", "--output", "-f", "--filename", "--context", "--kubeconfig"]
                .contains(&flag),
        ));
    }
    word.filter(|word| COMMANDS.split(' ').any(|command| command == *word)).ok_or_else(|| {
        let lacking = word.map_or("kubectl without a command".into(), |word| format!("kubectl {word}"));
        Failure::not_modelled(&format!("{lacking}; it has {}", COMMANDS.replace(' ', ", ")))
    })
}

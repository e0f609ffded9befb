//! The static types of expressions, and the names that properties have in a rule.

use std::fmt;

use kubecompat_structural::{Schema, Shape};

const RESERVED: [&str; 21] = [
    "true",
    "false",
    "null",
    "in",
    "as",
    "break",
    "const",
    "continue",
    "else",
    "for",
    "function",
    "if",
    "import",
    "let",
    "loop",
    "package",
    "namespace",
    "return",
    "var",
    "void",
    "while",
];
const ESCAPES: [(&str, &str); 4] =
    [("__underscores__", "__"), ("__dot__", "."), ("__dash__", "-"), ("__slash__", "/")];

/// In the schema of a variable: a type as it prints, which OpenAPI has no words for, or the name of an object type.
pub const DECLARED: &str = "x-kubecompat-cel-type";
/// For `DECLARED`, a type about which nothing is known.
pub const UNKNOWN: &str = "?";
const DECLARABLE: &str = "bool bytes double duration int list map null string timestamp uint kubernetes.Quantity \
    kubernetes.authorization.Authorizer kubernetes.authorization.ResourceCheck";

#[derive(Clone, Debug)]
pub enum Type<'a> {
    Dyn,
    /// As `Dyn`, but it may be the result where a bool is wanted.
    Any,
    /// The server may know more, so no conclusion rests on it.
    Unknown,
    /// Of an expression whose fault is reported already.
    Faulty,
    /// `int`, `list(string)`, or in a signature a variable such as `A`.
    Named(&'static str, Vec<Type<'a>>),
    /// With its name in errors: that of its variable's type, and the path from there.
    Object(Schema<'a>, String),
}

impl<'a> Type<'a> {
    pub const fn plain(name: &'static str) -> Self {
        Self::Named(name, Vec::new())
    }

    pub fn optional(self) -> Self {
        Self::Named("optional_type", vec![self])
    }

    /// `None` for a value that expressions cannot see.
    pub fn of(schema: Schema<'a>, path: String) -> Option<Self> {
        let declared = schema.0.get(DECLARED).and_then(|name| name.as_str());
        Some(match schema.shape() {
            Shape::Untyped => Self::declared(declared?),
            Shape::IntOrString => Self::Dyn,
            Shape::Bool => Self::plain("bool"),
            Shape::Int => Self::plain("int"),
            Shape::Double => Self::plain("double"),
            Shape::String => Self::plain("string"),
            Shape::Bytes => Self::plain("bytes"),
            Shape::Duration => Self::plain("duration"),
            Shape::Date | Shape::DateTime => Self::plain("timestamp"),
            Shape::List(item) => Self::Named("list", vec![Self::of(item, path + ".@idx")?]),
            Shape::Map(value) => {
                Self::Named("map", vec![Self::plain("string"), Self::of(value, path + ".@elem")?])
            }
            Shape::Object => Self::Object(schema, declared.map_or(path, String::from)),
        })
    }

    fn declared(text: &str) -> Self {
        let (name, inside) =
            text.strip_suffix(')').and_then(|open| open.split_once('(')).unwrap_or((text, ""));
        let parameters =
            inside.splitn(if name == "map" { 2 } else { 1 }, ", ").filter(|part| !part.is_empty());
        match DECLARABLE.split_whitespace().find(|known| *known == name) {
            Some(name) => Self::Named(name, parameters.map(Self::declared).collect()),
            None if name == "any" => Self::Any,
            None if name == UNKNOWN => Self::Unknown,
            None => Self::Dyn,
        }
    }

    /// Of an object that is written out, such as `Object.spec{}`. Its fields may be anything.
    pub fn open_object(name: &str) -> Self {
        Self::Object(Schema::NONE, name.into())
    }

    /// Whether a value of this type can be of the type with that name.
    pub fn may_be(&self, name: &str) -> bool {
        self.named(name).is_some() || !matches!(self, Self::Named(..) | Self::Object(..))
    }

    /// From a signature: a name, or `list(T)`, `optional_type(T)` or `map(K,V)` where K is a name.
    pub fn parse(text: &'static str) -> Self {
        match text.strip_suffix(')').and_then(|open| open.split_once('(')) {
            Some(("map", inside)) => Self::Named("map", inside.splitn(2, ',').map(Self::parse).collect()),
            Some((name, inside)) => Self::Named(name, vec![Self::parse(inside)]),
            None if text == "dyn" => Self::Dyn,
            None => Self::plain(text),
        }
    }

    /// The parameters, if it has this name.
    pub fn named(&self, wanted: &str) -> Option<&[Self]> {
        if let Self::Named(name, parameters) = self
            && *name == wanted
        {
            Some(parameters)
        } else {
            None
        }
    }

    pub fn is_vague(&self) -> bool {
        match self {
            Self::Unknown | Self::Faulty => true,
            Self::Named(_, parameters) => parameters.iter().any(Self::is_vague),
            _ => false,
        }
    }

    /// The type that holds values of both, or `None` if they do not mix.
    pub fn join(&self, other: &Self) -> Option<Self> {
        let takes_null = |other: &Self| {
            !matches!(
                other,
                Self::Named("bool" | "int" | "uint" | "double" | "string" | "bytes" | "list" | "map", _)
            )
        };
        match (self, other) {
            (Self::Unknown | Self::Faulty, _) | (_, Self::Unknown | Self::Faulty) => Some(Self::Unknown),
            (loose @ (Self::Dyn | Self::Any), _) | (_, loose @ (Self::Dyn | Self::Any)) => {
                Some(loose.clone())
            }
            (Self::Named("null", _), other) | (other, Self::Named("null", _)) => {
                takes_null(other).then(|| other.clone())
            }
            (Self::Object(_, a), Self::Object(_, b)) => (a == b).then(|| self.clone()),
            (Self::Named(a, left), Self::Named(b, right)) if a == b => {
                Some(Self::Named(a, left.iter().zip(right).map(|(a, b)| a.join(b)).collect::<Option<_>>()?))
            }
            _ => None,
        }
    }
}

impl fmt::Display for Type<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Dyn | Self::Unknown => f.write_str("dyn"),
            Self::Any => f.write_str("any"),
            Self::Faulty => f.write_str("!error!"),
            Self::Object(_, path) => f.write_str(path),
            Self::Named(name, parameters) if parameters.is_empty() => f.write_str(name),
            Self::Named(name, parameters) => write!(f, "{name}({})", list(parameters)),
        }
    }
}

pub fn list(types: &[Type]) -> String {
    types.iter().map(Type::to_string).collect::<Vec<_>>().join(", ")
}

pub fn is_reserved(word: &str) -> bool {
    RESERVED.contains(&word)
}

/// The property that a name in a rule stands for.
pub fn unescape(name: &str) -> String {
    if let Some(word) =
        name.strip_prefix("__").and_then(|rest| rest.strip_suffix("__")).filter(|word| is_reserved(word))
    {
        return word.into();
    }
    let (mut plain, mut rest) = (String::new(), name);
    while let Some((before, from)) = rest.find("__").and_then(|at| rest.split_at_checked(at)) {
        let escape =
            ESCAPES.iter().find_map(|(escape, meaning)| Some((*meaning, from.strip_prefix(escape)?)));
        let (meaning, after) = escape.unwrap_or(from.split_at(1));
        plain.extend([before, meaning]);
        rest = after;
    }
    plain + rest
}

//! Every function that a rule may call, with the release that brought it.

use std::collections::BTreeMap;
use std::sync::LazyLock;

use kubecompat_meta::Version;

use crate::types::Type;

const ORDERED: &str = "bool int uint double string bytes duration timestamp";
const ORDERS: &str = "_<_ _<=_ _>_ _>=_";
const CLOCK: &str = ".getHours .getMinutes .getSeconds .getMilliseconds";
const CALENDAR: &str = ".getFullYear .getMonth .getDayOfYear .getDayOfMonth .getDate .getDayOfWeek";
const FORMATS: &str = "format.dns1123Label format.dns1123Subdomain format.dns1035Label format.qualifiedName \
    format.dns1123LabelPrefix format.dns1123SubdomainPrefix format.dns1035LabelPrefix format.labelValue \
    format.uri format.uuid format.byte format.date format.datetime";

/// The minor version; the names, with a dot before a method; the parameters and then the result; and what `T`
/// stands for in turn. `A` and `B` stand for any type.
const TABLE: &[(u32, &str, &str, &str)] = &[
    (0, "_?_:_", "bool A A A", ""),
    (0, "!_", "bool bool", ""),
    (0, "-_", "T T", "int double"),
    (0, "_==_ _!=_", "A A bool", ""),
    (0, ORDERS, "T T bool", ORDERED),
    (28, ORDERS, "int T bool", "uint double"),
    (28, ORDERS, "uint T bool", "int double"),
    (28, ORDERS, "double T bool", "int uint"),
    (0, "_+_", "T T T", "int uint double string bytes duration list(A)"),
    (0, "_+_ _-_", "timestamp duration timestamp", ""),
    (0, "_+_", "duration timestamp timestamp", ""),
    (0, "_-_", "T T T", "int uint double duration"),
    (0, "_-_", "timestamp timestamp duration", ""),
    (0, "_*_ _/_", "T T T", "int uint double"),
    (0, "_%_", "T T T", "int uint"),
    (0, "_[_]", "list(A) int A", ""),
    (0, "_[_]", "map(A,B) A B", ""),
    (0, "@in", "A T bool", "list(A) map(A,B)"),
    (0, "size .size", "T int", "string bytes list(A) map(A,B)"),
    (0, "type", "A type", ""),
    (0, "dyn", "A dyn", ""),
    (0, "bool", "T bool", "bool string"),
    (0, "bytes", "T bytes", "bytes string"),
    (0, "double", "T double", "double int uint string"),
    (0, "int", "T int", "int uint double string duration timestamp"),
    (0, "uint", "T uint", "uint int double string"),
    (0, "string", "T string", ORDERED),
    (0, "duration", "T duration", "duration int string"),
    (0, "timestamp", "T timestamp", "timestamp int string"),
    (0, ".contains .startsWith .endsWith .matches", "string string bool", ""),
    (28, "matches", "string string bool", ""),
    (0, CLOCK, "T int", "timestamp duration"),
    (0, CALENDAR, "timestamp int", ""),
    (0, CLOCK, "timestamp string int", ""),
    (0, CALENDAR, "timestamp string int", ""),
    // Strings
    (0, ".charAt .substring", "string int string", ""),
    (0, ".substring", "string int int string", ""),
    (0, ".indexOf .lastIndexOf", "string string int", ""),
    (0, ".indexOf .lastIndexOf", "string string int int", ""),
    (0, ".lowerAscii .upperAscii .trim", "string string", ""),
    (0, ".replace", "string string string string", ""),
    (0, ".replace", "string string string int string", ""),
    (0, ".split", "string string list(string)", ""),
    (0, ".split", "string string int list(string)", ""),
    (24, ".join", "list(string) string", ""),
    (24, ".join", "list(string) string string", ""),
    (29, ".format", "string list(dyn) string", ""),
    (29, "strings.quote", "string string", ""),
    (24, ".find", "string string string", ""),
    (24, ".findAll", "string string list(string)", ""),
    (24, ".findAll", "string string int list(string)", ""),
    // Lists and sets
    (24, ".isSorted", "list(T) bool", ORDERED),
    (24, ".min .max", "list(T) T", ORDERED),
    (24, ".sum", "list(T) T", "int uint double duration"),
    (24, ".indexOf .lastIndexOf", "list(A) A int", ""),
    (29, "sets.contains sets.equivalent sets.intersects", "list(A) list(A) bool", ""),
    (34, ".slice", "list(A) int int list(A)", ""),
    (34, ".flatten", "list(A) list(B)", ""),
    (34, ".flatten", "list(A) int list(dyn)", ""),
    (34, ".distinct .reverse .sort", "list(A) list(A)", ""),
    (34, "lists.range", "int list(int)", ""),
    // Optional values
    (28, "optional.of optional.ofNonZeroValue", "A optional_type(A)", ""),
    (28, "optional.none", "optional_type(A)", ""),
    (28, ".value", "optional_type(A) A", ""),
    (28, ".hasValue", "optional_type(A) bool", ""),
    (28, ".or", "optional_type(A) optional_type(A) optional_type(A)", ""),
    (28, ".orValue", "optional_type(A) A A", ""),
    (28, "_[?_]", "list(A) int optional_type(A)", ""),
    (28, "_[?_]", "map(A,B) A optional_type(B)", ""),
    (28, "_[_] _[?_]", "optional_type(list(A)) int optional_type(A)", ""),
    (28, "_[_] _[?_]", "optional_type(map(A,B)) A optional_type(B)", ""),
    // These came with a binary, whatever a rule is compiled for.
    (32, ".first .last", "list(A) optional_type(A)", ""),
    (32, "optional.unwrap .unwrapOpt", "list(optional_type(A)) list(A)", ""),
    // URLs
    (24, "url", "string kubernetes.URL", ""),
    (24, "isURL", "string bool", ""),
    (24, ".getScheme .getHost .getHostname .getPort .getEscapedPath", "kubernetes.URL string", ""),
    (24, ".getQuery", "kubernetes.URL map(string,list(string))", ""),
    // Quantities
    (28, "quantity", "string kubernetes.Quantity", ""),
    (28, "isQuantity", "string bool", ""),
    (28, "sign .asInteger", "kubernetes.Quantity int", ""),
    (28, ".isInteger", "kubernetes.Quantity bool", ""),
    (28, ".asApproximateFloat", "kubernetes.Quantity double", ""),
    (28, ".isGreaterThan .isLessThan", "T T bool", "kubernetes.Quantity"),
    (28, ".compareTo", "T T int", "kubernetes.Quantity"),
    (28, ".add .sub", "kubernetes.Quantity T kubernetes.Quantity", "int kubernetes.Quantity"),
    // Addresses
    (30, "ip", "string net.IP", ""),
    (30, "cidr", "string net.CIDR", ""),
    (30, "isIP isCIDR ip.isCanonical", "string bool", ""),
    (30, "string", "T string", "net.IP net.CIDR"),
    (30, ".family", "net.IP int", ""),
    (
        30,
        ".isUnspecified .isLoopback .isLinkLocalMulticast .isLinkLocalUnicast .isGlobalUnicast",
        "net.IP bool",
        "",
    ),
    (30, ".containsIP", "net.CIDR T bool", "string net.IP"),
    (30, ".containsCIDR", "net.CIDR T bool", "string net.CIDR"),
    (30, ".ip", "net.CIDR net.IP", ""),
    (30, ".masked", "net.CIDR net.CIDR", ""),
    (30, ".prefixLength", "net.CIDR int", ""),
    // Formats
    (31, FORMATS, "kubernetes.NamedFormat", ""),
    (31, "format.named", "string optional_type(kubernetes.NamedFormat)", ""),
    (31, ".validate", "kubernetes.NamedFormat string optional_type(list(string))", ""),
    // Semantic versions
    (33, "semver", "string kubernetes.Semver", ""),
    (33, "semver", "string bool kubernetes.Semver", ""),
    (33, "isSemver", "string bool", ""),
    (33, "isSemver", "string bool bool", ""),
    (33, ".major .minor .patch", "kubernetes.Semver int", ""),
    (33, ".isGreaterThan .isLessThan", "T T bool", "kubernetes.Semver"),
    (33, ".compareTo", "T T int", "kubernetes.Semver"),
];

/// Those that no rule of a CRD has a use for, in the same form.
const OUTSIDE_CRDS: &[(u32, &str, &str, &str)] = &[
    (27, ".path", "kubernetes.authorization.Authorizer string kubernetes.authorization.PathCheck", ""),
    (27, ".group", "kubernetes.authorization.Authorizer string kubernetes.authorization.GroupCheck", ""),
    (
        27,
        ".serviceAccount",
        "kubernetes.authorization.Authorizer string string kubernetes.authorization.Authorizer",
        "",
    ),
    (
        27,
        ".resource",
        "kubernetes.authorization.GroupCheck string kubernetes.authorization.ResourceCheck",
        "",
    ),
    (
        27,
        ".subresource .namespace .name",
        "kubernetes.authorization.ResourceCheck string kubernetes.authorization.ResourceCheck",
        "",
    ),
    (
        31,
        ".fieldSelector .labelSelector",
        "kubernetes.authorization.ResourceCheck string kubernetes.authorization.ResourceCheck",
        "",
    ),
    (
        27,
        ".check",
        "T string kubernetes.authorization.Decision",
        "kubernetes.authorization.PathCheck kubernetes.authorization.ResourceCheck",
    ),
    (27, ".allowed .errored", "kubernetes.authorization.Decision bool", ""),
    (27, ".reason .error", "kubernetes.authorization.Decision string", ""),
    (0, "jsonpatch.escapeKey", "string string", ""),
    (36, ".includes", "dyn dyn bool", ""),
];

struct Signature {
    since: Version,
    /// The parameters, and then the result.
    types: Vec<&'static str>,
    choice: &'static str,
}

static SIGNATURES: LazyLock<BTreeMap<&str, Vec<Signature>>> = LazyLock::new(|| {
    let mut signatures = BTreeMap::<_, Vec<_>>::new();
    for &(minor, names, types, choices) in TABLE.iter().chain(OUTSIDE_CRDS) {
        for name in names.split_whitespace() {
            signatures.entry(name).or_default().extend(choices.split(' ').map(|choice| Signature {
                since: Version::kube(minor),
                types: types.split(' ').collect(),
                choice,
            }));
        }
    }
    signatures
});

fn signatures(name: &str, version: Version) -> impl Iterator<Item = &'static Signature> {
    SIGNATURES.get(name).into_iter().flatten().filter(move |signature| signature.since <= version)
}

/// In any release.
pub fn exists(name: &str) -> bool {
    SIGNATURES.contains_key(name)
}

pub fn declared_for_crds(version: Version) -> impl Iterator<Item = &'static str> {
    let is_outside =
        |name: &str| OUTSIDE_CRDS.iter().any(|(_, names, ..)| names.split(' ').any(|own| own == name));
    SIGNATURES.keys().copied().filter(move |name| is_declared(name, version) && !is_outside(name))
}

pub fn is_declared(name: &str, version: Version) -> bool {
    signatures(name, version).next().is_some()
}

/// The result of a call, or `None` if no overload takes these arguments.
pub fn resolve<'a>(name: &str, arguments: &[Type<'a>], version: Version) -> Option<Type<'a>> {
    let is_dynamic = |argument: &Type| matches!(argument, Type::Dyn | Type::Any);
    let unbound = if arguments.iter().any(is_dynamic) { Type::Dyn } else { Type::Unknown };
    let mut results = signatures(name, version).filter_map(|signature| {
        let (result, parameters) = signature.types.split_last()?;
        let mut bindings =
            Bindings { choice: signature.choice, bound: BTreeMap::new(), unbound: unbound.clone() };
        let mut pairs = parameters.iter().zip(arguments);
        let fits = parameters.len() == arguments.len()
            && pairs.all(|(parameter, argument)| bindings.accept(&Type::parse(parameter), argument));
        fits.then(|| bindings.fill(&Type::parse(result)))
    });
    let first = results.next()?;
    let printed = first.to_string();
    Some(if results.all(|other| other.to_string() == printed) { first } else { Type::Dyn })
}

struct Bindings<'a> {
    choice: &'static str,
    bound: BTreeMap<&'static str, Type<'a>>,
    /// What a variable is that no argument decides.
    unbound: Type<'a>,
}

impl<'a> Bindings<'a> {
    fn accept(&mut self, parameter: &Type<'a>, argument: &Type<'a>) -> bool {
        match (parameter, argument) {
            (Type::Named("T", _), _) => self.accept(&Type::parse(self.choice), argument),
            (Type::Named(variable @ ("A" | "B"), _), _) => {
                let joined =
                    self.bound.get(variable).map_or(Some(argument.clone()), |known| known.join(argument));
                joined.map(|joined| self.bound.insert(variable, joined)).is_some()
            }
            (Type::Named(a, parameters), Type::Named(b, arguments)) if a == b => {
                parameters.iter().zip(arguments).all(|(parameter, argument)| self.accept(parameter, argument))
            }
            _ => parameter.join(argument).is_some(),
        }
    }

    fn fill(&self, result: &Type<'a>) -> Type<'a> {
        match result {
            Type::Named("T", _) => self.fill(&Type::parse(self.choice)),
            Type::Named(variable @ ("A" | "B"), _) => {
                self.bound.get(variable).cloned().unwrap_or_else(|| self.unbound.clone())
            }
            Type::Named(name, parameters) => {
                Type::Named(name, parameters.iter().map(|inner| self.fill(inner)).collect())
            }
            other => other.clone(),
        }
    }
}

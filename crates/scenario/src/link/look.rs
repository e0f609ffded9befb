//! A look as the parameters of a link, which are also the attributes of an embed.

use crate::look::{Look, Only, STAGES, View};

pub fn parameters(look: &Look) -> impl Iterator<Item = (&'static str, String)> {
    let from_1 = |index: Option<usize>| index.map(|index| index.saturating_add(1).to_string());
    let unless_empty = |text: String| Some(text).filter(|text| !text.is_empty());
    let field =
        look.api_version.as_ref().zip(look.field.as_ref()).map(|(api, path)| [api, "/", path].concat());
    let all = [
        ("view", Some(look.view.id().into())),
        ("api", look.api_version.clone().filter(|_| field.is_none())),
        ("field", field),
        ("step", from_1(look.step)),
        ("object", from_1(look.object)),
        ("stage", look.stage.clone()),
        ("read-as", unless_empty(look.read_as.join(","))),
        ("search", unless_empty(look.filter.clone())),
        ("only", look.only.map(|only| only.id().into())),
        ("raw", look.raw.clone()),
        ("plan", look.plan.as_ref().map(|(from, to)| [from, ",", to].concat())),
        ("emulated-versions", look.with_emulated.then(|| "1".into())),
    ];
    all.into_iter().filter_map(|(key, value)| Some((key, value?)))
}

/// The error says what the value must be.
pub fn set(look: &mut Look, key: &str, value: &str) -> Result<(), String> {
    let index = || {
        value.trim().parse::<usize>().ok().and_then(|number| number.checked_sub(1)).ok_or("a number from 1")
    };
    let words =
        || value.split(',').map(|word| word.trim().to_ascii_lowercase()).filter(|word| !word.is_empty());
    match key {
        "view" => look.view = one_of(value, View::ALL, View::id)?,
        "api" => look.api_version = Some(value.to_ascii_lowercase()),
        "field" => {
            let (api_version, path) =
                value.rsplit_once('/').ok_or("like apps/v1/Deployment.spec.replicas")?;
            (look.api_version, look.field) = (Some(api_version.to_ascii_lowercase()), Some(path.into()));
        }
        "step" => look.step = Some(index()?),
        "object" => look.object = Some(index()?),
        "stage" => look.stage = Some(one_of(value, STAGES, |name| name)?.into()),
        "read-as" => look.read_as = words().take(2).collect(),
        "search" => look.filter = value.into(),
        "only" => look.only = Some(one_of(value, Only::ALL, Only::id)?),
        "raw" if value.starts_with('/') || value.eq_ignore_ascii_case("reply") => {
            look.raw = Some(value.into())
        }
        "raw" => return Err("reply, or a path such as /apis".into()),
        "plan" => {
            look.plan = Some(words().zip(words().skip(1)).next().ok_or("two versions, such as 1.33,1.36")?)
        }
        "emulated-versions" => look.with_emulated = value != "0",
        _ => {}
    }
    Ok(())
}

/// In any letter case.
pub fn one_of<T: Copy, const N: usize>(
    value: &str,
    all: [T; N],
    name: fn(T) -> &'static str,
) -> Result<T, String> {
    let found = all.into_iter().find(|one| name(*one).eq_ignore_ascii_case(value.trim()));
    found.ok_or_else(|| ["one of ", &all.map(name).join(", ")].concat())
}

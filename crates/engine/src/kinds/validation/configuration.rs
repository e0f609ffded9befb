//! ConfigMaps, Secrets, ServiceAccounts and Namespaces.

use kubecompat_document::Json;
use kubecompat_meta::text::quote;
use serde_json::Value;

use super::cursor::At;
use super::formats::{config_key, qualified_name};
use super::metadata::{self, check_text};
use crate::config::behavior;
use crate::kinds::{Write, same};
use crate::schema::decode::read_base64;

const MAX_BYTES: usize = 1 << 20;

fn decoded(value: &Value) -> Vec<u8> {
    read_base64(value.text("")).unwrap_or_default()
}

fn keep_if_immutable(object: &At, write: &Write) {
    const LOCKED: &str = "field is immutable when `immutable` is set";
    if let Some(old) = write.old.filter(|old| old.is_true("immutable")) {
        ["immutable", "data", "binaryData"].iter().for_each(|field| {
            object.get(field).when(!same(object.at(field), old.at(field))).forbidden(LOCKED)
        });
    }
}

pub fn config_map(map: &At, write: &Write) {
    for (key, place) in map.each_entry("data").chain(map.each_entry("binaryData")) {
        check_text(&place, key, config_key);
    }
    for (key, place) in map.each_entry("data").filter(|(key, _)| map.at("binaryData").get(key).is_some()) {
        place.invalid_as(quote(key), "duplicate of key present in binaryData");
    }
    let sizes = map
        .entries("data")
        .map(|(_, text)| text.text("").len())
        .chain(map.entries("binaryData").map(|(_, bytes)| decoded(bytes).len()));
    map.rooted("[]").when(sizes.sum::<usize>() > MAX_BYTES).too_long(MAX_BYTES);
    keep_if_immutable(map, write);
}

pub fn secret(secret: &At, write: &Write) {
    let data = secret.get("data");
    secret.each_entry("data").for_each(|(key, place)| check_text(&place, key, config_key));
    data.when(data.entries("").map(|(_, bytes)| decoded(bytes).len()).sum::<usize>() > MAX_BYTES)
        .too_long(MAX_BYTES);
    let needs = |key| data.key(key).when(!data.key(key).is_set()).missing("");
    match secret.text("type") {
        "kubernetes.io/service-account-token" => {
            _ = secret.get("metadata.annotations").key("kubernetes.io/service-account.name").required()
        }
        "kubernetes.io/dockercfg" => registry_credentials(&data.key(".dockercfg")),
        "kubernetes.io/dockerconfigjson" => registry_credentials(&data.key(".dockerconfigjson")),
        "kubernetes.io/basic-auth" if !data.has("username") && !data.has("password") => {
            ["username", "password"].into_iter().for_each(needs)
        }
        "kubernetes.io/ssh-auth" => _ = data.key("ssh-privatekey").required(),
        "kubernetes.io/tls" => {
            ["tls.crt", "tls.key"].into_iter().for_each(needs);
            key_pair(&data.since(behavior::WARNS_OF_BAD_KEY_PAIRS));
        }
        _ => {}
    }
    secret.immutable("type", write.old);
    keep_if_immutable(secret, write);
}

fn registry_credentials(entry: &At) {
    entry.when(!entry.is_set()).missing("");
    let bytes = decoded(entry.value);
    let why = match (serde_json::from_slice::<Value>(&bytes), bytes.trim_ascii_start().first()) {
        (Ok(Value::Object(_) | Value::Null), _) => return,
        (Ok(other), _) => format!(
            "json: cannot unmarshal {} into Go value of type map[string]interface {{}}",
            kubecompat_document::Node::from(&other).json_type()
        ),
        (Err(error), _) if error.is_eof() => "unexpected end of JSON input".into(),
        (Err(_), Some(first)) if !b"{[\"-0123456789tfn".contains(first) => {
            format!("invalid character '{}' looking for beginning of value", first.escape_ascii())
        }
        (Err(error), _) => match (error.line(), bytes.get(error.column().saturating_sub(1))) {
            (1, Some(found)) if error.to_string().starts_with("key must be") => format!(
                "invalid character '{}' looking for beginning of object key string",
                char::from(*found)
            ),
            _ => error.to_string(),
        },
    };
    entry.optional().invalid_as("\"<secret contents redacted>\"", &why);
}

fn key_pair(data: &At) {
    let has_pem = |key| decoded(data.key(key).value).windows(11).any(|window| window == b"-----BEGIN ");
    match [("tls.crt", "certificate"), ("tls.key", "key")].into_iter().find(|(key, _)| !has_pem(key)) {
        Some((_, noun)) => data.warn_plainly(&format!("tls: failed to find any PEM data in {noun} input")),
        None => data.not_modelled("the warning for a certificate and a key that do not belong together"),
    }
}

pub fn service_account(account: &At, write: &Write) {
    let annotation =
        account.get("metadata.annotations").key("kubernetes.io/enforce-mountable-secrets").optional();
    annotation
        .when(write.is_create())
        .since(behavior::WARNS_OF_MOUNTABLE_SECRETS)
        .warn("deprecated in v1.32+; prefer separate namespaces to isolate access to mounted secrets");
}

pub fn namespace(namespace: &At, _: &Write) {
    for finalizer in namespace.each("spec.finalizers").map(At::unindexed) {
        metadata::standard_or_qualified(&finalizer.is(qualified_name));
    }
}

//! Secret.

use kubecompat_document::{Json, JsonMut};
use kubecompat_meta::Gvk;
use serde_json::Value;

use super::config_map::{MAX_BYTES, keep_if_immutable};
use crate::config::{Config, behavior};
use crate::schema::decode::decoded;
use crate::schema::decode::write_base64;
use crate::strategy::{Cells, Defaulter, Row, Strategy, Write, constant};
use crate::validation::At;
use crate::validation::formats::config_key;
use crate::validation::metadata::check_text;

const DEFAULTS: &[Defaulter] = &[constant("Secret", "type", r#""Opaque""#)];

pub struct Secret;

impl Strategy for Secret {
    fn defaults(&self) -> &'static [Defaulter] {
        DEFAULTS
    }

    fn to_hub(&self, _: &Gvk, secret: &mut Value, _: &Config) {
        for (key, text) in secret.remove("stringData").entries("") {
            secret.set_entry("data", key, write_base64(text.text("").as_bytes()));
        }
    }

    fn validate(&self, secret: &At, write: &Write) {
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

    fn columns(&self, row: &Row) -> Option<Cells> {
        row.with_age(vec![
            ("Type", row.text_or_none("type")),
            ("Data", row.entries("data").count().to_string()),
        ])
    }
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

//! Container image references, as far as the default pull policy needs them.

/// `Always` for the tag `latest`, written or implied. A reference that does not parse has no tag.
pub fn default_pull_policy(reference: &str) -> &'static str {
    let (named, digest) =
        reference.split_once('@').map_or((reference, None), |(named, digest)| (named, Some(digest)));
    let (name, tag) = named
        .rsplit_once(':')
        .filter(|(_, tag)| !tag.contains('/'))
        .map_or((named, None), |(name, tag)| (name, Some(tag)));
    let is_latest = tag.map_or(digest.is_none(), |tag| tag == "latest");
    if is_latest && is_name(name) && digest.is_none_or(is_digest) { "Always" } else { "IfNotPresent" }
}

fn is_name(name: &str) -> bool {
    let names_a_host = |first: &str| {
        first.contains(['.', ':']) || first == "localhost" || first.to_ascii_lowercase() != first
    };
    let (host, path) =
        name.split_once('/').filter(|(first, _)| names_a_host(first)).unwrap_or(("docker.io", name));
    let is_image_id = name.len() == 64 && name.bytes().all(|byte| byte.is_ascii_hexdigit());
    (is_host(host) || is_path_part(host))
        && path.split('/').all(is_path_part)
        && name.len() <= 255
        && !is_image_id
}

fn is_host(host: &str) -> bool {
    let (name, port) = host.split_once(':').unwrap_or((host, "0"));
    let is_label = |label: &str| {
        !label.is_empty()
            && label.trim_matches('-') == label
            && label.chars().all(|c| c.is_ascii_alphanumeric() || c == '-')
    };
    name.split('.').all(is_label) && !port.is_empty() && port.bytes().all(|byte| byte.is_ascii_digit())
}

fn is_path_part(part: &str) -> bool {
    let is_letter = |c: char| c.is_ascii_lowercase() || c.is_ascii_digit();
    let is_separator = |gap: &str| matches!(gap, "." | "_" | "__") || gap.chars().all(|c| c == '-');
    part.starts_with(is_letter) && part.ends_with(is_letter) && part.split(is_letter).all(is_separator)
}

fn is_digest(digest: &str) -> bool {
    let is_hex = |hex: &str| hex.bytes().all(|byte| matches!(byte, b'0'..=b'9' | b'a'..=b'f'));
    digest.split_once(':').is_some_and(|(hash, hex)| {
        matches!((hash, hex.len()), ("sha256", 64) | ("sha384", 96) | ("sha512", 128)) && is_hex(hex)
    })
}

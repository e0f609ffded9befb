//! `runAsUserName`: a user, perhaps after a domain and a backslash.

use crate::validation::At;

const NOT_IN_USER: &str = r#""/\:;|=,+*?<>@[]"#;
const NOT_IN_NETBIOS: &str = r#"\/:*?"<>|"#;

pub fn validate(name: &At) {
    let refuse = |is_wrong: bool, what: &str| name.when(is_wrong).invalid(&format!("runAsUserName{what}"));
    if name.str().contains(|c: char| c.is_ascii_control()) {
        return refuse(true, " cannot contain control characters");
    }
    if name.str().matches('\\').count() > 1 {
        return refuse(true, " cannot contain more than one backslash");
    }
    let (domain, user) =
        name.str().rsplit_once('\\').map_or((None, name.str()), |(domain, user)| (Some(domain), user));
    if let Some(domain) = domain {
        refuse(domain.len() >= 256, "'s Domain length must be under 256 characters");
        refuse(!is_domain(domain), "'s Domain doesn't match the NetBios nor the DNS format");
    }
    refuse(user.is_empty(), "'s User cannot be empty");
    refuse(user.len() > 104, "'s User length must not be longer than 104 characters");
    refuse(
        !user.is_empty() && user.trim_matches(['.', ' ']).is_empty(),
        "'s User cannot contain only periods or spaces",
    );
    refuse(
        user.contains(|c| NOT_IN_USER.contains(c)),
        &format!("'s User cannot contain the following characters: {NOT_IN_USER}"),
    );
}

fn is_domain(domain: &str) -> bool {
    let is_netbios = (1..=15).contains(&domain.chars().count())
        && !domain.starts_with('.')
        && !domain.contains(|c| NOT_IN_NETBIOS.contains(c));
    let is_label = |label: &str| {
        (1..=63).contains(&label.len())
            && label.trim_matches('-') == label
            && label.chars().all(|c| c.is_ascii_alphanumeric() || c == '-')
    };
    is_netbios || domain.split('.').all(is_label)
}

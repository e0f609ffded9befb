//! The arguments of a typed line.

use kubecompat_document::shell::{self, Origin};
use kubecompat_meta::ParseError;

/// The arguments after `kubectl` or `k`, which may be left out. Fails on what only a shell can do.
pub fn split_line(line: &str) -> Result<Vec<String>, ParseError> {
    let mut words = shell::words(line, Origin::Prompt)?;
    for prefix in [&["$"][..], &["kubectl", "k"]] {
        if words.first().is_some_and(|first| prefix.contains(&first.as_str())) {
            words.remove(0);
        }
    }
    Ok(words)
}

#[cfg(test)]
mod tests {
    use super::split_line;

    #[test]
    fn the_prompt_the_program_and_quotes_are_removed() {
        let words = split_line(r#"$ kubectl get 'a b' "c \"d\"" e\ f '' # why"#);
        assert_eq!(words, Ok(["get", "a b", "c \"d\"", "e f", ""].map(String::from).into()));
    }

    #[test]
    fn what_needs_a_shell_is_refused() {
        assert_eq!(
            split_line("get po | wc"),
            Err(kubecompat_meta::ParseError::new("| needs a shell, and this prompt runs only kubectl"))
        );
        assert_eq!(split_line("get 'po"), Err(kubecompat_meta::ParseError::new("the quote ' is not closed")));
    }
}

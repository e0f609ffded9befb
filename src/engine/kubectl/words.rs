//! A typed line, split as a POSIX shell would.

/// The arguments after `kubectl` or `k`, which may be left out. Fails on what only a shell can do.
pub fn split_line(line: &str) -> Result<Vec<String>, String> {
    let mut characters = line.chars().peekable();
    let (mut words, mut word, mut open_quote) = (Vec::new(), None::<String>, None);
    while let Some(character) = characters.next() {
        match (open_quote, character) {
            (Some(quote), _) if character == quote => open_quote = None,
            (None | Some('"'), '\\') if characters.next_if_eq(&'\n').is_some() => {}
            (Some('"'), '\\') => {
                let escaped = characters.next_if(|next| "\"\\$`".contains(*next));
                word.get_or_insert_default().push(escaped.unwrap_or('\\'));
            }
            (None, '\\') => word.get_or_insert_default().extend(characters.next()),
            (None, '"' | '\'') => {
                word.get_or_insert_default();
                open_quote = Some(character);
            }
            (None, '#') if word.is_none() => break,
            (None, '|' | '<' | '>' | ';' | '&' | '`') => {
                return Err(format!("{character} needs a shell, and this prompt runs only kubectl"));
            }
            (None, _) if character.is_whitespace() => words.extend(word.take()),
            _ => word.get_or_insert_default().push(character),
        }
    }
    if let Some(quote) = open_quote {
        return Err(format!("the quote {quote} is not closed"));
    }
    words.extend(word);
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
            Err("| needs a shell, and this prompt runs only kubectl".into())
        );
        assert_eq!(split_line("get 'po"), Err("the quote ' is not closed".into()));
    }
}

//! The words of a POSIX shell: split from text, and quoted.

use kubecompat_meta::ParseError;

#[derive(Clone, Copy, PartialEq)]
pub enum Origin {
    /// One command that is to run: an open quote fails, as does what only a shell can do.
    Prompt,
    /// Lines copied from elsewhere, or half typed. Nothing fails.
    Pasted,
}

pub fn words(text: &str, origin: Origin) -> Result<Vec<String>, ParseError> {
    let is_prompt = origin == Origin::Prompt;
    let mut characters = text.chars().peekable();
    let (mut words, mut word, mut open_quote) = (Vec::new(), None::<String>, None);
    while let Some(character) = characters.next() {
        match (open_quote, character) {
            (Some(quote), _) if character == quote => open_quote = None,
            (None | Some('"'), '\\') if characters.next_if_eq(&'\n').is_some() => {}
            (Some('"'), '\\') => {
                let escaped = characters.next_if(|next| "\"\\$`".contains(*next));
                word.get_or_insert_default().push(escaped.unwrap_or('\\'));
            }
            // A continuation whose line break was lost in copying.
            (None, '\\')
                if !is_prompt
                    && word.is_none()
                    && characters.peek().is_none_or(|next| next.is_whitespace()) => {}
            (None, '\\') => word.get_or_insert_default().extend(characters.next()),
            (None, '"' | '\'') => {
                word.get_or_insert_default();
                open_quote = Some(character);
            }
            (None, '#') if word.is_none() && is_prompt => break,
            (None, '#') if word.is_none() => while characters.next_if(|next| *next != '\n').is_some() {},
            (None, '|' | '<' | '>' | ';' | '&' | '`') if is_prompt => {
                return Err(ParseError::new(format!(
                    "{character} needs a shell, and this prompt runs only kubectl"
                )));
            }
            (None, _) if character.is_whitespace() => words.extend(word.take()),
            _ => word.get_or_insert_default().push(character),
        }
    }
    if let Some(quote) = open_quote.filter(|_| is_prompt) {
        return Err(ParseError::new(format!("the quote {quote} is not closed")));
    }
    words.extend(word);
    Ok(words)
}

/// One word that a POSIX shell, zsh and `words` all read as this text.
pub fn quote(text: &str) -> String {
    // zsh expands a leading `=` to the path of a command.
    let is_plain = |c: char| c.is_ascii_alphanumeric() || "-_=,./:@+%".contains(c);
    if !text.is_empty() && !text.starts_with('=') && text.chars().all(is_plain) {
        text.into()
    } else {
        format!("'{}'", text.replace('\'', r"'\''"))
    }
}

/// A command line of these words.
pub fn join<'a>(program: &'a str, arguments: &'a [String]) -> String {
    [program].into_iter().chain(arguments.iter().map(String::as_str)).map(quote).collect::<Vec<_>>().join(" ")
}

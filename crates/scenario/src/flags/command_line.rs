//! Flags as text: what a user pastes, and what a shell takes.

use kubecompat_document::shell::{self, Origin};

use super::{Flags, Switch, value_of};

const PROGRAM: &str = "kube-apiserver";

impl Flags {
    /// Reads a shell command, or the `- --flag=value` lines of a static pod. Half-typed text is read as
    /// far as it goes. `--flag value` becomes one argument, `--flag=value`.
    pub fn from_command_line(text: &str) -> Self {
        // A command's quotes may hold anything, lines that look like YAML too.
        let is_command =
            text.strip_prefix(PROGRAM).is_some_and(|rest| rest.starts_with(" -") || rest.starts_with(" '"));
        let is_yaml = !is_command && text.lines().filter_map(list_item).any(|item| item.starts_with("--"));
        let words = if is_yaml { static_pod_words(text) } else { shell_words(text) };
        let mut arguments: Vec<String> = Vec::new();
        // What comes before the first flag is the program, with any prompt or wrapper.
        for word in words.into_iter().skip_while(|word| !word.starts_with('-')) {
            match arguments.last_mut() {
                Some(flag) if awaits_value(flag) && !word.starts_with('-') => {
                    *flag = format!("{flag}={word}")
                }
                _ => arguments.push(word),
            }
        }
        Self(arguments)
    }

    /// The command, quoted for a POSIX shell.
    pub fn to_command_line(&self) -> String {
        shell::join(PROGRAM, &self.0)
    }
}

/// What a pasted command line says that its flags do not.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Oddities {
    /// A flag whose hyphens an editor or a web page has made a dash.
    pub dashed: Option<String>,
    /// The minor version of its kube-apiserver image.
    pub image: Option<String>,
}

impl Oddities {
    pub fn of(text: &str) -> Self {
        const DASHES: [char; 5] = ['\u{2010}', '\u{2011}', '–', '—', '−'];
        let lines = text.lines().map(|line| line.split('#').next().unwrap_or_default());
        let mut words = lines.flat_map(str::split_whitespace).map(|word| word.trim_matches(['"', '\'']));
        let is_dashed = |word: &&str| {
            let name = word.split('=').next().unwrap_or_default();
            name.contains(DASHES)
                && !name.starts_with(|edge: char| edge.is_ascii_alphanumeric())
                && name.ends_with(|edge: char| edge.is_ascii_alphanumeric())
        };
        let minor_of_image = |word: &str| {
            let (_, tag) = word.split_once(PROGRAM)?.1.split_once(':')?;
            let minor = tag
                .trim_start_matches('v')
                .strip_prefix("1.")?
                .split(|c: char| !c.is_ascii_digit())
                .next()?;
            (!word.starts_with('-') && !minor.is_empty()).then(|| ["1.", minor].concat())
        };
        Self {
            dashed: words.clone().find(is_dashed).map(String::from),
            image: words.find_map(minor_of_image),
        }
    }
}

fn awaits_value(argument: &str) -> bool {
    argument.starts_with('-')
        && !argument.contains('=')
        && Switch::ALL.iter().all(|switch| value_of(argument, switch.name()).is_none())
}

/// The items of a YAML list that are flags or their values. The rest of a pod is left out.
fn static_pod_words(text: &str) -> Vec<String> {
    let mut words: Vec<String> = Vec::new();
    for item in text.lines().filter_map(list_item) {
        let is_value = words.last().is_some_and(|flag| awaits_value(flag)) && !item.contains(": ");
        if item.starts_with('-') || is_value {
            words.push(item.to_owned());
        }
    }
    words
}

/// The scalar of a `- item` line, without its quotes or comment.
fn list_item(line: &str) -> Option<&str> {
    let item = line.trim().strip_prefix("- ")?.trim_start();
    match item.chars().next() {
        Some(quote @ ('"' | '\'')) => item.split(quote).nth(1),
        _ => item.split(" #").next().map(str::trim_end),
    }
}

fn shell_words(text: &str) -> Vec<String> {
    shell::words(&text.replace("\r\n", "\n"), Origin::Pasted).unwrap_or_default()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[track_caller]
    fn assert_reads(text: &str, arguments: &[&str]) {
        assert_eq!(Flags::from_command_line(text).0, arguments);
    }

    #[test]
    fn the_program_is_left_out() {
        assert_reads("kube-apiserver", &[]);
        assert_reads("$ sudo /usr/local/bin/kube-apiserver --v=2", &["--v=2"]);
        assert_reads("--v=2", &["--v=2"]);
    }

    #[test]
    fn a_value_joins_its_flag() {
        assert_reads(
            "--emulated-version 1.32 --profiling --v 2",
            &["--emulated-version=1.32", "--profiling", "--v=2"],
        );
        assert_reads("--emulation-forward-compatible true", &["--emulation-forward-compatible", "true"]);
    }

    #[test]
    fn lines_continue() {
        assert_reads(
            "kube-apiserver \\\r\n  --a=1\\\n  --b=2 \\   --c=3 # why\n --d=4 \\",
            &["--a=1", "--b=2", "--c=3", "--d=4"],
        );
    }

    #[test]
    fn quotes_are_removed() {
        assert_reads(
            r#"--a="x \"y\" \z" '--b=$1 \' --c=x\ y --d """#,
            &[r#"--a=x "y" \z"#, r"--b=$1 \", "--c=x y", "--d="],
        );
        assert_reads("--a='half typed", &["--a=half typed"]);
    }

    #[test]
    fn a_static_pod_gives_its_flags() {
        let pod = r#"
spec:
  containers:
  - command:
    - kube-apiserver
    - --feature-gates=A=true  # for the test
    # - --disabled=1
    - "--audit-log-path=/var/log/a b"
    - --emulated-version
    - '1.32'
    - --profiling
    image: kube-apiserver:v1.34.0
    volumeMounts:
    - mountPath: /etc/ssl
"#;
        assert_reads(
            pod,
            &[
                "--feature-gates=A=true",
                "--audit-log-path=/var/log/a b",
                "--emulated-version=1.32",
                "--profiling",
            ],
        );
    }

    #[test]
    fn a_dash_and_an_image_are_noticed() {
        for dashed in ["—feature-gates=A=true", "–v=2", "--feature\u{2011}gates=A=true"] {
            assert_eq!(Oddities::of(&format!("kube-apiserver --a {dashed}")).dashed.as_deref(), Some(dashed));
        }
        let image = Oddities::of("- --a=b—c # —so\n  image: 'example.com:5000/kube-apiserver-amd64:v1.30.2'");
        assert_eq!(image, Oddities { dashed: None, image: Some("1.30".into()) });
        assert_eq!(Oddities::of("kube-apiserver --peer=kube-apiserver:1.2"), Oddities::default());
    }

    #[test]
    fn what_is_written_is_quoted_and_reads_back() {
        let flags = Flags(["--a=b/c,d", "--e=$(it's); #", "--f=\\\n"].map(str::to_owned).into());
        let line = flags.to_command_line();
        assert_eq!(line, "kube-apiserver --a=b/c,d '--e=$(it'\\''s); #' '--f=\\\n'");
        assert_eq!(Flags::from_command_line(&line), flags);

        let flags = Flags(vec!["--a=b\n- --c".into()]);
        assert_eq!(Flags::from_command_line(&flags.to_command_line()), flags);
    }
}

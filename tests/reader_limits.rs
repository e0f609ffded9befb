//! Text beyond a limit is refused while it is read.

use kubecompat_scenario::manifest;

fn refusal(text: &str) -> String {
    manifest::objects(text).map(|objects| objects.len()).unwrap_err().message
}

#[test]
fn deep_nesting_is_refused_in_every_style() {
    let indented: String = (0..300).map(|depth| " ".repeat(depth) + "a:\n").collect();
    let repeated = ["- ", "? ", "{a: ", "{\"a\":", "["].map(|opening| opening.repeat(100_000));
    for text in repeated.iter().chain([&indented]) {
        let message = refusal(text);
        assert!(
            ["nesting deeper", "recursion limit", "double quotes"]
                .iter()
                .any(|words| message.contains(words)),
            "{message}"
        );
    }
}

#[test]
fn one_object_may_not_have_the_values_that_a_list_of_them_may() {
    let numbers = format!("[{}1]", "1,".repeat(210_000));
    let (json, block) = (
        |key| format!(r#"{{"{key}": [{numbers}, {numbers}]}}"#),
        |key| format!("{key}:\n- {numbers}\n- {numbers}\n"),
    );
    for text in [json("spec"), block("spec")] {
        assert_eq!(refusal(&text), "an object with more than 400000 values");
    }
    for text in [json("items"), block("items"), block("!!str items")] {
        assert!(manifest::objects(&text).is_ok());
    }
}

#[test]
fn aliases_add_up_over_the_documents_of_a_file() {
    let (own, anchored, aliases) = ("1,".repeat(3000), "[],".repeat(500), "*a,".repeat(400));
    let document = format!("---\nown: [{own}]\nfirst: &a [{anchored}]\ncopies: [{aliases}]\n");
    assert!(manifest::objects(&document).is_ok());
    assert_eq!(refusal(&document.repeat(3)), "aliases that expand to more than 500000 nodes");
}

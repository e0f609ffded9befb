use kubecompat_scenario::diagnostic::Diagnostic;

use crate::support::*;

fn with_rule(list: &str, rule: &str) -> String {
    let spec = format!(
        "{{type: object, properties: {{hosts: {list}}}, x-kubernetes-validations: [{{rule: \"{rule}\"}}]}}"
    );
    crd(&version("v1", true, &spec))
}

fn problems(text: &str) -> Vec<Diagnostic> {
    report(&with_files(&[text])).schemas.files.remove(0).problems
}

const HOSTS: &str = "{type: array, items: {type: string}}";

#[test]
fn a_rule_over_its_budget_has_a_fix_that_the_server_accepts() {
    for rule in
        ["self.hosts.all(a, a.matches('^[a-z]+$'))", "self.hosts.all(a, self.hosts.exists_one(b, a == b))"]
    {
        let mut text = with_rule(HOSTS, rule);
        let found = problems(&text);
        assert_says(found.iter().map(|found| &found.message), "maxItems: ");
        for edit in found.iter().find_map(|found| found.fix.as_ref()).unwrap().edits.iter().rev() {
            text.replace_range(edit.from..edit.to, &edit.insert);
        }
        assert_eq!(problems(&text), [], "{text}");
    }
}

#[test]
fn an_accepted_rule_shows_its_share_of_the_budget() {
    let text = with_rule(
        "{type: array, maxItems: 1000, items: {type: integer}}",
        "self.hosts.all(a, self.hosts.exists_one(b, a == b))",
    );
    let file = report(&with_files(&[&text])).schemas.files.remove(0);
    let row = &file.crds[0].costs[0].rules[0];
    assert_eq!((row.share.as_str(), row.is_over), ("40.1% of the budget", false));
}

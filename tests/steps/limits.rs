//! Input on both sides of each limit. `benches/limits.js` measures what it costs.

use kubecompat_scenario::question::PanelQuery;

use crate::support::*;

fn said(manifest: &str) -> Vec<String> {
    let report = ask(&scenario("1.34", manifest, &[]), PanelQuery::Discovery);
    let verdicts = report.objects.into_iter().map(|object| object.verdict);
    verdicts.chain(report.problems.into_iter().map(|problem| problem.message)).collect()
}

fn config_map(rest: &str) -> String {
    format!("apiVersion: v1\nkind: ConfigMap\nmetadata: {{name: a}}\n{rest}\n")
}

#[test]
fn an_object_may_have_3_mib() {
    let of_size = |bytes: usize| said(&config_map(&format!("x: {}", "a".repeat(bytes))));
    assert_says(of_size((3 << 20) - 200), "201");
    assert_says(of_size(3 << 20), "413");
}

#[test]
fn an_object_of_very_many_values_is_judged_and_not_drawn() {
    let manifest = config_map(&format!("x: [{}]", "1,".repeat(50_000)));
    let (report, panel) = at(&scenario("1.34", &manifest, &[]), 1, 0);
    assert_says(report.problems.iter().map(|problem| &problem.message), "unknown field");
    assert_says([stage(&panel, "Sent")], "more than 50,000 values");
    assert_says([stage(&panel, "Stored")], "name: a");
}

#[test]
fn aliases_are_limited_in_nodes_and_in_text() {
    let ninefold = |levels: usize| {
        let level = |n| format!("- &a{} [{}]\n", n + 1, format!("*a{n}, ").repeat(9));
        said(&config_map(&format!("x:\n- &a0 [1]\n{}", (0..levels).map(level).collect::<String>())))
    };
    assert_says(ninefold(2), "201");
    assert_says(ninefold(40), "excessive aliasing");

    let copies =
        |count| said(&config_map(&format!("x: &a {}\nz: [{}]", "a".repeat(1 << 20), "*a, ".repeat(count))));
    assert_says(copies(1), "201");
    assert_says(copies(33), "more than 32 MiB");
}

#[test]
fn nesting_is_limited_in_every_notation() {
    let notations: [fn(usize) -> String; 3] = [
        |depth| config_map(&format!("x:\n{}a", "- ".repeat(depth))),
        |depth| config_map(&format!("x: {}1{}", "{a: ".repeat(depth), "}".repeat(depth))),
        |depth| {
            let head = r#""apiVersion": "v1", "kind": "ConfigMap", "metadata": {"name": "a"}"#;
            format!(r#"{{{head}, "x": {}1{}}}"#, "[".repeat(depth), "]".repeat(depth))
        },
    ];
    for nested in notations {
        assert_says(said(&nested(198)), "201");
        assert_says(said(&nested(201)), "200 levels");
        assert!(ask(&scenario("1.34", &nested(100_000), &[]), PanelQuery::Discovery).syntax_error.is_some());
    }
}

#[test]
fn the_editor_has_limits() {
    assert_says(said(&"#".repeat((4 << 20) + 1)), "at most 4 MiB");
    let error =
        ask(&scenario("1.34", &"a: 1\n---\n".repeat(5001), &[]), PanelQuery::Discovery).syntax_error.unwrap();
    assert_eq!((error.location.line, error.message.contains("5,000 objects")), (10_001, true));
}

#[test]
fn the_editor_stops_reading_at_too_many_objects_but_not_at_empty_documents() {
    assert_says(said(&format!("{}a: [", "a: 1\n---\n".repeat(20_000))), "5,000 objects");
    assert_says(said(&("\n---\n".repeat(20_000) + &config_map(""))), "201");
}

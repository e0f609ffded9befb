//! A gate that no release has is never on, so a misspelt name would pass unnoticed.

use std::collections::BTreeSet;
use std::fs;
use std::path::Path;

use kubecompat_engine::release::Release;
use kubecompat_scenario::offered;
use regex_lite::Regex;

fn sources(folder: &Path) -> Vec<(String, String)> {
    let read = |path: std::path::PathBuf| match path.extension() {
        None => sources(&path),
        Some(extension) if extension == "rs" => {
            let text = fs::read_to_string(&path).unwrap();
            vec![(path.display().to_string(), text.split("#[cfg(test)]").next().unwrap().to_owned())]
        }
        Some(_) => Vec::new(),
    };
    fs::read_dir(folder).unwrap().flat_map(|entry| read(entry.unwrap().path())).collect()
}

/// The names in a call that asks about a gate, and in a statement or a table's field that says that it holds gates.
fn gates_in(source: &str) -> Vec<String> {
    let places = r#"(?s)(is_on|\.spec|first_on)\(\s*"\w+"|(const|let) \w*(GATE|gate)\w*( =|: [^=]*=).*?;\n|gate: Some\("\w+"\)"#;
    let (places, name) =
        (Regex::new(places).unwrap(), Regex::new(r#""([A-Z]\w*[a-z]\w*[A-Z]\w*)""#).unwrap());
    let in_place = |place: regex_lite::Match| -> Vec<String> {
        name.captures_iter(place.as_str()).map(|found| found[1].to_owned()).collect()
    };
    places.find_iter(source).flat_map(in_place).collect()
}

#[test]
fn every_gate_that_the_code_names_is_in_a_recorded_release() {
    let release = |version: &str| {
        Release::parse(&fs::read_to_string(format!("crates/releases/data/{version}.json")).unwrap())
    };
    let releases: Vec<Release> = offered::recorded().map(|entry| release(&entry.version).unwrap()).collect();
    let known: BTreeSet<&String> = releases.iter().flat_map(|release| release.gates.keys()).collect();
    let files =
        ["crates", "src", "xtask/recorder/src/record/prober"].map(Path::new).into_iter().flat_map(sources);
    let named: Vec<_> = files
        .flat_map(|(file, text)| gates_in(&text).into_iter().map(move |gate| (file.clone(), gate)))
        .collect();
    // A value in a statement about gates may look like a gate's name.
    let values = ["ContainerResource", "PreAlpha", "ReadWriteOnceWithFSType", "SchedulingGated"];
    let unknown: Vec<_> =
        named.iter().filter(|(_, gate)| !known.contains(gate) && !values.contains(&gate.as_str())).collect();
    assert!(unknown.is_empty(), "{unknown:#?}");
    assert!(named.len() > 60, "only {} names were found", named.len());
}

#[test]
fn names_are_found_in_calls_constants_and_tables() {
    let source = "config.is_on(\n\"OneGate\"); kind(\"NoGate\");\nconst OLD_GATES: [&str; 1] = [\"TwoGate\"];\nA { field_gate: Some(\"ThreeGate\") }";
    assert_eq!(gates_in(source), ["OneGate", "TwoGate", "ThreeGate"]);
}

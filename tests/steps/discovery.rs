use kubecompat_scenario::Scenario;
use kubecompat_scenario::question::{PanelQuery, RawQuery};
use kubecompat_scenario::report::{ApiNote, DiscoveryPanel, Mark, Panel, RawPanel, ResourceRow};

use crate::support::*;

fn panel(scenario: &Scenario) -> DiscoveryPanel {
    let report = ask(scenario, PanelQuery::Discovery);
    let Some(Panel::Discovery(panel)) = report.panel else { panic!("{:?}", report.server.refusal) };
    panel
}

fn rows(panel: &DiscoveryPanel) -> Vec<(String, ResourceRow)> {
    let versions = panel.groups.iter().flat_map(|group| &group.versions);
    versions
        .flat_map(|version| version.resources.iter().map(|row| (version.api_version.clone(), row.clone())))
        .collect()
}

fn raw(server: &str, path: &str) -> RawPanel {
    let Some(Panel::Raw(raw)) =
        ask(&scenario(server, "", &[]), PanelQuery::Raw(RawQuery::of(path.into()))).panel
    else {
        panic!()
    };
    raw
}

#[test]
fn it_leads_with_what_the_flags_change() {
    assert_eq!(panel(&scenario("1.34", "", &[])).changes, []);
    let emulating = panel(&scenario("1.34 --emulated-version=1.33", "", &[]));
    let gone = emulating.changes.iter().find(|note| note.api_version == "resource.k8s.io/v1").unwrap();
    assert_eq!((gone.mark, gone.kinds.len()), (Mark::Removed, 4));
    assert_says([&emulating.summary], "Against plain 1.34, these flags change");
    let more = panel(&scenario("1.17 --runtime-config=batch/v2alpha1=true", "", &[])).changes;
    assert_eq!(
        more.iter().map(|note| (note.mark, note.kinds.concat())).collect::<Vec<_>>(),
        [(Mark::Added, "CronJob".into())]
    );
}

#[test]
fn a_removed_api_is_listed_with_its_replacement() {
    let removed = panel(&scenario("1.36", "", &[])).removed;
    let said = |api_version: &str, kind: &str| {
        let is_it = |note: &&ApiNote| note.api_version == api_version && note.kinds.contains(&kind.into());
        removed.iter().find(is_it).unwrap().text.as_str()
    };
    assert_eq!(said("batch/v1beta1", "CronJob"), "Last served by 1.24; use batch/v1");
    assert_eq!(said("extensions/v1beta1", "Ingress"), "Last served by 1.21; use networking.k8s.io/v1");
    assert_says([said("policy/v1beta1", "PodSecurityPolicy")], "no other version");
}

#[test]
fn every_button_serves_its_row() {
    let mut switches = 0;
    for server in [
        "1.36 --emulated-version=1.33",
        "1.34 --emulated-version=1.31 --runtime-config=networking.k8s.io/v1beta1=true",
        "1.30 --runtime-config=apps/v1/deployments=false,batch/v1=false",
        "1.17 --runtime-config=apps/v1=false",
    ] {
        let before = scenario(server, "", &[]);
        for (api_version, row) in rows(&panel(&before)) {
            let Some(remedy) = row.remedy else { continue };
            let (mut after, mut setup) = (before.clone(), before.setup());
            setup.apply(&remedy);
            after.set_setup(setup);
            let is_served = |(own, now): &(String, ResourceRow)| {
                *own == api_version && now.name == row.name && now.not_served.is_none()
            };
            assert!(rows(&panel(&after)).iter().any(is_served), "{server}: {}", remedy.label);
            switches += usize::from(remedy.switch.is_some());
        }
    }
    assert!(switches > 4);
}

#[test]
fn raw_documents_are_those_of_this_server() {
    let old = raw("1.17", "/openapi/v3/apis/apps/v1");
    assert!(old.status == 404 && old.stand_in.unwrap().contains("DeploymentSpec"));
    assert!(old.documents.contains(&"/apis/batch/v1beta1".into()));
    let new = raw("1.30", "/openapi/v3/apis/apps/v1");
    assert!(
        new.status == 200 && new.stand_in.is_none() && !new.documents.contains(&"/apis/batch/v1beta1".into())
    );
}

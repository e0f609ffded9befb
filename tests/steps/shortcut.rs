//! Without steps, the objects that are not on screen are recalled and not sent. That must not show.

use kubecompat_scenario::question::PanelQuery;

use crate::support::*;

#[test]
fn each_object_fares_as_in_a_step_that_applies_them_all() {
    let shop = file("tests/fixtures/shop.yaml");
    let manifest = [&shop, OLD_CRON_JOB, USER_NAMESPACE, &shop.replace("shop", "mart")].join("---\n");
    for server in ["1.34 --emulated-version=1.32", "1.21"] {
        let (short, long) = (scenario(server, &manifest, &[]), scenario(server, &manifest, &["apply"]));
        let count = ask(&long, PanelQuery::default()).objects.len();
        assert!(count > 6);
        for object in 0..count {
            let ((recalled, shown), (sent, expected)) = (at(&short, 1, object), at(&long, 1, object));
            assert_eq!(shown, expected);
            assert_eq!((recalled.objects, recalled.problems), (sent.objects, sent.problems));
        }
    }
}

#[test]
fn an_answer_does_not_depend_on_what_was_typed_before() {
    let service = |name: &str, address: &str, port: u16| {
        format!(
            "{{apiVersion: v1, kind: Service, metadata: {{name: {name}}}, spec: {{type: NodePort, {address} ports: [{{port: 80, nodePort: {port}}}]}}}}"
        )
    };
    // Each of these clashes with others over a name, an address or a port.
    let objects = [
        service("a", "", 30_001),
        service("b", "", 30_001),
        service("a", "", 30_002),
        service("c", "clusterIP: 10.96.0.100,", 30_003),
        service("d", "clusterIP: 10.96.0.101,", 30_002),
        "{apiVersion: v1, kind: Secret, metadata: {generateName: a}}".into(),
        USER_NAMESPACE.into(),
    ];
    let mut random = fastrand::Rng::with_seed(1);
    for _ in 0..60 {
        let picked: Vec<&str> = (0..5).map(|_| objects[random.usize(..objects.len())].as_str()).collect();
        let (manifest, object) = (picked.join("\n---\n"), random.usize(..5));
        let [(recalled, shown), (sent, expected)] =
            [&[][..], &["apply"]].map(|steps| at(&scenario("1.32", &manifest, steps), 1, object));
        assert_eq!(
            (recalled.objects, recalled.problems, shown),
            (sent.objects, sent.problems, expected),
            "{manifest}"
        );
    }
}

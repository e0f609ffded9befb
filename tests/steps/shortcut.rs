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

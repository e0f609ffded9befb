//! How the author of an operator tests a CRD with no cluster. Run it with `cargo test --example crd_test`.

use kubecompat::{Error, FieldValidation, Server};

fn server(release: &str) -> Result<Server, Error> {
    Server::builder(release).crds(include_str!("crd.yaml")).start()
}

const MISSPELT: &str = "
apiVersion: example.com/v1
kind: Backup
metadata: {name: nightly}
spec:
  bucket: archive
  keepDay: 7
";

fn main() -> Result<(), Error> {
    for object in server("1.34")?.check(MISSPELT, FieldValidation::Warn)? {
        object.diagnostics.iter().for_each(|diagnostic| println!("{diagnostic}"));
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use kubecompat::{Outcome, Request};
    use serde_json::{Value, json};

    use super::*;

    const BACKUPS: &str = "/apis/example.com/v1/namespaces/default/backups";

    fn nightly() -> Value {
        json!({"apiVersion": "example.com/v1", "kind": "Backup", "metadata": {"name": "nightly"}, "spec": {"bucket": "archive"}})
    }

    #[test]
    fn a_backup_is_kept_for_30_days() -> Result<(), Error> {
        let created = server("1.34")?.send(&Request::post(BACKUPS, &nightly()));
        assert_eq!(created.body["spec"]["keepDays"], 30);
        Ok(())
    }

    #[test]
    fn the_bucket_is_immutable_from_1_25_on() -> Result<(), Error> {
        for (release, status) in [("1.24", 200), ("1.25", 422), ("1.34", 422)] {
            let mut server = server(release)?;
            server.send(&Request::post(BACKUPS, &nightly()));
            let patch =
                Request::merge_patch(&format!("{BACKUPS}/nightly"), &json!({"spec": {"bucket": "other"}}));
            assert_eq!(server.send(&patch).status, status, "on {release}");
        }
        Ok(())
    }

    #[test]
    fn a_misspelt_field_is_pruned() -> Result<(), Error> {
        let backup = &server("1.34")?.check(MISSPELT, FieldValidation::Ignore)?[0];
        assert_eq!(backup.outcome, Outcome::Dropped);
        assert_eq!(
            (backup.diagnostics[0].code, backup.diagnostics[0].path.as_str()),
            ("unknown-field", "spec.keepDay")
        );
        Ok(())
    }
}

//! What admission has against an object, each at its field and with the edit that mends it.

use kubecompat_document::Span;
use kubecompat_engine::server::admission::{Effect, Objection};
use kubecompat_meta::Segment;
use kubecompat_scenario::diagnostic::{Code, Diagnostic, Remedy, Severity};
use kubecompat_scenario::positions::Positions;
use serde_json::Value;

use crate::convert::text::{in_editor, in_place};
use crate::run::submission::Submission;

/// Each costs a copy of the object.
const MOST_MENDS: usize = 30;

impl Submission<'_> {
    #[inline(never)]
    pub(super) fn of_objection(
        &self,
        Objection { plugin, path, message, effect, .. }: &Objection,
    ) -> Diagnostic<Span> {
        let code = match *plugin {
            _ if *effect == Effect::RefusesPods => Code::PodsRefused,
            "PodSecurity" => Code::PodSecurity,
            plugin if plugin.ends_with("Policy") => Code::AdmissionPolicy,
            _ => Code::AdmissionRefused,
        };
        let severity = if *effect == Effect::Warns { Severity::Warning } else { Severity::Error };
        let lead = if code == Code::PodsRefused { "its Pods will be refused: " } else { "" };
        Diagnostic::new(
            code,
            severity,
            path.to_string(),
            self.document.root.locate(path).0,
            [lead, message].concat(),
        )
    }

    pub(super) fn offer_mends(&self, found: &mut [Diagnostic<Span>], positions: &Positions) {
        let objections = self.result.iter().flat_map(|exchange| &exchange.log.objections);
        for objection in objections.take(MOST_MENDS) {
            let own = self.of_objection(objection);
            if let Some(found) =
                found.iter_mut().find(|found| found.path == own.path && found.message == own.message)
            {
                found.fix = self.mend(objection, positions);
            }
        }
    }

    #[inline(never)]
    fn mend(&self, objection: &Objection, positions: &Positions) -> Option<Remedy> {
        let (root, (path, value)) = (&self.manifest.root, objection.mend.as_ref()?);
        let mut object = root.to_value();
        put(&mut object, &path.0, value)?;
        let mut names = path.fields().rev();
        let name =
            names.next().map(|last| if last == "type" { names.next().unwrap_or(last) } else { last })?;
        let label = match (value, path.0.last()?) {
            (Value::Null, Segment::Index(_)) => format!("Remove it from {name}"),
            (Value::Null, _) => format!("Remove {name}"),
            _ => format!("Set {name} to {}", value.to_string().replace('"', "")),
        };
        let edits = in_editor(in_place(positions.text(), root, &object)?, positions);
        Some(Remedy { label, edits, ..Remedy::default() })
    }
}

/// Makes the maps on the way. Null removes. `None` if the manifest lacks the place, as when admission added it.
fn put(holder: &mut Value, path: &[Segment], value: &Value) -> Option<()> {
    let (first, rest) = path.split_first()?;
    if holder.is_null() {
        *holder = Value::Object(Default::default());
    }
    let removes = rest.is_empty() && value.is_null();
    let slot = match first {
        Segment::Field(name) if removes => return holder.as_object_mut()?.remove(name).map(drop),
        Segment::Index(index) if removes => {
            return holder
                .as_array_mut()
                .filter(|items| *index < items.len())
                .map(|items| drop(items.remove(*index)));
        }
        Segment::Field(name) => holder.as_object_mut()?.entry(name).or_insert(Value::Null),
        Segment::Index(index) => holder.get_mut(index)?,
    };
    if rest.is_empty() {
        slot.clone_from(value);
        return Some(());
    }
    put(slot, rest, value)
}

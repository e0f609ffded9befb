//! What a later CRD breaks, each with an object that proves it.

use kubecompat_scenario::diagnostic::Outcome;
use kubecompat_scenario::schemas::{Finding, Revision, SchemaFile, heading};
use yew::prelude::*;

use crate::components::Dispatch;
use crate::components::widgets::{badge, hint, not_modelled, symbol};
use crate::model::Action;

pub fn section(revision: &Revision, files: &[SchemaFile], dispatch: &Dispatch) -> Html {
    let name = |index: usize| files.get(index).map_or("", |file| &file.name);
    let title = heading(std::slice::from_ref(revision));
    html! {
        <section class="revision" aria-label={format!("Breaking changes of {}", revision.name)}>
            <header>
                <h2>{title}</h2>
                {hint(&format!("{}: {} → {}", revision.name, name(revision.old), name(revision.new)))}
            </header>
            <ul>{for revision.findings.iter().map(|one| finding(one, dispatch))}</ul>
            {not_modelled("Not checked: ", &revision.not_checked)}
        </section>
    }
}

fn finding(finding: &Finding, dispatch: &Dispatch) -> Html {
    let line = format!("Line {}", finding.diagnostic.location.line);
    html! {
        <li class="finding">
            {symbol(Outcome::from(finding.diagnostic.severity))}
            <div>
                <p>
                    {&finding.diagnostic.message}{" "}{badge("", finding.diagnostic.code.name())}{" "}
                    {dispatch.button("link", &line, Action::JumpToFile(finding.file, finding.diagnostic.location))}
                </p>
                if let Some(proof) = &finding.proof {
                    {hint(&format!("Before: {}", proof.before))}
                    {hint(&format!("After: {}", proof.after))}
                    {dispatch.button("button remedy", "Load the proof", Action::LoadProof(proof.clone()))}
                }
            </div>
        </li>
    }
}

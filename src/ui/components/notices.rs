//! What has gone wrong around the scenario: downloads, the engine, storage and links.

use yew::prelude::*;

use super::use_dispatch;
use super::widgets::Callout;
use crate::ui::model::verdict::Tone;
use crate::ui::model::{Action, Notice, Progress};

#[derive(PartialEq, Properties)]
pub struct NoticesProps {
    pub notices: Vec<Notice>,
    pub progress: Progress,
}

#[component]
pub fn Notices(NoticesProps { notices, progress }: &NoticesProps) -> Html {
    let dispatch = use_dispatch();
    let failure = match progress {
        Progress::DownloadFailed(reason) => Some(format!("{reason}.")),
        Progress::Restarted(reason) => {
            Some(format!("The engine stopped and was restarted. Your text is intact. Cause: {reason}"))
        }
        Progress::Loading | Progress::Answered => None,
    };
    html! {
        <div class="notices" role="alert">
            if let Some(message) = failure {
                <Callout tone={Tone::Error} {message}>
                    <button type="button" class="button" onclick={dispatch.on_click(Action::Retry)}>{"Retry"}</button>
                </Callout>
            }
            for notice in notices {
                <Callout tone={Tone::Warning} message={message(notice)}>
                    <button type="button" class="button" onclick={dispatch.on_click(Action::Dismiss(notice.clone()))}>
                        {"Dismiss"}
                    </button>
                </Callout>
            }
        </div>
    }
}

fn message(notice: &Notice) -> String {
    match notice {
        Notice::DraftNotSaved => {
            "Your draft is not being saved, because the browser's storage is blocked or full. Copy your text before you leave.".into()
        }
        Notice::DraftUnreadable => {
            "The saved draft is damaged or from a newer kubecompat, so this is the example. Your first change will replace the draft.".into()
        }
        Notice::LinkDamaged => "This link is damaged and was not opened. Was it copied whole?".into(),
        Notice::LinkOfOtherFormat => "This link is from another version of kubecompat and was not opened.".into(),
        Notice::ReleaseUnknown(version) => format!("There is no release {version} here, so the newest is shown."),
    }
}

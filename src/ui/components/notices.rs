//! What has happened around the scenario: downloads, the engine, storage, files and links.

use yew::prelude::*;

use super::Dispatch;
use super::widgets::callout_with;
use crate::scenario::offered;
use crate::ui::model::verdict::Tone;
use crate::ui::model::{Action, Notice, Progress, State};

pub fn notices(state: &State, dispatch: &Dispatch) -> Html {
    let failure = match &state.progress {
        Progress::DownloadFailed(reason) => Some(format!("{reason}.")),
        Progress::Restarted(reason) => {
            Some(format!("The engine stopped and was restarted. Your text is intact. Cause: {reason}"))
        }
        Progress::Loading | Progress::Slow | Progress::Answered => None,
    };
    let failure = failure.map(|message| bar(Tone::Error, message, vec![("Retry", Action::Retry)], dispatch));
    let undo = state.replaced.last().map(|replaced| {
        let choices = vec![("Undo", Action::Undo), ("Dismiss", Action::ForgetUndo)];
        bar(Tone::Neutral, replaced.message.clone(), choices, dispatch)
    });
    let is_shared = state.embed.is_none() && state.visit.as_ref().is_some_and(|visit| visit.shared.is_some());
    let visit = is_shared.then(|| {
        let message = "This is a shared scenario. Your draft is untouched, and changes here are not saved.";
        let choices = vec![("Make it my draft", Action::AdoptVisit), ("Back to my draft", Action::EndVisit)];
        bar(Tone::Neutral, message.into(), choices, dispatch)
    });
    let notices =
        state.notices.iter().map(|notice| bar(Tone::Warning, message(notice), choices(notice), dispatch));
    html! { <div class="notices" role="alert">{for failure.into_iter().chain(notices).chain(visit).chain(undo)}</div> }
}

fn bar(tone: Tone, message: String, choices: Vec<(&str, Action)>, dispatch: &Dispatch) -> Html {
    let buttons = choices.into_iter().map(|(label, action)| dispatch.button("button", label, action));
    callout_with(tone, &message, buttons.collect())
}

fn choices(notice: &Notice) -> Vec<(&'static str, Action)> {
    match notice {
        Notice::DraftChangedElsewhere(_) => vec![
            ("Keep this tab's", Action::SettleDraft { keep_mine: true }),
            ("Load the other", Action::SettleDraft { keep_mine: false }),
        ],
        _ => vec![("Dismiss", Action::Dismiss(notice.clone()))],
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
        Notice::DraftChangedElsewhere(_) => {
            "Another tab has changed the draft. This tab is not saved until you choose between them.".into()
        }
        Notice::NotOpened(reason) => reason.clone(),
        Notice::ReleaseUnknown(version) => {
            format!("There is no release {version} here ({}), so the newest is shown.", offered::nearest(version))
        }
    }
}

//! What has happened around the scenario: downloads, the engine, storage, files and links.

use kubecompat_scenario::diagnostic::Outcome;
use kubecompat_scenario::report::counted;
use kubecompat_scenario::{file, offered};
use yew::prelude::*;

use super::Dispatch;
use super::widgets::{button, callout_with};
use crate::bindings;
use crate::model::{Action, Notice, Progress, State};

pub fn notices(state: &State, dispatch: &Dispatch) -> Html {
    let failure = match &state.progress {
        Progress::DownloadFailed(reason) => Some(format!("{reason}.")),
        Progress::Restarted(reason) => {
            Some(format!("The engine stopped and was restarted. Your text is intact. Cause: {reason}"))
        }
        Progress::Cancelled => Some("You stopped the engine before it had an answer.".into()),
        Progress::Loading | Progress::Slow | Progress::Working(_) | Progress::Answered => None,
    };
    let failure =
        failure.map(|message| bar(Outcome::Refused, message, vec![("Retry", Action::Retry)], dispatch));
    let undo = state.workspace.replaced.last().map(|replaced| {
        let choices = vec![("Undo", Action::Undo), ("Dismiss", Action::ForgetUndo)];
        let message = match state.workspace.replaced.len() - 1 {
            0 => replaced.message.clone(),
            more => format!("{} Undo also holds {}.", replaced.message, counted(more, "other change")),
        };
        bar(Outcome::NotChecked, message, choices, dispatch)
    });
    let dispute = state.saving.rival.is_some().then(|| {
        let message =
            "Another tab has changed the draft. This tab is not saved until you choose between them.";
        let choices = vec![
            ("Keep this tab's", Action::SettleDraft { keep_mine: true }),
            ("Load the other", Action::SettleDraft { keep_mine: false }),
        ];
        bar(Outcome::Warned, message.into(), choices, dispatch)
    });
    let notices = state.notices.iter().map(|notice| {
        let rescue = state.draft().filter(|_| *notice == Notice::DraftNotSaved).map(|draft| {
            let download =
                Callback::from(move |_| bindings::download(file::FILE_NAME, &file::encode(&draft)));
            button("button", "Download the draft", None, Some(download))
        });
        let dismiss = dispatch.button("button", "Dismiss", Action::Dismiss(notice.clone()));
        callout_with(Outcome::Warned, &message(notice), rescue.into_iter().chain([dismiss]).collect())
    });
    let whose = state.embed.is_none().then(|| whose_work(state, dispatch)).flatten();
    html! { <div class="notices" role="alert">{for failure.into_iter().chain(dispute).chain(notices).chain(whose).chain(undo)}</div> }
}

/// What is on screen, if that is not simply the draft, or else what waits behind it.
fn whose_work(state: &State, dispatch: &Dispatch) -> Option<Html> {
    let (message, choices) = if state.is_shared() {
        (
            "This is a shared scenario. Your draft is untouched, and changes here stay in this tab.",
            vec![("Make it my draft", Action::AdoptVisit), ("Back to my draft", Action::EndVisit)],
        )
    } else if state.shows_links_settings() {
        (
            "These settings are from a link or another tab. Your draft keeps its own, until you change these.",
            vec![
                ("Keep these settings", Action::SettleSettings { keep_links: true }),
                ("Back to my settings", Action::SettleSettings { keep_links: false }),
            ],
        )
    } else {
        let left = state.left_with_changes().filter(|_| state.lesson.is_none())?.id;
        (
            "Your changes to a shared scenario, a lesson or an example are kept until you close this tab.",
            vec![("Reopen it", Action::Enter(left)), ("Discard them", Action::Discard(left))],
        )
    };
    Some(bar(Outcome::NotChecked, message.into(), choices, dispatch))
}

fn bar(outcome: Outcome, message: String, choices: Vec<(&str, Action)>, dispatch: &Dispatch) -> Html {
    let buttons = choices.into_iter().map(|(label, action)| dispatch.button("button", label, action));
    callout_with(outcome, &message, buttons.collect())
}

fn message(notice: &Notice) -> String {
    match notice {
        Notice::DraftNotSaved => {
            "Your draft is not being saved, because the browser's storage is blocked or full.".into()
        }
        Notice::DraftUnreadable => {
            "The saved draft is damaged or from a newer kubecompat, so this is the example. Your first change will replace the draft.".into()
        }
        Notice::NotOpened(reason) => reason.clone(),
        Notice::ReleaseUnknown(version) => {
            format!("There is no release {version} here ({}), so the newest is shown.", offered::nearest(version))
        }
    }
}

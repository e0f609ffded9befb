//! Every object against every release: the answer in words, and below it the releases with equal ones joined.

use std::rc::Rc;

use kubecompat_scenario::Setup;
use kubecompat_scenario::diagnostic::Outcome;
use kubecompat_scenario::releases::{MatrixColumn, MatrixLine, MatrixPanel, MatrixRow, MatrixRun};
use yew::prelude::*;

use crate::components::widgets::{empty_state, hint, note, notes, outcome_class, symbol};
use crate::components::{Dispatch, use_dispatch};
use crate::model::Action;

#[derive(PartialEq, Properties)]
pub struct MatrixProps {
    pub panel: Rc<MatrixPanel>,
    pub running: Setup,
}

#[component]
pub fn Matrix(MatrixProps { panel, running }: &MatrixProps) -> Html {
    let dispatch = use_dispatch();
    if panel.rows.is_empty() {
        return empty_state("Paste a manifest in the editor to see it on every release.");
    }
    let binaries = || panel.columns.iter().filter(|column| !column.is_emulated);
    let heading = |column: &MatrixColumn| {
        html! {
            <th scope="col" class={(column.setup.release == running.release).then_some("running")}>
                {&column.version}{column.is_preview.then(|| html! { <small>{" preview"}</small> })}
            </th>
        }
    };
    let table = Table { panel, width: binaries().count(), dispatch: &dispatch };
    html! {
        <>
            <div class="card matrix">
                <table aria-label="Objects on every release">
                    <thead>
                        <tr class="groups">
                            for (title, width) in &panel.groups {
                                <th scope="colgroup" colspan={width.to_string()}>{title}</th>
                            }
                        </tr>
                        <tr>{for binaries().map(heading)}</tr>
                    </thead>
                    {for panel.rows.iter().enumerate().map(|(object, row)| table.rows(object, row))}
                </table>
            </div>
            {hint("Each object is created on an empty server with default flags. A click opens it on that release.")}
            {for panel.previews.iter().map(|caveat| hint(caveat))}
            {for panel.rows.iter().map(|row| conversion(row, &dispatch))}
        </>
    }
}

struct Table<'a> {
    panel: &'a MatrixPanel,
    /// In binaries.
    width: usize,
    dispatch: &'a Dispatch,
}

impl Table<'_> {
    fn rows(&self, object: usize, row: &MatrixRow) -> Html {
        let line = |line: &MatrixLine| {
            let used = line.skipped + line.runs.iter().map(|run| run.columns.len()).sum::<usize>();
            html! {
                <tr class="runs">
                    if line.skipped > 0 {
                        <td colspan={line.skipped.to_string()}></td>
                    }
                    {for line.runs.iter().map(|run| self.run(object, row, run))}
                    if !line.label.is_empty() {
                        <th scope="row" colspan={self.width.saturating_sub(used).to_string()}>{&line.label}</th>
                    }
                </tr>
            }
        };
        html! {
            <tbody>
                <tr>
                    <th scope="rowgroup" colspan={self.width.to_string()}>
                        <strong>{&row.name}</strong>{" "}<code>{&row.api_version}</code>{" "}<span>{&row.answer}</span>
                        <small>{&row.caveat}</small>
                    </th>
                </tr>
                {for row.lines.iter().map(line)}
            </tbody>
        }
    }

    /// It looks like one cell and is one stop for Tab, and has a button for each release.
    fn run(&self, object: usize, row: &MatrixRow, run: &MatrixRun) -> Html {
        let cells =
            run.columns.iter().filter_map(|index| self.panel.columns.get(*index).zip(row.cells.get(*index)));
        let Some((_, first)) = cells.clone().next() else { return Html::default() };
        let main = cells.clone().position(|(column, _)| !column.is_preview).unwrap_or_default();
        let buttons = cells.enumerate().map(|(index, (column, cell))| {
            let name = [&row.name, " on ", &column.title, ": ", cell.outcome.word()].concat();
            html! {
                <button type="button" class={column.is_preview.then_some("preview")} tabindex={if index == main { "0" } else { "-1" }}
                    title={[&name, "\n", &cell.detail].concat()} aria-label={name}
                    onclick={self.dispatch.on_click(Action::OpenCell(column.setup.clone(), object))} />
            }
        });
        html! {
            <td colspan={run.columns.len().to_string()} class={outcome_class(first.outcome.into())}>
                <div class="run">
                    <p>{symbol(first.outcome.into())}<span class="range">{&run.range}{" "}</span><span>{&run.label}</span></p>
                    {for buttons}
                </div>
            </td>
        }
    }
}

fn conversion(row: &MatrixRow, dispatch: &Dispatch) -> Html {
    let Some(conversion) = &row.conversion else { return Html::default() };
    html! {
        <section class="card notes" aria-label={format!("Conversion of {}", row.name)}>
            <div class="bar">
                <p>
                    <strong>{&row.name}</strong>{": "}<code>{&row.api_version}</code>{" is gone. Its replacement is "}
                    <code>{&conversion.api_version}</code>{"."}
                </p>
                {dispatch.button("button remedy rewrite", &conversion.rewrite.label, Action::Rewrite(conversion.rewrite.edits.clone()))}
            </div>
            if conversion.lost.is_empty() {
                {note(Outcome::Accepted, "Nothing is lost, and no default is added.")}
            }
            {notes(Outcome::Dropped, &conversion.lost)}
            {notes(Outcome::NotChecked, &conversion.notes)}
            <details><summary>{"Preview"}</summary><pre>{&conversion.yaml}</pre></details>
        </section>
    }
}

//! Every object against every release and emulated version.

use std::rc::Rc;

use yew::prelude::*;

use crate::scenario::Setup;
use crate::scenario::releases::{MatrixCell, MatrixColumn, MatrixPanel, MatrixRow};
use crate::scenario::report::Grade;
use crate::ui::components::widgets::{empty_state, hint, note, notes, symbol, tone_class};
use crate::ui::components::{Dispatch, use_dispatch};
use crate::ui::model::Action;
use crate::ui::model::verdict::Tone;

const GRADES: [Grade; 6] =
    [Grade::Accepted, Grade::Warned, Grade::Dropped, Grade::Refused, Grade::NotServed, Grade::Unknown];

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
    let heading = |column: &MatrixColumn| {
        let (binary, emulated) = column.title.split_once(' ').unwrap_or((&column.title, ""));
        html! {
            <th scope="col" class={(column.setup.title() == running.title()).then_some("running")}>
                {binary}{" "}<small>{emulated}</small>
            </th>
        }
    };
    let row = |(index, row): (usize, &MatrixRow)| {
        let (kind, name) = row.name.split_at(row.name.find('/').map_or(0, |slash| slash + 1));
        html! {
            <tr>
                <th scope="row">{kind}<wbr />{name}{" "}<small>{&row.api_version}</small></th>
                {for row.cells.iter().zip(&panel.columns).map(|(one, column)| cell(one, column, row, index, &dispatch))}
            </tr>
        }
    };
    html! {
        <>
            <div class="card matrix">
                <table aria-label="Objects on every release">
                    <thead><tr><th scope="col">{"Object"}</th>{for panel.columns.iter().map(heading)}</tr></thead>
                    <tbody>{for panel.rows.iter().enumerate().map(row)}</tbody>
                </table>
            </div>
            <div class="legend">{for GRADES.map(|grade| note(grade.into(), grade.word()))}</div>
            {hint("Each object is created on an empty server with default flags. A cell opens it on that server.")}
            {for panel.rows.iter().map(|row| conversion(row, &dispatch))}
        </>
    }
}

fn cell(
    cell: &MatrixCell,
    column: &MatrixColumn,
    row: &MatrixRow,
    object: usize,
    dispatch: &Dispatch,
) -> Html {
    let name = format!("{} on {}: {}", row.name, column.title, cell.grade.word());
    html! {
        <td>
            <button type="button" class={tone_class(cell.grade.into())} title={[&name, "\n", &cell.detail].concat()} aria-label={name}
                onclick={dispatch.on_click(Action::OpenCell(column.setup.clone(), object))}>
                {symbol(cell.grade.into())}
            </button>
        </td>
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
                {note(Tone::Good, "Nothing is lost, and no default is added.")}
            }
            {notes(Tone::Dropped, &conversion.lost)}
            {notes(Tone::Neutral, &conversion.notes)}
            <details><summary>{"Preview"}</summary><pre>{&conversion.yaml}</pre></details>
        </section>
    }
}

//! Fields that have another path in the hub.

use kubecompat_document::JsonMut;
use serde_json::Value;

/// Each is a path in the version, then in the hub.
pub type Moves = [(&'static str, &'static str)];

pub fn move_to_hub(value: &mut Value, moves: &Moves) {
    move_all(value, moves.iter().copied());
}

pub fn move_from_hub(value: &mut Value, moves: &Moves) {
    move_all(value, moves.iter().map(|(versioned, hub)| (*hub, *versioned)));
}

/// Takes all before placing any, since one's source may be another's target.
fn move_all<'a>(value: &mut Value, moves: impl Iterator<Item = (&'a str, &'a str)>) {
    let taken: Vec<(Value, &str)> = moves.map(|(from, to)| (value.remove(from), to)).collect();
    for (moved, to) in taken {
        value.set(to, moved);
    }
}

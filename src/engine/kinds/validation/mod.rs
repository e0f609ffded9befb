use super::Write;
use crate::engine::meta::FieldError;
use serde_json::Value;
#[derive(Default)]
pub struct Review {
    pub errors: Vec<FieldError>,
    pub warnings: Vec<String>,
    pub not_modelled: Vec<String>,
}
pub fn review(_: &Value, _: &Write) -> Review {
    Review::default()
}

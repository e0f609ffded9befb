//! How a report travels from the worker to the page: as postcard, which is far less code to read than JavaScript
//! objects, and quicker. Both ends are of one build, so this is no stored format.

use crate::report::Report;

pub fn encode(report: &Option<Report>) -> Result<Vec<u8>, postcard::Error> {
    postcard::to_allocvec(report)
}

pub fn decode(bytes: &[u8]) -> Result<Option<Box<Report>>, postcard::Error> {
    postcard::from_bytes(bytes)
}

/// For the parts of a scenario. They leave out their empty fields, which postcard cannot.
pub mod as_json {
    use serde::de::{DeserializeOwned, Error as _};
    use serde::ser::Error as _;
    use serde::{Deserialize, Deserializer, Serialize, Serializer};

    pub fn serialize<S: Serializer>(value: &impl Serialize, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(&serde_json::to_string(value).map_err(S::Error::custom)?)
    }

    pub fn deserialize<'de, T: DeserializeOwned, D: Deserializer<'de>>(
        deserializer: D,
    ) -> Result<T, D::Error> {
        serde_json::from_str(&String::deserialize(deserializer)?).map_err(D::Error::custom)
    }
}

use std::fmt;

/// One reason why an object is invalid.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct FieldError {
    /// As the server spells it, which is not always the field's name in JSON.
    pub field: String,
    pub fault: Fault,
    /// The offending value, already printed.
    pub value: Option<String>,
    pub detail: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Fault {
    Required,
    Invalid,
    TypeInvalid,
    NotSupported,
    Forbidden,
    Duplicate,
    NotFound,
    TooLong,
    TooMany,
}

impl Fault {
    /// The `reason` of a cause in a Status, and the words that open its message.
    fn names(self) -> (&'static str, &'static str) {
        match self {
            Self::Required => ("FieldValueRequired", "Required value"),
            Self::Invalid => ("FieldValueInvalid", "Invalid value"),
            Self::TypeInvalid => ("FieldValueTypeInvalid", "Invalid value"),
            Self::NotSupported => ("FieldValueNotSupported", "Unsupported value"),
            Self::Forbidden => ("FieldValueForbidden", "Forbidden"),
            Self::Duplicate => ("FieldValueDuplicate", "Duplicate value"),
            Self::NotFound => ("FieldValueNotFound", "Not found"),
            Self::TooLong => ("FieldValueTooLong", "Too long"),
            Self::TooMany => ("FieldValueTooMany", "Too many"),
        }
    }
}

impl FieldError {
    pub fn new(fault: Fault, field: &str, value: Option<String>, detail: &str) -> Self {
        Self { field: field.into(), fault, value, detail: detail.into() }
    }

    /// From a message that a server gave.
    pub fn from_message(field: &str, message: &str) -> Self {
        let faults = [Fault::Required, Fault::NotSupported, Fault::Forbidden, Fault::Invalid];
        let opened = faults
            .into_iter()
            .find_map(|fault| Some((fault, message.strip_prefix(fault.names().1)?.trim_start_matches(": "))));
        let (fault, detail) = opened.unwrap_or((Fault::Invalid, message));
        Self::new(fault, field, None, detail)
    }

    pub fn not_supported(field: &str, value: String, supported: &[&str]) -> Self {
        let detail = format!("supported values: \"{}\"", supported.join("\", \""));
        Self::new(Fault::NotSupported, field, Some(value), &detail)
    }

    pub fn reason(&self) -> &'static str {
        self.fault.names().0
    }

    /// The message without the field.
    pub fn message(&self) -> String {
        let detail = Some(self.detail.as_str()).filter(|detail| !detail.is_empty());
        let parts = [Some(self.fault.names().1), self.value.as_deref(), detail];
        parts.into_iter().flatten().collect::<Vec<_>>().join(": ")
    }
}

impl fmt::Display for FieldError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}: {}", self.field, self.message())
    }
}

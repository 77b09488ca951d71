//! The limits of a workload's settings.

/// Refuses the first setting that is not from its least to its greatest value.
pub(crate) fn validate_settings(all: &[(&str, f32, [f32; 2])]) -> Result<(), String> {
    match all.iter().find(|(_, value, [least, most])| !(least..=most).contains(&value)) {
        Some((name, value, [least, most])) => {
            Err(format!("`{name}` is {value}, but must be from {least} to {most}"))
        }
        None => Ok(()),
    }
}

//! A choice as it is typed. None of its signs needs quoting in a shell.

use std::fmt;
use std::str::FromStr;

use soa_core::AnyLayout;

use super::{Choice, Place, TableLayout};

/// Whether a table or a step of this name can be part of a choice.
pub(crate) fn is_spellable(name: &str) -> bool {
    !name.is_empty() && name == name.trim() && !name.contains(['+', ',', '=', '@'])
}

impl FromStr for Choice {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let mut parts = text.split('+');
        let first = parts.next().unwrap_or_default();
        if first.contains('=') {
            return Err(format!("start with the layout of all other tables: soa+{text}"));
        }
        if first.contains('/') {
            return Err(format!("groups are for one table; write soa+TABLE={first}"));
        }
        let mut choice = Self::from(by_name(first)?);
        for part in parts {
            let (place, layout) = part.split_once('=').unwrap_or_default();
            let (table, step) = match place.split_once('@') {
                Some((table, step)) => (table.trim(), Some(step.trim())),
                None => (place.trim(), None),
            };
            if !step.into_iter().chain([table]).all(is_spellable) {
                return Err(format!(
                    "`{part}` is neither TABLE=LAYOUT nor TABLE@STEP=LAYOUT, as in soa+hits=aos"
                ));
            }
            let key = Place { table: table.into(), step: step.map(String::from) };
            if choice.exceptions.insert(key, layout.parse()?).is_some() {
                return Err(format!("`{place}` has two layouts; give it one"));
            }
        }
        Ok(choice)
    }
}

impl FromStr for TableLayout {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let Some((name, groups)) = text.split_once('/') else {
            return by_name(text).map(Self::Named);
        };
        let paths = |group: &str| Vec::from_iter(group.split(':').map(|p| p.trim().to_owned()));
        let groups = Vec::from_iter(groups.split('/').map(paths));
        let has_gap = groups.iter().flatten().any(String::is_empty);
        if has_gap || !matches!(name.parse(), Ok(AnyLayout::Grouped(_))) {
            return Err(format!(
                "`{text}` is no layout; write groups of fields as in grouped/x:y:z/time"
            ));
        }
        Ok(Self::Groups(groups))
    }
}

fn by_name(text: &str) -> Result<AnyLayout, String> {
    text.parse::<AnyLayout>().map_err(|error| error.to_string())
}

impl fmt::Display for Choice {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}", self.default)?;
        self.exceptions.iter().try_for_each(|(Place { table, step }, layout)| match step {
            Some(step) => write!(f, "+{table}@{step}={layout}"),
            None => write!(f, "+{table}={layout}"),
        })
    }
}

impl fmt::Display for TableLayout {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Named(layout) => write!(f, "{layout}"),
            Self::Groups(groups) => {
                f.write_str("grouped")?;
                groups.iter().try_for_each(|paths| write!(f, "/{}", paths.join(":")))
            }
        }
    }
}

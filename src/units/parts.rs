//! A written quantity, taken apart into its sign, number and unit.

use std::ops::RangeInclusive;

use super::DecimalMark;

/// What is wrong with a written quantity.
pub(super) enum Fault {
    Unreadable,
    NoUnit,
    Negative,
    TooLarge,
    TooSmall,
}

pub(super) struct Parts {
    pub(super) dollars: bool,
    pub(super) number: f64,
    /// What follows the number, trimmed.
    pub(super) unit: String,
}

impl Parts {
    pub(super) fn of(text: &str) -> Result<Self, Fault> {
        let text = text.trim();
        let bare = ["$", "US$", "USD", "usd"].iter().find_map(|sign| text.strip_prefix(sign));
        let rest = bare.unwrap_or(text).trim_start();
        // The longest start that is a number, so that `1e3s` and `1,000 req/s` both split well.
        let (number, unit) = (1..=rest.len().min(40))
            .rev()
            .filter_map(|end| rest.split_at_checked(end))
            .find_map(|(number, unit)| Some((DecimalMark::Point.read(number)?, unit.trim())))
            .ok_or(Fault::Unreadable)?;
        let after = ["USD", "usd", "$"].iter().find_map(|sign| unit.split_once(sign));
        let unit = after.map_or(unit.to_owned(), |(scale, rest)| format!("{}{rest}", scale.trim()));
        Ok(Self { dollars: bare.is_some() || after.is_some(), number, unit })
    }

    /// The number with any k, M, B or T applied, and the words of the unit in lower case.
    pub(super) fn scaled(&self) -> (f64, Vec<String>) {
        let unit = self.unit.to_lowercase();
        let mut words: Vec<String> = unit
            .split(|c: char| c.is_whitespace() || matches!(c, '/' | '-' | '_' | '·'))
            .filter(|word| !matches!(*word, "" | "per" | "a" | "an"))
            .map(str::to_owned)
            .collect();
        let scale = match words.first().map(String::as_str) {
            _ if unit.starts_with(['/', '-']) => None,
            Some("k" | "thousand") => Some(1e3),
            Some("m" | "million") => Some(1e6),
            Some("b" | "bn" | "billion") => Some(1e9),
            Some("t" | "trillion") => Some(1e12),
            _ => None,
        };
        words.drain(..usize::from(scale.is_some()));
        (self.number * scale.unwrap_or(1.0), words)
    }

    /// The value in base units, for a unit that `size` knows.
    pub(super) fn measure(&self, size: impl Fn(&str) -> Option<f64>) -> Result<f64, Fault> {
        match size(&self.unit) {
            _ if self.dollars => Err(Fault::Unreadable),
            Some(size) => Ok(self.number * size),
            None if self.unit.is_empty() => Err(Fault::NoUnit),
            None => Err(Fault::Unreadable),
        }
    }

    /// Dollars, and the words that say for what.
    pub(super) fn money(&self) -> Result<(f64, Vec<String>), Fault> {
        if self.dollars { Ok(self.scaled()) } else { Err(Fault::NoUnit) }
    }

    /// A number with an optional scale, followed by nothing or by one of `nouns`.
    pub(super) fn count(&self, nouns: &[&str]) -> Result<f64, Fault> {
        match self.scaled() {
            (count, words) if !self.dollars && words.iter().all(|w| nouns.contains(&&**w)) => {
                within(count, 1e-6..=1e18)
            }
            _ => Err(Fault::Unreadable),
        }
    }

    /// A percentage, or a bare number no larger than `largest_bare`.
    pub(super) fn fraction(&self, largest_bare: f64) -> Result<f64, Fault> {
        match self.unit.as_str() {
            _ if self.dollars => Err(Fault::Unreadable),
            "%" => Ok(self.number / 100.0),
            "" if self.number <= largest_bare => Ok(self.number),
            "" => Err(Fault::NoUnit),
            _ => Err(Fault::Unreadable),
        }
    }
}

/// Zero, or a value in the range. Anything outside it is a slip, and would upset the solver.
pub(super) fn within(value: f64, range: RangeInclusive<f64>) -> Result<f64, Fault> {
    match value {
        _ if value == 0.0 || range.contains(&value) => Ok(value),
        _ if value < 0.0 => Err(Fault::Negative),
        _ if value < *range.start() => Err(Fault::TooSmall),
        _ => Err(Fault::TooLarge),
    }
}

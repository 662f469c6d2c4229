//! Numbers as people write them, with digit groups and either decimal mark.

/// The character before the fraction.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum DecimalMark {
    Point,
    Comma,
}

/// Why text is not a number.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum NumberError {
    Malformed,
    /// Like `1,234`: its value depends on the decimal mark, which is not known.
    Ambiguous,
}

impl DecimalMark {
    /// The mark that a number must have been written with, if only one fits.
    pub(crate) fn shown_by(text: &str) -> Option<Self> {
        match (Self::Point.read(text), Self::Comma.read(text)) {
            (Some(_), None) => Some(Self::Point),
            (None, Some(_)) => Some(Self::Comma),
            _ => None,
        }
    }

    /// Reads a finite number written with this mark, and with any groups in their proper places.
    pub(crate) fn read(self, text: &str) -> Option<f64> {
        // Groups of two between the ends are the Indian style, 12,34,567.
        let (mark, other, least_group) = match self {
            Self::Point => ('.', ',', 2),
            Self::Comma => (',', '.', 3),
        };
        let (sign, digits) = match text.strip_prefix(['-', '−']) {
            Some(digits) => (-1.0, digits),
            None => (1.0, text.strip_prefix('+').unwrap_or(text)),
        };
        let (whole, fraction) = digits.split_once(mark).unwrap_or((digits, ""));
        let parts_groups =
            |c| c == other || matches!(c, ' ' | '\u{a0}' | '\u{202f}' | '\'' | '’' | '_');
        let groups: Vec<&str> = whole.split(parts_groups).collect();
        let well_grouped = match groups.as_slice() {
            [first, middle @ .., last] => {
                (1..=3).contains(&first.len())
                    && !first.starts_with('0')
                    && middle.iter().all(|group| (least_group..=3).contains(&group.len()))
                    && last.len() == 3
                    && groups.iter().all(|group| group.bytes().all(|byte| byte.is_ascii_digit()))
            }
            _ => true,
        };
        let point = if fraction.is_empty() { "" } else { "." };
        let plain = format!("{}{point}{fraction}", groups.concat());
        let value: f64 = plain.parse().ok()?;
        (well_grouped && !plain.starts_with(['-', '+']) && value.is_finite())
            .then_some(sign * value + 0.0)
    }
}

/// Reads a number, turning to `mark` only where the text fits both marks with different values.
pub(crate) fn read_number(text: &str, mark: Option<DecimalMark>) -> Result<f64, NumberError> {
    let plain = mark == Some(DecimalMark::Point) || !text.contains('.');
    if plain && let Some(value) = text.parse().ok().filter(|value: &f64| value.is_finite()) {
        return Ok(value + 0.0);
    }
    match (DecimalMark::Point.read(text), DecimalMark::Comma.read(text), mark) {
        (None, None, _) => Err(NumberError::Malformed),
        (Some(point), Some(comma), None) if point != comma => Err(NumberError::Ambiguous),
        (_, Some(value), Some(DecimalMark::Comma)) | (Some(value), ..) | (_, Some(value), _) => {
            Ok(value)
        }
    }
}

//! Quantities rounded for reading. What is printed parses back, to within the rounding.

use std::fmt;

use super::*;

/// A number with its thousands grouped and a fixed number of decimals: `1,234,567.80`.
pub fn grouped(value: f64, decimals: usize) -> String {
    let digits = format!("{:.decimals$}", value.abs());
    let whole = digits.find('.').unwrap_or(digits.len());
    let mut text = String::new();
    if value < 0.0 && digits.contains(|digit| !matches!(digit, '0' | '.')) {
        text.push('-');
    }
    for (place, digit) in digits.char_indices() {
        if place > 0 && place < whole && (whole - place).is_multiple_of(3) {
            text.push(',');
        }
        text.push(digit);
    }
    text
}

/// A number to at least `digits` significant digits, with no trailing zeros: `0.0342`, `1,840`.
pub fn significant(value: f64, digits: usize) -> String {
    let before_point = if value.is_normal() { value.abs().log10().floor() + 1.0 } else { 1.0 };
    let text = grouped(value, (digits as f64 - before_point).clamp(0.0, 12.0) as usize);
    if text.contains('.') { text.trim_end_matches('0').trim_end_matches('.').into() } else { text }
}

/// A number in three digits and a letter: `950`, `32.8k`, `1.2M`, `70B`, `15T`.
pub fn compact(value: f64) -> String {
    scaled(value, &[(1e12, "T"), (1e9, "B"), (1e6, "M"), (1e3, "k"), (1.0, "")])
}

/// A value in the first unit that it fills once rounded, or else the last.
fn scaled(value: f64, units: &[(f64, &str)]) -> String {
    let filled = units.iter().find(|(size, _)| value.abs() >= size * 0.9995);
    let (size, unit) = filled.or(units.last()).copied().unwrap_or((1.0, ""));
    format!("{}{unit}", significant(value / size, 3))
}

/// Whole dollars from $1,000, cents below that, and two digits of anything under ten cents.
fn dollars(value: f64) -> String {
    let amount = match value.abs() {
        size @ 999.995.. => grouped(size, 0),
        size @ 0.1.. => grouped(size, 2),
        size @ 0.000_05.. => {
            Some(significant(size, 2)).filter(|s| s.len() > 3).unwrap_or("0.10".into())
        }
        _ => return "$0".into(),
    };
    format!("{}${amount}", if value < 0.0 { "-" } else { "" })
}

fn time(Seconds(seconds): Seconds) -> String {
    match seconds.abs() {
        0.0 => "0s".into(),
        ..120.0 => scaled(seconds, &[(1.0, "s"), (1e-3, "ms"), (1e-6, "µs")]),
        _ => scaled(seconds, &[(3600.0, "h"), (60.0, "min")]),
    }
}

macro_rules! shown {
    ($($name:ident($value:ident) => $text:expr;)*) => {$(
        impl fmt::Display for $name {
            fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
                let Self($value) = *self;
                f.pad(&$text)
            }
        }
    )*};
}

shown! {
    Usd(usd) => dollars(usd);
    UsdPerNodeHour(usd) => format!("{}/node-hour", dollars(usd));
    Rate(rate) => format!("{} req/s", significant(rate, 3));
    TokensPerSecond(rate) => format!("{} tokens/s", significant(rate, 3));
    Tokens(count) => significant(count, 3);
    Seconds(seconds) => time(Seconds(seconds));
    Hours(hours) => time(Hours(hours).into());
    Bytes(size) => scaled(size, &[(1e12, "TB"), (1e9, "GB"), (1e6, "MB"), (1e3, "kB"), (1.0, "B")]);
    BytesPerSecond(speed) => format!("{}/s", Bytes(speed));
    Flop(work) => scaled(work, &[(1e18, " EFLOP"), (1e15, " PFLOP"), (1e12, " TFLOP"), (1e9, " GFLOP")]);
    FlopPerSecond(speed) => format!("{}S", Flop(speed));
    Watts(power) => scaled(power, &[(1e9, "GW"), (1e6, "MW"), (1e3, "kW"), (1.0, "W")]);
    Share(share) => percent(share);
    PerYear(change) => format!("{}/year", percent(change));
    Month(month) => month.to_string();
}

/// One decimal, or more where that would hide a small share or a small shortfall from 100%.
fn percent(share: f64) -> String {
    let digits = match share.abs() {
        ..1e-7 => return "0%".into(),
        ..0.1 => 2,
        0.999..1.0 => 4,
        _ => 3,
    };
    format!("{}%", significant(share * 100.0, digits))
}

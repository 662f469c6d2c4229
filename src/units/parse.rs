//! Quantities from text. A value is finite, within a sane range, and never has its unit guessed.

use std::borrow::Cow;
use std::fmt;
use std::marker::PhantomData;
use std::str::FromStr;

use schemars::{JsonSchema, Schema, SchemaGenerator, json_schema};
use serde::de::{self, Deserialize, Deserializer, Visitor};

use super::parts::{Fault, Parts, within};
use super::*;

/// Why text is not the quantity that was asked for, with spellings that would work.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[error("{0}")]
pub struct ParseError(String);

fn seconds_in(unit: &str) -> Option<f64> {
    Some(match unit.to_lowercase().as_str() {
        "us" | "µs" | "μs" => 1e-6,
        "ms" | "msec" | "millisecond" | "milliseconds" => 1e-3,
        "s" | "sec" | "secs" | "second" | "seconds" => 1.0,
        "min" | "mins" | "minute" | "minutes" => 60.0,
        "h" | "hr" | "hrs" | "hour" | "hours" => 3600.0,
        "d" | "day" | "days" => 24.0 * 3600.0,
        "week" | "weeks" => 168.0 * 3600.0,
        "mo" | "month" | "months" => HOURS_PER_MONTH.0 * 3600.0,
        "y" | "yr" | "year" | "years" => 12.0 * HOURS_PER_MONTH.0 * 3600.0,
        _ => return None,
    })
}

/// The size of an SI or binary prefix.
fn prefix(prefix: &str) -> Option<f64> {
    let prefix = prefix.to_lowercase();
    let (letter, base) =
        prefix.strip_suffix('i').map_or((&*prefix, 1e3_f64), |rest| (rest, 1024.0));
    let power = ["", "k", "m", "g", "t", "p", "e"].iter().position(|known| *known == letter)?;
    Some(base.powi(power as i32))
}

/// The size of a unit that is a prefix on one of `stems`, in any letter case.
fn prefixed(unit: &str, stems: &[&str]) -> Option<f64> {
    let unit = unit.to_lowercase();
    stems.iter().find_map(|stem| prefix(unit.strip_suffix(stem)?))
}

fn per(word: &str) -> Result<Per, Fault> {
    match word {
        "gpu" => Ok(Per::Gpu),
        "node" | "instance" | "server" => Ok(Per::Node),
        _ => Err(Fault::Unreadable),
    }
}

fn price(parts: &Parts) -> Result<Price, Fault> {
    let (usd, words) = parts.money()?;
    let (what, time) = match words.as_slice() {
        [time, what] if seconds_in(time).is_some() => (what, time),
        [what, time] => (what, time),
        [] | [_] => return Err(Fault::NoUnit),
        _ => return Err(Fault::Unreadable),
    };
    let hours = seconds_in(time).ok_or(Fault::Unreadable)? / 3600.0;
    Ok(Price { hourly: Usd(within(usd / hours, 1e-4..=1e6)?), per: per(what)? })
}

fn demand(parts: &Parts) -> Result<Demand, Fault> {
    let (count, words) = parts.scaled();
    let words: Vec<&str> = words.iter().map(String::as_str).collect();
    let (what, time) = match words[..] {
        _ if parts.dollars => return Err(Fault::Unreadable),
        [] => return Err(Fault::NoUnit),
        ["rps" | "qps"] => ("req", "s"),
        ["rpm"] => ("req", "min"),
        ["tpm"] => ("tokens", "min"),
        [what, time] => (what, time),
        _ => return Err(Fault::Unreadable),
    };
    let rate = count / seconds_in(time).ok_or(Fault::Unreadable)?;
    match what {
        "req" | "reqs" | "request" | "requests" => {
            Ok(Demand::Requests(Rate(within(rate, 1e-7..=1e8)?)))
        }
        "tok" | "token" | "tokens" => {
            Ok(Demand::Tokens(TokensPerSecond(within(rate, 1e-4..=1e12)?)))
        }
        _ => Err(Fault::Unreadable),
    }
}

fn yearly_change(parts: &Parts) -> Result<PerYear, Fault> {
    let change = parts.number / 100.0;
    let (_, words) = parts.scaled();
    let times = match words.iter().map(String::as_str).collect::<Vec<_>>()[..] {
        _ if parts.dollars => return Err(Fault::Unreadable),
        [] | ["%"] if change == 0.0 => 1,
        [] | ["%"] => return Err(Fault::NoUnit),
        ["%", "year" | "yr" | "y" | "annum"] => 1,
        ["%", "quarter"] => 4,
        ["%", "month" | "mo"] => 12,
        _ => return Err(Fault::Unreadable),
    };
    match change {
        _ if change <= -1.0 || (1.0 + change).powi(times) < 1e-9 => Err(Fault::TooSmall),
        _ if change > 100.0 => Err(Fault::TooLarge),
        _ if times == 1 => Ok(PerYear(change)),
        _ => Ok(PerYear((1.0 + change).powi(times) - 1.0)),
    }
}

fn bandwidth(unit: &str) -> Option<f64> {
    // Networks are quoted in bits and memory in bytes, so here the letter's case matters.
    let amount = unit.strip_suffix("/s").or(unit.strip_suffix("ps"))?;
    match amount.strip_suffix('B') {
        Some(size) => prefix(size),
        None if amount.chars().all(char::is_lowercase) && !amount.ends_with("bit") => None,
        None => Some(prefix(amount.strip_suffix("bit").or(amount.strip_suffix('b'))?)? / 8.0),
    }
}

fn parse<T>(
    text: &str,
    what: &str,
    spellings: &str,
    read: fn(&Parts) -> Result<T, Fault>,
) -> Result<T, ParseError> {
    Parts::of(text).and_then(|parts| read(&parts)).map_err(|fault| {
        let shown: String = text.chars().take(60).collect();
        let has_decimal_comma = text
            .split(|c: char| !c.is_ascii_digit() && c != ',' && c != '.')
            .any(|number| DecimalMark::shown_by(number) == Some(DecimalMark::Comma));
        let cause = match fault {
            Fault::Unreadable | Fault::NoUnit if has_decimal_comma => {
                "needs a point as its decimal mark".to_owned()
            }
            Fault::Unreadable => format!("is not {what}"),
            Fault::NoUnit => "lacks a unit".to_owned(),
            Fault::Negative => format!("is negative, which {what} cannot be"),
            Fault::TooLarge => format!("is too large for {what}"),
            Fault::TooSmall => format!("is too small for {what}"),
        };
        let it = if cause.contains(what) { "it" } else { what };
        ParseError(format!("{shown:?} {cause}; write {it} like {spellings}"))
    })
}

/// Hands any scalar to `FromStr`, so that a bare number gets the same message as any other slip.
struct Scalar<T>(&'static str, PhantomData<T>);

impl<T: FromStr<Err = ParseError>> Visitor<'_> for Scalar<T> {
    type Value = T;

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(self.0)
    }

    fn visit_str<E: de::Error>(self, text: &str) -> Result<T, E> {
        text.parse().map_err(E::custom)
    }

    fn visit_u64<E: de::Error>(self, number: u64) -> Result<T, E> {
        self.visit_str(&number.to_string())
    }

    fn visit_i64<E: de::Error>(self, number: i64) -> Result<T, E> {
        self.visit_str(&number.to_string())
    }

    fn visit_f64<E: de::Error>(self, number: f64) -> Result<T, E> {
        self.visit_str(&format!("{number:?}"))
    }
}

macro_rules! parsed {
    ($($name:ident, $what:literal, $spellings:literal, $json:tt, $read:expr;)*) => {$(
        impl FromStr for $name {
            type Err = ParseError;
            fn from_str(text: &str) -> Result<Self, ParseError> {
                parse(text, $what, $spellings, $read)
            }
        }

        impl<'de> Deserialize<'de> for $name {
            fn deserialize<D: Deserializer<'de>>(input: D) -> Result<Self, D::Error> {
                input.deserialize_any(Scalar(concat!($what, ", like ", $spellings), PhantomData))
            }
        }

        impl JsonSchema for $name {
            fn schema_name() -> Cow<'static, str> {
                stringify!($name).into()
            }

            fn json_schema(_: &mut SchemaGenerator) -> Schema {
                json_schema!({ "type": $json, "description": concat!($what, ", like ", $spellings) })
            }
        }
    )*};
}

parsed! {
    Usd, "an amount of money", "$60000, $60k or $1.2M", "string", |parts| match parts.money()? {
        (usd, words) if words.is_empty() => within(usd, 1e-4..=1e13).map(Usd),
        _ => Err(Fault::Unreadable),
    };
    Price, "a price", "$3.50/gpu-hour or $28/node-hour", "string", price;
    PurchasePrice, "a purchase price", "$250k/node or $31000/gpu", "string", |parts| {
        let (usd, words) = parts.money()?;
        let [what] = words.as_slice() else { return Err(Fault::NoUnit) };
        Ok(PurchasePrice { amount: Usd(within(usd, 1.0..=1e9)?), per: per(what)? })
    };
    UsdPerKwh, "a price of electricity", "$0.08/kWh or $80/MWh", "string", |parts| {
        let (usd, words) = parts.money()?;
        let [unit] = words.as_slice() else { return Err(Fault::NoUnit) };
        let kwh = prefixed(unit, &["wh"]).ok_or(Fault::Unreadable)? / 1e3;
        within(usd / kwh, 1e-4..=10.0).map(UsdPerKwh)
    };
    Hosting, "a price of hosting", "$900/node-month or $150/kW-month", "string", |parts| {
        match parts.money()? {
            (usd, words) if words.len() == 2 && words[0] == "kw" => {
                let hours = seconds_in(&words[1]).ok_or(Fault::Unreadable)? / 3600.0;
                Ok(Hosting::ByPower(UsdPerKwh(within(usd / hours, 1e-4..=10.0)?)))
            }
            _ => price(parts).map(Hosting::Flat),
        }
    };
    Percentile, "a percentile", "95, from 50 to 99.9", ["string", "number"], |parts| {
        match parts.fraction(f64::MAX).map(|share| if share > 1.0 { share / 100.0 } else { share })? {
            ..0.5 => Err(Fault::TooSmall),
            share => within(share, 0.5..=0.999_000_1).map(|share| Percentile(Share(share))),
        }
    };
    Demand, "a rate", "120 req/s, 5M req/day or 2B tokens/month", "string", demand;
    Rate, "a rate of requests", "10 req/s or 600 req/min", "string", |parts| match demand(parts)? {
        Demand::Requests(rate) => Ok(rate),
        Demand::Tokens(_) => Err(Fault::Unreadable),
    };
    TokensPerSecond, "a rate of tokens", "1840 tokens/s", "string", |parts| match demand(parts)? {
        Demand::Tokens(rate) => Ok(rate),
        Demand::Requests(_) => Err(Fault::Unreadable),
    };
    Seconds, "a time", "800ms, 1.5s or 5min", "string",
        |parts| within(parts.measure(seconds_in)?, 1e-9..=1e10).map(Seconds);
    Hours, "a time", "30s, 5min or 6h", "string",
        |parts| Ok(Seconds(within(parts.measure(seconds_in)?, 1e-3..=1e10)?).into());
    Bytes, "an amount of memory", "80GB or 81559MiB", "string",
        |parts| within(parts.measure(|unit| prefixed(unit, &["b"]))?, 1.0..=1e16).map(Bytes);
    BytesPerSecond, "a bandwidth", "3.35TB/s, 50GB/s or, in bits, 400Gb/s", "string",
        |parts| within(parts.measure(bandwidth)?, 1e6..=1e16).map(BytesPerSecond);
    FlopPerSecond, "an arithmetic speed", "989 TFLOPS or 4.5 PFLOPS", "string", |parts| {
        let speed = parts.measure(|unit| prefixed(unit, &["flops", "flop/s"]))?;
        within(speed, 1e9..=1e20).map(FlopPerSecond)
    };
    Watts, "a power", "700W, 10.2kW or 2MW", "string",
        |parts| within(parts.measure(|unit| prefixed(unit, &["w"]))?, 1.0..=1e12).map(Watts);
    Share, "a share", "70% or 0.7, up to 100%", ["string", "number"],
        |parts| within(parts.fraction(1.0)?, 1e-12..=1.0).map(Share);
    Margin, "a margin", "15% or 0.15", ["string", "number"],
        |parts| within(parts.fraction(1.0)?, 1e-12..=100.0).map(Margin);
    Factor, "a factor", "1.5, 1.5x or 150%", ["string", "number"], |parts| {
        let times = matches!(parts.unit.as_str(), "x" | "×") && !parts.dollars;
        let factor = if times { parts.number } else { parts.fraction(f64::MAX)? };
        within(factor, 1e-4..=1e4).map(Factor)
    };
    PerYear, "a rate of change", "4%/month or -20%/year", "string", yearly_change;
    Tokens, "a number of tokens", "1500, 32k or 15T", ["string", "number"],
        |parts| parts.count(&["token", "tokens", "tok"]).map(Tokens);
    Count, "a number", "1500, 70B or 7e10", ["string", "number"],
        |parts| parts.count(&[]).map(Count);
    Month, "a month of the plan", "3, counting from 1", "integer", |parts| {
        match parts.measure(|unit| unit.is_empty().then_some(1.0))? {
            month if month.fract() != 0.0 => Err(Fault::Unreadable),
            ..1.0 => Err(Fault::TooSmall),
            month => within(month, 1.0..=1200.0).map(|month| Month(month as u32)),
        }
    };
}

//! Parsing and printing of quantities.

use std::fmt::Debug;
use std::str::FromStr;

use approx::assert_relative_eq;
use fleetmix::units::*;

fn read<T: FromStr<Err = ParseError>>(text: &str) -> T {
    text.parse().unwrap_or_else(|error| panic!("{error}"))
}

#[track_caller]
fn refused<T: FromStr<Err = ParseError> + Debug>(text: &str, words: &str) {
    let message = text.parse::<T>().unwrap_err().to_string();
    assert!(message.contains(words), "no {words:?} in: {message}");
}

#[test]
fn one_price_in_every_spelling() {
    for text in [
        "$3.50/gpu-hour",
        "$28/node-hour",
        "$3.5 per GPU hour",
        "3.50 USD/GPU/hr",
        "$3.50/hr/gpu",
        "$20,440/node-month",
        "$2.555k/gpu-month",
    ] {
        assert_relative_eq!(read::<Price>(text).of_node(8).0, 28.0, epsilon = 1e-9);
    }
}

#[test]
fn quantities_come_to_their_base_units() {
    assert_eq!(read::<Usd>("$1.2M"), Usd(1.2e6));
    assert_eq!(read::<Usd>("$60,000"), Usd(6e4));
    assert_eq!(read::<Rate>("600 req/min"), Rate(10.0));
    assert_eq!(read::<Rate>("2.628M requests/month"), Rate(1.0));
    assert_eq!(read::<Demand>("8.64B tokens/day"), Demand::Tokens(TokensPerSecond(1e5)));
    assert_eq!(read::<Seconds>("800ms"), Seconds(0.8));
    assert_eq!(read::<Hours>("90 min"), Hours(1.5));
    assert_eq!(read::<Bytes>("2GiB"), Bytes(2_147_483_648.0));
    assert_eq!(read::<BytesPerSecond>("400Gb/s"), read("50GB/s"));
    assert_eq!(read::<Watts>("0.4 MW"), read("400kW"));
    assert_eq!(read::<Share>("70%"), read("0.7"));
    assert_eq!(read::<Count>("70B"), read("7e10"));
    assert_relative_eq!(read::<PerYear>("4%/month").factor(Month(3)), 1.0816, epsilon = 1e-12);
    assert_relative_eq!(read::<PerYear>("-30%/year").factor(Month(13)), 0.7);
}

#[test]
fn a_unit_is_never_guessed() {
    for text in ["3.5", "$3.50", "$3.50/hour", "3.50/gpu-hour", "€3.50/gpu-hour"] {
        refused::<Price>(text, "$3.50/gpu-hour or $28/node-hour");
    }
    refused::<Demand>("120", "120 req/s");
    refused::<Seconds>("50", "800ms");
    refused::<Seconds>("5m", "5min");
    refused::<Share>("70", "70% or 0.7");
    refused::<PerYear>("4%", "4%/month");
    refused::<BytesPerSecond>("400gb/s", "in bits");
    refused::<Price>("$3,50/gpu-hour", "decimal mark");
}

#[test]
fn absurd_values_are_refused() {
    refused::<Price>("$-3/gpu-hour", "negative");
    refused::<Price>("$1e300/gpu-hour", "too large");
    refused::<Price>("$1e-300/gpu-hour", "too small");
    refused::<Rate>("NaN req/s", "is not a rate");
    refused::<Rate>("inf req/s", "is not a rate");
    refused::<Share>("101%", "too large");
    refused::<PerYear>("-100%/year", "too small");
    refused::<Month>("0", "too small");
}

#[test]
fn printing_rounds_for_reading() {
    let printed = [
        (Usd(1_234_567.8).to_string(), "$1,234,568"),
        (Usd(-2.836).to_string(), "-$2.84"),
        (Usd(0.003_42).to_string(), "$0.0034"),
        (Usd(-1e-9).to_string(), "$0"),
        (Seconds(0.007_94).to_string(), "7.94ms"),
        (Seconds(0.999_9).to_string(), "1s"),
        (Hours(6.0).to_string(), "6h"),
        (Watts(10_200.0).to_string(), "10.2kW"),
        (Bytes(140e9).to_string(), "140GB"),
        (Share(0.999_5).to_string(), "99.95%"),
        (Rate(1840.4).to_string(), "1,840 req/s"),
        (compact(70.6e9), "70.6B"),
    ];
    for (text, expected) in printed {
        assert_eq!(text, expected);
    }
}

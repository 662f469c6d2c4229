//! Seeded fuzzing: whatever is typed, a parser gives a sane value or a refusal, and never panics.

use fleetmix::input::{Override, Source};
use fleetmix::scenario::{Payment, Scenario};
use fleetmix::units::*;
use proptest::prelude::*;
use proptest::sample::{Index, select};
use proptest::test_runner::{Config, RngSeed};

use super::{BASE, load_with};

const RICH: &str = "\
horizon: { start: 2027-01, months: 4, tail_value: 10%, discount_rate: 8%/year, price_change: -5%/year }
accelerators: [{ name: mine, like: h100, memory: 90GB, power: 600W }]
workloads:
  - name: chat
    requests: [{ name: a, share: 60% }, { name: b, share: 40% }]
    traffic: { mean: 10 req/s, shape: [1, 2], growth: 2%/month, from: 2 }
    headroom: 10%
    measured: [{ gpu: mine, gpus: 2, capacity: { a: 5 req/s, b: 1 req/s } }]
offers:
  - &north
    name: north
    gpu: mine
    gpus_per_node: 4
    on_demand: $3/gpu-hour
    spot: { price: $1/gpu-hour, availability: 80%, mean_lifetime: 2h, restart: 6min }
    reserved: [{ months: 2, price: $2/gpu-hour, upfront: 50%, step_nodes: 2 }]
    own: { purchase: $90k/node, life_months: 36, electricity: $0.1/kWh, pue: 1.2 }
  - { <<: *north, name: south, price_path: { 2: 90% } }
existing: [{ offer: south, nodes: 1, price: $2/gpu-hour, months_left: 2 }]
discounts: { north: 5% }
outlooks: [{ name: low, probability: 50%, growth: -3%/month }, { name: high, probability: 50%, demand: 2 }]
own_fleet: [{ offer: north, nodes: 2, months: 2 }]
";

const NUMBERS: &[&str] = &[
    "0",
    "-0",
    "-1",
    "1",
    "2",
    "0.5",
    "99.99",
    "-99.9999999",
    "1e-9",
    "1e-320",
    "1e9",
    "1e308",
    "1e999",
    ".nan",
    ".inf",
    "NaN",
    "4294967295",
    "4294967296",
    "1,000",
    "1,5",
    "",
];
const SCRAPS: &[&str] = &[
    "",
    " ",
    "\n",
    "\r",
    "\t",
    ",",
    ";",
    ".",
    ":",
    "\"",
    "'",
    "[",
    "]",
    "{",
    "}",
    "*",
    "&",
    "<<",
    "- ",
    "$",
    "%",
    "/",
    "=",
    "é",
    "\u{0}",
    "\u{feff}",
    "~",
    "#",
    "e9",
    "k",
    "0",
    "-",
    "9999999999",
];

fn config(cases: u32) -> Config {
    Config { cases, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() }
}

/// The text with scraps put in place of short stretches.
fn scrambled(text: &'static str) -> impl Strategy<Value = String> {
    prop::collection::vec((any::<Index>(), 0..4_usize, select(SCRAPS)), 1..4).prop_map(
        move |edits| {
            let mut text: Vec<char> = text.chars().collect();
            for (place, length, scrap) in edits {
                let start = place.index(text.len() + 1);
                text.splice(start..(start + length).min(text.len()), scrap.chars());
            }
            text.into_iter().collect()
        },
    )
}

/// The text with awkward numbers in place of its own.
fn renumbered(text: &'static str) -> impl Strategy<Value = String> {
    prop::collection::vec((any::<Index>(), select(NUMBERS)), 1..3).prop_map(move |edits| {
        let is_digit = |byte: &u8| byte.is_ascii_digit() || *byte == b'.';
        let runs = text.as_bytes().chunk_by(|a, b| is_digit(a) == is_digit(b));
        let mut runs: Vec<&[u8]> = runs.collect();
        let numbers: Vec<usize> = (0..runs.len()).filter(|&run| is_digit(&runs[run][0])).collect();
        for (place, number) in edits {
            runs[*place.get(&numbers)] = number.as_bytes();
        }
        String::from_utf8(runs.concat()).unwrap()
    })
}

/// Checks what the solver relies on.
fn assert_sane(scenario: &Scenario) {
    let positive = |value: f64| assert!((1e-9..1e13).contains(&value), "{value} in {scenario:?}");
    for when in scenario.periods() {
        positive(scenario.outlooks[when.outlook].price[when.month.index()]);
        positive(scenario.horizon.price_change.factor(when.month));
        positive(scenario.horizon.discount_rate.factor(when.month));
        positive(1.0 + scenario.demand(0, when).0);
    }
    let measured = scenario.workloads.iter().flat_map(|workload| &workload.measured);
    measured.flat_map(|each| each.capacity.iter().flatten()).for_each(|rate| positive(rate.0));
    for offer in &scenario.offers {
        positive(offer.gpus_per_node.into());
        positive(offer.node_power.0);
        offer.on_demand.iter().for_each(|price| positive(price.0));
        offer.spot.iter().for_each(|spot| positive(spot.useful_hour().0));
        offer.price_path.iter().flatten().copied().for_each(positive);
        for term in &offer.terms {
            [term.months, term.min_nodes, term.step_nodes]
                .map(f64::from)
                .into_iter()
                .for_each(positive);
            positive(match term.payment {
                Payment::Reserved { price, .. } => price.0,
                Payment::Owned { purchase, resale, .. } => purchase.0 * (1.0 - resale.0),
            });
        }
    }
}

fn assert_sane_or_explained(result: Result<fleetmix::input::Loaded, fleetmix::input::Error>) {
    match result {
        Ok(loaded) => assert_sane(&loaded.scenario),
        Err(error) => assert!(!error.problems.is_empty() && !error.problems[0].message.is_empty()),
    }
}

#[test]
fn the_seed_scenario_is_valid() {
    assert_sane(&fleetmix::input::from_str(RICH).unwrap());
}

const QUOTES: &str = "\
provider;gpu;gpus;node power (kW);upfront %;on-demand $/gpu-hr;spot $/gpu-hr;3 yr $/node-month
acme;H100;8;10,2;25;3,50;1,2;9.900,50
bolt;MI300X;4;;;2;;
";
const CATALOG: &str = "\
InstanceType,AcceleratorName,AcceleratorCount,GpuInfo,Price,SpotPrice,Region
big,A100,1.0,\"{'SizeInMiB': 81920}\",40.5,10,us
,L4,1,,0.5,0.2,us
g2-standard-4,,,,0.1,0.05,us
";
const SERIES: &str =
    "timestamp,rps\n2027-03-01 00:00:00.5,1\n13/03/2027 1:00 PM +02:00,2\n1 Mar 27,3\n";

proptest! {
    #![proptest_config(config(1500))]

    #[test]
    fn quantities_are_finite_or_refused(
        sign in select(&["", "$", "-", "USD "][..]),
        number in select(NUMBERS),
        unit in select(&["", "%", "%/month", "k", "/gpu-hour", "M req/day", "ms", "GiB", "kW"][..]),
        tail in prop_oneof![Just(String::new()), "\\PC{0,4}"],
    ) {
        let text = format!("{sign}{number}{unit}{tail}");
        let values = [
            text.parse().map(|Usd(value)| value),
            text.parse().map(|price: Price| price.hourly.0),
            text.parse().map(|Rate(value)| value),
            text.parse().map(|Seconds(value)| value),
            text.parse().map(|Bytes(value)| value),
            text.parse().map(|BytesPerSecond(value)| value),
            text.parse().map(|Watts(value)| value),
            text.parse().map(|Share(value)| value),
            text.parse().map(|Tokens(value)| value),
            text.parse().map(|change: PerYear| change.factor(Month(2)) - f64::MIN_POSITIVE),
        ];
        for value in values.into_iter().flatten() {
            prop_assert!(value.is_finite() && value >= 0.0, "{text:?} gave {value}");
        }
    }

    #[test]
    fn what_is_printed_parses_back(exponent in -3.0..7.0_f64) {
        let value = 10_f64.powf(exponent);
        let again = [
            Seconds(value).to_string().parse::<Seconds>().unwrap().0,
            Rate(value).to_string().parse::<Rate>().unwrap().0,
            Watts(value * 1e3).to_string().parse::<Watts>().unwrap().0 / 1e3,
            Usd(value * 1e3).to_string().parse::<Usd>().unwrap().0 / 1e3,
            BytesPerSecond(value * 1e9).to_string().parse::<BytesPerSecond>().unwrap().0 / 1e9,
        ];
        prop_assert!(again.iter().all(|again| (again / value - 1.0).abs() < 0.0051), "{again:?}");
    }

    #[test]
    fn scenarios_are_sane_or_refused(text in prop_oneof![scrambled(RICH), renumbered(RICH)]) {
        let loaded = Source::from_text(&text, "").and_then(|source| source.load(&[]));
        assert_sane_or_explained(loaded);
    }

    #[test]
    fn overrides_are_sane_or_refused(change in prop_oneof![
        scrambled("offers.south.reserved.0.price=$1/gpu-hour"),
        scrambled("workloads.*.traffic={ peak: 5 req/s }"),
        scrambled("offers.0="),
    ]) {
        if let Ok(change) = change.parse::<Override>() {
            assert_sane_or_explained(Source::from_text(RICH, "").unwrap().load(&[change]));
        }
    }

    #[test]
    fn tables_are_sane_or_refused((key, table) in prop_oneof![
        (Just("price_lists=t.csv"), prop_oneof![
            scrambled(QUOTES), renumbered(QUOTES), scrambled(CATALOG), renumbered(CATALOG),
        ]),
        (Just("workloads.0.traffic.shape.file=t.csv"), prop_oneof![scrambled(SERIES), renumbered(SERIES)]),
    ]) {
        assert_sane_or_explained(load_with(BASE, &[key], &[("t.csv", table.as_bytes())]));
    }
}

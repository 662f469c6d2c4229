//! Bad scenarios: each is refused at its place, with the cause and the way out.

use fleetmix::input;

use super::{BASE, assert_refused, load_with};

#[test]
fn all_problems_come_at_once_each_at_its_line_and_key() {
    let text = "\
x-usual: &usual
  gpus_per_node: eight
workloads:
  - name: chat
    model: lama-3.3-70b
    requests: { input_tokens: 1500, output_tokens: 300 }
    traffic:
      peak: 120
      shape: diurnl
    latncy: { ttft: 1s }
offers:
  - <<: *usual
    name: north
    gpu: h10O
    on_demand: 3.5
constraints:
  max_vendor_share: 70
";
    let problems = load_with(text, &[], &[]).unwrap_err().problems;
    let expected = [
        (2, "offers.north.gpus_per_node", "a whole number"),
        (5, "workloads.chat.model", "did you mean \"llama-3.3-70b\""),
        (8, "workloads.chat.traffic.peak", "120 req/s"),
        (9, "workloads.chat.traffic.shape", "did you mean \"diurnal\""),
        (10, "workloads.chat.latncy", "did you mean \"latency\""),
        (14, "offers.north.gpu", "did you mean \"h100"),
        (15, "offers.north.on_demand", "$3.50/gpu-hour"),
        (17, "constraints.max_vendor_share", "70% or 0.7"),
    ];
    assert_eq!(problems.len(), expected.len(), "{problems:#?}");
    for (problem, (line, key, words)) in problems.iter().zip(expected) {
        let text = problem.to_string();
        assert!(text.contains(&format!("scenario.yaml:{line}: {key}")), "{text}");
        assert!(text.contains(words), "{text}");
    }
}

#[test]
fn a_misspelt_key_is_not_also_missing() {
    for (right, wrong) in [("traffic", "trafic"), ("offers", "ofers"), ("on_demand", "ondemand")] {
        let problems = input::from_str(&BASE.replace(right, wrong)).unwrap_err().problems;
        assert_eq!(problems.len(), 1, "{problems:#?}");
        assert_eq!(problems[0].help, Some(format!("did you mean {right:?}?")));
    }
}

#[test]
fn faults_of_yaml_have_their_line() {
    for (extra, words) in [
        ("    gpu: h200", "written twice; keep one\n  at: line 10"),
        ("\tregion: eu", "spaces, not tabs"),
        ("    reserved: [{ months: 1, price: $2,50/gpu-hour }]", "a comma ends the value"),
        ("    <<: 3", "merges a map"),
        ("    region: *nowhere", "defining the anchor"),
        ("x-a: [&a 1, &a 2, &b 3, *a]", "defined twice"),
        ("---\nname: other", "one scenario a file"),
    ] {
        let error = input::from_str(&format!("{BASE}{extra}\n")).unwrap_err().to_string();
        assert!(error.contains(words), "no {words:?} in: {error}");
    }
    assert_refused(load_with("# nothing\n", &[], &[]), "the scenario is empty");
}

#[test]
fn bad_values_and_idle_keys_are_refused() {
    for (change, words) in [
        ("workloads=[]", "no demand"),
        ("workloads.chat.traffic=", "the demand is missing"),
        ("workloads.chat.traffic.mean=1 req/s", "not both"),
        ("workloads.chat.traffic.peak=9 tokens/s", "needs the requests' lengths"),
        ("workloads.chat.traffic.peak=[1 req/s]", "1 figures, for 3 months"),
        ("workloads.chat.traffic.shape=[0, 0]", "zero throughout"),
        ("workloads.chat.traffic.shape=[1, .nan]", "NaN"),
        ("workloads.chat.traffic.shape=[1, 2, 3, 4, 5]", "neither a day nor a week"),
        ("workloads.chat.traffic.shape={ file: nowhere.csv }", "cannot read"),
        ("workloads.chat.traffic.from=4", "after the horizon"),
        ("workloads.chat.traffic={ peak: 1M req/s, growth: 5000%/month }", "demand passes"),
        ("workloads.chat.measured=", "no model and no measured"),
        ("workloads.chat.measured.0.capacity=0 req/s", "leave out what cannot be served"),
        ("workloads.chat.measured.0.capacity={ long: 1 req/s }", "unknown class"),
        ("workloads.chat.headroom=15", "15% or 0.15"),
        ("workloads.chat.precision=fp8", "no effect on measured"),
        ("workloads.chat.latency={ percentile: 99 }", "needs ttft or tpot"),
        ("workloads.chat.allowed.regions=mars", "unknown region"),
        ("offers=[]", "there are no offers"),
        ("offers.north.on_demand=", "has no price"),
        ("offers.north.on_demand=$0/gpu-hour", "would make nodes free"),
        ("offers.north.gpus_per_node=0", "outside the limits"),
        ("offers.north={ name: n, gpu: h100, spot: $1/gpu-hour }", "no price to fall back on"),
        ("offers.north.own={ purchase: $9k/gpu, life_months: 9 }", "run for nothing"),
        ("offers.north.price_path=80", "from 1% to 1000%"),
        ("existing=[{ offer: nrth, nodes: 1, months_left: 1, price: $1/gpu-hour }]", "\"north\"?"),
        ("own_fleet=[{ offer: north, nodes: 1 }]", "cannot be reserved"),
        ("discounts.north=100%", "up to 99%"),
        ("horizon.months=0", "outside the limits"),
        ("horizon.discount_rate=-5%/year", "from 0%/year"),
        ("horizon.start=03/04/2027", "2027-01"),
        ("constraints.shares_of=gpus", "no effect"),
        ("constraints.porting_cost.intel=$1", "unknown vendor"),
        ("constraints.porting_cost={ amd: $1, AMD: $2 }", "written twice"),
        ("discounts={ north: 5%, North: 9% }", "written twice"),
        ("price_lists.from=[]", "names no file"),
        (
            "jobs=[{ name: j, gpu_hours: { h100: 9 }, interruptible: true, checkpoint_every: 0s }]",
            "above zero",
        ),
        (
            "outlooks=[{ name: a, probability: 1, workloads: { chat: {}, Chat: {} } }]",
            "written twice",
        ),
        ("outlooks=[{ name: a, probability: 60% }]", "add up to 60%"),
        ("risk_aversion=50%", "no effect without outlooks"),
        ("accelerators=[{ name: mine }]", "needs \"like\""),
    ] {
        assert_refused(load_with(BASE, &[change], &[]), words);
    }
    let idle = ["workloads.chat.traffic.peak=0 req/s", "workloads.chat.min_replicas=0"];
    assert_refused(load_with(BASE, &idle, &[]), "no demand");
    let twice = format!("{BASE}  - {{ name: North, gpu: h200, on_demand: $1/gpu-hour }}");
    assert_refused(load_with(&twice, &[], &[]), "used twice");
}

#[test]
fn input_past_a_limit_is_refused() {
    let mut aliases = format!("x-0: &a0 [{}]\n", "0,".repeat(2_000));
    aliases += &format!("x-1: &a1 [{}]\n", "*a0,".repeat(2_000));
    let many = |key: &str, count: usize| format!("{key}: [{}]", "{},".repeat(count + 1));
    for (text, words) in [
        (aliases, "aliases expanded"),
        ("[".repeat(1_000_000), "nested deeper"),
        ("[']',".repeat(500_000), "nested deeper"),
        (format!("name: {}{}", "[".repeat(40), "]".repeat(40)), "nested deeper"),
        ("name: &a [*a]".to_owned(), "nested deeper"),
        ("#".repeat(4_000_001), "larger than the limit"),
        (BASE.replace("months: 3", "months: 121"), "limits of 1 to 120"),
        (many("workloads", 1_000), "more than the limit"),
        (many("offers", 5_000), "more than the limit"),
        (many("offers", 30), "there are more problems"),
    ] {
        assert_refused(load_with(&text, &[], &[]), words);
    }
}

#[test]
fn a_calibration_is_held_to_the_same_limits() {
    for (text, words) in [
        (format!("format: 1\nerrors: {}", "[".repeat(1_000_000)), "nested deeper"),
        ("format: 1\nconstants: { step_us: { base: 90, base: 900 } }".to_owned(), "written twice"),
    ] {
        assert_refused(load_with(BASE, &["calibration=c"], &[("c", text.as_bytes())]), words);
    }
}

//! `catalog`.

use super::*;

fn named<'a>(list: &'a Value, name: &str) -> &'a Value {
    list.as_array().unwrap().iter().find(|entry| entry["name"] == name).unwrap()
}

#[test]
fn every_entry_is_listed_with_its_source() {
    let desk = Desk::new();
    for list in ["gpus", "models", "offers"] {
        let (text, json) =
            (desk.text(&format!("catalog {list}")), desk.json(&format!("catalog {list}")));
        assert_fits(&text);
        assert!(json[list].as_array().unwrap().len() >= 19);
        for entry in json[list].as_array().unwrap() {
            assert_has(&text, entry["name"].as_str().unwrap());
            assert_ne!(entry["source"].as_str().unwrap(), "");
        }
    }
}

#[test]
fn figures_are_in_base_units() {
    let desk = Desk::new();
    assert_eq!(named(&desk.json("catalog gpus")["gpus"], "b200")["flops"]["fp8"], 4.5e15);
    assert_eq!(
        named(&desk.json("catalog models")["models"], "llama-3.3-70b")["kv_bytes_per_token"],
        327_680.0
    );
}

#[test]
fn a_price_list_shows_what_was_understood_and_what_was_not() {
    let desk = Desk::new();
    let quotes = "name,provider,gpu,gpus_per_node,on_demand ($/gpu-hour)\n\
                  one,acme,H100,8,2.50\ntwo,acme,H200,4,3.10\nthree,acme,Z9000,8,1.00\n";
    fs::write(desk.path("quotes.csv"), quotes).unwrap();
    let text = desk.text("catalog offers quotes.csv");
    assert_has(&text, "one h100-sxm 8 $2.50");
    assert_has(&text, "Rows left out");
    assert_has(&text, "quotes.csv 1 4");
    let json = desk.json("catalog offers quotes.csv --gpu h200");
    assert_eq!(json["offers"].as_array().unwrap().len(), 1);
    assert_eq!(named(&json["offers"], "two")["on_demand"]["usd_per_node_hour"], 12.4);
}

#[test]
fn a_scenario_shows_its_own_offers_and_refuses_filters() {
    let desk = Desk::with(SMALL);
    assert_has(
        &desk.text("catalog offers s.yaml --set offers.acme.max_nodes=7"),
        "acme h100-sxm 8 $3.75 3mo $2.50 7",
    );
    assert_eq!(desk.run("catalog offers s.yaml --gpu h200").status, 2);
    assert_eq!(desk.run("catalog offers --set a=b").status, 2);
}

//! The chips, models and offers, as lists to look things up in.

use indexmap::IndexMap;
use itertools::Itertools;
use serde::Serialize;
use serde_json::{Value, json};

use super::{Cell, Document, Section, Table, Unit, row};
use crate::catalog::{Accelerator, Catalog, Model, Precision};
use crate::input::{LeftOut, PriceList};
use crate::scenario::{Offer, Payment, Term};
use crate::units::{Usd, UsdPerNodeHour, compact};

/// One list, for people and for programs.
#[derive(Debug, Clone, Serialize)]
pub struct Listing {
    /// For people.
    #[serde(skip)]
    pub document: Document,
    #[serde(flatten)]
    json: Value,
}

/// Every chip, with its published figures.
pub fn gpus(catalog: &Catalog) -> Listing {
    let chips = &catalog.accelerators;
    let columns = [
        "Chip",
        "Vendor",
        "Memory",
        "Bandwidth",
        "bf16",
        "fp8",
        "fp4",
        "Link",
        "Link speed",
        "Power",
    ];
    let rows = chips.iter().map(|chip| {
        let tflops = |precision| chip.native_flops(precision).map(|flops| flops.0 / 1e12);
        let [bf16, fp8, fp4] = [Precision::Bf16, Precision::Fp8, Precision::Fp4].map(tflops);
        let (link, kind) = (chip.link, chip.link.kind.to_string());
        row![
            &chip.name,
            &chip.vendor,
            chip.labelled_memory,
            chip.bandwidth,
            bf16,
            fp8,
            fp4,
            kind,
            link.bandwidth,
            chip.power,
        ]
    });
    let sources = chips.iter().map(|chip| row![&chip.name, &chip.date, &chip.source]);
    let section = Section::new("")
        .table(Table::new("gpus", columns).rows(rows))
        .sentence(
            "Arithmetic is in dense TFLOPS, and link speed in one direction. --format json \
             gives the other figures, with each chip's source and date.",
        )
        .table(Table::new("gpu-sources", ["Chip", "Date", "Source"]).rows(sources).limit(0));
    Listing {
        document: Document::new("Chips").section(section),
        json: json!({ "gpus": chips.iter().map(|chip| gpu_json(chip)).collect_vec() }),
    }
}

fn gpu_json(chip: &Accelerator) -> Value {
    json!({
        "name": chip.name,
        "aliases": chip.aliases,
        "vendor": chip.vendor,
        "memory": chip.memory,
        "labelled_memory": chip.labelled_memory,
        "bandwidth": chip.bandwidth,
        "flops": { "bf16": chip.bf16, "fp8": chip.fp8, "fp4": chip.fp4 },
        "link": {
            "kind": chip.link.kind, "bandwidth": chip.link.bandwidth, "domain": chip.link.domain,
        },
        "power_watts": chip.power,
        "node_watts_per_gpu": chip.node_power_per_gpu,
        "gpus_per_node": chip.gpus_per_node,
        "liquid_cooled": chip.liquid_cooled,
        "consumer": chip.consumer,
        "mig_slices": chip.mig_slices,
        "source": chip.source,
        "date": chip.date,
    })
}

/// Every model, with its size and the size of its cache.
pub fn models(catalog: &Catalog) -> Listing {
    let models = &catalog.models;
    let columns =
        ["Model", "Parameters", "Active", "Layers", "Experts", "Weights", "KV a token", "Context"];
    let rows = models.iter().map(|model| {
        row![
            &model.name,
            Cell::Number(model.parameters(), Unit::Compact),
            Cell::Number(model.active_parameters(), Unit::Compact),
            model.layers(),
            model.experts.map(|experts| format!("{} of {}", experts.active, experts.count)),
            model.precision.to_string(),
            model.kv_bytes_per_token(Precision::Bf16),
            model.max_positions,
        ]
    });
    let section = Section::new("").table(Table::new("models", columns).rows(rows)).sentence(
        "The KV cache is in bf16. A scenario may also name a model by its Hugging Face id, by the \
         path to its config.json, or as { parameters: 70B }.",
    );
    Listing {
        document: Document::new("Models").section(section),
        json: json!({ "models": models.iter().map(|model| model_json(model)).collect_vec() }),
    }
}

fn model_json(model: &Model) -> Value {
    json!({
        "name": model.name,
        "aliases": model.aliases,
        "parameters": model.parameters().round() as u64,
        "active_parameters": model.active_parameters().round() as u64,
        "layers": model.layers(),
        "experts": model.experts.map(|each| json!({ "count": each.count, "active": each.active })),
        "precision": model.precision,
        "kv_bytes_per_token": model.kv_bytes_per_token(Precision::Bf16),
        "max_context": model.max_positions,
        "source": model.source,
        "date": model.date,
    })
}

/// Offers as they were understood, with notes on where they came from and what was left out.
pub fn offers(offers: &[Offer], lists: &[PriceList], notes: &[String]) -> Listing {
    let shown = ["Offer", "Chip", "GPUs", "On demand", "Spot", "Committed", "Max nodes"];
    let rows = offers.iter().map(|offer| {
        let each_gpu = |price| per_gpu(price, offer);
        let terms = offer.terms.iter().map(|term| describe_term(term, offer)).join(", ");
        row![
            &offer.name,
            &offer.accelerator.name,
            offer.gpus_per_node,
            offer.on_demand.map(each_gpu),
            offer.spot.as_ref().map(|spot| each_gpu(spot.price)),
            Some(terms).filter(|terms| !terms.is_empty()),
            offer.max_nodes,
        ]
    });
    let list = Section::new("").table(Table::new("offers", shown).rows(rows));
    let origins = offers.iter().map(|offer| {
        row![&offer.name, &offer.provider, offer.region.as_ref(), offer.source.as_ref()]
    });
    let origins =
        Table::new("offer-sources", ["Offer", "Provider", "Region", "Source"]).rows(origins);
    let reasons = lists.iter().flat_map(|list| {
        let row =
            |(reason, out): (&String, &LeftOut)| row![&list.name, out.rows, out.first_line, reason];
        list.left_out.iter().map(row)
    });
    let left_out =
        Table::new("rows-left-out", ["List", "Rows", "First on line", "Reason"]).rows(reasons);
    let document = Document::new("Offers")
        .subtitle("Prices are for one GPU for one hour.")
        .section(list)
        .section(Section::new("Rows left out").table(left_out))
        .section(Section::new("Sources").table(sources(offers)).table(origins.limit(0)))
        .section(Section::new("Notes").bullets(notes));
    let offers = offers.iter().map(offer_json).collect_vec();
    Listing { document, json: json!({ "offers": offers, "price_lists": lists, "notes": notes }) }
}

/// A row for each provider and source, since most offers share theirs.
fn sources(offers: &[Offer]) -> Table {
    let mut groups: IndexMap<_, Vec<_>> = IndexMap::new();
    for offer in offers {
        groups.entry((&offer.provider, offer.source.as_ref())).or_default().push(&offer.region);
    }
    let rows = groups.into_iter().map(|((provider, source), regions)| {
        let named = regions.iter().copied().flatten().unique().collect_vec();
        let named = if named.len() > 3 {
            format!("{} regions", named.len())
        } else {
            named.iter().join(", ")
        };
        row![provider, regions.len(), named, source]
    });
    Table::new("offer-providers", ["Provider", "Offers", "Regions", "Source"]).rows(rows)
}

/// A node's price as the price of one of its GPUs, which is how quotes are compared.
pub(super) fn per_gpu(price: UsdPerNodeHour, offer: &Offer) -> Cell {
    Cell::price(Usd(price.0 / f64::from(offer.gpus_per_node)))
}

fn describe_term(term: &Term, offer: &Offer) -> String {
    match term.payment {
        Payment::Reserved { price, .. } => {
            format!("{}mo\u{a0}{}", term.months, per_gpu(price, offer))
        }
        Payment::Owned { purchase, .. } => format!("buy\u{a0}${}/node", compact(purchase.0)),
    }
}

fn offer_json(offer: &Offer) -> Value {
    let terms = offer.terms.iter().map(|term| match term.payment {
        Payment::Reserved { price, upfront } => {
            json!({ "months": term.months, "usd_per_node_hour": price, "upfront": upfront })
        }
        Payment::Owned { purchase, resale, running } => json!({
            "months": term.months,
            "purchase": purchase,
            "resale": resale,
            "running_usd_per_node_hour": running,
        }),
    });
    let (owned, reserved): (Vec<_>, Vec<_>) =
        terms.partition(|term| term.get("purchase").is_some());
    json!({
        "name": offer.name,
        "provider": offer.provider,
        "region": offer.region,
        "gpu": offer.accelerator.name,
        "gpus_per_node": offer.gpus_per_node,
        "node_watts": offer.node_power,
        "max_nodes": offer.max_nodes,
        "max_on_demand_nodes": offer.max_on_demand_nodes,
        "available_from": offer.available_from,
        "on_demand": offer.on_demand.map(|price| json!({ "usd_per_node_hour": price })),
        "spot": offer.spot.as_ref().map(|spot| json!({
            "usd_per_node_hour": spot.price,
            "availability": spot.availability,
            "mean_lifetime_hours": spot.mean_lifetime,
            "restart_hours": spot.restart,
            "fallback_usd_per_node_hour": spot.fallback,
        })),
        "reserved": reserved,
        "owned": owned,
        "other_usd_per_node_hour": offer.other_costs,
        "source": offer.source,
    })
}

//! The chips, models and offers, as lists to look things up in.

mod offers;

use itertools::Itertools;
pub use offers::offers;
use serde::Serialize;
use serde_json::{Value, json};

use super::{Cell, Document, Section, Table, Unit, row};
use crate::catalog::{Accelerator, Catalog, Model, Precision};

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
        .table(Table::new("gpu-sources", ["Chip", "Date", "Source"]).rows(sources).csv_only());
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

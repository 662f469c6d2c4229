//! What a benchmark ran, from its fields, the defaults and the catalog.

use std::collections::BTreeMap;
use std::path::Path;
use std::str::FromStr;
use std::sync::Arc;

use strum::VariantNames;

use super::MeasurementDefaults;
use super::record::{Field, Record};
use crate::catalog::{
    Catalog, Engine, Figures, Lengths, Load, Measurement, Model, Precision, Trial,
};
use crate::input::table::simplified;
use crate::input::{Problem, model_config};
use crate::units::Tokens;

/// A model, with the format that its name gives.
type Checkpoint = (Arc<Model>, Option<Precision>);

/// Why a row has no trial.
enum Fault {
    /// The file is wrong.
    Malformed(Problem),
    /// The row is sound, and beyond what can be predicted.
    Unknown(String),
}

impl From<Problem> for Fault {
    fn from(problem: Problem) -> Self {
        Self::Malformed(problem)
    }
}

impl Fault {
    fn unknown(problem: &Problem) -> Self {
        let suggestion = problem.help.as_ref().filter(|help| help.ends_with('?'));
        Self::Unknown(match suggestion {
            Some(suggestion) => format!("{}; {suggestion}", problem.message),
            None => problem.message.clone(),
        })
    }
}

pub(super) struct Reader<'a> {
    catalog: &'a Catalog,
    defaults: &'a MeasurementDefaults,
    folder: &'a Path,
    /// A config.json is read once, however many rows name it.
    models: BTreeMap<String, Result<Checkpoint, Problem>>,
}

impl<'a> Reader<'a> {
    pub fn new(catalog: &'a Catalog, defaults: &'a MeasurementDefaults, folder: &'a Path) -> Self {
        Self { catalog, defaults, folder, models: BTreeMap::new() }
    }

    pub fn read(&mut self, record: &dyn Record, measured: Figures) -> Result<Measurement, Problem> {
        let trial = match self.trial(record) {
            Ok(trial) => Ok(trial),
            Err(Fault::Unknown(reason)) => Err(reason),
            Err(Fault::Malformed(problem)) => return Err(problem),
        };
        let [gpu, model, engine] = match &trial {
            Ok(trial) => {
                [trial.accelerator.name.clone(), trial.model.name.clone(), trial.engine.to_string()]
            }
            Err(_) => [Field::Gpu, Field::Model, Field::Engine]
                .map(|field| record.text(field).unwrap_or_default().to_lowercase()),
        };
        Ok(Measurement { line: record.line(), gpu, model, engine, trial, measured })
    }

    fn trial(&mut self, record: &dyn Record) -> Result<Trial, Fault> {
        let Self { catalog, defaults, .. } = *self;
        let length = |field| match record.amount(field)? {
            Some(tokens) => Ok(Tokens(tokens)),
            None => Err(record.problem(field, "the mean length in tokens is missing")),
        };
        let (input, output) = (length(Field::Input)?, length(Field::Output)?);
        let date = record.month()?.map(|date| (date.year(), date.month()));
        let speculative = record.flag(Field::Speculative)?;
        let split = Split::read(record, defaults)?;

        let accelerator = match record.text(Field::Gpu) {
            Some(name) => (catalog.accelerator(&name).cloned()).ok_or_else(|| {
                Fault::unknown(&Problem::unknown("chip", &name, catalog.accelerator_names()))
            })?,
            None => defaults
                .accelerator
                .clone()
                .ok_or_else(|| unsaid(record, Field::Gpu, "h100-sxm"))?,
        };
        let (model, named_precision) = self.checkpoint(record)?;
        let engine = word(record, Field::Engine)?.or(defaults.engine).unwrap_or_default();
        let precision = word(record, Field::Precision)?.or(defaults.precision).or(named_precision);
        let precision = precision.unwrap_or(model.precision);
        // NVIDIA's quantiser also converts the cache of each checkpoint that it makes for its engine.
        let converted =
            engine == Engine::Trtllm && ![Precision::Bf16, model.precision].contains(&precision);
        let usual_cache = if converted { Precision::Fp8 } else { Precision::Bf16 };
        let kv_precision =
            word(record, Field::KvPrecision)?.or(defaults.kv_precision).unwrap_or(usual_cache);
        if input.0 < 1.0 || output.0 < 1.0 {
            return Err(Fault::Unknown("a request needs at least one token in and one out".into()));
        }
        Ok(Trial {
            accelerator,
            model,
            engine,
            date,
            precision,
            kv_precision,
            replicas: split.replicas,
            tp: split.tp,
            pp: split.pp,
            ep: split.ep,
            dp_attention: split.dp_attention,
            prefill_gpus: split.prefill_gpus,
            speculative,
            load: load(record)?,
            input,
            output,
            lengths: word(record, Field::Lengths)?.unwrap_or(Lengths::suggested_by(output)),
        })
    }

    fn checkpoint(&mut self, record: &dyn Record) -> Result<Checkpoint, Fault> {
        let given = self.defaults.model.clone().map(|model| (model, None));
        let Some(name) = record.text(Field::Model) else {
            return Ok(given.ok_or_else(|| unsaid(record, Field::Model, "llama-3.3-70b"))?);
        };
        let found = self.models.entry(name.clone()).or_insert_with(|| {
            let path = self.folder.join(&name);
            if model_config::is_path(&path) {
                return Ok((Arc::new(model_config::read_model(&path)?), None));
            }
            in_catalog(&name, self.catalog)
                .ok_or_else(|| Problem::unknown("model", &name, self.catalog.model_names()))
        });
        found.clone().or_else(|problem| given.ok_or_else(|| Fault::unknown(&problem)))
    }
}

/// Finds a model by a name such as `nvidia/Llama-3.3-70B-Instruct-FP8`.
fn in_catalog(name: &str, catalog: &Catalog) -> Option<Checkpoint> {
    let last = name.trim_end_matches('/').rsplit('/').next()?;
    if let Some(model) = catalog.model(name).or(catalog.model(last)) {
        return Some((model.clone(), None));
    }
    last.match_indices('-').find_map(|(at, _)| {
        let precision = last[at + 1..].split('-').next()?.parse().ok()?;
        Some((catalog.model(&last[..at])?.clone(), Some(precision)))
    })
}

fn unsaid(record: &dyn Record, field: Field, example: &str) -> Problem {
    let name = field.names()[0];
    record
        .problem(field, &format!("the file does not give the {name} of this run"))
        .help(format!("--{name} {example}, or a {name} column"))
}

fn word<T: FromStr + VariantNames>(record: &dyn Record, field: Field) -> Result<Option<T>, Fault> {
    let unknown =
        |text: &str| Fault::unknown(&Problem::unknown(field.names()[0], text, T::VARIANTS));
    let text = record.text(field).filter(|text| !text.eq_ignore_ascii_case("auto"));
    text.map(|text| text.parse().map_err(|_| unknown(&text))).transpose()
}

fn load(record: &dyn Record) -> Result<Load, Fault> {
    let concurrency = record.amount(Field::Concurrency)?.filter(|&requests| requests >= 1.0);
    let written = record.text(Field::Load).unwrap_or_default();
    match (simplified(&written).as_str(), concurrency) {
        ("offline", _) => Ok(Load::Offline),
        ("closedloop" | "", Some(clients)) => Ok(Load::ClosedLoop(clients)),
        ("burst" | "staticbatch", Some(requests)) => Ok(Load::Batch(requests)),
        ("closedloop" | "burst" | "staticbatch" | "", None) => {
            Err(Fault::Unknown("the row gives no concurrency, and its load is not offline".into()))
        }
        _ => {
            let loads = ["closed-loop", "offline", "burst", "static-batch"];
            Err(Fault::unknown(&Problem::unknown("load", &written, loads)))
        }
    }
}

/// How a run's GPUs were divided.
struct Split {
    replicas: u32,
    tp: u32,
    pp: u32,
    ep: u32,
    dp_attention: bool,
    prefill_gpus: Option<u32>,
}

impl Split {
    fn read(record: &dyn Record, defaults: &MeasurementDefaults) -> Result<Self, Fault> {
        let (replicas, pp) =
            (record.count(Field::Replicas)?, record.count(Field::Pp)?.unwrap_or(1));
        let (prefill_gpus, dp_attention) =
            (record.count(Field::PrefillGpus)?, record.flag(Field::DpAttention)?);
        let all = record.count(Field::Gpus)?.or(defaults.gpus);
        let serving = all.map(|all| all.saturating_sub(prefill_gpus.unwrap_or(0)));
        let implied = serving.map(|gpus| gpus / replicas.unwrap_or(1) / pp);
        let tp = record
            .count(Field::Tp)?
            .or(implied)
            .ok_or_else(|| unsaid(record, Field::Gpus, "8"))?
            .max(1);
        let replicas = replicas.or(serving.map(|gpus| gpus / tp / pp)).unwrap_or(1).max(1);
        let used = [replicas, tp, pp].map(f64::from).iter().product::<f64>();
        if let Some(gpus) = serving.filter(|&gpus| f64::from(gpus) != used) {
            let reason =
                format!("{replicas} replicas of tp {tp} and pp {pp} do not make {gpus} GPUs");
            return Err(Fault::Unknown(reason));
        }
        let ep = record.count(Field::Ep)?.unwrap_or(if dp_attention { tp } else { 1 });
        // Some exports multiply the two widths, so that tp 8 with ep 8 is listed as 64 GPUs.
        let multiplied = tp > 8 && !dp_attention && ep.checked_mul(ep) == Some(tp);
        Ok(Self {
            replicas,
            tp: if multiplied { ep } else { tp },
            pp,
            ep,
            dp_attention,
            prefill_gpus,
        })
    }
}

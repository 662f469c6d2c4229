//! One benchmark run's fields, whichever kind of file holds them.

use std::path::Path;

use jiff::civil::Date;
use serde_json::{Map, Value};
use strum::{EnumIter, IntoEnumIterator};

use crate::input::table::{self, Column, Row, Table};
use crate::input::{Problem, json};

/// No count, rate or time in a benchmark comes near this.
const LARGEST: f64 = 1e9;

#[derive(Debug, Clone, Copy, PartialEq, EnumIter)]
pub(super) enum Field {
    Gpu,
    Model,
    Engine,
    Date,
    Precision,
    KvPrecision,
    Gpus,
    Replicas,
    Tp,
    Pp,
    Ep,
    DpAttention,
    PrefillGpus,
    Speculative,
    Load,
    Input,
    Output,
    Lengths,
    Concurrency,
    Throughput,
    Ttft,
    Tpot,
}

impl Field {
    /// Its own name, and then those that benchmark tools use.
    pub fn names(self) -> &'static [&'static str] {
        match self {
            Self::Gpu => &["gpu", "chip", "accelerator"],
            Self::Model => &["model", "model_id"],
            Self::Engine => &["engine", "framework"],
            Self::Date => &["date"],
            Self::Precision => &["precision", "quantization", "quantisation"],
            Self::KvPrecision => &["kv_precision", "kv_cache_dtype"],
            Self::Gpus => &["gpus", "num_gpus"],
            Self::Replicas => &["replicas"],
            Self::Tp => &["tp", "tensor_parallel_size"],
            Self::Pp => &["pp", "pipeline_parallel_size"],
            Self::Ep => &["ep", "expert_parallel_size"],
            Self::DpAttention => &["dp_attention"],
            Self::PrefillGpus => &["prefill_gpus"],
            Self::Speculative => &["speculative"],
            Self::Load => &["load"],
            Self::Input => &["input_tokens", "isl"],
            Self::Output => &["output_tokens", "osl"],
            Self::Lengths => &["lengths"],
            Self::Concurrency => &["concurrency", "max_concurrency"],
            Self::Throughput => &["output_tok_s", "output_throughput"],
            Self::Ttft => &["ttft_ms", "mean_ttft_ms"],
            Self::Tpot => &["tpot_ms", "mean_tpot_ms"],
        }
    }
}

/// Each reading gives `None` where the field is blank or absent.
pub(super) trait Record {
    fn line(&self) -> usize;
    fn path(&self) -> &Path;
    fn text(&self, field: Field) -> Option<String>;
    fn number(&self, field: Field) -> Result<Option<f64>, Problem>;
    /// A day of the month in which it ran.
    fn month(&self) -> Result<Option<Date>, Problem>;

    fn problem(&self, field: Field, message: &str) -> Problem {
        Problem::new(message).in_file(self.path()).on_line(self.line()).at_key(field.names()[0])
    }

    fn amount(&self, field: Field) -> Result<Option<f64>, Problem> {
        match self.number(field)? {
            Some(number) if !(0.0..=LARGEST).contains(&number) => {
                Err(self.problem(field, &format!("{number} is not between 0 and a billion")))
            }
            amount => Ok(amount),
        }
    }

    /// A count of GPUs or replicas, where 0 means none.
    fn count(&self, field: Field) -> Result<Option<u32>, Problem> {
        match self.amount(field)? {
            Some(number) if number.fract() != 0.0 => {
                Err(self.problem(field, &format!("{number} is not a whole number")))
            }
            count => Ok(count.map(|count| count as u32).filter(|&count| count > 0)),
        }
    }

    fn flag(&self, field: Field) -> Result<bool, Problem> {
        let flag = self.text(field).map_or(Ok(false), |text| table::flag(&text));
        flag.map_err(|cause| self.problem(field, &cause))
    }
}

pub(super) struct TableRecord<'a> {
    pub row: Row<'a>,
    pub columns: &'a [Option<Column>],
    pub path: &'a Path,
}

impl TableRecord<'_> {
    pub fn columns(table: &Table) -> Vec<Option<Column>> {
        Field::iter().map(|field| table.column(field.names())).collect()
    }
}

impl Record for TableRecord<'_> {
    fn line(&self) -> usize {
        self.row.line
    }

    fn path(&self) -> &Path {
        self.path
    }

    fn text(&self, field: Field) -> Option<String> {
        self.row.filled(self.columns[field as usize]?).map(String::from)
    }

    fn number(&self, field: Field) -> Result<Option<f64>, Problem> {
        self.columns[field as usize].map_or(Ok(None), |column| self.row.number(column))
    }

    fn month(&self) -> Result<Option<Date>, Problem> {
        let Some(column) = self.columns[Field::Date as usize] else { return Ok(None) };
        match table::month(&self.row.text(column)) {
            Some(month) => Ok(Some(month)),
            // Other rows may show whether the day or the month comes first.
            None => Ok(self.row.date_time(column)?.map(|time| time.date())),
        }
    }
}

/// One result of `vllm bench serve`, in which `--metadata` may have set any field.
pub(super) struct SavedRun<'a> {
    fields: Map<String, Value>,
    path: &'a Path,
    line: usize,
}

/// A file holds one run, a list of them, or several one after another (`--append-result`).
pub(super) fn saved_runs<'a>(path: &'a Path, text: &str) -> Result<Vec<SavedRun<'a>>, Problem> {
    let text = json::strict(text);
    let mut values = serde_json::Deserializer::from_str(&text).into_iter::<Value>();
    let (mut runs, mut line, mut counted) = (Vec::new(), 1, 0);
    loop {
        let start = text.len() - text[values.byte_offset()..].trim_start().len();
        line += text[counted..start].matches('\n').count();
        counted = start;
        let listed = match values.next() {
            None => return Ok(runs),
            Some(Ok(Value::Array(listed))) => listed,
            Some(Ok(one)) => vec![one],
            Some(Err(error)) => {
                return Err(Problem::new(format!("this is not JSON: {error}"))
                    .in_file(path)
                    .on_line(error.line()));
            }
        };
        for run in listed {
            let fields = if let Value::Object(fields) = run { fields } else { Map::new() };
            runs.push(SavedRun { fields, path, line }.with_means()?);
        }
    }
}

impl SavedRun<'_> {
    fn value(&self, key: &str) -> Option<f64> {
        json::number(self.fields.get(key)?)
    }

    /// Fills in the fields that follow from the run's totals.
    fn with_means(mut self) -> Result<Self, Problem> {
        let totals =
            ["completed", "total_input_tokens", "total_output_tokens"].map(|key| self.value(key));
        let [Some(completed @ 1.0..), Some(input), Some(output)] = totals else {
            return Err(Problem::new(
                "this is not a result of `vllm bench serve` with completed requests",
            )
            .help("the file that its --save-result writes, or a CSV of measurements")
            .in_file(self.path)
            .on_line(self.line));
        };
        let (input, output) = (input / completed, output / completed);
        let mut derived = vec![(Field::Input, Value::from(input)), (Field::Output, output.into())];
        let limit = self.value("max_concurrency");
        if self.value("request_rate").is_some() {
            // Paced arrivals keep as many requests in flight as Little's law gives, and have no
            // opening burst for the time to first token to be compared with.
            let [throughput, ttft, tpot] =
                [Field::Throughput, Field::Ttft, Field::Tpot].map(|field| self.amount(field));
            let round_trip = (ttft?.unwrap_or(0.0) + tpot?.unwrap_or(0.0) * output) / 1e3;
            let in_flight = throughput?.unwrap_or(0.0) / output * round_trip;
            derived.push((Field::Concurrency, in_flight.max(1.0).into()));
            derived.push((Field::Lengths, "varied".into()));
            derived.push((Field::Ttft, 0.into()));
        } else if limit.is_none_or(|limit| limit >= completed) {
            derived.push((Field::Load, "burst".into()));
            derived.push((Field::Concurrency, completed.into()));
        }
        for (field, value) in derived {
            self.fields.entry(field.names()[0]).or_insert(value);
        }
        Ok(self)
    }
}

impl Record for SavedRun<'_> {
    fn line(&self) -> usize {
        self.line
    }

    fn path(&self) -> &Path {
        self.path
    }

    fn text(&self, field: Field) -> Option<String> {
        match field.names().iter().find_map(|name| self.fields.get(*name))? {
            Value::Null => None,
            Value::String(text) => Some(text.trim().to_owned()).filter(|text| !text.is_empty()),
            other => Some(other.to_string()),
        }
    }

    fn number(&self, field: Field) -> Result<Option<f64>, Problem> {
        let read = |text: String| {
            text.parse().map_err(|_| self.problem(field, &format!("{text:?} is not a number")))
        };
        self.text(field).map(read).transpose()
    }

    fn month(&self) -> Result<Option<Date>, Problem> {
        Ok(self.text(Field::Date).and_then(|text| table::month(&text)))
    }
}

//! A scenario's text, parsed once and checked under any number of overrides.

use std::path::{Path, PathBuf};

use itertools::Itertools;
use serde_yaml::Value;

use super::context::Memo;
use super::decode::Part;
use super::price_list::PriceList;
use super::{Context, Error, InputFile, Key, Override, Problem, file, limits, scenario, yaml};
use crate::scenario::Scenario;

/// A scenario as written. Loading it again, with other overrides, rereads none of its files.
#[derive(Debug)]
pub struct Source {
    text: String,
    tree: Value,
    file: Option<InputFile>,
    folder: PathBuf,
    memo: Memo,
}

/// A checked scenario, with what is needed to repeat a run of it.
#[derive(Debug, Clone)]
pub struct Loaded {
    /// The scenario.
    pub scenario: Scenario,
    /// The scenario as YAML, with merges and overrides applied and full paths to its files.
    pub resolved: String,
    /// The scenario's own file and every file that it names.
    pub files: Vec<InputFile>,
    /// What was understood of each price list.
    pub price_lists: Vec<PriceList>,
}

impl Source {
    /// Reads a scenario file.
    pub fn open(path: impl AsRef<Path>) -> Result<Self, Error> {
        let path = path.as_ref();
        let bytes = file::read_bytes(path, limits::SCENARIO_BYTES)?;
        let name = path.file_name().unwrap_or_default().display().to_string();
        let input = InputFile::new(name, path.to_owned(), bytes.as_slice())
            .map_err(|error| file::unreadable(path, error))?;
        let folder = path.parent().unwrap_or(Path::new(""));
        Self::new(file::decode(&bytes), folder, Some(input))
            .map_err(|problem| problem.in_file(path).into())
    }

    /// Parses a scenario whose paths are relative to `folder`.
    pub fn from_text(text: &str, folder: impl AsRef<Path>) -> Result<Self, Error> {
        Ok(Self::new(file::decode(text.as_bytes()), folder.as_ref(), None)?)
    }

    fn new(text: String, folder: &Path, file: Option<InputFile>) -> Result<Self, Problem> {
        let tree = yaml::parse(&text)?;
        if !tree.is_mapping() {
            let cause = if tree.is_null() { "is empty" } else { "is not a map of keys" };
            return Err(Problem::new(format!("the scenario {cause}"))
                .help("fleetmix init, which writes one to start from"));
        }
        Ok(Self { text, tree, file, folder: folder.to_owned(), memo: Memo::default() })
    }

    /// Applies the overrides in order, and checks the result.
    pub fn load(&self, overrides: &[Override]) -> Result<Loaded, Error> {
        let mut tree = yaml::merged(&self.tree);
        if let Value::Mapping(keys) = &mut tree {
            // These only hold anchors for use elsewhere.
            keys.retain(|key, _| !key.as_str().is_some_and(|key| key.starts_with("x-")));
        }
        let (set, problems): (Vec<_>, Vec<_>) =
            overrides.iter().map(|change| change.apply(&mut tree)).partition_result();
        if !problems.is_empty() {
            return Err(Error { problems });
        }
        let mut cx = Context::new(&self.folder, &self.memo);
        let keys = Part::from(tree.clone()).decode(&Key::default(), &mut cx);
        let read = keys.and_then(|keys| scenario::read(keys, &mut cx));
        let Some((scenario, price_lists)) = read.filter(|_| cx.problems.is_empty()) else {
            return Err(self.placed(cx.problems, &tree, &set.concat()));
        };
        for (key, input) in &cx.files {
            let Some(Value::String(written)) = key.find_mut(&mut tree) else { continue };
            // The key may name the file, or the folder that holds it.
            let path = cx.resolve(written);
            if let (true, Ok(path)) = (input.path.starts_with(&path), std::path::absolute(path)) {
                *written = path.display().to_string();
            }
        }
        let named = cx.files.into_iter().map(|(_, input)| input);
        Ok(Loaded {
            scenario,
            resolved: serde_yaml::to_string(&tree).map_err(Problem::new)?,
            files: self.file.iter().cloned().chain(named).unique_by(|f| f.path.clone()).collect(),
            price_lists,
        })
    }

    /// Gives each problem its file, line and key, and puts them in the order of the file.
    fn placed(&self, problems: Vec<(Key, Problem)>, tree: &Value, set: &[Key]) -> Error {
        // Finding a line takes a pass over the text, so a vast scenario gets fewer at a time.
        let shown = (10_000_000 / (self.text.len() + 1)).clamp(1, limits::PROBLEMS);
        let is_cut_short = problems.len() > shown;
        let place = |(key, mut problem): (Key, Problem)| {
            let line = yaml::line_of(&self.text, &self.tree, &key);
            if problem.place.file.is_some() {
                return (line, problem);
            }
            if set.iter().any(|set| key.is_within(set)) {
                return (None, problem.at_key(format!("--set {}", key.dotted(tree))));
            }
            problem.place.file = self.file.as_ref().map(|input| input.path.clone());
            problem.place.line = line;
            problem.place.key = Some(key.dotted(tree)).filter(|key| !key.is_empty());
            (line, problem)
        };
        let placed = problems.into_iter().take(shown).map(place);
        let mut problems =
            placed.sorted_by_key(|(line, _)| *line).map(|(_, p)| p).dedup().collect_vec();
        if is_cut_short {
            problems.push(Problem::new("there are more problems; mend these to see them"));
        }
        Error { problems }
    }
}

//! What the reader of each part of a scenario works with: the key it is at, the problems found so
//! far, and the files that the scenario names.

use std::any::Any;
use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, PoisonError};

use super::{InputFile, Problem, file, limits};

/// A path from the top of the scenario to one value.
#[derive(Debug, Clone, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Key(pub(super) Vec<Step>);

#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Step {
    Field(String),
    Item(usize),
}

impl Key {
    /// The key of a field of this map.
    pub(crate) fn field(&self, name: &str) -> Self {
        self.then(Step::Field(name.to_owned()))
    }

    /// The key of an item of this list.
    pub(crate) fn item(&self, index: usize) -> Self {
        self.then(Step::Item(index))
    }

    fn then(&self, step: Step) -> Self {
        Self(self.0.iter().cloned().chain([step]).collect())
    }
}

/// What has been worked out from files, kept from one load of a scenario to the next.
#[derive(Debug, Default)]
pub(super) struct Memo(Mutex<BTreeMap<String, Arc<dyn Any + Send + Sync>>>);

/// The state of one load. A reader reports a problem and returns `None`, or carries on to find more:
/// the load fails if any was reported.
pub(crate) struct Context<'a> {
    folder: &'a Path,
    memo: &'a Memo,
    pub(super) problems: Vec<(Key, Problem)>,
    /// Keys that could not be decoded, and were left out so that the rest could be.
    pub(super) dropped: Vec<Key>,
    pub(super) files: Vec<InputFile>,
    pub(super) assumptions: Vec<String>,
}

impl<'a> Context<'a> {
    pub(super) fn new(folder: &'a Path, memo: &'a Memo) -> Self {
        let (problems, dropped, files, assumptions) = Default::default();
        Self { folder, memo, problems, dropped, files, assumptions }
    }

    /// Reports a problem at a key, which need not be written. One that names a file keeps its place.
    pub(crate) fn report(&mut self, key: &Key, problem: Problem) {
        // What is missing only because it was dropped has been reported already.
        let echoes = |dropped: &Key| dropped.0.starts_with(&key.0) || key.0.starts_with(&dropped.0);
        if !self.dropped.iter().any(echoes) {
            self.problems.push((key.clone(), problem));
        }
    }

    /// Reports a problem, for a reader that cannot go on.
    pub(crate) fn refuse<T>(&mut self, key: &Key, problem: Problem) -> Option<T> {
        self.report(key, problem);
        None
    }

    /// The value, or `None` with its problem reported.
    pub(crate) fn check<T>(&mut self, key: &Key, result: Result<T, Problem>) -> Option<T> {
        result.map_err(|problem| self.report(key, problem)).ok()
    }

    /// Reports a cause at a key unless the condition holds.
    pub(crate) fn require(&mut self, key: &Key, holds: bool, cause: &str) -> Option<()> {
        if holds { Some(()) } else { self.refuse(key, Problem::new(cause)) }
    }

    /// Notes, as a sentence for reports, what was assumed where the scenario is silent.
    pub(crate) fn assume(&mut self, sentence: impl Into<String>) {
        let sentence = sentence.into();
        if !self.assumptions.contains(&sentence) {
            self.assumptions.push(sentence);
        }
    }

    /// Where a name written in the scenario points.
    pub(super) fn resolve(&self, name: &str) -> PathBuf {
        self.folder.join(name.replace('\\', "/"))
    }

    /// Finds a file that the scenario names, and records its hash.
    pub(crate) fn file(&mut self, key: &Key, name: impl AsRef<Path>) -> Option<PathBuf> {
        let name = name.as_ref().display().to_string();
        let path = self.resolve(&name);
        let input = self.remember(format!("hash of {name}"), || {
            let bytes = file::open(&path, limits::TABLE_BYTES)
                .map_err(|problem| problem.help("a path relative to the scenario file"))?;
            InputFile::new(name, path.clone(), bytes)
                .map_err(|error| file::unreadable(&path, error))
        });
        let input = self.check(key, input)?;
        if !self.files.contains(&input) {
            self.files.push(input);
        }
        Some(path)
    }

    /// Does slow work, such as reading a trace, once for all loads of this scenario. The label must
    /// name everything that the result depends on.
    pub(crate) fn remember<T: Clone + Send + Sync + 'static>(
        &self,
        label: String,
        work: impl FnOnce() -> T,
    ) -> T {
        let known = || self.memo.0.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(value) = known().get(&label).and_then(|value| value.downcast_ref::<T>()) {
            return value.clone();
        }
        let value = work();
        known().insert(label, Arc::new(value.clone()));
        value
    }
}

//! What is wrong with an input, where, and the way out.

use std::fmt;
use std::path::{Path, PathBuf};

use itertools::Itertools;

/// Every problem found in an input. There is at least one.
#[derive(Debug, Clone, PartialEq, thiserror::Error)]
#[error("{}", problems.iter().join("\n\n"))]
pub struct Error {
    /// The problems, in the order of the file.
    pub problems: Vec<Problem>,
}

impl From<Problem> for Error {
    fn from(problem: Problem) -> Self {
        Self { problems: vec![problem] }
    }
}

/// One thing that is wrong with an input.
#[derive(Debug, Clone, PartialEq)]
pub struct Problem {
    /// The cause.
    pub message: String,
    /// The way out, where the message does not give it.
    pub help: Option<String>,
    /// Where it is.
    pub place: Box<Place>,
}

/// Where a problem is, as far as that is known.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Place {
    /// The file.
    pub file: Option<PathBuf>,
    /// The line or row, from 1.
    pub line: Option<usize>,
    /// The scenario key, as `--set` would name it, or the table's column.
    pub key: Option<String>,
}

impl Problem {
    /// A problem with a cause, and no place yet.
    pub(crate) fn new(message: impl fmt::Display) -> Self {
        Self { message: message.to_string(), help: None, place: Box::default() }
    }

    /// A name that is not among those known, with the nearest or the choices as the way out.
    pub(crate) fn unknown<S: AsRef<str>>(
        what: &str,
        name: &str,
        known: impl IntoIterator<Item = S>,
    ) -> Self {
        const LISTED: usize = 24;
        let known: Vec<S> = known.into_iter().collect();
        let known: Vec<&str> = known.iter().map(AsRef::as_ref).unique().collect();
        let problem = Self::new(format!("unknown {what} {name:?}"));
        match nearest(name, &known) {
            Some(nearest) => problem.help(format!("did you mean {nearest:?}?")),
            None if known.is_empty() => problem,
            None => {
                let more = if known.len() > LISTED { ", …" } else { "" };
                problem.help(format!("one of {}{more}", known.iter().take(LISTED).join(", ")))
            }
        }
    }

    /// Suggests the nearest of some other spellings, if one is near.
    pub(super) fn or_alias<'a>(self, name: &str, known: impl Iterator<Item = &'a String>) -> Self {
        match nearest(name, &known.map(String::as_str).collect_vec()) {
            Some(alias) => self.help(format!("did you mean {alias:?}?")),
            None => self,
        }
    }

    /// Adds the way out.
    pub(crate) fn help(mut self, help: impl fmt::Display) -> Self {
        self.help = Some(help.to_string());
        self
    }

    /// Names the file.
    pub(super) fn in_file(mut self, file: &Path) -> Self {
        self.place.file = Some(file.to_owned());
        self
    }

    /// Names the line, from 1.
    pub(super) fn on_line(mut self, line: usize) -> Self {
        self.place.line = Some(line);
        self
    }

    /// Names the key or column.
    pub(super) fn at_key(mut self, key: impl fmt::Display) -> Self {
        self.place.key = Some(key.to_string());
        self
    }
}

/// The known name that a slip was most likely meant to be.
pub(super) fn nearest<'a>(name: &str, known: &[&'a str]) -> Option<&'a str> {
    let name: String = name.to_lowercase().chars().take(100).collect();
    let likeness = |known: &str| {
        let known = known.to_lowercase();
        let part =
            name.len().min(known.len()) > 2 && (known.contains(&name) || name.contains(&known));
        strsim::normalized_damerau_levenshtein(&name, &known) + if part { 0.3 } else { 0.0 }
    };
    let scored = known.iter().rev().map(|known| (likeness(known), *known));
    scored.filter(|(score, _)| *score >= 0.55).max_by(|a, b| a.0.total_cmp(&b.0)).map(|best| best.1)
}

impl fmt::Display for Problem {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let Place { file, line, key } = &*self.place;
        let file = match (file, line) {
            (Some(file), Some(line)) => Some(format!("{}:{line}", file.display())),
            (Some(file), None) => Some(file.display().to_string()),
            (None, line) => line.map(|line| format!("line {line}")),
        };
        let mut lines = vec![self.message.clone()];
        if file.is_some() || key.is_some() {
            lines.push(format!("  at: {}", file.iter().chain(key).join(": ")));
        }
        lines.extend(self.help.iter().map(|help| format!("  try: {help}")));
        // Users' text is quoted here, and must not drive their terminal.
        let printable = |line: &String| line.replace(|c: char| c.is_control() && c != '\n', "�");
        f.write_str(&lines.iter().map(printable).join("\n"))
    }
}

impl std::error::Error for Problem {}

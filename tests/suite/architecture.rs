//! The source keeps the shape that `docs/architecture.md` describes.

use std::fs;
use std::path::{Path, PathBuf};

use itertools::Itertools;

/// The crate's modules, each of which may import only from those before it.
fn layers() -> Vec<&'static str> {
    let lines = include_str!("../../src/lib.rs").lines();
    lines.filter_map(|line| line.split_once("mod ")?.1.strip_suffix(';')).collect()
}

/// A source file without its comment lines, which may link to any module.
struct Source {
    /// From `src`.
    path: PathBuf,
    code: String,
}

impl Source {
    fn new(path: impl Into<PathBuf>, text: &str) -> Self {
        let code = text.lines().filter(|line| !line.trim_start().starts_with("//")).join("\n");
        Self { path: path.into(), code }
    }

    /// The names that follow a path to the crate's root, unless they are this layer or an earlier
    /// one. A group or glob there could hide anything, so it counts too, with an empty name.
    fn wrong_imports(&self) -> Vec<&str> {
        let allowed =
            layers().into_iter().take_while_inclusive(|layer| !self.path.starts_with(layer));
        let allowed = allowed.collect_vec();
        let names_after = |root: &str| {
            let paths = self.code.split(root).skip(1);
            paths.filter_map(|path| path.split(is_boundary).next()).collect_vec()
        };
        let depth = self.path.iter().count() - usize::from(self.path.ends_with("mod.rs"));
        // Within an inline module, as many `super`s stop short of the root, so only layers count.
        let climbed = names_after(&"super::".repeat(depth));
        let climbed = climbed.into_iter().filter(|name| layers().contains(name));
        let names = names_after("crate::").into_iter().chain(climbed);
        names.filter(|name| !allowed.contains(name)).collect()
    }

    fn names_any(&self, words: &[&str]) -> bool {
        self.code.split(is_boundary).any(|word| words.contains(&word))
    }
}

fn is_boundary(letter: char) -> bool {
    !letter.is_alphanumeric() && letter != '_'
}

fn sources() -> Vec<Source> {
    let src = Path::new(env!("CARGO_MANIFEST_DIR")).join("src");
    let mut unread = layers().iter().map(|layer| src.join(layer)).collect_vec();
    let mut sources = Vec::new();
    while let Some(folder) = unread.pop() {
        for path in fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path()) {
            if path.is_dir() {
                unread.push(path);
            } else if path.extension().is_some_and(|extension| extension == "rs") {
                let text = fs::read_to_string(&path).unwrap();
                sources.push(Source::new(path.strip_prefix(&src).unwrap(), &text));
            }
        }
    }
    sources
}

#[track_caller]
fn assert_only(layer: &str, words: &[&str]) {
    let naming = sources().into_iter().filter(|source| source.names_any(words));
    let (inside, outside): (Vec<_>, Vec<_>) =
        naming.map(|source| source.path).partition(|path| path.starts_with(layer));
    assert!(!inside.is_empty(), "{layer} uses none of {words:?}");
    assert!(outside.is_empty(), "only {layer} may use {words:?}, but so do {outside:?}");
}

#[test]
fn imports_go_one_way() {
    for source in sources() {
        let wrong = source.wrong_imports();
        assert!(wrong.is_empty(), "{} imports {wrong:?}", source.path.display());
    }
}

#[test]
fn an_import_against_the_order_is_found_however_it_is_written() {
    for (path, code, wrong) in [
        ("plan/total.rs", "use crate::units::Usd; use crate::plan::Plan;", vec![]),
        ("plan/total.rs", "/// See [`crate::report`].", vec![]),
        ("plan/total.rs", "crate::optimize::optimize()", vec!["optimize"]),
        ("plan/total.rs", "use crate::{cli, units};", vec![""]),
        ("plan/total.rs", "use super::super::report;", vec!["report"]),
        ("plan/mod.rs", "use super::cli;", vec!["cli"]),
    ] {
        assert_eq!(Source::new(path, code).wrong_imports(), wrong, "{code}");
    }
}

#[test]
fn only_optimize_names_the_solver() {
    assert_only("optimize", &["good_lp", "highs", "highs_sys"]);
}

#[test]
fn only_cli_prints() {
    assert_only("cli", &["println", "eprint", "eprintln", "dbg", "stdout", "stderr", "indicatif"]);
    // `print` is also the name of a module of `units`.
    let printing = sources().into_iter().filter(|source| source.code.contains("print!"));
    let outside = printing.map(|source| source.path).filter(|path| !path.starts_with("cli"));
    assert_eq!(outside.collect_vec(), Vec::<PathBuf>::new());
}

#[test]
fn the_docs_list_the_modules_in_order() {
    let rows = include_str!("../../docs/architecture.md").lines();
    let named = rows.filter_map(|row| Some(row.strip_prefix("| `")?.split_once('`')?.0));
    assert_eq!(named.filter(|name| layers().contains(name)).collect_vec(), layers());
}

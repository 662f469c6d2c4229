//! Text that the parser would be slow over or would misread, refused before it gets there.

use std::collections::BTreeSet;

use itertools::Itertools;

use super::too_deep;
use crate::input::{Problem, limits};

/// The lines without their comments, numbered from 1.
fn code_lines(text: &str) -> impl Iterator<Item = (usize, &str)> {
    let lines = (1..).zip(text.lines()).filter(|(_, line)| !line.starts_with('#'));
    lines.map(|(number, line)| (number, line.split_once(" #").map_or(line, |(code, _)| code)))
}

/// The parser takes quadratic time over deep brackets, before it reports anything.
pub(super) fn refuse_deep_brackets(text: &str) -> Result<(), Problem> {
    let mut depth = 0_usize;
    for (number, line) in code_lines(text) {
        // Inside quotes, with the depth at which they opened, below which nothing in them closes.
        let mut quoted = None;
        for (before, byte) in b" ".iter().copied().chain(line.bytes()).tuple_windows() {
            match (byte, quoted) {
                (b'"' | b'\'', None) if !before.is_ascii_alphanumeric() => {
                    quoted = Some((byte, depth))
                }
                (_, Some((quote, _))) if byte == quote => quoted = None,
                (b'[' | b'{', _) => depth += 1,
                (b']' | b'}', _) if depth > quoted.map_or(0, |(_, floor)| floor) => depth -= 1,
                _ => {}
            }
            // Brackets that text leaves open are counted too, so leave them plenty of room.
            if depth > 32 * limits::NESTING {
                return Err(Problem::new(too_deep()).on_line(number));
            }
        }
    }
    Ok(())
}

/// Once an anchor is redefined, the parser gives its aliases the value of the next anchor.
pub(super) fn refuse_redefined_anchors(text: &str) -> Result<(), Problem> {
    let marked = |mark: char| {
        code_lines(text).flat_map(move |(number, line)| {
            let words = line.split([' ', '[', ']', '{', '}', ',']);
            words.filter_map(move |word| Some((number, word.strip_prefix(mark)?)))
        })
    };
    let used: BTreeSet<&str> = marked('*').map(|(_, name)| name).collect();
    let anchors = marked('&').filter(|(_, name)| !name.is_empty() && used.contains(name));
    match anchors.duplicates_by(|(_, name)| *name).next() {
        None => Ok(()),
        Some((number, name)) => Err(Problem::new(format!("the anchor &{name} is defined twice"))
            .on_line(number)
            .help("another name for one of them")),
    }
}

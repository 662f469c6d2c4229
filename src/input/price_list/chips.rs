//! Chips as sellers write them.

use itertools::Itertools;

use crate::catalog::Catalog;
use crate::units::Bytes;

/// The count and the chip in `8x H100`, `H100 x8` or `H100:8`.
pub(super) fn counted(text: &str) -> Option<(u64, &str)> {
    let count = |digits: &str| digits.trim().parse().ok();
    let times = ['x', 'X', '×'];
    let leading = text.split_once(times).and_then(|(digits, chip)| Some((count(digits)?, chip)));
    let trailing = || {
        // The X of `MI300X` or `RTX 4090` is part of a word.
        let spaced = text.rsplit_once(times).filter(|(chip, _)| chip.ends_with(' '));
        let (chip, digits) = text.rsplit_once(':').or(spaced)?;
        Some((count(digits)?, chip))
    };
    leading.or_else(trailing).filter(|(_, chip)| !chip.trim().is_empty())
}

/// A chip's name without the words around it: `NVIDIA HGX H100 SXM5 80GB` is `H100 SXM5`.
pub(super) fn bare_name(text: &str) -> String {
    let extra = ["nvidia", "amd", "instinct", "geforce", "hgx", "dgx", "gpu", "oam"];
    let is_extra = |word: &str| extra.contains(&word) || word.starts_with("hbm");
    let words = text.split_whitespace().filter(|word| !is_extra(&word.to_lowercase()));
    let name = words.format(" ").to_string();
    let is_size = |word: &&str| word.parse::<Bytes>().is_ok();
    let bare = name.split(' ').filter(|word| !is_size(word)).join(" ");
    // The size may go only if it is the chip's own: an A100 40GB is not the catalog's A100.
    let size = name.split(' ').find_map(|word| word.parse::<Bytes>().ok());
    let is_own = |size: Bytes| {
        let own = Catalog::builtin().accelerator(&bare).map(|chip| chip.labelled_memory);
        own.is_some_and(|own| (size / own - 1.0).abs() < 0.08)
    };
    if size.is_some_and(is_own) { bare } else { name }
}

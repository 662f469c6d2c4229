//! What became of each row of a price list.

use indexmap::IndexMap;
use itertools::Itertools;
use serde::Serialize;

use super::BUILTIN;
use super::listing::{Contents, Listing};

/// What was understood of one price list.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
pub struct PriceList {
    /// The file as the scenario names it, or `builtin`.
    pub name: String,
    /// Its rows of data.
    pub rows: usize,
    /// The offers made from them. Several rows may make one.
    pub offers: usize,
    /// The rows that gave no offer, by reason, in the order of the file.
    pub left_out: IndexMap<String, LeftOut>,
    /// The headings of columns that were not read.
    pub unread_columns: Vec<String>,
}

/// The rows that gave no offer for one reason.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
pub struct LeftOut {
    /// How many.
    pub rows: usize,
    /// The line of the first.
    pub first_line: usize,
    /// Whether they were not asked for, as against not usable.
    pub filtered: bool,
}

impl PriceList {
    pub(super) fn new(name: &str, contents: &Contents) -> Self {
        Self {
            name: name.to_owned(),
            rows: contents.listings.iter().map(|listing| listing.rows).sum(),
            offers: 0,
            left_out: IndexMap::new(),
            unread_columns: contents.unread_columns.clone(),
        }
    }

    pub(super) fn filtered_out(&mut self, listing: &Listing, why: &str) {
        self.leave_out(listing, why.to_owned(), true);
    }

    pub(super) fn unusable(&mut self, listing: &Listing, why: String) {
        self.leave_out(listing, why, false);
    }

    fn leave_out(&mut self, listing: &Listing, why: String, filtered: bool) {
        let first = LeftOut { rows: 0, first_line: listing.line, filtered };
        self.left_out.entry(why).or_insert(first).rows += listing.rows;
    }

    /// One sentence on how many offers it gave, and the commonest reasons why rows gave none.
    pub fn summary(&self) -> String {
        const REASONS: usize = 3;
        let counted = |count: usize, what: &str| match count {
            1 => format!("1 {what}"),
            _ => format!("{count} {what}s"),
        };
        let (offers, rows) = (counted(self.offers, "offer"), counted(self.rows, "row"));
        let mut text = format!("{} gave {offers} from {rows}", self.name);
        let by_rows = self.left_out.iter().sorted_by_key(|(_, out)| std::cmp::Reverse(out.rows));
        let mut reasons = (by_rows.take(REASONS))
            .map(|(why, out)| format!("{} because {why} (line {})", out.rows, out.first_line));
        if !self.left_out.is_empty() {
            let total: usize = self.left_out.values().map(|out| out.rows).sum();
            let among = if self.left_out.len() > REASONS { ", among them" } else { ":" };
            text +=
                &format!(". It left out {}{among} {}", counted(total, "row"), reasons.join("; "));
        }
        if !self.unread_columns.is_empty() {
            text +=
                &format!(". Columns not read: {}", self.unread_columns.iter().take(12).join(", "));
        }
        text
    }

    /// What a report must say about where the prices came from.
    pub(super) fn assumption(&self, contents: &Contents) -> String {
        let dates = contents.listings.iter().map(|listing| listing.text("date"));
        match dates.minmax().into_option() {
            Some((first, last)) if self.name == BUILTIN => format!(
                "Prices are from the built-in price list: public list prices dated {first} to \
                 {last}. Quotes are often lower; give yours under offers or price_lists."
            ),
            _ => format!("The price list {}.", self.summary()),
        }
    }
}

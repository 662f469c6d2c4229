//! Tables of quotes: a row for each offer with a column for each price, or a row for each price.

use std::collections::BTreeMap;

use serde_yaml::{Mapping, Value};

use super::headings::{self, Cell, Field, Kind, Meaning, Unit};
use super::{Contents, ListKeys, Listing, check_length, name_from};
use crate::input::Problem;
use crate::input::table::{Column, Row, Table, simplified};
use crate::units::{Price, Share};

pub(super) fn is_header(row: &[String]) -> bool {
    let meanings = || row.iter().filter_map(|heading| headings::meaning(heading));
    meanings().any(|meaning| matches!(meaning, Meaning::Field(Field { key: "gpu", .. })))
        && meanings().any(|meaning| matches!(meaning, Meaning::Price(..)))
}

/// What stops a row from being read.
enum Fault {
    /// Only this row is lost.
    Row(String),
    /// Any row might be misread.
    Table(Problem),
}

/// The columns that mean something, and what to take where they are silent.
struct Columns<'a> {
    fields: Vec<(Column, &'static Field)>,
    prices: Vec<(Column, Kind, Option<Unit>)>,
    provider: &'a str,
    unit: Option<Unit>,
}

pub(super) fn read(mut table: Table, provider: &str, list: &ListKeys) -> Result<Contents, Problem> {
    let path = table.path().to_owned();
    let unit = list.prices_per.and_then(|per| Unit::named_in(&per.0.to_string()));
    let mut columns = Columns { fields: Vec::new(), prices: Vec::new(), provider, unit };
    let mut contents = Contents::default();
    for (place, heading) in table.headings().iter().enumerate() {
        match headings::meaning(heading) {
            Some(Meaning::Field(field)) if columns.field(field.key).is_none() => {
                columns.fields.push((Column(place), field));
            }
            Some(Meaning::Price(..)) if headings::names_another_currency(heading) => {
                return Err(not_dollars(heading).in_file(&path));
            }
            Some(Meaning::Price(kind, unit)) if columns.prices.iter().all(|old| old.1 != kind) => {
                columns.prices.push((Column(place), kind, unit));
            }
            _ if heading.is_empty() => {}
            _ => contents.unread_columns.push(heading.clone()),
        }
    }
    // A blank beside other rows' providers is most likely a merged cell, and not the file's name.
    if list.provider.is_none() && columns.field("provider").is_some() {
        columns.provider = "";
    }
    let mut by_name: BTreeMap<String, Vec<usize>> = BTreeMap::new();
    while let Some(row) = table.next_row()? {
        check_length(row.line, &path)?;
        if row.is_footer() {
            continue;
        }
        let mut listing = Listing::new(row.line);
        match columns.fill(&row, &mut listing) {
            Ok(()) => {}
            Err(Fault::Row(why)) => listing.fault = Some(why),
            Err(Fault::Table(problem)) => return Err(problem),
        }
        if listing.fault.is_none() {
            let namesakes = by_name.entry(listing.text("name").to_lowercase()).or_default();
            if namesakes.last().is_some_and(|&last| absorb(&mut contents.listings[last], &listing))
            {
                continue;
            }
            namesakes.push(contents.listings.len());
            if namesakes.len() > 1 {
                listing.set("name", format!("{}-{}", listing.text("name"), namesakes.len()));
            }
        }
        contents.listings.push(listing);
    }
    Ok(contents)
}

fn not_dollars(text: &str) -> Problem {
    Problem::new(format!("{text:?} is not in US dollars")).help("converting the prices to dollars")
}

/// Adds a row's prices to an earlier row of the same name, unless the two disagree on anything.
fn absorb(earlier: &mut Listing, row: &Listing) -> bool {
    let agrees = |(key, value): (&Value, &Value)| {
        ["name", "reserved", "source", "date"].iter().any(|free| key == free)
            || earlier.keys.get(key).is_none_or(|old| old == value)
    };
    if !row.keys.iter().all(agrees) {
        return false;
    }
    for (key, value) in &row.keys {
        if let (Value::Sequence(old), Value::Sequence(new)) =
            (earlier.keys.entry(key.clone()).or_insert_with(|| value.clone()), value)
        {
            let added: Vec<Value> =
                new.iter().filter(|term| !old.contains(term)).cloned().collect();
            old.extend(
                added.into_iter().take((crate::input::limits::TERMS + 1).saturating_sub(old.len())),
            );
        }
    }
    earlier.rows += 1;
    true
}

impl Columns<'_> {
    fn field(&self, key: &str) -> Option<Column> {
        self.fields.iter().find(|(_, field)| field.key == key).map(|(column, _)| *column)
    }

    fn text(&self, row: &Row, key: &str) -> Option<String> {
        Some(row.filled(self.field(key)?)?.into_owned())
    }

    fn fill(&self, row: &Row, listing: &mut Listing) -> Result<(), Fault> {
        listing.set("provider", self.provider);
        let (mut term, mut spot) = (Mapping::new(), Mapping::new());
        for (column, field) in &self.fields {
            let Some(value) = value(row, *column, field.cell)? else { continue };
            match field.key.split_once('.') {
                Some(("term", key)) => term.insert(key.into(), value),
                Some(("spot", key)) => spot.insert(key.into(), value),
                Some(_) => None,
                None => listing.keys.insert(field.key.into(), value),
            };
        }
        let flag = self.text(row, "row.marketplace").and_then(|text| headings::flag(&text));
        listing.is_marketplace = flag == Some(true);
        for (key, what) in [("gpu", "chip"), ("provider", "provider")] {
            if listing.text(key).is_empty() {
                return Err(Fault::Row(format!("it names no {what}")));
            }
        }
        if listing.text("name").is_empty() {
            let size = listing.keys.get("gpus_per_node").and_then(Value::as_u64);
            let size =
                size.filter(|gpus| *gpus != 8).map_or(String::new(), |gpus| format!("x{gpus}"));
            let [provider, gpu, region] =
                ["provider", "gpu", "region"].map(|key| listing.text(key));
            let machine = self.text(row, "row.instance").unwrap_or(format!("{gpu} {size}"));
            listing.set("name", name_from(&[provider, &machine, region]));
        }
        let mut reserved = Vec::new();
        for &(column, kind, unit) in &self.prices {
            let Some(price) = self.price(row, column, unit)? else { continue };
            match self.kind_in_row(row, kind)? {
                Kind::Reserved(Some(months)) => {
                    let mut term = term.clone();
                    term.extend([("months".into(), months.into()), ("price".into(), price.into())]);
                    reserved.push(Value::from(term));
                }
                Kind::Spot => {
                    spot.insert("price".into(), price.into());
                    listing.set("spot", spot.clone());
                }
                Kind::OnDemand => listing.set("on_demand", price),
                Kind::OtherCosts => listing.set("other_costs", price),
                Kind::Reserved(None) | Kind::ByRow => {
                    return Err(Fault::Row("a reserved price has no term in months".into()));
                }
            }
        }
        if !reserved.is_empty() {
            listing.set("reserved", reserved);
        }
        Ok(())
    }

    /// What a price is for, where its heading leaves that to the row.
    fn kind_in_row(&self, row: &Row, kind: Kind) -> Result<Kind, Fault> {
        let said = |key, unit| {
            let text = self.text(row, key)?;
            let months = row.count(self.field(key)?).ok().flatten();
            Some(match months.map(|count| count.min(10_000) as u32 * unit) {
                Some(0) => Ok(Kind::OnDemand),
                Some(months) => Ok(Kind::Reserved(Some(months))),
                None => Kind::named_in(&text).ok_or(text),
            })
        };
        let said = [said("row.months", 1), said("row.years", 12), said("row.kind", 1)];
        let understood = || said.iter().flatten().flatten().copied();
        let term = understood().find(|kind| matches!(kind, Kind::Reserved(Some(_))));
        match kind {
            Kind::Reserved(None) => Ok(term.unwrap_or(kind)),
            Kind::ByRow if understood().any(|kind| kind == Kind::Spot) => Ok(Kind::Spot),
            Kind::ByRow => match (term, said.iter().flatten().find_map(|said| said.as_ref().err()))
            {
                (Some(term), _) => Ok(term),
                (None, Some(text)) => {
                    Err(Fault::Row(format!("{text:?} is not on-demand, spot or a term")))
                }
                (None, None) => Ok(understood().last().unwrap_or(Kind::OnDemand)),
            },
            _ => Ok(kind),
        }
    }

    /// A price as a scenario would write it; `None` if it is blank or zero, and so not offered.
    fn price(
        &self,
        row: &Row,
        column: Column,
        unit: Option<Unit>,
    ) -> Result<Option<String>, Fault> {
        let Some(text) = row.filled(column) else { return Ok(None) };
        let currency = self
            .text(row, "row.currency")
            .filter(|name| !["usd", "us", ""].contains(&&*simplified(name)));
        if currency.is_some() || headings::names_another_currency(&text) {
            let Problem { message, help, .. } = not_dollars(currency.as_deref().unwrap_or(&text));
            return Err(Fault::Table(Problem { help, ..row.problem(column, message) }));
        }
        let start = text.find('/').or(text.find(" per ")).unwrap_or(text.len());
        let amount = number(row, column, text[..start].trim())?;
        if amount == 0.0 {
            return Ok(None);
        }
        let of_row = self.text(row, "row.unit").and_then(|text| Unit::named_in(&text));
        let in_cell = format!("${amount}{}", &text[start..]);
        match Unit::named_in(&text[start..]).or(of_row).or(unit).or(self.unit) {
            _ if in_cell.parse::<Price>().is_ok() => Ok(Some(in_cell)),
            Some(unit) => Ok(Some(format!("${amount}/{}", unit.with_time_in(&text[start..])))),
            None => Err(Fault::Table(
                row.problem(column, format!("{text:?} could be the price of a GPU or of a node"))
                    .help("a heading like \"on_demand ($/gpu-hour)\", or prices_per: gpu-hour or node-hour"),
            )),
        }
    }
}

fn number(row: &Row, column: Column, text: &str) -> Result<f64, Fault> {
    row.number_in(column, text).map_err(|problem| match row.is_ambiguous(column) {
        true => Fault::Table(problem),
        false => Fault::Row(problem.message),
    })
}

/// A cell as a scenario would write it.
fn value(row: &Row, column: Column, cell: Cell) -> Result<Option<Value>, Fault> {
    let text = row.text(column);
    if text.is_empty() || (cell != Cell::Name && row.filled(column).is_none()) {
        return Ok(None);
    }
    Ok(Some(match cell {
        Cell::Name | Cell::Text => text.as_ref().into(),
        Cell::Chip => headings::chip_name(&text).into(),
        Cell::Count if text.eq_ignore_ascii_case("unlimited") => return Ok(None),
        Cell::Count => {
            row.count(column).map_err(|problem| Fault::Row(problem.message))?.unwrap_or(0).into()
        }
        Cell::Flag => headings::flag(&text)
            .ok_or_else(|| Fault::Row(format!("{text:?} is neither yes nor no")))?
            .into(),
        Cell::Measure | Cell::Share => {
            let start = text.find(|c: char| c.is_alphabetic() || c == '%').unwrap_or(text.len());
            let (amount, unit) = match (simplified(&text).as_str(), text.split_at(start)) {
                ("all" | "allupfront", _) if cell == Cell::Share => (1.0, ""),
                ("no" | "noupfront", _) if cell == Cell::Share => (0.0, ""),
                (_, ("", _)) => return Err(Fault::Row(format!("{text:?} is not a number"))),
                (_, (amount, unit)) => (number(row, column, amount.trim())?, unit),
            };
            let heading = row.heading(column);
            let in_heading = headings::unit_in(heading).filter(|_| unit.is_empty());
            // A workbook stores 25% as 0.25, whatever its heading says.
            let is_stored_share = cell == Cell::Share && amount <= 1.0;
            let unit = in_heading.filter(|_| !is_stored_share).unwrap_or(unit);
            let written = format!("{amount}{unit}");
            if let (Cell::Share, Err(error)) = (cell, written.parse::<Share>()) {
                return Err(Fault::Table(row.problem(column, error)));
            }
            written.into()
        }
    }))
}

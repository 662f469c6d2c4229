//! A figure that may differ from month to month.

use std::collections::BTreeMap;

use super::{OneOrList, Problem, ShortOrMap};
use crate::units::Month;

/// One value for every month, a list with one for each, or a map from the month in which each
/// value starts to hold.
pub(super) type Monthly<T> = ShortOrMap<OneOrList<T>, BTreeMap<Month, T>>;

impl<T: Copy> Monthly<T> {
    /// The value, if it is the same one in every month.
    pub(super) fn single(&self) -> Option<T> {
        match self {
            Self::Short(OneOrList::One(value)) => Some(*value),
            _ => None,
        }
    }

    /// The value in each month. Before a map's first month it is `before`.
    pub(super) fn by_month(&self, months: u32, before: T) -> Result<Vec<T>, Problem> {
        match self {
            Self::Short(OneOrList::One(value)) => Ok(vec![*value; months as usize]),
            Self::Short(OneOrList::List(list)) => {
                list.get(..months as usize).map(<[T]>::to_vec).ok_or_else(|| {
                    let figures = list.len();
                    Problem::new(format!("the list has {figures} figures, for {months} months"))
                        .help("one for each month, or a map from the month in which each starts")
                })
            }
            Self::Map(changes) if changes.is_empty() => Err(Problem::new("the map has no months")),
            Self::Map(changes) => {
                let in_month = |month| changes.range(..=Month(month)).next_back();
                Ok((1..=months)
                    .map(|month| in_month(month).map_or(before, |last| *last.1))
                    .collect())
            }
        }
    }
}

//! Quantities that carry their unit in their type.
//!
//! Each one parses from the way people write it (`$3.50/gpu-hour`, `800ms`, `70%`), prints rounded
//! for reading, and serialises as a bare number in its base unit.

mod number;
mod parse;
mod parts;
mod print;
mod written;

pub(crate) use number::{DecimalMark, NumberError, read_number};
pub use parse::ParseError;
pub use print::{compact, grouped, significant};
use serde::Serialize;
pub use written::*;

/// Billing hours in a month.
pub const HOURS_PER_MONTH: Hours = Hours(730.0);

/// A quantity adds to its own kind, scales by a number, and divides by its own kind to a ratio.
macro_rules! quantity {
    ($($(#[$doc:meta])* $name:ident;)*) => {$(
        $(#[$doc])*
        #[derive(
            Debug, Clone, Copy, Default, PartialEq, PartialOrd, Serialize,
            derive_more::Add, derive_more::Sub, derive_more::AddAssign, derive_more::SubAssign,
            derive_more::Sum,
        )]
        pub struct $name(pub f64);

        impl $name {
            /// The larger of the two.
            pub fn max(self, other: Self) -> Self {
                Self(self.0.max(other.0))
            }

            /// The smaller of the two.
            pub fn min(self, other: Self) -> Self {
                Self(self.0.min(other.0))
            }
        }

        impl std::ops::Mul<f64> for $name {
            type Output = Self;
            fn mul(self, factor: f64) -> Self {
                Self(self.0 * factor)
            }
        }

        impl std::ops::Div<f64> for $name {
            type Output = Self;
            fn div(self, divisor: f64) -> Self {
                Self(self.0 / divisor)
            }
        }

        impl std::ops::Div for $name {
            type Output = f64;
            fn div(self, other: Self) -> f64 {
                self.0 / other.0
            }
        }
    )*};
}

quantity! {
    /// US dollars.
    Usd;
    /// US dollars for one node for one hour.
    UsdPerNodeHour;
    /// Requests a second.
    Rate;
    /// A short time, such as a latency.
    Seconds;
    /// A billed time.
    Hours;
    /// An amount of memory or data.
    Bytes;
    /// Memory or link bandwidth, in one direction.
    BytesPerSecond;
    /// Floating-point operations.
    Flop;
    /// Dense arithmetic speed.
    FlopPerSecond;
    /// Electrical power.
    Watts;
    /// A part of a whole, from 0 to 1.
    Share;
    /// A relative change in a year: 0.1 is 10% a year.
    PerYear;
    /// A count of tokens, which may be a mean.
    Tokens;
    /// Tokens a second.
    TokensPerSecond;
}

impl std::ops::Mul<Hours> for UsdPerNodeHour {
    type Output = Usd;
    fn mul(self, hours: Hours) -> Usd {
        Usd(self.0 * hours.0)
    }
}

impl std::ops::Div<BytesPerSecond> for Bytes {
    type Output = Seconds;
    fn div(self, bandwidth: BytesPerSecond) -> Seconds {
        Seconds(self.0 / bandwidth.0)
    }
}

impl std::ops::Div<FlopPerSecond> for Flop {
    type Output = Seconds;
    fn div(self, speed: FlopPerSecond) -> Seconds {
        Seconds(self.0 / speed.0)
    }
}

/// A month of the plan, counted from 1.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize)]
pub struct Month(pub u32);

impl Month {
    /// Its place in a list that has an entry for each month.
    pub fn index(self) -> usize {
        self.0 as usize - 1
    }
}

impl PerYear {
    /// What 1 in month 1 has become by a month.
    pub fn factor(self, month: Month) -> f64 {
        (1.0 + self.0).powf(month.index() as f64 / 12.0)
    }
}

impl From<Seconds> for Hours {
    fn from(time: Seconds) -> Self {
        Self(time.0 / 3600.0)
    }
}

impl From<Hours> for Seconds {
    fn from(time: Hours) -> Self {
        Self(time.0 * 3600.0)
    }
}

//! Values that may be written in more than one form. Unlike an untagged enum, these choose by the
//! value's form alone, so a slip inside it is reported at its own key.

use std::fmt;
use std::marker::PhantomData;

use schemars::JsonSchema;
use serde::de::value::{MapAccessDeserializer, SeqAccessDeserializer};
use serde::de::{self, Deserialize, Deserializer, IntoDeserializer, MapAccess, SeqAccess, Visitor};

use super::{Context, Key, decode};

/// One value or a list of them: `fp8` or `[fp8, bf16]`.
#[derive(Debug, Clone, JsonSchema)]
#[schemars(untagged, inline, description = "")]
pub(super) enum OneOrList<One, Item = One> {
    One(One),
    List(Vec<Item>),
}

impl<One, Item> Default for OneOrList<One, Item> {
    fn default() -> Self {
        Self::List(Vec::new())
    }
}

impl<T> OneOrList<T> {
    /// Reads each value at its own key, carrying on past those that fail.
    pub(super) fn read_each<R>(
        &self,
        at: &Key,
        cx: &mut Context,
        mut read: impl FnMut(&T, &Key, &mut Context) -> Option<R>,
    ) -> Option<Vec<R>> {
        match self {
            Self::One(one) => read(one, at, cx).map(|one| vec![one]),
            Self::List(list) => decode::all(list, at, cx, read),
        }
    }

    pub(super) fn as_slice(&self) -> &[T] {
        match self {
            Self::One(one) => std::slice::from_ref(one),
            Self::List(list) => list,
        }
    }
}

/// The values of a key that may be left out.
pub(super) fn listed<T>(written: &Option<OneOrList<T>>) -> &[T] {
    written.as_ref().map_or(&[], OneOrList::as_slice)
}

/// A short form, or a map that spells it out: `$1.45/gpu-hour` or `{ price: $1.45/gpu-hour }`.
#[derive(Debug, Clone, JsonSchema)]
#[schemars(untagged, inline, description = "")]
pub(super) enum ShortOrMap<Short, Map> {
    Short(Short),
    Map(Map),
}

struct ByForm<T>(PhantomData<T>);

/// The visitor's methods for scalars, each of which hands its value on to the type in `$variant`.
macro_rules! forward_scalars {
    ($variant:path) => {
        forward_scalars!($variant, visit_bool bool, visit_i64 i64, visit_u64 u64, visit_f64 f64, visit_str &str);

        fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
            f.write_str("a value")
        }
    };
    ($variant:path, $($method:ident $scalar:ty),*) => {$(
        fn $method<E: de::Error>(self, value: $scalar) -> Result<Self::Value, E> {
            Deserialize::deserialize(value.into_deserializer()).map($variant)
        }
    )*};
}

impl<'de, A: Deserialize<'de>, B: Deserialize<'de>> Visitor<'de> for ByForm<OneOrList<A, B>> {
    type Value = OneOrList<A, B>;

    forward_scalars!(OneOrList::One);

    fn visit_seq<S: SeqAccess<'de>>(self, list: S) -> Result<Self::Value, S::Error> {
        Vec::deserialize(SeqAccessDeserializer::new(list)).map(OneOrList::List)
    }

    fn visit_map<M: MapAccess<'de>>(self, map: M) -> Result<Self::Value, M::Error> {
        A::deserialize(MapAccessDeserializer::new(map)).map(OneOrList::One)
    }
}

impl<'de, A: Deserialize<'de>, B: Deserialize<'de>> Visitor<'de> for ByForm<ShortOrMap<A, B>> {
    type Value = ShortOrMap<A, B>;

    forward_scalars!(ShortOrMap::Short);

    fn visit_seq<S: SeqAccess<'de>>(self, list: S) -> Result<Self::Value, S::Error> {
        A::deserialize(SeqAccessDeserializer::new(list)).map(ShortOrMap::Short)
    }

    fn visit_map<M: MapAccess<'de>>(self, map: M) -> Result<Self::Value, M::Error> {
        B::deserialize(MapAccessDeserializer::new(map)).map(ShortOrMap::Map)
    }
}

impl<'de, A: Deserialize<'de>, B: Deserialize<'de>> Deserialize<'de> for OneOrList<A, B> {
    fn deserialize<D: Deserializer<'de>>(input: D) -> Result<Self, D::Error> {
        input.deserialize_any(ByForm::<Self>(PhantomData))
    }
}

impl<'de, A: Deserialize<'de>, B: Deserialize<'de>> Deserialize<'de> for ShortOrMap<A, B> {
    fn deserialize<D: Deserializer<'de>>(input: D) -> Result<Self, D::Error> {
        input.deserialize_any(ByForm::<Self>(PhantomData))
    }
}

//! How the format's own types are declared, and the plain values that they are made of.

use std::{fmt, sync::Arc};

use jiff::Timestamp;
use serde::{Deserialize, Deserializer, Serialize, Serializer, de};

use crate::model::{NameList, Text, hostlist::Hostlist};

/// A type of the format that stands for the model's `M`.
pub trait Stores<M> {
    fn store(model: &M) -> Self;

    fn load(self) -> M;
}

/// Declares an object, and its conversions. They name every field of the model's struct, so one
/// that is added there does not compile until it is stored. Optional keys are left out when empty.
macro_rules! object {
    (
        $name:ident for $model:path { $($key:ident: $type:ty,)* }
        optional { $($optional:ident: $optional_type:ty,)* }
    ) => {
        #[derive(Debug, PartialEq, serde::Serialize, serde::Deserialize)]
        pub struct $name {
            $($key: $type,)*
            $(
                #[serde(default, skip_serializing_if = "super::stored::is_default")]
                $optional: $optional_type,
            )*
        }

        impl Stores<$model> for $name {
            fn store(model: &$model) -> Self {
                let $model { $($key,)* $($optional,)* } = model;
                Self { $($key: Stores::store($key),)* $($optional: Stores::store($optional),)* }
            }

            fn load(self) -> $model {
                $model { $($key: self.$key.load(),)* $($optional: self.$optional.load(),)* }
            }
        }
    };
}
pub(super) use object;

/// Declares a choice, which is written as a word, or as an object with that word as its one key.
macro_rules! choice {
    ($name:ident for $model:ty { $($variant:ident $(($value:ident: $type:ty))?,)* }) => {
        #[derive(Debug, PartialEq, serde::Serialize, serde::Deserialize)]
        #[serde(rename_all = "snake_case")]
        pub enum $name {
            $($variant $(($type))?,)*
        }

        impl Stores<$model> for $name {
            fn store(model: &$model) -> Self {
                type Model = $model;
                match model {
                    $(Model::$variant $(($value))? => Self::$variant $((Stores::store($value)))?,)*
                }
            }

            fn load(self) -> $model {
                type Model = $model;
                match self {
                    $(Self::$variant $(($value))? => Model::$variant $(($value.load()))?,)*
                }
            }
        }
    };
}
pub(super) use choice;

pub fn is_default<T: Default + PartialEq>(value: &T) -> bool {
    *value == T::default()
}

macro_rules! stores_itself {
    ($($type:ty),*) => {$(
        impl Stores<Self> for $type {
            fn store(model: &Self) -> Self {
                model.to_owned()
            }

            fn load(self) -> Self {
                self
            }
        }
    )*};
}
stores_itself!(bool, u32, u64, i64, f64, String);

impl<M, S: Stores<M>> Stores<Option<M>> for Option<S> {
    fn store(model: &Option<M>) -> Self {
        model.as_ref().map(S::store)
    }

    fn load(self) -> Option<M> {
        self.map(S::load)
    }
}

impl<M, S: Stores<M>> Stores<Vec<M>> for Vec<S> {
    fn store(model: &Vec<M>) -> Self {
        model.iter().map(S::store).collect()
    }

    fn load(self) -> Vec<M> {
        self.into_iter().map(S::load).collect()
    }
}

impl<M, S: Stores<M>> Stores<Arc<[M]>> for Vec<S> {
    fn store(model: &Arc<[M]>) -> Self {
        model.iter().map(S::store).collect()
    }

    fn load(self) -> Arc<[M]> {
        self.into_iter().map(S::load).collect()
    }
}

impl<M, S: Stores<M>> Stores<Box<M>> for Box<S> {
    fn store(model: &Box<M>) -> Self {
        Self::new(S::store(model))
    }

    fn load(self) -> Box<M> {
        Box::new(S::load(*self))
    }
}

impl<M, S: Stores<M>> Stores<Arc<M>> for Box<S> {
    fn store(model: &Arc<M>) -> Self {
        Self::new(S::store(model))
    }

    fn load(self) -> Arc<M> {
        Arc::new(S::load(*self))
    }
}

impl<M, N, S: Stores<M>, T: Stores<N>> Stores<(M, N)> for (S, T) {
    fn store((first, second): &(M, N)) -> Self {
        (S::store(first), T::store(second))
    }

    fn load(self) -> (M, N) {
        (self.0.load(), self.1.load())
    }
}

/// What the model works out from its other fields, and so is never written.
#[derive(Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Derived;

impl<M: Default> Stores<M> for Derived {
    fn store(_: &M) -> Self {
        Self
    }

    fn load(self) -> M {
        M::default()
    }
}

/// A count that Slurm leaves unset as 0, and that the model never has as 0.
#[derive(Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Count(Option<u32>);

impl Stores<Option<u32>> for Count {
    fn store(count: &Option<u32>) -> Self {
        Self(*count)
    }

    fn load(self) -> Option<u32> {
        self.0.filter(|&count| count > 0)
    }
}

/// For commands, paths and logs, which a file that is passed around should not hold.
#[derive(Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct NotKept;

impl<M: Default> Stores<M> for NotKept {
    fn store(_: &M) -> Self {
        Self
    }

    fn load(self) -> M {
        M::default()
    }
}

/// A string, which may be a list with commas, as in Slurm.
#[derive(Debug, Default, PartialEq)]
pub struct Str(pub Text);

impl Serialize for Str {
    fn serialize<S: Serializer>(&self, json: S) -> Result<S::Ok, S::Error> {
        json.serialize_str(&self.0)
    }
}

impl<'de> Deserialize<'de> for Str {
    fn deserialize<D: Deserializer<'de>>(json: D) -> Result<Self, D::Error> {
        struct Visitor;

        impl de::Visitor<'_> for Visitor {
            type Value = Str;

            fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
                f.write_str("a string")
            }

            fn visit_str<E>(self, text: &str) -> Result<Str, E> {
                Ok(Str(text.into()))
            }
        }
        json.deserialize_str(Visitor)
    }
}

impl Stores<Text> for Str {
    fn store(text: &Text) -> Self {
        Self(text.clone())
    }

    fn load(self) -> Text {
        self.0
    }
}

impl Stores<NameList> for Str {
    fn store(names: &NameList) -> Self {
        Self(names.as_str().into())
    }

    fn load(self) -> NameList {
        Some(self.0).filter(|names| !names.is_empty()).into()
    }
}

/// A hostlist, as a string.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(try_from = "String", into = "String")]
pub struct Hosts(Hostlist);

impl TryFrom<String> for Hosts {
    type Error = String;

    fn try_from(text: String) -> Result<Self, String> {
        text.parse().map(Self).map_err(|error| format!("a hostlist is not valid: {error}"))
    }
}

impl From<Hosts> for String {
    fn from(hosts: Hosts) -> Self {
        hosts.0.to_string()
    }
}

impl Stores<Hostlist> for Hosts {
    fn store(list: &Hostlist) -> Self {
        Self(list.clone())
    }

    fn load(self) -> Hostlist {
        self.0
    }
}

/// A time is in seconds since 1970.
impl Stores<Timestamp> for i64 {
    fn store(time: &Timestamp) -> Self {
        time.as_second()
    }

    fn load(self) -> Timestamp {
        Timestamp::from_second(self.max(0)).unwrap_or(Timestamp::MAX)
    }
}

/// Flags by Slurm's names. One that this release does not know is passed over.
#[derive(Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct FlagNames(Vec<String>);

impl<F: bitflags::Flags + FromIterator<F>> Stores<F> for FlagNames {
    fn store(flags: &F) -> Self {
        Self(flags.iter_names().map(|(name, _)| name.to_owned()).collect())
    }

    fn load(self) -> F {
        self.0.iter().filter_map(|name| F::from_name(name)).collect()
    }
}

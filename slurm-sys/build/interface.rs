//! The list in `../interface.rs`, as data.

pub struct Record {
    pub name: &'static str,
    pub members: &'static [Item],
}

/// A member, a constant or a function.
pub struct Item {
    pub name: &'static str,
    /// What C calls it.
    pub c_name: &'static str,
    /// Its kind, its type, or the type of its result.
    pub kind: &'static str,
    /// The member that holds an array's length.
    pub count: Option<&'static str>,
    pub parameters: &'static [&'static str],
    pub since: Option<&'static str>,
    pub until: Option<&'static str>,
}

impl Item {
    pub fn is_in(&self, release: &str) -> bool {
        self.since.is_none_or(|first| first <= release)
            && self.until.is_none_or(|last| release <= last)
    }
}

macro_rules! item {
    ($name:ident [$($c_name:literal)?] [$($kind:ty)?] [$($count:ident)?] [$($parameter:ty),*]
        [$($since:literal)?] [$($until:literal)?]) => {
        Item {
            name: stringify!($name),
            c_name: [$($c_name,)? stringify!($name)][0],
            kind: [$(stringify!($kind),)? "c_void"][0],
            count: [$(Some(stringify!($count)),)? None][0],
            parameters: &[$(stringify!($parameter)),*],
            since: [$(Some($since),)? None][0],
            until: [$(Some($until),)? None][0],
        }
    };
}

macro_rules! records {
    ($($record:ident {$(
        $name:ident: $kind:ty $([$count:ident])? $(= $c_name:literal)?
        $(, since $since:literal)? $(, until $until:literal)?;
    )*})*) => {
        pub const RECORDS: &[Record] = &[$(Record {
            name: stringify!($record),
            members: &[$(
                item!($name [$($c_name)?] [$kind] [$($count)?] [] [$($since)?] [$($until)?])
            ),*],
        }),*];
    };
}

macro_rules! sentinels {
    ($($name:ident: $kind:ty = $value:literal;)*) => {
        pub const SENTINELS: &[(&str, &str, u64)] =
            &[$((stringify!($name), stringify!($kind), $value)),*];
    };
}

macro_rules! constants {
    ($($name:ident: $kind:ty $(, since $since:literal)? $(, until $until:literal)?;)*) => {
        pub const CONSTANTS: &[Item] =
            &[$(item!($name [] [$kind] [] [] [$($since)?] [$($until)?])),*];
    };
}

macro_rules! functions {
    ($(
        fn $name:ident $(= $symbol:literal)? ($($parameter:ty),*) $(-> $result:ty)?
        $(, since $since:literal)? $(, until $until:literal)?;
    )*) => {
        pub const FUNCTIONS: &[Item] = &[$(
            item!($name [$($symbol)?] [$($result)?] [] [$($parameter),*] [$($since)?] [$($until)?])
        ),*];
    };
}

include!("../interface.rs");

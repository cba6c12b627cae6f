//! The Rust that the library includes.

use std::collections::BTreeMap;

use crate::{
    interface::{CONSTANTS, FUNCTIONS, Item, RECORDS, Record, SENTINELS},
    table::{ABSENT, Column},
};

fn each<T>(items: impl IntoIterator<Item = T>, code: impl FnMut(T) -> String) -> String {
    items.into_iter().map(code).collect::<Vec<_>>().join("\n")
}

fn with_members() -> impl Iterator<Item = &'static Record> {
    RECORDS.iter().filter(|record| !record.members.is_empty())
}

/// A marker type for each struct, the types that make up a `Layout`, and the sentinels.
pub fn layout_types() -> String {
    let markers = each(RECORDS, |record| format!("pub enum {} {{}}", record.name));
    let places = each(with_members(), |record| {
        let members = each(record.members, |member| format!("pub {}: Place,", member.name));
        format!("pub struct {} {{ {members} }}", record.name)
    });
    let structs = each(with_members(), |record| format!("pub {0}: places::{0},", record.name));
    let constants = each(CONSTANTS, |Item { name, kind, .. }| format!("pub {name}: {kind},"));
    let sentinels =
        each(SENTINELS, |(name, kind, value)| format!("pub const {name}: {kind} = {value:#x};"));
    format!(
        "pub mod names {{ {markers} {sentinels} }}
         pub mod places {{ use super::Place; {places} }}
         pub struct Structs {{ {structs} }}
         pub struct Constants {{ {constants} }}"
    )
}

/// `LAYOUTS`, from columns by their API version.
pub fn layouts(columns: &BTreeMap<u32, Column>) -> String {
    let layouts = each(columns, |(api_version, column)| {
        let structs = each(with_members(), |record| {
            let members = each(record.members, |Item { name, .. }| {
                let cell = column.cell(&format!("{}.{name}", record.name));
                let (offset, width) = cell.split_once(':').unwrap_or(("0", "0"));
                format!("{name}: Place {{ offset: {offset}, width: {width} }},")
            });
            format!("{0}: places::{0} {{ {members} }},", record.name)
        });
        let constants = each(CONSTANTS, |Item { name, .. }| {
            format!("{name}: {},", column.cell(name).replace(ABSENT, "0"))
        });
        format!(
            "Layout {{ release: {:?}, api_version: {api_version}, \
             structs: Structs {{ {structs} }}, constants: Constants {{ {constants} }} }},",
            column.release
        )
    });
    format!("/// Oldest first.\npub static LAYOUTS: &[Layout] = &[{layouts}];")
}

/// A method of `Record` for each member.
pub fn accessors() -> String {
    each(RECORDS, |record| {
        let record_name = record.name;
        let methods = each(record.members, |Item { name, kind, count, .. }| {
            let length =
                count.map_or(String::new(), |count| format!(".with_length(self.{count}())"));
            format!(
                "#[inline]
                 pub fn {name}(self) -> <{kind} as Kind>::Value<'r> {{
                     let place = self.library.layout.structs.{record_name}.{name};
                     // SAFETY: clang has checked the member's kind, and measured its place.
                     unsafe {{ self.member::<{kind}>(place){length} }}
                 }}"
            )
        });
        format!(
            "impl Struct for {record_name} {{}} impl<'r> Record<'r, {record_name}> {{ {methods} }}"
        )
    })
}

/// `Functions`, with a method for each that gives its address or says that it is missing.
pub fn functions() -> String {
    let pointer = |function: &Item| {
        let result = if function.kind == "c_void" { "()" } else { function.kind };
        format!("unsafe extern \"C\" fn({}) -> {result}", function.parameters.join(", "))
    };
    let fields = each(FUNCTIONS, |item| format!("{}: Option<{}>,", item.name, pointer(item)));
    let look_ups = each(FUNCTIONS, |Item { name, c_name, since, until, .. }| {
        format!("{name}: symbols.function(c\"{c_name}\", {since:?}, {until:?}),")
    });
    let methods = each(FUNCTIONS, |item @ Item { name, c_name, .. }| {
        format!(
            "pub fn {name}(&self) -> Result<{}, Error> {{
                 self.{name}.ok_or(Error::MissingSymbol(\"{c_name}\"))
             }}",
            pointer(item)
        )
    });
    format!(
        "pub struct Functions {{ {fields} }}
         impl Functions {{
             fn look_up(symbols: &Symbols) -> Self {{
                 // SAFETY: clang has checked each type against the releases named with it.
                 unsafe {{ Self {{ {look_ups} }} }}
             }}
             {methods}
         }}"
    )
}

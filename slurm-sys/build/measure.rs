//! Measures a release's layout with bindgen.
//!
//! The list becomes C: an assertion of each member's type, a second declaration of each
//! function, and an enum whose values are the offsets, widths and constants. Clang rejects
//! headers that disagree with the list, and bindgen reports the enum's values.

use std::{cell::RefCell, collections::HashMap, rc::Rc};

use bindgen::callbacks::{EnumVariantValue, ParseCallbacks};

use crate::{
    headers::Headers,
    interface::{CONSTANTS, FUNCTIONS, Item, RECORDS, SENTINELS},
    table::{ABSENT, Column},
};

pub fn measure(headers: &Headers) -> Result<Column, String> {
    let values = Values::default();
    bindgen::builder()
        .header_contents("interface.h", &c_source(&headers.release))
        .clang_arg(format!("-I{}", headers.folder.display()))
        .allowlist_type("measurements")
        .parse_callbacks(Box::new(values.clone()))
        .generate()
        .map_err(|error| {
            let (folder, release) = (headers.folder.display(), &headers.release);
            format!("the headers of Slurm {release} in {folder} lack what cinfo needs: {error}")
        })?;

    let values = values.0.borrow();
    let value = |name: String| values.get(&name);
    let mut cells = HashMap::new();
    for record in RECORDS {
        for member in record.members {
            let name = format!("{}_{}", record.name, member.name);
            let place = value(format!("offset_{name}")).zip(value(format!("width_{name}")));
            let cell = place.map_or(ABSENT.into(), |(offset, width)| format!("{offset}:{width}"));
            cells.insert(format!("{}.{}", record.name, member.name), cell);
        }
    }
    for constant in CONSTANTS {
        let cell = value(format!("value_{}", constant.name)).map_or(ABSENT.into(), u64::to_string);
        cells.insert(constant.name.to_owned(), cell);
    }
    Ok(Column { release: headers.release.clone(), cells })
}

fn c_source(release: &str) -> String {
    let is_present = |item: &&Item| item.is_in(release);
    let mut source = include_str!("../wrapper.h").to_owned();
    let mut variants = String::new();
    for record in RECORDS {
        for member in record.members.iter().filter(is_present) {
            let (record, Item { name, c_name, kind, .. }) = (record.name, member);
            let access = format!("(({record} *) 0)->{c_name}");
            let (has_kind, width) = type_check(&access, member);
            source += &format!("_Static_assert({has_kind}, \"{record}.{c_name} is no {kind}\");\n");
            variants += &format!(
                "offset_{record}_{name} = offsetof({record}, {c_name}), \
                 width_{record}_{name} = {width},\n"
            );
        }
    }
    for (name, _, value) in SENTINELS {
        source += &format!("_Static_assert({name} == {value}u, \"{name} has changed\");\n");
    }
    for Item { name, .. } in CONSTANTS.iter().filter(is_present) {
        variants += &format!("value_{name} = {name},\n");
    }
    for function in FUNCTIONS.iter().filter(is_present) {
        let parameters: Vec<_> = function.parameters.iter().map(|rust| c_type(rust)).collect();
        let (result, name) = (c_type(function.kind), function.c_name);
        source += &format!("extern {result} {name}({});\n", parameters.join(", "));
    }
    source + &format!("enum measurements {{\n{variants}}};\n")
}

/// Two C expressions: whether the member is of its listed kind, and its width. The width of an
/// array is that of one item.
fn type_check(access: &str, member: &Item) -> (String, String) {
    let is = |c_type: &str| format!("_Generic({access}, {c_type}: 1, default: 0)");
    let size = format!("sizeof({access})");
    let kind = member.kind.replace(' ', "");
    let (outer, inner) = kind.trim_end_matches('>').split_once('<').unwrap_or((&kind, ""));
    assert!(
        !matches!(outer, "u16" | "u32" | "u64" | "i32" | "f64" | "time_t")
            || member.since.or(member.until).is_none(),
        "{} needs an Option, or it would read as 0 where it is absent",
        member.name
    );
    match (outer, inner) {
        ("Array", item) => (is(&format!("{} *", c_type(item))), format!("sizeof(*{access})")),
        ("Pointer" | "Slice", item) => (is(&format!("{} *", c_type(item))), size),
        ("List", _) => (is("list_t *"), size),
        ("Option", number @ ("u16" | "u32" | "u64")) | (number @ ("u16" | "u32" | "u64"), _) => {
            let is_unsigned = ["uint16_t", "uint32_t", "uint64_t"].map(is).join(" || ");
            (format!("({is_unsigned}) && {size} <= sizeof({})", c_type(number)), size)
        }
        ("Option", other) | (other, _) => (is(&c_type(other)), size),
    }
}

fn c_type(rust: &str) -> String {
    let rust = rust.trim();
    if let Some(pointer) = rust.strip_prefix('*') {
        let (mutability, target) = pointer.trim().split_once(char::is_whitespace).expect("a type");
        let qualifier = if mutability == "const" { " const" } else { "" };
        return format!("{}{qualifier} *", c_type(target));
    }
    let name = match rust {
        "u16" => "uint16_t",
        "u32" => "uint32_t",
        "u64" => "uint64_t",
        "i32" => "int32_t",
        "usize" => "size_t",
        "f64" => "double",
        "c_uint" => "unsigned int",
        "Bitmap" => "bitstr_t *",
        "LongDouble" => "long double",
        "Text" => "char *",
        other => other.trim_start_matches("c_"),
    };
    name.to_owned()
}

/// Collects the value of every enum variant that bindgen meets.
#[derive(Clone, Debug, Default)]
struct Values(Rc<RefCell<HashMap<String, u64>>>);

impl ParseCallbacks for Values {
    fn enum_variant_name(
        &self,
        _enum: Option<&str>,
        variant: &str,
        value: EnumVariantValue,
    ) -> Option<String> {
        let value = match value {
            EnumVariantValue::Boolean(value) => value.into(),
            EnumVariantValue::Signed(value) => value.cast_unsigned(),
            EnumVariantValue::Unsigned(value) => value,
        };
        self.0.borrow_mut().insert(variant.to_owned(), value);
        None
    }
}

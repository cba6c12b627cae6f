//! The layout of the source: data goes one way, and no files import each other in a circle.

use std::{
    collections::{BTreeMap, BTreeSet},
    fs,
    path::Path,
};

use syn::{Item, UseTree, Visibility};

use crate::harness::ROOT;

type Module = Vec<String>;

/// Each folder's parts, in order. A part may import only those before it.
#[rustfmt::skip]
const FLOWS: &[(&[&str], &[&str])] = &[
    (&[], &["process", "error", "model", "source", "scheduler", "totals", "report", "render", "cli", "watch", "command"]),
    (&["source"], &["bounds", "wait", "child", "users", "job_memory", "job_log", "past_run", "sacct",
                    "node_partitions", "options", "age", "second_round", "scontrol",
                    "libslurm", "snapshot", "live", "clusters", "sbatch_test", "paste", "saved_text", "saved", "shared"]),
    (&["scheduler"], &["release_rules", "request", "obstacle", "verdict", "policy", "placement", "queue", "rules", "estimate", "judge", "advice"]),
    (&["report"], &["fields", "page", "view", "wording", "filters", "joined", "clusters", "views"]),
];

/// What each module imports outside its tests, and which of that it only passes on.
fn uses() -> BTreeMap<Module, Vec<(Module, bool)>> {
    let mut found = BTreeMap::new();
    read(&Path::new(ROOT).join("src"), &[], &mut found);
    found
}

fn read(path: &Path, module: &[String], found: &mut BTreeMap<Module, Vec<(Module, bool)>>) {
    for entry in fs::read_dir(path).unwrap().map(|entry| entry.unwrap().path()) {
        let stem = entry.file_stem().unwrap().to_str().unwrap().to_owned();
        let own: Module =
            module.iter().cloned().chain((stem != "mod").then_some(stem.clone())).collect();
        if entry.is_dir() {
            read(&entry, &own, found);
        } else if entry.extension().is_some_and(|end| end == "rs")
            && !["main", "testing", "tests"].contains(&&*stem)
        {
            let mut paths = Vec::new();
            for item in syn::parse_file(&fs::read_to_string(&entry).unwrap()).unwrap().items {
                if let Item::Use(import) = item {
                    let is_public = !matches!(import.vis, Visibility::Inherited);
                    flatten(&import.tree, own.clone(), &mut |path| paths.push((path, is_public)));
                }
            }
            found.insert(own, paths);
        }
    }
}

/// Another crate's name comes out as a module below the importer's, which matches nothing.
fn flatten(tree: &UseTree, mut prefix: Module, visit: &mut dyn FnMut(Module)) {
    let mut enter = |name: String| match name.as_str() {
        "crate" => prefix.clear(),
        "super" => drop(prefix.pop()),
        "self" => {}
        _ => prefix.push(name),
    };
    match tree {
        UseTree::Path(path) => enter(path.ident.to_string()),
        UseTree::Name(name) => enter(name.ident.to_string()),
        UseTree::Rename(name) => enter(name.ident.to_string()),
        UseTree::Glob(_) | UseTree::Group(_) => {}
    }
    match tree {
        UseTree::Path(path) => flatten(&path.tree, prefix, visit),
        UseTree::Group(group) => {
            group.items.iter().for_each(|item| flatten(item, prefix.clone(), visit))
        }
        _ => visit(prefix),
    }
}

/// For each module, those that define what it imports.
fn graph() -> BTreeMap<Module, BTreeSet<Module>> {
    let uses = uses();
    let definer = |mut path: Module| loop {
        let length = (1..=path.len()).rev().find(|&length| uses.contains_key(&path[..length]))?;
        let passed_on = uses[&path[..length]]
            .iter()
            .find(|(other, is_public)| *is_public && other.last() == path.get(length));
        match passed_on {
            Some((other, _)) if *other != path => path = other.clone(),
            _ => return Some(path[..length].to_vec()),
        }
    };
    let imports = |(module, paths): (&Module, &Vec<(Module, bool)>)| {
        let private = paths.iter().filter(|(_, is_public)| !is_public);
        let defining =
            private.filter_map(|(path, _)| definer(path.clone())).filter(|other| other != module);
        (module.clone(), defining.collect())
    };
    uses.iter().map(imports).collect()
}

#[test]
fn no_files_import_each_other_in_a_circle() {
    let mut rest = graph();
    assert!(rest.values().map(BTreeSet::len).sum::<usize>() > 500);
    // A file that imports none of the rest, or that none of them imports, is in no circle.
    loop {
        let is_imported = |module: &Module| rest.values().any(|imports| imports.contains(module));
        let end = rest.iter().find(|(module, imports)| {
            !is_imported(module) || !imports.iter().any(|other| rest.contains_key(other))
        });
        let Some((module, _)) = end else { break };
        rest.remove(&module.clone());
    }
    assert_eq!(rest.keys().map(|module| module.join("/")).collect::<Vec<_>>(), [""; 0]);
}

#[test]
fn no_part_of_a_folder_imports_a_later_one() {
    let mut wrong = Vec::new();
    for (folder, parts) in FLOWS {
        let place = |module: &Module| {
            let part = module.get(folder.len()).filter(|_| module[..folder.len()] == **folder)?;
            let place = parts.iter().position(|listed| listed == part);
            Some(place.unwrap_or_else(|| panic!("{module:?} has no place in FLOWS")))
        };
        for (module, imports) in graph() {
            let Some(own) = place(&module) else { continue };
            let later = imports.iter().filter(|other| place(other) > Some(own));
            wrong.extend(later.map(|other| format!("{module:?} imports {other:?}")));
        }
    }
    assert_eq!(wrong, [""; 0]);
}

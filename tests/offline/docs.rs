//! The examples in the README and the docs.

use std::{env, fs, path::Path, process::Command};

use crate::{
    common::Ran,
    harness::{CINFO, ROOT},
};

/// In a `console` block, each `$ ` line is run and must print the lines below it.
#[test]
#[ignore = "needs bash and jq"]
fn every_example_prints_what_the_docs_show() {
    let path =
        format!("{}:{}", Path::new(CINFO).parent().unwrap().display(), env::var("PATH").unwrap());
    let pages = fs::read_dir(format!("{ROOT}/docs")).unwrap().map(|entry| entry.unwrap().path());
    let pages = pages.filter(|page| page.extension().is_some_and(|extension| extension == "md"));
    let mut examples = 0;
    for page in pages.chain([Path::new(ROOT).join("README.md")]) {
        let text = fs::read_to_string(&page).unwrap();
        let folder = tempfile::tempdir().unwrap();
        for block in
            text.split("```console").skip(1).map(|rest| rest.split("\n```").next().unwrap())
        {
            for example in block.split("\n$ ").skip(1) {
                let (script, shown) = example.split_once('\n').unwrap_or((example, ""));
                let mut bash = Command::new("bash");
                let ran = Ran::of(
                    bash.args(["-c", script])
                        .env("PATH", &path)
                        .env("TZ", "UTC")
                        .current_dir(&folder),
                );
                let printed = ran.stderr + &ran.stdout;
                assert_eq!(printed.trim_end(), shown.trim_end(), "{}: {script}", page.display());
                examples += 1;
            }
        }
    }
    assert!(examples > 5);
}

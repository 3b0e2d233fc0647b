//! The source is laid out as docs/architecture.md says.

use std::fs;
use std::path::Path;

use crate::support::*;

const MAP: &str = include_str!("../../docs/architecture.md");
const SOURCE: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/src");

fn quoted(text: &str) -> impl Iterator<Item = &str> {
    text.split('`').skip(1).step_by(2)
}

fn section(heading: &str) -> &'static str {
    MAP.split("\n## ").find(|section| section.starts_with(heading)).unwrap()
}

#[test]
fn every_file_that_the_map_names_exists() {
    let paths: Vec<_> = quoted(section("Where to look"))
        .filter(|name| name.contains('/') && *name != "src/")
        .collect();
    assert!(paths.len() > 40);
    assert_eq!(
        Vec::from_iter(paths.into_iter().filter(|path| !Path::new(SOURCE).join(path).exists())),
        NONE
    );
}

#[test]
fn imports_point_down_the_table_of_modules() {
    let rows: Vec<_> =
        section("# Architecture").lines().filter_map(|line| line.split('|').nth(1)).collect();
    let row_of = |module: &str| rows.iter().position(|row| quoted(row).any(|name| name == module));
    for file in files_below(Path::new(SOURCE))
        .iter()
        .filter(|file| file.extension().is_some_and(|end| end == "rs"))
    {
        let top = file.strip_prefix(SOURCE).unwrap().iter().next().unwrap().to_str().unwrap();
        let Some(own) = row_of(top.trim_end_matches(".rs")) else {
            assert!(["lib.rs", "main.rs", "testing.rs"].contains(&top), "the table lacks {top}");
            continue;
        };
        for path in fs::read_to_string(file).unwrap().split("crate::").skip(1) {
            let module = path.split(|c: char| !c.is_alphabetic() && c != '_').next().unwrap();
            assert!(row_of(module).is_none_or(|row| row >= own), "{file:?} imports {module}");
        }
    }
}

//! Files that are converted: their first indexing, and a save of one.

use std::fs;

use crate::support::{Generator, Request, Workspace, wait_until, write_file};
use crate::timing::Suite;

const FILES: usize = 100;

pub fn bench(suite: &mut Suite, generator: &Generator) {
    let page = |number: usize| {
        let mut html = String::new();
        pulldown_cmark::html::push_html(
            &mut html,
            pulldown_cmark::Parser::new(&generator.text(number)),
        );
        html
    };
    let folder = || {
        let workspace = Workspace::empty();
        write_file(&workspace.docs().join("pressmark.toml"), "formats = [\"html\"]\n");
        for number in 0..FILES {
            write_file(&workspace.docs().join(format!("{number}.html")), &page(number));
        }
        workspace
    };
    suite.time(
        "first-indexing",
        || (),
        |_| folder(),
        |(), workspace| {
            workspace.update_index();
            workspace
        },
    );

    let serve = || {
        let workspace = folder();
        workspace.update_index();
        (workspace.serve(&[]), workspace)
    };
    let edit = |turn| (format!("{}<p>mark{turn}</p>", page(0)), format!("\"mark{turn}\""));
    suite.time("save-to-searchable", serve, edit, |(client, workspace), (html, phrase)| {
        fs::write(workspace.docs().join("0.html"), html).expect("save the page");
        wait_until(|| !client.ask_for_list(&Request::search(&phrase), "matches").is_empty());
    });
}

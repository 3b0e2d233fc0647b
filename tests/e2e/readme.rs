//! The README's commands, as a reader types them in a clone.

use crate::manual::{CLONE, Page, Reader};
use crate::support::*;

#[test]
#[cfg_attr(windows, ignore = "types its commands into a POSIX shell")]
fn every_command_does_what_the_readme_says() {
    let mut reader = Reader::new();
    reader.environment.push(("CLONE", CLONE));
    reader.enter("cp -R \"$CLONE/corpus\" .").ok();
    for block in Page::at("README.md").blocks() {
        if block.language == "console" {
            reader.replay(&block.text);
            continue;
        }
        for line in block.text.lines() {
            let line = line.replace("cargo run --release --", "pressmark");
            match line.split(' ').take(2).collect::<Vec<_>>()[..] {
                // `.ci/run` runs these two.
                ["cargo", "test" | "install"] => {}
                ["pressmark", "serve"] => {
                    let client = Client::over_pipes(reader.start(&line), Era::Modern);
                    assert_eq!(client.greeted().list("uri").len(), 9);
                }
                ["pressmark", "browse"] => {
                    reader.replay(&format!("$ {line}\n…\nhttp://127.0.0.1:…"));
                    assert_mentions(reader.view(""), "Refunds and payments");
                }
                ["pressmark", "setup"] => assert_mentions(reader.enter(&line).ok(), "mcp add"),
                _ => panic!("untested: {line}"),
            }
        }
    }
}

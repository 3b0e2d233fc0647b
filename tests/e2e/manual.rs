//! The pages of the manual, and a reader who does what one says.

use std::fs;
use std::io::{BufRead, BufReader};
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};

use pulldown_cmark::{CodeBlockKind, Event, Options, Parser, Tag, TagEnd};

use crate::support::*;

pub const CLONE: &str = env!("CARGO_MANIFEST_DIR");
/// Where the manual's servers listen. A test's server takes a free port instead.
const SHOWN_ADDRESS: &str = "127.0.0.1:8080";

pub struct Page {
    pub text: String,
}

pub struct Block {
    pub language: String,
    pub text: String,
    /// The paragraph before it, on one line.
    lead: String,
}

/// Someone at a terminal, in an empty directory, with this build as `pressmark`.
pub struct Reader {
    pub site: Site,
    /// What the page shows, and what this reader has in its place.
    pub own_values: Vec<(String, String)>,
    pub environment: Vec<(&'static str, &'static str)>,
    /// What `serve --http` started.
    pub server: Option<Server>,
    /// What `browse` started, with the address that it printed.
    pub browser: Option<(Child, String)>,
}

impl Page {
    pub fn at(path: impl AsRef<Path>) -> Self {
        let path = Path::new(CLONE).join(path);
        Self { text: fs::read_to_string(&path).unwrap_or_else(|error| panic!("{path:?}: {error}")) }
    }

    fn events(&self) -> Parser<'_> {
        Parser::new_ext(&self.text, Options::ENABLE_TABLES)
    }

    pub fn blocks(&self) -> Vec<Block> {
        let (mut blocks, mut lead) = (Vec::new(), "");
        let mut events = self.events().into_offset_iter();
        while let Some((event, range)) = events.next() {
            match event {
                Event::Start(Tag::Paragraph) => lead = &self.text[range],
                Event::Start(Tag::CodeBlock(CodeBlockKind::Fenced(language))) => {
                    let text = words_until(TagEnd::CodeBlock, events.by_ref().map(|it| it.0));
                    let lead = std::mem::take(&mut lead).replace('\n', " ");
                    blocks.push(Block { language: language.to_string(), text, lead });
                }
                _ => {}
            }
        }
        blocks
    }

    fn links(&self) -> Vec<String> {
        let address = |event| match event {
            Event::Start(Tag::Link { dest_url, .. } | Tag::Image { dest_url, .. }) => {
                Some(dest_url.to_string())
            }
            _ => None,
        };
        self.events().filter_map(address).filter(|address| !address.contains("://")).collect()
    }

    /// As GitHub names them.
    fn anchors(&self) -> Vec<String> {
        let (mut anchors, mut events) = (Vec::new(), self.events());
        while let Some(event) = events.next() {
            if let Event::Start(Tag::Heading { level, .. }) = event {
                let heading = words_until(TagEnd::Heading(level), &mut events).to_lowercase();
                let is_dropped = |c: char| !c.is_alphanumeric() && !" -_".contains(c);
                anchors.push(heading.replace(is_dropped, "").replace(' ', "-"));
            }
        }
        anchors
    }
}

fn words_until<'a>(end: TagEnd, events: impl Iterator<Item = Event<'a>>) -> String {
    let words = |event| match event {
        Event::Text(text) | Event::Code(text) => Some(text.to_string()),
        _ => None,
    };
    events.take_while(|event| *event != Event::End(end)).filter_map(words).collect()
}

impl Block {
    /// The file that the paragraph before it names after these words.
    fn file_after(&self, words: &str) -> Option<&str> {
        Some(self.lead.split_once(&format!("{words} `"))?.1.split_once('`')?.0)
    }
}

impl Reader {
    pub fn new() -> Self {
        let site = Site::new();
        fs::remove_dir(&site.docs).unwrap();
        fs::write(site.root.path().join("shell-state"), "").unwrap();
        Self { site, own_values: Vec::new(), environment: Vec::new(), server: None, browser: None }
    }

    /// Saves each file and types each command. A block that is neither fails the test.
    pub fn follow(&mut self, page: &Page) {
        for block in page.blocks() {
            let text = self.personalised(&block.text);
            if let Some(file) = block.file_after("Save this as") {
                self.site.write(self.place(file), text);
            } else if let Some(file) = block.file_after("Add this to the end of") {
                self.site.append(self.place(file).to_str().unwrap(), &text);
            } else {
                assert_eq!(block.language, "console", "untested: {text}");
                self.replay(&block.text);
            }
        }
    }

    /// Types the commands of a `console` block, and expects the output that it shows.
    pub fn replay(&mut self, block: &str) {
        let block = format!("\n{}", block.trim_end());
        let mut steps = block.split("\n$ ").skip(1).peekable();
        while let Some(step) = steps.next() {
            let step = self.personalised(step);
            let (command, shown) = step.split_once('\n').unwrap_or((&step, ""));
            let printed = if command.contains(" --http ") {
                self.serve(command)
            } else if command.contains(" browse ") {
                self.browse(command)
            } else {
                let Run { code, stdout, .. } = self.enter(command);
                let may_fail = steps.peek().is_some_and(|next| next.starts_with("echo $?"));
                assert!(code == Some(0) || may_fail, "{command}\n{stdout}");
                stdout
            };
            let [shown_lines, lines] = [shown, &printed].map(|text| Vec::from_iter(text.lines()));
            assert!(
                fits(&shown_lines, &lines),
                "$ {command}\n{printed}\nbut the page has\n{shown}"
            );
        }
    }

    /// Both outputs go to stdout, as on a terminal. The directory and exit status last until the
    /// next command.
    pub fn enter(&self, command: &str) -> Run {
        let remember = r#"printf 'cd "%s"\n(exit %s)\n' "$PWD" $code >"$STATE"; exit $code"#;
        run(&mut self.shell(&format!("{{ {command}\n}} 2>&1; code=$?; {remember}")))
    }

    /// For a command that goes on running.
    pub fn start(&self, command: &str) -> Command {
        self.shell(&format!("exec {command}"))
    }

    fn shell(&self, script: &str) -> Command {
        let binaries = Path::new(env!("CARGO_BIN_EXE_pressmark")).parent().unwrap();
        let mut shell = self.site.isolated("sh");
        shell.args(["-c", &format!("PATH=\"$BINARIES:$PATH\"; . \"$STATE\"; {script}")]);
        shell.env("BINARIES", binaries).env("STATE", self.site.root.path().join("shell-state"));
        shell.envs(self.environment.iter().copied());
        shell
    }

    fn serve(&mut self, command: &str) -> String {
        let server = Server::start(self.start(&command.replace(SHOWN_ADDRESS, "127.0.0.1:0")));
        wait_until("the first scan", || server.at("/readyz").get().status() == 200);
        self.own_values.push((SHOWN_ADDRESS.to_owned(), server.address.clone()));
        self.server = Some(server);
        // `Server::start` has waited for this line.
        format!("pressmark: listening on http://{SHOWN_ADDRESS}/mcp")
    }

    fn browse(&mut self, command: &str) -> String {
        let mut child = spawn(self.start(&format!("2>&1 {command}")).stdout(Stdio::piped()));
        let lines = BufReader::new(child.stdout.take().unwrap()).lines();
        let lines: Vec<_> = lines.take(2).map(Result::unwrap).collect();
        self.browser = Some((child, lines.last().unwrap().clone()));
        lines.join("\n")
    }

    /// A view of the page that `browse` serves.
    pub fn view(&self, view: &str) -> String {
        let agent = ureq::Agent::config_builder().proxy(None).build().new_agent();
        let reply = agent.get(format!("{}{view}", self.browser.as_ref().unwrap().1)).call();
        reply.unwrap().into_body().read_to_string().unwrap()
    }

    fn place(&self, file: &str) -> PathBuf {
        Path::new(self.enter("pwd").ok().trim_end()).join(file)
    }

    fn personalised(&self, text: &str) -> String {
        self.own_values.iter().fold(text.to_owned(), |text, (shown, own)| text.replace(shown, own))
    }
}

impl Drop for Reader {
    fn drop(&mut self) {
        if let Some((child, _)) = &mut self.browser {
            child.kill().and_then(|()| child.wait()).ok();
        }
    }
}

/// `…` stands for any part of a line, or alone for any lines.
fn fits(shown: &[&str], lines: &[&str]) -> bool {
    match (shown, lines) {
        (["…", rest @ ..], _) => (0..=lines.len()).any(|skipped| fits(rest, &lines[skipped..])),
        ([first, rest @ ..], [line, later @ ..]) => fits_line(first, line) && fits(rest, later),
        _ => shown.is_empty() && lines.is_empty(),
    }
}

fn fits_line(shown: &str, line: &str) -> bool {
    let Some((start, rest)) = shown.split_once('…') else {
        return shown.trim_end() == line.trim_end();
    };
    line.strip_prefix(start).is_some_and(|line| {
        (0..=line.len()).filter_map(|skipped| line.get(skipped..)).any(|end| fits_line(rest, end))
    })
}

fn pages() -> Vec<PathBuf> {
    let mut pages = files_below(&Path::new(CLONE).join("docs"));
    pages.retain(|path| path.extension().is_some_and(|extension| extension == "md"));
    pages
}

#[test]
fn every_link_leads_to_a_file_and_a_heading_that_exist() {
    let mut broken = Vec::new();
    let at_the_top = ["README.md", "CHANGELOG.md"].map(|name| Path::new(CLONE).join(name));
    for page in pages().into_iter().chain(at_the_top) {
        for link in Page::at(&page).links() {
            let (file, anchor) = link.split_once('#').unwrap_or((&link, ""));
            let file = if file.is_empty() { page.clone() } else { page.with_file_name(file) };
            let has_anchor = || Page::at(&file).anchors().iter().any(|own| own == anchor);
            if !(file.exists() && (anchor.is_empty() || has_anchor())) {
                broken.push(format!("{}: {link}", page.display()));
            }
        }
    }
    assert_eq!(broken, NONE);
}

#[test]
fn the_readme_leads_to_every_page() {
    let links = Page::at("README.md").links();
    let mut missing = pages();
    missing.retain(|page| !links.iter().any(|link| page.ends_with(link)));
    assert!(missing.is_empty(), "{missing:?}");
}

//! One tenant with 800 callers: first without groups, then in 50 combinations of 20.

use std::collections::BTreeSet;
use std::path::PathBuf;
use std::time::Duration;

use fastrand::Rng;

use crate::corpus::Corpus;
use crate::crowd::{self, Scenario};
use crate::server::{Era, Server, token};
use crate::support::figures::print_row;
use crate::support::{Request, Workspace, write_file};

const CALLERS: usize = 800;
const GROUPS: usize = 20;
const COMBINATIONS: usize = 50;
/// Few enough that a caller in groups still searches most of the documents.
const RESTRICTED_ONE_IN: usize = 4;

struct Company {
    files: Vec<PathBuf>,
    searches: Vec<Request>,
    /// Empty while the rules have no groups.
    combinations: Vec<BTreeSet<usize>>,
}

pub fn compare(corpus: Corpus, duration: Duration) {
    let workspace = Workspace::empty();
    let folder = |file| group_of(file).map_or("all".to_owned(), |group| format!("group-{group}"));
    let files = corpus.write(&workspace, folder);
    let mut company = Company { files, searches: corpus.searches, combinations: Vec::new() };
    let rules = workspace.docs().join("pressmark.toml");
    write_file(&rules, &company.rules());
    let tokens: Vec<_> = (0..CALLERS).map(|caller| token(&workspace, caller)).collect();
    let phases = [("without groups", Vec::new()), ("with groups", combinations())];
    let [without, with] = phases.map(|(label, combinations)| {
        println!("{label}");
        company.combinations = combinations;
        write_file(&rules, &company.rules());
        workspace.update_index();
        let server = Server::start(&workspace);
        let connections: Vec<_> = tokens.iter().map(|it| server.connect(it, Era::Modern)).collect();
        connections[0].ask(&company.searches[0]).expect("wait for the first scan");
        crowd::report(&company, &server, &connections, duration)
    });
    print_row("share kept with groups", Some(format!("{:.1}%", 100.0 * with / without)));
}

/// All different, of up to six groups each, and with every group in one.
fn combinations() -> Vec<BTreeSet<usize>> {
    let (mut rng, mut all) = (Rng::with_seed(0), BTreeSet::new());
    while all.len() < COMBINATIONS {
        let others: Vec<_> = (0..rng.usize(..6)).map(|_| rng.usize(..GROUPS)).collect();
        all.insert(others.into_iter().chain([all.len() % GROUPS]).collect());
    }
    all.into_iter().collect()
}

fn group_of(file: usize) -> Option<usize> {
    file.is_multiple_of(RESTRICTED_ONE_IN).then_some(file / RESTRICTED_ONE_IN % GROUPS)
}

impl Company {
    fn rules(&self) -> String {
        let mut rules =
            "[http]\nrequests_per_second = 1_000_000\n[tenants.company]\npath = '.'\n".to_owned();
        rules.extend((0..CALLERS).map(|caller| format!("members.member-{caller} = 'staff'\n")));
        for group in (0..GROUPS).filter(|_| !self.combinations.is_empty()) {
            let members = (0..CALLERS).filter(|&caller| self.is_in(caller, group));
            let members: Vec<_> = members.map(|caller| format!("member-{caller}")).collect();
            rules += &format!(
                "groups.g{group} = {{ only = ['group-{group}/'], members = {members:?} }}\n"
            );
        }
        rules
    }

    fn is_in(&self, caller: usize, group: usize) -> bool {
        self.combinations.get(caller % COMBINATIONS).is_none_or(|own| own.contains(&group))
    }
}

impl Scenario for Company {
    fn files(&self) -> &[PathBuf] {
        &self.files
    }

    fn searches(&self) -> &[Request] {
        &self.searches
    }

    fn may_read(&self, caller: usize, file: usize) -> bool {
        group_of(file).is_none_or(|group| self.is_in(caller, group))
    }
}

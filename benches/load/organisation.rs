//! Documents dealt out among four tenants, whose members are staff or `read_only`.

use std::path::PathBuf;

use crate::corpus::Corpus;
use crate::crowd::{CLIENTS, Scenario};
use crate::support::{Request, Workspace, write_file};

const TENANTS: [&str; 4] = ["north", "east", "south", "west"];
const STAFF_ONLY_ONE_IN: usize = 11;

pub struct Organisation {
    pub workspace: Workspace,
    files: Vec<PathBuf>,
    searches: Vec<Request>,
}

impl Organisation {
    pub fn new(corpus: Corpus) -> Self {
        let workspace = Workspace::empty();
        let files = corpus.write(&workspace, |file| {
            format!("{}/{}", tenant(file), if is_staff_only(file) { "internal" } else { "public" })
        });
        write_file(&workspace.docs().join("pressmark.toml"), &rules());
        workspace.update_index();
        Self { workspace, files, searches: corpus.searches }
    }
}

impl Scenario for Organisation {
    fn files(&self) -> &[PathBuf] {
        &self.files
    }

    fn searches(&self) -> &[Request] {
        &self.searches
    }

    fn may_read(&self, member: usize, file: usize) -> bool {
        tenant(member) == tenant(file) && (is_staff(member) || !is_staff_only(file))
    }
}

fn rules() -> String {
    // These members ask as fast as they are answered.
    let mut rules = "[http]\nrequests_per_second = 1_000_000\n".to_owned();
    for name in TENANTS {
        rules += &format!("[tenants.{name}]\npath = '{name}'\nstaff_only = ['internal/']\n");
        for member in (0..CLIENTS).filter(|&member| tenant(member) == name) {
            let role = if is_staff(member) { "staff" } else { "read_only" };
            rules += &format!("members.member-{member} = '{role}'\n");
        }
    }
    rules
}

/// Of a member or a file.
fn tenant(number: usize) -> &'static str {
    TENANTS[number % TENANTS.len()]
}

fn is_staff(member: usize) -> bool {
    (member / TENANTS.len()).is_multiple_of(2)
}

fn is_staff_only(file: usize) -> bool {
    file.is_multiple_of(STAFF_ONLY_ONE_IN)
}

//! Folders and tenants are moved, copied and renamed at random, with the server running or stopped,
//! and no caller may gain a text that no person has published to them.

use std::collections::BTreeSet;
use std::fs;

use fastrand::Rng;

use crate::support::*;

const STEPS: usize = 16;
const EVERYONE: &[&str] = &["rita", "stan", "hana", "olga"];
/// Each tenant's folders at the start, and who may read what is written there.
const FOLDERS: [(&str, &[&str]); 4] = [
    ("office", &["stan", "olga"]),
    ("people", &["hana", "olga"]),
    ("vault", &[]),
    ("shop", EVERYONE),
];
const SHARED_RULES: &str = "exclude = ['vault/']\n[http]\nrequests_per_second = 100000\n";
const TENANT_RULES: &str = "staff_only = ['/office/']
members = { rita = 'read_only', stan = 'staff', hana = 'read_only', olga = 'owner' }
groups.hr = { only = ['/people/'], members = ['hana'] }
";

struct Tenant {
    /// Today's is the last.
    names: Vec<String>,
    path: String,
}

/// A word that only one version, and its copies, ever had.
struct Secret {
    word: String,
    readers: &'static [&'static str],
    /// It was public from the start, so it must not be held back either.
    is_open: bool,
    /// Those in whose folders a person has put it.
    tenants: BTreeSet<usize>,
}

struct Model {
    site: Site,
    rng: Rng,
    tenants: [Tenant; 2],
    secrets: Vec<Secret>,
    /// Every pinned URI that any caller was given, from the doc_id on.
    pins: BTreeSet<String>,
}

impl Model {
    fn new(seed: u64) -> Self {
        let tenants = ["a", "b"].map(|name| Tenant { names: vec![name.into()], path: name.into() });
        let (site, rng, (secrets, pins)) = (Site::new(), Rng::with_seed(seed), Default::default());
        let mut model = Self { site, rng, tenants, secrets, pins };
        model.fill_folders();
        model.write_rules();
        model
    }

    fn name(&mut self) -> String {
        (0..8).map(|_| self.rng.lowercase()).collect()
    }

    fn new_secret(&mut self, tenant: usize, readers: &'static [&str], is_open: bool) -> String {
        let word = format!("secret{}", self.name());
        self.secrets.push(Secret {
            word: word.clone(),
            readers,
            is_open,
            tenants: [tenant].into(),
        });
        word
    }

    /// Afterwards every pattern names something. The tenants' files have the same names and titles.
    fn fill_folders(&mut self) {
        for (folder, readers) in FOLDERS {
            let name = self.name();
            for tenant in 0..2 {
                let word = self.new_secret(tenant, readers, readers == EVERYONE);
                let path = format!("{}/{folder}/{name}.md", self.tenants[tenant].path);
                self.site.write(path, article(&name, &name) + &word);
            }
        }
    }

    fn write_rules(&self) {
        let table = |Tenant { names, path }: &Tenant| {
            let (name, formerly) = names.split_last().unwrap();
            format!("[tenants.{name}]\npath = '{path}'\nformerly = {formerly:?}\n{TENANT_RULES}")
        };
        let tables: String = self.tenants.iter().map(table).collect();
        self.site.write(CONFIG, format!("{SHARED_RULES}{tables}"));
    }

    /// Each path is below the docs folder.
    fn files_in(&self, folder: &str) -> Vec<String> {
        let files = files_below(&self.site.docs.join(folder)).into_iter();
        files
            .map(|file| file.strip_prefix(&self.site.docs).unwrap().display().to_string())
            .map(|file| file.replace('\\', "/"))
            .collect()
    }

    fn text(&self, file: &str) -> String {
        fs::read_to_string(self.site.docs.join(file)).unwrap()
    }

    fn secret_of(&mut self, file: &str) -> &mut Secret {
        let text = self.text(file);
        self.secrets.iter_mut().find(|secret| text.contains(&secret.word)).unwrap()
    }

    /// The tenant gets these files' present texts, for the same roles and groups as ever.
    fn hand_over(&mut self, files: &[String], tenant: usize) {
        for file in files {
            self.secret_of(file).tenants.insert(tenant);
        }
    }

    fn step(&mut self) {
        let (from, to, name) = (self.rng.usize(..2), self.rng.usize(..2), self.name());
        let (home, target) = (self.tenants[from].path.clone(), self.tenants[to].path.clone());
        let Some(file) = self.rng.choice(self.files_in(&home)) else { return };
        let folder = file.rsplit_once('/').unwrap().0;
        let (files, elsewhere) = (self.files_in(folder), format!("{target}/{name}"));
        let action = self.rng.u8(..11);
        println!("  action {action} on {file}, towards {elsewhere}");
        match action {
            0 => {
                self.hand_over(&files, to);
                self.site.rename(folder, &elsewhere);
            }
            1 | 2 => {
                self.hand_over(&files, to);
                for file in &files {
                    self.site.write(file.replace(folder, &elsewhere), self.text(file));
                }
                if action == 2 {
                    fs::remove_dir_all(self.site.docs.join(folder)).unwrap();
                }
            }
            3 => {
                self.hand_over(std::slice::from_ref(&file), to);
                self.site.rename(&file, &format!("{target}/shop/{name}.md"));
            }
            4 => {
                self.tenants[from].names.push(name);
                self.write_rules();
            }
            5 => {
                self.site.rename(&home, &name);
                self.tenants[from].path = name;
                self.write_rules();
            }
            6 => {
                let [a, b] = &mut self.tenants;
                std::mem::swap(&mut a.path, &mut b.path);
                for tenant in 0..2 {
                    self.hand_over(&self.files_in(&self.tenants[tenant].path), tenant);
                }
                self.write_rules();
            }
            7 | 8 => {
                let Secret { ref word, readers, is_open, .. } = *self.secret_of(&file);
                let (old, is_published) = (word.clone(), action == 8);
                let new =
                    self.new_secret(from, if is_published { EVERYONE } else { readers }, is_open);
                let text = self.text(&file).replace(&old, &new);
                let needs_mark = is_published && !text.starts_with("---");
                let mark = if needs_mark { "---\naccess: public\n---\n" } else { "" };
                self.site.write(&file, format!("{mark}{text}"));
            }
            _ => self.fill_folders(),
        }
    }

    /// Each listed document with its history. `tries_pins` adds every pin that anyone was given.
    fn harvest(&mut self, client: &mut Client, tenant: usize, tries_pins: bool) -> String {
        let prefix = format!("policy://{}/", self.tenants[tenant].names.last().unwrap());
        let (mut got, mut pins) = (String::new(), BTreeSet::new());
        for uri in client.list("uri") {
            let history = client.tool("document_history", json!({"uri": uri}));
            let cites = rows(&history["versions"], "cite");
            pins.extend(cites.iter().map(|cite| cite.replace(&prefix, "")));
            got += &history.to_string();
        }
        self.pins.extend(pins.clone());
        for pin in if tries_pins { &self.pins } else { &pins } {
            let read = client.request("resources/read", json!({"uri": format!("{prefix}{pin}")}));
            got += &read.to_string();
        }
        got
    }

    fn check(&mut self, server: &Server, tokens: &[(usize, &str, String)], tries_pins: bool) {
        for (tenant, user, token) in tokens {
            let got = self.harvest(&mut server.client(token, Era::Modern), *tenant, tries_pins);
            for Secret { word, readers, tenants, .. } in &self.secrets {
                let is_allowed = tenants.contains(tenant) && readers.contains(user);
                assert!(is_allowed || !got.contains(word), "{user} of {tenant} gained {word}");
            }
        }
    }

    fn check_that_open_texts_show(&mut self, client: &mut Client, tenant: usize) {
        let (got, home) = (self.harvest(client, tenant, false), self.tenants[tenant].path.clone());
        for file in self.files_in(&home) {
            let secret = self.secret_of(&file);
            assert!(!secret.is_open || got.contains(&secret.word), "{file} is held back");
        }
    }
}

#[test]
fn no_caller_gains_a_text_unless_a_person_published_it() {
    for seed in 1..=3 {
        println!("seed {seed}");
        let mut model = Model::new(seed);
        let members = EVERYONE.iter().flat_map(|&user| [(0, "a", user), (1, "b", user)]);
        let token = |(tenant, name, user)| {
            (tenant, user, model.site.token_with(&["--user", user, "--tenant", name]))
        };
        let (tokens, mut server) = (Vec::from_iter(members.map(token)), model.site.serve_http());
        for _ in 0..STEPS {
            model.check(&server, &tokens, false);
            if model.rng.u8(..3) > 0 {
                model.step();
                continue;
            }
            println!("  with the server stopped:");
            drop(server);
            model.step();
            server = model.site.serve_http();
        }
        model.fill_folders();
        model.check(&server, &tokens, true);
        for (tenant, _, token) in &tokens {
            model.check_that_open_texts_show(&mut server.client(token, Era::Modern), *tenant);
        }
    }
}

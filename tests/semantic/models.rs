//! Choosing a model, and failing to load one.

use std::fs;

use crate::*;

/// A folder of the site with links to the model's files.
fn linked_model(site: &Site, name: &str) -> PathBuf {
    let (from, folder) = (model_folder(), site.docs.with_file_name(name));
    for file in files_below(&from) {
        let link = folder.join(file.strip_prefix(&from).unwrap());
        fs::create_dir_all(link.parent().unwrap()).unwrap();
        std::os::unix::fs::symlink(file, link).unwrap();
    }
    folder
}

fn replace(folder: &Path, name: &str, change: impl FnOnce(Vec<u8>) -> Vec<u8>) {
    let content = change(fs::read(folder.join(name)).unwrap());
    fs::remove_file(folder.join(name)).unwrap();
    fs::write(folder.join(name), content).unwrap();
}

#[test]
fn the_setting_turns_it_on_and_off_while_serving() {
    let site = shop();
    linked_model(&site, "model");
    let mut reader = Client::over_pipes(plain(&site, "serve", &[]), Era::Modern).greeted();
    assert_eq!(reader.found(MONEY_BACK), NONE);
    site.write(CONFIG, "[semantic]\nmodel = '../model'\n");
    settle(&mut reader);
    assert_eq!(reader.found(MONEY_BACK), ["refunds.md"]);
    site.write(CONFIG, "[semantic]\nmodel = '../model'\nenabled = false\n");
    assert_eq!(reader.found(MONEY_BACK), NONE);
}

#[test]
fn a_model_that_claims_every_language_embeds_every_document() {
    let site = Site::with(&[("zh.md", page("退款", "我们会在五个工作日内退还货款。"))]);
    let folder = linked_model(&site, "model");
    replace(&folder, "README.md", |_| b"---\nlanguage:\n- multilingual\n- de\n---\n".to_vec());
    assert_mentions(site.run("index", &["--model", "model"]).ok(), "1 embedded");
}

#[test]
#[ignore = "downloads a model of 480 MB"]
fn a_multilingual_model_answers_across_languages_by_configuration_alone() {
    const MULTILINGUAL: &str = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2";
    download(MULTILINGUAL);
    let site = shop();
    site.write(CONFIG, format!("[semantic]\nmodel = '{MULTILINGUAL}'\n"));
    site.write(
        "eulen.md",
        page("Eulen", "Die Eulen jagen meistens in der Nacht und schlafen am Tag."),
    );
    let mut reader = site.reader();
    for question in
        ["Bekomme ich mein Geld zurück?", "我能把钱要回来吗", "お金を返してもらえますか"]
    {
        assert_eq!(reader.found(question)[0], "refunds.md", "{question}");
    }
    assert_eq!(reader.found("When do owls hunt?")[0], "eulen.md");
    assert_eq!(reader.found("zxqvbk wrtpl"), NONE);
}

#[test]
fn a_model_that_has_moved_keeps_its_vectors() {
    let site = shop();
    site.reindex();
    let folder = linked_model(&site, "model");
    site.run("index", &["--model", "model"]).ok();
    let status = site.run("status", &["--model", "model", "--json"]).json();
    assert_eq!(rows(&status["semantic"], "model embedded"), [format!("{} 3", folder.display())]);
}

#[test]
fn a_missing_or_damaged_model_is_named_and_words_go_on() {
    type Damage = fn(Vec<u8>) -> Vec<u8>;
    fn edited(json: Vec<u8>, old: &str, new: &str) -> Vec<u8> {
        String::from_utf8(json).unwrap().replace(old, new).into_bytes()
    }
    let blank: Damage = |mut weights| {
        weights[20_000..].fill(0);
        weights
    };
    let cases: [(&str, Damage, &str); 8] = [
        ("model.safetensors", |weights| weights[..1_000_000].to_vec(), "weights cannot be read"),
        ("model.safetensors", blank, "damaged"),
        ("tokenizer.json", |_| b"{".to_vec(), "tokenizer.json cannot be read"),
        ("config.json", |json| edited(json, "\"bert\"", "\"mpnet\""), "only \"bert\""),
        ("config.json", |json| edited(json, "1536", "1024"), "has the shape"),
        ("config.json", |json| edited(json, "heads\": 12", "heads\": 0"), "0 heads"),
        ("config.json", |json| edited(json, "absolute", "relative_key"), "relative_key"),
        ("modules.json", |json| edited(json, "models.Normalize", "models.Dense"), "Dense"),
    ];
    let site = shop();
    for (number, (file, damage, cause)) in cases.into_iter().enumerate() {
        let name = format!("model{number}");
        replace(&linked_model(&site, &name), file, damage);
        site.run("index", &["--model", &name]).fails(1, cause);
    }

    let missing = ["--model", "./nowhere"];
    let result = site.serve(&missing).search("parcels");
    assert_eq!(rows(&result["matches"], "path"), ["delivery.md"]);
    assert_mentions(&result["notice"], "search by meaning has failed");
    let search = site.run("search", &[&["parcels"], &missing[..]].concat());
    assert_mentions(&search.stderr, "config.json cannot be read");
    assert_mentions(search.ok(), "delivery.md");
    assert_mentions(site.run("status", &missing).ok(), "cannot use the model");
}

#[test]
fn setup_passes_the_choice_on_with_an_absolute_path() {
    let site = shop();
    let folder = linked_model(&site, "model");
    let setup = ["setup", "cursor", "docs", "--semantic", "--model", "model"];
    let printed = run(site.pressmark().args(setup)).json();
    let args = items(&printed["mcpServers"]["docs"]["args"]);
    assert_eq!(args[4..], [json!("--model"), json!(folder), json!("--semantic")]);
}

//! The real models against BERT in 64-bit NumPy. `tests/semantic/reference.py` prints the numbers.

use super::cache::CachedModel;
use super::files::{Files, INPUT, POOLING};
use super::source::EMBEDDER;
use super::{Model, ModelSource, Vector};

const QUERY: &str = "How many people live in Berlin?";
const PASSAGES: [&str; 3] = [
    "Berlin had a population of 3,520,031 registered inhabitants in an area of 891.82 square \
     kilometers.",
    "Berlin is well known for its museums.",
    "Owls hunt mostly at night.",
];

fn downloaded(name: &str) -> Files {
    ModelSource::Hub(name.to_owned()).load(&|_, _| {}).unwrap();
    CachedModel::named(name).unwrap().read().unwrap()
}

/// `expected` has the first components in thousandths. Rounding to 8 bits moves each by a few.
#[track_caller]
fn assert_starts_with(vector: &Vector, expected: [i16; 16]) {
    let components = Vector::components(&vector.0);
    let found: Vec<_> = components[..16].iter().map(|own| (own * 1000.0) as i16).collect();
    let error: i16 = found.iter().zip(expected).map(|(a, b)| (a - b).abs()).sum();
    assert!(error <= 4 * 16, "{found:?} is not {expected:?}");
}

#[test]
#[ignore = "downloads a model"]
fn each_pooling_and_the_longest_input_give_the_reference_vector() {
    let mean = [113, -46, -18, 55, -78, 48, 25, 90, -31, -56, -5, -93, 34, -56, -1, -38];
    let first = [39, 10, 26, 42, -47, 53, 30, 39, -16, -28, -14, -23, 22, -33, -21, -42];
    let max = [96, 56, 33, 47, 1, 57, 63, 53, 36, 11, 19, 18, 29, 16, 24, 15];
    let short = [78, -55, -52, 42, -60, 70, 2, 27, -42, -8, 29, -131, 34, -40, 1, -20];
    let mut files = downloaded(EMBEDDER);
    for (file, content, expected) in [
        (POOLING, r#"{"pooling_mode": "cls"}"#, first),
        (POOLING, r#"{"pooling_mode_cls_token": true, "pooling_mode_max_tokens": false}"#, first),
        (POOLING, r#"{"pooling_mode": ["max"]}"#, max),
        (POOLING, r#"{"pooling_mode_mean_tokens": true}"#, mean),
        (INPUT, r#"{"max_seq_length": 8}"#, short),
    ] {
        files.contents.insert(file, content.into());
        let model = Model::new(&files, EMBEDDER).unwrap();
        assert_starts_with(&model.embed_passage(PASSAGES[0]), expected);
    }
}

#[test]
#[ignore = "downloads a model"]
fn e5_gets_its_prompts_under_any_name() {
    let query = [-58, 47, 1, 2, -55, 10, 50, -81, -36, 29, 52, -9, -6, 30, -17, 5];
    let passage = [-69, 75, -1, 12, -57, 20, 68, -75, -6, 23, 56, 21, -7, 35, -29, 1];
    let model = Model::new(&downloaded("intfloat/e5-small-v2"), "./model").unwrap();
    assert_starts_with(&model.embed_query(QUERY), query);
    assert_starts_with(&model.embed_passage(QUERY), passage);
}

#[test]
#[ignore = "downloads a model"]
fn the_reranker_gives_the_reference_logits() {
    let reranker = ModelSource::default_reranker().load_reranker(&|_, _| {}).unwrap();
    let too_long = PASSAGES[0].to_owned() + &" Owls hunt.".repeat(300);
    let scores = reranker.scores(QUERY, &[&PASSAGES[..], &[&too_long]].concat());
    assert_eq!(scores.len(), 4);
    for (score, expected) in scores.iter().zip([8.61, -4.32, -11.18, 1.24]) {
        // Rounding to 8 bits moves a logit most in the middle of its range.
        assert!((score - expected).abs() < 0.5, "{scores:?}");
    }
    assert_eq!(reranker.scores(QUERY, &PASSAGES[1..2]), scores[1..2]);
    assert_eq!(reranker.languages(), ["en"]);
}

//! An embedding model: the vector that it makes of a text, and which words it can read.

use super::Vector;
use super::bert::{self, Bert, Wanted};
use super::files::{self, CARD, CONFIG, Files, WEIGHTS};
use super::sketch::{self, Probe, Sketch};
use super::tokenizer::Tokenizer;
use super::usage::{self, Pooling, Usage};
use super::weights::Weights;

/// A word that the model cuts into many pieces that are shorter than this is only letters to it.
const BYTES_PER_PIECE: usize = 3;
/// How near a model puts these to each other is how near it puts what is unrelated.
const UNRELATED: [&str; 4] = [
    "When does the next train leave?",
    "Simmer the onions in butter.",
    "The committee approved the budget.",
    "Owls hunt mostly at night.",
];

pub struct Model {
    /// The same for models that give the same vectors.
    pub digest: String,
    tokenizer: Tokenizer,
    bert: Bert,
    usage: Usage,
    /// From its card. Empty if it claims all, or names none.
    languages: Vec<String>,
    /// The cosine of unrelated texts: near 0 for some models, and 0.7 for others.
    floor: f32,
    /// What all its vectors have in common, and sketches leave out.
    centre: Vec<f32>,
}

impl Model {
    pub(super) fn new(files: &Files, name: &str) -> Result<Self, String> {
        bert::check_kind(&files.text(CONFIG))?;
        let (usage, weights) = (Usage::read(files, name)?, Weights::new(files.bytes(WEIGHTS))?);
        if weights.has("classifier.weight") {
            return Err("it is a classifier or cross-encoder, which makes no vectors".to_owned());
        }
        let (tokenizer, bert) =
            rayon::join(|| Tokenizer::new(files), || Bert::load(files.json(CONFIG)?, &weights));
        // The name and the card can bring prompts, which the files' digest does not cover.
        let digest = match usage == Usage::default() {
            true => files.digest.clone(),
            false => files::digest(blake3::hash(format!("{}{usage:?}", files.digest).as_bytes())),
        };
        let mut model = Self {
            digest,
            tokenizer: tokenizer?,
            bert: bert?,
            usage,
            languages: usage::languages(&files.text(CARD)),
            floor: 0.0,
            centre: Vec::new(),
        };
        let unrelated = UNRELATED.map(|text| model.embed_query(text));
        model.floor = mean_cosine(&unrelated);
        model.centre = centre(&unrelated, model.floor);
        match model.floor < 0.95 && model.floor != 0.0 {
            true => Ok(model),
            false => Err("it cannot tell texts apart, so its files are damaged".to_owned()),
        }
    }

    pub fn embed_query(&self, text: &str) -> Vector {
        // The layers share out their work, which costs least from inside the pool.
        rayon::scope(|_| self.embed(&self.usage.query_prompt, text, rayon::current_num_threads()))
    }

    /// On one thread, since there are other passages for the others.
    pub fn embed_passage(&self, text: &str) -> Vector {
        self.embed(&self.usage.passage_prompt, text, 1)
    }

    /// Gives how near a query is to each of some vectors that lie end to end: about 0 if they are
    /// unrelated and 1 if they are the same, whatever the model.
    pub fn compare(&self, query: &Vector, passages: &[u8], hear: impl FnMut(f32)) {
        query.cosines(passages, self.rescaling(hear));
    }

    /// Gives about the same from their sketches, and much sooner.
    pub fn estimate(&self, query: &Probe, passages: &[Sketch], hear: impl FnMut(f32)) {
        query.cosines(passages, self.rescaling(hear));
    }

    pub fn probe(&self, query: &Vector) -> Probe {
        Probe::new(&Vector::components(&query.0), &self.centre)
    }

    /// Appends [`Self::sketches_each`] of them, even for a vector of the wrong length.
    pub fn sketch(&self, vector: &[u8], sketches: &mut Vec<Sketch>) {
        let end = sketches.len() + self.sketches_each();
        sketches.extend(Sketch::all(&Vector::components(vector), &self.centre));
        sketches.resize(end, Sketch::default());
    }

    pub fn sketches_each(&self) -> usize {
        self.centre.len().div_ceil(sketch::DIMENSIONS)
    }

    /// The two-letter codes of the languages that it was trained on. Empty for all.
    pub fn languages(&self) -> &[String] {
        &self.languages
    }

    /// Whether its vocabulary has a word whole.
    pub fn knows(&self, word: &str) -> bool {
        self.tokenizer.pieces(word) == Some(1)
    }

    /// False for identifiers and gibberish, which it would match by their look.
    pub fn can_read(&self, word: &str) -> bool {
        let is_word = |pieces| match pieces {
            0 | 1 => true,
            2 => word.len() > BYTES_PER_PIECE,
            _ => word.len() >= BYTES_PER_PIECE * pieces,
        };
        !word.contains(char::is_numeric) && self.tokenizer.pieces(word).is_some_and(is_word)
    }

    /// A text without tokens is similar to nothing.
    fn embed(&self, prompt: &str, text: &str, threads: usize) -> Vector {
        let tokens = self.tokenizer.single(format!("{prompt}{text}"));
        let (wanted, join): (_, fn(f32, f32) -> f32) = match self.usage.pooling {
            Pooling::Mean => (Wanted::All, |a, b| a + b),
            Pooling::Max => (Wanted::All, f32::max),
            Pooling::First => (Wanted::First, |first, _| first),
        };
        let (states, width) =
            (self.bert.encode(&tokens, wanted, threads), self.bert.config.hidden_size);
        let mut rows = states.chunks_exact(width);
        let mut pooled = rows.next().map_or_else(|| vec![0.0; width], <[f32]>::to_vec);
        for row in rows {
            pooled.iter_mut().zip(row).for_each(|(pooled, &value)| *pooled = join(*pooled, value));
        }
        Vector::along(&pooled)
    }

    fn rescaling(&self, mut hear: impl FnMut(f32)) -> impl FnMut(f32) {
        let (floor, scale) = (self.floor, (1.0 - self.floor).recip());
        move |cosine| hear((cosine - floor) * scale)
    }
}

fn mean_cosine(vectors: &[Vector]) -> f32 {
    let mut cosines = Vec::new();
    for (index, vector) in vectors.iter().enumerate() {
        for other in &vectors[..index] {
            vector.cosines(&other.0, |cosine| cosines.push(cosine));
        }
    }
    cosines.iter().sum::<f32>() / cosines.len() as f32
}

/// The mean of some unrelated vectors, shrunk by the share of it that is chance.
fn centre(vectors: &[Vector], floor: f32) -> Vec<f32> {
    let common = floor.max(0.0);
    let weight = common / (common * vectors.len() as f32 + 1.0 - common);
    let add = |a: Vec<f32>, b: Vec<f32>| a.iter().zip(b).map(|(a, b)| a + b).collect();
    let sum = vectors.iter().map(|vector| Vector::components(&vector.0)).reduce(add);
    sum.into_iter().flatten().map(|component| weight * component).collect()
}

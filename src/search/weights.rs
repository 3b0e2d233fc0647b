//! Every weight of ranking, snippets and `weak`, each with its reason.
//!
//! They were chosen together, on the question sets that docs/performance.md lists. Change one only
//! with all those sets in view, and your own from `pressmark eval`.

// What a term counts, where a typed word has 1.

/// The rules list it as meaning the same, or it is the typed word written as two.
pub const SYNONYM: f32 = 0.8;
/// A corrected or completed word is a guess.
pub const CORRECTION: f32 = 0.7;
/// A compound that has the word, or a part of it, is about more or less than was asked.
pub const COMPOUND: f32 = 0.5;
/// The share of a word's weight that the words which documents use for it get too.
pub const EVERYDAY: f32 = 0.6;
/// Such a word for a phrase comes on top of the phrase's own words.
pub const EVERYDAY_PHRASE: f32 = 0.5;
/// "Need" or "actually" is seldom the subject, however rare it is in the documents.
pub const FILLER: f32 = 0.45;
/// An identifier as a whole, and all the parts of `camelCase` together, come on top of its words.
pub const WHOLE: f32 = 0.5;
pub const PARTS: f32 = 0.5;
/// In scripts without spaces, each character counts and so does each pair.
pub const GLYPHS: f32 = 0.5;
/// Characters that only do the work of "how" and "the".
pub const GRAMMAR_GLYPHS: f32 = 0.1;
/// All the terms of one word in katakana, which would otherwise count by its length.
pub const KATAKANA: f32 = 1.5;

// A document's score, where BM25 in its whole text has 1.

/// BM25's usual parameters: how slowly a count saturates, and how much length discounts it.
pub const K1: f32 = 1.2;
pub const B: f32 = 0.75;
/// These say what a document is about, the title most reliably.
pub const TITLE: f32 = 0.5;
pub const PATH: f32 = 0.35;
pub const HEADINGS: f32 = 0.2;
/// Times the title's and the path's, for the words of an opening such as "In the travel guide,".
pub const LEAD_IN: f32 = 2.5;
/// The best stretch of 96 words. An answer stands in one place, not all over a long document.
pub const WINDOW: f32 = 1.1;
/// Neighbours in the query that are neighbours in the text are likely one term.
pub const PROXIMITY: f32 = 0.5;
/// A word with the very accents and ending that were typed. It is only enough to break a tie.
pub const AS_TYPED: f32 = 0.1;

// Factors on that score.

/// A translation shares its names and code with the page that the asker can read.
pub const OTHER_LANGUAGE: f32 = 0.6;
/// An archived page, and a second edition of one that is shown, stay clearly below the others.
pub const OLDER_EDITION: f32 = 0.7;
/// The edition that a query names comes before pages that merely mention its number.
pub const NAMED_EDITION: f32 = 1.3;
/// What the newest good match gains when news is asked for: enough to come first.
pub const RECENCY: f32 = 2.0;
/// A good match has this share of the best score. A new page that barely matches is no answer.
pub const GOOD_MATCH: f32 = 0.4;
/// An older edition that scores this many times as much as the current page says something else.
pub const SAYS_MORE: f32 = 1.6;

// With search by meaning, where a similarity of 1 counts 1.

/// The average passage's share, where the most similar has the rest. One passage can be a fluke.
pub const MEAN_SIMILARITY: f32 = 0.2;
/// The best score by words. They know the names and numbers that the model blurs.
pub const WORDS: f32 = 0.35;
/// A score of this many times the IDF of the query's words has them all. If even the best has less,
/// words count that much less.
pub const FULL_MATCH: f32 = 2.0;
/// For an identifier of the query that no other document has. A commoner one counts less.
pub const IDENTIFIER: f32 = 0.35;
/// A document that has no word of the query must be this similar to be a match; and more so for each
/// tenfold of documents, among which one is ever more similar by chance.
pub const RELATED: f32 = 0.24;
pub const PER_TENFOLD: f32 = 0.03;
/// For each unit of the cross-encoder's best score. It has read only a few passages of a document.
pub const RERANKED: f32 = 0.02;

// What a term is worth within one document, beside its IDF there.

/// Words of the title or path have done their work by finding the document.
pub const TITLE_WORD: f32 = 0.4;
/// So have all words of an opening that names it.
pub const NAMING_WORD: f32 = 0.1;
/// The least that all terms are worth together. A single word must still outweigh where a sentence
/// stands and what kind it is.
pub const SHORT_QUERY: f32 = 2.45;

// The log-odds that a sentence is the answer. The first are for the worth of the terms in a place.

/// In the sentence, and once more in the very clause, so that a long sentence shows the right part.
pub const IN_SENTENCE: f32 = 0.9;
pub const IN_CLAUSE: f32 = 2.15;
/// On top, for each of two words that follow each other there as they do in the query.
pub const IN_ORDER: f32 = 0.43;
/// Only in its heading, tab or table header, which are read as part of it.
pub const IN_HEADING: f32 = 2.0;
/// On top of either, for being in that heading: the whole section is about it.
pub const SECTION_SUBJECT: f32 = 1.15;
/// Only in what a reader has in mind there: an outer heading, the sentence before, to which "it"
/// often refers, or the one that introduces its list.
pub const BEFORE: f32 = 1.2;
/// For its section's BM25. An answer often lacks the question's words, but stands among them.
pub const IN_SECTION: f32 = 0.48;
/// For a similarity in meaning of 1.
pub const SIMILARITY: f32 = 16.0;
/// Authors put the main thing first: in any section, in one whose heading is the question, and in a
/// document whose title is. The second sentence gets half.
pub const SECTION_OPENING: f32 = 1.0;
pub const HEADING_OPENING: f32 = 1.5;
pub const DOCUMENT_OPENING: f32 = 8.4;
/// Times the last, for a query that is the title: it asks for the opening and nothing else.
pub const TITLE_QUERY: f32 = 10.0;
/// Code repeats a query's words without explaining them, and a description only announces.
pub const CODE: f32 = -3.5;
pub const DESCRIPTION: f32 = -2.2;
/// A row states a fact in few words.
pub const TABLE_ROW: f32 = 1.6;
/// It has the number that "how many" asks for; and on top, the unit of time for "how long".
pub const NUMBER: f32 = 2.6;
pub const DURATION: f32 = 2.4;

// A passage's odds are the sum of its sentences'.

/// The log of a factor, for the worth of the terms that it has in all. A question often draws on
/// two sentences.
pub const COVERAGE: f32 = 0.6;
/// A sentence that is cut may lose the answer, and one that starts midway is hard to read.
pub const FRAGMENT: f32 = 0.8;
pub const FROM_CLAUSE: f32 = 0.55;
/// A further passage has at least this share of the best one's odds, or it adds nothing.
pub const MORE: f32 = 0.005;
/// The log of those odds beside the cross-encoder's score, which does not know the surroundings.
pub const BEFORE_RERANKING: f32 = 1.0;

// When a result is weak. Evidence is the best score by words, in units of the highest IDF.

/// A match with this share of the query's words is never weak, however short the query.
pub const ENOUGH_SHARE: f32 = 0.85;
/// A word counts this much as found where a document has only a formal word for it.
pub const ONLY_RELATED: f32 = 0.5;
/// About one rare word that is well matched.
pub const ENOUGH_EVIDENCE: f32 = 2.6;
/// More is needed if the best matches lack a name of the query, which has no other wording.
pub const LACKING_NAME: f32 = 2.2;
/// The evidence of each unit of similarity above or below that of a typical answer.
pub const SIMILARITY_EVIDENCE: f32 = 4.5;
pub const TYPICAL_SIMILARITY: f32 = 0.5;
/// The same for the cross-encoder's score, which is 0 where it is undecided.
pub const RERANKED_EVIDENCE: f32 = 0.1;

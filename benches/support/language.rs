//! Invented vocabularies with the word frequencies of real ones.

use fastrand::Rng;

const ENGLISH_FUNCTION_WORDS: &str = "the of to and a in is for you that with on it as are this \
    be or can by your from an if not when will use each all have must after which more only";
/// Of German, French, Spanish, Italian, Portuguese, Dutch, Swedish and Turkish.
pub const OTHER_FUNCTION_WORDS: [&str; 8] = [
    "der die und das ist nicht mit für ein eine von zu auf wird oder",
    "le la les et des une est pour dans que avec sur pas être à",
    "el la los las de que y una para con por es del más está",
    "il di che la per una con non sono della gli più è anche",
    "o de que e não uma para com os são mais está você também",
    "de het een en van is niet met voor zijn wordt dat ook naar",
    "och att det är som en för med inte på av till den också",
    "ve bir bu için ile değil olarak daha çok gibi veya her ama",
];
const CHINESE_FUNCTION_WORDS: &str = "的 是 在 和 了 可以 如果 我们 需要 这个 或者 以及 之后";
const CHINESE_CHARACTERS: &str = "服务数据文件配置用户系统网络安全管理订单退款发货支付账号密码\
    权限版本更新删除创建查询存储备份恢复监控日志错误请求响应时间地址产品价格合同审批流程规则客商品库";

const ONSETS: [&str; 24] = [
    "b", "br", "c", "ch", "cl", "d", "f", "fl", "g", "gr", "h", "l", "m", "n", "p", "pr", "r", "s",
    "sh", "st", "t", "th", "v", "w",
];
const VOWELS: [&str; 8] = ["a", "e", "i", "o", "u", "ea", "ou", "e"];
/// Real endings give the stemmer work to do.
const ENDINGS: [&str; 12] = ["", "", "n", "r", "t", "ll", "nd", "s", "ted", "ring", "tion", "ment"];

/// The words of one language, most frequent first, and how it joins them.
pub struct Language {
    function_words: Vec<&'static str>,
    content_words: Vec<String>,
    pub space: &'static str,
    pub full_stop: &'static str,
}

impl Language {
    pub fn english(rng: &mut Rng) -> Self {
        Self::spaced(rng, ENGLISH_FUNCTION_WORDS, 200_000)
    }

    /// Pronounceable words among real function words. As in English, frequent words are short.
    pub fn spaced(rng: &mut Rng, function_words: &'static str, vocabulary: usize) -> Self {
        let word = |rank: usize| {
            let syllables = 1 + usize::from(rank >= 300) + usize::from(rank >= 20_000);
            let mut word = String::new();
            for _ in 0..syllables {
                word.push_str(pick(rng, &ONSETS));
                word.push_str(pick(rng, &VOWELS));
            }
            word + pick(rng, &ENDINGS)
        };
        Self {
            function_words: function_words.split(' ').collect(),
            content_words: (0..vocabulary).map(word).collect(),
            space: " ",
            full_stop: ". ",
        }
    }

    /// Words of two characters, written without spaces.
    pub fn chinese(rng: &mut Rng) -> Self {
        let characters: Vec<char> = CHINESE_CHARACTERS.chars().collect();
        let word = |_| String::from_iter([pick(rng, &characters), pick(rng, &characters)]);
        Self {
            function_words: CHINESE_FUNCTION_WORDS.split(' ').collect(),
            content_words: (0..4_000).map(word).collect(),
            space: "",
            full_stop: "。",
        }
    }

    pub fn function_word(&self, rng: &mut Rng) -> &str {
        self.function_words[zipf_rank(rng, self.function_words.len(), 1.0)]
    }

    pub fn content_word(&self, rng: &mut Rng) -> &str {
        &self.content_words[zipf_rank(rng, self.content_words.len(), 5.0)]
    }

    /// A word that can say what a document is about: usually rarer than a content word.
    pub fn topic_word(&self, rng: &mut Rng) -> &str {
        &self.content_words[zipf_rank(rng, self.content_words.len(), 100.0)]
    }
}

pub fn pick<T: Copy>(rng: &mut Rng, items: &[T]) -> T {
    items[rng.usize(..items.len())]
}

/// A rank below `count`, with a chance proportional to `1 / (rank + flatness)`.
///
/// Inverting the continuous distribution takes constant time, which a search through cumulative
/// weights would not, and a large corpus draws hundreds of millions of words.
fn zipf_rank(rng: &mut Rng, count: usize, flatness: f64) -> usize {
    let rank = flatness * ((1.0 + count as f64 / flatness).powf(rng.f64()) - 1.0);
    (rank as usize).min(count - 1)
}

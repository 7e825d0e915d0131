//! The closed classes that the rules for words and sentences consult.

/// Abbreviations that lead into what follows, so that their stop does not end a sentence.
#[rustfmt::skip]
pub(super) const TITLES: &[&str] = &[
    "a.k.a", "adm", "attn", "capt", "cf", "cmdr", "col", "dr", "drs", "e.g", "eg", "et", "gen",
    "gov", "hon", "i.e", "ie", "lt", "maj", "messrs", "mr", "mrs", "ms", "mt", "p.s", "pres",
    "prof", "ps", "rep", "reps", "rev", "sen", "sgt", "v", "viz", "vs",
];

/// Abbreviations that may also come last in a sentence.
#[rustfmt::skip]
pub(super) const ABBREVIATIONS: &[&str] = &[
    "approx", "apr", "assn", "aug", "ave", "blvd", "bros", "calif", "co", "corp", "dec", "dept",
    "esp", "esq", "etc", "ext", "feb", "fla", "fri", "ft", "govt", "hrs", "inc", "jan", "jr", "jul",
    "jun", "lb", "lbs", "ltd", "mins", "misc", "mon", "nov", "oct", "oz", "ph.d", "rd", "sep",
    "sept", "sq", "sr", "st", "thu", "thur", "thurs", "tue", "tues", "univ", "wed", "yrs",
];

/// Abbreviations only before a number, because most are words too.
pub(super) const BEFORE_NUMBERS: &[&str] =
    &["art", "ca", "ch", "eq", "fig", "mar", "no", "nos", "para", "ph", "pp", "sec", "tel", "vol"];

/// Prefixes that keep their hyphen and what follows it. Any other hyphen is a word of its own.
#[rustfmt::skip]
pub(super) const PREFIXES: &[&str] = &[
    "anti", "arch", "bi", "co", "counter", "cross", "de", "e", "eco", "ex", "inter", "intra",
    "macro", "micro", "mid", "mis", "multi", "neo", "non", "over", "post", "pre", "pro", "pseudo",
    "psycho", "quasi", "re", "semi", "socio", "sub", "tri", "ultra", "un", "vice",
];

/// What an apostrophe sets off as a word, apart from `n't`.
pub(super) const CLITICS: &[&str] = &["s", "m", "d", "ll", "re", "ve"];

/// Words whose first letters an apostrophe stands for.
pub(super) const ELISIONS: &[&str] = &["em", "til", "tis"];

/// Two words written as one, with the length of the first.
#[rustfmt::skip]
pub(super) const FUSED: &[(&str, usize)] = &[
    ("aint", 2), ("arent", 3), ("cannot", 3), ("cant", 2), ("couldnt", 5), ("didnt", 3),
    ("doesnt", 4), ("dont", 2), ("gonna", 3), ("gotta", 3), ("hadnt", 3), ("hasnt", 3),
    ("havent", 4), ("heres", 4), ("hes", 2), ("im", 1), ("isnt", 2), ("itll", 2), ("ive", 1),
    ("outta", 3), ("shes", 3), ("shouldnt", 6), ("thats", 4), ("theres", 5), ("theyre", 4),
    ("theyve", 4), ("wanna", 3), ("wasnt", 3), ("werent", 4), ("whats", 4), ("wont", 2),
    ("wouldnt", 5), ("youll", 3), ("youre", 3), ("youve", 3),
];

/// Units that are words of their own even when they touch their number.
#[rustfmt::skip]
pub(super) const UNITS: &[&str] = &[
    "am", "bn", "cc", "cm", "day", "days", "ft", "g", "gal", "gb", "ghz", "hr", "hrs", "in", "inch",
    "k", "kb", "kg", "km", "lb", "lbs", "m", "mb", "mg", "mhz", "min", "mins", "ml", "mm", "months",
    "mph", "mw", "oz", "p", "pm", "tb", "weeks", "x", "years", "yr", "yrs",
];

/// The last parts of the names of hosts and files.
#[rustfmt::skip]
pub(super) const EXTENSIONS: &[&str] = &[
    "ai", "au", "biz", "ca", "co", "com", "csv", "de", "doc", "docx", "edu", "eu", "exe", "fr",
    "gif", "gov", "htm", "html", "info", "io", "jpeg", "jpg", "js", "json", "md", "mil", "mp3",
    "net", "nz", "org", "pdf", "php", "png", "ppt", "pptx", "py", "rs", "rtf", "txt", "uk", "url",
    "xls", "xlsx", "xml", "zip",
];

/// How web addresses begin.
pub(super) const SCHEMES: &[&str] =
    &["http://", "https://", "ftp://", "file://", "mailto:", "www."];

#[rustfmt::skip]
pub(super) const EMOTICONS: &[&str] = &[
    ":-)", ":-(", ":-D", ":-P", ":-/", ";-)", ":'(", ">:(", "^_^", "-_-", ":)", ":(", ":D", ":P",
    ":p", ":O", ":o", ":/", ";)", ";D", ";P", "=)", "=(", "=D", "<3", "^^",
];

/// Words that seldom have a capital unless they open a sentence.
#[rustfmt::skip]
pub(super) const OPENERS: &[&str] = &[
    "after", "also", "although", "and", "any", "are", "as", "at", "because", "but", "can", "could",
    "did", "do", "does", "for", "he", "her", "here", "his", "hope", "how", "however", "if", "in",
    "is", "it", "its", "just", "let", "my", "now", "on", "our", "please", "see", "she", "since",
    "so", "some", "thank", "thanks", "that", "the", "their", "then", "there", "these", "they",
    "this", "those", "we", "what", "when", "where", "while", "who", "why", "would", "yes", "you",
    "your",
];

/// Words that, after a doubtful stop, more often open a sentence than go on with one.
#[rustfmt::skip]
pub(super) const SURE_OPENERS: &[&str] = &[
    "anyway", "he", "here", "how", "however", "i", "if", "it", "let", "my", "please", "she", "thank",
    "thanks", "the", "there", "they", "this", "we", "what", "why", "you",
];

/// Words that call for more, so that no sentence ends on them without a stop.
#[rustfmt::skip]
pub(super) const CONNECTIVES: &[&str] = &[
    "a", "about", "an", "and", "are", "as", "at", "because", "but", "by", "called", "for", "from",
    "he", "how", "i", "if", "in", "is", "like", "my", "of", "on", "or", "our", "read", "said",
    "says", "she", "so", "than", "that", "the", "they", "to", "told", "was", "we", "when", "with",
    "your",
];

/// Verbs that report the quotation before them.
pub(super) const REPORTING: &[&str] =
    &["added", "asked", "asks", "cried", "replied", "said", "says", "shouted", "wrote", "yelled"];

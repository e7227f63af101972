//! Findings, notes and names as sentences, in English and Arabic.

use mashair_corpus::Note as Read;
use mashair_workflow::Note;
use mashair_workflow::satisfaction::{Finding, LabelSource, TopicChange, Trend, Verdict};

use super::Writer;
use crate::language::{Language, say};
use crate::writing::{count, named, percent};

/// The built-in topics in Arabic.
const TOPICS: [(&str, &str); 10] = [
    ("app", "التطبيق"),
    ("network", "الشبكة"),
    ("price", "الأسعار"),
    ("payment", "الدفع"),
    ("support", "خدمة العملاء"),
    ("staff", "الموظفين"),
    ("delivery", "التوصيل"),
    ("waiting", "الانتظار"),
    ("quality", "الجودة"),
    ("place", "المكان"),
];

/// `(p=0.012)`, with no space at which a line of Arabic could break it.
fn test(p: f64) -> String {
    if p < 0.001 {
        "(p<0.001)".to_owned()
    } else {
        format!("(p={p:.3})")
    }
}

impl Writer<'_> {
    pub(super) fn group(&self, name: &str) -> String {
        match self.language {
            Language::Arabic if self.result.by.is_none() => "الكل".to_owned(),
            Language::Arabic => name.replace("(blank)", "(فارغ)"),
            Language::English => name.to_owned(),
        }
    }

    pub(super) fn topic<'n>(&self, name: &'n str) -> &'n str {
        let known = TOPICS.iter().find(|(english, _)| *english == name);
        known.map_or(name, |(english, arabic)| self.pick(english, arabic))
    }

    pub(super) fn label_source(&self) -> String {
        match (self.language, &self.result.labels_from) {
            (Language::Arabic, LabelSource::Column(name)) => format!("من العمود {name}"),
            (Language::Arabic, LabelSource::Predictions(name)) => format!("تنبؤات العمود {name}"),
            (Language::Arabic, LabelSource::Builtin) => "النموذج المدمج".to_owned(),
            (Language::Arabic, LabelSource::Trained(recipe)) => {
                format!("نموذج مدرَّب بالوصفة {recipe}")
            }
            (_, source) => source.to_string(),
        }
    }

    /// The topics that moved with `trend`, if any did.
    pub(super) fn movers(&self, trend: &Trend) -> Option<String> {
        let language = self.language;
        let mover = |mover: &TopicChange| {
            let topic = self.topic(&mover.topic);
            match (mover.label == "positive", mover.change > 0.0) {
                (true, true) => say!(language, "more praise of {topic}", "ثناء أكثر على {topic}"),
                (true, false) => say!(language, "less praise of {topic}", "ثناء أقل على {topic}"),
                (false, true) => say!(
                    language,
                    "more complaints about {topic}",
                    "شكاوى أكثر من {topic}"
                ),
                (false, false) => say!(
                    language,
                    "fewer complaints about {topic}",
                    "شكاوى أقل من {topic}"
                ),
            }
        };
        let movers = Vec::from_iter(trend.topics.iter().map(mover));
        (!movers.is_empty()).then(|| movers.join(self.pick(", ", " و")))
    }

    pub(super) fn finding(&self, finding: &Finding) -> Option<String> {
        let language = self.language;
        Some(match finding {
            Finding::LikedLeast {
                group,
                satisfied,
                others,
                alone,
                p_value,
            } => {
                let (group, p) = (named(&self.group(group)), test(*p_value));
                let (own, others) = (percent(*satisfied), percent(*others));
                match alone {
                    true => say!(
                        language,
                        "{group} is liked least: {own} are satisfied, against {others} for the others {p}.",
                        "أدنى رضا عند {group}: {own} مقابل {others} عند البقية {p}."
                    ),
                    false => say!(
                        language,
                        "{group} is liked less than the others together, {own} against {others} {p}, but is not clearly last.",
                        "الرضا عند {group} أدنى منه عند البقية مجتمعة، {own} مقابل {others} {p}، دون أن يكون الأدنى بوضوح."
                    ),
                }
            }
            Finding::NoClearDifference => self
                .pick(
                    "No group is clearly liked less than the others.",
                    "لا توجد مجموعة يقل الرضا عنها بوضوح عن البقية.",
                )
                .into(),
            Finding::SetApart {
                group,
                topic,
                share,
                others,
                p_value,
            } => {
                let (group, topic, p) = (
                    named(&self.group(group)),
                    named(self.topic(topic)),
                    test(*p_value),
                );
                let (own, others) = (percent(*share), percent(*others));
                say!(
                    language,
                    "{group} gets more complaints about {topic}: {own} of its complaints, against {others} of the others' {p}.",
                    "تكثر عند {group} الشكوى من {topic}: {own} من الشكاوى مقابل {others} عند البقية {p}."
                )
            }
            Finding::MainComplaint {
                topic,
                share,
                p_value,
            } => {
                let (topic, share, p) = (named(self.topic(topic)), percent(*share), test(*p_value));
                say!(
                    language,
                    "The commonest topic of complaint is {topic}, with {share} of them {p}.",
                    "أكثر الشكاوى من {topic}، بنسبة {share} منها {p}."
                )
            }
            Finding::Changed { group, trend } => {
                let whose = group.as_ref().map(|group| named(&self.group(group)));
                let whose = whose.map_or(String::new(), |group| {
                    say!(language, " with {group}", " عند {group}")
                });
                let (from, to, p) = (
                    percent(trend.from?),
                    percent(trend.to?),
                    test(trend.p_value),
                );
                let verb = if trend.verdict == Verdict::Up {
                    self.pick("rose", "ارتفع")
                } else {
                    self.pick("fell", "انخفض")
                };
                let why = self.movers(trend).map_or(String::new(), |movers| {
                    say!(language, ", with {movers}", "، مع {movers}")
                });
                say!(
                    language,
                    "Satisfaction{whose} {verb} from {from} to {to} {p}{why}.",
                    "{verb} الرضا{whose} من {from} إلى {to} {p}{why}."
                )
            }
            Finding::NoClearChange => self
                .pick(
                    "There is no clear change over time.",
                    "لا يظهر تغير واضح مع الزمن.",
                )
                .into(),
            _ => return None,
        })
    }

    pub(super) fn note(&self, note: &Note) -> String {
        let arabic = (self.language == Language::Arabic).then(|| in_arabic(note));
        arabic.flatten().unwrap_or_else(|| note.to_string())
    }
}

fn in_arabic(note: &Note) -> Option<String> {
    let counted = |what: &str, rows: &usize| format!("{what}: {}", count(*rows));
    Some(match note {
        Note::Reading(Read::Mapped(map)) => format!(
            "حُوّلت قيم التصنيف على النحو التالي: {}",
            named(&map.to_string())
        ),
        Note::Reading(Read::FilteredOut(rows)) => {
            counted("صفوف استُبعدت لأن تصنيفها غير مطلوب", rows)
        }
        Note::Reading(Read::TotalRow(line)) => format!("استُبعد صف المجاميع في السطر {line}"),
        Note::Reading(Read::Unlabelled(lines)) => {
            counted("صفوف استُبعدت لأنها بلا تصنيف", &lines.count)
        }
        Note::Unlabelled { rows } => counted("صفوف استُبعدت لأنها بلا تصنيف", rows),
        Note::Unscored { rows } => counted(
            "صفوف استُبعدت لخلوّها من نص صالح أو لأن النموذج لم يصنفها",
            rows,
        ),
        Note::Undated { rows } => counted("صفوف بلا تاريخ، فلا تدخل في أي فترة", rows),
        Note::Among { labels } => format!(
            "اختار النموذج من هذه التصنيفات فقط: {}",
            named(&labels.join(", "))
        ),
        Note::SecondOpinion { model } => format!("صنّف النموذج {} الصفوف الأقل يقينًا", named(model)),
        Note::BuiltinSpread { points } => format!(
            "تتسع مجالات الثقة {points} نقطة في كل اتجاه لخطأ النموذج المدمج، كما قيس على مدونات عامة"
        ),
        Note::UnknownErrors { points } => format!(
            "أخطاء هذا النموذج غير معروفة، فاتسعت مجالات الثقة بقدر خطأ النموذج المدمج: {points} نقطة في كل اتجاه"
        ),
        Note::OwnErrors { rows } => counted(
            "صُحّحت النسب بأخطاء النموذج، وتشملها مجالات الثقة. عدد الصفوف التي قيست عليها",
            rows,
        ),
        Note::LabelMore { rows, points } => format!(
            "لتضييق خطأ النموذج إلى نحو {points} نقاط في كل اتجاه، صنِّف يدويًا عينة عشوائية حجمها {rows} من كل مجموعة"
        ),
        Note::Corrected { rows } => counted(
            "صُحّحت النسب بعينة مصنفة يدويًا يُفترض أنها عشوائية، وحجمها",
            rows,
        ),
        Note::SampleUnmatched { rows } => counted("نصوص من العينة المصنفة لا توجد بين الصفوف", rows),
        Note::SampleSeen { rows } => {
            counted("صفوف مصنفة تدرّب عليها النموذج، فلا تصلح لتصحيحه", rows)
        }
        Note::SampleUnusable { column } => format!(
            "ليس في العمود {} تصنيف إيجابي أو سلبي، فلا يصحَّح به النموذج",
            named(column)
        ),
        Note::ThinGroups { groups } => counted("مجموعات صفوفها المصنفة أقل من أن تصحَّح بها", groups),
        _ => return None,
    })
}

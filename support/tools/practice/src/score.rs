//! The marks of one quiz or interview, by topic.

use std::collections::{BTreeMap, BTreeSet};

use course::StageId;

#[derive(Default)]
pub struct Score {
    topics: BTreeMap<String, Marks>,
}

#[derive(Default)]
pub struct Marks {
    pub earned: usize,
    pub possible: usize,
    /// The stages that teach what was missed.
    pub missed_in: BTreeSet<StageId>,
}

impl Score {
    /// Counts an answer that earned some of the `possible` marks.
    pub fn add(&mut self, topic: &str, stage: StageId, earned: usize, possible: usize) {
        let marks = self.topics.entry(topic.into()).or_default();
        marks.earned += earned;
        marks.possible += possible;
        marks.missed_in.extend((earned < possible).then_some(stage));
    }

    /// Every topic, the weakest first.
    pub fn topics(&self) -> Vec<(&str, &Marks)> {
        let mut topics: Vec<_> = self.topics.iter().map(|(k, v)| (k.as_str(), v)).collect();
        topics.sort_by(|(_, a), (_, b)| (a.earned * b.possible).cmp(&(b.earned * a.possible)));
        topics
    }
}

impl Marks {
    pub fn is_weak(&self) -> bool {
        is_weak(self.earned, self.possible)
    }
}

/// Whether that is under three quarters of the marks.
pub fn is_weak(earned: usize, possible: usize) -> bool {
    earned * 4 < possible * 3
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_weak_topic_comes_first_and_names_only_the_stages_missed() {
        let [one, two] = ["1", "2"].map(|it| it.parse().unwrap());
        let mut score = Score::default();
        score.add("fair", one, 3, 4);
        score.add("poor", one, 1, 1);
        score.add("poor", two, 0, 1);
        let [("poor", poor), ("fair", fair)] = score.topics()[..] else {
            panic!("the weakest topic is not first");
        };
        assert!(poor.is_weak() && !fair.is_weak());
        assert_eq!(poor.missed_in, [two].into());
    }
}

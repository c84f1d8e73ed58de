//! Runs the examples of every lexicon and catalogue entry.

use super::lexicon::Sense;
use super::phrases;
use super::{Additions, Class, Knowledge, Topic, data, lower};
use crate::pipeline::rules::{Probe, example_actions};
use nunchi_runtime::lockfile::{Kind, Rule, Trigger};

fn knowledge() -> Knowledge {
    Knowledge::load(&Additions::default(), |command, _| command.to_owned()).unwrap()
}

fn check(name: &str, examples: [&Vec<String>; 2], faults: &mut Vec<String>, holds: impl Fn(&str, bool) -> bool) {
    for (examples, wanted) in examples.into_iter().zip([true, false]) {
        faults.extend(examples.is_empty().then(|| format!("{name} lacks examples")));
        let wrong = examples.iter().filter(|example| holds(example, wanted) != wanted);
        faults.extend(wrong.map(|example| format!("{name} {} {example:?}", if wanted { "misses" } else { "catches" })));
    }
}

#[test]
fn every_lexicon_entry_catches_and_leaves_its_examples() {
    let knowledge = knowledge();
    let mut faults = Vec::new();
    for (lexicon, (code, _)) in knowledge.lexicons.iter().zip(data::LEXICONS) {
        let (cues, topics) = lexicon.entries().unwrap();
        let senses =
            |text: &str| phrases::leftmost_longest(lexicon.phrases(&knowledge.by_id).unwrap().find(&lower(text)));
        for entry in &cues {
            let has = |text: &str, _| {
                senses(text).iter().any(|(_, sense)| matches!(sense, Sense::Cue(cue) if Some(cue.means) == entry.means))
            };
            check(&format!("{code} {:?}", entry.means.unwrap()), [&entry.catches, &entry.leaves], &mut faults, has);
        }
        for (id, entry) in &topics {
            let topic = knowledge.by_id.get(id).copied();
            assert!(topic.is_some() || id == "none", "{code} has words for the unknown topic {id}");
            let has = |text: &str, _| senses(text).iter().any(|(_, sense)| *sense == Sense::Topic(topic));
            check(&format!("{code} {id}"), [&entry.catches, &entry.leaves], &mut faults, has);
        }
    }
    assert!(faults.is_empty(), "{}", faults.join("\n"));
}

fn triggers(topic: &Topic, to_catch: bool) -> Vec<Trigger> {
    let write = || Trigger::on(Kind::Write);
    let path = |path: &String| (!path.is_empty()).then(|| Trigger { path: path.into(), ..write() });
    let text = |text: &String| (!text.is_empty()).then(|| Trigger { text: text.into(), ..write() });
    let all = match &topic.class {
        Class::Activity(activity) => return activity.triggers.clone(),
        Class::Kind(kind) => vec![path(&kind.path), text(&kind.text)],
        Class::Language(language) => vec![path(&language.path)],
        Class::Concept(concept) if concept.idiom.is_empty() => vec![text(&concept.text)],
        Class::Concept(concept) => {
            vec![Some(crate::pipeline::binding::idiom(concept)), text(&concept.text).filter(|_| to_catch)]
        }
        Class::Tool(tool) => {
            let run = |program: &String| {
                Some(Trigger { line: format!("^{}( |$)", regex_syntax::escape(program)).into(), ..Trigger::default() })
            };
            tool.programs.iter().map(run).chain([path(&tool.path), text(&tool.text)]).collect()
        }
    };
    all.into_iter().flatten().collect()
}

#[test]
fn every_catalogue_entry_catches_and_leaves_its_examples() {
    let knowledge = knowledge();
    assert_eq!(knowledge.by_id.len(), knowledge.topics.len(), "an id is used twice");
    let mut faults = Vec::new();
    for topic in knowledge.topics.iter().filter(|topic| !triggers(topic, true).is_empty()) {
        let probes = [false, true].map(|to_catch| {
            let rule = Rule { triggers: triggers(topic, to_catch), ..Rule::default() };
            Probe::new(knowledge.named_patterns(), [&rule]).unwrap()
        });
        let fires =
            |example: &str, wanted| !probes[usize::from(wanted)].matches(&example_actions(example, "")).is_empty();
        check(&topic.id, [&topic.examples[0], &topic.examples[1]], &mut faults, fires);
    }
    assert!(faults.is_empty(), "{}", faults.join("\n"));
}

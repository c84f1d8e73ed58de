//! Runs the examples of every lexicon and catalogue entry.

use super::{Knowledge, Sense, Topic, data, lower, phrases};
use crate::pipeline::binding::{Calls, Condition, Target};
use crate::pipeline::lower::Lowering;
use crate::pipeline::verify::{Probe, example_actions};
use nunchi_runtime::lockfile::{Rule, Trigger};

fn check(name: &str, examples: [&Vec<String>; 2], faults: &mut Vec<String>, holds: impl Fn(&str, bool) -> bool) {
    for (examples, wanted) in examples.into_iter().zip([true, false]) {
        if examples.is_empty() {
            faults.push(format!("{name} lacks examples"));
        }
        let wrong = examples.iter().filter(|example| holds(example, wanted) != wanted);
        faults.extend(wrong.map(|example| format!("{name} {} {example:?}", if wanted { "misses" } else { "catches" })));
    }
}

#[test]
fn every_lexicon_entry_catches_and_leaves_its_examples() {
    let knowledge = Knowledge::built_in().unwrap();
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

/// All in which a topic shows. Where it has an idiom, that alone must leave the near misses.
fn triggers(topic: &Topic, to_catch: bool, knowledge: &Knowledge) -> Vec<Trigger> {
    let at = |calls| Target::occasion("", calls);
    let targets = [
        (topic.activity().is_some(), at(Calls::Activity(topic))),
        (!topic.programs().is_empty(), at(Calls::Programs(topic.programs().to_vec()))),
        (topic.idiom().is_some(), at(Calls::WRITES).when([Condition::Idiom(topic)])),
        (topic.activity().is_none() && (to_catch || topic.idiom().is_none()), at(Calls::About(topic))),
    ];
    let own = targets.into_iter().filter(|(applies, _)| *applies);
    let triggers = own.flat_map(|(_, target)| Lowering { knowledge, under: "" }.triggers(&target));
    let in_any_file =
        |own: Trigger| if own.text.is_empty() { own } else { Trigger { path: Default::default(), ..own } };
    triggers.map(in_any_file).collect()
}

#[test]
fn every_catalogue_entry_catches_and_leaves_its_examples() {
    let knowledge = Knowledge::built_in().unwrap();
    assert_eq!(knowledge.by_id.len(), knowledge.topics.len(), "an id is used twice");
    let mut faults = Vec::new();
    for topic in knowledge.topics.iter().filter(|topic| !triggers(topic, true, &knowledge).is_empty()) {
        let probes = [false, true].map(|to_catch| {
            let rule = Rule { triggers: triggers(topic, to_catch, &knowledge), ..Rule::default() };
            Probe::new(&[rule], &knowledge).unwrap()
        });
        let fires =
            |example: &str, wanted| !probes[usize::from(wanted)].matches(&example_actions(example, "")).is_empty();
        check(&topic.id, [&topic.examples[0], &topic.examples[1]], &mut faults, fires);
    }
    assert!(faults.is_empty(), "{}", faults.join("\n"));
}

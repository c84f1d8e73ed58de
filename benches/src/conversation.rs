//! Whole conversations: every event for which Claude Code would start the hook. No recorded command is run.

use crate::checkout::Checkout;
use crate::recording::Recording;
use crate::timing;
use anyhow::{Result, ensure};
use serde_json::{Value, json};
use std::collections::BTreeMap;
use std::fs::{self, File};
use std::io::Write;
use std::path::{Component, Path, PathBuf};

const ROUNDS: usize = 3;

#[derive(Default)]
struct Tally {
    starts: usize,
    replies: usize,
    /// Of `cat`, and then of each build.
    seconds: [f64; 3],
}

struct Conversation<'a> {
    checkout: &'a Checkout,
    number: usize,
    /// What `nunchi init` registered.
    hooks: &'a Value,
    programs: &'a [PathBuf],
    tallies: &'a mut BTreeMap<&'static str, Tally>,
}

pub fn print(nunchi: &Path, hooks: &[PathBuf], recordings: &[Recording]) -> Result<()> {
    let programs = &[&[PathBuf::from("cat")], hooks].concat();
    let mut tallies = BTreeMap::new();
    for Recording { checkout, conversations } in recordings {
        checkout.run(nunchi, &["init"])?;
        // It exits with 1 where there is nothing to gain.
        let slimmed = checkout.command(nunchi).args(["slim", "--write"]).output()?;
        ensure!(matches!(slimmed.status.code(), Some(0 | 1)), "{}", String::from_utf8_lossy(&slimmed.stderr));
        timing::let_files_settle();
        let settings: Value = serde_json::from_slice(&fs::read(checkout.root.join(".claude/settings.local.json"))?)?;
        for (number, steps) in conversations.iter().enumerate() {
            Conversation { checkout, number, hooks: &settings["hooks"], programs, tallies: &mut tallies }
                .play(steps)?;
        }
    }
    let mut all = Tally::default();
    tallies.values().for_each(|own| all.add(own.starts, own.replies, &own.seconds));
    ensure!(all.starts > 0, "the hook is registered for none of the events");

    println!("\n| Event | Starts | Replies | Static | Plain | `cat`, ms |\n|---|--:|--:|--:|--:|--:|");
    for (name, Tally { starts, replies, seconds }) in tallies.iter().chain([(&"All", &all)]) {
        let [plain, fixed] = [1, 2].map(|build| timing::ratio(&seconds[..programs.len()], build));
        println!("| {name} | {starts} | {replies} | {fixed} | {plain} | {:.2} |", seconds[0] * 1e3 / *starts as f64);
    }
    let conversations = || recordings.iter().flat_map(|recording| &recording.conversations);
    let calls = conversations().flatten().filter(|step| is_call(step)).count();
    let (starts, time) = (all.starts as f64 / calls as f64, all.seconds[1] * 1e3 / calls as f64);
    println!("\nConversations: {}. Tool calls: {calls}.", conversations().count());
    println!("A tool call costs {starts:.1} starts, and {time:.1} ms with the plain build.");
    Ok(())
}

fn is_call(step: &Value) -> bool {
    step["tool"].is_string()
}

fn with(mut object: Value, key: &str, value: Value) -> Value {
    object[key] = value;
    object
}

impl Tally {
    fn add(&mut self, starts: usize, replies: usize, seconds: &[f64]) {
        self.starts += starts;
        self.replies += replies;
        self.seconds.iter_mut().zip(seconds).for_each(|(sum, more)| *sum += more);
    }
}

impl Conversation<'_> {
    fn play(&mut self, steps: &[Value]) -> Result<()> {
        let mut transcript = File::create(self.transcript())?;
        self.send("SessionStart", json!({ "source": "startup" }))?;
        let stop = json!({ "stop_hook_active": false, "last_assistant_message": "Done." });
        // A count of tokens marks a new request to the model. The calls of one request are a batch.
        let requests = steps.chunk_by(|last, next| is_call(last) && is_call(next) && next["tokens"].is_null());
        for (number, request) in requests.enumerate() {
            if is_call(&request[0]) {
                let message = json!({ "usage": { "input_tokens": request[0]["tokens"] } });
                writeln!(transcript, "{}", json!({ "type": "assistant", "message": message }))?;
                let denied = self.batch(&format!("toolu_{number}"), request)?;
                self.batch(&format!("toolu_{number}_again"), &denied)?;
            } else if request[0]["compact"] == true {
                writeln!(transcript, "{}", json!({ "type": "system", "subtype": "compact_boundary" }))?;
                self.send("SessionStart", json!({ "source": "compact" }))?;
            } else {
                if number > 0 {
                    self.send("Stop", stop.clone())?;
                }
                self.send("UserPromptSubmit", json!({ "prompt": "Go on." }))?;
            }
        }
        self.send("Stop", stop).map(drop)
    }

    /// Gives the calls that were denied.
    fn batch(&mut self, id: &str, steps: &[Value]) -> Result<Vec<Value>> {
        let (mut ended, mut denied) = (Vec::new(), Vec::new());
        for (number, step) in steps.iter().enumerate() {
            let cwd = step.get("cwd").cloned().unwrap_or(json!(self.checkout.root));
            let id = format!("{id}_{number}");
            let call = json!({ "tool_name": step["tool"], "tool_input": step["input"], "tool_use_id": id, "cwd": cwd });
            if step["failed"] != true && step["new"] != true {
                self.stand_in(&step["input"]["file_path"])?;
            }
            let reply = self.send("PreToolUse", call.clone())?["hookSpecificOutput"].take();
            let mut result = json!("ok");
            if reply["permissionDecision"] == "deny" {
                denied.push(step.clone());
                result = reply["permissionDecisionReason"].clone();
            } else if step["failed"] == true {
                self.send("PostToolUseFailure", with(call.clone(), "error", json!("Exit code 1")))?;
            } else {
                if matches!(step["tool"].as_str(), Some("Agent" | "Task")) {
                    self.send("SubagentStart", json!({ "agent_id": id, "agent_type": "general-purpose" }))?;
                }
                self.send("PostToolUse", with(call.clone(), "tool_response", json!({ "stdout": "ok" })))?;
            }
            ended.push(with(call, "tool_response", result));
        }
        if !ended.is_empty() {
            self.send("PostToolBatch", json!({ "tool_calls": ended }))?;
        }
        Ok(denied)
    }

    /// An empty file for one that the call found in the checkout.
    fn stand_in(&self, path: &Value) -> Result<()> {
        let path = Path::new(path.as_str().unwrap_or_default());
        let is_inside =
            path.starts_with(&self.checkout.root) && path.components().all(|part| part != Component::ParentDir);
        if let Some(folder) = path.parent().filter(|_| is_inside && !path.exists()) {
            fs::create_dir_all(folder)?;
            File::create(path)?;
        }
        Ok(())
    }

    fn transcript(&self) -> PathBuf {
        self.checkout.home.path().join(format!("{}.jsonl", self.number))
    }

    fn is_registered(&self, event: &str, tool: &Value) -> bool {
        let takes = |group: &Value| group["matcher"].as_str().is_none_or(|all| all.split('|').any(|own| tool == own));
        self.hooks[event].as_array().is_some_and(|groups| groups.iter().any(takes))
    }

    /// An event changes the state, so each round of each program has a conversation of its own.
    fn send(&mut self, event: &'static str, mut payload: Value) -> Result<Value> {
        if !self.is_registered(event, &payload["tool_name"]) {
            return Ok(Value::Null);
        }
        payload["cwd"] = payload.get("cwd").cloned().unwrap_or(json!(self.checkout.root));
        (payload["hook_event_name"], payload["transcript_path"]) = (json!(event), json!(self.transcript()));
        let (mut rounds, mut reply) = (vec![0; self.programs.len()], String::new());
        let seconds = timing::medians(self.programs.len(), ROUNDS, |index| {
            rounds[index] += 1;
            payload["session_id"] = json!(format!("{}-{index}-{}", self.number, rounds[index]));
            let (seconds, output) = timing::run(&mut self.checkout.hook(&self.programs[index]), &payload.to_string())?;
            if index > 0 {
                reply = output;
            }
            Ok(seconds)
        })?;
        ensure!(!reply.contains("was not checked"), "{event}: the hook answered {reply}");
        let is_edit = event == "PreToolUse" && matches!(payload["tool_name"].as_str(), Some("Edit" | "Write"));
        self.tallies.entry(if is_edit { "PreToolUse of an edit" } else { event }).or_default().add(
            1,
            usize::from(!reply.is_empty()),
            &seconds,
        );
        Ok(serde_json::from_str(&reply).unwrap_or_default())
    }
}

//! This client's end of the driver protocol: JSON lines on standard input and output.

use std::collections::HashMap;
use std::error::Error;
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use a2a::{A2AError, AgentCard, Part, StreamResponse, TaskPushNotificationConfig};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use tokio::io::{AsyncBufReadExt, BufReader, stdin};
use tokio::time::timeout;

use crate::version::versions;

#[derive(Clone, Copy, Deserialize, PartialEq)]
#[serde(rename_all = "snake_case")]
pub enum Operation {
    Call,
    Start,
    Get,
    Cancel,
    Subscribe,
    ExtendedCard,
}

/// The parameters of any operation.
#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Call {
    pub url: String,
    pub card_url: String,
    pub messages: Vec<Content>,
    pub task_id: String,
    pub push: Option<TaskPushNotificationConfig>,
    pub headers: HashMap<String, String>,
    pub extensions: Vec<String>,
    pub streaming: bool,
    pub binding: Option<String>,
    /// For the SDK's own timeout setting.
    pub timeout: Option<f64>,
    /// The SDK's timeouts stay as its vendor ships them.
    pub default_timeout: bool,
    /// When the driver stops waiting for an SDK that hangs.
    deadline: Option<f64>,
    pub options: Options,
}

#[derive(Deserialize)]
pub struct Content {
    pub parts: Vec<Part>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Options {
    pub no_redirects: bool,
    pub same_origin: bool,
    pub card_url: bool,
    pub check_streaming: bool,
}

/// What the caller's code received for one message.
#[derive(Clone, Default, Serialize)]
struct Turn {
    seconds: f64,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    events: Vec<Value>,
    #[serde(skip_serializing_if = "Option::is_none")]
    card: Option<AgentCard>,
    #[serde(skip_serializing_if = "Option::is_none")]
    error: Option<Value>,
    hung: bool,
}

/// Gathers the turns of one call, each with the time at which it began.
#[derive(Clone, Default)]
pub struct Transcript(Arc<Mutex<Vec<(Instant, Turn)>>>);

impl Transcript {
    pub fn next_turn(&self) {
        self.note(|_| ());
        self.0
            .lock()
            .unwrap()
            .push((Instant::now(), Turn::default()));
    }

    pub fn event(&self, event: &StreamResponse) {
        self.note(|turn| {
            turn.events
                .push(json!({"seconds": turn.seconds, "event": event}))
        });
    }

    pub fn card(&self, card: AgentCard) {
        self.note(|turn| turn.card = Some(card));
    }

    fn note(&self, change: impl FnOnce(&mut Turn)) {
        if let Some((began, turn)) = self.0.lock().unwrap().last_mut() {
            turn.seconds = began.elapsed().as_secs_f64();
            change(turn);
        }
    }
}

/// Only an `A2AError` comes from the SDK.
pub type Failure = Box<dyn Error + Send + Sync>;

fn describe(failure: Failure) -> Value {
    match failure.downcast_ref::<A2AError>() {
        Some(error) => {
            json!({"type": format!("A2AError {}", error.code), "message": error.to_string()})
        }
        None => json!({"type": "Error", "message": failure.to_string(), "in_driver": true}),
    }
}

async fn observe(operation: Operation, call: Call) -> Vec<Turn> {
    let seen = Transcript::default();
    seen.next_turn();
    let deadline = Duration::from_secs_f64(call.deadline.unwrap_or(60.0));
    let mut work = tokio::spawn(crate::perform(operation, call, seen.clone()));
    let ended = timeout(deadline, &mut work).await;
    work.abort();
    seen.note(|turn| match ended {
        Ok(Ok(result)) => turn.error = result.err().map(describe),
        // The driver's own code returns its errors, so a panic is the SDK's.
        Ok(Err(panic)) => turn.error = Some(json!({"type": "panic", "message": panic.to_string()})),
        Err(_) => turn.hung = true,
    });
    let turns = seen.0.lock().unwrap();
    turns.iter().map(|(_, turn)| turn.clone()).collect()
}

async fn result_of(request: &Value) -> serde_json::Result<Value> {
    let operation = Operation::deserialize(&request["op"])?;
    let turns = observe(operation, Call::deserialize(&request["params"])?).await;
    Ok(match operation {
        Operation::Call => json!({"turns": turns}),
        _ => json!(turns[0]),
    })
}

/// Answers the harness's requests, side by side, until standard input closes.
pub async fn drive(stack: &str) -> Result<(), Failure> {
    println!(
        "{}",
        json!({"protocol": 1, "stack": stack, "versions": versions()})
    );
    let mut lines = BufReader::new(stdin()).lines();
    while let Some(line) = lines.next_line().await? {
        let request: Value = serde_json::from_str(&line)?;
        tokio::spawn(async move {
            let reply = match result_of(&request).await {
                Ok(result) => json!({"id": request["id"], "result": result}),
                Err(problem) => json!({"id": request["id"], "problem": problem.to_string()}),
            };
            println!("{reply}");
        });
    }
    Ok(())
}

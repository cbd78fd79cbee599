//! The one agent that every server stack serves. A prompt is `<behaviour> <argument>`.

use std::collections::{HashMap, HashSet};
use std::sync::Mutex;
use std::time::Duration;

use a2a::{AgentExtension, AgentSkill, Part, PartContent};
use serde::Deserialize;
use serde_json::{Value, json};
use sha2::{Digest, Sha256};
use tokio::sync::watch;

#[derive(Clone, Copy, Deserialize, PartialEq)]
#[serde(rename_all = "lowercase")]
pub enum Then {
    Call,
    Ask,
    Raise,
}

/// One response of the scripted model.
#[derive(Clone, Default, Deserialize)]
#[serde(default)]
pub struct Turn {
    pub say: Vec<String>,
    pub parts: Vec<Part>,
    /// None when this is the answer.
    pub then: Option<Then>,
    wait: f64,
    hold: bool,
    pub behaviour: String,
    pub argument: String,
}

/// Its answers depend on a secret that no client is told, so an echo can never pass for one.
#[derive(Deserialize)]
pub struct Script {
    pub card: Value,
    pub extension: AgentExtension,
    pub extended_skill: AgentSkill,
    behaviours: HashMap<String, Vec<Turn>>,
    #[serde(skip)]
    secret: String,
    #[serde(skip)]
    pub tool_calls: Mutex<Vec<String>>,
    #[serde(skip)]
    pub held: Mutex<Vec<String>>,
    #[serde(skip)]
    released: watch::Sender<HashSet<String>>,
}

impl Script {
    pub fn load(secret: String) -> serde_json::Result<Self> {
        let script = serde_json::from_str(include_str!("../../../kit/script.json"))?;
        Ok(Self { secret, ..script })
    }

    fn code(&self, text: &str) -> String {
        let digest = Sha256::digest(format!("{}:{text}", self.secret));
        digest[..6]
            .iter()
            .map(|byte| format!("{byte:02x}"))
            .collect()
    }

    pub fn lookup_code(&self, key: &str) -> String {
        self.tool_calls.lock().unwrap().push(key.into());
        self.code(&format!("tool:{key}"))
    }

    /// Takes as long as the model does before it speaks.
    pub async fn pause(&self, turn: &Turn) {
        tokio::time::sleep(Duration::from_secs_f64(turn.wait)).await;
        if turn.hold {
            self.held.lock().unwrap().push(turn.argument.clone());
            let mut released = self.released.subscribe();
            let _ = released
                .wait_for(|keys| keys.contains(&turn.argument))
                .await;
        }
    }

    pub fn release(&self, key: String) {
        self.released.send_if_modified(|keys| keys.insert(key));
    }

    /// The model's next response, given the user's messages in this context, oldest first.
    pub fn next(&self, prompts: &[String], attachments: &[String], tool: Option<&str>) -> Turn {
        let (prompt, earlier) = prompts.split_last().expect("a prompt");
        let (behaviour, argument) = self.parse(prompt);
        let steps = &self.behaviours[behaviour];
        let step = &steps[if tool.is_some() { steps.len() - 1 } else { 0 }];
        let earlier: Vec<_> = earlier.iter().map(|each| self.parse(each).1).collect();
        let fill = |piece: &str| match piece.split_once('}') {
            Some(("argument", rest)) => format!("{argument}{rest}"),
            Some(("code", rest)) => self.code(argument) + rest,
            Some(("tool", rest)) => format!("{}{rest}", tool.unwrap_or_default()),
            Some(("earlier", rest)) => earlier.join(", ") + rest,
            Some(("attachments", rest)) => attachments.join(", ") + rest,
            _ => piece.into(),
        };
        Turn {
            say: step
                .say
                .iter()
                .map(|text| text.split('{').map(fill).collect())
                .collect(),
            behaviour: behaviour.into(),
            argument: argument.into(),
            ..step.clone()
        }
    }

    fn parse<'a>(&self, prompt: &'a str) -> (&'a str, &'a str) {
        let (behaviour, argument) = prompt.split_once(' ').unwrap_or((prompt, ""));
        if self.behaviours.contains_key(behaviour) {
            (behaviour, argument)
        } else {
            ("plain", prompt)
        }
    }
}

/// None for text.
pub fn describe_part(part: &Part) -> Option<String> {
    let media_type = part.media_type.as_deref().unwrap_or_default();
    match &part.content {
        PartContent::Text(_) => None,
        PartContent::Raw(_) => Some(format!("raw {media_type} {}", json!(part)["raw"].as_str()?)),
        PartContent::Url(url) => Some(format!("url {media_type} {url}")),
        PartContent::Data(data) => Some(format!("data {data}")),
    }
}

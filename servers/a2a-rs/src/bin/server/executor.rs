//! The scripted agent as an `AgentExecutor`.

use std::collections::HashMap;
use std::sync::{Arc, Mutex};

use a2a::*;
use a2a_server::{AgentExecutor, ExecutorContext};
use futures::channel::mpsc;
use futures::stream::{self, BoxStream, StreamExt};
use tokio::task::JoinHandle;

use crate::hosting::Options;
use crate::remedies::{failing_the_task, working_task};
use crate::script::{Script, Then, Turn, describe_part};

type Event = Result<StreamResponse, A2AError>;

pub struct ScriptedExecutor {
    script: Arc<Script>,
    options: Options,
    /// By context.
    prompts: Mutex<HashMap<String, Vec<String>>>,
    /// The SDK leaves it to `cancel` to stop a task's work.
    work: Mutex<HashMap<TaskId, JoinHandle<()>>>,
}

impl ScriptedExecutor {
    pub fn new(script: Arc<Script>, options: Options) -> Self {
        Self {
            script,
            options,
            prompts: Mutex::default(),
            work: Mutex::default(),
        }
    }

    /// Adds the message's text to the prompts of its context, and describes what came with it.
    fn hear(&self, ctx: &ExecutorContext) -> (Vec<String>, Vec<String>) {
        // remedy: all-text
        let parts = || ctx.message.iter().flat_map(|message| &message.parts);
        let texts: Vec<_> = parts().filter_map(Part::as_text).collect();
        let text = texts.join("\n");
        // end of remedy
        let mut attachments: Vec<_> = parts().filter_map(describe_part).collect();
        // The SDK hands over the headers as they came, and has no accessor for extensions.
        let lists = ctx
            .service_params
            .get("a2a-extensions")
            .into_iter()
            .flatten();
        let uri = &self.script.extension.uri;
        if lists
            .flat_map(|list| list.split(','))
            .any(|each| each.trim() == uri)
        {
            attachments.push(format!("extension {uri}"));
        }
        let mut contexts = self.prompts.lock().unwrap();
        let prompts = contexts.entry(ctx.context_id.clone()).or_default();
        prompts.push(text);
        (prompts.clone(), attachments)
    }
}

impl AgentExecutor for ScriptedExecutor {
    fn execute(&self, ctx: ExecutorContext) -> BoxStream<'static, Event> {
        if self.options.mended {
            // remedy: validate-message
            let is_whole = ctx.message.as_ref().is_some_and(|message| {
                !message.message_id.is_empty()
                    && message.role == Role::User
                    && !message.parts.is_empty()
            });
            if !is_whole {
                let refusal = A2AError::invalid_params("a message needs an id, a role and a part");
                return stream::iter([Err(refusal)]).boxed();
            }
            // end of remedy
        }
        let (prompts, attachments) = self.hear(&ctx);
        let (script, options, ids) = (self.script.clone(), self.options, ctx.task_info());
        let mut turn = script.next(&prompts, &attachments, None);
        let is_new = ctx
            .stored_task
            .as_ref()
            .is_none_or(|task| task.status.state == TaskState::Submitted);
        if is_new && ["plain", "fixed"].contains(&turn.behaviour.as_str()) {
            return stream::iter([Ok(StreamResponse::Message(saying(&ctx, &turn)))]).boxed();
        }
        let (sender, events) = mpsc::unbounded();
        let send = move |event| drop(sender.unbounded_send(event));
        if options.mended {
            send(Ok(working_task(&ctx)));
        }
        let work = tokio::spawn(async move {
            send(status(&ctx, TaskState::Working, None));
            script.pause(&turn).await;
            while turn.then == Some(Then::Call) {
                if !turn.say.is_empty() {
                    send(status(&ctx, TaskState::Working, Some(&turn)));
                }
                let result = script.lookup_code(&turn.argument);
                turn = script.next(&prompts, &attachments, Some(&result));
                script.pause(&turn).await;
            }
            match turn.then {
                Some(Then::Raise) => send(Err(A2AError::internal(turn.say.concat()))),
                Some(Then::Ask) => send(status(&ctx, TaskState::InputRequired, Some(&turn))),
                _ => {
                    chunks(&ctx, turn).for_each(&send);
                    send(status(&ctx, TaskState::Completed, None));
                }
            }
        });
        self.work.lock().unwrap().insert(ids.0.clone(), work);
        if options.fail_the_task {
            return failing_the_task(events.boxed(), ids);
        }
        events.boxed()
    }

    fn cancel(&self, ctx: ExecutorContext) -> BoxStream<'static, Event> {
        if let Some(work) = self.work.lock().unwrap().remove(&ctx.task_id) {
            work.abort();
        }
        stream::iter([status(&ctx, TaskState::Canceled, None)]).boxed()
    }
}

fn saying(ctx: &ExecutorContext, turn: &Turn) -> Message {
    Message {
        context_id: Some(ctx.context_id.clone()),
        ..Message::new(Role::Agent, vec![Part::text(turn.say.concat())])
    }
}

fn status(ctx: &ExecutorContext, state: TaskState, turn: Option<&Turn>) -> Event {
    let (task_id, context_id) = ctx.task_info();
    let message = turn.map(|turn| Message {
        task_id: Some(task_id.clone()),
        ..saying(ctx, turn)
    });
    Ok(StreamResponse::StatusUpdate(TaskStatusUpdateEvent {
        task_id,
        context_id,
        status: TaskStatus {
            state,
            message,
            timestamp: None,
        },
        metadata: None,
    }))
}

fn chunks(ctx: &ExecutorContext, turn: Turn) -> impl Iterator<Item = Event> {
    let count = turn.say.len() + turn.parts.len();
    let parts = turn.say.into_iter().map(Part::text).chain(turn.parts);
    parts.enumerate().map(move |(index, part)| {
        Ok(StreamResponse::ArtifactUpdate(TaskArtifactUpdateEvent {
            task_id: ctx.task_id.clone(),
            context_id: ctx.context_id.clone(),
            artifact: Artifact {
                artifact_id: "answer".into(),
                name: None,
                description: None,
                parts: vec![part],
                metadata: None,
                extensions: None,
            },
            append: Some(index > 0),
            last_chunk: Some(index + 1 == count),
            metadata: None,
        }))
    })
}

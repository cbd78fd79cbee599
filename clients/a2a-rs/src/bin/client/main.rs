//! Calls an agent with a2a-rs's own client, and reports the events that it hands over.

mod connect;
mod driving;
mod version;

use a2a::*;
use a2a_client::BoxStream;
use futures::stream::{self, StreamExt, TryStreamExt};

use connect::{Client, connect};
use driving::{Call, Failure, Operation, Transcript, drive};

type Events = BoxStream<'static, Result<StreamResponse, A2AError>>;

async fn send(
    client: &Client,
    message: Message,
    configuration: Option<SendMessageConfiguration>,
    streaming: bool,
) -> Result<Events, A2AError> {
    let request = SendMessageRequest {
        message,
        configuration,
        metadata: None,
        tenant: None,
    };
    if streaming {
        return client.send_streaming_message(&request).await;
    }
    let event = match client.send_message(&request).await? {
        SendMessageResponse::Task(task) => StreamResponse::Task(task),
        SendMessageResponse::Message(message) => StreamResponse::Message(message),
    };
    Ok(stream::iter([Ok(event)]).boxed())
}

/// The SDK keeps no conversation, so its caller carries the ids from turn to turn.
#[derive(Default)]
struct Ids {
    context: Option<String>,
    waiting_task: Option<TaskId>,
}

impl Ids {
    fn after(self, event: StreamResponse) -> Self {
        let (task, context, status) = match event {
            StreamResponse::Task(task) => (task.id, task.context_id, task.status),
            StreamResponse::StatusUpdate(update) => {
                (update.task_id, update.context_id, update.status)
            }
            StreamResponse::Message(message) => {
                return Self {
                    context: message.context_id,
                    waiting_task: None,
                };
            }
            StreamResponse::ArtifactUpdate(_) => return self,
        };
        let waits = matches!(
            status.state,
            TaskState::InputRequired | TaskState::AuthRequired
        );
        Self {
            context: Some(context),
            waiting_task: waits.then_some(task),
        }
    }
}

/// Reads to the end or to the first error, as the quick start does.
async fn read(mut events: Events, seen: &Transcript) -> Result<Ids, A2AError> {
    let mut ids = Ids::default();
    while let Some(event) = events.try_next().await? {
        seen.event(&event);
        ids = ids.after(event);
    }
    Ok(ids)
}

async fn perform(operation: Operation, call: Call, seen: Transcript) -> Result<(), Failure> {
    let (client, card) = connect(&call).await?;
    let mut streaming = call.streaming;
    if call.options.check_streaming {
        // remedy: check-streaming
        streaming &= card.capabilities.streaming == Some(true);
        // end of remedy
    }
    let (id, tenant) = (call.task_id, None);
    match operation {
        Operation::Call | Operation::Start => {
            let configuration =
                (operation == Operation::Start).then_some(SendMessageConfiguration {
                    return_immediately: Some(true),
                    task_push_notification_config: call.push,
                    accepted_output_modes: None,
                    history_length: None,
                });
            let mut ids = Ids::default();
            for (index, content) in call.messages.into_iter().enumerate() {
                if index > 0 {
                    seen.next_turn();
                }
                let message = Message {
                    context_id: ids.context,
                    task_id: ids.waiting_task,
                    ..Message::new(Role::User, content.parts)
                };
                let events = send(&client, message, configuration.clone(), streaming).await?;
                ids = read(events, &seen).await?;
            }
        }
        Operation::Get => {
            let request = GetTaskRequest {
                id,
                history_length: None,
                tenant,
            };
            seen.event(&StreamResponse::Task(client.get_task(&request).await?));
        }
        Operation::Cancel => {
            let request = CancelTaskRequest {
                id,
                metadata: None,
                tenant,
            };
            seen.event(&StreamResponse::Task(client.cancel_task(&request).await?));
        }
        Operation::Subscribe => {
            let request = SubscribeToTaskRequest { id, tenant };
            read(client.subscribe_to_task(&request).await?, &seen).await?;
        }
        Operation::ExtendedCard => {
            let request = GetExtendedAgentCardRequest { tenant };
            seen.card(client.get_extended_agent_card(&request).await?);
        }
    }
    Ok(())
}

#[tokio::main]
async fn main() -> Result<(), Failure> {
    drive("a2a-rs").await
}

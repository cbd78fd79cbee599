// Run: cargo init -q --name example && cargo add -q a2a-lf@=0.4.3 a2a-server-lf@=0.5.3 futures serde_json tokio -F tokio/full && cp a2a-rs-stream-omits-the-task.rs src/main.rs && cargo run -q

//! With an executor like the quick start's, a task's stream does not begin with the task.

use a2a::*;
use a2a_server::*;
use futures::stream::{self, BoxStream, StreamExt};
use serde_json::{from_value, json};

type Events = BoxStream<'static, Result<StreamResponse, A2AError>>;

struct Agent;

impl AgentExecutor for Agent {
    fn execute(&self, ctx: ExecutorContext) -> Events {
        let update = |state| json!({"taskId": ctx.task_id, "contextId": ctx.context_id, "status": {"state": state}});
        let updates = [update("TASK_STATE_WORKING"), update("TASK_STATE_COMPLETED")];
        stream::iter(updates)
            .map(|each| Ok(StreamResponse::StatusUpdate(from_value(each).unwrap())))
            .boxed()
    }

    fn cancel(&self, _: ExecutorContext) -> Events {
        stream::empty().boxed()
    }
}

#[tokio::main]
async fn main() -> Result<(), Box<dyn std::error::Error>> {
    let handler = DefaultRequestHandler::new(Agent, InMemoryTaskStore::new());
    let params = ServiceParams::new();
    let message = Message::new(Role::User, vec![Part::text("Hi")]);
    let request = from_value(json!({"message": message}))?;
    let mut events = handler.send_streaming_message(&params, request).await?;
    let first = json!(events.next().await.ok_or("no event")??);

    println!("expected: task");
    println!(
        "got: {}",
        first
            .as_object()
            .and_then(|fields| fields.keys().next())
            .ok_or("no field")?
    );
    Ok(())
}

// Output:
// expected: task
// got: statusUpdate

// Run: cargo init -q --name example && cargo add -q a2a-lf@=0.4.3 a2a-server-lf@=0.5.3 futures serde_json tokio -F tokio/full && cp a2a-rs-lists-tasks-by-id.rs src/main.rs && cargo run -q

//! InMemoryTaskStore lists the oldest task first.

use std::time::Duration;

use a2a::*;
use a2a_server::*;
use futures::stream::{self, BoxStream, StreamExt};
use serde_json::{from_value, json};

type Events = BoxStream<'static, Result<StreamResponse, A2AError>>;

struct Agent;

impl AgentExecutor for Agent {
    fn execute(&self, ctx: ExecutorContext) -> Events {
        let task = json!({
            "id": ctx.task_id,
            "contextId": ctx.context_id,
            "status": {"state": "TASK_STATE_COMPLETED"},
        });
        stream::iter([Ok(StreamResponse::Task(from_value(task).unwrap()))]).boxed()
    }

    fn cancel(&self, _: ExecutorContext) -> Events {
        stream::empty().boxed()
    }
}

#[tokio::main]
async fn main() -> Result<(), Box<dyn std::error::Error>> {
    let handler = DefaultRequestHandler::new(Agent, InMemoryTaskStore::new());
    let params = ServiceParams::new();
    for context in ["older", "newer"] {
        let mut message = Message::new(Role::User, vec![Part::text("Hi")]);
        message.context_id = Some(context.into());
        handler
            .send_message(&params, from_value(json!({"message": message}))?)
            .await?;
        tokio::time::sleep(Duration::from_millis(10)).await;
    }
    let listed = handler.list_tasks(&params, from_value(json!({}))?).await?;
    let order: Vec<_> = listed
        .tasks
        .into_iter()
        .map(|task| task.context_id)
        .collect();

    println!("expected: newer, older");
    println!("got: {}", order.join(", "));
    Ok(())
}

// Output:
// expected: newer, older
// got: older, newer

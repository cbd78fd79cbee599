// Run: cargo init -q --name example && cargo add -q a2a-lf@=0.4.3 a2a-server-lf@=0.5.3 futures serde_json tokio -F tokio/full && cp a2a-rs-failed-task-stays-working.rs src/main.rs && cargo run -q

//! A task whose executor has failed stays in the working state.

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
            "status": {"state": "TASK_STATE_WORKING"},
        });
        let working = StreamResponse::Task(from_value(task).unwrap());
        stream::iter([Ok(working), Err(A2AError::internal("it broke"))]).boxed()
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
    assert!(handler.send_message(&params, request).await.is_err());
    tokio::time::sleep(Duration::from_secs(1)).await;
    let listed = handler.list_tasks(&params, from_value(json!({}))?).await?;

    println!("expected: Failed");
    println!("got: {:?}", listed.tasks[0].status.state);
    Ok(())
}

// Output:
// expected: Failed
// got: Working

// Run: cargo init -q --name example && cargo add -q a2a-lf@=0.4.3 a2a-server-lf@=0.5.3 futures serde_json tokio -F tokio/full && cp a2a-rs-waiting-task-is-not-found.rs src/main.rs && cargo run -q

//! SubscribeToTask does not find a task that waits for input.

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
            "status": {"state": "TASK_STATE_INPUT_REQUIRED"},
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
    let message = Message::new(Role::User, vec![Part::text("Hi")]);
    let request = from_value(json!({"message": message}))?;
    let SendMessageResponse::Task(task) = handler.send_message(&params, request).await? else {
        panic!("no task")
    };
    let subscription = handler.subscribe_to_task(&params, from_value(json!({"id": task.id}))?);

    println!("expected: a stream");
    match subscription.await {
        Ok(_) => println!("got: a stream"),
        Err(error) => println!("got: error {}", error.code),
    }
    Ok(())
}

// Output:
// expected: a stream
// got: error -32001

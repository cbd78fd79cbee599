// Run: cargo init -q --name example && cargo add -q a2a-lf@=0.4.3 a2a-server-lf@=0.5.3 axum@0.8 reqwest@0.13 futures serde_json tokio -F tokio/full && cp a2a-rs-takes-a-request-with-no-message.rs src/main.rs && cargo run -q

//! A send with no message runs the agent.

use a2a::*;
use a2a_server::*;
use futures::stream::{self, BoxStream, StreamExt};
use serde_json::json;

type Events = BoxStream<'static, Result<StreamResponse, A2AError>>;

struct Agent;

impl AgentExecutor for Agent {
    fn execute(&self, _: ExecutorContext) -> Events {
        let reply = Message::new(Role::Agent, vec![Part::text("Hello")]);
        stream::iter([Ok(StreamResponse::Message(reply))]).boxed()
    }

    fn cancel(&self, _: ExecutorContext) -> Events {
        stream::empty().boxed()
    }
}

#[tokio::main]
async fn main() -> Result<(), Box<dyn std::error::Error>> {
    let handler = DefaultRequestHandler::new(Agent, InMemoryTaskStore::new());
    let listener = tokio::net::TcpListener::bind("127.0.0.1:0").await?;
    let url = format!("http://{}/message:send", listener.local_addr()?);
    tokio::spawn(axum::serve(listener, rest::rest_router(handler.into())).into_future());

    let request = reqwest::Client::new()
        .post(url)
        .header("A2A-Version", "1.0");
    let response = request.json(&json!({})).send().await?;

    println!("expected: 400 Bad Request");
    println!("got: {}", response.status());
    Ok(())
}

// Output:
// expected: 400 Bad Request
// got: 200 OK

// Run: cargo init -q --name example && cargo add -q a2a-lf@=0.4.3 a2a-client-lf@=0.2.9 axum@0.8 serde_json tokio -F tokio/full && cp a2a-rs-refuses-a-null-string.rs src/main.rs && cargo run -q

//! The client refuses a reply in which an optional string is null.

use a2a_client::client::SendMessageExt;
use a2a_client::jsonrpc::JsonRpcTransport;
use a2a_client::{A2AClient, default_reqwest_client};
use axum::routing::post;
use axum::{Json, Router};
use serde_json::{Value, json};

#[tokio::main]
async fn main() -> Result<(), Box<dyn std::error::Error>> {
    let agent = post(async |Json(request): Json<Value>| {
        let part = json!({"text": "Hello", "filename": null});
        let message = json!({"messageId": "m1", "role": "ROLE_AGENT", "parts": [part]});
        Json(json!({"jsonrpc": "2.0", "id": request["id"], "result": {"message": message}}))
    });
    let listener = tokio::net::TcpListener::bind("127.0.0.1:0").await?;
    let url = format!("http://{}/", listener.local_addr()?);
    tokio::spawn(axum::serve(listener, Router::new().route("/", agent)).into_future());

    let client = A2AClient::new(JsonRpcTransport::new(default_reqwest_client(None)?, url));

    println!("expected: a reply");
    match client.send_text("Hi").await {
        Ok(_) => println!("got: a reply"),
        Err(error) => println!("got: {error}"),
    }
    Ok(())
}

// Output:
// expected: a reply
// got: failed to deserialize result: ProtoJSON error: invalid type: null, expected a string

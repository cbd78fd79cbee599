//! This server's end of the harness's contract: its sites, its facts and its lifetime.

use std::env;
use std::sync::Arc;

use axum::extract::{Path, State};
use axum::routing::{get, post};
use axum::{Json, Router};
use serde::Deserialize;
use serde_json::{Value, json};
use tokio::io;
use tokio::net::TcpListener;

use crate::script::Script;
use crate::version::versions;

pub type Outcome<T> = Result<T, Box<dyn std::error::Error>>;

/// One variant of the server, on a port of its own.
#[derive(Deserialize)]
pub struct Site {
    port: u16,
    pub public_url: String,
    offers: Vec<String>,
    pub grpc_port: Option<u16>,
    pub grpc_address: Option<String>,
    pub options: Options,
}

#[derive(Clone, Copy, Default, Deserialize)]
#[serde(default)]
pub struct Options {
    pub assume_version: bool,
    pub fail_the_task: bool,
    pub mended: bool,
}

impl Site {
    pub fn offers(&self, feature: &str) -> bool {
        self.offers.iter().any(|each| each == feature)
    }
}

pub async fn listen(port: u16) -> Outcome<TcpListener> {
    Ok(TcpListener::bind((env::var("HOST")?, port)).await?)
}

async fn facts(State(script): State<Arc<Script>>) -> Json<Value> {
    Json(json!({
        "stack": "a2a-rs",
        "run": env::var("A2A_INTEROP_RUN").unwrap_or_default(),
        "versions": versions(),
        "model": "scripted",
        "tool_calls": script.tool_calls,
        "held": script.held,
    }))
}

async fn release(State(script): State<Arc<Script>>, Path(key): Path<String>) {
    script.release(key);
}

/// Serves each site that the harness asked for, until standard input closes.
pub async fn host(build: impl AsyncFn(&Site, &Arc<Script>) -> Outcome<Router>) -> Outcome<()> {
    let script = Arc::new(Script::load(env::var("A2A_INTEROP_SECRET")?)?);
    let sites: Vec<Site> = serde_json::from_str(&env::var("A2A_INTEROP_SITES")?)?;
    for site in &sites {
        let app = Router::new()
            .route("/interop/facts", get(facts))
            .route("/interop/release/{key}", post(release))
            .with_state(script.clone())
            .merge(build(site, &script).await?);
        tokio::spawn(axum::serve(listen(site.port).await?, app).into_future());
    }
    io::copy(&mut io::stdin(), &mut io::sink()).await?;
    Ok(())
}

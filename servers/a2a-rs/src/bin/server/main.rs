//! Serves the scripted agent with a2a-rs's routers, on axum and tonic.

mod executor;
mod hosting;
mod remedies;
mod script;
mod version;

use std::sync::Arc;

use a2a::*;
use a2a_grpc::GrpcHandler;
use a2a_pb::proto::a2a_service_server::A2aServiceServer;
use a2a_server::agent_card::agent_card_router;
use a2a_server::jsonrpc::jsonrpc_router;
use a2a_server::rest::rest_router;
use a2a_server::{
    DefaultRequestHandler, HttpPushSender, HttpPushSenderConfig, InMemoryPushConfigStore,
    InMemoryTaskStore, StaticAgentCard,
};
use axum::Router;
use axum::middleware::map_request;
use serde_json::json;
use tonic::transport::Server;
use tonic::transport::server::TcpIncoming;

use executor::ScriptedExecutor;
use hosting::{Outcome, Site, host, listen};
use script::Script;

fn card_of(site: &Site, script: &Script) -> Outcome<AgentCard> {
    let mut interfaces = vec![AgentInterface::new(
        &site.public_url,
        TRANSPORT_PROTOCOL_JSONRPC,
    )];
    if site.offers("rest") {
        let url = site.public_url.trim_end_matches('/');
        interfaces.push(AgentInterface::new(url, TRANSPORT_PROTOCOL_HTTP_JSON));
    }
    if let Some(address) = site.grpc_address.as_ref().filter(|_| site.offers("grpc")) {
        interfaces.push(AgentInterface::new(address, TRANSPORT_PROTOCOL_GRPC));
    }
    let mut fields = script.card.clone();
    fields["supportedInterfaces"] = json!(interfaces);
    let mut card: AgentCard = serde_json::from_value(fields)?;
    card.capabilities.push_notifications = Some(site.offers("push"));
    card.capabilities.extended_agent_card = site.offers("extended-card").then_some(true);
    card.capabilities.extensions = site
        .offers("extensions")
        .then(|| vec![script.extension.clone()]);
    Ok(card)
}

fn handler_of(site: &Site, script: &Arc<Script>, card: &AgentCard) -> DefaultRequestHandler {
    let executor = ScriptedExecutor::new(script.clone(), site.options);
    let store = InMemoryTaskStore::new();
    let mut handler = if site.options.mended {
        DefaultRequestHandler::new(executor, remedies::LatestFirst(store))
            .with_authorizer(remedies::check_version)
    } else {
        DefaultRequestHandler::new(executor, store)
    };
    if site.offers("extended-card") {
        let mut extended = card.clone();
        extended.skills.push(script.extended_skill.clone());
        handler = handler.with_extended_agent_card(extended);
    }
    if site.offers("push") {
        // The harness's webhook has a private address, which the sender refuses by default.
        let config = HttpPushSenderConfig {
            validate_urls: false,
            ..Default::default()
        };
        let sender = HttpPushSender::new(Some(config));
        handler = handler.with_push_notifications(InMemoryPushConfigStore::new(), sender);
    }
    if site.options.mended {
        // remedy: enforce-card
        // The handler refuses only what is declared as Some(false).
        let mut capabilities = card.capabilities.clone();
        capabilities.extended_agent_card.get_or_insert(false);
        handler = handler
            .with_capabilities(capabilities)
            .with_default_input_modes(card.default_input_modes.clone());
        // end of remedy
    }
    handler
}

async fn build(site: &Site, script: &Arc<Script>) -> Outcome<Router> {
    let card = card_of(site, script)?;
    let handler = Arc::new(handler_of(site, script, &card));
    let mut app = jsonrpc_router(handler.clone())
        .merge(agent_card_router(Arc::new(StaticAgentCard::new(card))));
    if site.offers("rest") {
        app = app.merge(rest_router(handler.clone()));
    }
    if let Some(port) = site.grpc_port.filter(|_| site.offers("grpc")) {
        let service = A2aServiceServer::new(GrpcHandler::new(handler));
        let incoming = TcpIncoming::from(listen(port).await?);
        tokio::spawn(
            Server::builder()
                .add_service(service)
                .serve_with_incoming(incoming),
        );
    }
    if site.options.assume_version {
        app = app.layer(map_request(remedies::assume_version));
    }
    Ok(app)
}

#[tokio::main]
async fn main() -> Outcome<()> {
    host(build).await
}

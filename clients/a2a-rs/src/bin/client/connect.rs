//! Makes a client from the agent's card.

use std::sync::Arc;
use std::time::Duration;

use a2a::*;
use a2a_client::agent_card::AgentCardResolver;
use a2a_client::auth::AuthInterceptor;
use a2a_client::jsonrpc::JsonRpcTransportFactory;
use a2a_client::rest::RestTransportFactory;
use a2a_client::{A2AClient, A2AClientFactory, Transport, TransportFactory};
use a2a_grpc::GrpcTransportFactory;
use reqwest::{ClientBuilder, Url};

use crate::driving::{Call, Failure};

pub type Client = A2AClient<Box<dyn Transport>>;

pub async fn connect(call: &Call) -> Result<(Client, AgentCard), Failure> {
    // Interceptors do not reach the resolver, so its HTTP client carries the caller's headers.
    let http = http(call)
        .default_headers((&call.headers).try_into()?)
        .build()?;
    let card = if call.options.card_url {
        let fetched = fetch_card(&http, &call.card_url).await;
        fetched.map_err(|error| A2AError::internal(error.to_string()))?
    } else {
        AgentCardResolver::new(Some(http))
            .resolve(&call.url)
            .await?
    };
    if call.options.same_origin {
        require_same_origin(&card, &call.url)?;
    }
    Ok((factory(call)?.create_from_card(&card).await?, card))
}

fn factory(call: &Call) -> Result<A2AClientFactory, Failure> {
    let transport: Arc<dyn TransportFactory> = match call.binding.as_deref() {
        Some(TRANSPORT_PROTOCOL_GRPC) => Arc::new(GrpcTransportFactory::new()),
        Some(TRANSPORT_PROTOCOL_HTTP_JSON) => {
            Arc::new(RestTransportFactory::new(Some(http(call).build()?)))
        }
        _ => Arc::new(JsonRpcTransportFactory::new(Some(http(call).build()?))),
    };
    let mut factory = A2AClientFactory::builder()
        .no_defaults()
        .register(transport);
    // The SDK has no setting for extensions, and this is its one interceptor that adds a header.
    let extensions = (SVC_PARAM_EXTENSIONS.to_string(), call.extensions.join(","));
    for (name, value) in call.headers.clone().into_iter().chain([extensions]) {
        if !value.is_empty() {
            factory = factory.with_interceptor(Arc::new(AuthInterceptor::custom(name, value)));
        }
    }
    Ok(factory.build())
}

/// As the SDK makes its own, which has no timeout.
fn http(call: &Call) -> ClientBuilder {
    let mut builder = reqwest::Client::builder();
    if !call.default_timeout {
        builder = builder.timeout(Duration::from_secs_f64(call.timeout.unwrap_or(30.0)));
    }
    if call.options.no_redirects {
        // remedy: no-redirects
        builder = builder.redirect(reqwest::redirect::Policy::none());
        // end of remedy
    }
    builder
}

// remedy: same-origin

/// Call this between `resolve` and `create_from_card`.
fn require_same_origin(card: &AgentCard, base_url: &str) -> Result<(), A2AError> {
    let origin = |url| Url::parse(url).ok().map(|url| url.origin());
    let mut urls = card
        .supported_interfaces
        .iter()
        .map(|each| each.url.as_str());
    match urls.find(|url| origin(url) != origin(base_url)) {
        Some(url) => Err(A2AError::internal(format!(
            "refused a card that names another origin: {url}"
        ))),
        None => Ok(()),
    }
}

// end of remedy

// remedy: card-url

/// In place of `AgentCardResolver::resolve`.
async fn fetch_card(http: &reqwest::Client, card_url: &str) -> reqwest::Result<AgentCard> {
    http.get(card_url)
        .send()
        .await?
        .error_for_status()?
        .json()
        .await
}

// end of remedy

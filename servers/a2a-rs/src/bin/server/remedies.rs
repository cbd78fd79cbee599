//! The workarounds that variants apply. The stack as shipped has none.

use std::cmp::Reverse;

use a2a::*;
use a2a_server::pagination::{MAX_PAGE_SIZE, resolve_page_size};
use a2a_server::task_store::TaskVersion;
use a2a_server::{ExecutorContext, InMemoryTaskStore, ServiceParams, TaskStore};
use axum::extract::Request;
use axum::http::HeaderValue;
use futures::stream::{BoxStream, StreamExt};
use tonic::async_trait;

// remedy: task-first

/// The first event of `execute`. It replaces the stored task, so it keeps what that has.
pub fn working_task(ctx: &ExecutorContext) -> StreamResponse {
    let stored = ctx.stored_task.clone();
    let mut history = stored
        .as_ref()
        .and_then(|task| task.history.clone())
        .unwrap_or_default();
    if history.last() != ctx.message.as_ref() {
        history.extend(ctx.message.clone());
    }
    StreamResponse::Task(Task {
        id: ctx.task_id.clone(),
        context_id: ctx.context_id.clone(),
        status: TaskStatus {
            state: TaskState::Working,
            message: None,
            timestamp: None,
        },
        history: Some(history),
        metadata: stored.as_ref().and_then(|task| task.metadata.clone()),
        artifacts: stored.and_then(|task| task.artifacts),
    })
}

// end of remedy

// remedy: fail-the-task

/// Wraps what `execute` returns. The ids are `ctx.task_info()`.
pub fn failing_the_task(
    events: BoxStream<'static, Result<StreamResponse, A2AError>>,
    (task_id, context_id): (TaskId, String),
) -> BoxStream<'static, Result<StreamResponse, A2AError>> {
    let failed = move |error| {
        eprintln!("task {task_id} failed: {error}");
        let message = Message::new(Role::Agent, vec![Part::text("The agent failed.")]);
        StreamResponse::StatusUpdate(TaskStatusUpdateEvent {
            task_id: task_id.clone(),
            context_id: context_id.clone(),
            status: TaskStatus {
                state: TaskState::Failed,
                message: Some(message),
                timestamp: None,
            },
            metadata: None,
        })
    };
    events
        .map(move |event| Ok(event.unwrap_or_else(&failed)))
        .boxed()
}

// end of remedy

// remedy: assume-version

/// For `app.layer(axum::middleware::map_request(assume_version))`.
pub async fn assume_version(mut request: Request) -> Request {
    let version = request.headers_mut().entry("a2a-version");
    version.or_insert(HeaderValue::from_static(VERSION));
    request
}

// end of remedy

// remedy: check-version

/// For `handler.with_authorizer(check_version)`, which every binding calls.
pub fn check_version(params: &ServiceParams, _task: Option<&str>) -> Result<(), A2AError> {
    let named = params.get("a2a-version").and_then(|values| values.first());
    let version = named.map_or("0.3", String::as_str);
    match version.split('.').next() {
        Some("1") => Ok(()),
        _ => Err(A2AError::version_not_supported(version)),
    }
}

// end of remedy

// remedy: listing-store

/// Give this to `DefaultRequestHandler::new` in place of the store that it wraps.
pub struct LatestFirst(pub InMemoryTaskStore);

#[async_trait]
impl TaskStore for LatestFirst {
    async fn list(&self, request: &ListTasksRequest) -> Result<ListTasksResponse, A2AError> {
        // This call checks the token, which is an offset, and makes the next one.
        let mut page = self.0.list(request).await?;
        let (mut tasks, mut all) = (Vec::new(), request.clone());
        all.page_size = Some(MAX_PAGE_SIZE as i32);
        for offset in (0..page.total_size).step_by(MAX_PAGE_SIZE) {
            all.page_token = Some(offset.to_string());
            tasks.extend(self.0.list(&all).await?.tasks);
        }
        tasks.sort_by_key(|task| Reverse(task.status.timestamp));
        let offset = request
            .page_token
            .as_ref()
            .and_then(|token| token.parse().ok());
        let size = resolve_page_size(request.page_size);
        page.tasks = tasks
            .into_iter()
            .skip(offset.unwrap_or(0))
            .take(size)
            .collect();
        if request.include_artifacts != Some(true) {
            page.tasks.iter_mut().for_each(|task| task.artifacts = None);
        }
        Ok(page)
    }

    async fn create(&self, task: Task) -> Result<TaskVersion, A2AError> {
        self.0.create(task).await
    }

    async fn update(&self, task: Task) -> Result<TaskVersion, A2AError> {
        self.0.update(task).await
    }

    async fn get(&self, id: &str) -> Result<Option<Task>, A2AError> {
        self.0.get(id).await
    }

    async fn begin_cancel(&self, id: &str) -> Result<Task, A2AError> {
        self.0.begin_cancel(id).await
    }
}

// end of remedy
